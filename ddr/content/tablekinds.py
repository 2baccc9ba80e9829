"""The kinds of table: which columns each has. Widths are counted in characters."""

from collections.abc import Callable
from functools import partial
from itertools import count
from random import Random
from typing import NamedTuple

from ddr.content import tablecolumns as make
from ddr.content.maths import Notation
from ddr.content.tablecolumns import Alignment, Cell, Column
from ddr.content.words import label

GAP = 2
_ALIGNMENTS: tuple[Alignment, ...] = ("center", "center", "center", "right", "right", "left")


class Plan(NamedTuple):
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


def _results(rng: Random, notation: Notation, characters: int) -> Plan:
    align, alike = rng.choice(_ALIGNMENTS), rng.random() < 0.6
    model, title = make.number_column(rng, "", align), rng.choice((make.metric, make.metric, make.heading))

    def more() -> Column:
        heading: Cell = [notation.inline()] if rng.random() < 0.04 else title(rng)
        return model._replace(heading=heading) if alike else make.number_column(rng, heading, align)

    return Plan([make.method_column(rng, _stub_width(rng, characters, 8, 24))], more)


def _statistics(rng: Random, notation: Notation, characters: int) -> Plan:
    position, period = count(1), rng.randint(2, 5)
    align: Alignment = "left" if rng.random() < 0.45 else "center"

    def more() -> Column:
        return (make.statistic_column if next(position) % period else make.p_value_column)(rng, align)

    return Plan([make.name_column(rng, _stub_width(rng, characters, 14, 34))], more, 9, sections=0.55)


def _records(rng: Random, notation: Notation, characters: int) -> Plan:
    align = rng.choice(("left", *_ALIGNMENTS))
    words = rng.choice((0.1, 0.5, 1))

    def more() -> Column:
        return make.word_column(rng, align) if rng.random() < words else make.number_column(rng, label(rng), align)

    stubs = [make.serial_column(rng)] * (characters > 40 and rng.random() < 0.3)
    return Plan([*stubs, make.name_column(rng, _stub_width(rng, characters, 10, 28))], more, 11, 0.04, 0.2)


def _prose(rng: Random, notation: Notation, characters: int) -> Plan:
    numbered = rng.random() < 0.25
    stub = make.serial_column(rng) if numbered else make.name_column(rng, _stub_width(rng, characters, 9, 20))
    figures, position = rng.choice((0, 0, 0, 1, 2)) if characters > 60 else 0, count(1)
    room = characters - stub.characters - GAP - 11 * figures
    columns, lines = rng.choice((1, rng.randint(1, max(1, min(6, room // 17))))), rng.choice((1, 2, 3, 4, 6, 10))

    def more() -> Column:
        if next(position) > columns:
            return make.number_column(rng, label(rng), "right")
        if columns > 1 and rng.random() < 0.2:
            return make.word_column(rng, "left")
        return make.prose_column(rng, max(8, room // columns - GAP - 1), lines * rng.uniform(0.5, 1.2))

    # Numbered phrases without a head would be a list.
    return Plan([stub], more, columns + 1 + figures, 0, 0.05, totals=0, headless=0 if numbered else 0.2)


def _symbols(rng: Random, notation: Notation, characters: int) -> Plan:
    align = rng.choice(("left", *_ALIGNMENTS))
    formula = rng.choice((make.formula_column, make.symbol_column))(rng, notation, align)
    meaning = make.prose_column(rng, max(8, min(characters - 18, rng.randint(18, 60))), rng.choice((0.9, 0.9, 2)))
    stubs = [formula, meaning] if rng.random() < 0.6 else [make.method_column(rng, 12), formula]

    def more() -> Column:
        if rng.random() < 0.6:
            return make.formula_column(rng, notation, align)
        return make.number_column(rng, make.heading(rng), align)

    return Plan(stubs, more, rng.choice((2, 2, 3, 4, 5)), 0, 0.05, totals=0, headless=0.45)


def _ticks(rng: Random, notation: Notation, characters: int) -> Plan:
    stub = rng.choice((make.method_column, make.name_column))(rng, _stub_width(rng, characters, 10, 26))
    return Plan([stub], make.tick_columns(rng), 20, rotated=0.5, totals=0, headless=0)


def _matrix(rng: Random, notation: Notation, characters: int) -> Plan:
    align, titles, top = rng.choice(_ALIGNMENTS), make.serial_column(rng), rng.choice((2, 10, 100, 1000))
    model = make.digit_column(rng, "", top, align) if rng.random() < 0.4 else make.number_column(rng, "", align)
    stub = make.serial_column(rng) if rng.random() < 0.6 else make.method_column(rng, 8)
    return Plan([stub], lambda: model._replace(heading=titles.draw()), 22, 0, sections=0.05)


def _pairs(rng: Random, notation: Notation, characters: int) -> Plan:
    align = rng.choice(_ALIGNMENTS)
    mixed = [make.number_column(rng, make.heading(rng), align) for _ in range(3)] + [make.word_column(rng, align)]
    values = mixed[0]._replace(draw=lambda: rng.choice(mixed).draw(), characters=max(c.characters for c in mixed))
    stub = make.name_column(rng, _stub_width(rng, characters * 3 // 2, 10, 36))
    return Plan([stub], lambda: rng.choice((values, mixed[1], mixed[2])), rng.randint(2, 3), 0, 0, headless=0.3)


def _accounts(rng: Random, notation: Notation, characters: int) -> Plan:
    years, digits, places = count(rng.randint(1975, 2024), -1), rng.randint(3, 7), rng.choice((0, 0, 1))
    stub = make.name_column(rng, max(8, min(int(characters * rng.uniform(0.3, 0.65)), 64)))
    title = rng.choice(("", "", "(in thousands)", "Millions of dollars", "Year ended December 31"))
    stub = stub._replace(heading=title, dress="plain")
    most = rng.choice((3, 4, 4, 6, 11))

    def more() -> Column:
        return make.money_column(rng, str(next(years)), digits, places)

    # The right half of a table that spans two pages has no row names.
    return Plan([more() if rng.random() < 0.07 else stub], more, most, 0, 0.25, 0.7, 0.9)


def _formulas(rng: Random, notation: Notation, characters: int) -> Plan:
    column = partial(rng.choice((make.formula_column, make.symbol_column)), rng, notation, "center")
    return Plan([column()], lambda: column()._replace(heading=[notation.symbol()]), rng.randint(3, 10), 0, 0.1, 0, 0)


def _log(rng: Random, notation: Notation, characters: int) -> Plan:
    """Long entries, with a few figures beside each."""
    figures, lines = rng.randint(1, 3), rng.choice((1.5, 3, 6, 12))
    stubs = rng.choice(([], [], [make.serial_column(rng)], [Column("", lambda: "•", 1)]))
    stubs.append(make.prose_column(rng, max(8, int((characters - 12 * figures) * rng.uniform(0.6, 0.95))), lines))

    def more() -> Column:
        return make.number_column(rng, label(rng), "right") if rng.random() < 0.7 else make.word_column(rng, "left")

    return Plan(stubs, more, len(stubs) + figures, 0, 0.1, 0.4, 0.1, headless=0.2)


def _directory(rng: Random, notation: Notation, characters: int) -> Plan:
    stub = make.person_column(rng) if characters > 45 and rng.random() < 0.5 else make.method_column(rng, 10)
    room = max(8, min(characters - stub.characters - GAP, 40))
    return Plan([stub], lambda: make.address_column(rng, room), rng.choice((2, 2, 3)), 0, 0, 0.1, 0, headless=0.5)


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
