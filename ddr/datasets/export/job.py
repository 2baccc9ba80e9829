"""What a format is given to write."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import orjson
from PIL import Image

from ddr.datasets.export.output import Stage
from ddr.images import encoded, read_image
from ddr.page import Box, Page, Region
from ddr.record import Record, TextPage


@dataclass
class Sample:
    page: Page
    """Its `name` is a plain file name whose stem no other page has."""
    source: Path
    as_it_is: bool
    """Whether every reader sees the file at `source` as we do."""
    text: TextPage | None = None

    @property
    def stem(self) -> str:
        return Path(self.page.name).stem

    def image_bytes(self) -> bytes:
        if self.as_it_is:
            return self.source.read_bytes()
        return encoded(Image.fromarray(read_image(self.source)), "PNG", compress_level=1)

    def save_image(self, folder: Path) -> None:
        with created(folder / self.page.name) as file:
            file.write(self.image_bytes())


@dataclass
class Document:
    name: str
    samples: list[Sample]
    record: Record | None = None


@dataclass
class Split:
    documents: Iterator[Document]
    """Those that a stopped run left to do. Asking for the next one records that the last is written."""
    pages: range
    """The places in the split of those documents' pages."""


@dataclass
class Job:
    """A file of one page is `created`. One that grows over many is a `stage.stream`, and may be begun already."""

    stage: Stage
    classes: list[str]
    splits: dict[str, Split]
    info: dict[str, Any]
    seed: int = 0
    mask: bool = False

    @property
    def folder(self) -> Path:
        return self.stage.folder

    def samples(self, split: str) -> Iterator[Sample]:
        return (sample for document in self.splits[split].documents for sample in document.samples)


@contextmanager
def created(path: Path) -> Iterator[BinaryIO]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        yield file


def json_line(row: object) -> bytes:
    return orjson.dumps(row, list, orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE)


def on_page(page: Page) -> Iterator[tuple[Region, Box]]:
    """Each region that lies on the page, with the part of its box that does."""
    for region in page.regions:
        if (box := region.box.intersection(Box(0, 0, page.width, page.height))).area:
            yield region, box
