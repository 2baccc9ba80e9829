"""Figures and tables cut from their source, and a table that lists them with their captions."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count, takewhile
from pathlib import Path
from typing import NamedTuple

from ddr.datasets.sourcepages import SourcePage
from ddr.datasets.sources import CROP_ENDING, Source
from ddr.detector.cleanup import DOUBT
from ddr.files import replacing
from ddr.page import Page, Region

CROPPED = ("figure", "picture", "table")
"""`picture` is what DocLayNet calls a figure."""
CSV_NAME = "crops.csv"
_COLUMNS = ("file", "page", "class", "x0", "y0", "x1", "y1", "score", "caption", "crop")
_MARGIN = 0.002
_CAPTION_REACH = 0.08
_UNUSUAL_SIDE = 0.004
"""These three are shares of the page's longer side."""


class Crop(NamedTuple):
    source: Path
    number: int
    region: Region
    caption: str
    name: str
    """The crop's file, relative to the folder of crops."""


def cut_crops(source: Source, opened: SourcePage, page: Page, folder: Path) -> list[Crop]:
    length = max(page.width, page.height)
    sure = [region for region in page.regions if (region.score or 0) > DOUBT]
    floats = [region for region in sure if region.label.lower() in CROPPED]
    captions = match_captions(floats, [region for region in sure if region.label.lower() == "caption"], length)
    number = page.number or 1
    counts: Counter[str] = Counter()
    crops = []
    for region, caption in zip(floats, captions, strict=True):
        kind = region.label.lower()
        counts[kind] += 1
        name = _crop_name(source, number, kind, counts[kind])
        image = opened.crop(region.box.grown(_MARGIN * length))
        with replacing(folder / name) as partial:
            image.save(partial, "PNG", compress_level=3, dpi=image.info.get("dpi"))
        crops.append(Crop(source.path, number, region, (caption and caption.text) or "", name))
    for kind in CROPPED:  # an earlier run may have found more on this page
        stale = (folder / _crop_name(source, number, kind, n) for n in count(counts[kind] + 1))
        for path in reversed(list(takewhile(Path.exists, stale))):
            path.unlink()
    return crops


def _crop_name(source: Source, number: int, kind: str, place: int) -> str:
    return f"{source.document}/p{number:02d}-{kind}-{place}{CROP_ENDING}"


def match_captions(floats: Sequence[Region], captions: Sequence[Region], page_px: float) -> list[Region | None]:
    """Each float's caption or None. The closest pairs are settled first, and a caption serves one float."""
    pairs = sorted(
        (distance, f, c)
        for f, region in enumerate(floats)
        for c, caption in enumerate(captions)
        if (distance := _distance(region, caption, page_px)) <= _CAPTION_REACH
    )
    matched: dict[int, int] = {}
    for _, f, c in pairs:
        if f not in matched and c not in matched.values():
            matched[f] = c
    return [captions[matched[f]] if f in matched else None for f in range(len(floats))]


def _distance(region: Region, caption: Region, page_px: float) -> float:
    """The white between the two as a share of the page, with a surcharge for each sign that they are strangers."""
    shared = region.box.intersection(caption.box)
    if shared.width <= 0 and shared.height <= 0:
        return float("inf")
    is_table = region.label.lower() == "table"
    distance = max(-shared.width, -shared.height, 0) / page_px
    if shared.width <= 0:  # beside it, which is also where the other column's captions are
        distance += _CAPTION_REACH / 2
    elif (caption.box.y0 < region.box.y0) != is_table:
        distance += _UNUSUAL_SIDE
    if re.match("fig" if is_table else "tab", caption.text or "", re.IGNORECASE):
        distance += _CAPTION_REACH * 0.75
    return distance


@contextmanager
def crop_table(folder: Path) -> Iterator[Callable[[Iterable[Crop]], None]]:
    """Yields a function that adds rows to the folder's CSV, which appears once it is whole."""
    # The byte-order mark is what makes spreadsheets read the file as UTF-8.
    with (
        replacing(folder / CSV_NAME) as partial,
        partial.open("w", newline="", encoding="utf-8-sig", errors="replace") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(_COLUMNS)
        yield lambda crops: writer.writerows(map(_row, crops))


def _row(crop: Crop) -> list[object]:
    region = crop.region
    box = [round(edge, 1) for edge in region.box]
    cells = [str(crop.source), crop.number, region.label, *box, round(region.score or 0, 4), crop.caption, crop.name]
    return [_inert(cell) if isinstance(cell, str) else cell for cell in cells]


def _inert(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
