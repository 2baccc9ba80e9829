"""Finding the files that a style names, and telling their contents apart."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path

from ddr.errors import UserError
from ddr.nesting import visible_files


def located(folder: Path, name: str) -> Path:
    """A file or folder that must exist, named from the style's own folder."""
    path = folder / Path(name).expanduser()
    if not path.exists():
        close = get_close_matches(path.name, sorted(other.name for other in path.parent.glob("*")), n=1)
        mend = f"did you mean {close[0]!r}?" if close else "paths start from the style file's folder"
        raise UserError(f"{path} does not exist; {mend}")
    return path


def files_in(paths: Sequence[Path], suffixes: Collection[str]) -> list[Path]:
    """Each file as it is, and for each folder its files with these suffixes at any depth, less the hidden ones."""
    files = []
    for path in paths:
        inside = sorted(file for file in visible_files(path) if file.suffix.lower() in suffixes)
        found = inside if path.is_dir() else [path]
        if not found:
            raise UserError(f"{path} holds no {', '.join(sorted(suffixes))} file; name a folder that does")
        files += found
    return files


def read_text(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UserError(f"{path}, line {line}: this is not UTF-8 text; save it again as UTF-8") from None
    except OSError as error:
        raise UserError(f"{path} cannot be read ({error.strerror}); check the file") from None
    # Latin text in UTF-16 without a byte-order mark is valid UTF-8, with a NUL beside each letter.
    if text.count("\0") > len(text) / 10:
        raise UserError(f"{path} is not UTF-8 text; save it again as UTF-8")
    return text


def file_digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise UserError(f"{path} cannot be read ({error.strerror}); check the file") from None


def digest_of(parts: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]
