"""Builds floats: a figure, table or algorithm with its caption, sized to the room that there is."""

from ddr.content.text import Dress, Rich, Span
from ddr.marks import BLACK, Drawing, Unit
from ddr.typeset.bodies import NARROWEST_TEXT_BODY, SMALLEST_BODY, Bodies
from ddr.typeset.job import Job
from ddr.typeset.lines import break_lines
from ddr.typeset.stack import CLEARANCE, Stack
from ddr.typeset.tableruns import TableRuns

_ROOM_FOR_TWO = 300.0
_SEPARATORS = {":": ": ", ".": ". ", "space": "\u00a0\u00a0 ", "dash": " – ", "bar": " | "}
_DRESSES: dict[str, Dress] = {"bold": "bold", "italic": "italic", "small-caps": "small-caps"}


class FloatMaker:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._bodies = Bodies(job)
        self._flush_left = job.look.captions.align == "left" and job.chance(0.5)
        self._runs = TableRuns(job, self._bodies, self._flush_left)
        self._padding = job.rng.uniform(4, 9)
        self._tight = job.chance(0.3)  # LaTeX leaves no space under a caption unless told to
        self.captions: list[tuple[str, str]] = []
        """The name and first line of each caption so far, for a list of figures."""

    def make(self, role: str, width: float, room: float, *, fill: bool = False) -> Stack | None:
        """A float no taller than `room`, if one fits. It has taken its number, so the caller must place it."""
        job, look = self._job, self._job.look.floats
        if width > _ROOM_FOR_TWO and role != "algorithm" and not fill and job.chance(look.pairs):
            return self._pair(role, width, room)
        if width > _ROOM_FOR_TWO and role != "algorithm" and job.chance(look.side_captions):
            return self._beside(role, width, room, fill)
        if role == "figure" and look.framed:
            inner = self.single(role, width - 2 * self._padding, room - 2 * self._padding - 1, fill)
            return inner.framed(self._padding, None, job.type.accent or BLACK, 3) if inner else None
        return self.single(role, width, room, fill)

    def bare(self, role: str, width: float) -> Stack:
        job, stack = self._job, Stack(width)
        if role == "table":
            return self.unnumbered_table(width, job.text_block(1).height * job.rng.choice((0.05, 0.1, 0.25, 0.6)))
        indent = job.rng.choice((0, job.em))
        height = min(18 + job.rng.expovariate(1 / 45), job.page_height / 4)
        stack.drawing(role, self._bodies.listing(width - indent, height), indent)
        return stack

    def unnumbered_table(self, width: float, room: float, *, fill: bool = False) -> Stack:
        job, runs = self._job, self._runs
        if job.chance(job.look.floats.table_series) and (series := runs.series(width, room)):
            return series
        title = runs.title() if job.chance(0.3) else None
        room = max(room - (2.5 * job.em if title else 0), SMALLEST_BODY)
        return runs.titled(self._bodies.draw("table", width, room, fill), width, title)

    def single(self, role: str, width: float, room: float, fill: bool = False) -> Stack | None:
        job, look = self._job, self._job.look.captions
        if room < SMALLEST_BODY or (role != "figure" and width < NARROWEST_TEXT_BODY):
            return None
        stack = Stack(width)
        if role == "algorithm" and job.chance(0.8):
            narrowed = width * (job.rng.uniform(0.7, 1) if width > _ROOM_FOR_TWO and job.chance(0.3) else 1)
            name = job.composer.numbering.float_name(role)
            stack.drawing(role, self._bodies.algorithm(narrowed, room, name, fill), (width - narrowed) / 2)
            stack.belongs_to(Unit(name))
            job.composer.float_placed(role)
            return stack
        counter = "listing" if role == "algorithm" else role
        caption, notes = self._caption(counter, width, room / 2), self._notes(role, width, room / 5)
        above = look.figure_above if role == "figure" else look.table_above != job.chance(0.06)
        gap = look.gap * job.rng.uniform(0.6, 1.3) * (0.65 if above else 1)
        tight = role == "table" and self._tight and (above or job.chance(0.4))
        gap = CLEARANCE if tight else max(gap, 2)
        room -= caption.height + gap + notes.height + 5
        if room < SMALLEST_BODY or not caption.height:
            return None
        body = self._body(role, width, room, fill, nearest=0 if above else -1)
        if len(body.regions) > 1:  # a title of the series may come next to the caption
            gap = max(gap, 4)
        if above:
            stack.add(caption)
        stack.add(body, gap=gap)
        beneath = [(notes, job.rng.uniform(2.5, 5))] + [(caption, gap)] * (not above)
        for part, space in beneath[:: job.rng.choice((1, -1))]:
            stack.add(part, gap=space)
        self._placed(counter, caption, stack)
        return stack

    def _body(self, role: str, width: float, room: float, fill: bool, nearest: int) -> Stack:
        """Of a series of tables, only the one `nearest` to the caption is left free to take the caption's name."""
        job = self._job
        if role == "table" and job.chance(job.look.floats.table_series) and (series := self._runs.series(width, room)):
            for region in series.regions:
                region.unit = region.unit or Unit()
            named = [region for region in series.regions if region.role == "table"][nearest].unit
            for region in series.regions:
                region.unit = None if region.unit is named else region.unit
            return series
        body, drawing = Stack(width), self._bodies.draw(role, width, room, fill)
        body.drawing(role, drawing, self._body_x(drawing, width))
        return body

    def _placed(self, counter: str, caption: Stack, whole: Stack) -> None:
        name = self._job.composer.numbering.float_name(counter)
        whole.belongs_to(Unit(name))
        text = caption.regions[0].text.replace("\n", " ").split("$")[0]
        self.captions.append((name, " ".join(text[len(name) + 1 :].split()[:10]).lstrip("–| ")))
        self._job.composer.float_placed(counter)

    def _pair(self, role: str, width: float, room: float) -> Stack | None:
        rng = self._job.rng
        gutter = rng.choice((6.5, 6.5, rng.uniform(7, 26), rng.uniform(7, 26)))
        first_width = (width - gutter) * rng.choice((0.5, 0.5, rng.uniform(0.38, 0.62)))
        first = self.single(role, first_width, room)
        if first is None:
            return None
        other = rng.choice(
            (
                role,
                role,
                role,
                "figure" if self._job.look.floats.figures else role,
                "table" if self._job.look.floats.tables else role,
            )
        )
        second = self.single(other, width - gutter - first_width, min(room, first.height * 1.15), fill=True)
        stack, level = Stack(width), rng.choice((0, 0.5, 1))
        height = max(first.height, second.height if second else 0)
        stack.put(first, 0 if second else (width - first_width) / 2, (height - first.height) * level)
        if second:
            stack.put(second, first_width + gutter, (height - second.height) * level)
        return stack

    def _beside(self, role: str, width: float, room: float, fill: bool) -> Stack | None:
        rng, gutter = self._job.rng, 12
        caption = self._caption(role, width * rng.uniform(0.24, 0.36), room, beside=True)
        if room < SMALLEST_BODY or not caption.height:
            return None
        body, stack = Stack(width - caption.width - gutter), Stack(width)
        drawing = self._bodies.draw(role, body.width, room, fill)
        body.drawing(role, drawing, (body.width - drawing.width) / 2)
        caption_first = rng.random() < 0.6
        stack.put(body, caption.width + gutter if caption_first else 0, 0)
        stack.put(
            caption,
            0 if caption_first else body.width + gutter,
            max(body.height - caption.height, 0) * rng.choice((0, 0, 1)),
        )
        self._placed(role, caption, stack)
        return stack

    def _body_x(self, drawing: Drawing, width: float) -> float:
        return 0 if self._flush_left else (width - drawing.width) / 2

    def _caption(self, counter: str, width: float, limit: float, *, beside: bool = False) -> Stack:
        job, look, style = self._job, self._job.look.captions, self._job.type.caption
        name, text = job.composer.numbering.float_name(counter), job.composer.caption(counter)
        stack, inset = Stack(width, limit), 0 if beside else look.inset * width
        if counter == "table" and look.table_label_line and not beside:
            centred = look.align != "left"
            style = style._replace(small_caps=centred and job.look.headings.numbering == "I.")
            label = Span(name.upper() if centred else name, _DRESSES.get(look.label_shape, "plain"))
            lines = [
                line
                for part in ([label], text)
                for line in break_lines(list(part), style, width - 2 * inset, "center" if centred else "left")
            ]
        else:
            rich: Rich = [Span(name + _SEPARATORS[look.separator], _DRESSES.get(look.label_shape, "plain")), *text]
            align = "left" if beside else "center" if look.align == "center" else job.align
            lines = break_lines(rich, style, width - 2 * inset, align, hyphenate=align == "justify")
            if len(lines) == 1 and look.align == "short-center":
                inset = (width - lines[0].right) / 2
        stack.lines("caption", lines, style, x=inset)
        return stack

    def _notes(self, role: str, width: float, limit: float) -> Stack:
        job, stack = self._job, Stack(width, limit)
        if role == "table" and job.chance(job.look.floats.table_notes):
            style = job.type.small._replace(family=job.type.table.family)
            stack.text("body-text", job.composer.writer.table_note(), style)
        return stack
