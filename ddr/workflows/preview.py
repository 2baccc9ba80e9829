"""A contact sheet of generated pages with their boxes."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from ddr.datasets.source import Source, Styles
from ddr.errors import UserError
from ddr.files import claimed, write_whole
from ddr.images import encoded
from ddr.page import Page
from ddr.render.overlay import draw_regions, legend

_MOST_PAGES = 100
_BACKGROUND = "#8a8f98"
_GAP_PX = 10


def preview(
    out: str | Path,
    *,
    styles: Styles = "random",
    pages: int = 8,
    seed: int = 0,
    labels: str | Path = "full",
    scan: float = 0.0,
    across: int = 4,
    page_height: int = 660,
) -> Path:
    """Draws one page from each of `pages` documents: first a title page, then pages from further in."""
    out = Path(out)
    image_format = Image.registered_extensions().get(out.suffix.lower())
    if image_format not in ("PNG", "JPEG", "WEBP"):
        raise UserError(f"{out}: the sheet's name should end in .png, .jpg or .webp")
    if not 1 <= pages <= _MOST_PAGES or across < 1:
        raise UserError(f"a sheet shows from 1 to {_MOST_PAGES} pages, at least one across")
    source = Source.load(styles, seed, "train", labels, 100, scan)
    with claimed(out):
        tiles = []
        for index in range(pages):
            sheets = source.sheets(index)
            *_, page = source.render(index, sheets[: index % 4 % len(sheets) + 1])
            tiles.append(_tile(page, source.scheme.classes, page_height))
        sheet = _sheet(tiles, source.scheme.classes, min(across, pages), page_height)
        write_whole(out, encoded(sheet, image_format, quality=88))
    return out


def _sheet(tiles: list[Image.Image], classes: list[str], across: int, page_height: int) -> Image.Image:
    cell_width, cell_height = max(tile.width for tile in tiles) + _GAP_PX, page_height + _GAP_PX
    width, height = across * cell_width + _GAP_PX, -(-len(tiles) // across) * cell_height + _GAP_PX
    key = legend(classes, width)
    sheet = Image.new("RGB", (width, height + key.height), _BACKGROUND)
    for position, tile in enumerate(tiles):
        row, column = divmod(position, across)
        sheet.paste(tile, (column * cell_width + (cell_width + _GAP_PX - tile.width) // 2, row * cell_height + _GAP_PX))
    sheet.paste(key, (0, height))
    return sheet


def _tile(page: Page, classes: list[str], height: int) -> Image.Image:
    assert page.image is not None
    # A landscape page is no wider than a portrait one is tall.
    scale = height / max(page.height, page.width / 0.8)
    size = round(page.width * scale), round(page.height * scale)
    small = np.asarray(Image.fromarray(page.image).resize(size, Image.Resampling.LANCZOS))
    regions = [replace(region, box=region.box.scaled(scale, scale)) for region in page.regions]
    return draw_regions(small, regions, classes, labels=False)
