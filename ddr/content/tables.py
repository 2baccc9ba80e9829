"""Tables without positions: columns, and rows of cells. Widths are counted in characters and heights in lines."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Literal, NamedTuple

from ddr.content import tablecolumns as make
from ddr.content.maths import Notation
from ddr.content.tablecolumns import Cell, Column, clipped
from ddr.content.tablekinds import GAP, KINDS, Plan
from ddr.content.text import Span
from ddr.content.words import label

_LONG_TABLE = 22


class Spanner(NamedTuple):
    """A cell across the columns from `start` up to `stop`."""

    start: int
    stop: int
    text: str


class Row(NamedTuple):
    """A row has either a cell for each column or spanners."""

    kind: Literal["spanners", "head", "body", "section", "total"]
    cells: Sequence[Cell] = ()
    spanners: Sequence[Spanner] = ()
    opens_group: bool = False
    indent: int = 0
    """Of the first cell, in steps."""


class Table(NamedTuple):
    columns: list[Column]
    rows: list[Row]
    rotated_head: bool = False
    row_spans: bool = False
    """The first column has one cell for each group of rows."""

    @property
    def grouped(self) -> bool:
        return sum(row.opens_group for row in self.rows) > 1


def compose_table(rng: Random, notation: Notation, kind: str, characters: int, lines: int, parts: int = 1) -> Table:
    """A table of one of `KINDS`, about `characters` wide, with enough rows to fill `lines` in each of `parts`."""
    plan = KINDS[kind](rng, notation, characters)
    rotated = lines >= 11 and rng.random() < plan.rotated
    row_spans = characters > 45 and lines > 6 and kind != "accounts" and rng.random() < 0.13
    if row_spans:
        plan.stubs.insert(0, Column(clipped(label(rng), 10), lambda: clipped(label(rng), 12), 11))
    heading_lines = 1 if lines < 5 else rng.choice((1, 2, 2, 3))
    if lines > 12 and not rotated and rng.random() < 0.25:
        terse, heading_lines = plan.more, rng.randint(3, 5)
        plan = plan._replace(more=lambda: terse()._replace(heading=make.wordy_heading(rng)))
    columns = _columns(plan, characters, heading_lines, rotated)
    rows = []
    if rotated or parts > 1 or rng.random() >= plan.headless:
        if lines >= 4 and rng.random() < plan.spanners:
            rows += _spanner_rows(rng, len(plan.stubs), len(columns), two_levels=lines > 9 and rng.random() < 0.2)
        rows.append(Row("head", [column.heading for column in columns]))
    room = lines if parts == 1 else (lines + 5) * parts
    for row in _body(rng, plan, columns, lines, row_spans, kind):
        rows.append(row)
        room -= _least_lines(row, columns)
        if room < 0 and row.cells and len(rows) > 2:
            break
    return Table(columns, rows, rotated, row_spans)


def _columns(plan: Plan, characters: int, heading_lines: int, rotated: bool) -> list[Column]:
    columns: list[Column] = []
    while len(columns) < max(plan.most, len(plan.stubs)):
        stub = len(columns) < len(plan.stubs)
        column = plan.stubs[len(columns)] if stub else plan.more()
        title = column.heading
        if not isinstance(title, str):
            column = column._replace(characters=max(column.characters, 10))
        elif rotated and not stub:
            column = column._replace(heading=clipped(title, 14))
        else:
            title = clipped(title, max(column.characters, 9) * heading_lines)
            needed = max([len(title) // heading_lines, *map(len, title.split())])
            column = column._replace(heading=title, characters=max(column.characters, needed))
        characters -= column.characters + GAP
        if characters < -GAP and len(columns) >= 2 and not stub:
            break
        columns.append(column)
    return columns


def _spanner_rows(rng: Random, start: int, stop: int, *, two_levels: bool) -> list[Row]:
    if stop - start < 2:
        return []
    step = min(rng.choice((2, 2, 3, 3, 4, 99)), stop - start)
    starts = range(start + (stop - start) % step, stop, step)
    rows = [Row("spanners", spanners=[Spanner(first, first + step, label(rng)) for first in starts])]
    if two_levels and len(starts) > 1:
        rows.insert(0, Row("spanners", spanners=[Spanner(starts[0], stop, label(rng))]))
    return rows


def _body(rng: Random, plan: Plan, columns: list[Column], lines: int, row_spans: bool, kind: str) -> Iterator[Row]:
    """Endless groups of rows."""
    sections = lines > 6 and not row_spans and rng.random() < max(plan.sections, 0.4 * (lines > _LONG_TABLE))
    totals, indented = rng.random() < plan.totals, sections and rng.random() < 0.7
    ragged = len(columns) > 2 and not row_spans and lines > 5 and rng.random() < 0.1
    grouped = sections or row_spans or ragged or rng.random() < (0.8 if kind == "accounts" else 0.35)
    blank, gaps = rng.choice(("", "", "–", "-", "—", "n/a")), rng.choice((0, 0, 0, 0, 0.04, 0.12, 0.45))
    gaps *= len(columns) > 2
    best = rng.choice((0, 0.08, 0.16)) if kind == "results" else 0
    dollars, stubs, random = kind == "accounts" and rng.random() < 0.75, len(plan.stubs), rng.random
    draws = [column.draw for column in columns]
    while True:
        if sections:
            yield Row("section", spanners=[Spanner(0, len(columns), label(rng))], opens_group=True)
        size = rng.randint(2, rng.choice((4, 8, 13, max(lines // 2, 4)))) if grouped else 10**6
        # In a ragged table each column is a list of its own, and some end before the group does.
        lengths = [rng.choice((1, rng.randint(1, 8), size)) if ragged else size for _ in draws]
        lengths[rng.randrange(len(lengths))] = size
        for index in range(size):
            cells = [draw() if index < length else "" for draw, length in zip(draws, lengths, strict=True)]
            total = totals and grouped and index == size - 1 > 1
            for at in range(stubs, len(cells)) if gaps or best or dollars else ():
                chance = random()
                if not cells[at]:
                    continue
                if dollars and (total or not index):
                    cells[at] = f"$ {cells[at]}"
                elif chance < gaps and not ragged and (index or at < len(cells) - 1):
                    cells[at] = blank
                elif chance > 1 - best:
                    cells[at] = [Span(str(cells[at]), "bold")]
            if row_spans and index:
                cells[0] = ""
            if total:
                cells[stubs - 1] = rng.choice(("Total", "Total", "Average", "Net total", "All"))
            opens = not index and not sections
            yield Row("total" if total else "body", cells, (), opens, indented * (1 + total))


def _least_lines(row: Row, columns: list[Column]) -> int:
    """Guesses low, so that the typesetter does not run out of rows."""
    wrapped = [len(cell) // c.characters for cell, c in zip(row.cells, columns, strict=False) if c.wraps]
    return max([1, *wrapped])
