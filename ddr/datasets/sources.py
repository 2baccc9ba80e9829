"""Finding the images and PDFs that a user names, and giving each a name of its own."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ddr.errors import OnError, UserError
from ddr.images import IMAGE_SUFFIXES
from ddr.nesting import visible_files

SOURCE_SUFFIXES = IMAGE_SUFFIXES | {".pdf"}
DRAWING_ENDING = ".boxes.png"
CROP_ENDING = ".crop.png"
OUTPUT_ENDINGS = (DRAWING_ENDING, CROP_ENDING)
"""Folder searches pass over these, so results can lie among the inputs and never become inputs."""


@dataclass(frozen=True)
class Source:
    path: Path
    name: str
    """The file's name, with as many folders before it as set it apart from the other sources."""
    document: str
    """`name` without its suffix, unless that would clash."""

    def page_stem(self, number: int | None) -> str:
        """A page's name without a suffix. `number` is None for a file that is a single image."""
        return self.document if number is None else f"{self.document}_p{number:02d}"


def find_sources(inputs: Iterable[str | Path], on_error: OnError) -> list[Source]:
    """Each named file and each image or PDF under a named folder, once. A folder that cannot be listed is reported."""
    found: dict[Path, tuple[Path, int]] = {}
    for given in map(Path, inputs):
        if not given.exists():
            raise UserError(f"{given} does not exist; name an image, a PDF or a folder of them")
        files = list(_search(given, on_error)) if given.is_dir() else [given]
        if not files:
            raise UserError(f"{given} holds no images or PDFs; name another folder")
        for file in files:
            found.setdefault(file.resolve(), (file, max(len(file.relative_to(given).parts), 1)))
    if not found:
        raise UserError("no input was given; name an image, a PDF or a folder of them")
    paths, depths = zip(*found.values(), strict=True)
    names = _distinct_names(paths, list(depths))
    return [Source(*fields) for fields in zip(paths, names, _document_names(names), strict=True)]


def _search(folder: Path, on_error: OnError) -> Iterator[Path]:
    def report(error: OSError) -> None:
        on_error(UserError(f"{error.filename} cannot be listed ({error.strerror}); check its permissions"))

    for file in visible_files(folder, report):
        if file.suffix.lower() not in SOURCE_SUFFIXES or file.name.endswith(OUTPUT_ENDINGS):
            continue
        if os.path.isfile(file):  # noqa: PTH113 (pathlib's raises where permission is lacking)
            yield file
        else:  # opening a pipe would wait for ever
            on_error(UserError(f"{file} cannot be read, as it is a broken link or not a plain file; mend or remove it"))


def _distinct_names(paths: Iterable[Path], depths: list[int]) -> list[str]:
    """The last `depth` parts of each path, and more where two would be the same."""
    parts = [(path.parent.resolve() / path.name).parts[1:] for path in paths]
    while True:
        names = ["/".join(whole[-depth:]) for whole, depth in zip(parts, depths, strict=True)]
        uses = Counter(names)
        clashing = [n for n, name in enumerate(names) if uses[name] > 1 and depths[n] < len(parts[n])]
        if not clashing:
            return names
        for n in clashing:
            depths[n] += 1


def _document_names(names: list[str]) -> list[str]:
    """Names that stay apart on a file system that ignores case, even once page numbers are added to them."""
    stems = [*map(_stem, names)]
    uses = Counter(stem.casefold() for stem in stems)
    uses.update({match[1] for stem in uses if (match := re.fullmatch(r"(.*)_p\d\d+", stem))})
    documents = []
    repeats: Counter[str] = Counter()
    for name, stem in zip(names, stems, strict=True):
        document = name if uses[stem.casefold()] > 1 else stem
        repeats[document.casefold()] += 1
        count = repeats[document.casefold()]
        documents.append(document if count == 1 else f"{document}~{count}")
    return documents


def _stem(name: str) -> str:
    """The stem of `...png` would name the folder above."""
    path = PurePosixPath(name)
    return str(path.with_suffix("")) if path.stem.strip(". ") else name
