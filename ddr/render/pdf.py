"""Writes typeset sheets as a PDF."""

import zlib
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

from reportlab.pdfbase import pdfdoc

from ddr.marks import Sheet
from ddr.render.painter import Painter
from ddr.render.pdffonts import embed

_deflate_font = lru_cache(maxsize=512)(zlib.compress)  # documents share their fonts' subsets


class _Formatted(pdfdoc.PDFObject):  # type: ignore[misc]
    """An object that is already PDF syntax. ReportLab would format its 256 widths again for every document."""

    __RefOnly__ = 1

    def __init__(self, syntax: bytes) -> None:
        self.syntax = syntax

    def format(self, document: Any) -> bytes:
        return self.syntax


def write_pdf(sheets: Sequence[Sheet], *, compress: bool = False) -> bytes:
    """The same sheets always give the same bytes. Compression is only worth its time for a PDF that is kept."""
    document = pdfdoc.PDFDocument(invariant=1, compression=0)
    document.info.producer = document.info.creator = "ddr"

    def add(entries: str, stream: bytes | None = None, deflate: Callable[[bytes], bytes] = zlib.compress) -> str:
        if stream is None:
            syntax = f"<< {entries} >>".encode()
        else:
            if compress:
                entries, stream = entries + " /Filter /FlateDecode", deflate(stream)
            syntax = b"<< %s /Length %d >>\nstream\n%s\nendstream" % (entries.encode(), len(stream), stream)
        return str(document.Reference(_Formatted(syntax)).format(document).decode())

    painter = Painter()
    contents = [
        add("", painter.page(chain(sheet.decoration, *(region.marks for region in sheet.regions)), sheet.height))
        for sheet in sheets
    ]
    fonts = pictures = ""
    for subset, number in painter.fonts.items():
        font = embed(subset)
        program = add(f"/Length1 {len(font.program)}", font.program, _deflate_font)
        descriptor = add(f"{font.descriptor_entries} /FontFile2 {program}")
        entries = f"{font.font_entries} /FontDescriptor {descriptor} /ToUnicode {add('', font.to_unicode)}"
        fonts += f"/F{number} {add(entries)} "
    for number, picture in enumerate(painter.pictures):
        height, width, *channels = picture.pixels.shape
        entries = f"/Subtype /Image /Width {width} /Height {height} /BitsPerComponent 8 /ColorSpace "
        pictures += (
            f"/I{number} {add(entries + ('/DeviceRGB' if channels else '/DeviceGray'), picture.pixels.tobytes())} "
        )
    resources = add(f"/Font << {fonts}>> /XObject << {pictures}>>")

    for sheet, content in zip(sheets, contents, strict=True):
        page = pdfdoc.PDFPage()
        page.MediaBox = f"[0 0 {sheet.width:.3f} {sheet.height:.3f}]"
        page.Contents, page.Resources = content, resources
        document.addPage(page)
    return bytes(document.GetPDFData(None))
