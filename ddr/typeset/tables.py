"""Draws a table to fit a given space."""

from random import Random

from ddr.content.maths import Notation
from ddr.content.tablekinds import KINDS
from ddr.content.tables import Table, compose_table
from ddr.marks import Drawing, Grid, GridRow, Group, Mark, Rect, Text
from ddr.page import INK_LEVEL
from ddr.style.textstyle import TextStyle
from ddr.typeset.lines import Line
from ddr.typeset.tabledress import TableDress, darkest
from ddr.typeset.tablegrid import (
    INDENT_EM,
    SetColumn,
    SetRow,
    character_width,
    column_widths,
    dressed,
    ink_span,
    set_rows,
    shares_of_slack,
    single_line,
    space_columns,
)
from ddr.typeset.tablerules import fills, rules

NARROWEST_SHARE = 0.35
_LEAST_GAP_EM = 0.7

# In the order of KINDS: results, statistics, records, prose, symbols, ticks, matrix, pairs, accounts, formulas, log,
# directory.
_PAPER_KINDS = (26, 9, 12, 11, 16, 3, 9, 9, 0.5, 7, 2, 1.5)
_OFFICE_KINDS = (10, 13, 24, 18, 3, 5, 8, 7, 7, 2, 6, 4)
_KIND_WEIGHTS = {
    "booktabs": _PAPER_KINDS,
    "latex": _PAPER_KINDS,
    "plain": (12, 6, 16, 12, 16, 2, 8, 8, 3, 2, 8, 7),
    "financial": (0, 1, 1, 0, 0, 0, 0, 1, 14, 0, 0.5, 0),
    "typewriter": (8, 8, 30, 18, 2, 1, 12, 6, 3, 0, 20, 5),
}


def draw_tables(
    rng: Random,
    notation: Notation,
    style: TextStyle,
    width: float,
    max_height: float,
    dress: TableDress,
    count: int,
    stretch: bool,
) -> list[Drawing]:
    """One table, or up to `count` that share a head. Each hugs its ink and about fills `max_height`.

    A table that is to `stretch` is exactly `width` wide.
    """
    if max_height < 3.2 * style.size or width < 22 * style.size:
        style = style.resized(round(min(max_height / 3.2, max(width / 22, 6.5), style.size), 1))
    if max_height < 8 * style.size:
        dress.tighten()
    kind = rng.choices(list(KINDS), _KIND_WEIGHTS.get(dress.name, _OFFICE_KINDS))[0]
    share = rng.uniform(0.9, 1.05) if kind == "prose" else min(1.17, rng.uniform(0.7 if stretch else 0.55, 1.4))
    lines = int(max_height / (style.size * (1.16 + 2 * dress.row_pad)))
    table = compose_table(rng, notation, kind, int(width * share / character_width(style)), lines, count)
    head = [row for row in table.rows if row.kind in ("head", "spanners")]
    body, drawings = table.rows[len(head) :], list[Drawing]()
    spacing = rng.getrandbits(32)  # shared, so that the tables come out about equally wide
    while len(drawings) < count and (not drawings or sum(row.kind == "body" for row in body) > 1):
        part = table._replace(rows=head + body)
        rows = set_rows(part, style, dress, max_height)
        columns = _fit_columns(Random(spacing), part, dress, rows, style.size, width, stretch)
        drawings.append(_assemble(rng, part, dress, rows, columns, style, width, max_height))
        # The next starts with a row that is whole: one that opens a group, if the table has groups.
        body = body[len(rows) - len(head) :]
        body = body[next((at for at, row in enumerate(body) if row.opens_group), len(body) * table.grouped) :]
    return drawings


def _is_framed(dress: TableDress, rows: list[SetRow]) -> bool:
    """Whether a rule or fill is sure to mark both sides."""
    headed = rows[0].row.kind in ("head", "spanners")
    if dress.top or dress.bottom or dress.row_fills[0] is not None:
        return True
    return headed and (dress.head_fill is not None or dress.under_head is not None)


def _fit_columns(
    rng: Random, table: Table, dress: TableDress, rows: list[SetRow], em: float, width: float, stretch: bool
) -> list[SetColumn]:
    """Wider than `width` only if the cells cannot fit at their size."""
    widths, framed = column_widths(rows, em), _is_framed(dress, rows)
    edge = dress.edge_pad * em + (dress.sides.breadth if dress.sides else 0) if framed else 0
    used, gaps = sum(widths) + 2 * edge, len(widths) - 1
    least = used + gaps * _LEAST_GAP_EM * em
    wanted = max(used + gaps * dress.gap * em, width * rng.uniform(NARROWEST_SHARE + 0.02, 0.5))
    total = max(least, width if stretch else min(wanted, width))
    gap, extra = (total - used) / gaps, 0.0
    if framed and gap > 1.2 * em and (dress.after_stub or dress.stub_fill is not None or rng.random() < 0.4):
        gap, extra = 1.2 * em, (gap - 1.2 * em) * gaps / len(widths)
    columns = space_columns(widths, gap, edge, extra)
    if not edge:
        _align_ink_with_sides(table, dress, rows, columns, em)
    return columns


def _align_ink_with_sides(
    table: Table, dress: TableDress, rows: list[SetRow], columns: list[SetColumn], em: float
) -> None:
    """Moves the outer columns by their side bearings, so that their ink touches the table's sides."""
    shares = {kind: shares_of_slack(table, dress, kind) for kind in ("head", "body", "total")}
    for index in (0, -1):
        column, edges = columns[index], []
        for row in rows:
            for line in row.cells[index] if row.cells else ():
                indent = 0 if index else row.row.indent * INDENT_EM * em
                edges.append(_left_of(line, column, shares[row.row.kind][index], indent) + ink_span(line)[index])
        shift = column.end - max(edges, default=column.end) if index else -min(edges, default=0)
        columns[index] = column._replace(left=column.left + shift, right=column.right + shift)


def _left_of(line: Line, column: SetColumn, share: float, indent: float) -> float:
    return column.left + indent + (column.right - column.left - indent - line.right) * share


def _place_cells(
    table: Table, dress: TableDress, rows: list[SetRow], columns: list[SetColumn], style: TextStyle
) -> list[list[tuple[float, float, Line]]]:
    """Each row's lines, with where their baselines start."""
    shares = {kind: shares_of_slack(table, dress, kind) for kind in ("head", "body", "total")}
    sink = {"top": 0.0, "middle": 0.5, "bottom": 1.0}[dress.cell_position]
    placed = []
    for number, row in enumerate(rows):
        kind = row.row.kind
        if not row.cells:
            placed.append(_place_spanners(row, dress, columns, style))
            continue
        row_lines, indent = [], row.row.indent * INDENT_EM * style.size
        low = (sink or 1.0) if kind == "head" else sink
        lift = _to_middle_of_group(rows, number) if table.row_spans and kind != "head" else 0.0
        for lines, column, share in zip(row.cells, columns, shares[kind], strict=True):
            y = row.baseline + (row.depth - len(lines)) * row.step * low + lift
            for line in lines:
                row_lines.append((_left_of(line, column, share, indent), y, line))
                y += row.step
            indent = lift = 0.0
        if dress.leaders and kind != "head" and row.depth == 1 and row.cells[0] and not table.row_spans:
            row_lines += _leader(row_lines[0], columns[0].end, dress.leaders, style)
        placed.append(row_lines)
    return placed


def _to_middle_of_group(rows: list[SetRow], first: int) -> float:
    last = next((at for at in range(first + 1, len(rows)) if rows[at].row.opens_group), len(rows)) - 1
    return (rows[last].baseline - rows[first].baseline) / 2


def _leader(
    after: tuple[float, float, Line], end: float, unit: str, style: TextStyle
) -> list[tuple[float, float, Line]]:
    x, y, line = after
    pen = dressed(style, "plain")
    step = pen.face.width(unit, pen.size)
    count = int((end - x - line.right) / step) - 2
    if count < 2:
        return []
    dots = Text(0, 0, unit * count, pen.face.name, pen.size, pen.color, cue="leader")
    return [(end - (count + 1) * step, y, Line([dots], 0, count * step, "", meaning=None))]


def _place_spanners(
    row: SetRow, dress: TableDress, columns: list[SetColumn], style: TextStyle
) -> list[tuple[float, float, Line]]:
    section = row.row.kind == "section"
    pen = dressed(style, dress.section_dress) if section else dressed(style, dress.head_dress, dress.head_color)
    placed = []
    for start, stop, text in row.row.spanners:
        left = max(columns[start].left, 0)
        room = min(columns[stop - 1].right, columns[-1].end) - left
        while len(text) > 1 and pen.face.width(text, pen.size) > room - 0.3 * pen.size:
            text = text.rpartition(" ")[0] or text[:-1]
        line = single_line(text, pen)
        flush = section and not dress.centred_sections
        placed.append((left - ink_span(line)[0] if flush else left + (room - line.right) / 2, row.baseline, line))
    return placed


def _row_text(row: SetRow, placed: list[tuple[float, float, Line]]) -> str:
    if not row.cells:
        return "\t".join([line.text for _, _, line in placed])
    return "\t".join([" ".join([line.text for line in lines]) for lines in row.cells])


def _grid(table: Table, rows: list[SetRow], columns: list[SetColumn]) -> Grid:
    grid_rows = [
        GridRow(
            row.top,
            row.bottom,
            row.row.kind in ("head", "spanners"),
            row.row.opens_group,
            list(map(len, row.cells)),
            [(start, stop) for start, stop, _ in row.row.spanners],
        )
        for row in rows
    ]
    return Grid([(column.start, column.end) for column in columns], grid_rows, table.row_spans)


def _assemble(
    rng: Random,
    table: Table,
    dress: TableDress,
    rows: list[SetRow],
    columns: list[SetColumn],
    style: TextStyle,
    max_width: float,
    max_height: float,
) -> Drawing:
    placed, width = _place_cells(table, dress, rows, columns, style), columns[-1].end
    inside = [column._replace(left=max(column.left, 0), right=min(column.right, width)) for column in columns]
    rects: list[Rect] = fills(rng, table, dress, rows, inside)
    ruling = rules(table, dress, rows, inside)
    marks: list[Mark] = [*rects, *ruling.marks(), *[line.at(x, y) for row in placed for x, y, line in row]]

    heights = ruling.heights + [y for rect in rects for y in (rect.y, rect.y + rect.height)]
    heights += [y - line.extent()[0] for _, y, line in placed[0]]
    heights += [y + line.extent()[1] for _, y, line in placed[-1]]
    top, height = min(heights), max(heights) - min(heights)
    # As an author would, shrink a table that is too large.
    scale_x = 1.0 if width < max_width + 1e-6 else max_width / width
    scale_y = min(scale_x, max_height / height)
    return Drawing(
        [Group(0, -top * scale_y, marks, scale_x, scale_y, meaning=_grid(table, rows, inside))],
        max_width if width > max_width - 1e-6 else width,
        min(height * scale_y, max_height),
        shaded=any(darkest(rect.fill or 0) >= INK_LEVEL for rect in rects),
        text="\n".join(map(_row_text, rows, placed)),
    )
