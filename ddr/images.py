"""Reading image files as a viewer shows them: upright, opaque and in 8 bits."""

from __future__ import annotations

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from ddr.errors import UserError

if TYPE_CHECKING:
    from ddr.page import Pixels

IMAGE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".gif", ".webp", ".jp2", ".pbm", ".pgm", ".ppm"}
)
"""In lower case: compare with `path.suffix.lower()`."""

MOST_PIXELS = 178_956_970
"""Pillow's own limit, which another library in the process may have lifted."""

_QUARTER_TURNS = (5, 6, 7, 8)
_DAMAGE = (OSError, ValueError, TypeError, SyntaxError, EOFError, LookupError, OverflowError, struct.error)


def read_image(path: Path, frame: int = 0) -> Pixels:
    """Grey or RGB pixels, with transparency laid on white. `frame` is the page of a multi-page TIFF, from 0."""
    with opened_image(path) as image:
        image.seek(frame)
        _check_pixels(image)
        ImageOps.exif_transpose(image, in_place=True)
        return _eight_bits(image)


def image_size(path: Path) -> tuple[int, int]:
    """The width and height of what `read_image` returns, from the header alone."""
    with opened_image(path) as image:
        # Pillow turns a TIFF's size itself, and its PNG reader decodes the whole file to look for late EXIF.
        has_exif = image.format != "TIFF" and "exif" in image.info
        turned = has_exif and image.getexif().get(ExifTags.Base.Orientation) in _QUARTER_TURNS
        return (image.height, image.width) if turned else image.size


def frame_count(path: Path) -> int:
    """The number of pages. Only a TIFF has several: other formats' extra frames are animation or thumbnails."""
    with opened_image(path) as image:
        return getattr(image, "n_frames", 1) if image.format == "TIFF" else 1


def image_dpi(path: Path, frame: int = 0) -> tuple[float, float] | None:
    """Pixels to the inch, across and down, if the file says. Some writers put 0 or 1 for "unknown"."""
    with opened_image(path) as image:
        image.seek(frame)
        across, down = map(float, image.info.get("dpi", (0, 0)))
        return (across, down) if across > 1 and down > 1 else None


def encoded(image: Image.Image, image_format: str, **options: object) -> bytes:
    """Pillow, left to write a JPEG file itself, does not notice when the disk takes only part of it."""
    image.save(buffer := io.BytesIO(), image_format, **options)
    return buffer.getvalue()


@contextmanager
def opened_image(path: Path) -> Iterator[Image.Image]:
    """Damage that shows within the block raises `UserError`."""
    try:
        # Given a path, Pillow maps an uncompressed TIFF into memory and scrambles it if it is turned.
        with warnings.catch_warnings(action="ignore"), Path(path).open("rb") as file, Image.open(file) as image:
            _check_pixels(image)
            yield image
    except UnidentifiedImageError:
        raise UserError(f"{path} is not an image, or is damaged; save it again as PNG or JPEG") from None
    except Image.DecompressionBombError:
        raise UserError(f"{path} has too many pixels, over {MOST_PIXELS // 10**6} million; scale it down") from None
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or error
        raise UserError(f"{path} cannot be read ({cause}); check the file, or copy it again") from None


def _check_pixels(image: Image.Image) -> None:
    if image.width * image.height > MOST_PIXELS:
        raise Image.DecompressionBombError


def _eight_bits(image: Image.Image) -> Pixels:
    if image.mode.startswith(("I", "F")):  # Pillow's own conversion clips these instead of scaling them
        values = np.asarray(image, np.float32)
        white = next((level for level in (1, 255, 4095, 65535) if values.max() <= level), values.max())
        return np.asarray((values * (255 / white)).round().clip(0, 255), np.uint8)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    mode = "L" if image.mode in ("1", "L") else "RGB"
    return np.array(image if image.mode == mode else image.convert(mode))
