"""Packs a task for a machine that cannot see this one's files: a style's own fonts and pictures go with it."""

import io
import pickle
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ddr.datasets.documents import Task
from ddr.files import cache_folder, write_whole
from ddr.style.fontfiles import SHAPES, catalogue, fallback_of, font_cache, prepared_file
from ddr.style.material import FAMILIES
from ddr.style.ownfiles import file_digest
from ddr.style.pools import PooledPicture

_SENT_PICTURES = "sent-pictures"


def pack(task: Task) -> tuple[bytes, dict[str, Path]]:
    """The pickled task, and its files by their places in the other machine's cache. Each is named by its contents."""
    packer = _Packer(buffer := io.BytesIO())
    packer.dump(task)
    fonts = {file.relative_to(cache_folder()).as_posix(): file for file in _own_font_files(task)}
    return buffer.getvalue(), fonts | {place: file for file, place in packer.places.items()}


def unpack(pickled: bytes, places: list[str], fetch: Callable[[str], bytes]) -> Task:
    """`fetch` is asked for the files that this machine's cache lacks."""
    for place in places:
        if not (cache_folder() / place).exists():
            write_whole(cache_folder() / place, fetch(place))
    task: Task = _Unpacker(io.BytesIO(pickled)).load()
    return task


class _Packer(pickle.Pickler):
    def __init__(self, buffer: io.BytesIO) -> None:
        super().__init__(buffer)
        self.places: dict[Path, str] = {}

    def persistent_id(self, value: Any) -> tuple[Any, ...] | None:
        if not isinstance(value, PooledPicture):
            return None
        if value.file not in self.places:
            self.places[value.file] = f"{_SENT_PICTURES}/{file_digest(value.file)}"
        return self.places[value.file], *value[1:]


class _Unpacker(pickle.Unpickler):
    def persistent_load(self, fields: Any) -> PooledPicture:
        return PooledPicture(cache_folder() / fields[0], *fields[1:])


def _own_font_files(task: Task) -> Iterator[Path]:
    variants = [variant for style in task.source.styles for variant in style.variants]
    for family in {name for variant in variants for name in variant.values[FAMILIES].values()}:
        while family not in catalogue():
            yield from (prepared_file(family, shape) for shape in SHAPES)
            yield font_cache() / f"{family}.json"
            family = fallback_of(family)
