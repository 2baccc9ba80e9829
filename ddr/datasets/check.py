"""Checking a set: what it holds, and what is wrong with it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

from ddr.datasets.fields import NOTES, some
from ddr.datasets.frames import holds_pages, turned_upright
from ddr.datasets.locate import missing_images
from ddr.datasets.read import read_labels
from ddr.datasets.sourcepages import page_numbers
from ddr.datasets.workers import ordered_map, usable_cores
from ddr.errors import UserError
from ddr.images import image_size, read_image
from ddr.page import Page

_OVERHANG_PX = 1
"""Rounding in other tools leaves boxes this far over the edge."""
_DECODED_PER_WORKER = 200
"""Fewer images do not repay a worker's start."""


@dataclass(frozen=True)
class Checked:
    pages: int
    empty_pages: int
    boxes: dict[str, int]
    """By class."""
    faults: dict[str, list[str]]
    """Every place at which each kind of fault was found."""
    notes: list[str]
    """Oddities that do no harm here."""

    @property
    def ok(self) -> bool:
        return not self.faults


def check(path: str | Path, *, decode: bool = False, password: str | None = None) -> Checked:
    """Checks a set in any format. `decode` reads each image whole, which finds files that are cut short.

    Labels that cannot be understood at all, such as a box on an unlisted image, raise `UserError`.
    """
    pageset = read_labels(path)
    pages = pageset.pages
    absent = missing_images(pageset)
    faults = [("missing images", name) for name in absent] + list(_box_faults(pages))
    faults += [("sets without pages", str(path))] * (not pages)
    uses = Counter((page.name, page.number) for page in pages)
    faults += [("pages listed more than once", name) for (name, _), count in uses.items() if count > 1]
    if pageset.images:
        gone = set(absent)
        present = [page for page in pages if page.name not in gone]
        workers = min(usable_cores(), len(present) // _DECODED_PER_WORKER) if decode else 1
        inspect = partial(_image_faults, pageset.images, decode, password)
        faults += chain.from_iterable(ordered_map(inspect, present, workers))
    counts = Counter(region.label for page in pages for region in page.regions)
    boxes = {name: counts[name] for name in pageset.classes}
    return Checked(len(pages), sum(not p.regions for p in pages), boxes, _grouped(faults), pageset.info.get(NOTES, []))


def box_warnings(pages: Sequence[Page]) -> list[str]:
    """One line for each kind of unsound box."""
    return [
        f"{kind}: {len(places):,} ({some(places, 3)})" for kind, places in _grouped(list(_box_faults(pages))).items()
    ]


def _grouped(faults: list[tuple[str, str]]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for kind, place in faults:
        groups.setdefault(kind, []).append(place)
    return groups


def _box_faults(pages: Sequence[Page]) -> Iterator[tuple[str, str]]:
    for page in pages:
        right, bottom = page.width + _OVERHANG_PX, page.height + _OVERHANG_PX
        seen = set()
        for region in page.regions:
            x0, y0, x1, y1 = region.box
            if x1 <= x0 or y1 <= y0:
                kind = "boxes of zero or negative size"
            elif x0 < -_OVERHANG_PX or y0 < -_OVERHANG_PX or x1 > right or y1 > bottom:
                kind = "boxes that leave the page"
            elif (region.label, region.box) in seen:
                kind = "boxes listed twice"
            else:
                seen.add((region.label, region.box))
                continue
            yield kind, f"{region.label} at {x0:.0f},{y0:.0f} on {page.name}"


def _image_faults(images: Path, decode: bool, password: str | None, page: Page) -> list[tuple[str, str]]:
    file = images / page.name
    try:
        if holds_pages(file):
            numbers = page_numbers(file, password)
            if page.number not in numbers and (page.number, len(numbers)) != (None, 1):
                return [("pages that their file lacks", f"page {page.number or 'not given'} of {page.name}")]
            return []
        size = read_image(file).shape[1::-1] if decode else image_size(file)
        if size != (page.width, page.height) and not turned_upright(page, file):
            sizes = f"{size[0]} x {size[1]}, not {page.width} x {page.height}"
            return [("images of another size", f"{page.name} is {sizes}")]
    except UserError as error:
        return [("unreadable files", str(error))]
    return []
