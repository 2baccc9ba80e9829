"""Making each labelled page one image file, with its boxes in that image's frame."""

import hashlib
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path, PurePosixPath

from PIL import ExifTags, Image

from ddr.datasets.fields import add_note, some
from ddr.datasets.locate import exists
from ddr.datasets.pageset import PageSet
from ddr.datasets.sourcepages import open_page, page_numbers
from ddr.errors import UserError
from ddr.files import cache_folder, replacing
from ddr.images import frame_count, image_size, opened_image
from ddr.page import Box, Page

# By EXIF orientation: a box on the stored pixels, and their width and height, to the box on the upright picture.
_UPRIGHT: dict[int, Callable[[Box, int, int], Box]] = {
    5: lambda b, w, h: Box(b.y0, b.x0, b.y1, b.x1),
    6: lambda b, w, h: Box(h - b.y1, b.x0, h - b.y0, b.x1),
    7: lambda b, w, h: Box(h - b.y1, w - b.x1, h - b.y0, w - b.x0),
    8: lambda b, w, h: Box(b.y0, w - b.x1, b.y1, w - b.x0),
}


def rescaled(page: Page, width: int, height: int) -> Page:
    if (page.width, page.height) == (width, height):
        return page
    across, down = width / page.width, height / page.height
    regions = [replace(region, box=region.box.scaled(across, down)) for region in page.regions]
    return replace(page, width=width, height=height, regions=regions)


def fit_to_images(pageset: PageSet, password: str | None = None) -> None:
    """Pages whose file is missing are left as they are."""
    if pageset.images is None:
        return
    from_pdf = [page.name.lower().endswith(".pdf") for page in pageset.pages]
    folder = pageset.images = _unfold(pageset.pages, pageset.images, password)
    turned, scaled = [], []
    for n, page in enumerate(pageset.pages):
        if not exists(folder / page.name) or (size := image_size(folder / page.name)) == (page.width, page.height):
            continue
        if upright := turned_upright(page, folder / page.name):
            turned.append(page.name)
        elif not from_pdf[n]:
            scaled.append(page.name)
        pageset.pages[n] = upright or rescaled(page, *size)
    if turned:
        add_note(pageset, f"turned the boxes of {len(turned):,} pages as their EXIF data turns them: {some(turned)}")
    if scaled:
        add_note(pageset, f"scaled the boxes of {len(scaled):,} pages labelled at another size: {some(scaled)}")


def turned_upright(page: Page, path: Path) -> Page | None:
    """The page turned, if its size shows that it was labelled by a tool that ignores EXIF rotation."""
    if page.width == page.height or image_size(path) != (page.height, page.width):
        return None
    with opened_image(path) as image:
        turn = _UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    if turn is None:
        return None
    regions = [replace(region, box=turn(region.box, page.width, page.height)) for region in page.regions]
    return replace(page, width=page.height, height=page.width, regions=regions)


def holds_pages(path: Path) -> bool:
    suffix = path.suffix.lower()
    return suffix == ".pdf" or (suffix in (".tif", ".tiff") and frame_count(path) > 1)


def _unfold(pages: list[Page], folder: Path, password: str | None) -> Path:
    """Where pages lie inside PDFs or multi-page TIFFs, writes the set's images to the cache, one to a page."""
    files = {page.name: folder / page.name for page in pages if exists(folder / page.name)}
    lengths = {name: len(page_numbers(file, password)) for name, file in files.items() if holds_pages(file)}
    if not lengths:
        return folder
    stamps = [(name, str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for name, file in files.items()]
    digest = hashlib.sha256(ascii(stamps).encode()).hexdigest()[:20]
    cache = cache_folder() / "pages" / digest
    for page in pages:
        source = files.get(page.name)
        if source and page.name in lengths:
            page.number = _page_number(page, source, lengths[page.name])
            stem = PurePosixPath(page.name).with_suffix("")
            page.name, page.document = f"{stem}_p{page.number:02d}.png", page.document or str(stem)
        if source and not (cache / page.name).exists():
            with replacing(cache / page.name) as partial:
                _write_page(source, page.number, partial, password)
    return cache


def _page_number(page: Page, source: Path, length: int) -> int:
    number = 1 if page.number is None and length == 1 else page.number
    if number is None:
        raise UserError(
            f'{source} has {length} pages and its labels do not say which is meant; give each COCO image a "page", '
            "or split the file into one image to a page"
        )
    if not 1 <= number <= length:
        raise UserError(
            f"{source} has pages 1 to {length}, but page {number} is labelled; check that it is the right file"
        )
    return number


def _write_page(source: Path, number: int | None, target: Path, password: str | None) -> None:
    if not holds_pages(source):
        shutil.copyfile(source, target)
        return
    with open_page(source, number, password) as page:
        Image.fromarray(page.pixels).save(target, "PNG", compress_level=1)
