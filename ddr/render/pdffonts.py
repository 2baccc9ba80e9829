"""Fonts as a PDF embeds them.

Each font file is cut into fixed subsets, so a subset is built once a process and not once a document.
Subset 0 is Windows-1252, which nearly every line of text fits; the others are blocks of 128 code points.
"""

import re
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

from reportlab.pdfbase.ttfonts import makeToUnicodeCMap

from ddr.style.fonts import FontFile, face_named

_COMMON = bytes(range(256)).decode("cp1252", errors="replace")
_COMMON_CODES = {character: code for code, character in enumerate(_COMMON) if code >= 32}
_ASTRAL = re.compile(r"<([0-9A-F]{5})>")


class Subset(NamedTuple):
    file: FontFile
    block: int


class Embedded(NamedTuple):
    """The parts of a PDF font, less the references between them."""

    program: bytes
    to_unicode: bytes
    font_entries: str
    descriptor_entries: str


def _as_utf16(code_point: re.Match[str]) -> str:
    """ReportLab writes a character beyond U+FFFF as it is, where a PDF wants a surrogate pair."""
    return f"<{chr(int(code_point[1], 16)).encode('utf-16-be').hex()}>"


def drawn_width(file: FontFile, code_point: int) -> int:
    """A character's advance in thousandths of an em. PDFium would drop a fraction, which adds up along a line."""
    return round(float(file.font.charWidths.get(code_point, 0))) if code_point else 0


@lru_cache(maxsize=512)
def embed(subset: Subset) -> Embedded:
    font = subset.file.font
    if subset.block:
        characters = [0] * 128 + list(range(subset.block << 7, (subset.block + 1) << 7))
    else:
        characters = [ord(character) for character in _COMMON]
    characters = [code if code in font.charToGlyph else 0 for code in characters]
    name = f"/DDRAAA+{subset.file.name}-{subset.block}"
    widths = " ".join(str(drawn_width(subset.file, code)) for code in characters)
    box = " ".join(f"{edge:.0f}" for edge in font.bbox)
    return Embedded(
        font.makeSubset(characters),
        _ASTRAL.sub(_as_utf16, makeToUnicodeCMap(name[1:], characters)).encode(),
        f"/Type /Font /Subtype /TrueType /BaseFont {name} /FirstChar 0 /LastChar 255 /Widths [{widths}]",
        f"/Type /FontDescriptor /FontName {name} /Flags 4 /FontBBox [{box}] /ItalicAngle {font.italicAngle:g} "
        f"/Ascent {font.ascent:.0f} /Descent {font.descent:.0f} /CapHeight {font.capHeight:.0f} /StemV {font.stemV}",
    )


@cache
def _common_subset(face_name: str) -> tuple[Subset, re.Pattern[str]]:
    """A face's subset 0, and a pattern for the characters that it cannot draw."""
    face = face_named(face_name)
    own = [c for c in _COMMON_CODES if face.file.glyph(c) and not (face.small_caps and c.islower())]
    return Subset(face.file, 0), re.compile(f"[^{re.escape(''.join(own))}]" if own else ".")


def encode(face_name: str, text: str) -> list[tuple[Subset, float, str]]:
    """Runs of (subset, size factor, character codes in hexadecimal)."""
    common, uncommon = _common_subset(face_name)
    if not uncommon.search(text):
        return [(common, 1.0, (text.encode() if text.isascii() else text.encode("cp1252")).hex())]
    return _encode_by_glyph(face_name, text)


@lru_cache(maxsize=2048)
def _encode_by_glyph(face_name: str, text: str) -> list[tuple[Subset, float, str]]:
    coded = [_code(face_name, character) for character in text]
    return [
        (subset, scale, bytes([code for _, code in run]).hex())
        for (subset, scale), run in groupby(coded, lambda pair: pair[0])
    ]


@lru_cache(maxsize=16384)
def _code(face_name: str, character: str) -> tuple[tuple[Subset, float], int]:
    glyph = face_named(face_name).glyphs[character]
    if glyph.character in _COMMON_CODES:
        return (Subset(glyph.file, 0), glyph.scale), _COMMON_CODES[glyph.character]
    point = ord(glyph.character)
    return (Subset(glyph.file, point >> 7), glyph.scale), 128 + (point & 127)
