"""The folder of a set in the making. `generate` and `merge` both fill one, so each can go on from the other."""

import json
import os
import re
import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ddr.datasets.coco import CocoWriter, read_coco
from ddr.datasets.journal import Made, journal_line, read_journal
from ddr.datasets.manifest import MANIFEST, Manifest, check_continues
from ddr.datasets.records import RECORDS
from ddr.datasets.shelf import Shelf, indexed, shelved
from ddr.errors import UserError
from ddr.files import LOCK_NAME, clear_partials, locked, replacing, write_whole
from ddr.page import Page
from ddr.progress import progress

ANNOTATIONS = "annotations.json"
_JOURNAL = ".journal"
_PARTS = ("images", "pdf", RECORDS)
_PAGES_TO_JUDGE_SIZE = 200
_DOUBT_IN_SIZE = 0.75
"""So many pages give the mean size only roughly, and a set that fits must not be refused."""


def files_of(pages: Sequence[Page], manifest: Manifest) -> list[str]:
    """The paths within a set of one document's files."""
    name = pages[0].document
    others = {"pdf": f"pdf/{name}.pdf", "text": f"{RECORDS}/{name}.json"}
    return [f"images/{page.name}" for page in pages] + [path for key, path in others.items() if manifest.get(key)]


def stored_labels(folder: Path) -> Shelf:
    return indexed(folder / ANNOTATIONS) or shelved(read_coco(folder / ANNOTATIONS))


def check_space(folder: Path, needed: float) -> None:
    disk = next(path for path in (folder.resolve(), *folder.resolve().parents) if path.exists())
    if needed > (free := shutil.disk_usage(disk).free):
        raise UserError(
            f"{folder}: the pages need over {_amount(needed)} and the disk has {_amount(free)} free; "
            "make room and run the command again, or ask for fewer pages"
        )


def _amount(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e8 else f"{size / 1e6:.1f} MB"


def count_images(folder: Path) -> int:
    return sum(not name.startswith(".") for name in _names_in(folder / "images"))


def _names_in(folder: Path) -> Iterator[str]:
    """Unlike `Path.iterdir` and `glob`, it never holds the whole listing."""
    if folder.is_dir():
        with os.scandir(folder) as entries:
            yield from (entry.name for entry in entries)


def begun_in(folder: Path, manifest: Manifest) -> Manifest | None:
    """The manifest of what the folder holds, or None if it is new or empty. Any other folder is refused."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file; choose a new or empty folder")
    is_empty = all(name == LOCK_NAME or name.endswith(".partial") for name in _names_in(folder))
    return None if is_empty else check_continues(folder, manifest)


@contextmanager
def opened(folder: Path, manifest: Manifest, lengths: Sequence[int]) -> Iterator["SetFolder"]:
    """`lengths` are the page counts of the documents that the folder is to hold."""
    begun_in(folder, manifest)  # before the lock, which would leave a file in somebody else's folder
    with locked(folder):
        yield SetFolder(folder, manifest, lengths)


class SetFolder:
    """Changes nothing until `fill` is called."""

    def __init__(self, folder: Path, manifest: Manifest, lengths: Sequence[int]) -> None:
        self._folder, self._manifest, self._journal = folder, manifest, folder / _JOURNAL
        self._begun, self.pages = begun_in(folder, manifest), sum(lengths)
        is_whole = (folder / ANNOTATIONS).exists()
        self._stored = stored_labels(folder) if is_whole else None
        if (held := sum(self._stored.lengths) if self._stored else count_images(folder)) > self.pages:
            raise UserError(
                f"{folder} already holds {held} pages; ask for at least that many, or choose another folder"
            )
        self.documents_done = self.pages_done = self._journal_size = 0
        for (pages, size), length in zip(self._written(), lengths, strict=False):
            if len(pages) != length or not all((folder / path).exists() for path in files_of(pages, manifest)):
                break
            self.documents_done += 1
            self.pages_done += length
            self._journal_size += size

    def _written(self) -> Iterable[tuple[list[Page], int]]:
        if stored := self._stored:
            return ((stored.pages(place), 0) for place in range(len(stored.names)))
        return read_journal(self._journal) if self._journal.exists() else ()

    def fill(self, rest: Iterable[Made], classes: Sequence[str], info: dict[str, Any], verb: str, show: bool) -> None:
        """`rest` puts in place the files of each document from `documents_done` on, as it is read."""
        is_finished = self._stored and self._begun == self._manifest and self.pages_done == self.pages
        if not is_finished:
            self._reopen()
            self._record(rest, verb, show)
            self._remove_partials()  # of workers that died
            self._assemble(classes, info)
        self._journal.unlink(missing_ok=True)

    def _assemble(self, classes: Sequence[str], info: dict[str, Any]) -> None:
        with CocoWriter(self._folder / ANNOTATIONS, classes, info) as writer:
            for pages, _ in read_journal(self._journal):
                for page in pages:
                    writer.add(page)

    def _reopen(self) -> None:
        """In an order that a kill may cut anywhere: while there are annotations, they match the manifest."""
        self._remove_partials()
        if self._stored:
            with replacing(self._journal) as partial, partial.open("wb") as file:
                file.writelines(journal_line(self._stored.pages(place)) for place in range(self.documents_done))
            (self._folder / ANNOTATIONS).unlink()
        elif self._journal.exists():
            os.truncate(self._journal, self._journal_size)
        if self._begun and self._begun["pages"] > self._manifest["pages"]:
            self._remove_unrecorded()
        write_whole(self._folder / MANIFEST, json.dumps(self._manifest, indent=1) + "\n")

    def _record(self, rest: Iterable[Made], verb: str, show: bool) -> None:
        start, new, size = time.monotonic(), 0, 0
        with self._journal.open("ab") as journal, progress(verb, self.pages, show=show) as report:
            for made in rest:
                journal.write(made.line)
                journal.flush()
                new, size = new + made.pages, size + made.size
                done = self.pages_done + new
                if new - made.pages < _PAGES_TO_JUDGE_SIZE <= new:
                    check_space(self._folder, _DOUBT_IN_SIZE * size / new * (self.pages - done))
                report(done, f"{done} pages, {new / max(time.monotonic() - start, 1e-3):.0f} a second")

    def _remove_partials(self) -> None:
        for part in _PARTS:
            clear_partials(self._folder / part)

    def _remove_unrecorded(self) -> None:
        """A stopped run for more pages may have begun documents that this one does not want."""
        kept = {pages[0].document for pages, _ in read_journal(self._journal)} if self._journal.exists() else set()
        ours = re.compile(rf"({self._manifest['split']}-{self._manifest['seed']}-\d+)(_p\d+)?\.(jpg|png|pdf|json)")
        for part in (self._folder / part for part in _PARTS):
            for match in [m for m in map(ours.fullmatch, _names_in(part)) if m and m[1] not in kept]:
                (part / match[0]).unlink()
