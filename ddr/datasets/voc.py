"""Reading Pascal VOC: one XML file to a page."""

from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from ddr.datasets.fields import finite_numbers, page_size, relative_name
from ddr.datasets.locate import exists, visible
from ddr.datasets.pageset import PageSet
from ddr.errors import UserError
from ddr.images import IMAGE_SUFFIXES, image_size
from ddr.page import Box, Page, Region


def read_voc(files: list[Path], root: Path) -> PageSet:
    """`files` lie under `root`. An object marked `difficult` counts neither way, as in the VOC challenge."""
    root = root.resolve().parent if root.resolve().name.lower() == "annotations" else root
    images: dict[str, list[Path]] = {}
    for file in visible(root, "**/*"):
        if file.suffix.lower() in IMAGE_SUFFIXES and not file.parent.name.startswith("Segmentation") and exists(file):
            images.setdefault(file.stem, []).append(file)
    pages = [_page(file, root, images) for file in files]
    return PageSet(sorted({region.label for page in pages for region in page.regions}), pages, root)


def _page(file: Path, root: Path, images: dict[str, list[Path]]) -> Page:
    try:
        tree = ElementTree.parse(file).getroot()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise UserError(f"{file} is not valid XML ({error}); mend it or export it again") from None
    if tree.tag.rpartition("}")[2] != "annotation":
        raise UserError(f"{file} is not Pascal VOC: it starts with <{tree.tag}>, not <annotation>; move it away")
    stated = relative_name(_text(tree, "filename"))
    # Files are often renamed in pairs after labelling, so the XML file's own name is the better guide.
    image = _nearest(images.get(file.stem) or images.get(PurePosixPath(stated).stem, []), file)
    width, height = _text(tree, "size/{*}width"), _text(tree, "size/{*}height")
    unsized = width in ("", "0") or height in ("", "0")
    size = image_size(image) if image and unsized else page_size(width, height, str(file))
    regions = []
    for number, element in enumerate(tree.findall("{*}object"), 1):
        try:
            regions.append(_region(element))
        except ValueError as error:
            raise UserError(f"{file}: object {number} {error}; mend or remove it") from None
    return Page(image.relative_to(root).as_posix() if image else stated or f"{file.stem}.jpg", *size, regions)


def _nearest(images: list[Path], file: Path) -> Path | None:
    """Of images that share a name, the one that shares most folders with `file`."""
    folders = set(file.resolve().parts)
    return max(images, key=lambda image: len(folders.intersection(image.resolve().parts)), default=None)


def _region(element: ElementTree.Element) -> Region:
    if not (label := " ".join(_text(element, "name").split())):
        raise ValueError("has no name")
    edges = [_text(element, "bndbox/{*}" + edge) for edge in ("xmin", "ymin", "xmax", "ymax")]
    difficult = _text(element, "difficult").lower() in ("1", "true")
    return Region(label, Box(*finite_numbers(edges, 4, "bndbox")), crowd=difficult)


def _text(element: ElementTree.Element, path: str) -> str:
    return element.findtext("{*}" + path, "").strip()
