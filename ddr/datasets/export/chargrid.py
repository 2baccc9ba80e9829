"""Chargrid (Katti et al. 2018): each character's box holds its index, beside a class mask and instance boxes."""

from __future__ import annotations

import json
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ddr.datasets.export.job import Job, created, on_page
from ddr.page import Page
from ddr.record import Boxes

if TYPE_CHECKING:
    from numpy.typing import NDArray

# ASCII; accented Latin; Greek and Cyrillic; punctuation; letter-like signs, arrows and mathematics; shapes; brackets.
_BLOCKS = (
    (0x21, 0x7F),
    (0xA1, 0x180),
    (0x370, 0x460),
    (0x2010, 0x203E),
    (0x2100, 0x2300),
    (0x25A0, 0x2600),
    (0x27E6, 0x27EC),
)
VOCABULARY = ("<background>", "<unknown>", *(chr(code) for block in _BLOCKS for code in range(*block)))
"""The same for every export, so that a model trained on one set can read another."""
_INDEX = {character: index for index, character in enumerate(VOCABULARY)}


def write(job: Job) -> None:
    for split in job.splits:
        for sample in job.samples(split):
            assert sample.text is not None
            save_grids(
                job.folder / split / f"{sample.stem}.npz",
                sample.page,
                job.classes,
                sample.text.chars,
                sample.text.char_boxes,
            )
    write_legend(job.folder, job.classes)


def write_legend(folder: Path, classes: Sequence[str]) -> None:
    legend = {"characters": VOCABULARY, "classes": ["<background>", *classes]}
    (folder / "legend.json").write_text(json.dumps(legend) + "\n")


def save_grids(path: Path, page: Page, classes: Sequence[str], chars: str, char_boxes: Boxes) -> None:
    regions = [(region.label, box) for region, box in on_page(page) if not region.crowd]
    boxes = np.array([box for _, box in regions], np.float32).reshape(-1, 4)
    labels = np.array([classes.index(label) + 1 for label, _ in regions], np.uint16)
    indices = np.array([_INDEX.get(character, 1) for character in chars], np.uint16)
    arrays = {
        "chargrid": _painted(page, char_boxes, indices),
        "mask": _painted(page, boxes, labels).astype(np.min_scalar_type(len(classes))),
        "boxes": boxes,
        "labels": labels,
    }
    # What `np.savez_compressed` writes, at a level that is several times as fast.
    with created(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array)


def _painted(page: Page, boxes: Boxes, values: NDArray[Any]) -> NDArray[np.uint16]:
    """Each box covers a pixel at least, and the smaller of two lies on top."""
    grid = np.zeros((page.height, page.width), np.uint16)
    starts = boxes[:, :2].round().clip(0)
    stops = np.maximum(boxes[:, 2:].round(), starts + 1)
    order = np.argsort(-(stops - starts).prod(axis=1), kind="stable")
    # A list for each of a page's thousands of boxes would keep the garbage collector busy.
    columns = np.column_stack([starts, stops, values])[order].astype(int).T.tolist()
    for x0, y0, x1, y1, value in zip(*columns, strict=True):
        grid[y0:y1, x0:x1] = value
    return grid
