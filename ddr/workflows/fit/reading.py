"""Reads a PDF's pages into blocks of lines: the detector finds the blocks, and the text layer or the ink the lines."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median, mode
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ddr.datasets.sourcepages import PdfPage, open_page
from ddr.detector.predict import Proposer, predict
from ddr.labels import CONFIDENT
from ddr.page import FLOATS, Box, Region
from ddr.render.raster import darkest_channel
from ddr.render.snap import ink_mask
from ddr.style.look import PAGE_SIZES
from ddr.workflows.fit.faces import Font, Inks, nearest_font
from ddr.workflows.fit.letters import Letter, letter_inks, read_letters

if TYPE_CHECKING:
    from ddr.page import Pixels

_PAPER_LENGTHS = 400, 1020
"""A page outside these is a scan with its pixels given as points, or an enlargement, and is scaled to a paper size."""
_FEWEST_LETTERS = 100
_LINE_INK_EM = 0.92
"""From the top of the ascenders to the foot of the descenders."""


class Line(NamedTuple):
    box: Box
    baseline: float
    size: float
    text: str = ""
    font: Font | None = None
    """Of most of its letters. None for a line that was found in the ink."""
    first_font: Font | None = None


@dataclass(frozen=True)
class Block:
    label: str
    box: Box
    lines: list[Line]

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines).strip()

    @property
    def size(self) -> float:
        return median(line.size for line in self.lines)

    @property
    def font(self) -> Font | None:
        return mode(line.font for line in self.lines)


class Leaf(NamedTuple):
    """A page, with its blocks in reading order. Lengths are in points."""

    number: int
    width: float
    height: float
    blocks: list[Block]
    has_text: bool

    def of(self, *labels: str) -> list[Block]:
        return [block for block in self.blocks if block.label in labels]


class _Seen(NamedTuple):
    number: int
    size: tuple[float, float]
    regions: list[Region]
    letters: list[Letter]
    grey: Pixels


def read_leaves(path: Path, numbers: Sequence[int], network: Proposer, password: str | None) -> list[Leaf]:
    pages = [_see(path, number, network, password) for number in numbers]
    inks: dict[str, Inks] = letter_inks([letter for page in pages for letter in page.letters])
    fonts = {name: nearest_font(name, seen) for name, seen in inks.items()}
    return [_leaf(page, fonts) for page in pages]


def _see(path: Path, number: int, network: Proposer, password: str | None) -> _Seen:
    with open_page(path, number, password) as opened:
        assert isinstance(opened, PdfPage)
        width, height = opened.pdf_page.get_size()
        scale = _paper_scale(width, height)
        regions = predict(network, opened.pixels, CONFIDENT)
        letters = read_letters(opened.pdf_page, scale)
        return _Seen(number, (width * scale, height * scale), regions, letters, darkest_channel(opened.pixels))


def _paper_scale(width: float, height: float) -> float:
    if _PAPER_LENGTHS[0] <= max(width, height) <= _PAPER_LENGTHS[1]:
        return 1.0
    papers = [PAGE_SIZES[name] for name in ("letter", "a4", "letter-landscape", "a4-landscape")]
    return max(min(papers, key=lambda paper: abs(paper[0] / paper[1] - width / height))) / max(width, height)


def _leaf(page: _Seen, fonts: dict[str, Font]) -> Leaf:
    point = max(page.size) / max(page.grey.shape)
    has_text = len(page.letters) >= _FEWEST_LETTERS
    centres = np.array([(one.box.x0 + one.box.x1, one.box.y0 + one.box.y1) for one in page.letters]).reshape(-1, 2) / 2
    ink = ink_mask(page.grey)
    blocks = []
    for region in page.regions:
        box = region.box.scaled(point, point)
        if region.label in FLOATS:
            blocks.append(Block(region.label, box, []))
            continue
        inside = np.flatnonzero(((centres >= box[:2]) & (centres <= box[2:])).all(axis=1))
        if len(inside):
            lines = _text_lines([page.letters[index] for index in inside], fonts)
            blocks.append(Block(region.label, Box.around(line.box for line in lines), lines))
        elif lines := _ink_lines(ink, region.box, point):
            blocks.append(Block(region.label, box, lines))
    return Leaf(page.number, *page.size, blocks, has_text)


def _text_lines(letters: list[Letter], fonts: dict[str, Font]) -> list[Line]:
    size = mode(round(letter.size, 1) for letter in letters)
    baselines: list[float] = []
    # Scripts are smaller, and join the line that is nearest.
    for baseline in sorted({letter.baseline for letter in letters if letter.size > size * 0.9 - 0.1}):
        if not baselines or baseline - baselines[-1] > 0.7 * size:
            baselines.append(baseline)
    nearest = {y: min(baselines, key=lambda line: abs(line - y)) for y in {letter.baseline for letter in letters}}
    rows = defaultdict(list)
    for letter in letters:
        rows[nearest[letter.baseline]].append(letter)
    return [_line(rows[baseline], fonts) for baseline in baselines]


def _line(letters: list[Letter], fonts: dict[str, Font]) -> Line:
    text = "".join(letter.text for letter in letters).strip()
    alphabetic = [letter for letter in letters if letter.text[-1].isalpha()] or letters
    sizes = [letter.size for letter in alphabetic]
    size, font = median(sizes), fonts[mode(letter.font for letter in alphabetic)]
    if text.isupper() and size < 0.9 * sizes[0]:
        size, font = sizes[0], font._replace(small_caps=True)
    box, baseline = Box.around(letter.box for letter in letters), median(letter.baseline for letter in letters)
    return Line(box, baseline, size, text, font, fonts[alphabetic[0].font])


def _ink_lines(ink: np.ndarray, box: Box, point: float) -> list[Line]:
    """Each line is a band of dense rows, the height of its small letters, with the sparser rows round it."""
    left, top = max(math.floor(box.x0), 0), max(math.floor(box.y0), 0)
    part = ink[top : math.ceil(box.y1), left : math.ceil(box.x1)] > 0
    if not part.any():
        return []
    rows = part.sum(axis=1)
    dense = np.diff(np.r_[0, rows > 0.3 * np.percentile(rows[rows > 0], 80), 0])
    bands = [(a, b) for a, b in zip(np.flatnonzero(dense > 0), np.flatnonzero(dense < 0), strict=True) if b - a > 2]
    lines = []
    for start, end in bands:
        reach = math.ceil((end - start) * 0.5)
        above = max(start - reach, 0)
        ys, xs = np.flatnonzero(rows[above : end + reach]), np.flatnonzero(part[start:end].any(axis=0))
        found = Box(*map(float, (xs[0], above + ys[0], xs[-1] + 1, above + ys[-1] + 1)))
        found = found.shifted(left, top).scaled(point, point)
        lines.append(Line(found, float(top + end) * point, (found.height - point) / _LINE_INK_EM))
    rest = box._replace(y0=float(top + end + reach)) if bands else box
    if bands and rest.height > 2 * reach:  # a short last line is too sparse to count beside full ones
        lines += _ink_lines(ink, rest, point)[-1:]
    return lines
