"""Lays out a document page by page.

The page count is fixed beforehand. Each page draws its own floats and takes as much text as it has room for,
so nothing is typeset twice and nothing is left over.
"""

import math
from collections.abc import Iterator
from random import Random

from ddr.content.blocks import Block, Heading
from ddr.marks import Rect, Sheet
from ddr.page import Box
from ddr.style.look import Look
from ddr.style.settings import pick
from ddr.typeset import decoration
from ddr.typeset.column import Column
from ddr.typeset.contents import Entry, set_chapter, set_contents
from ddr.typeset.floats import FloatMaker
from ddr.typeset.flow import Flow
from ddr.typeset.front import FrontMatter
from ddr.typeset.galley import Galley
from ddr.typeset.job import Job
from ddr.typeset.notes import first_page_notes, sidebar_notes
from ddr.typeset.running import RunningLines
from ddr.typeset.stack import Stack

_MOST_FLOATS_OF_A_ROLE = 4
_FEWEST_PAGES_WITH_CONTENTS = 4


def typeset(rng: Random, look: Look) -> list[Sheet]:
    """Exactly `look.document.pages` sheets."""
    return _Document(Job(rng, look)).sheets()


def _poisson(rng: Random, mean: float) -> int:
    count, product = 0, rng.random()
    while product > math.exp(-mean) and count < _MOST_FLOATS_OF_A_ROLE:
        count, product = count + 1, product * rng.random()
    return count


class _Document:
    def __init__(self, job: Job) -> None:
        self._job, self._look = job, job.look.document
        self._floats = FloatMaker(job)
        galley = Galley(job, self._floats)
        self._front, self._flow = FrontMatter(job, galley, self._floats), Flow(job, galley, self._floats)
        self._running = RunningLines(job)
        self._watermark = job.rng.choice(("DRAFT", "PREPRINT", "For Peer Review", "CONFIDENTIAL"))
        self._lists: dict[str, list[Entry]] = {"Contents": [], "List of Figures and Tables": []}
        self._part, self._passages = "body", iter(list[list[Block]]())
        self._chapter_due = self._look.chapters > 0
        self._index, self._stop = 0, 1.0
        self._last_fill = min(job.rng.uniform(0.15, 1.5), 0.96)
        self._later_parts = self._plan_parts()

    def sheets(self) -> list[Sheet]:
        job, look = self._job, self._look
        contents = int(look.opening != "none") if look.contents and look.pages >= _FEWEST_PAGES_WITH_CONTENTS else None
        if not self._chapter_due or look.opening == "paper":
            self._passages = job.composer.body(
                None if look.opening == "none" or job.chance(0.08) else job.composer.heading(1, "Introduction")
            )
        sheets = []
        for self._index in range(look.pages):
            if self._index != contents:
                sheets.append(self._sheet(*self._page()))
        if contents is not None:  # last, when the page numbers are known
            self._index, block, page = contents, job.text_block(contents + 1), Stack(job.page_width)
            page.put(set_contents(job, self._lists, block.width, block.height), block.x0, block.y0)
            sheets.insert(contents, self._sheet(page, "contents"))
        return sheets

    def _plan_parts(self) -> list[tuple[float, str, Iterator[list[Block]]]]:
        """What follows the body, and where each part starts, counted in pages."""
        look, composer = self._look, self._job.composer
        end = look.pages - 1 + self._last_fill
        tail = end * (0.25 if look.appendix else 0.05 if look.biographies else 0)
        parts = [(end - tail - end * look.references, "references", composer.bibliography())] if look.references else []
        if tail:
            parts.append(
                (end - tail, "appendix", composer.appendix())
                if look.appendix
                else (end - tail, "references", composer.biographies())
            )
        return parts

    def _page(self) -> tuple[Stack, str]:
        job, look = self._job, self._look
        page, block = Stack(job.page_width), job.text_block(self._index + 1)
        left, top = job.column_left(block, 0), block.y0
        kind, first = "body", self._index == 0
        if first and look.opening == "cover":
            page.put(self._front.cover(block.width, block.height), block.x0, top)
            return page, "title"
        if first and look.opening == "paper":
            kind = "title"
            page.put(self._front.head(block.x1 - left, block.height), left, top)
            self._flow.waiting.extend(self._front.column_abstract())
        elif not first and job.chance(look.blank_pages):
            return page, "blank"
        elif self._chapter_due and not self._flow.waiting and self._part == "body":
            kind, self._chapter_due, heading = "chapter-opening", False, job.composer.heading(0)
            page.put(set_chapter(job, heading, block.x1 - left, block.height), left, top)
            self._flow.headings.append(heading)
            self._passages = job.composer.body(None)
        elif not first and self._part != "references" and job.chance(job.look.floats.float_pages):
            self._float_page(page, block)
            return page, self._part
        if kind != "body":
            top = page.height + job.rng.uniform(0.7, 3.5) * job.em
        self._text_page(page, block._replace(y0=top), kind)
        cited = sum(region.bounds.area * (1 if region.role == "reference" else -1) for region in page.regions)
        if kind == "body":
            kind = "references" if cited > 0 else "appendix" if self._part == "appendix" else "body"
        return page, kind if page.regions else "blank"

    def _draw_floats(self, kind: str) -> list[str]:
        job, look = self._job, self._job.look.floats
        rate = 0.1 if self._part == "references" else 1 if kind == "body" else 0.5
        means = {
            "figure": look.figures,
            "table": look.tables * (1 if kind == "body" else 0.3),
            "algorithm": look.algorithms * (1 if kind == "body" else 0.3),
        }
        roles = [role for role, mean in means.items() for _ in range(_poisson(job.rng, mean * rate))]
        job.rng.shuffle(roles)
        return roles

    def _float_page(self, page: Stack, block: Box) -> None:
        job, look = self._job, self._job.look.floats
        weights = {"figure": look.figures + 1e-9, "table": look.tables, "algorithm": look.algorithms}
        sideways = job.chance(look.sideways) and block.height > block.width
        width, height = (block.height, block.width) if sideways else (block.width, block.height)
        count, stack = 1 if sideways else job.rng.choice((1, 1, 1, 1, 2, 2, 3)), Stack(width)
        height *= job.rng.choice((1, 1, job.rng.uniform(0.35, 1)))
        for remaining in range(count, 0, -1):
            gap = look.gap * job.rng.uniform(1, 2)
            role = "table" if sideways and look.tables and job.chance(0.6) else pick(job.rng, weights)
            room = (height - stack.top(gap)) / remaining
            if role == "table" and count == 1 and job.chance(job.look.content.bare_tables * 2):
                stack.add(self._floats.unnumbered_table(width, room, fill=True))
            elif made := self._floats.make(role, width, room, fill=True):
                stack.add(made, gap=gap)
        if sideways:
            stack = stack.turned()
        page.put(
            stack,
            block.x0 + (block.width - stack.width) / 2,
            block.y0 + (block.height - stack.height) * job.rng.choice((0, 0.5)),
        )

    def _text_page(self, page: Stack, block: Box, kind: str) -> None:
        job, layout, look = self._job, self._job.look.page, self._job.look.floats
        self._stop = 1.0
        if self._index == self._look.pages - 1:
            self._stop = self._last_fill if kind == "body" else max(self._last_fill, 0.8)
            if layout.balanced and layout.columns > 1 and kind == "body":
                block, self._stop = block._replace(y1=block.y0 + block.height * max(self._stop, 0.3)), 0.95
        elif job.chance(self._look.chapters) or (kind != "title" and job.chance(self._look.short_pages)):
            self._stop = job.rng.uniform(0.1, 0.85)
            self._chapter_due = self._look.chapters > 0

        # Each float gets a place: a column, or None for all of them, and a position in it.
        places: dict[tuple[int | None, str], list[str]] = {}
        spans = layout.columns > 1 or job.sidebar > 0
        for role in self._draw_floats(kind):
            position, column = pick(job.rng, look.position), job.rng.randrange(layout.columns)
            if kind != "body":
                column = layout.columns - 1
                places.setdefault((column, position if column else "here"), []).append(role)
            elif spans and job.chance(look.wide * (0.3 if role == "algorithm" else 1)):
                places.setdefault((None, "bottom" if position == "bottom" else "top"), []).append(role)
            else:
                places.setdefault((column, position), []).append(role)

        block, wide_foot = self._edge_floats(
            page, block, places.get((None, "top"), []), places.get((None, "bottom"), [])
        )
        for index in range(layout.columns):
            left = job.column_left(block, index)
            if self._stop * layout.columns > index or self._flow.waiting:
                area = block._replace(x0=left, x1=left + job.column_width)
                self._column(
                    page, area, index, kind, {key: roles for (at, key), roles in places.items() if at == index}
                )
                if layout.column_rule and index:
                    page.decoration.append(Rect(left - layout.gutter / 2, block.y0, 0.4, max(block.height, 0)))
        if job.sidebar and (kind == "title" or job.chance(0.25)):
            notes = sidebar_notes(job, job.sidebar - 16, block.height * 0.7, 5 if kind == "title" else 1)
            page.put(notes, block.x0, block.y0 + (block.height - notes.height) * job.rng.random())
        page.put(wide_foot, block.x0, block.y1 + look.gap)

    def _edge_floats(self, page: Stack, area: Box, top: list[str], bottom: list[str]) -> tuple[Box, Stack]:
        """Places the top floats. Returns what is left for text, and the bottom floats, which go a gap below that."""
        gap = self._job.look.floats.gap
        stacks = []
        room = area.height
        for roles in (top, bottom):
            stack = Stack(area.width)
            for role in roles:
                if made := self._floats.make(role, area.width, room - stack.top(gap) - gap):
                    stack.add(made, gap=gap)
            stacks.append(stack)
            room -= stack.top(gap)
        page.put(stacks[0], area.x0, area.y0)
        return area._replace(y0=area.y0 + stacks[0].top(gap), y1=area.y1 - stacks[1].top(gap)), stacks[1]

    def _column(self, page: Stack, area: Box, index: int, kind: str, floats: dict[str, list[str]]) -> None:
        job, here = self._job, floats.get("here", [])
        # A bottom float is numbered before the text is poured, so none may stand in the text above it.
        bottom = floats["bottom"] + here if "bottom" in floats else []
        text_area, foot = self._edge_floats(page, area, floats.get("top", []), bottom)
        if text_area.height > 2.5 * job.type.body.leading:
            column = Column(job, page, area.x0, text_area.y0, text_area.y1)
            if kind == "title" and index == 0 and not job.sidebar:
                notes = first_page_notes(job, text_area.height * 0.6 - 15)
                if notes.height:
                    column.add_note(notes)
            self._flow.fill(column, [] if bottom else here, lambda filling: self._next_passage(filling, index, area))
            column.finish()
        page.put(foot, area.x0, text_area.y1 + job.look.floats.gap)

    def _next_passage(self, column: Column, index: int, area: Box) -> list[Block]:
        filled = (index + (column.y - area.y0) / area.height) / self._job.look.page.columns
        if filled >= self._stop and column.y > column.top:
            return []
        if self._later_parts and self._index + filled >= max(self._later_parts[0][0], 0.7):
            _, self._part, self._passages = self._later_parts.pop(0)
        return next(self._passages, [])

    def _sheet(self, page: Stack, kind: str) -> Sheet:
        job, layout, block = self._job, self._job.look.page, self._job.text_block(self._index + 1)
        self._record_entries()
        if kind != "blank" and not (kind == "title" and self._look.opening == "cover"):
            self._running.set(page, block, self._index, opening=kind in ("title", "chapter-opening"))
        # A watermark would pass for the shading of a table or figure.
        if layout.watermark and not any(region.shaded for region in page.regions):
            page.decoration[:0] = decoration.watermark(job, self._watermark)
        if layout.line_numbers:
            page.decoration += decoration.line_numbers(job, block, self._index)
        elif layout.stamp and self._index == 0:
            page.decoration += decoration.stamp(job, block)
        return Sheet(job.page_width, job.page_height, kind, page.regions, page.decoration)

    def _record_entries(self) -> None:
        number = self._running.number(self._index)
        headings: list[Heading] = self._flow.headings
        contents, floats = self._lists.values()
        contents += [Entry(heading.level, heading.number, heading.text, number) for heading in headings]
        floats += [Entry(1, name, text, number) for name, text in self._floats.captions]
        headings.clear()
        self._floats.captions.clear()
