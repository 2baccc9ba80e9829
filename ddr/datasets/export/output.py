"""The folder of an export, which is filled with all of it or with nothing, and the work that a stopped one keeps."""

import json
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ddr.datasets.ledger import Ledger
from ddr.datasets.manifest import MANIFEST
from ddr.errors import UserError
from ddr.files import LOCK_NAME, locked

_STAGE = ".export.partial"
_LEDGER, _FILLING, _WHOLE = "ledger", "filling", "whole"


class Stage:
    """An export in the making. What was written since the last `advance` is written again after a stop."""

    def __init__(self, place: Path, ledger: Ledger) -> None:
        self.folder = place / _FILLING
        """Nobody sees it until it is whole, so files are written straight into it."""
        self.scratch = place
        """For streams that are no part of the export."""
        self.done: dict[str, int] = {}
        """How far each part of the work has come."""
        self._ledger = ledger
        self._open: dict[str, BinaryIO] = {}
        self._sizes: dict[str, int] = {}
        for offset in ledger.earlier:
            part, count, sizes = ledger[offset]
            self.done[part] = count
            self._sizes.update(sizes)
        self.folder.mkdir(exist_ok=True)

    @contextmanager
    def stream(self, path: Path) -> Iterator[BinaryIO]:
        """A file that grows over many steps, opened as it was at the last `advance`."""
        name = path.relative_to(self.scratch).as_posix()
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.seek(file.truncate(self._sizes.get(name, 0)))
            self._open[name] = file
            try:
                yield file
            finally:
                del self._open[name]

    def advance(self, part: str, count: int) -> None:
        for file in self._open.values():
            file.flush()
        self._ledger.add([part, count, {name: file.tell() for name, file in self._open.items()}])
        self.done[part] = count


def check_unused(out: Path) -> None:
    if not out.exists() or (out / _STAGE / _WHOLE).is_dir():
        return
    if not out.is_dir() or any(path.name not in (LOCK_NAME, _STAGE) for path in out.iterdir()):
        if _is_export(out):
            raise UserError(f"{out} holds a finished export; choose a new or empty folder, or delete this one")
        raise UserError(f"{out} holds something already; name the set first, and then a new or empty folder")


def _is_export(folder: Path) -> bool:
    with suppress(OSError), (folder / MANIFEST).open("rb") as file:
        return b'"export":' in file.read(100)
    return False


def write_export(out: Path, key: str, write: Callable[[Stage], None]) -> None:
    """Has `write` fill a hidden folder, whose contents then move to `out`. `key` is of all that decides them.

    The folder lies inside `out`, because a mount point or the current folder cannot be replaced by another.
    """
    is_new, place = not out.exists(), out / _STAGE
    ledger = Ledger(place / _LEDGER, key)
    try:
        with locked(out):
            is_begun = ledger.is_begun()
            if (place / _WHOLE).is_dir():  # the last command was killed while it moved the files
                _deliver(place, out)
                if is_begun:
                    return
            check_unused(out)
            if not is_begun:
                _discard(place)
            _fill(place, ledger, write)
            _deliver(place, out)
    finally:
        if is_new:
            with suppress(OSError):  # only if it is empty
                out.rmdir()


def _fill(place: Path, ledger: Ledger, write: Callable[[Stage], None]) -> None:
    place.mkdir(exist_ok=True)
    try:
        with ledger:
            write(Stage(place, ledger))
    except UserError:  # the input must change, so this work will never be gone on with
        _discard(place)
        raise
    (place / _FILLING).rename(place / _WHOLE)


def _deliver(place: Path, out: Path) -> None:
    """The files that lead a reader to the folders come after them, and the manifest last."""
    for path in sorted((place / _WHOLE).iterdir(), key=lambda path: (path.is_file(), path.name == MANIFEST)):
        path.rename(out / path.name)
    _discard(place)


def _discard(place: Path) -> None:
    (place / _LEDGER).unlink(missing_ok=True)  # first, so that it never vouches for files that are gone
    with suppress(FileNotFoundError):
        shutil.rmtree(place)


def write_manifest(folder: Path, to: str, classes: Sequence[str], pages: Mapping[str, int], seed: int) -> None:
    manifest = {"format_version": 1, "export": to, "classes": classes, "pages": pages, "seed": seed}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n")
