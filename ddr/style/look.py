"""The schema of a style. A `Look` is one draw from it, and dresses one document.

Lengths are in points, or in ems of the body type where the description says so.
A `scale` is a multiple of the body size.
"""

from dataclasses import dataclass
from functools import partial

from ddr.style.corpus import Corpus, load_corpus
from ddr.style.fontfiles import catalogue
from ddr.style.pools import Pool, load_pool
from ddr.style.settings import chance, choice, family, files, language, number, single, weights, whole
from ddr.style.templates import Templates, load_templates

PAGE_SIZES = {
    "letter": (612.0, 792.0),
    "a4": (595.28, 841.89),
    "journal": (595.0, 791.0),
    "trimmed": (567.0, 774.0),
    "b5": (498.9, 708.66),
    "book": (439.4, 666.1),
    "a5": (419.53, 595.28),
    "letter-landscape": (792.0, 612.0),
    "a4-landscape": (841.89, 595.28),
}
ACCENTS = {
    "navy": 0x1F3864,
    "blue": 0x2E74B5,
    "teal": 0x00707A,
    "green": 0x3B7A2A,
    "red": 0xA61C1C,
    "orange": 0xC55A11,
    "purple": 0x5B2C83,
    "grey": 0x595959,
}
_FAMILIES = [name for name, entry in catalogue().items() if entry.kind != "maths"]
_ANY_FAMILY = [*_FAMILIES, "any-serif", "any-sans", "any-mono"]
_FONTS = ["body", "sans", "mono", *_FAMILIES]
_SHAPES = ("plain", "bold", "italic", "bold-italic", "small-caps", "bold-small-caps", "capitals", "bold-capitals")
_DRESSES = ("booktabs", "grid", "latex", "rows", "plain", "zebra", "banded", "financial", "typewriter")
_RUNNING = (
    "none",
    "number",
    "outer-number",
    "title",
    "title-and-number",
    "outer-title",
    "split",
    "corner",
    "two-lines",
)


@dataclass(frozen=True)
class Document:
    pages: int = whole([2, 8], 1, 200, "Pages in a document. Short documents give more titles and abstracts.")
    opening: str = choice("paper", ("paper", "cover", "none"), "Front matter above the text, on its own page, or none.")
    contents: bool = chance(0, "A contents page, in documents of 4 pages or more.")
    chapters: float = number(0, 0, 1, "Chance that a page opens a chapter.")
    blank_pages: float = number(0, 0, 1, "Chance that a page is left blank.")
    short_pages: float = number(0.02, 0, 1, "Chance that a page ends early.")
    references: float = number([0.02, 0.2], 0, 1, "Share of the document that the bibliography takes.")
    appendix: bool = chance(0.15, "An appendix after the bibliography.")
    declarations: bool = chance(0.03, "Notes on funding and the like, in small type, before the bibliography.")
    biographies: bool = chance(0, "Authors' biographies after the bibliography.")
    monochrome: bool = chance(0.2, "No colour anywhere.")
    scan_odds: float = number(1, 0.01, 100, "Multiplies the odds that `--scan` picks a document.")
    accent: str = choice(list(ACCENTS), ACCENTS, "The colour of coloured headings, bands and tables.")


@dataclass(frozen=True)
class PageLayout:
    size: str = choice(["letter", "a4"], PAGE_SIZES, "Paper size.")
    columns: int = whole(2, 1, 3, "Columns of text.")
    gutter: float = number([12, 24], 9, 72, "Gap between columns.")
    margin_side: float = number([48, 72], 20, 220, "Left and right margin.")
    shift: float = number(0, -60, 60, "Moves the text block to the right.")
    mirrored: bool = chance(0, "Even pages shift the other way.")
    margin_top: float = number([54, 80], 36, 220, "Top margin, which holds the running head.")
    margin_bottom: float = number([54, 80], 36, 220, "Bottom margin.")
    sidebar: float = number(0, 0, 200, "Width of a column of notes left of the text; under 60 means none.")
    balanced: bool = chance(0.3, "The last page's columns end level.")
    column_rule: bool = chance(0, "A rule between columns.")
    line_numbers: bool = chance(0, "Line numbers in the margin.")
    stamp: bool = chance(0.05, "A rotated archive or download stamp in the margin.")
    watermark: bool = chance(0, "A pale word across each page.")


@dataclass(frozen=True)
class Fonts:
    body: str = family("times", _ANY_FAMILY, "The text's family.")
    sans: str = family("helvetica", _ANY_FAMILY, 'The family that `font = "sans"` means.')
    mono: str = family({"any-mono": 1, "plex-mono-light": 1}, _ANY_FAMILY, "For code and addresses.")
    maths: str = choice({"computer-modern": 3, "body": 1}, ("computer-modern", "times", "body"), "For formulas.")


@dataclass(frozen=True)
class Body:
    size: float = number([9, 11], 6, 16, "Type size.")
    spacing: float = number([1.12, 1.25], 1.05, 2.6, "Leading, as a multiple of the size.")
    justified: bool = chance(1, "Justified, not ragged.")
    hyphenated: bool = chance(0.9, "Words break at line ends.")
    indent: float = number([1, 1.5], 0, 4, "A paragraph's indent, in ems.")
    gap: float = number(0, 0, 2.5, "Extra space between paragraphs, in ems.")
    stretch: float = number([0, 0.25], 0, 2, "Some columns add up to this to each gap, in ems, as TeX does.")
    indent_first: bool = chance(0.2, "A paragraph after a heading is indented too.")
    drop_cap: bool = chance(0, "The first paragraph opens with a drop cap.")
    colored_links: bool = chance(0.3, "Citations and mentions are coloured.")
    citations: str = choice(["numeric", "author-year"], ("numeric", "author-year", "superscript", "alpha"), "Form.")
    words: float = number([55, 100], 10, 300, "Words in a typical paragraph.")
    maths: float = number([0, 0.6], 0, 2.5, "Inline formulas per sentence.")


@dataclass(frozen=True)
class Content:
    headings: float = number([0.15, 0.35], 0, 1, "Chance of a heading before a paragraph.")
    run_ins: float = number([0, 0.25], 0, 1, "Chance that a paragraph has a run-in heading.")
    equations: float = number([0, 0.3], 0, 0.9, "Chance of a display after a paragraph.")
    lists: float = number([0.02, 0.12], 0, 1, "Chance of a list after a paragraph.")
    theorems: float = number([0, 0.05], 0, 1, "Chance that a paragraph is a theorem, definition or proof.")
    quotations: float = number([0, 0.03], 0, 1, "Chance of an inset quotation after a paragraph.")
    boxed: float = number(0.1, 0, 1, "Chance that such a quotation is framed or shaded.")
    footnotes: float = number([0, 0.16], 0, 1, "Chance that a paragraph has a footnote.")
    listings: float = number([0, 0.03], 0, 1, "Chance of uncaptioned code after a paragraph.")
    bare_tables: float = number([0, 0.01], 0, 1, "Chance of an uncaptioned table after a paragraph.")


@dataclass(frozen=True)
class Title:
    font: str = family("body", _FONTS, "Family.")
    scale: float = number([1.4, 2], 1, 3.5, "Size.")
    shape: str = choice({"bold": 3, "plain": 1}, _SHAPES, "Weight and case.")
    align: str = choice("center", ("center", "left"), "Of the title and the by-line.")
    drop: float = number([0, 25], 0, 200, "Space above.")
    gap: float = number([12, 28], 4, 100, "Space round the by-line.")
    rules: bool = chance(0, "A rule above and below.")
    colored: bool = chance(0, "In the accent colour.")
    subtitle: bool = chance(0.06, "A smaller second line.")
    masthead: bool = chance(0, "A publisher's logo, banner or article type above.")
    teaser: bool = chance(0.03, "A wide figure under the by-line.")


@dataclass(frozen=True)
class Authors:
    layout: str = choice(
        ["grid", "block"], ("line", "block", "grid", "stacked", "rows"), "How names and affiliations are arranged."
    )
    count: int = whole([1, 6], 1, 20, "Number of authors.")
    font: str = family("body", _FONTS, "Family.")
    scale: float = number([1, 1.2], 0.7, 1.8, "Size of the names.")
    detail_scale: float = number([0.8, 1], 0.6, 1, "Size of affiliations, as a share of the names'.")
    shape: str = choice(["plain", "bold"], _SHAPES, "Of the names.")
    dated: bool = chance(0.03, "A date under the by-line.")


@dataclass(frozen=True)
class Abstract:
    place: str = choice(["column", "wide"], ("column", "wide", "none"), "In the first column or across the page.")
    heading: str = choice({"center": 2, "run-in": 1}, ("center", "left", "run-in", "none"), 'Where "Abstract" stands.')
    font: str = family("body", _FONTS, "Family.")
    scale: float = number([0.88, 1], 0.7, 1.3, "Size.")
    shape: str = choice("plain", ("plain", "bold", "italic"), "Of the text.")
    inset: float = number([0, 24], 0, 80, "From each side.")
    frame: str = choice("none", ("none", "box", "shade", "rules", "ornament"), "Decoration of a wide abstract.")
    structured: bool = chance(0, "Paragraphs such as Background, Methods and Results.")
    keywords: bool = chance(0.4, "A line of keywords follows.")


@dataclass(frozen=True)
class Headings:
    font: str = family("body", _FONTS, "Family.")
    scale: float = number([1.05, 1.25], 0.8, 2.2, "Size of a section's heading.")
    shape: str = choice("bold", _SHAPES, "Of a section's heading.")
    align: str = choice("left", ("left", "center"), "Of a section's heading.")
    sub_scale: float = number([1, 1.05], 0.8, 1.8, "Size of a subsection's heading.")
    sub_shape: str = choice("bold", _SHAPES, "Of a subsection's heading.")
    minor_shape: str = choice(["bold", "italic", "plain"], _SHAPES, "Of a third-level heading.")
    numbering: str = choice({"1": 3, "1.": 1}, ("1", "1.", "I.", "none"), "How sections are numbered.")
    above: float = number([0.9, 1.6], 0.2, 4, "Space above, in ems.")
    below: float = number([0.3, 0.9], 0, 3, "Space below, in ems.")
    colored: bool = chance(0, "In the accent colour.")
    ruled: bool = chance(0, "A rule under a section's heading.")


@dataclass(frozen=True)
class Captions:
    font: str = family("body", _FONTS, "Family.")
    scale: float = number([0.85, 1], 0.65, 1.2, "Size.")
    shape: str = choice("plain", ("plain", "bold", "italic"), "Of the text.")
    label: str = choice(["Figure", "Fig."], ("Figure", "Fig.", "FIGURE", "FIG."), "What a figure is called.")
    separator: str = choice([":", "."], (":", ".", "space", "dash", "bar"), "After the number.")
    label_shape: str = choice({"plain": 2, "bold": 1}, ("plain", "bold", "italic", "small-caps"), "Of the label.")
    align: str = choice("short-center", ("short-center", "center", "left"), "`short-center` centres a single line.")
    table_above: bool = chance(0.6, "Tables have their caption above.")
    figure_above: bool = chance(0, "Figures have their caption above.")
    table_label_line: bool = chance(0, '"TABLE II" stands on its own line.')
    inset: float = number(0, 0, 0.2, "From each side, as a share of the float's width.")
    gap: float = number([5, 15], 2, 40, "Between a float and its caption.")
    words: float = number([10, 35], 2, 100, "Words in a typical caption.")


@dataclass(frozen=True)
class Floats:
    figures: float = number([0.4, 1], 0, 5, "Mean number a page.")
    tables: float = number([0.2, 0.7], 0, 5, "Mean number a page.")
    algorithms: float = number([0, 0.25], 0, 5, "Mean number a page, with captioned code.")
    position: dict[str, float] = weights({"top": 6, "here": 3, "bottom": 1}, ("top", "here", "bottom"), "Placement.")
    wide: float = number([0.15, 0.35], 0, 1, "Chance that a float spans the columns.")
    gap: float = number([10, 24], 4, 50, "Between a float and the text.")
    pairs: float = number(0.1, 0, 1, "Chance that two floats stand side by side, given room.")
    side_captions: float = number(0.02, 0, 1, "Chance that a caption stands beside its float, given room.")
    wrapped: float = number(0.03, 0, 1, "Chance that text runs round a float placed `here`.")
    float_pages: float = number(0.03, 0, 1, "Chance that a page holds only floats.")
    sideways: float = number(0.15, 0, 1, "Chance that such a page is turned on its side.")
    framed: bool = chance(0, "A frame round each figure and its caption.")
    table_dress: dict[str, float] = weights(
        {"booktabs": 4, "latex": 4, "grid": 2, "plain": 0.6, "rows": 0.5, "zebra": 0.4}, _DRESSES, "Rules and shading."
    )
    table_stretch: float = number(0.2, 0, 1, "Chance that a table fills its width.")
    table_series: float = number(0.06, 0, 1, "Chance that tables follow one another, under one caption or none.")
    table_notes: float = number(0.08, 0, 1, "Chance of notes under a table.")
    figure_kinds: dict[str, float] = weights({}, None, "Kinds of figure; empty means the usual mix.")


@dataclass(frozen=True)
class Equations:
    gap: float = number([0.4, 1.2], 0, 3, "Space above and below, in ems.")
    flush_left: bool = chance(0.06, "Indented from the left, not centred.")
    numbered: float = number([0.3, 1], 0, 1, "Chance that a display has a number.")
    number_left: bool = chance(0.02, "Numbers stand at the left.")


@dataclass(frozen=True)
class Lists:
    indent: float = number([0, 1.8], 0, 5, "Of the bullet, in ems.")
    gap: float = number([0, 0.9], 0, 2, "Between items, in ems.")


@dataclass(frozen=True)
class References:
    scale: float = number([0.85, 1], 0.65, 1.1, "Size.")
    hang: float = number([1, 1.8], 0, 4, "Hanging indent of unnumbered entries, in ems.")
    gap: float = number([0, 0.9], 0, 2, "Between entries, in ems.")


@dataclass(frozen=True)
class Footnotes:
    scale: float = number([0.78, 0.9], 0.6, 1, "Size.")
    rule: str = choice({"short": 8, "full": 1, "none": 1}, ("short", "center", "full", "none"), "Above the notes.")
    first_page: int = whole([0, 2], 0, 9, "Notes on copyright, funding and affiliation on the first page.")
    bullets: bool = chance(0, "Those notes are italic, with bullets.")


@dataclass(frozen=True)
class Running:
    header: str = choice({"none": 2, "title-and-number": 1, "split": 1}, _RUNNING, "What the top margin holds.")
    footer: str = choice({"number": 2, "none": 1}, _RUNNING, "What the bottom margin holds.")
    first_header: str = choice({"none": 4, "two-lines": 1}, _RUNNING, "The same on a title page.")
    first_footer: str = choice(["none", "number"], (*_RUNNING, "proceedings"), "The same on a title page.")
    font: str = family("body", _FONTS, "Family.")
    scale: float = number([0.75, 1], 0.6, 1.2, "Size.")
    shape: str = choice({"plain": 4, "italic": 1}, _SHAPES, "Weight and case.")
    gap: float = number([12, 32], 6, 80, "From the text block.")
    ruled: bool = chance(0.15, "A rule between a running line and the text.")
    emblem: bool = chance(0, "A small picture in the top margin, where there is room. It has no box.")


@dataclass(frozen=True)
class Wording:
    corpus: Corpus | None = files(load_corpus, "UTF-8 files, or folders of `.txt` files, that supply the words.")
    language: str = language("For hyphenation. `auto` is `en_US` without a corpus and `none` with one.")
    templates: Templates | None = files(load_templates, "Jinja2 files, or folders of `.j2` files, that add to rules.")
    template_share: float = single(0.5, 0, 1, "Chance that a rule which they add to is written from them.")

    @property
    def hyphenation(self) -> str | None:
        """A language of pyphen's. A corpus may be in any, so English is not assumed for one."""
        return {"auto": None if self.corpus else "en_US", "none": None}.get(self.language, self.language)


@dataclass(frozen=True)
class Pictures:
    figures: Pool | None = files(partial(load_pool, "figure"), "Image files, or folders of them.")
    figure_share: float = single(0.5, 0, 1, "Chance that a figure is one of them.")
    tables: Pool | None = files(partial(load_pool, "table"), "Image files, or folders of them.")
    table_share: float = single(0.5, 0, 1, "Chance that a table is one of them.")
    equations: Pool | None = files(partial(load_pool, "equation"), "Image files, or folders of them.")
    equation_share: float = single(0.5, 0, 1, "Chance that a display is one of them.")
    algorithms: Pool | None = files(partial(load_pool, "algorithm"), "Image files, or folders of them.")
    algorithm_share: float = single(0.5, 0, 1, "Chance that an algorithm float is one of them.")
    dpi: float = single(150, 20, 2400, "Of pictures whose files do not give theirs.")


@dataclass(frozen=True)
class Look:
    document: Document
    page: PageLayout
    fonts: Fonts
    body: Body
    content: Content
    title: Title
    authors: Authors
    abstract: Abstract
    headings: Headings
    captions: Captions
    floats: Floats
    equations: Equations
    lists: Lists
    references: References
    footnotes: Footnotes
    running: Running
    text: Wording
    pictures: Pictures
