"""Reading settings files and writing results safely."""

import difflib
import errno
import os
import re
import tomllib
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import resources
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from ddr.errors import UserError
from ddr.nesting import DEEPEST, check_depth, too_deep

LOCK_NAME = ".lock"
NO_ROOM = {
    errno.ENOSPC: "the disk is full",
    errno.EDQUOT: "your disk quota is used up",
    errno.EFBIG: "the file is larger than this disk or account allows",
}
_ENDLESS_KEY = re.compile(rf"^[ \t\[]*(?:[\w-]+\.){{{DEEPEST},}}[\w-]+ *[=\]]", re.MULTILINE)
_PARTIAL = re.compile(r"\.(.+)\.\d+\.partial", re.DOTALL)

_unfinished: set[Path] = set()


def data_folder(package: str) -> Path:
    """The folder of a shipped data package: `templates`, `fonts`, `recipes` or `experiments`."""
    return Path(str(resources.files(f"ddr.{package}")))


def cache_folder() -> Path:
    return Path(os.environ.get("DDR_CACHE") or user_cache_path("ddr"))


def nearest(name: str, valid: Iterable[str]) -> str:
    """The end of a message about a misspelt name."""
    names = sorted(valid)
    close = difflib.get_close_matches(name.lower(), names, n=1)
    return f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(names)}"


def find_toml(name: str | Path, folder: Path, what: str) -> Path:
    """The file for a NAME|FILE argument: a built-in name in `folder`, or else the user's own path."""
    built_in = {file.stem: file for file in folder.glob("*.toml")}
    if isinstance(name, str) and name in built_in:
        return built_in[name]
    if Path(name).is_file():
        return Path(name)
    own = f"{name}.toml"
    mend = f"did you mean {own!r}?" if Path(own).is_file() else nearest(str(name), built_in)
    raise UserError(f"{name} is neither a file nor a built-in {what}; {mend}")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        if not text.strip():
            raise UserError(f"{path} is empty; save it again")
        if _ENDLESS_KEY.search(text):  # parsing one takes the square of its length
            raise too_deep(path)
        table = tomllib.loads(text)
    except RecursionError:
        raise too_deep(path) from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text; save it again as UTF-8") from None
    except ValueError as error:
        raise UserError(f"{path} is not valid TOML: {error}") from None
    check_depth(table, path)
    return table


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a temporary path that becomes `path` on success, so a half-written file never looks whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Not the process id, which threads share, and so may containers that write to one cache.
    partial = beside(path, f"{int.from_bytes(os.urandom(4))}.partial")
    _unfinished.add(partial)
    try:
        with writing_to(path):
            yield partial
            partial.replace(path)
    except OSError as error:
        if error.filename == str(partial):
            error.filename = str(path)
        raise
    finally:
        with suppress(OSError):  # it may never have been made, and the first error is the one to tell
            partial.unlink()
        _unfinished.discard(partial)


def write_whole(path: Path, data: bytes | str) -> None:
    with replacing(path) as partial:
        partial.write_bytes(data.encode() if isinstance(data, str) else data)


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Names `path` in a full disk's error, to which the system gives no name."""
    try:
        yield
    except OSError as error:
        if error.errno in NO_ROOM and error.filename is None:
            error.filename = str(path)
        raise


def remove_unfinished() -> None:
    """Deletes this process's temporary files, before an exit that runs no `finally`."""
    for partial in list(_unfinished):
        with suppress(OSError):
            partial.unlink()


def clear_partials(folder: Path, ours: Callable[[str], bool] = bool) -> None:
    """Deletes what killed writers left in `folder` itself, of files whose names are `ours`.

    The caller holds the lock that keeps living writers of those out.
    """
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
        for entry in entries:
            if (match := _PARTIAL.fullmatch(entry.name)) and ours(match[1]) and entry.is_file():
                Path(entry).unlink(missing_ok=True)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps a second command out of `folder`. The system frees the lock of a command that dies."""
    with holding(folder / LOCK_NAME, folder):
        clear_partials(folder)
        yield


@contextmanager
def claimed(path: Path) -> Iterator[None]:
    """Keeps a second command from writing the file `path`, and shows before the work starts that it can be written."""
    if path.exists() and not path.is_file():
        raise UserError(f"{path} is {'a folder' if path.is_dir() else 'a device or a pipe'}; name a file to write")
    with holding(beside(path, "lock"), path, "name"):
        clear_partials(path.parent, _short_name(path).__eq__)
        yield


def beside(path: Path, ending: str) -> Path:
    """A hidden file that serves the file `path`."""
    return path.with_name(f".{_short_name(path)}.{ending}")


@contextmanager
def holding(lock_file: Path, place: Path, what: str = "folder", *, wait: bool = False) -> Iterator[None]:
    """Holds `lock_file` on behalf of `place`, which messages name. A second command is refused, or can `wait`."""
    import filelock

    try:
        lock_file.parent.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(lock_file).acquire(blocking=wait)
    except filelock.Timeout:
        raise UserError(f"another command is writing to {place}; wait for it, or choose another {what}") from None
    except (FileExistsError, NotADirectoryError):
        raise UserError(f"{place} cannot be made, as a file has the name of a folder; choose another {what}") from None
    except OSError as error:
        error.filename = str(place)
        raise
    with lock, writing_to(place):
        try:
            yield
        finally:
            with suppress(OSError):  # Windows cannot delete an open file
                lock_file.unlink()


def _short_name(path: Path) -> str:
    """Leaves room for an ending within the 255 bytes that a name may have."""
    name = os.fsencode(path.name)
    return path.name if len(name) <= 200 else f"{zlib.crc32(name):08x}{path.name[-40:]}"
