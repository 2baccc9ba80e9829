"""Pix2Struct's screenshot parsing (Lee et al. 2022): a page, and its tree in nested angle brackets."""

from __future__ import annotations

import html
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageDraw

from ddr.datasets.export.imagefolder import METADATA
from ddr.datasets.export.job import Job, Sample, json_line
from ddr.images import encoded, read_image
from ddr.record import Boxes, TextRegion

Node = str | list["Node"]

_LONGEST_SPAN = 6
_MASK_FILL, _MASK_CROSS = "#c8c8c8", "#505050"


def write(job: Job) -> None:
    for split in job.splits:
        with job.stage.stream(job.folder / split / METADATA) as file:
            for sample in job.samples(split):
                assert sample.text is not None
                row: dict[str, object] = {"file_name": sample.page.name, "parse": parse(sample.text.regions)}
                if job.mask:
                    row["masks"] = masks = _masks(Random(f"{sample.stem} {job.seed}"), sample.text.regions)
                    _save(_masked(sample, masks), job.folder / split / sample.page.name)
                else:
                    sample.save_image(job.folder / split)
                file.write(json_line(row))


def parse(regions: Sequence[TextRegion]) -> str:
    root: list[Node] = []
    sections: list[tuple[int, list[Node]]] = []  # the level and the content of each that is open
    for _, grouped in groupby(regions, _group):
        parts = list(grouped)
        first, content = parts[0], list[Node]()
        level = -1 if first.role == "page-footer" else first.level if first.role == "heading" else None
        while level is not None and sections and sections[-1][0] >= level:
            sections.pop()
        siblings = sections[-1][1] if sections else root
        if first.role == "heading" and level is not None:
            siblings.append([first.prose, content])
            sections.append((level, content))
        else:
            siblings.append(_nodes(parts))
    return _written(root) or "<>"


def _group(region: TextRegion) -> object:
    """The same for the items of a list, and for a float and what belongs to it."""
    return "list" if region.role == "list-item" else region.id if region.belongs_to is None else region.belongs_to


def _is_picture(region: TextRegion) -> bool:
    return region.role == "figure" or not region.text


def _nodes(parts: list[TextRegion]) -> list[Node]:
    """A picture's caption is its alt text."""
    alt = next((part for part in parts if part.role == "caption"), None) if any(map(_is_picture, parts)) else None
    nodes: list[Node] = []
    for part in parts:
        if _is_picture(part):
            nodes.append(f"img_alt={alt.prose if alt else part.role}")
        elif part.tables:
            for table in part.tables:
                nodes.append([[cell.text for cell in row] for _, row in groupby(table.cells, lambda cell: cell.row)])
        elif part is not alt:
            nodes.append(part.prose)
    return nodes


def _written(node: Node) -> str:
    if isinstance(node, str):
        return f"<{html.escape(node, quote=False)}>"
    children = [text for text in map(_written, node) if text]
    return f"<{' '.join(children)}>" if len(children) > 1 else "".join(children)


def _masks(rng: Random, regions: Sequence[TextRegion]) -> list[list[int]]:
    """Boxes over spans of words, which together are half of those that the parse holds."""
    spans = [span for region in regions if not _is_picture(region) for span in _spans(rng, region)]
    rng.shuffle(spans)
    due, masks = sum(map(len, spans)) // 2, []
    for span in spans:
        if due > 0:
            corners = np.floor(span[:due, :2].min(axis=0) - 0.5), np.ceil(span[:due, 2:].max(axis=0) + 0.5)
            masks.append(np.concatenate(corners).astype(int).tolist())
        due -= len(span)
    return masks


def _spans(rng: Random, region: TextRegion) -> Iterator[Boxes]:
    start = 0
    for line in region.lines:
        end = start + line.count(" ") + 1
        while start < end:
            stop = min(start + rng.randint(1, _LONGEST_SPAN), end)
            yield region.word_boxes[start:stop]
            start = stop


def _save(image: Image.Image, path: Path) -> None:
    path.write_bytes(encoded(image, "JPEG" if path.suffix == ".jpg" else "PNG", quality=90, compress_level=1))


def _masked(sample: Sample, masks: list[list[int]]) -> Image.Image:
    image = Image.fromarray(read_image(sample.source))
    draw = ImageDraw.Draw(image)
    for x0, y0, x1, y1 in masks:
        draw.rectangle((x0, y0, x1 - 1, y1 - 1), _MASK_FILL)
        draw.line((x0, y0, x1 - 1, y1 - 1), _MASK_CROSS)
        draw.line((x0, y1 - 1, x1 - 1, y0), _MASK_CROSS)
    return image
