"""Sets a table's cells and finds its rows' heights and its columns' edges."""

from functools import lru_cache
from typing import NamedTuple

from ddr.content.tablecolumns import Cell
from ddr.content.tables import Row, Table
from ddr.content.text import Dress, Span
from ddr.marks import Color, Group, Text
from ddr.style.fonts import face_named
from ddr.style.textstyle import TextStyle
from ddr.typeset.lines import Align, Line, break_lines
from ddr.typeset.tabledress import Rule, TableDress

ASCENT_EM = 0.84
DESCENT_EM = 0.32
INDENT_EM = 0.9
_ENDLESS = 1e4
SHARE_OF_SLACK = {"left": 0.0, "justify": 0.0, "center": 0.5, "right": 1.0}
_Pen = tuple[TextStyle, float, Align, float]
"""A cell's type, width, alignment and hanging indent."""


class SetRow(NamedTuple):
    row: Row
    cells: list[list[Line]]
    rule: Rule | None
    """The rule above the row, which ends at `top`."""
    top: float
    bottom: float
    baseline: float
    step: float
    depth: int
    """The most lines in any cell."""


class SetColumn(NamedTuple):
    """Cells are aligned between `left` and `right`; rules and fills reach `start` and `end`."""

    start: float
    left: float
    right: float
    end: float


@lru_cache(maxsize=256)
def dressed(style: TextStyle, dress: Dress, color: Color | None = None) -> TextStyle:
    return style._replace(
        family=style.mono_family if dress == "mono" else style.family,
        bold=dress == "bold",
        italic=dress == "italic",
        small_caps=dress == "small-caps",
        color=style.color if color is None else color,
        link_color=style.link_color if color is None else None,
    )


def single_line(text: str, style: TextStyle) -> Line:
    face = style.face
    # Numbers seldom recur, and would push the prose's words out of the cache of widths.
    width = face.widths.compute(text) * style.size
    return Line([Text(0, 0, text, face.name, style.size, style.color)], 0, width, text)


def ink_span(line: Line) -> tuple[float, float]:
    """Where a line's ink starts and ends, side bearings taken into account."""
    left, right, first, last = line.left, line.right, line.marks[0], line.marks[-1]
    if type(first) is Text:
        left += face_named(first.face).glyphs[first.text[0]].left * first.size
    if type(last) is Text:
        glyph = face_named(last.face).glyphs[last.text[-1]]
        right += (glyph.right - glyph.advance) * last.size
    return left, right


def _set_cell(cell: Cell, style: TextStyle, width: float, align: Align, hang: float) -> list[Line]:
    if not cell:
        return []
    if not isinstance(cell, str):
        return break_lines(cell, style, _ENDLESS)
    if "\n" in cell:
        return [line for part in cell.split("\n") for line in _set_cell(part, style, width, align, hang)]
    if len(cell) * style.size * 0.3 < width:
        line = single_line(cell, style)
        if line.right <= width:
            return [line]
    longest = style.face.width(max(cell.split(), key=len), style.size) + style.size * 0.7
    return break_lines([Span(cell)], style, max(width, longest + hang), align, hang=hang, hyphenate=align == "justify")


def _rotated(lines: list[Line]) -> list[Line]:
    """A heading that reads upwards, as one tall line."""
    if not lines:
        return []
    (above, below), (left, right) = lines[0].extent(), ink_span(lines[0])
    return [Line([Group(above, left, lines[0].marks, angle=90)], 0, above + below, lines[0].text, right - left)]


def character_width(style: TextStyle) -> float:
    return style.face.width("Mean rate 2048", style.size) / 14


def _pens(table: Table, style: TextStyle, dress: TableDress, kind: str) -> list[_Pen]:
    """How each column sets its cell in a row of this kind."""
    pens: list[_Pen] = []
    for column in table.columns:
        if kind == "head":
            pen = dressed(style, dress.head_dress, dress.head_color)
            width = _ENDLESS if table.rotated_head else (column.characters + 1) * character_width(pen)
        else:
            pen = dressed(
                style, dress.total_dress if kind == "total" else column.dress, None if pens else dress.stub_color
            )
            width = column.characters * character_width(style) if column.wraps else _ENDLESS
        hang = column.hang * style.size if kind != "head" and column.characters > 16 else 0
        pens.append((pen, width, "justify" if column.align == "justify" else "left", hang))
    return pens


def _rule_above(row: Row, previous: Row | None, dress: TableDress) -> Rule | None:
    if previous is None:
        return dress.top
    if previous.kind == "spanners":
        return None
    if previous.kind == "head":
        return dress.under_head
    return (dress.between_groups if row.opens_group else None) or dress.between_rows


def set_rows(table: Table, style: TextStyle, dress: TableDress, max_height: float) -> list[SetRow]:
    """As many rows as fit, and at least two, of which one is in the body."""
    em, rows, y = style.size, list[SetRow](), 0.0
    pens = {kind: _pens(table, style, dress, kind) for kind in {row.kind for row in table.rows if row.cells}}
    rule_pad = dress.rule_pad * em
    limit = max_height - (dress.bottom.breadth + rule_pad if dress.bottom else 0)
    for row in table.rows:
        cells = [_set_cell(cell, *pen) for cell, pen in zip(row.cells, pens.get(row.kind, ()), strict=True)]
        if row.kind == "head" and table.rotated_head:
            stubs = 1 + table.row_spans
            cells[stubs:] = map(_rotated, cells[stubs:])
        previous = rows[-1].row if rows else None
        pad = (dress.row_pad + (dress.head_pad if row.kind == "head" else 0)) * em
        rule, above = _rule_above(row, previous, dress), pad
        if previous and (previous.kind in ("head", "spanners") or (rule and rule != dress.between_rows)):
            y, above = y + rule_pad, pad + rule_pad + dress.ruled_gap * em * row.opens_group
            rows[-1] = rows[-1]._replace(bottom=y)
        elif rule and not previous:
            above += rule_pad
        elif previous and row.opens_group and not rule:
            above += dress.group_gap * em
        elif previous and not rule:
            above += em * (dress.section_gap if previous.kind == "section" else dress.entry_gap * (rows[-1].depth > 1))
        top = y + (rule.breadth if rule else 0)
        firsts = [lines[0] for lines in cells if lines]
        ascent = max([ASCENT_EM * em, *[line.maths_ascent + 0.15 * em for line in firsts if line.maths_ascent]])
        descent = max([DESCENT_EM * em, *[line.maths_descent + 0.15 * em for line in firsts if line.maths_descent]])
        baseline, step = top + above + ascent, min(max(style.leading, 1.12 * em), 1.3 * em)
        depth = max([1, *map(len, cells)])
        room = int((limit - baseline - descent - pad) // step) + 1
        if depth > room:
            if room < 1 and len(rows) > 1 and any(done.row.kind == "body" for done in rows):
                break
            depth = max(room, 1)
            cells = [lines[:depth] for lines in cells]
        y = baseline + (depth - 1) * step + descent + pad
        rows.append(SetRow(row, cells, rule, top, y, baseline, step, depth))
    while rows[-1].row.kind == "section":
        rows.pop()
    if dress.bottom:
        rows[-1] = rows[-1]._replace(bottom=rows[-1].bottom + rule_pad)
    return rows


def shares_of_slack(table: Table, dress: TableDress, kind: str) -> list[float]:
    """For each column, how much of the room that a line leaves goes to its left."""
    shares = [SHARE_OF_SLACK[column.align] for column in table.columns]
    if kind == "head" and (dress.centred_head or table.rotated_head):
        shares[1:] = [0.5] * (len(shares) - 1)
    return shares


def column_widths(rows: list[SetRow], em: float) -> list[float]:
    filled = [row for row in rows if row.cells]
    columns = zip(*[row.cells for row in filled], strict=True)
    widths = [max([line.right for lines in column for line in lines], default=em) for column in columns]
    indented = [line.right + row.row.indent * INDENT_EM * em for row in filled for line in row.cells[0]]
    return [max(indented, default=em), *widths[1:]]


def space_columns(widths: list[float], gap: float, edge: float, extra: float) -> list[SetColumn]:
    """Columns `gap` apart and `edge` from the sides, each widened by `extra`."""
    columns, x = [], edge
    for width in widths:
        columns.append(SetColumn(x - gap / 2, x, x + width + extra, x + width + extra + gap / 2))
        x += width + extra + gap
    columns[0] = columns[0]._replace(start=0)
    columns[-1] = columns[-1]._replace(end=columns[-1].right + edge)
    return columns
