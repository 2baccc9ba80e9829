"""Composes a document block by block, for as long as the typesetter has pages to fill."""

import re
from collections.abc import Iterator
from random import Random

from ddr.content import words
from ddr.content.blocks import Block, Display, Footnote, Heading, Inset, Item, Paragraph, Reference
from ddr.content.maths import Notation
from ddr.content.numbering import Numbering, letter, roman
from ddr.content.prose import Writer
from ddr.content.text import Dress, Rich, Span
from ddr.style.look import Look

_THEOREMS = ("Theorem", "Lemma", "Proposition", "Corollary")
_STATEMENTS = ("Definition", "Remark", "Example", "Assumption")
_MOST_DISPLAYS_IN_A_ROW = 6
_MOST_NOTES_AT_ONCE = 4
_TERM_DRESSES: tuple[Dress, ...] = ("plain", "mono", "italic", "small-caps", "bold")
_STAND_IN = Span("mark", "super")  # the writer raises citations too, and a footnote's mark must be told from them
_LONG_WORD = re.compile(r"(?<= )([a-z]{10,})(?= )")
_DECLARATIONS = ("Funding", "Competing interests", "Authors’ contributions", "Availability of data", "Abbreviations")


class Composer:
    def __init__(self, rng: Random, look: Look, column_em: float) -> None:
        self._rng, self._look, self._column_em = rng, look, column_em
        self.notation = Notation(rng)
        self.writer = Writer(
            rng, self.notation, citations=look.body.citations, maths=look.body.maths, wording=look.text
        )
        self.numbering = Numbering(look)
        self.title = self.writer.heading(2) if rng.random() < 0.1 else self.writer.title()
        self.authors = self.writer.authors(look.authors.count)
        self._unmentioned: list[str] = []
        self._run_in_dress: Dress = rng.choice(("bold", "bold", "bold", "italic", "bold-italic"))
        self._run_in_end = rng.choice((". ", ". ", ": ", "\u00a0\u00a0 "))
        self._term_dress: Dress = rng.choices(_TERM_DRESSES, (40, 5, 3, 2, 1))[0]
        self._bullet = rng.choice("••••••–▪◦")

    def float_placed(self, counter: str) -> None:
        """The text mentions only floats that are already on a page, so a mention is never left dangling."""
        self._unmentioned.append(self.numbering.float_name(counter))
        self.numbering.step(counter)

    def heading(self, level: int, text: str | None = None) -> Heading:
        return Heading(level, self.numbering.section(level), text or self.writer.heading(max(level, 1)))

    def body(self, opening: Heading | None) -> Iterator[list[Block]]:
        """Endless passages. The document may change course between any two."""
        rng, level = self._rng, 1
        yield [opening, *self._passage(first=True)] if opening else self._passage(first=False)
        if opening is None or opening.level == 0:
            level = 0
        while True:
            headings: list[Block] = []
            if rng.random() < self._look.content.headings:
                level = rng.choice((1, 1, 2, 2, 2, 3)[: (2, 4, 6, 6)[level]])
                headings.append(self.heading(level))
                if level < 3 and rng.random() < 0.25:
                    level += 1
                    headings.append(self.heading(level))
            yield headings + self._passage(first=bool(headings))

    def bibliography(self) -> Iterator[list[Block]]:
        rng, writer, citations = self._rng, self.writer, self._look.body.citations
        title = rng.choice(("References",) * 5 + ("Bibliography", "Literature Cited"))
        opening: list[Block] = [Heading(1, "", title, back_matter=True)]
        if self._look.document.declarations:
            for name in rng.sample(_DECLARATIONS, rng.randint(2, len(_DECLARATIONS))):
                text = writer.paragraph(self._length(14, 0.9), maths=0)
                yield [Heading(4, "", name, back_matter=True), Paragraph(text, "small")]
        elif rng.random() < 0.5:
            opening[:0] = (
                Heading(rng.choice((1, 2)), "", "Acknowledgments", back_matter=True),
                Paragraph(writer.acknowledgements(), "first"),
            )
        form = {"author-year": "", "superscript": "{}."}.get(citations, rng.choice(("[{}]", "[{}]", "{}.")))
        while True:
            number = self.numbering.step("reference")
            key = words.term(rng)[: rng.choice((2, 3, 3, 4))]
            key = key.upper() if rng.random() < 0.4 else key.title()
            label = f"[{key}{rng.randint(10, 99)}]" if citations == "alpha" else form.format(number)
            yield [*opening, Reference(label, writer.reference())]
            opening = []

    def appendix(self) -> Iterator[list[Block]]:
        self.numbering.start_appendix()
        heading = self.heading(1, "Appendix" if self._rng.random() < 0.4 else None)
        heading.back_matter = True
        yield from self.body(heading)

    def biographies(self) -> Iterator[list[Block]]:
        while True:
            yield [Paragraph(self.writer.biography(), "small")]

    def caption(self, kind: str) -> Rich:
        count = min(self._length(self._look.captions.words, 0.7), 130)
        return self.writer.caption(
            "figure" if kind == "figure" else "table" if kind == "table" else "algorithm", max(count, 2)
        )

    def _length(self, typical: float, spread: float = 0.55) -> int:
        return max(1, min(round(typical * self._rng.lognormvariate(0, spread)), 320))

    def _passage(self, first: bool) -> list[Block]:
        """A paragraph, with the displays, list or quotation that it leads into."""
        rng, rates = self._rng, self._look.content
        displays = rng.random() < rates.equations
        draw = 1.0 if displays else rng.random()
        follower: list[Block] = []
        if (draw := draw - rates.lists) < 0:
            follower = self._list()
        elif (draw := draw - rates.quotations) < 0:
            follower = [Paragraph(self.writer.paragraph(self._length(28)), "quotation")]
        elif (draw := draw - rates.listings) < 0:
            follower = [Inset("algorithm")]
        elif draw < rates.bare_tables:
            follower = [Inset("table")]
        blocks = [self._paragraph(first, leads_in=displays or bool(follower)), *follower]
        for _ in range(_MOST_DISPLAYS_IN_A_ROW if displays else 0):
            display = self._display(0)
            if isinstance(blocks[-1], Display):
                display.numbered = blocks[-1].numbered
            blocks.append(display)
            more = rng.random() < 0.2 + rates.equations * 0.6
            if rng.random() < 0.7:
                count = self._length(rng.choice((2, 8, 25) if more else (14, 40)))
                text = self.writer.paragraph(count, continues=True, leads_in=more, maths=self._maths())
                blocks.append(Paragraph(text, "continuation"))
            if not more:
                break
        return blocks

    def _maths(self) -> float:
        return min(self._look.body.maths + self._rng.uniform(0.3, 1.4), 2.5)

    def _display(self, depth: int) -> Display:
        numbered = self._rng.random() < self._look.equations.numbered
        room_em = (self._column_em - 3 * depth) * self._rng.choice((1, 1, 1, 0.7, 0.45))
        return Display(self.notation.display(max(room_em, 8)), numbered, depth)

    def _paragraph(self, first: bool, leads_in: bool) -> Paragraph:
        rng, rates = self._rng, self._look.content
        if not first and rng.random() < rates.theorems:
            return self._theorem(leads_in)
        count = self._length(
            self._look.body.words * (rng.choice((0.12, 0.5, 0.7)) if leads_in or rng.random() < 0.15 else 1)
        )
        mentions = [self._unmentioned.pop(0)] if self._unmentioned and count > 12 and rng.random() < 0.6 else []
        notes: list[Footnote] = []
        while count > 12 and len(notes) < _MOST_NOTES_AT_ONCE and rng.random() < (0.4 if notes else rates.footnotes):
            text = self.writer.paragraph(rng.randint(30, 60)) if rng.random() < 0.1 else self.writer.footnote()
            notes.append(Footnote(self.numbering.step("footnote"), text))
        footnote = _STAND_IN.text if notes else None
        text = self._with_terms(self.writer.paragraph(count, mentions=mentions, footnote=footnote, leads_in=leads_in))
        if notes:
            text[text.index(_STAND_IN)] = Span(",".join(note.mark for note in notes), "note")
        if rng.random() < rates.run_ins:
            return Paragraph(
                [Span(self.writer.run_in() + self._run_in_end, self._run_in_dress), *text], "run-in", notes
            )
        return Paragraph(text, "first" if first else "plain", notes)

    def _with_terms(self, text: Rich) -> Rich:
        """Some papers set their many names of systems, functions or variables in a face of their own."""
        if self._term_dress == "plain":
            return text
        dressed: Rich = []
        for part in text:
            if not isinstance(part, Span) or part.dress != "plain":
                dressed.append(part)
                continue
            for index, piece in enumerate(_LONG_WORD.split(part.text)):
                dressed.append(Span(piece, self._term_dress if index % 2 and self._rng.random() < 0.4 else "plain"))
        return dressed

    def _theorem(self, leads_in: bool) -> Paragraph:
        rng, count = self._rng, self._length(35)
        if rng.random() < 0.25:
            proof = self.writer.paragraph(count, leads_in=leads_in, maths=self._maths())
            return Paragraph([Span("Proof. ", "italic"), *proof, Span("" if leads_in else " □")], "statement")
        word = rng.choice(_THEOREMS + _STATEMENTS)
        italic = word in _THEOREMS
        # In italic text, italic dress turns upright again.
        name = Span(f"{word} {self.numbering.step('theorem')}. ", "bold-italic" if italic else "bold")
        return Paragraph([name, *self.writer.theorem(count)], "theorem" if italic else "statement")

    def _list(self, depth: int = 1) -> list[Block]:
        rng = self._rng
        form = rng.choice(
            (self._bullet if depth == 1 else "–",) * 6
            + ("{n}.", "{n}.", "{n}.", "({n})", "{n})", "({a})", "({r})", "({r})", "R{n}")
        )
        typical, led = rng.choice((2, 5, 10, 15, 20, 30, 45)), rng.random() < 0.25
        formal, coded = rng.random() < self._look.body.maths / 3, not led and rng.random() < 0.08
        blocks: list[Block] = []
        for count in range(1, rng.choice((2, 3, 3, 3, 4, 4, 5, 7)) + 1):
            length = self._length(typical, 0.4) + 1
            text = (
                self.writer.paragraph(length, maths=2.5) if formal else self._with_terms(self.writer.list_item(length))
            )
            if coded:
                text = [Span(words.term(rng), "mono"), Span(": "), *text]
            if led:
                text = [Span(self.writer.run_in() + ": ", self._run_in_dress), *text]
            blocks.append(Item(form.format(n=count, a=letter(count).lower(), r=roman(count).lower()), text, depth))
            if depth == 1 and rng.random() < 0.04:
                blocks += self._list(2)
            elif rng.random() < self._look.content.equations * 0.2:
                blocks.append(self._display(depth))
        return blocks
