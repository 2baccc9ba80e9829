"""Telling ink and shading from the paper, which may be white, tinted, unevenly lit or speckled."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import cv2
import numpy as np

from ddr.page import INK_LEVEL

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ddr.page import Pixels

SHADE, INK = 1, 2
PAGE_PX = 1100
"""The longer side of a page at the size where its ink is looked at."""
_SHADE_DEPTH = 6
"""Grey levels under the paper at which a flat area counts as shading."""
_MANY_SPECKS = 12
_SPECK_AREA = 6


def ink_mask(grey: Pixels) -> Pixels:
    """0, SHADE or INK for each pixel. The paper's tone, grain and specks are judged in the page's margins."""
    paper, grain = _paper_tone(grey)
    if grain > _SHADE_DEPTH:
        grey = _evenly_lit(grey, paper)
        paper, grain = _paper_tone(grey)
    # A whole number, or NumPy would turn the page into floats to compare it.
    ink = (grey < math.ceil(max(min(paper * INK_LEVEL / 255, paper - 1.5 * grain), 0.6 * paper))).view(np.uint8)
    pale = (grey < paper - max(_SHADE_DEPTH, grain)).view(np.uint8) & ~ink
    # Opening drops the pale fringe that anti-aliasing and JPEG leave round letters.
    shade = cv2.morphologyEx(pale, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    return np.asarray(_without_specks(ink) * INK + shade, np.uint8)


def _margins(image: Pixels, step: int = 3) -> Pixels:
    rows, columns = max(image.shape[0] // 20, 1), max(image.shape[1] // 20, 1)
    sides = image[:rows], image[-rows:], image[:, :columns], image[:, -columns:]
    return np.concatenate([side[::step, ::step].ravel() for side in sides])


def _is_paper(samples: Pixels) -> NDArray[np.bool_]:
    """Leaves out print, and the black border of a scan."""
    return np.asarray(samples >= 0.6 * np.percentile(samples, 90))


def _paper_tone(grey: Pixels) -> tuple[int, int]:
    """The paper's grey level, and how far under it the paper's own unevenness reaches."""
    if np.mean(grey[::5, ::5] >= 254) > 0.6:  # clean white, whatever banner or photograph fills the margins
        return 255, 0
    samples = _margins(grey)
    low, paper = np.percentile(samples[_is_paper(samples)], (20, 50))
    return round(paper), round(4 * (paper - low))


def _evenly_lit(grey: Pixels, paper: int) -> Pixels:
    """Divides out a smooth surface fitted to the margins, so that large figures are not taken for shadows."""
    side = 60
    y, x = np.mgrid[:side, :side].astype(np.uint8)
    terms = np.stack([np.ones((side, side)), x, y, x * 1.0 * y, x**2.0, y**2.0], axis=-1)
    samples = _margins(np.asarray(cv2.resize(grey, (side, side), interpolation=cv2.INTER_AREA), np.uint8), 1)
    clear = _is_paper(samples)
    weights = np.linalg.lstsq(terms[_margins(y, 1), _margins(x, 1)][clear], samples[clear], rcond=None)[0]
    surface = np.clip(terms @ weights, samples[clear].min(), samples.max()).astype(np.uint8)
    return np.asarray(cv2.divide(grey, cv2.resize(surface, grey.shape[::-1]), scale=paper), np.uint8)


def _without_specks(ink: Pixels) -> Pixels:
    """Drops dots like those in the margins, if there are many: on a clean page dots are leaders and full stops."""
    if np.count_nonzero(_margins(ink, step=1)) < _MANY_SPECKS:
        return ink
    unit = max(max(ink.shape) / PAGE_PX, 1)
    side = 2 * round(4 * unit) + 1
    neighbours = cv2.boxFilter(ink, -1, (side, side), normalize=False, borderType=cv2.BORDER_CONSTANT)
    sizes = _margins(np.asarray(neighbours * ink, np.uint8), step=1)
    lone = sizes[(sizes > 0) & (sizes <= _SPECK_AREA * unit**2)]
    if np.sum(1 / lone) < _MANY_SPECKS:
        return ink
    _, blobs, stats, _ = cv2.connectedComponentsWithStats(ink)
    return np.asarray(
        ink & (stats[:, cv2.CC_STAT_AREA] > np.percentile(lone, 90))[np.asarray(blobs, np.int32)], np.uint8
    )
