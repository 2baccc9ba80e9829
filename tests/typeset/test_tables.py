from random import Random

import numpy as np
import pypdfium2
import pytest

from ddr.content.maths import Notation
from ddr.marks import Group, Sheet
from ddr.page import INK_LEVEL
from ddr.render.pdf import write_pdf
from ddr.render.raster import darkest_channel, rasterise
from ddr.style.textstyle import TextStyle
from ddr.typeset.tabledress import DRESSES, sample_dress
from ddr.typeset.tables import NARROWEST_SHARE, draw_tables

FAMILIES = ("times", "helvetica", "computer-modern", "plex-mono")
MARGIN = 10
PIXELS_PER_POINT = 2


def draw_table(rng, notation, style, width, height, dress, stretch=False, accent=None):
    return draw_tables(rng, notation, style, width, height, sample_dress(rng, dress, accent), 1, stretch)[0]


def sample(seed, dress, **options):
    rng = Random(f"{dress} {seed}")
    size = rng.choice((7, 8, 9, 10, 12))
    style = TextStyle(rng.choice(FAMILIES), size, size * 1.2, link_color=0x0000AA)
    width, height = rng.choice((100, 160, 240, 240, 470, 700)), rng.choice((25, 40, 70, 120, 200, 680))
    options = {"stretch": rng.random() < 0.4, "accent": rng.choice((None, 0x1F4E9C, 0xD9701A))} | options
    return draw_table(rng, Notation(rng), style, width, height, dress, **options), width, height, options["stretch"]


def painted(drawing):
    size = (int(drawing.width) + 2 * MARGIN, int(drawing.height) + 2 * MARGIN)
    sheet = Sheet(*size, decoration=[Group(MARGIN, MARGIN, drawing.marks)])
    return rasterise(pypdfium2.PdfDocument(write_pdf([sheet]))[0], 72 * PIXELS_PER_POINT)


def margins(drawing):
    """The white space inside each edge, in points; negative where ink lies outside."""
    ink = darkest_channel(painted(drawing)) < (250 if drawing.shaded else INK_LEVEL)
    xs, ys = (np.flatnonzero(ink.any(axis)) / PIXELS_PER_POINT - MARGIN for axis in (0, 1))
    pixel = 1 / PIXELS_PER_POINT
    return xs[0], ys[0], drawing.width - xs[-1] - pixel, drawing.height - ys[-1] - pixel


@pytest.mark.parametrize("dress", DRESSES)
def test_a_table_fits_its_space_and_nearly_fills_it(dress):
    filled = []
    for seed in range(60):
        drawing, width, height, stretch = sample(seed, dress)
        assert drawing.width == width if stretch else NARROWEST_SHARE * width <= drawing.width <= width
        assert 0 < drawing.height <= height
        assert "\t" in drawing.text and "\n" in drawing.text
        filled.append(drawing.height / height)
    assert min(filled) > 0.3 and np.median(filled) > 0.85


@pytest.mark.parametrize("dress", DRESSES)
def test_a_table_hugs_its_ink(dress):
    for seed in range(15):
        spaces = margins(sample(seed, dress)[0])
        assert min(spaces) > -0.8 and max(spaces) < 1.5, (seed, spaces)


@pytest.mark.parametrize("dress", DRESSES)
def test_a_seed_gives_one_table(dress):
    assert sample(1, dress)[0] == sample(1, dress)[0] != sample(2, dress)[0]


def test_colour_comes_from_the_accent_alone():
    def is_coloured(seed, accent):
        rng = Random(seed)
        drawing = draw_table(rng, Notation(rng), TextStyle("times", 9, 11), 240, 90, "banded", accent=accent)
        return np.ptp(painted(drawing), axis=2).max() > 10

    assert not any(is_coloured(seed, None) for seed in range(5))
    assert sum(is_coloured(seed, 0xD9701A) for seed in range(10)) >= 8


def test_the_parts_of_a_series_repeat_the_head_and_not_the_rows():
    shared_heads = 0
    for seed in range(30):
        rng = Random(seed)
        parts = draw_tables(
            rng, Notation(rng), TextStyle("times", 9, 11), 300, 80, sample_dress(rng, "grid", None), 3, True
        )
        rows = [part.text.split("\n") for part in parts]
        assert len({part.text for part in parts}) == len(parts)
        shared_heads += len(parts) == 3 and len({lines[0] for lines in rows}) == 1
    assert shared_heads > 12
