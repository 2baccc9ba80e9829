"""Tables that have no number of their own: one in the run of the text, or several that follow one another."""

from ddr.content.numbering import letter
from ddr.content.text import Span
from ddr.marks import Drawing, Unit
from ddr.typeset.bodies import SMALLEST_BODY, Bodies
from ddr.typeset.job import Job
from ddr.typeset.lines import Align, break_lines
from ddr.typeset.stack import CLEARANCE, Stack


class TableRuns:
    def __init__(self, job: Job, bodies: Bodies, flush_left: bool) -> None:
        self._job, self._bodies, self._flush_left = job, bodies, flush_left

    def titled(self, drawing: Drawing, width: float, title: str | None, above: bool = True) -> Stack:
        """A table, and a line of title if one is given."""
        job, stack = self._job, Stack(width)
        style = job.type.caption._replace(bold=job.chance(0.5) and above, italic=False)
        align: Align = "left" if self._flush_left or (above and drawing.width > width - 1) else "center"
        lines = break_lines([Span(title)], style, width, align)[:1] if title else []
        gap = job.rng.choice((CLEARANCE, job.rng.uniform(2, 9)))
        if above:
            stack.lines("caption", lines, style)
        stack.drawing("table", drawing, 0 if self._flush_left else (width - drawing.width) / 2, gap)
        if not above:
            stack.lines("caption", lines, style, gap + 1)
        if title:
            stack.belongs_to(Unit())
        return stack

    def title(self) -> str:
        text = self._job.composer.writer.sub_caption(self._job.rng.randint(2, 7))
        return text.upper() if self._job.chance(0.2) else text

    def series(self, width: float, room: float) -> Stack | None:
        """Two to five tables, one under another, if they fit. Each has a box, since each has its own head and rules."""
        job, rng = self._job, self._job.rng
        naming, above = rng.choice(("none", "none", "letters", "titles")), job.chance(0.6)
        gap = job.em * rng.choice((rng.uniform(0.35, 1.2), rng.uniform(1, 3)))
        between = gap + (0 if naming == "none" else 10 + 1.6 * job.type.caption.size)
        count = min(rng.choice((2, 2, 3, 3, 4, 5)), int(room / (SMALLEST_BODY + between)))
        if count < 2:
            return None
        height = min(room / count - between, rng.choice((45, 70, 110, 300)))
        stack = Stack(width, room)
        for number, drawing in enumerate(self._bodies.tables(width, height, count, spaced=gap > 1.2 * job.em), 1):
            title = {"letters": f"({letter(number).lower()}) {self.title()}", "titles": self.title()}.get(naming)
            stack.add(self.titled(drawing, width, title, above or naming == "titles"), gap=gap)
        return stack
