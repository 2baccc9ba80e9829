"""The one rasteriser, for generated PDFs and users' PDFs alike. PDFium is not thread-safe: use processes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cv2
import numpy as np
import pypdfium2

if TYPE_CHECKING:
    from ddr.page import Pixels

# Print repeats whole glyphs, which PNG's filters would hide from the compressor: without them files are half the size.
_PNG = {
    cv2.IMWRITE_PNG_COMPRESSION: 1,
    cv2.IMWRITE_PNG_STRATEGY: cv2.IMWRITE_PNG_STRATEGY_DEFAULT,
    cv2.IMWRITE_PNG_FILTER: cv2.IMWRITE_PNG_FILTER_NONE,
}
_ENCODER_OPTIONS = {".jpg": {cv2.IMWRITE_JPEG_QUALITY: 90}, ".png": _PNG}


def rasterise(page: pypdfium2.PdfPage, dpi: float) -> Pixels:
    """RGB pixels. PDFium rounds the size up, so scale boxes by the result's shape and not by `dpi`."""
    bitmap = page.render(scale=dpi / 72, prefer_bgrx=True, may_draw_forms=False)
    return np.asarray(cv2.cvtColor(bitmap.to_numpy(), cv2.COLOR_BGRA2RGB), np.uint8)


def encode_page(pixels: Pixels, suffix: str) -> bytes:
    """A `.jpg` or `.png` file of grey or RGB pixels."""
    options = [number for option in _ENCODER_OPTIONS[suffix].items() for number in option]
    ordered = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels
    return cv2.imencode(suffix, ordered, options)[1].tobytes()


def darkest_channel(pixels: Pixels) -> Pixels:
    """The grey image on which ink is judged: yellow on white is ink, though it is bright."""
    if pixels.ndim == 2:
        return pixels
    red, green, blue = cv2.split(pixels)
    return np.asarray(cv2.min(cv2.min(red, green), blue), np.uint8)
