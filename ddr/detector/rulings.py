"""Ruled tables that stand one under another. The network may take them for one, but their rules do not meet."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

import cv2
import numpy as np

from ddr.page import Box

if TYPE_CHECKING:
    from ddr.page import Pixels

_LEAST_GAP_PX = 7
"""Wider than the white in a double rule."""
_LOWEST_PX = 36
"""More than a head that stands apart from its body."""
_LEAST_WIDTH = 0.5
_MOST_FILL = 0.35
"""A shaded band is no ruling."""
_LEAST_INK_HELD = 0.97


def stacked_tables(ink: Pixels, box: Box) -> list[Box]:
    """The parts of `box` that each have crossing rules of their own, if there are several and only white between."""
    left, top = int(box.x0), int(box.y0)
    inside = ink[top : round(box.y1), left : round(box.x1)]
    if inside.shape[0] < 2 * _LOWEST_PX or not inside.size:
        return []
    x, y, width, height, area = np.asarray(cv2.connectedComponentsWithStats(inside)[2])[1:].T
    ruled = (height >= _LOWEST_PX) & (width >= _LEAST_WIDTH * inside.shape[1]) & (area < _MOST_FILL * width * height)
    corners = np.stack([x, y, x + width, y + height], 1)[ruled][y[ruled].argsort()].tolist()
    parts = [Box(*each) for each in corners]
    if len(parts) < 2 or any(below.y0 - above.y1 < _LEAST_GAP_PX for above, below in pairwise(parts)):
        return []
    if sum(int(inside[y0:y1, x0:x1].sum()) for x0, y0, x1, y1 in corners) < _LEAST_INK_HELD * inside.sum():
        return []
    return [part.shifted(left, top) for part in parts]
