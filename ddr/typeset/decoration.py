"""Marks that belong to no region: logos, ornaments, stamps, watermarks and line numbers."""

from ddr.content import words
from ddr.content.figures import draw_figure
from ddr.marks import BLACK, WHITE, Ellipse, Group, Mark, Path, Rect, Segments, Text
from ddr.page import Box
from ddr.style.fonts import get_face
from ddr.typeset.job import Job
from ddr.typeset.stack import Stack

_WATERMARK_GREY = 0xE6E6E6  # too pale to be ink
_STAMP_MARGIN = 38
_LINE_NUMBER_MARGIN = 34


def masthead(job: Job, width: float) -> Stack:
    """A publisher's logo, sometimes over a band of colour."""
    rng, color, stack = job.rng, job.type.accent or 0x444444, Stack(width)
    size, face = rng.uniform(18, 38), get_face(job.type.derive("sans", 1).family, bold=True)
    name = words.term(rng).capitalize()[:10]
    emblem: Mark = rng.choice((
        Ellipse(size / 2, size / 2, size / 2, size / 2, color),
        Rect(0, 0, size, size, color, radius=rng.choice((0, 5))),
        Path([0, size, size / 2, 0, size, size], None, fill=color),
    ))  # fmt: skip
    logo = [emblem, Text(size * 0.33, size * 0.78, name[0], face.name, size / 2, WHITE)]
    logo.append(Text(size + 4, size * 0.7, name, face.name, size / 2, color))
    logo_width = size + 4 + face.width(name, size / 2)
    if job.chance(0.3):  # the name alone, in the journal's own lettering
        face = get_face(job.type.derive(rng.choice(("sans", "body")), 1).family, job.chance(0.5), job.chance(0.3))
        logo, logo_width = [Text(0, size * 0.72, name, face.name, size * 0.7, color)], face.width(name, size * 0.7)
    stack.decoration.append(Group(rng.choice((0, max(width - logo_width, 0))), 0, logo))
    stack.height = size
    if job.chance(0.6):
        stack.rule(rng.uniform(4, 14), rng.choice((0.6, 2, 6, 16)), color=color)
    return stack


def emblem(job: Job, size: float) -> Mark:
    """A seal or crest, `size` each way."""
    rng, color, half = job.rng, job.type.accent or 0x444444, size / 2
    if job.chance(0.5):
        picture = draw_figure(rng, 60, 60, job.type.caption, {"photo": 1}, job.look.document.monochrome)
        return Group(0, 0, picture.marks, size / 60, size / 60)
    bands = (half, color), (half * 0.8, WHITE), (half * rng.uniform(0.1, 0.7), color)
    rings = [Ellipse(half, half, radius, radius, fill) for radius, fill in bands]
    face = get_face(job.type.body.family, bold=True)
    return Group(0, 0, [*rings, Text(size * 0.33, size * 0.66, words.term(rng)[0].upper(), face.name, half, BLACK)])


def ornament(width: float) -> Stack:
    """A rule with a diamond at its middle."""
    stack, middle = Stack(width), width / 2
    stack.decoration += [
        Segments([middle - width / 5, 4, middle - 12, 4, middle + 12, 4, middle + width / 5, 4]),
        Path([middle - 4, 4, middle, 0, middle + 4, 4, middle, 8], None, fill=BLACK),
    ]
    stack.height = 8
    return stack


def stamp(job: Job, block: Box) -> list[Mark]:
    if block.x0 < _STAMP_MARGIN:
        return []
    writer, rng = job.composer.writer, job.rng
    archive = (
        f"arXiv:{rng.randint(1001, 2412)}.{rng.randint(10000, 19999)}v{rng.randint(1, 4)}  [cs.LG]  {writer.date()}"
    )
    text, size, color = (archive, 19, 0x808080) if job.chance(0.7) else (f"Downloaded on {writer.date()}", 8, BLACK)
    face = get_face("times")
    y = (job.page_height + face.width(text, size)) / 2
    return [Group(min(block.x0 - 14, 34), y, [Text(0, 0, text, face.name, size, color)], angle=90)]


def watermark(job: Job, word: str) -> list[Mark]:
    face = get_face("helvetica", bold=True)
    size = min(job.page_width, job.page_height) * 0.8 / face.width(word, 1)
    text = Text(-face.width(word, size) / 2, size / 3, word, face.name, size, _WATERMARK_GREY)
    return [Group(job.page_width / 2, job.page_height / 2, [text], angle=45)]


def line_numbers(job: Job, block: Box, page_index: int) -> list[Mark]:
    if block.x0 < _LINE_NUMBER_MARGIN:
        return []
    leading, face = job.type.body.leading, get_face("helvetica")
    count = int(block.height / leading)
    return [
        Text(
            block.x0 - 26,
            block.y0 + (row + 0.7) * leading,
            f"{(page_index * count + row) % 1000:03d}",
            face.name,
            7,
            0x777777,
        )
        for row in range(count)
    ]
