"""The kinds of column that tables are made of. Widths are counted in characters."""

from collections.abc import Callable
from random import Random
from typing import Literal, NamedTuple

from ddr.content import people
from ddr.content.maths import Notation
from ddr.content.text import Dress, Rich, Span
from ddr.content.words import axis_title, label, method_name, phrase, term

Cell = str | Rich
"""A newline in a string starts a new paragraph."""

Alignment = Literal["left", "center", "right", "justify"]

_METRICS = "P R F1 Acc. AUC MAE RMSE BLEU mAP Time Size Avg. Mean SD N Dev Test Train All Err. Min Max % Total Rank"
_STATISTICS = ("n (%)", "Mean (SD)", "OR (95% CI)", "Estimate", "Cases", "Controls", "Median", "No.", "Range", "Value")
_UNITS = ("ms", "s", "m", "km", "mg", "kg", "MB", "GB", "K", "Hz", "days", "years", "cm", "ppm")
_MARKS = (("✓", "✗"), ("✓", ""), ("✓", "–"), ("×", ""), ("•", ""), ("●", "○"), ("+", "−"), ("Yes", "No"), ("x", ""))
_CHOICES = ("Yes No", "Low Medium High", "True False", "A B C D", "M F", "None Partial Full", "train dev test")
_MONTHS = "Jan. Feb. March April May June July Aug. Sept. Oct. Nov. Dec."


class Column(NamedTuple):
    heading: Cell
    draw: Callable[[], Cell]
    """Makes the next cell."""
    characters: int
    """About how wide the cells are; the heading, and the cells if `wraps`, are broken to this."""
    align: Alignment = "left"
    wraps: bool = False
    dress: Dress = "plain"
    numeric: bool = False
    hang: float = 0.0
    """How far a cell's later lines are indented, in ems."""


def clipped(text: str, characters: int) -> str:
    """As many whole words as fit, and at least one that is not a mere sign or prefix."""
    while len(text) > characters and text.rfind(" ") > 3:
        text = text.rpartition(" ")[0]
    return text


def _sampled(heading: Cell, draw: Callable[[], str], align: Alignment, *, numeric: bool = True) -> Column:
    return Column(heading, draw, max(len(draw()), len(draw())) + 1, align, numeric=numeric)


def metric(rng: Random) -> str:
    return rng.choice(_METRICS.split())


def heading(rng: Random) -> str:
    return rng.choice((metric, metric, label, label, axis_title, method_name))(rng)


def _decimals(rng: Random) -> Callable[[], str]:
    """Numbers of one magnitude and precision."""
    top, places = rng.choice(((100, 1), (100, 1), (100, 2), (1, 2), (1, 3), (1, 4), (10, 2), (10, 3), (1000, 1)))
    low, pattern, random = rng.choice((0, 0.1, 0.5, 0.5, -0.5)) * top, f"%.{places}f", rng.random
    minus = rng.choice("-−")
    return lambda: (pattern % (low + (top - low) * random())).replace("-", minus)


def _integers(rng: Random) -> Callable[[], str]:
    digits, spread, separator = rng.choice((2, 2, 3, 3, 4, 5, 7)), rng.choice((0.8, 2)), rng.choice((",", ",", " ", ""))
    return lambda: f"{int(10 ** (digits - spread * rng.random())):,}".replace(",", separator)


def number_column(rng: Random, title: Cell, align: Alignment) -> Column:
    decimal, integer, random, unit = _decimals(rng), _integers(rng), rng.random, rng.choice(_UNITS)
    space = rng.choice(("", " "))
    forms: list[tuple[Callable[[], str], float]] = [
        (decimal, 12),
        (integer, 5),
        (lambda: f"{decimal()}{space}±{space}{random() * 2:.2f}", 2),
        (lambda: f"{random() * 100:.1f}%", 2),
        (lambda: f"{decimal()} ({random() * 9 - 3:+.1f})", 0.7),
        (lambda: f"{integer()} {unit}", 0.7),
        (lambda: f"{random() * 300:.1f}{rng.choice('KM')}", 0.5),
        (lambda: f"{1 + random() * 9:.2f}E-{rng.randint(1, 12):02}", 0.5),
        (lambda: f"{decimal()}{space}/{space}{decimal()}", 0.5),
        (lambda: f"[{decimal()}, {decimal()}]", 0.5),
        (lambda: f"{random() * 90:.0f}°{random() * 60:05.2f}'", 0.3),
    ]
    return _sampled(title, rng.choices([form for form, _ in forms], [weight for _, weight in forms])[0], align)


def statistic_column(rng: Random, align: Alignment) -> Column:
    decimal, random, joint = _decimals(rng), rng.random, rng.choice(("–", ", ", " to ", "-"))
    forms: tuple[Callable[[], str], ...] = (
        lambda: f"{int(random() ** 2 * 900)} ({random() * 100:.1f})",
        lambda: f"{decimal()} ({random() * 12:.1f})",
        lambda: f"{1 + random():.2f} ({random():.2f}{joint}{2 + random() * 3:.2f})",
        lambda: f"{decimal()}{'*' * int(random() ** 3 * 4)}",
        lambda: f"{decimal()} ± {random() * 9:.1f}",
        lambda: f"{decimal()}\n({random():.3f})",
    )
    title = rng.choice((rng.choice(_STATISTICS), label(rng), f"{label(rng)} (n = {rng.randint(9, 900)})"))
    return _sampled(title, rng.choices(forms, (4, 2, 3, 2, 2, 0.5))[0], align)


def p_value_column(rng: Random, align: Alignment) -> Column:
    title = rng.choice(("p", "P value", "p-value", "Sig."))
    return _sampled(title, lambda: "<0.001" if rng.random() < 0.25 else f"{rng.random() ** 2:.3f}", align)


def money_column(rng: Random, title: str, digits: int, places: int) -> Column:
    def draw() -> str:
        amount = f"{10 ** (digits - 2.5 * rng.random()):,.{places}f}"
        return f"({amount})" if rng.random() < 0.12 else amount

    return Column(title, draw, digits + places + 4, "right", numeric=True)


def digit_column(rng: Random, title: Cell, top: int, align: Alignment) -> Column:
    return Column(title, lambda: str(int(rng.random() ** 3 * top)), len(str(top)), align, numeric=True)


def tick_columns(rng: Random) -> Callable[[], Column]:
    """Columns that share one pair of marks."""
    yes, no = rng.choice(_MARKS)
    return lambda: Column(label(rng), lambda: yes if rng.random() < 0.55 else no, 3, "center")


def serial_column(rng: Random) -> Column:
    title, pattern, start, step = rng.choice(
        (
            ("No.", "{}", 1, 1),
            ("#", "{}.", 1, 1),
            ("ID", rng.choice("PSTCQ") + "{}", 1, 1),
            ("Year", "{}", rng.randint(1950, 2000), 1),
            (metric(rng), "{}", 10, rng.choice((5, 10, 50))),
        )
    )
    values = iter(range(start, 10**6, step))
    return Column(title, lambda: pattern.format(next(values)), 4, rng.choice(("left", "center", "right")))


def word_column(rng: Random, align: Alignment) -> Column:
    choices, months, randint = rng.choice(_CHOICES).split(), _MONTHS.split(), rng.randint
    forms: tuple[Callable[[], str], ...] = (
        lambda: rng.choice(choices),
        lambda: clipped(term(rng), 14),
        lambda: clipped(label(rng), 18),
        lambda: clipped(method_name(rng), 14),
        lambda: f"{rng.choice(months)} {randint(1, 28)}, {randint(1970, 2024)}",
        lambda: f"{randint(1, 60)}–{randint(61, 400)}",
        lambda: f"{rng.choice('ABGHKMRS')}{rng.choice('CDLNPTX')}-{randint(10, 9999)}",
    )
    return _sampled(label(rng), rng.choices(forms, (3, 4, 4, 2, 1, 1, 1))[0], align, numeric=False)


def method_column(rng: Random, characters: int) -> Column:
    cited, by_year = rng.choice((0, 0, 0.6)), rng.random() < 0.5

    def draw() -> Cell:
        name, chance = method_name(rng), rng.random()
        if chance < cited and characters > 16:
            citation = f"({rng.randint(1995, 2024)})" if by_year else f"[{rng.randint(1, 60)}]"
            return [Span(clipped(name, characters - 7) + " "), Span(citation, "link")]
        return clipped(f"{rng.choice(('+', 'w/o', '–'))} {term(rng)}" if chance > 0.88 else name, characters + 2)

    dresses: tuple[Dress, ...] = ("plain", "small-caps", "mono", "bold", "italic")
    title = rng.choice(("Method", "Model", "System", "Dataset", "Algorithm", "Setting", ""))
    return Column(title, draw, characters, dress=rng.choices(dresses, (14, 2, 1, 1, 0.5))[0])


def name_column(rng: Random, characters: int) -> Column:
    """Row names, of which the long ones wrap."""
    wordy = rng.choice((0, 0, 0.2, 0.7)) if characters > 15 else rng.choice((0, 0, 0.05))

    def draw() -> str:
        if rng.random() < wordy:
            return _capitalised(phrase(rng, rng.randint(2, 2 + characters // 6)))
        return label(rng) if wordy else clipped(label(rng), characters)

    title = rng.choice((label(rng), label(rng), "Variable", "Characteristic", "Category", ""))
    return Column(title, draw, characters, wraps=True, dress="bold" if rng.random() < 0.12 else "plain")


def prose_column(rng: Random, characters: int, lines: float) -> Column:
    """Phrases, paragraphs or bullets of up to about `lines` lines."""
    most = max(2, int(characters * lines / 7.5))
    bullet = rng.choice(("• ", "– ", "")) if lines > 2 and rng.random() < 0.3 else None
    stop = rng.choice(("", ".")) if most > 5 else ""

    def sentence(words: int) -> str:
        return _capitalised(phrase(rng, rng.randint(1 + words // 3, words))) + stop

    def draw() -> str:
        if bullet is None:
            return sentence(most)
        return "\n".join([bullet + sentence(max(2, most // 3)) for _ in range(rng.randint(1, 4))])

    title = rng.choice((label(rng), label(rng), "Description", "Example", "Definition", "Comments"))
    justified = characters > 34 and rng.random() < 0.3
    dress: Dress = "italic" if rng.random() < 0.06 else "plain"
    hang = rng.choice((0, 0, 0, 1, 2))
    return Column(title, draw, characters, "justify" if justified else "left", wraps=True, dress=dress, hang=hang)


def person_column(rng: Random) -> Column:
    return Column("Name", lambda: people.person(rng).full, 20, rng.choice(("left", "left", "right")), wraps=True)


def address_column(rng: Random, characters: int) -> Column:
    """Cells of a few short lines."""

    def draw() -> str:
        lines = [label(rng), *people.institution_and_place(rng), people.country(rng)]
        return "\n".join(clipped(line, characters) for line in lines[rng.randrange(3) : rng.randint(3, 4)])

    return Column(label(rng), draw, characters, wraps=True)


def wordy_heading(rng: Random) -> str:
    return _capitalised(phrase(rng, rng.randint(2, 4))) + rng.choice(("", f" ({rng.choice(_UNITS)})"))


def formula_column(rng: Random, notation: Notation, align: Alignment) -> Column:
    title = rng.choice(("Symbol", "Notation", "Parameter", "Complexity", "Value", label(rng)))
    return Column(title, lambda: [notation.inline()], 15, align)


def symbol_column(rng: Random, notation: Notation, align: Alignment) -> Column:
    return Column(rng.choice(("Symbol", "Variable", "Term", "")), lambda: [notation.symbol()], 5, align)


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
