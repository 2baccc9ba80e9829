"""Joins the shards of a set into what one machine would have written."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ddr.datasets.fields import some
from ddr.datasets.folder import ANNOTATIONS, check_space, files_of, opened, stored_labels
from ddr.datasets.journal import Made, journal_line
from ddr.datasets.manifest import MANIFEST, Manifest, difference, read_manifest
from ddr.datasets.shelf import Shelf
from ddr.errors import UserError
from ddr.files import replacing

_MOST_NAMED = 50
_MEND = "run the same ddr generate command again for each"


@dataclass(frozen=True)
class _Shard:
    folder: Path
    labels: Shelf


def merge(shards: str | Path | Sequence[str | Path], out: str | Path, *, show_progress: bool = False) -> Path:
    """Joins the folders that `generate(..., shard=(i, n))` wrote, in any order, into `out`, and returns that folder.

    The shards are left as they are. Calling it again finishes a merge that was stopped.
    """
    out = Path(out)
    manifest, folders = _in_order([Path(shards)] if isinstance(shards, str | Path) else list(map(Path, shards)))
    parts = [_Shard(folder, stored_labels(folder)) for folder in folders]
    lengths = _lengths(parts, manifest)
    sizes = _sizes(parts, manifest)
    with opened(out, manifest, lengths) as folder:
        to_copy = sum(size for part, size in zip(parts, sizes, strict=True) if not _same_disk(part.folder, out))
        check_space(out, to_copy * (1 - folder.pages_done / folder.pages))
        rest = (
            _take(parts[number % len(parts)], number // len(parts), manifest, out)
            for number in range(folder.documents_done, len(lengths))
        )
        folder.fill(rest, parts[0].labels.classes, parts[0].labels.info, "Merging", show_progress)
    return out


def _in_order(folders: Sequence[Path]) -> tuple[Manifest, list[Path]]:
    """The whole set's manifest and the folder of each shard, if they are all there, finished and alike."""
    if not folders:
        raise UserError("there is nothing to merge; name the folder of every shard")
    whole, _, count = _read_shard(folders[0])
    found: dict[int, Path] = {}
    for folder in folders:
        manifest, index, of = _read_shard(folder)
        other = difference(manifest, whole, but="shard")
        if other or of != count:
            how = other or f"as one of {of} shards, not of {count}"
            raise UserError(f"{folder} does not go with {folders[0]}: it was made {how}; generate them alike")
        if index in found:
            raise UserError(f"{found[index]} and {folder} are both shard {index}/{count}; name each shard once")
        found[index] = folder
    if faults := list(_gaps(found, count)):
        raise UserError(f"cannot merge: {'; '.join(faults)}; {_MEND}, and name every shard's folder")
    return whole, [found[index] for index in range(count)]


def _read_shard(folder: Path) -> tuple[Manifest, int, int]:
    if not folder.exists():
        raise UserError(f"{folder} does not exist; generate that shard, or name its folder")
    manifest = read_manifest(folder) or {}
    match manifest.pop("shard", None):
        case [int(index), int(count)] if 0 <= index < count:
            return manifest, index, count
    if not manifest and any(folder.glob(f"*/{MANIFEST}")):
        raise UserError(f"{folder} is not a shard; name the folders inside it, as in {folder / '*'}")
    raise UserError(f"{folder} is not a shard; name only folders that ddr generate --shard wrote")


def _gaps(found: dict[int, Path], count: int) -> Iterator[str]:
    if absent := count - len(found):
        named = list(islice((str(index) for index in range(count) if index not in found), _MOST_NAMED))
        more = f" and {absent - len(named)} more" if absent > len(named) else ""
        yield f"missing, of {count} shards: {','.join(named)}{more}"  # as a job array's --array takes them
    if unfinished := [f"{n} ({found[n]})" for n in sorted(found) if not (found[n] / ANNOTATIONS).exists()]:
        yield f"unfinished: {some(unfinished, _MOST_NAMED)}"


def _lengths(parts: Sequence[_Shard], manifest: Manifest) -> list[int]:
    """Of the documents of the whole set, which were dealt to the shards in turn."""
    lengths = []
    for number in range(sum(len(part.labels.names) for part in parts)):
        part, place = parts[number % len(parts)], number // len(parts)
        if place >= len(part.labels.names) or not part.labels.names[place].endswith(f"-{number:06d}"):
            raise UserError(f"{part.folder} lacks the labels of document {number}; delete it and generate it again")
        lengths.append(part.labels.lengths[place])
    if sum(lengths) != manifest["pages"]:
        raise UserError(f"the shards list {sum(lengths)} pages, not {manifest['pages']}; {_MEND}")
    return lengths


def _sizes(parts: Sequence[_Shard], manifest: Manifest) -> list[int]:
    """The bytes in each shard's files, none of which may be missing."""
    sizes, lost = [0] * len(parts), dict[int, str]()
    for index, part in enumerate(parts):
        for place in range(len(part.labels.names)):
            for path in files_of(part.labels.pages(place), manifest):
                try:
                    sizes[index] += (part.folder / path).stat().st_size
                except FileNotFoundError:
                    lost.setdefault(index, f"{index} ({part.folder / path})")
    if lost:
        raise UserError(f"cannot merge: shards have lost files: {some(list(lost.values()), _MOST_NAMED)}; {_MEND}")
    return sizes


def _same_disk(one: Path, other: Path) -> bool:
    return one.stat().st_dev == other.stat().st_dev


def _take(part: _Shard, place: int, manifest: Manifest, out: Path) -> Made:
    pages, copied = part.labels.pages(place), 0
    for path in files_of(pages, manifest):
        with replacing(out / path) as partial:
            try:
                partial.hardlink_to(part.folder / path)  # takes no room, and outlives the shard
            except OSError:  # another disk, or one without links
                copied += shutil.copyfile(part.folder / path, partial).stat().st_size
    return Made(journal_line(pages), len(pages), copied)
