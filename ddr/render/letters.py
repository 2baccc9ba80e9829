"""The characters, words and lines of a whole page with their boxes, from the fonts' metrics."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ddr.record import Boxes
from ddr.render.pdffonts import drawn_width
from ddr.render.runs import Runs
from ddr.style.fonts import face_named

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array = NDArray[Any]

# Without a space, words are parted by a gap, as round a relation, or by a step back, as to a denominator.
_GAP_EM, _STEP_BACK_EM = 0.15, 0.3
_CODE_POINTS = 0x110000


class Letters(NamedTuple):
    text: str
    """With a space between words and a newline between lines."""
    char_boxes: Boxes
    word_boxes: Boxes
    line_boxes: Boxes
    before: list[list[int]]
    """For each run and for the end: how many characters, words and lines begin before it, and its place in `text`."""

    def span(self, start: int, stop: int) -> tuple[int, int]:
        """Where runs `start` up to `stop` stand in `text`."""
        (first, _, _, offset), (last, words, _, _) = self.before[start], self.before[stop]
        return offset, last + words - 1 if last > first else offset


def spell(runs: Runs) -> Letters:
    count = len(runs.texts)
    if not count:
        none = np.zeros((0, 4), np.float32)
        return Letters("", none, none, none, [[0, 0, 0, 0]])
    xs, ys, texts, faces, sizes, _, word_spaces, _ = zip(*runs.texts, strict=True)
    lengths = np.fromiter(map(len, texts), int, count)
    run = np.repeat(np.arange(count), lengths)
    codes = np.frombuffer("".join(texts).encode("utf-32-le"), "<u4")
    size = np.array(sizes)[run]
    advance, left, top, right, bottom, inked = _metrics(faces, run, codes) * size
    steps = advance + np.array(word_spaces)[run] * (codes == ord(" "))
    pen = np.concatenate([[0], steps.cumsum()])
    dx, dy, frame, line = np.array(runs.places).reshape(-1, 4).T
    u, v = pen[:-1] + (dx + xs - pen[lengths.cumsum() - lengths])[run], (dy + ys)[run]

    frames = np.array([(*each[:6], *each.window) for each in runs.frames]).T
    a, b, c, d, x, y, x0, y0, x1, y1 = frames.take(frame.astype(int)[run], axis=1)
    x, y = a * u + c * v + x, b * u + d * v + y
    across, down, half_width, half_height = (
        (left + right) / 2,
        (bottom - top) / 2,
        (right - left) / 2,
        (top + bottom) / 2,
    )
    cx, cy = x + a * across + c * down, y + b * across + d * down
    rx, ry = abs(a) * half_width + abs(c) * half_height, abs(b) * half_width + abs(d) * half_height
    shown = np.flatnonzero((inked > 0) & (x0 < cx) & (cx < x1) & (y0 < cy) & (cy < y1))
    boxes = np.stack([cx - rx, cy - ry, cx + rx, cy + ry], axis=1).round(1).astype(np.float32).take(shown, axis=0)

    gap = ((np.diff(x) * a[1:] + np.diff(y) * b[1:]) / (a * a + b * b)[1:] - advance[:-1]) / np.maximum(
        size[1:], size[:-1]
    )
    apart = np.concatenate([[True], (gap > _GAP_EM) | (gap < -_STEP_BACK_EM)])
    opens_line = np.diff(line[run[shown]], prepend=-1) != 0
    opens_word = opens_line | apart[shown] | (np.diff(shown, prepend=-1) > 1)
    return _grouped(codes[shown], boxes, opens_word, opens_line, np.searchsorted(run[shown], np.arange(count + 1)))


def _metrics(faces: tuple[str, ...], run: Array, codes: Array) -> Array:
    """6 x N, in ems: advance, left, top, right, bottom, and whether there is ink."""
    numbers = {name: number for number, name in enumerate(dict.fromkeys(faces))}
    glyphs = [face_named(name).glyphs for name in numbers]
    keys, which = np.unique(
        np.array([numbers[name] for name in faces])[run] * _CODE_POINTS + codes, return_inverse=True
    )
    table: list[float] = []
    for key in keys.tolist():
        character = chr(key % _CODE_POINTS)
        glyph = glyphs[key // _CODE_POINTS][character]
        advance = drawn_width(glyph.file, ord(glyph.character)) * glyph.scale / 1000
        table += advance, glyph.left, glyph.top, glyph.right, glyph.bottom, not character.isspace()
    return np.array(table, float).reshape(-1, 6).T.take(which, axis=1)


def _grouped(codes: Array, boxes: Boxes, opens_word: Array, opens_line: Array, firsts: Array) -> Letters:
    """`firsts` has the first character of each run."""
    words, lines = np.flatnonzero(opens_word), np.flatnonzero(opens_line)
    offsets = np.arange(len(codes) + 1) + np.append(opens_word, True).cumsum() - 1
    text = np.full(offsets[-1] + 1, ord(" "), "<u4")
    text[offsets[:-1]] = codes
    text[offsets[lines[1:]] - 1] = ord("\n")
    before = np.stack([firsts, np.searchsorted(words, firsts), np.searchsorted(lines, firsts), offsets[firsts]], axis=1)
    return Letters(
        text.tobytes().decode("utf-32-le"), boxes, _around(boxes, words), _around(boxes, lines), before.tolist()
    )


def _around(boxes: Boxes, starts: Array) -> Boxes:
    return np.hstack([np.minimum.reduceat(boxes[:, :2], starts), np.maximum.reduceat(boxes[:, 2:], starts)])
