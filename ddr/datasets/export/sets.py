"""Reads a labelled set for a format, a document at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from PIL import ExifTags

from ddr.datasets.export.job import Document, Sample
from ddr.datasets.export.splits import distinct_stems, own_split, share_out
from ddr.datasets.fields import printable, some
from ddr.datasets.ledger import stamp
from ddr.datasets.locate import exists, missing_images
from ddr.datasets.pageset import SPLITS, PageSet
from ddr.datasets.read import find_labels, read_set
from ddr.datasets.records import RECORDS, read_record, record_path
from ddr.datasets.shelf import Shelf, indexed, shelved
from ddr.errors import UserError
from ddr.images import image_size, opened_image
from ddr.labels import Scheme
from ddr.page import ROLES, Page, Region
from ddr.record import Record, TextPage

_PLAIN_SUFFIXES = {"JPEG": ".jpg", "PNG": ".png"}


class SetReader:
    def __init__(self, path: Path, scheme: Scheme | None, password: str | None) -> None:
        self._path, self._scheme = path, scheme
        self._labels = find_labels(path)
        self._root = self._labels.parent
        self._stems: dict[int, str] = {}  # by the `id` of a page in memory; a generated page's own stem serves
        pageset, self._shelf = _generated(self._labels) or self._read_whole(password)
        self._pageset, self.info = pageset, pageset.info
        self.has_records = "generated" in pageset.info and (self._root / RECORDS).is_dir()
        self._in_roles = set(pageset.classes) <= set(ROLES) and pageset.info.get("scheme") in (None, "full")
        if scheme and not self._in_roles and not self.has_records:
            raise UserError(
                f"{path} cannot be relabelled: it has no text records, and its classes ({some(pageset.classes)}) are "
                "not the roles; generate it with --text or --labels full, or leave --labels out"
            )
        self.classes = scheme.classes if scheme else pageset.classes

    def _read_whole(self, password: str | None) -> tuple[PageSet, Shelf]:
        path, pageset = self._path, read_set(self._path, password=password)
        if not pageset.pages:
            raise UserError(f"{path} has no pages; name another set")
        if absent := missing_images(pageset):  # `read_set` lets a file of detections pass without them
            raise UserError(f"{path}: {len(absent):,} images are missing: {some(absent)}; put them beside it")
        stems = distinct_stems(page.name for page in pageset.pages)
        self._stems = dict(zip(map(id, pageset.pages), stems, strict=True))
        return pageset, shelved(pageset)

    def splits(self, shares: Sequence[float] | None, seed: int) -> dict[str, list[int]]:
        """The documents of each split that has any, by their places in the set."""
        shelf = self._shelf
        if shares:
            by_name = share_out(dict(zip(shelf.names, shelf.lengths, strict=True)), shares, seed)
            chosen = [by_name[name] for name in shelf.names]
        else:
            chosen = [own_split(self._pageset, shelf.images(place)[0]) for place in range(len(shelf.names))]
        splits = {split: [place for place, own in enumerate(chosen) if own == split] for split in SPLITS}
        return {split: places for split, places in splits.items() if places}

    def count_pages(self, places: Iterable[int]) -> int:
        return sum(self._shelf.lengths[place] for place in places)

    def fingerprint(self) -> Iterator[object]:
        """Differs once the labels, an image or a record has changed."""
        assert self._pageset.images is not None
        yield self.classes, self.info, self._scheme and self._scheme.to_json()
        labels = stamp(self._labels) if self._labels.suffix.lower() == ".json" else None
        for place, name in enumerate(self._shelf.names):
            yield labels or self._shelf.pages(place), self.has_records and stamp(record_path(self._root, name))
            yield [stamp(self._pageset.images / image) for image in self._shelf.images(place)]

    def documents(self, places: Iterable[int], with_text: bool) -> Iterator[Document]:
        with_text = self.has_records and (with_text or (self._scheme is not None and not self._in_roles))
        for place in places:
            name = self._shelf.names[place]
            record = read_record(record_path(self._root, name)) if with_text else None
            yield Document(name, [self._sample(page, record) for page in self._shelf.pages(place)], record)

    def _sample(self, page: Page, record: Record | None) -> Sample:
        assert self._pageset.images is not None
        stem = self._stems.get(id(page)) or page.name.rpartition(".")[0]
        source, text = self._pageset.images / page.name, self._text_of(page, record) if record else None
        regions = page.regions
        if text and not self._in_roles and self._scheme:
            regions = [Region(region.role, region.box) for region in text.regions]
        if image_size(source) != (page.width, page.height):
            raise UserError(f"{source} is not the {page.width} x {page.height} image that was labelled; restore it")
        suffix = _plain_suffix(source)
        regions = self._scheme.apply(regions) if self._scheme else regions
        return Sample(replace(page, name=stem + (suffix or ".png"), regions=regions), source, bool(suffix), text)

    def _text_of(self, page: Page, record: Record) -> TextPage:
        for text in record.pages:
            if (text.name, text.width, text.height) == (page.name, page.width, page.height):
                return text
        raise UserError(f"{self._path}: {printable(page.name)} is not in its text record; generate the set again")


def _generated(labels: Path) -> tuple[PageSet, Shelf] | None:
    """A set that is as `generate` left it, whose pages need not be in memory all at once."""
    shelf = indexed(labels) if labels.suffix == ".json" and labels.is_file() else None
    if shelf is None or not shelf.names or "generated" not in shelf.info:
        return None
    images = labels.parent / "images"
    if not all(exists(images / name) for place in range(len(shelf.names)) for name in shelf.images(place)):
        return None
    return PageSet(shelf.classes, [], images, shelf.info), shelf


def _plain_suffix(path: Path) -> str | None:
    """None for an image that must be saved anew: many loaders ignore EXIF, or read only JPEG and PNG."""
    with opened_image(path) as image:
        turned = "exif" in image.info and image.getexif().get(ExifTags.Base.Orientation, 1) != 1
        return None if turned else _PLAIN_SUFFIXES.get(image.format or "")
