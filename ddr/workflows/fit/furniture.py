"""Observes what stands round the text: front matter, floats with their captions, and running heads."""

import re
from collections.abc import Iterator

from ddr.page import FLOATS, Box
from ddr.workflows.fit.frame import RUNNING, Frame
from ddr.workflows.fit.habits import Observations, is_centred, neighbours, type_of
from ddr.workflows.fit.reading import Block, Leaf

_CAPTION = re.compile(r"(Figure|Fig\.|FIGURE|FIG\.)\s*\d+(?:\.\d+)*\s*([:.|–—]?)")
_SEPARATORS = {"": "space", "|": "bar", "–": "dash", "—": "dash"}
_TABLE_LABEL = re.compile(r"table\s*[\dIVX.]+(.*)", re.IGNORECASE)
_KEYWORDS = re.compile(r"index terms|key ?words", re.IGNORECASE)
_PAGE_NUMBER = re.compile(r"\W*(page )?(\d+|[ivx]+)( of \d+)?\W*", re.IGNORECASE)
_FARTHEST_CAPTION = 45
_SHORT_CAPTION = 25
"""In fewer letters, the label's font could outnumber the text's."""
_MOST_LINES_ON_A_COVER = 9


def front_matter(leaf: Leaf, frame: Frame) -> Observations:
    if leaf.number > 1 or not leaf.of("title"):
        return
    title = max(leaf.of("title"), key=lambda block: block.size)
    text = sum(len(block.lines) for block in leaf.of("body-text", "abstract"))
    cover = text < _MOST_LINES_ON_A_COVER
    yield "document.opening", "cover" if cover else "paper"
    yield from type_of("title", title, frame)
    block = frame.text_block(leaf)
    off_centre = max(abs(line.box.x0 + line.box.x1 - block.x0 - block.x1) / 2 for line in title.lines)
    yield "title.align", "center" if off_centre < 1.5 * frame.size else "left"
    if cover:
        return
    yield "title.drop", title.box.y0 - frame.top
    for authors in leaf.of("author")[:1]:
        yield "title.gap", authors.box.y0 - title.box.y1
        yield from type_of("authors", Block("author", authors.box, authors.lines[:1]), frame)
        for layout in ("grid", "block") if authors.lines[1:] else ("line",):
            yield "authors.layout", layout
    notes = leaf.of("footnote")
    yield "footnotes.first_page", len(notes)
    if any(note.font for note in notes):
        yield "footnotes.bullets", 2 * sum(bool(note.font and note.font.italic) for note in notes) > len(notes)
    if abstracts := leaf.of("abstract"):
        abstract = max(abstracts, key=lambda block: block.box.area)
        yield "title.teaser", any(figure.box.y1 < abstract.box.y0 for figure in leaf.of("figure"))
        yield from _abstract(abstract, leaf, frame)


def _abstract(abstract: Block, leaf: Leaf, frame: Frame) -> Observations:
    yield "abstract.place", "wide" if frame.columns == 1 or frame.is_wide(abstract.box) else "column"
    yield "abstract.inset", (frame.measure(leaf, abstract.box).width - abstract.box.width) / 2
    yield from type_of("abstract", abstract, frame)
    if not abstract.text:
        return
    lines = [line for block in leaf.blocks for line in block.lines]
    yield "abstract.keywords", any(_KEYWORDS.match(line.text) for line in lines)
    for line in lines:
        if line.text.lower().startswith("abstract"):
            centred = is_centred(Block("heading", line.box, [line]), leaf, frame)
            yield "abstract.heading", "run-in" if len(line.text) > 12 else "center" if centred else "left"
            break


def float_habits(leaf: Leaf, frame: Frame) -> Observations:
    for caption in leaf.of("caption"):
        yield from _caption(caption, leaf, frame)
    for upper, lower in neighbours(leaf, frame):
        if upper.label == "caption" and lower.label == "body-text":
            yield "floats.gap", lower.box.y0 - upper.box.y1
    cited = sum(block.box.area * (1 if block.label == "reference" else -1) for block in leaf.blocks)
    if leaf.number == 1 or cited >= 0:
        return
    for role in FLOATS:
        yield f"floats.{role}s", len(leaf.of(role))
    for block in leaf.of(*FLOATS):
        if frame.columns > 1:
            yield "floats.wide", float(frame.is_wide(block.box))
        text = [
            other.box
            for other in leaf.of("body-text", "heading", "list-item", "reference", "equation")
            if _overlap_across(other.box, block.box)
        ]
        above, below = any(box.y0 < block.box.y0 for box in text), any(box.y1 > block.box.y1 for box in text)
        yield "floats.position", "top" if not above else "here" if below else "bottom"


def _overlap_across(one: Box, other: Box) -> bool:
    return one.intersection(other).width > 0


def _caption(caption: Block, leaf: Leaf, frame: Frame) -> Observations:
    first = caption.lines[0]
    if label := _CAPTION.match(caption.text):
        yield "captions.label", label[1]
        yield "captions.separator", _SEPARATORS.get(label[2], label[2])
        if font := first.first_font:
            yield "captions.label_shape", "bold" if font.bold else "italic" if font.italic else "plain"
    if table := _TABLE_LABEL.match(first.text):
        yield "captions.table_label_line", not table[1].strip(" :")
    elif len(caption.text) > _SHORT_CAPTION:
        yield from type_of("captions", caption, frame)
    if caption.text:
        yield "captions.words", len(caption.text.split())
    measure = frame.measure(leaf, caption.box)
    if label and len(caption.lines) == 1 and caption.box.width < 0.85 * measure.width:
        yield "captions.align", "left" if caption.box.x0 - measure.x0 < frame.size / 2 else "short-center"
    roles = ("figure",) if label else ("table",) if table else ("figure", "table")
    gaps = [
        (max(block.box.y0 - caption.box.y1, caption.box.y0 - block.box.y1), block.label, block.box.y0 > caption.box.y0)
        for block in leaf.of(*roles)
        if _overlap_across(block.box, caption.box)
    ]
    near = [found for found in gaps if found[0] < _FARTHEST_CAPTION]
    if len({above for _, _, above in near}) == 1:  # between two floats, it could belong to either
        gap, role, above = min(near)
        yield f"captions.{role}_above", above
        yield "captions.gap", gap / (0.65 if above else 1)


def running_heads(leaf: Leaf, frame: Frame) -> Observations:
    for label, place in zip(RUNNING, ("header", "footer"), strict=True):
        blocks = [block for block in leaf.of(label) if _outside(block, frame) > 0]
        layout = _running_layout(blocks, frame.text_block(leaf))
        if leaf.number == 1:
            centred_lines = place == "footer" and layout == "two-lines" and len(blocks) < 3
            yield f"running.first_{place}", "proceedings" if centred_lines else layout
            continue
        yield f"running.{place}", layout
        for block in blocks:
            yield from type_of("running", block, frame)
            yield "running.gap", _outside(block, frame)


def _outside(block: Block, frame: Frame) -> float:
    return max(frame.top - block.box.y1, block.box.y0 - frame.bottom)


def _running_layout(blocks: list[Block], text_block: Box) -> str:
    def centred(block: Block) -> bool:
        return abs(block.box.x0 + block.box.x1 - text_block.x0 - text_block.x1) < 0.1 * text_block.width

    numbers = list(_page_numbers(blocks))
    words = [block for block in blocks if block not in numbers]
    if not words:
        return "none" if not numbers else "number" if centred(numbers[0]) else "outer-number"
    if any(len(block.lines) > 1 for block in words):
        return "two-lines"
    if words[1:]:
        return "split"
    if centred(words[0]):
        return "title-and-number" if numbers else "title"
    near = numbers and -words[0].box.intersection(numbers[0].box).width < 0.1 * text_block.width
    return "corner" if near else "outer-title"


def _page_numbers(blocks: list[Block]) -> Iterator[Block]:
    for block in blocks:
        if _PAGE_NUMBER.fullmatch(block.text) if block.text else block.box.width < 4 * block.box.height:
            yield block
