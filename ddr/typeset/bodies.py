"""What a float holds, without its caption."""

from dataclasses import replace

from ddr.content import words
from ddr.content.figures import draw_figure
from ddr.content.figures.panels import joined
from ddr.content.numbering import letter
from ddr.content.pictures import PicturePicker
from ddr.content.text import Span
from ddr.marks import Drawing, Group, Rect
from ddr.style.settings import pick
from ddr.typeset.algorithms import draw_algorithm, draw_listing
from ddr.typeset.job import Job
from ddr.typeset.lines import break_lines, stack_lines
from ddr.typeset.tabledress import TableDress, sample_dress
from ddr.typeset.tables import draw_tables

SMALLEST_BODY = 34.0
NARROWEST_TEXT_BODY = 100.0
_SMALLEST_PART = 62.0


def _scaled(drawing: Drawing, scale: float) -> Drawing:
    marks = [Group(0, 0, drawing.marks, scale, scale)]
    return drawing._replace(marks=marks, width=drawing.width * scale, height=drawing.height * scale)


class Bodies:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._dress = pick(job.rng, job.look.floats.table_dress)
        self._labels = job.type.caption._replace(bold=False, italic=False)
        self._pictures = PicturePicker(job.rng, job.look)
        self._parts = 0

    def draw(self, role: str, width: float, room: float, fill: bool = False) -> Drawing:
        """No larger than `width` by `room`; with `fill`, nearly that tall."""
        if picture := self._pictures.pick(role, width, room, fill):
            return picture
        job, height = self._job, self._height(role, width, room, fill)
        self._parts = 0
        if role == "algorithm":
            return self.listing(width, height)
        if role == "table":
            divided = height > 80 and width > 3 * NARROWEST_TEXT_BODY and job.chance(0.025)
            return self._sub_tables(width, height) if divided else self.table(width, height)
        # A float that is captioned "Figure" is a figure, whatever it holds.
        draw = 1.0 if job.look.floats.figure_kinds or width < NARROWEST_TEXT_BODY else job.rng.random()
        if draw < 0.022:
            return self.listing(width, height)
        if draw < 0.035:
            return self.algorithm(width, height, None, fill=True)
        if draw < 0.037:
            return self.table(width, height)
        if draw < (0.55 if height > 260 else 0.22):
            return self._collage(width, height)
        if draw > 0.93 and not fill:
            return self._figure(min(width, job.rng.uniform(50, 120)), min(height, job.rng.uniform(36, 80)))
        return self._figure(max(width * (1 if job.chance(0.45) else job.rng.uniform(0.45, 1)), min(width, 60)), height)

    def algorithm(self, width: float, room: float, name: str | None, fill: bool) -> Drawing:
        job = self._job
        if name and (picture := self._pictures.pick("algorithm", width, room)):
            return picture
        style = job.type.table._replace(family=job.type.body.family)
        return draw_algorithm(
            job.rng, job.composer.notation, style, width, self._height("algorithm", width, room, fill), name
        )

    def listing(self, width: float, height: float) -> Drawing:
        return draw_listing(self._job.rng, self._job.type.table, width, height)

    def _height(self, role: str, width: float, room: float, fill: bool) -> float:
        rng = self._job.rng
        if fill:
            return max(room * rng.uniform(0.75, 1), SMALLEST_BODY)
        typical = {"figure": 85 + width * 0.19, "table": 62 + width * 0.14, "algorithm": 150}[role]
        height = room * rng.uniform(0.4, 0.9) if rng.random() < 0.12 else typical * rng.lognormvariate(0, 0.52)
        return min(max(height, SMALLEST_BODY), room)

    def table(self, width: float, height: float, dress: str | None = None) -> Drawing:
        return self._tables(width, height, 1, self._dressed(dress))[0]

    def tables(self, width: float, height: float, count: int, *, spaced: bool) -> list[Drawing]:
        """Tables of one dress. Rules close each, or if they are `spaced` a repeated head may be all that parts them."""
        dress, alike = self._dressed(), self._job.chance(0.6)
        if not (dress.top and dress.bottom) and not (spaced and alike and dress.under_head):
            dress = self._dressed("grid")
        if alike:
            return self._tables(width, height, count, dress)
        heights = [height * self._job.rng.uniform(0.75, 1) for _ in range(count)]
        return [self._tables(width, each, 1, replace(dress))[0] for each in heights]

    def _dressed(self, name: str | None = None) -> TableDress:
        job = self._job
        name = name or (self._dress if job.chance(0.7) else pick(job.rng, job.look.floats.table_dress))
        return sample_dress(job.rng, name, job.type.accent)

    def _tables(self, width: float, height: float, count: int, dress: TableDress) -> list[Drawing]:
        job, style = self._job, self._job.type.table
        stretch = job.chance(job.look.floats.table_stretch)
        if job.chance(0.18):  # authors shrink tables to fit
            style = style.resized(max(round(style.size * job.rng.uniform(0.6, 0.9)), 5))
        elif width > 300 and height > 120 and job.chance(0.12):  # or blow them up
            style = style.resized(round(style.size * job.rng.uniform(1.15, 1.9)))
        if not stretch and job.chance(0.25):
            width = max(width * job.rng.uniform(0.3, 0.7), NARROWEST_TEXT_BODY)
        return draw_tables(job.rng, job.composer.notation, style, width, height, dress, count, stretch)

    def _sub_tables(self, width: float, height: float) -> Drawing:
        """Two side by side, with sub-captions."""
        parts, above, width = [], self._job.chance(0.5), (width - 14) / 2
        for _ in range(2):
            label = self._label(width, 1)
            table = self.table(width, height - label.height - 4, self._dress)
            parts.append(joined([label, table] if above else [table, label], 4, across=False))
        return joined(parts, 14, across=True)

    def _figure(self, width: float, height: float) -> Drawing:
        job = self._job
        # Figures are drawn elsewhere and scaled to fit, so their type may be tiny or large.
        scale = job.rng.choice((0.6, 0.75, 1.3, 1.6)) if min(width, height) > 80 and job.chance(0.22) else 1
        kinds, grey = job.look.floats.figure_kinds or None, job.look.document.monochrome
        drawing = draw_figure(job.rng, width / scale, height / scale, self._labels, kinds, grey)
        return drawing if scale == 1 else _scaled(drawing, scale)

    def _collage(self, width: float, height: float) -> Drawing:
        """Rows of unlike parts: figures, tables, code and passages of text, often each with a sub-caption."""
        rng = self._job.rng
        rows, gap = max(1, min(int(height / rng.uniform(75, 190)), 4)), rng.uniform(3, 20)
        label_lines, across = rng.choice((0, 0, 0, 1, 1, 1, 2, 3)), rng.choice((1, 2, 2, 3))
        width *= rng.choice((1, 1, rng.uniform(0.6, 1))) if width > 300 else 1
        drawn = []
        for _ in range(rows):
            count = across if rng.random() < 0.7 else rng.randint(1, 3)
            count = max(1, min(max(count, 3 - rows), int(width / (_SMALLEST_PART * 1.4))))
            shares = [rng.choice((1, 1, 1.4)) for _ in range(count)]
            room = (width - gap * (count - 1)) / sum(shares), (height - gap * (rows - 1)) / rows
            wordy = count * rows > 1
            parts = [self._part(room[0] * share, room[1], label_lines, wordy) for share in shares]
            drawn.append(joined(parts, gap, across=True, align=rng.choice((0, 0.5, 1))))
        return joined(drawn, gap, across=False)

    def _part(self, width: float, height: float, label_lines: int, wordy: bool) -> Drawing:
        rng = self._job.rng
        label = self._label(width, label_lines if height > _SMALLEST_PART + 25 else 0)
        gap = rng.uniform(2, 8) if label.marks else 0
        height -= label.height + gap
        draw = rng.random() if wordy and width >= NARROWEST_TEXT_BODY and height >= SMALLEST_BODY else 1
        if draw < 0.025:
            part = self.table(width, height * rng.uniform(0.7, 1))
        elif draw < 0.07:
            part = self.listing(width, height)
        elif draw < 0.13:
            part = self._passage(width, height)
        else:
            part = self._figure(width, height)
        return joined([part, label], gap, across=False)

    def _label(self, width: float, most_lines: int) -> Drawing:
        """A sub-caption."""
        rng, style, writer = self._job.rng, self._labels, self._job.composer.writer
        self._parts += 1
        count = int(most_lines * width / style.size / 3.4 * rng.uniform(0.3, 1)) + 1
        text = f"({letter(self._parts).lower()}) {writer.sub_caption(count)}"
        lines = break_lines([Span(text)], style, width - 4, "center" if most_lines < 2 else self._job.align)[
            :most_lines
        ]
        if most_lines == 1:
            lines = break_lines([Span(lines[0].text)], style, width)
        return stack_lines(lines, style, max((line.right for line in lines), default=0))

    def _passage(self, width: float, height: float) -> Drawing:
        """Sample text in a tinted or outlined box."""
        job, rng = self._job, self._job.rng
        style = job.type.derive(rng.choice(("sans", "body")), 1).resized(rng.choice((6, 7, 8)))
        count = int((height - 12) / style.leading)
        lines = break_lines(
            [Span(words.phrase(rng, int(count * width / style.size / 3)).capitalize())], style, width - 12
        )
        text = stack_lines(lines[:count], style, width - 12)
        fill = rng.choice((None, 0xE6E6E6) if job.type.accent is None else (None, 0xFFF2CC, 0xDEEBF7, 0xE2F0D9))
        box = Rect(0.5, 0.5, width - 1, text.height + 9, fill, 0x555555, 0.6, rng.choice((0, 4)))
        return Drawing([box, Group(6, 5, text.marks)], width, text.height + 10)
