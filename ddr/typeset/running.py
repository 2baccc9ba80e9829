"""Running heads and feet. Each run of text in a margin is a region of its own."""

from ddr.content.text import Span
from ddr.marks import Group
from ddr.page import Box
from ddr.style.typography import cased
from ddr.typeset.decoration import emblem
from ddr.typeset.job import Job
from ddr.typeset.lines import Align, break_lines
from ddr.typeset.stack import Stack

_PAPER_EDGE = 9.0
_LEAST_GAP = 5.0
_SMALLEST_EMBLEM = 18.0

_Slots = list[tuple[list[str], Align, float]]
"""For each run: its lines, where it stands and its greatest share of the width."""


class RunningLines:
    def __init__(self, job: Job) -> None:
        self._job = job
        writer, authors = job.composer.writer, job.composer.authors
        self._venue, self._doi = writer.venue_line(), writer.doi()
        imprint = f"{authors[0].place}, {writer.date()}. © {authors[-1].institution}"
        self._proceedings = [self._venue, job.rng.choice((imprint, imprint, self._doi))]
        self._short = authors[0].name + (" et al." if authors[1:] else "")
        self._first_number = 1 if job.chance(0.5) else job.rng.randint(2, 3000)
        self._number_form = job.rng.choice(
            ("{}",) * 8 + ("Page {}", "– {} –", f"Page {{}} of {self._first_number + 11}")
        )
        self._alternates = job.chance(0.6)
        self._emblem_size = min(job.look.page.margin_top - 2 * _PAPER_EDGE - _LEAST_GAP, job.rng.uniform(24, 52))
        fits = job.look.running.emblem and self._emblem_size > _SMALLEST_EMBLEM
        self._emblem = emblem(job, self._emblem_size) if fits else None
        self._emblem_places = job.rng.sample((0, 0.5, 1), 3)

    def number(self, page_index: int) -> int:
        return self._first_number + page_index

    def set(self, page: Stack, block: Box, page_index: int, opening: bool) -> None:
        job, look = self._job, self._job.look.running
        header, footer = (look.first_header, look.first_footer) if opening else (look.header, look.footer)
        head = self._line("page-header", header, block.width, page_index, block.y0)
        if head.height:
            if look.ruled and block.y0 - head.height > _PAPER_EDGE + _LEAST_GAP + 5:
                head.rule(3)
            before = len(page.regions)
            page.put(head, block.x0, max(block.y0 - look.gap - head.height, _PAPER_EDGE))
            page.regions = page.regions[before:] + page.regions[:before]
        self._set_emblem(page, block)
        margin = job.page_height - block.y1
        foot, text = Stack(block.width), self._line("page-footer", footer, block.width, page_index, margin - 5)
        if look.ruled and text.height and footer not in ("number", "outer-number", "proceedings"):
            foot.rule(0)
        foot.add(text, gap=3)
        page.put(foot, block.x0, block.y1 + min(look.gap, margin - _PAPER_EDGE - foot.height))

    def _set_emblem(self, page: Stack, block: Box) -> None:
        size = self._emblem_size
        for place in self._emblem_places:
            x, y = block.x0 + (block.width - size) * place, block.y0 - _PAPER_EDGE - size
            room = Box(x, y, x + size, y + size).grown(_LEAST_GAP)
            if self._emblem and not any(region.bounds.intersection(room).area for region in page.regions):
                page.decoration.append(Group(x, y, [self._emblem]))
                return

    def _line(self, role: str, layout: str, width: float, page_index: int, margin: float) -> Stack:
        style, shape = self._job.type.running, self._job.look.running.shape
        limit = margin - _PAPER_EDGE - _LEAST_GAP
        row = Stack(width, limit)
        number = self._number_form.format(self.number(page_index))
        if layout == "proceedings":
            row.text(role, [Span(number)], self._job.type.body, "center")
            style = self._job.type.small._replace(italic=True)
        top = row.top(5)
        for texts, align, share in self._slots(layout, number, page_index):
            cell = Stack(width * share, limit - top)
            # A line that is too long is cut short, as editors do.
            lines = [break_lines([Span(cased(text, shape))], style, cell.width, align)[0] for text in texts]
            cell.lines(role, lines, style)
            if cell.height:
                x = (width - cell.width) * {"left": 0, "center": 0.5}.get(align, 1)
                if layout == "corner" and texts != [number]:  # beside the number
                    x += min(style.face.width(number, style.size) + 2 * style.size, width * 0.24) * (
                        1 if align == "left" else -1
                    )
                row.put(cell, x, top + max(0.72 * style.size - lines[0].extent()[0], 0))
        row.regions.sort(key=lambda region: (region.bounds.y0 >= top, region.bounds.x0))
        return row

    def _slots(self, layout: str, number: str, page_index: int) -> _Slots:
        verso = self._alternates and page_index % 2 == 1
        outer: Align = "left" if verso else "right"
        inner: Align = "right" if verso else "left"
        title = self._short if verso else self._job.composer.title
        slots: dict[str, _Slots] = {
            "number": [([number], "center", 1)],
            "outer-number": [([number], outer, 1)],
            "title": [([self._job.composer.title], "center", 0.9)],
            "title-and-number": [([title], "center", 0.62), ([number], outer, 0.16)],
            "outer-title": [([self._venue if verso else title], inner, 0.78), ([number], outer, 0.18)],
            "split": [([title], inner, 0.46), ([self._venue], outer, 0.46)],
            "corner": [([title if verso else self._venue], outer, 0.75), ([number], outer, 0.16)],
            "two-lines": [([self._venue, self._doi], "left", 0.72), ([number], "right", 0.2)],
            "proceedings": [(self._proceedings, "center", 1)],
        }
        return slots.get(layout, [])
