"""An endless, numbered supply of documents. Each is a pure function of the settings and its index."""

from __future__ import annotations

import atexit
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

import pypdfium2

from ddr.content.figures import KINDS
from ddr.content.ownrules import check_rules
from ddr.datasets.pageset import SPLITS
from ddr.errors import UserError
from ddr.files import nearest
from ddr.labels import Scheme, load_scheme
from ddr.marks import Sheet
from ddr.page import Page
from ddr.render.pdf import write_pdf
from ddr.render.raster import rasterise
from ddr.render.regions import tight_regions
from ddr.render.scan import scan
from ddr.style.styles import Style, Variant, load_style
from ddr.typeset.pages import typeset

if TYPE_CHECKING:
    from ddr.page import Pixels
    from ddr.render.recorder import Recorder

DPI_RANGE = (20, 600)

Styles = str | Path | Sequence[str | Path]


@dataclass(frozen=True)
class Source:
    styles: list[Style]
    seed: int
    split: str
    scheme: Scheme
    dpi: float
    scan: float

    @classmethod
    def load(cls, styles: Styles, seed: int, split: str, labels: str | Path, dpi: float, scan: float) -> Source:
        """Checks every setting, so that a mistake shows before any work starts."""
        if split not in SPLITS:
            raise UserError(f"there is no split {split!r}; {nearest(split, SPLITS)}")
        if not DPI_RANGE[0] <= dpi <= DPI_RANGE[1]:
            raise UserError(f"a dpi of {dpi:g} is out of range; choose from {DPI_RANGE[0]} to {DPI_RANGE[1]}")
        if not 0 <= scan <= 1:
            raise UserError(f"scan is the share of documents that look scanned, from 0 to 1, not {scan:g}")
        names = [styles] if isinstance(styles, str | Path) else styles or ["random"]
        return cls([_load_checked(name) for name in names], seed, split, load_scheme(labels), float(dpi), float(scan))

    def name(self, index: int) -> str:
        return f"{self.split}-{self.seed}-{index:06d}"

    def plan(self, pages: int | None, first: int = 0) -> Iterator[tuple[int, int]]:
        """The index of each document that makes up `pages` pages, and how many of its pages are wanted."""
        for index in count(first):
            if pages is not None and pages <= 0:
                return
            length = self._start(index)[2]
            yield index, length if pages is None else min(length, pages)
            pages = None if pages is None else pages - length

    def sheets(self, index: int) -> list[Sheet]:
        rng, variant, length = self._start(index)
        return typeset(rng, variant.draw_look(rng, length, self.split))

    def render(
        self,
        index: int,
        sheets: Sequence[Sheet],
        suffix: str = ".jpg",
        recorder: Recorder | None = None,
        pdf: bytes | None = None,
    ) -> Iterator[Page]:
        """Labelled pages with their pixels, from the first of a document's sheets. `recorder` is shown each.

        `pdf` is the sheets' PDF, if the caller has written it already.
        """
        name = self.name(index)
        rng = Random(f"{name} scan")
        odds = self.scan * rng.uniform(*self._start(index)[1].values["document"]["scan_odds"])
        scanned = rng.random() * (odds + 1 - self.scan) < odds
        reverse = None
        for number, (sheet, clean) in enumerate(zip(sheets, self._rasters(pdf or write_pdf(sheets)), strict=True), 1):
            pixels, regions, placement = clean, tight_regions(sheet, clean), None
            if scanned:
                pixels, regions, placement = scan(Random(f"{name} scan {number}"), clean, regions, self.dpi, reverse)
                reverse = clean
            height, width = pixels.shape[:2]
            page = Page(f"{name}_p{number:02d}{suffix}", width, height, regions, name, number, sheet.kind, pixels)
            if recorder:
                recorder.add(sheet, clean, page, placement)
            page.regions = self.scheme.apply(regions)
            yield page

    def _rasters(self, data: bytes) -> Iterator[Pixels]:
        pdf = pypdfium2.PdfDocument(data)
        atexit.register(pdf.close)  # pypdfium2 complains at exit if a caller stopped reading part-way
        try:
            for page in pdf:
                yield rasterise(page, self.dpi)
                page.close()
        finally:
            atexit.unregister(pdf.close)
            pdf.close()

    def _start(self, index: int) -> tuple[Random, Variant, int]:
        rng = Random(self.name(index))
        variant = rng.choice(self.styles).draw_variant(rng)
        return rng, variant, variant.draw_page_count(rng)


def check_shard(shard: tuple[int, int]) -> tuple[int, int]:
    if not 0 <= shard[0] < shard[1]:
        raise UserError(f"there is no shard {shard[0]} of {shard[1]}; shards count from 0")
    return shard


def _load_checked(name: str | Path) -> Style:
    style = load_style(name)
    check_rules(style)
    for variant in style.variants:
        for kind in variant.values["floats"]["figure_kinds"]:
            if kind not in KINDS:
                raise UserError(f"{name}: floats.figure_kinds: {kind!r} is unknown; {nearest(kind, KINDS)}")
    return style
