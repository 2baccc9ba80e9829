"""A user's folders of pictures, each picture checked and measured once."""

import json
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ddr.errors import UserError
from ddr.files import cache_folder, write_whole
from ddr.images import IMAGE_SUFFIXES, frame_count, image_dpi, read_image
from ddr.page import INK_LEVEL
from ddr.style.ownfiles import digest_of, file_digest, files_in
from ddr.style.settings import Material

FEWEST_TO_PARTITION = 20
_CROP_NAME = re.compile(r"p\d+-(figure|picture|table)-\d+\.crop\.png")
_DRAWING_ENDING = ".boxes.png"
_SHADING_LEVEL = 246
_HALO_PX = 8
"""JPEG leaves pale ripples this far round ink."""
_SMALLEST_PX = 4
_MOST_NAMED = 5
_THREADS = 4
_SURVEY_VERSION = 1


class PooledPicture(NamedTuple):
    file: Path
    frame: int
    box: list[int]
    """What is left when the white margins are trimmed: x0, y0, x1, y1."""
    shaded: bool
    """Whether fills too pale to be ink reach beyond the ink."""
    dpi: list[float] | None


@dataclass(frozen=True)
class Pool(Material):
    pictures: list[PooledPicture] = field(repr=False, compare=False)
    """Without copies, in an order that depends on their contents alone."""

    def for_split(self, split: str) -> "Pool":
        """A tenth each for val and test, and the rest for train. A very small pool serves all three."""
        if len(self.pictures) < FEWEST_TO_PARTITION:
            return self
        tenths = {"val": (0,), "test": (1,)}.get(split, range(2, 10))
        return replace(self, pictures=[picture for tenth in tenths for picture in self.pictures[tenth::10]])


def load_pool(role: str, paths: Sequence[Path]) -> Pool:
    files = [file for file in files_in(paths, IMAGE_SUFFIXES) if file in paths or _may_show(file.name, role)]
    if not files:
        raise UserError(f"{', '.join(map(str, paths))}: none of these crops is named as a {role}; name another folder")
    with ThreadPoolExecutor(_THREADS) as threads:
        surveys = list(threads.map(_survey, files))
    if faults := [str(survey) for survey in surveys if isinstance(survey, UserError)]:
        more = [f"and {len(faults) - _MOST_NAMED} more"] * (len(faults) > _MOST_NAMED)
        raise UserError("\n".join(faults[:_MOST_NAMED] + more))
    distinct = dict(survey for survey in surveys if isinstance(survey, tuple))
    return Pool(digest_of(sorted(distinct)), [picture for digest in sorted(distinct) for picture in distinct[digest]])


def _may_show(name: str, role: str) -> bool:
    """`ddr detect` puts figures, tables and drawn pages in one folder, and tells them apart by name."""
    if crop := _CROP_NAME.fullmatch(name):
        return role == ("table" if crop[1] == "table" else "figure")
    return not name.endswith(_DRAWING_ENDING)


def _survey(file: Path) -> tuple[str, list[PooledPicture]] | UserError:
    """The file's digest and pictures. The measurements are cached, so that each worker need not decode the pool."""
    try:
        digest = file_digest(file)
        cached = cache_folder() / f"pictures-{_SURVEY_VERSION}" / digest[:2] / f"{digest}.json"
        if cached.exists():
            frames = json.loads(cached.read_bytes())
        else:
            frames = [_measured(file, frame) for frame in range(frame_count(file))]
            write_whole(cached, json.dumps(frames))
    except UserError as error:
        return error
    return digest, [PooledPicture(file.absolute(), frame, **entry) for frame, entry in enumerate(frames)]


def _measured(file: Path, frame: int) -> dict[str, Any]:
    pixels = read_image(file, frame)
    grey = np.minimum.reduce([pixels[..., channel] for channel in range(3)]) if pixels.ndim == 3 else pixels
    ink, shading = _box(grey < INK_LEVEL), _box(grey < _SHADING_LEVEL)
    if ink is None or shading is None or min(ink[2] - ink[0], ink[3] - ink[1]) < _SMALLEST_PX:
        raise UserError(f"{file}{f', page {frame + 1},' * bool(frame)} is blank or nearly so; take it out")
    shaded = max(abs(pale - dark) for pale, dark in zip(shading, ink, strict=True)) > _HALO_PX
    dpi = image_dpi(file, frame)
    return {"box": shading if shaded else ink, "shaded": shaded, "dpi": dpi and list(dpi)}


def _box(mask: Any) -> list[int] | None:
    rows, columns = np.flatnonzero(mask.any(1)).tolist(), np.flatnonzero(mask.any(0)).tolist()
    return [columns[0], rows[0], columns[-1] + 1, rows[-1] + 1] if rows else None
