"""Reads a labelled set for a format, a document at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from PIL import ExifTags

from ddr.datasets.export.job import Document, Sample
from ddr.datasets.export.splits import distinct_stems, own_split, share_out
from ddr.datasets.fields import printable, some
from ddr.datasets.ledger import stamp
from ddr.datasets.locate import missing_images
from ddr.datasets.read import find_labels, read_set
from ddr.datasets.records import RECORDS, read_record, record_path
from ddr.datasets.source import SPLITS
from ddr.errors import UserError
from ddr.images import image_size, opened_image
from ddr.labels import Scheme
from ddr.page import ROLES, Page, Region
from ddr.record import Record, TextPage

_PLAIN_SUFFIXES = {"JPEG": ".jpg", "PNG": ".png"}


class SetReader:
    def __init__(self, path: Path, scheme: Scheme | None, password: str | None) -> None:
        self._path, self._scheme = path, scheme
        self.pageset = pageset = read_set(path, password=password)
        if not pageset.pages:
            raise UserError(f"{path} has no pages; name another set")
        if absent := missing_images(pageset):  # `read_set` lets a file of detections pass without them
            raise UserError(f"{path}: {len(absent):,} images are missing: {some(absent)}; put them beside it")
        self._labels = find_labels(path)
        self._root = self._labels.parent
        self.has_records = "generated" in pageset.info and (self._root / RECORDS).is_dir()
        self._in_roles = set(pageset.classes) <= set(ROLES) and pageset.info.get("scheme") in (None, "full")
        if scheme and not self._in_roles and not self.has_records:
            raise UserError(
                f"{path} cannot be relabelled: it has no text records, and its classes ({some(pageset.classes)}) are "
                "not the roles; generate it with --text or --labels full, or leave --labels out"
            )
        self.classes = scheme.classes if scheme else pageset.classes
        self._documents: dict[str, list[tuple[Page, str]]] = {}
        for page, stem in zip(pageset.pages, distinct_stems(page.name for page in pageset.pages), strict=True):
            self._documents.setdefault(page.document or page.name, []).append((page, stem))

    def splits(self, shares: Sequence[float] | None, seed: int) -> dict[str, list[str]]:
        """The documents of each split that has any."""
        if shares:
            chosen = share_out({name: len(pages) for name, pages in self._documents.items()}, shares, seed)
        else:
            chosen = {name: own_split(self.pageset, pages[0][0]) for name, pages in self._documents.items()}
        splits = {split: [name for name in self._documents if chosen[name] == split] for split in SPLITS}
        return {split: names for split, names in splits.items() if names}

    def count_pages(self, names: Iterable[str]) -> int:
        return sum(len(self._documents[name]) for name in names)

    def fingerprint(self) -> Iterator[object]:
        """Differs once the labels, an image or a record has changed."""
        assert self.pageset.images is not None
        yield self.classes, self.pageset.info, self._scheme and self._scheme.to_json()
        labels = stamp(self._labels) if self._labels.suffix.lower() == ".json" else None
        for name, pages in self._documents.items():
            yield self.has_records and stamp(record_path(self._root, name))
            for page, _ in pages:
                yield labels or page, stamp(self.pageset.images / page.name)

    def documents(self, names: Iterable[str], with_text: bool) -> Iterator[Document]:
        with_text = self.has_records and (with_text or (self._scheme is not None and not self._in_roles))
        for name in names:
            record = read_record(record_path(self._root, name)) if with_text else None
            yield Document(name, [self._sample(page, stem, record) for page, stem in self._documents[name]], record)

    def _sample(self, page: Page, stem: str, record: Record | None) -> Sample:
        assert self.pageset.images is not None
        source, text = self.pageset.images / page.name, self._text_of(page, record) if record else None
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


def _plain_suffix(path: Path) -> str | None:
    """None for an image that must be saved anew: many loaders ignore EXIF, or read only JPEG and PNG."""
    with opened_image(path) as image:
        turned = "exif" in image.info and image.getexif().get(ExifTags.Base.Orientation, 1) != 1
        return None if turned else _PLAIN_SUFFIXES.get(image.format or "")
