"""What every reader of labels needs: text, numbers and file names as other tools write them."""

import json
import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ddr.datasets.pageset import PageSet
from ddr.errors import UserError
from ddr.nesting import too_deep

NOTES = "reader_notes"
"""The key in a set's `info` under which its reader lists oddities that did not stop it."""

_LARGEST = 1e9


def add_note(pageset: PageSet, note: str) -> None:
    pageset.info.setdefault(NOTES, []).append(note)


def read_text(path: Path) -> str:
    data = path.read_bytes()
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text; save it again as UTF-8") from None


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except RecursionError:
        raise too_deep(path) from None
    except ValueError as error:
        raise UserError(f"{path} is not valid JSON ({error}); mend it or export it again") from None


def finite_numbers(values: Any, count: int, what: str) -> list[float]:
    """Raises ValueError with the middle of a sentence, for the caller to say where."""
    try:
        numbers = [float(value) for value in values] if isinstance(values, list) else []
    except (TypeError, ValueError, OverflowError):
        numbers = []
    if len(numbers) != count or not math.hypot(*numbers) < _LARGEST:
        wanted = "a finite number" if count == 1 else f"{count} finite numbers"
        raise ValueError(f"has the {what} {values!r:.80}, not {wanted}")
    return numbers


def page_size(width: object, height: object, where: str) -> tuple[int, int]:
    try:
        across, down = (round(side) for side in finite_numbers([width, height], 2, "size"))
    except ValueError as error:
        raise UserError(f"{where} {error}; give its width and height in pixels") from None
    if min(across, down) < 1:
        raise UserError(f"{where} has the size {across} x {down}; give its width and height in pixels")
    return across, down


def relative_name(name: str) -> str:
    """A path from any machine, with forward slashes, that cannot leave the folder it is joined to."""
    parts = name.replace("\\", "/").replace("\0", "").split("/")
    parts = [os.path.splitdrive(part)[1] for part in parts] if os.name == "nt" else parts  # there C:x is a root
    return "/".join(part for part in parts if part not in ("", ".", "..") and not part.endswith(":"))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Sequence[str], limit: int = 5) -> str:
    """The first few of many names, for a message."""
    rest = f" and {len(names) - limit} more" if len(names) > limit else ""
    return printable(", ".join(names[:limit])) + rest


def printable(text: str) -> str:
    """Text with its control characters spelt out, so that a name from a file cannot steer the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
