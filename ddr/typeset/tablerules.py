"""The fills and rules of a table whose rows and columns have their places."""

from collections import defaultdict
from itertools import cycle
from random import Random

from ddr.content.tables import Table
from ddr.marks import Color, Mark, Rect, Segments
from ddr.typeset.tabledress import Rule, TableDress
from ddr.typeset.tablegrid import SetColumn, SetRow

_HEAD = ("spanners", "head")


def fills(rng: Random, table: Table, dress: TableDress, rows: list[SetRow], columns: list[SetColumn]) -> list[Rect]:
    rects: list[Rect] = []
    width, stripe = columns[-1].end, 0

    def fill(row: SetRow, start: float, end: float, color: Color | None) -> None:
        if color is not None:
            top = row.top - (row.rule.breadth if row.rule else 0)
            rects.append(Rect(start, top, end - start, row.bottom - top, color))

    for row in rows:
        if row.row.kind in _HEAD:
            fill(row, 0, width, dress.head_fill)
        elif row.row.kind == "section" and dress.section_fill is not None:
            fill(row, 0, width, dress.section_fill)
        else:
            fill(row, 0, width, dress.row_fills[0 if table.row_spans and None not in dress.row_fills else stripe % 2])
            stripe += 1
            if row.cells:
                fill(row, 0, columns[0].end, dress.stub_fill)
                for place, color in zip(columns[1:], cycle(dress.column_fills)):
                    fill(row, place.start, place.end, color)
            for column, place in zip(table.columns, columns, strict=True) if dress.heat and row.cells else ():
                if column.numeric:
                    fill(row, place.start, place.end, rng.choice(dress.heat))
    return rects


class Ruling:
    """Collects lines, so that all of one kind become one mark."""

    def __init__(self) -> None:
        self._points: defaultdict[tuple[Color, float, float], list[float]] = defaultdict(list)
        self.heights: list[float] = []
        """Where each rule starts and ends, down the page."""

    def across(self, rule: Rule | None, start: float, end: float, top: float) -> None:
        if rule:
            for y in _centres(rule, top):
                self._points[rule.color, rule.weight, rule.dash] += (start, y, end, y)
                if rule.dash:  # the pattern may end on a gap
                    self._points[rule.color, rule.weight, 0] += (end - rule.dash, y, end, y)
            self.heights += (top, top + rule.breadth)

    def down(self, rule: Rule | None, middle: float, top: float, bottom: float) -> None:
        if rule and bottom > top:
            for x in _centres(rule, middle - rule.breadth / 2):
                self._points[rule.color, rule.weight, rule.dash] += (x, top, x, bottom)
                if rule.dash:
                    self._points[rule.color, rule.weight, 0] += (x, bottom - rule.dash, x, bottom)
            self.heights += (top, bottom)

    def marks(self) -> list[Mark]:
        return [Segments(points, *pen) for pen, points in self._points.items()]


def _centres(rule: Rule, start: float) -> tuple[float, ...]:
    first = start + rule.weight / 2
    return (first, first + rule.breadth - rule.weight) if rule.double else (first,)


def rules(table: Table, dress: TableDress, rows: list[SetRow], columns: list[SetColumn]) -> Ruling:
    ruling, width = Ruling(), columns[-1].end
    for index, row in enumerate(rows):
        if row.rule:
            spanned = table.row_spans and row.row.kind not in _HEAD and not row.row.opens_group
            ruling.across(row.rule, columns[1].start if spanned else 0, width, row.top - row.rule.breadth)
        if row.row.kind != "body":
            _short_rules(ruling, table, dress, row, columns, last=index == len(rows) - 1)
    ruling.across(dress.bottom, 0, width, rows[-1].bottom)
    bottom = rows[-1].bottom + (dress.bottom.breadth if dress.bottom else 0)
    if dress.sides:
        ruling.down(dress.sides, dress.sides.breadth / 2, 0, bottom)
        ruling.down(dress.sides, width - dress.sides.breadth / 2, 0, bottom)
    spanning = [row for row in rows if row.row.spanners]
    for index, column in enumerate(columns[1:], 1):
        if (index - 1) % dress.column_period == 0:
            rule, top = dress.after_stub if index == 1 else dress.between_columns, 0.0
            for row in spanning:
                if any(spanner.start < index < spanner.stop for spanner in row.row.spanners):
                    if top < row.top - 3:
                        ruling.down(rule, column.start, top, row.top)
                    top = row.bottom
            ruling.down(rule, column.start, top, bottom)
    return ruling


def _short_rules(
    ruling: Ruling, table: Table, dress: TableDress, row: SetRow, columns: list[SetColumn], *, last: bool
) -> None:
    """The rules under spanners and headings and round totals."""
    if row.row.kind == "spanners" and (rule := dress.under_spanners):
        for spanner in row.row.spanners:
            first, final = columns[spanner.start], columns[spanner.stop - 1]
            start, end = (first.start, final.end) if dress.after_stub else (first.left, final.right)
            ruling.across(rule, start, end, row.bottom - rule.breadth)
    elif row.row.kind == "head" and (rule := dress.under_headings):
        for lines, place in zip(row.cells, columns, strict=True):
            if lines:
                ruling.across(rule, place.left, place.right, row.bottom - rule.breadth)
    elif row.row.kind == "total" and (rule := dress.round_totals) and not dress.between_rows:
        for column, place in zip(table.columns, columns, strict=True):
            if column.numeric:
                ruling.across(rule, place.left, place.right, row.top - rule.weight)
                if not (last and dress.bottom):
                    ruling.across(rule._replace(double=last), place.left, place.right, row.bottom - 1)
