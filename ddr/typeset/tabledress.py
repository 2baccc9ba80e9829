"""How tables are dressed: which rules and fills they have, and how loosely they are set."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Literal, NamedTuple

from ddr.content.text import Dress
from ddr.marks import BLACK, WHITE, Color
from ddr.page import INK_LEVEL

CellPosition = Literal["top", "middle", "bottom"]


class Rule(NamedTuple):
    weight: float = 0.5
    color: Color = BLACK
    double: bool = False
    dash: float = 0.0

    @property
    def breadth(self) -> float:
        return self.weight * 2 + 1.4 if self.double else self.weight


@dataclass(slots=True)
class TableDress:
    """Spaces are in ems. The rules at the edges are dark enough to be ink."""

    name: str
    row_pad: float
    gap: float
    edge_pad: float = 0.5
    rule_pad: float = 0.0
    """Extra room on both sides of a rule that is not under every row."""
    group_gap: float = 0.0
    ruled_gap: float = 0.0
    """The same where a rule parts the groups."""
    head_pad: float = 0.0
    """Extra room above and below the head's text."""
    section_gap: float = 0.0
    """Under a section's title."""
    entry_gap: float = 0.0
    """After a row of several lines, where no rule parts it from the next."""
    top: Rule | None = None
    bottom: Rule | None = None
    under_head: Rule | None = None
    under_spanners: Rule | None = None
    under_headings: Rule | None = None
    """Broken at the gaps between columns."""
    between_rows: Rule | None = None
    between_groups: Rule | None = None
    round_totals: Rule | None = None
    sides: Rule | None = None
    after_stub: Rule | None = None
    between_columns: Rule | None = None
    column_period: int = 1
    head_fill: Color | None = None
    head_color: Color | None = None
    stub_fill: Color | None = None
    stub_color: Color | None = None
    section_fill: Color | None = None
    row_fills: tuple[Color | None, Color | None] = (None, None)
    column_fills: tuple[Color, ...] = ()
    heat: tuple[Color, ...] = ()
    """Fills for the cells of numbers."""
    head_dress: Dress = "plain"
    section_dress: Dress = "italic"
    total_dress: Dress = "plain"
    centred_head: bool = False
    centred_sections: bool = False
    leaders: str = ""
    cell_position: CellPosition = "top"

    def tighten(self) -> None:
        self.row_pad, self.rule_pad = min(self.row_pad, 0.1), min(self.rule_pad, 0.1)
        self.head_pad = self.section_gap = self.entry_gap = self.ruled_gap = 0


def darkest(color: Color) -> int:
    return min(color.to_bytes(3))


def _tint(color: Color, level: int) -> Color:
    """`color` thinned with white or deepened until its darkest channel is `level`."""
    strength = (255 - level) / max(255 - darkest(color), 1)
    return int.from_bytes(bytes(round(255 - (255 - channel) * strength) for channel in color.to_bytes(3)))


def _pale(rng: Random, color: Color) -> Color:
    """Keeps clear of the ink level, on which a fill would be ink in some pixels only."""
    return _tint(color, rng.randint(INK_LEVEL + 5, 240) if rng.random() < 0.7 else rng.randint(180, INK_LEVEL - 10))


def _maybe(rng: Random, chance: float, rule: Rule) -> Rule | None:
    return rule if rng.random() < chance else None


def _booktabs(rng: Random, dress: TableDress, color: Color) -> None:
    color = _tint(color, 40) if color and rng.random() < 0.2 else BLACK
    thin = Rule(rng.choice((0.4, 0.5, 0.5, 0.7)), color)
    dress.top = dress.bottom = Rule(rng.choice((thin.weight, 0.8, 0.8, 1.0, 1.4)), color, rng.random() < 0.06)
    dress.under_head, dress.under_spanners = thin, _maybe(rng, 0.85, thin)
    dress.between_groups = _maybe(rng, 0.65, thin._replace(dash=rng.choice((0, 0, 0, 0, 0, 2))))
    dress.rule_pad, dress.after_stub = rng.uniform(0.08, 0.3), _maybe(rng, 0.08, thin)
    dress.edge_pad = rng.choice((0, 0.6, 0.6))
    if rng.random() < 0.12:
        dress.section_fill = _pale(rng, color)


def _grid(rng: Random, dress: TableDress, color: Color) -> None:
    thin = Rule(rng.choice((0.4, 0.5, 0.5, 0.75, 1.0)), rng.choice((BLACK, BLACK, BLACK, _tint(color, 70))))
    frame = rng.choices((thin, thin._replace(weight=1.4), thin._replace(double=True)), (8, 2, 0.5))[0]
    dress.top = dress.bottom = dress.sides = frame
    dress.under_spanners = dress.between_groups = dress.after_stub = dress.between_columns = thin
    dress.between_rows, dress.under_head = _maybe(rng, 0.88, thin), rng.choice((thin, thin, frame))
    if rng.random() < 0.15:
        dress.edge_pad, dress.gap, dress.row_pad = 0.2, 0.7, 0
    if rng.random() < 0.25:
        dress.head_fill = _pale(rng, color)
    if rng.random() < 0.05:
        dress.heat = tuple(_tint(color, level) for level in (240, 225, 195, 165, 130))


def _latex(rng: Random, dress: TableDress, color: Color) -> None:
    thin, double = Rule(0.4), Rule(0.4, double=True)
    dress.row_pad = rng.choice((0, 0, 0.03, 0.12))
    dress.top = dress.bottom = rng.choices((thin, double, None), (7, 1, 2.5))[0]
    if rng.random() < 0.1:
        dress.top = None
    dress.under_head, dress.under_spanners = rng.choice((thin, thin, double)), _maybe(rng, 0.7, thin)
    dress.between_rows = _maybe(rng, 0.25, thin)
    dress.between_groups = double if dress.between_rows and rng.random() < 0.5 else thin
    dress.after_stub = rng.choices((thin, double, None), (7, 1, 2))[0]
    if dress.after_stub:
        dress.between_columns, dress.column_period = _maybe(rng, 0.7, thin), rng.choice((1, 1, 1, 2, 3))
        dress.sides = _maybe(rng, 0.6, thin) if dress.top else None


def _rows(rng: Random, dress: TableDress, color: Color) -> None:
    dress.bottom = dress.under_head = Rule(rng.choice((0.5, 0.75, 1.2)), rng.choice((BLACK, _tint(color, 50))))
    dress.top = _maybe(rng, 0.75, dress.bottom)
    thin = Rule(0.4, rng.choice((BLACK, _tint(color, 110), 0xAAAAAA)), dash=rng.choice((0, 0, 0, 0, 1)))
    dress.between_rows = dress.between_groups = dress.under_spanners = thin
    dress.sides = _maybe(rng, 0.12, dress.bottom) if dress.top else None
    dress.row_pad += 0.08


def _plain(rng: Random, dress: TableDress, color: Color) -> None:
    dress.under_spanners = _maybe(rng, 0.6, Rule())
    match rng.randrange(7):
        case 0 | 1:
            dress.under_head, dress.rule_pad = Rule(), 0.15
        case 2:
            dress.under_headings, dress.rule_pad = Rule(), 0.15
        case 3:
            dress.top = dress.bottom = Rule()
            dress.sides, dress.rule_pad = _maybe(rng, 0.6, Rule()), 0.2
        case 4:
            dress.after_stub, dress.under_head = Rule(), _maybe(rng, 0.5, Rule())
    dress.group_gap = rng.uniform(0.3, 1.8)


def _zebra(rng: Random, dress: TableDress, color: Color) -> None:
    if rng.random() < 0.6:
        _booktabs(rng, dress, color)
    stripe = _pale(rng, color)
    dress.row_fills = rng.choice(((stripe, None), (None, stripe), (stripe, _tint(color, 243))))
    dress.head_fill = rng.choice((None, None, _tint(color, 185)))
    dress.edge_pad, dress.group_gap, dress.between_groups = 0.5, 0, None


def _banded(rng: Random, dress: TableDress, color: Color) -> None:
    dress.head_fill, dress.head_dress = _tint(color, rng.randint(140, 200)), "bold"
    if rng.random() < 0.6:
        dress.head_fill, dress.head_color = _tint(color, rng.randint(0, 80)), WHITE
    pale, paler = _pale(rng, color), _tint(color, rng.randint(232, 243))
    dress.row_fills = rng.choice(((pale, None), (pale, paler), (paler, paler), (pale, pale), *[(None, None)] * 3))
    if rng.random() < 0.25:
        dress.row_fills = (_tint(color, rng.randint(110, 170)), _tint(color, rng.randint(140, 200)))
    dress.section_fill, dress.stub_fill = _tint(color, 190), pale if rng.random() < 0.3 else None
    if rng.random() < 0.2:
        dress.column_fills = tuple(_tint(color, level) for level in rng.sample((215, 190, 160, 125, 95), 3))
        dress.row_fills = (pale, pale)
    if dress.head_color and None not in dress.row_fills and rng.random() < 0.55:
        dress.stub_fill, dress.stub_color = dress.head_fill, dress.head_color
    dress.row_pad, dress.group_gap = dress.row_pad + rng.choice((0.1, 0.1, 0.1, 0.7)), 0
    if None not in dress.row_fills and rng.random() < 0.7:
        inner, dress.between_columns = Rule(1.0, WHITE), _maybe(rng, 0.7, Rule(1.0, WHITE))
    else:
        inner = dress.top = dress.bottom = Rule(rng.choice((0.5, 0.75)), rng.choice((BLACK, _tint(color, 60))))
        dress.sides = _maybe(rng, 0.65, inner)
        dress.between_columns = dress.sides if rng.random() < 0.8 else None
    dress.after_stub, dress.under_head, dress.under_spanners = dress.between_columns, inner, inner
    dress.between_rows = dress.between_groups = _maybe(rng, 0.8, inner)


def _financial(rng: Random, dress: TableDress, color: Color) -> None:
    thin = dress.under_spanners = dress.round_totals = Rule(rng.choice((0.5, 0.75)))
    if rng.random() < 0.55:
        dress.under_headings = thin
    else:
        dress.under_head, dress.top = thin, _maybe(rng, 0.5, Rule(rng.choice((0.5, 1.5, 2.5))))
        dress.bottom, dress.between_groups = _maybe(rng, 0.7, dress.top or thin), _maybe(rng, 0.5, thin)
        dress.between_rows = _maybe(rng, 0.15, Rule(0.4))
    if rng.random() < 0.1:
        dress.row_fills = (_pale(rng, color), None)
    if rng.random() < 0.15:
        dress.head_fill, dress.head_color = BLACK, WHITE
    dress.leaders, dress.edge_pad, dress.rule_pad = rng.choice(("", "", ".", " .")), 0, 0.12
    dress.group_gap, dress.centred_sections, dress.centred_head = rng.uniform(0.2, 3), False, False
    dress.ruled_gap = rng.choice((0, 0.5, 1.2))


def _typewriter(rng: Random, dress: TableDress, color: Color) -> None:
    rule = Rule(0.6, dash=rng.choice((0, 0, 2.5, 3.5)))
    dress.centred_sections, dress.section_gap = rng.random() < 0.6, rng.choice((0, 1.1, 1.1, 2.2))
    dress.head_pad, dress.entry_gap = rng.choice((0, 0, 0.5, 1.1)), rng.choice((0, 1.1, 1.1))
    dress.head_dress = dress.section_dress = dress.total_dress = "plain"
    dress.row_pad, dress.group_gap = rng.choice((0, 0, 0.25, 0.55, 0.7)), rng.choice((1.1, 1.1, 2.3, 3.4))
    dress.under_spanners, dress.rule_pad, dress.edge_pad = rule, rng.uniform(0.15, 0.55), rng.choice((0, 0.6))
    dress.leaders = rng.choice(("", "", "", ".", "-"))
    dress.between_groups, dress.ruled_gap = _maybe(rng, 0.2, rule), rng.choice((0, 1.1))
    if rng.random() < 0.3:
        dress.under_headings = rule
        return
    dress.under_head = rule
    dress.top, dress.bottom = _maybe(rng, 0.8, rule._replace(double=rng.random() < 0.3)), _maybe(rng, 0.45, rule)
    if rng.random() < 0.25:
        dress.after_stub = dress.between_columns = rule


_TAILORS: dict[str, Callable[[Random, TableDress, Color], None]] = {
    "booktabs": _booktabs,
    "grid": _grid,
    "latex": _latex,
    "rows": _rows,
    "plain": _plain,
    "zebra": _zebra,
    "banded": _banded,
    "financial": _financial,
    "typewriter": _typewriter,
}
DRESSES = tuple(_TAILORS)


def sample_dress(rng: Random, name: str, accent: Color | None) -> TableDress:
    """`name` is one of `DRESSES`. Without an `accent`, fills and rules are grey."""
    heads: tuple[Dress, ...] = ("plain", "bold", "italic", "small-caps")
    positions: tuple[CellPosition, ...] = ("top", "middle", "bottom")
    dress = TableDress(
        name,
        row_pad=rng.choices((0, 0.08, 0.18, 0.32, 0.6, 1.0), (5, 5, 4, 2, 1, 0.4))[0],
        gap=rng.choices((0.7, 1.2, 1.8, 3.0), (2, 6, 2, 1))[0],
        group_gap=rng.choice((0, 0.3, 0.7)),
        head_dress=rng.choices(heads, (9, 9, 1, 1))[0],
        section_dress=rng.choices(heads, (3, 4, 3, 0.5))[0],
        total_dress="bold" if rng.random() < 0.5 else "plain",
        centred_head=rng.random() < 0.35,
        centred_sections=rng.random() < 0.25,
        cell_position=rng.choices(positions, (13, 4, 3))[0],
        head_pad=rng.choices((0, 0.3, 0.8), (8, 1.5, 0.7))[0],
        section_gap=rng.choice((0, 0, 0, 0.6)),
        entry_gap=rng.choice((0, 0, 0.5, 1)),
    )
    _TAILORS[name](rng, dress, BLACK if accent is None or darkest(accent) > 200 else accent)
    return dress
