"""From a page's pixels to its regions: the network proposes, the ink places the edges, and clean-up decides."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Protocol

import cv2
import numpy as np

from ddr.detector.cleanup import FLOOR, Candidate, clean_up
from ddr.detector.order import reading_order
from ddr.detector.rulings import stacked_tables
from ddr.page import ROLES, Box, Region
from ddr.render.paper import PAGE_PX
from ddr.render.raster import darkest_channel
from ddr.render.snap import has_ink, ink_mask, shave, snap

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ddr.page import Pixels

_LONGEST_UNSCALED_PX = 1200
"""A4 at 100 dpi is near enough to the working size: resampling it would only blur it."""
_UNRULED = frozenset(
    {"title", "author", "abstract", "body-text", "caption", "heading", "list-item", "reference", "footnote"}
    | {"page-header", "page-footer"}
)


class Proposer(Protocol):
    """What prediction needs of a network."""

    @property
    def classes(self) -> Sequence[str]: ...

    def candidates(self, grey: Pixels) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Boxes [N, 4] in the pixels of `grey`, and their scores [N, classes]."""
        ...


def predict(network: Proposer, pixels: Pixels, min_score: float) -> list[Region]:
    """The page's regions that score `min_score` or more, in reading order and in the frame of `pixels`."""
    grey = darkest_channel(_at_working_size(pixels))
    ink = ink_mask(grey)
    if not ink.any():
        return []
    page = Box(0, 0, grey.shape[1], grey.shape[0])
    candidates = []
    for corners, scores in zip(*network.candidates(grey), strict=True):
        box = Box(*corners.tolist()).intersection(page)
        # Not `min_score`: raising the threshold must only drop regions, never change the ones that stay.
        if scores.max() >= FLOOR and box.area and has_ink(ink, box):
            label = network.classes[int(scores.argmax())]
            box = shave(grey, snap(ink, box, ruled=label not in _UNRULED))
            # A model with other classes may have been taught that such a stack is one table.
            parts = stacked_tables(ink, box) if label == "table" and set(network.classes) == set(ROLES) else []
            candidates += [Candidate(part, scores) for part in parts or [box]]
    regions = reading_order(clean_up(candidates, network.classes))
    scale = pixels.shape[1] / page.width, pixels.shape[0] / page.height
    return [replace(region, box=region.box.scaled(*scale)) for region in regions if (region.score or 0) >= min_score]


def _at_working_size(pixels: Pixels) -> Pixels:
    height, width = pixels.shape[:2]
    if max(height, width) <= _LONGEST_UNSCALED_PX:
        return pixels
    scale = PAGE_PX / max(height, width)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)
