"""A set of labelled or detected pages in memory, whatever format it came from."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ddr.page import Page

SPLITS = ("train", "val", "test")


@dataclass
class PageSet:
    classes: list[str]
    pages: list[Page]
    images: Path | None = None
    """The folder that each page's `name` is relative to."""
    info: dict[str, Any] = field(default_factory=dict)
    """COCO's `info`."""
