"""A record of finished work, a line at a time, from which a stopped command goes on."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ddr.page import Box, Page, Region

_encode = json.JSONEncoder(separators=(",", ":"), default=float).encode


def stamp(path: Path) -> tuple[int, int, int] | None:
    """Changes whenever the file does, even by a copy that keeps its date. None if there is no such file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def digest(parts: Iterable[object]) -> str:
    """Of plain data, whose `repr` shows all of it."""
    summed = hashlib.sha256()
    for part in parts:
        summed.update(f"{part!a}\n".encode())
    return summed.hexdigest()[:32]


class Ledger:
    """The file `path`, which is begun anew unless it is of the work `key` and this version of ddr.

    The caller keeps other writers out. Each entry is JSON, and is found again by the offset that `add` returns.
    """

    def __init__(self, path: Path, key: str) -> None:
        self._path, self._heading = path, f"{version('ddr-layout')} {key}\n".encode()

    def is_begun(self) -> bool:
        with suppress(FileNotFoundError), self._path.open("rb") as file:
            return file.readline() == self._heading
        return False

    def __enter__(self) -> "Ledger":
        if not self.is_begun():
            self._path.write_bytes(self._heading)
        self._file = self._path.open("r+b")
        self.earlier: list[int] = []
        """The offsets of the entries that were there already."""
        self._end = len(self._file.readline())
        for line in self._file:
            if line.endswith(b"\n"):  # or else a kill or a full disk cut it short
                self.earlier.append(self._end)
                self._end += len(line)
        self._file.truncate(self._end)
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # all that can be left to write is the entry whose failure is being raised
            self._file.close()

    def add(self, entry: object) -> int:
        offset = self._file.seek(self._end)
        self._end += self._file.write(json_entry(entry))
        self._file.flush()
        return offset

    def delete(self) -> None:
        self._file.close()
        self._path.unlink()

    def __getitem__(self, offset: int) -> Any:
        self._file.seek(offset)
        return json.loads(self._file.readline())


def json_entry(entry: object) -> bytes:
    return _encode(entry).encode() + b"\n"


def page_entry(page: Page) -> list[Any]:
    regions = [[region.label, region.box, region.score, region.text, region.crowd] for region in page.regions]
    return [page.name, page.width, page.height, regions, page.document, page.number, page.kind]


def entry_page(entry: list[Any]) -> Page:
    name, width, height, regions, *rest = entry
    return Page(name, width, height, [Region(label, Box(*box), *more) for label, box, *more in regions], *rest)
