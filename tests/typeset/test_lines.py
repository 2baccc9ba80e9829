from random import Random

import pytest

from ddr.content.maths import Notation
from ddr.content.prose import Writer
from ddr.content.text import Span
from ddr.style.textstyle import TextStyle
from ddr.typeset.lines import break_lines
from texts import plain_text

STYLE = TextStyle("times", 10, 12)


def letters(text):
    return "".join(text.replace("-", "").split())


@pytest.mark.parametrize("align", ["left", "justify", "center", "right"])
def test_lines_keep_all_the_text_within_the_width(align):
    rng = Random(0)
    writer = Writer(rng, Notation(rng), citations="author-year", maths=1)
    for _ in range(100):
        text, width = writer.paragraph(rng.randint(1, 120)), rng.uniform(30, 400)
        lines = break_lines(text, STYLE, width, align, indent=10, hyphenate=True)
        assert letters("".join(line.text for line in lines)) == letters(plain_text(text))
        assert all(line.left >= 0 and line.right <= width + 0.02 for line in lines)


def test_justified_lines_are_full_except_the_last():
    *full, last = break_lines([Span("a line of short words " * 9 + "end")], STYLE, 150, "justify")
    assert [line.right for line in full] == pytest.approx([150] * len(full))
    assert last.right < 149


def test_a_long_word_is_hyphenated_only_when_asked():
    text = [Span("the internationalization")]
    assert [line.text for line in break_lines(text, STYLE, 85)] == ["the", "internationalization"]
    assert break_lines(text, STYLE, 85, hyphenate=True)[0].text.endswith("-")


def test_punctuation_stays_with_the_span_before_it():
    text = [Span("see the "), Span("appendix", "italic"), Span(", then stop")]
    for width in range(45, 110):
        assert not any(line.text.startswith(",") for line in break_lines(text, STYLE, width))


def test_words_break_by_the_patterns_of_the_styles_language():
    def first_line(word, language):
        return break_lines([Span(f"a {word}")], STYLE._replace(language=language), 70, hyphenate=True)[0].text

    assert first_line("internationalization", None) == "a"
    assert first_line("экспериментального", "en_US") == "a"
    assert first_line("экспериментального", "ru").endswith("-")
