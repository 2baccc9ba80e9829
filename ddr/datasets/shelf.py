"""A set's labels, a document at a time. Those of a generated set stay on disk, so its size costs little memory."""

import os
import re
from array import array
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import orjson

from ddr.datasets.coco import parse_coco
from ddr.datasets.pageset import PageSet
from ddr.errors import UserError
from ddr.page import Page

_HEAD = re.compile(rb'(\{"info":.*,\n"categories":.*),\n"images":\[\n')
_IMAGE = re.compile(
    rb'\{"id":(\d+),"file_name":"(\w+--?\d+-\d+)_p(\d\d|[1-9]\d\d)(\.jpg|\.png)","width":\d+,"height":\d+,'
    rb'"document":"\2",'
)
_ANNOTATION = re.compile(rb'\{"id":\d+,"image_id":(\d+),')
_LONGEST_HEAD_LINE = 1 << 20


@dataclass(frozen=True)
class Shelf:
    classes: list[str]
    info: dict[str, Any]
    names: list[str]
    lengths: list[int]
    """The number of pages in each document."""
    pages: Callable[[int], list[Page]]
    """Those of the document at this place in `names`."""
    images: Callable[[int], list[str]]
    """The names of those pages, which are quicker to get."""


def shelved(pageset: PageSet) -> Shelf:
    """Of labels that are in memory. A page that names no document is one by itself."""
    documents: dict[str, list[Page]] = {}
    for page in pageset.pages:
        documents.setdefault(page.document or page.name, []).append(page)
    groups = list(documents.values())

    def images(place: int) -> list[str]:
        return [page.name for page in groups[place]]

    return Shelf(pageset.classes, pageset.info, list(documents), list(map(len, groups)), groups.__getitem__, images)


def indexed(path: Path) -> Shelf | None:
    """Of a COCO file that is laid out as `generate` writes it, an entry to a line. None for any other.

    Its pages are `<document>_p01` and so on in order, and no two have the same stem.
    """
    with path.open("rb") as file:
        try:
            index = _Index(path, file)
        except ValueError:
            return None
    empty = parse_coco(index.head | {"images": [], "annotations": []}, path)
    return Shelf(empty.classes, empty.info, index.names, index.lengths, index.pages, index.images)


class _Index:
    """Where each document's images and annotations start. Raises ValueError for a file of another layout."""

    def __init__(self, path: Path, file: BinaryIO) -> None:
        self._path, self._stamp = path, _stamp(file)
        head = _matched(_HEAD, b"".join(file.readline(_LONGEST_HEAD_LINE) for _ in range(3)))
        self.head: dict[str, Any] = orjson.loads(head[1] + b"}")
        self.names: list[str] = []
        self.lengths: list[int] = []
        self._suffix = b""
        self._images = self._find_images(file)
        _expect(file.readline() == b'"annotations":[\n')
        self._annotations = self._find_annotations(file)
        _expect(not file.read(1) and len({name.casefold() for name in self.names}) == len(self.names))

    def _find_images(self, file: BinaryIO) -> "array[int]":
        starts, offset, count = array("q"), file.tell(), 0
        while (line := file.readline()) != b"],\n":
            identifier, name, number, suffix = _matched(_IMAGE, line).groups()
            self._suffix = self._suffix or suffix
            if not self.names or name.decode() != self.names[-1]:
                starts.append(offset)
                self.names.append(name.decode())
                self.lengths.append(0)
            self.lengths[-1] += 1
            count, offset = count + 1, offset + len(line)
            _expect((int(identifier), int(number), suffix) == (count, self.lengths[-1], self._suffix))
        return starts + array("q", [offset])

    def _find_annotations(self, file: BinaryIO) -> "array[int]":
        starts, offset, first, last = array("q"), file.tell(), 1, 0
        while (line := file.readline()) != b"]}\n":
            image = int(_matched(_ANNOTATION, line)[1])
            while image > last and len(starts) < len(self.lengths):
                first, last = last + 1, last + self.lengths[len(starts)]
                starts.append(offset)
            _expect(first <= image <= last)
            offset += len(line)
        return starts + array("q", [offset]) * (len(self.lengths) + 1 - len(starts))

    def images(self, place: int) -> list[str]:
        return [f"{self.names[place]}_p{n + 1:02d}{self._suffix.decode()}" for n in range(self.lengths[place])]

    def pages(self, place: int) -> list[Page]:
        # Opened anew each time, since a merge may read more shards than a process can hold open.
        with self._path.open("rb") as file:
            if _stamp(file) != self._stamp:
                raise UserError(f"{self._path} changed while it was being read; run the command again")
            try:
                images, annotations = (_entries(file, starts, place) for starts in (self._images, self._annotations))
                return parse_coco(self.head | {"images": images, "annotations": annotations}, self._path).pages
            except (ValueError, UserError):
                raise UserError(
                    f"{self._path}: the labels of {self.names[place]} are damaged; ddr check says where"
                ) from None


def _entries(file: BinaryIO, starts: "array[int]", place: int) -> Any:
    file.seek(starts[place])
    return orjson.loads(b"[" + file.read(starts[place + 1] - starts[place]).rstrip(b",\n") + b"]")


def _stamp(file: BinaryIO) -> tuple[int, int]:
    status = os.fstat(file.fileno())
    return status.st_size, status.st_mtime_ns


def _matched(pattern: re.Pattern[bytes], line: bytes) -> re.Match[bytes]:
    if match := pattern.match(line):
        return match
    raise ValueError


def _expect(holds: bool) -> None:
    if not holds:
        raise ValueError
