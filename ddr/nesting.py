"""How deep settings and folders may be nested: far beyond real use, and well within Python's stack."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from ddr.errors import UserError

DEEPEST = 100


def too_deep(path: Path) -> UserError:
    return UserError(f"{path} is nested more than {DEEPEST} levels deep; flatten it")


def check_depth(data: object, path: Path) -> None:
    """Of the lists and tables read from the file `path`. Each is visited once a level, as YAML can share them."""
    level = [data]
    for _ in range(DEEPEST + 1):
        nests = {id(value): value for value in level if isinstance(value, dict | list)}
        if not nests:
            return
        level = [value for nest in nests.values() for value in (nest.values() if isinstance(nest, dict) else nest)]
    raise too_deep(path)


def visible_files(folder: Path, on_error: Callable[[OSError], None] | None = None) -> Iterator[Path]:
    """The files under `folder` that are not hidden, each folder's own first. Links to folders are not followed."""
    for name, folders, files in os.walk(folder, onerror=on_error):
        parent = Path(name)
        if len(parent.parts) - len(folder.parts) > DEEPEST:
            raise too_deep(folder)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (parent / name for name in sorted(files) if not name.startswith("."))
