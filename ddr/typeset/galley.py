"""Sets blocks to the column's width, ready to be poured into columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from ddr.content.blocks import Block, Display, Footnote, Heading, Inset, Item, Paragraph, Reference
from ddr.content.pictures import PicturePicker
from ddr.content.text import Rich, Span
from ddr.marks import BLACK, Text, Unit
from ddr.style.textstyle import TextStyle
from ddr.style.typography import cased
from ddr.typeset.floats import FloatMaker
from ddr.typeset.job import Job
from ddr.typeset.lines import Align, Line, break_lines
from ddr.typeset.maths import set_display
from ddr.typeset.stack import Stack, with_marker


@dataclass
class Run:
    """Lines that may be split over columns."""

    role: str
    lines: list[Line]
    style: TextStyle
    above: float = 0.0
    below: float = 0.0
    x: float = 0.0
    drop_cap: bool = False
    note: Stack | None = None
    note_line: int = 0
    """The line that carries the footnote's mark, and so must share a column with it."""
    unit: Unit = field(default_factory=Unit)


@dataclass
class Solid:
    """A stack that is never split."""

    stack: Stack
    above: float
    below: float
    heading: Heading | None = None
    """A heading stays with what follows it."""


Piece = Run | Solid


class Galley:
    def __init__(self, job: Job, floats: FloatMaker) -> None:
        self._job, self._floats = job, floats
        self._pictures = PicturePicker(job.rng, job.look)
        self._drop_cap_due = job.look.body.drop_cap
        self._number_space = "\u00a0" * job.rng.choice((1, 2, 3, 4))
        self._note_indent = job.rng.choice((0, 0.6, 1.2, 1.2, 1.5)) * job.em
        self._note_form = job.rng.choices(("raised", "hanging", "plain"), (8, 1, 1))[0]
        self._indents_run_ins = job.look.body.indent > 0 and job.chance(0.3)
        self._compact_lists = job.chance(0.25)
        self._items_hang = job.chance(0.85)
        self._list_margin = job.rng.choice((0, 0, 0.4, 0.8)) * job.em
        self._label_gap = job.rng.choice((0.5, 0.5, 0.5, 1, 1.8))
        self._previous: Block | None = None
        self._quotation_style = job.rng.choice((job.type.body, job.type.body._replace(italic=True), job.type.reference))

    def set(self, block: Block) -> Piece:
        piece, previous, em = self._piece(block), self._previous, self._job.em
        if isinstance(block, Item) != isinstance(previous, Item):  # at either end of a list
            piece.above = max(piece.above, self._list_margin)
        if isinstance(previous, Heading) and previous.level == 4:
            piece.above = 0
        if isinstance(previous, Display) and isinstance(block, Display):  # further apart than the lines of one
            piece.above = max(self._job.look.equations.gap, 0.7) * em * self._job.rng.uniform(1, 2)
        self._previous = block
        return piece

    def _piece(self, block: Block) -> Piece:
        match block:
            case Heading():
                return self.heading(block)
            case Paragraph(kind="quotation") if self._job.chance(self._job.look.content.boxed):
                return self._boxed(block)
            case Paragraph():
                return self.paragraph(block)
            case Display():
                return self._display(block)
            case Item():
                return self._item(block)
            case Reference():
                return self._reference(block)
            case Inset(role):
                gap = self._job.em * self._job.rng.uniform(0.4, 1.8 if role == "table" else 1.2)
                return Solid(self._floats.bare(role, self._job.column_width), gap, gap)

    def heading(self, heading: Heading, align: Align | None = None) -> Solid:
        job, level, look = self._job, heading.level, self._job.look.headings
        style = job.type.headings[level]
        align = align or ("center" if level == 1 and look.align == "center" else "left")
        number = heading.number + self._number_space if heading.number else ""
        hang = min(style.face.width(number, style.size), job.column_width / 3) if align == "left" else 0
        text: Rich = [Span(number + cased(heading.text, job.type.heading_shapes[level]))]
        stack = Stack(job.column_width)
        stack.lines("heading", break_lines(text, style, job.column_width, align, hang=hang), style)
        stack.belongs_to(Unit(heading.number, 1 if heading.back_matter else level, heading.back_matter))
        if look.ruled and level == 1:
            stack.rule(3, color=style.color)
        if level == 4:
            return Solid(stack, job.em, 0.2 * job.em, heading)
        shrink = 1 if level == 1 else 0.8
        return Solid(stack, look.above * job.em * shrink, look.below * job.em * shrink + 0.15 * job.em, heading)

    def paragraph(self, paragraph: Paragraph, insets: list[tuple[float, float]] | None = None) -> Run:
        job, body, kind, em = self._job, self._job.look.body, paragraph.kind, self._job.em
        style, gap, x = job.type.body, body.gap * em, 0.0
        indent = body.indent * em if kind == "plain" or (kind == "first" and body.indent_first) else 0
        above = below = 0.0
        if kind in ("theorem", "statement", "quotation", "small"):
            above = below = max(gap, 0.6 * em)
            style = {
                "theorem": style._replace(italic=True),
                "quotation": self._quotation_style,
                "small": job.type.reference,
            }.get(kind, style)
            x = min(2 * em, job.column_width / 10) if kind == "quotation" else 0
        elif kind == "run-in" and self._indents_run_ins:
            above, indent = gap, body.indent * em
        elif kind == "run-in":
            above = max(gap, job.look.headings.above * 0.45 * em)
        elif kind != "continuation":
            above = gap
        breaker = partial(
            break_lines, style=style, width=job.column_width - 2 * x, align=job.align, hyphenate=body.hyphenated
        )
        lines = None
        if self._drop_cap_due and kind == "first" and not insets:
            self._drop_cap_due = False
            lines = _with_drop_cap(paragraph.text, style, breaker)
        run = Run(
            "body-text", lines or breaker(paragraph.text, indent=indent, insets=insets or ()), style, above, below, x
        )
        run.drop_cap = lines is not None
        if notes := paragraph.footnotes:
            run.note = self._footnotes(notes)
            run.note_line = _marked_line(run.lines, ",".join(note.mark for note in notes))
        return run

    def _boxed(self, paragraph: Paragraph) -> Solid:
        job, padding = self._job, self._job.rng.uniform(4, 12)
        stack = Stack(job.column_width - 2 * padding, job.page_height / 3)
        if job.chance(0.4):
            stack.text("heading", [Span(job.composer.writer.heading(2))], job.type.headings[3])
        for text in [paragraph.text, *(job.composer.writer.paragraph(45) for _ in range(job.rng.choice((0, 0, 1, 2))))]:
            stack.text("body-text", text, self._quotation_style, job.align, 0.7 * job.em)
        fill = job.rng.choice((None, 0xEEEEEE))
        stroke = job.type.accent or BLACK if fill is None or job.chance(0.4) else None
        return Solid(stack.framed(padding, fill, stroke, job.rng.choice((0, 0, 4))), job.em, job.em)

    def _footnotes(self, notes: Sequence[Footnote]) -> Stack:
        job, style = self._job, self._job.type.small
        stack, indent = Stack(job.column_width, job.page_height / 5), self._note_indent
        for note in notes:
            mark = Span(note.mark + ". ") if self._note_form == "plain" else Span(note.mark, "super")
            hang = indent + 0.4 * style.size if self._note_form == "hanging" else 0
            lines = break_lines(
                [mark, *note.text], style, stack.width, job.align, indent=indent, hang=hang, hyphenate=True
            )
            stack.lines("footnote", lines, style, job.note_gap)
            stack.belongs_to(Unit(note.mark))
        return stack

    def _display(self, display: Display) -> Solid:
        job, look = self._job, self._job.look.equations

        def number() -> str:
            return f"({job.composer.numbering.step('equation')})"

        left = min(2 * job.em * display.depth, job.column_width / 5)
        width = job.column_width - left
        if drawing := self._pictures.pick("equation", width, job.page_height / 5):
            x = min(2 * job.em, width - drawing.width) if look.flush_left else (width - drawing.width) / 2
        else:
            x, drawing = set_display(
                display.formula,
                job.type.body,
                width,
                number() if display.numbered else None,
                indent=2 * job.em if look.flush_left else None,
                number_left=look.number_left and not look.flush_left,
                more_numbers=number if display.numbered else None,
            )
        stack = Stack(job.column_width)
        stack.drawing("equation", drawing, left + x)
        gap = look.gap * job.em
        # TeX closes up under a short last line, and authors squeeze displays by hand.
        return Solid(stack, gap * job.rng.choice((0.2, 1, 1, 1, 1.3)), gap * job.rng.choice((0.6, 1, 1, 1)))

    def _item(self, item: Item) -> Run:
        job, look, style = self._job, self._job.look.lists, self._job.type.body
        x = min((look.indent + 1.6 * (item.depth - 1)) * job.em, job.column_width / 4)
        marker = style.face.width(item.marker, style.size)
        hang = max(marker + 0.4 * job.em, job.em if len(item.marker) == 1 else (0.4 + 0.4 * len(item.marker)) * job.em)
        lines = break_lines(
            item.text,
            style,
            job.column_width - x,
            job.align,
            indent=hang,
            hang=hang if self._items_hang else -x,
            hyphenate=job.look.body.hyphenated,
        )
        gap = 0 if self._compact_lists else look.gap * job.em
        lines = with_marker(lines, item.marker, 0, style)
        return Run("list-item", lines, style, gap, gap, x, unit=Unit(level=item.depth))

    def _reference(self, reference: Reference) -> Run:
        job, look, style, label = self._job, self._job.look.references, self._job.type.reference, reference.label
        breaker = partial(break_lines, reference.text, style, job.column_width, job.align, hyphenate=True)
        if label:
            width = style.face.width(label, style.size)
            lettered = job.look.body.citations == "alpha"
            widest = "[MMMM00]" if lettered else "[00]" if label[0] == "[" else "00."
            end = max(width, style.face.width(widest, style.size))
            hang = end + self._label_gap * style.size
            lines = with_marker(breaker(indent=hang, hang=hang), label, 0 if lettered else end - width, style)
        else:
            lines = breaker(hang=look.hang * job.em)
        # With neither a number nor a hanging indent, only space tells entries apart.
        gap = max(look.gap, 0 if label or look.hang > 0.6 else 0.5) * job.em
        return Run("reference", lines, style, gap, unit=Unit(label.strip("[].")))


def _with_drop_cap(text: Rich, style: TextStyle, breaker: partial[list[Line]]) -> list[Line] | None:
    first = text[0]
    if not isinstance(first, Span) or not first.text[:1].isalpha() or first.text[:1] in "JQ":
        return None
    size = style.size + style.leading / 0.68
    width = style.face.width(first.text[0], size) + 1.5
    lines = breaker([first._replace(text=first.text[1:]), *text[1:]], insets=[(width, 0)] * 2)
    if len(lines) < 4:
        return None
    cap = Text(0, style.leading, first.text[0], style.face.name, size, style.color)
    return [lines[0]._replace(marks=[cap, *lines[0].marks], left=0, text=cap.text + lines[0].text), *lines[1:]]


def _marked_line(lines: list[Line], mark: str) -> int:
    for index, line in enumerate(lines):
        if any(type(piece) is Text and piece.y < 0 and piece.text == mark for piece in line.marks):
            return index
    return 0
