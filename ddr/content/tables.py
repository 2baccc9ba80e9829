"""Tables without positions: columns, and rows of cells. Widths are counted in characters and heights in lines."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count
from random import Random
from typing import Literal, NamedTuple

from ddr.content import tablecolumns as make
from ddr.content.maths import Notation
from ddr.content.tablecolumns import Alignment, Cell, Column, clipped
from ddr.content.text import Span
from ddr.content.words import label

_GAP = 2
_LONG_TABLE = 22
_ALIGNMENTS: tuple[Alignment, ...] = ("center", "center", "center", "right", "right", "left")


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


class _Plan(NamedTuple):
    """What a kind of table decides. The last five are chances."""

    stubs: list[Column]
    more: Callable[[], Column]
    most: int = 14
    rotated: float = 0.01
    spanners: float = 0.35
    sections: float = 0.12
    totals: float = 0.12
    headless: float = 0.03


def _stub_width(rng: Random, characters: int, low: int, high: int) -> int:
    return max(6, min(rng.randint(low, high), int(characters * 0.45)))


def _results(rng: Random, notation: Notation, characters: int) -> _Plan:
    align, alike = rng.choice(_ALIGNMENTS), rng.random() < 0.6
    model, title = make.number_column(rng, "", align), rng.choice((make.metric, make.metric, make.heading))

    def more() -> Column:
        heading: Cell = [notation.inline()] if rng.random() < 0.04 else title(rng)
        return model._replace(heading=heading) if alike else make.number_column(rng, heading, align)

    return _Plan([make.method_column(rng, _stub_width(rng, characters, 8, 24))], more)


def _statistics(rng: Random, notation: Notation, characters: int) -> _Plan:
    position, period = count(1), rng.randint(2, 5)
    align: Alignment = "left" if rng.random() < 0.45 else "center"

    def more() -> Column:
        return (make.statistic_column if next(position) % period else make.p_value_column)(rng, align)

    return _Plan([make.name_column(rng, _stub_width(rng, characters, 14, 34))], more, 9, sections=0.55)


def _records(rng: Random, notation: Notation, characters: int) -> _Plan:
    align = rng.choice(("left", *_ALIGNMENTS))
    words = rng.choice((0.1, 0.5, 1))

    def more() -> Column:
        return make.word_column(rng, align) if rng.random() < words else make.number_column(rng, label(rng), align)

    stubs = [make.serial_column(rng)] * (characters > 40 and rng.random() < 0.3)
    return _Plan([*stubs, make.name_column(rng, _stub_width(rng, characters, 10, 28))], more, 11, 0.04, 0.2)


def _prose(rng: Random, notation: Notation, characters: int) -> _Plan:
    numbered = rng.random() < 0.25
    stub = make.serial_column(rng) if numbered else make.name_column(rng, _stub_width(rng, characters, 9, 20))
    figures, position = rng.choice((0, 0, 0, 1, 2)) if characters > 60 else 0, count(1)
    room = characters - stub.characters - _GAP - 11 * figures
    columns, lines = rng.choice((1, rng.randint(1, max(1, min(6, room // 17))))), rng.choice((1, 2, 3, 4, 6, 10))

    def more() -> Column:
        if next(position) > columns:
            return make.number_column(rng, label(rng), "right")
        if columns > 1 and rng.random() < 0.2:
            return make.word_column(rng, "left")
        return make.prose_column(rng, max(8, room // columns - _GAP - 1), lines * rng.uniform(0.5, 1.2))

    # Numbered phrases without a head would be a list.
    return _Plan([stub], more, columns + 1 + figures, 0, 0.05, totals=0, headless=0 if numbered else 0.2)


def _symbols(rng: Random, notation: Notation, characters: int) -> _Plan:
    align = rng.choice(("left", *_ALIGNMENTS))
    formula = rng.choice((make.formula_column, make.symbol_column))(rng, notation, align)
    meaning = make.prose_column(rng, max(8, min(characters - 18, rng.randint(18, 60))), rng.choice((0.9, 0.9, 2)))
    stubs = [formula, meaning] if rng.random() < 0.6 else [make.method_column(rng, 12), formula]

    def more() -> Column:
        if rng.random() < 0.6:
            return make.formula_column(rng, notation, align)
        return make.number_column(rng, make.heading(rng), align)

    return _Plan(stubs, more, rng.choice((2, 2, 3, 4, 5)), 0, 0.05, totals=0, headless=0.45)


def _ticks(rng: Random, notation: Notation, characters: int) -> _Plan:
    stub = rng.choice((make.method_column, make.name_column))(rng, _stub_width(rng, characters, 10, 26))
    return _Plan([stub], make.tick_columns(rng), 20, rotated=0.5, totals=0, headless=0)


def _matrix(rng: Random, notation: Notation, characters: int) -> _Plan:
    align, titles, top = rng.choice(_ALIGNMENTS), make.serial_column(rng), rng.choice((2, 10, 100, 1000))
    model = make.digit_column(rng, "", top, align) if rng.random() < 0.4 else make.number_column(rng, "", align)
    stub = make.serial_column(rng) if rng.random() < 0.6 else make.method_column(rng, 8)
    return _Plan([stub], lambda: model._replace(heading=titles.draw()), 22, 0, sections=0.05)


def _pairs(rng: Random, notation: Notation, characters: int) -> _Plan:
    align = rng.choice(_ALIGNMENTS)
    mixed = [make.number_column(rng, make.heading(rng), align) for _ in range(3)] + [make.word_column(rng, align)]
    values = mixed[0]._replace(draw=lambda: rng.choice(mixed).draw(), characters=max(c.characters for c in mixed))
    stub = make.name_column(rng, _stub_width(rng, characters * 3 // 2, 10, 36))
    return _Plan([stub], lambda: rng.choice((values, mixed[1], mixed[2])), rng.randint(2, 3), 0, 0, headless=0.3)


def _accounts(rng: Random, notation: Notation, characters: int) -> _Plan:
    years, digits, places = count(rng.randint(1975, 2024), -1), rng.randint(3, 7), rng.choice((0, 0, 1))
    stub = make.name_column(rng, max(8, min(int(characters * rng.uniform(0.3, 0.65)), 64)))
    title = rng.choice(("", "", "(in thousands)", "Millions of dollars", "Year ended December 31"))
    stub = stub._replace(heading=title, dress="plain")
    most = rng.choice((3, 4, 4, 6, 11))

    def more() -> Column:
        return make.money_column(rng, str(next(years)), digits, places)

    # The right half of a table that spans two pages has no row names.
    return _Plan([more() if rng.random() < 0.07 else stub], more, most, 0, 0.25, 0.7, 0.9)


def _formulas(rng: Random, notation: Notation, characters: int) -> _Plan:
    column = partial(rng.choice((make.formula_column, make.symbol_column)), rng, notation, "center")
    return _Plan([column()], lambda: column()._replace(heading=[notation.symbol()]), rng.randint(3, 10), 0, 0.1, 0, 0)


def _log(rng: Random, notation: Notation, characters: int) -> _Plan:
    """Long entries, with a few figures beside each."""
    figures, lines = rng.randint(1, 3), rng.choice((1.5, 3, 6, 12))
    stubs = rng.choice(([], [], [make.serial_column(rng)], [Column("", lambda: "•", 1)]))
    stubs.append(make.prose_column(rng, max(8, int((characters - 12 * figures) * rng.uniform(0.6, 0.95))), lines))

    def more() -> Column:
        return make.number_column(rng, label(rng), "right") if rng.random() < 0.7 else make.word_column(rng, "left")

    return _Plan(stubs, more, len(stubs) + figures, 0, 0.1, 0.4, 0.1, headless=0.2)


def _directory(rng: Random, notation: Notation, characters: int) -> _Plan:
    stub = make.person_column(rng) if characters > 45 and rng.random() < 0.5 else make.method_column(rng, 10)
    room = max(8, min(characters - stub.characters - _GAP, 40))
    return _Plan([stub], lambda: make.address_column(rng, room), rng.choice((2, 2, 3)), 0, 0, 0.1, 0, headless=0.5)


KINDS = {
    "results": _results,
    "statistics": _statistics,
    "records": _records,
    "prose": _prose,
    "symbols": _symbols,
    "ticks": _ticks,
    "matrix": _matrix,
    "pairs": _pairs,
    "accounts": _accounts,
    "formulas": _formulas,
    "log": _log,
    "directory": _directory,
}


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


def _columns(plan: _Plan, characters: int, heading_lines: int, rotated: bool) -> list[Column]:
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
        characters -= column.characters + _GAP
        if characters < -_GAP and len(columns) >= 2 and not stub:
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


def _body(rng: Random, plan: _Plan, columns: list[Column], lines: int, row_spans: bool, kind: str) -> Iterator[Row]:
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
