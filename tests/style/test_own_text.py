import re
import unicodedata
from random import Random

import pypdfium2
import pytest

import ddr
from ddr.content.maths import Notation
from ddr.content.prose import Writer
from ddr.content.text import Span
from ddr.datasets.source import Source
from ddr.render.pdf import write_pdf
from ddr.style.styles import load_style
from ddr.style.typography import Typography, cased
from texts import plain_text

SENTENCES = (
    "Žluťoučký kůň {přeskočil} <příkop> u finské well-known řeky",
    "Η διάταξη της σελίδας αναγνωρίζεται χωρίς ετικέτες",
    "Разметка страницы определяется без единого примера, well-known и всё",
)
TEXT = ". ".join(SENTENCES) + ".\n"
CORPUS = "text.corpus = 'words.txt'\n"


@pytest.fixture
def load(tmp_path, style_file):
    def load(text=TEXT, settings=CORPUS, name="words.txt"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return Source.load(style_file(settings), 0, "train", "full", 100, 0)

    return load


def look_of(source):
    return source.styles[0].variants[0].draw_look(Random(0), 1)


def writer_of(source):
    rng = Random(1)
    return Writer(rng, Notation(rng), citations="numeric", maths=0.5, wording=look_of(source).text)


@pytest.mark.parametrize(
    "saved",
    [
        TEXT,
        "\ufeff" + TEXT.replace(" ", "\r\n"),
        TEXT.replace(" ", " \t\r"),
        TEXT.replace(". ", "\n\n"),
        "\x1b[32m" + TEXT.replace(" ", "\u00a0") + "\x1b[0m",
        unicodedata.normalize("NFD", TEXT),
        TEXT.replace("страницы", "стра\u00adни\u00ad\r\nцы").replace("примера", "при-\n  мера"),
        TEXT.replace("well-known и", "well-\nknown и"),
        TEXT.replace("fi", "ﬁ").replace("κέ", "κ\u200bέ\u200e").replace("без", "б\x07ез") + "\x1a\0",
    ],
)
def test_a_corpus_reads_the_same_however_it_was_saved(load, saved):
    assert look_of(load(saved)).text.corpus.sentences == SENTENCES


def test_the_corpus_supplies_the_words_and_the_apparatus_still_works(load):
    writer, known = writer_of(load()), set(re.findall(r"\w+", TEXT.lower()))
    paragraph = writer.paragraph(900, mentions=["Figure 7"], footnote="3")
    assert paragraph.count(Span("Figure 7", "link")) == paragraph.count(Span("3", "super")) == 1
    assert any(not isinstance(part, Span) for part in paragraph)
    assert re.search(r"\[\d+", "".join(plain_text(writer.paragraph(100, maths=0)) for _ in range(20)))
    rich = [*paragraph, *writer.caption("table", 30), *writer.list_item(9), *writer.abstract(40)]
    texts = [part.text for part in rich if isinstance(part, Span) and part.dress == "plain"]
    texts += [writer.title(), writer.run_in(), *writer.keywords(), *(writer.heading(1) for _ in range(9))]
    assert set(re.findall(r"[^\W\d]+", " ".join(texts).lower())) <= known


def test_greek_and_cyrillic_reach_the_pdf(load):
    text = pypdfium2.PdfDocument(write_pdf(load().sheets(0)[:1]))[0].get_textpage().get_text_range()
    assert all(word in text for word in ("Žluťoučký", "διάταξη", "страницы"))


def test_greek_capitals_lose_their_accents_and_others_keep_them():
    assert cased("διάταξη ΐ ἀρχή café всё й", "capitals") == "ΔΙΑΤΑΞΗ Ϊ ΑΡΧΗ CAFÉ ВСЁ Й"


@pytest.mark.parametrize(
    ("settings", "language"), [("body.size = 9", "en_US"), (CORPUS, None), ("text.language = 'de-de'", "de_DE")]
)
def test_english_is_not_assumed_for_a_corpus(load, settings, language):
    assert Typography(Random(0), look_of(load(settings=settings))).caption.language == language


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("سلام", "U.0633 ARABIC LETTER SEEN.*cannot be set"),
        ("שלום", "HEBREW LETTER SHIN.*cannot be set"),
        ("नमस्ते", "DEVANAGARI.*cannot be set"),
        ("สวัสดี", "THAI.*cannot be set"),
        ("文書", "U.6587.*cannot be set"),
        ("за\u0301мок", "COMBINING ACUTE.*cannot be set"),
        ("a ሀ", "U.1200 ETHIOPIC SYLLABLE HA 'ሀ' cannot be drawn by the family 'times'"),
    ],
)
def test_text_that_cannot_be_set_is_refused_with_its_place(load, line, named):
    with pytest.raises(ddr.UserError, match=rf"mine\.toml: text\.corpus: .*words\.txt, line 3: .*{named}"):
        load(TEXT + "\r\n" + line)


def test_every_family_that_sets_text_must_cover_it(load, font_file):
    font_file("f.ttf", "ሀ")
    settings = CORPUS + "families.own.regular = 'f.ttf'\nfonts.body = 'own'\n"
    assert load(TEXT + "ሀሀ", settings).sheets(0)
    with pytest.raises(ddr.UserError, match="family 'helvetica'"):
        load(TEXT + "ሀሀ", settings + "captions.font = 'sans'")


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("one\ncafé".encode("cp1252"), CORPUS, "line 2: this is not UTF-8"),
        (("word " * 30).encode("utf-16-le"), CORPUS, "not UTF-8"),
        ("", CORPUS, "0 words"),
        (TEXT, "text.corpus = 'word.txt'", "did you mean 'words.txt'"),
        (TEXT, "text.corpus = 3", "should be a path"),
        (TEXT, "text.corpos = 'words.txt'", "did you mean 'corpus'"),
        (TEXT, "text.language = 'de_DA'", "text.language.*did you mean 'de"),
        (TEXT, "text.template_share = 50", "from 0 to 1"),
    ],
)
def test_a_mistake_is_named(load, text, settings, message):
    with pytest.raises(ddr.UserError, match=rf"mine\.toml.*{message}"):
        load(text, settings)


def test_the_digest_follows_the_words_and_not_the_place(load, style_file):
    first = load().styles[0].material()
    style_file(TEXT, "elsewhere/other.txt")
    assert load_style(style_file("text.corpus = 'elsewhere'")).material() == first
    assert load(TEXT + "More words.").styles[0].material() != first


def with_template(load, text, share=1):
    return load(text, f"text = {{ templates = 'own.j2', template_share = {share} }}", "own.j2")


def test_templates_add_to_the_grammar_in_their_share(load):
    text = """{% from "phrases.j2" import np %}{% set _who = "<tenant|landlord>" %}
        {% set run_in %}
        {% for duty in ["rent", "repairs"] %}
        clause {{ duty }} of the {{ _who }} and {{ np }}
        {% endfor %}
        {% endset %}"""
    writer = writer_of(with_template(load, text, 0.3))
    own = [text for _ in range(300) if (text := writer.run_in().lower()).startswith("clause")]
    assert 60 < len(own) < 120
    assert all(re.fullmatch(r"clause (rent|repairs) of the (tenant|landlord) and [^{}<>|]+", text) for text in own)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{{ ''.__class__.__mro__ }}", "sandbox forbids the attribute '__class__'"),
        ("{{ cycler.__init__.__globals__ }}", "sandbox forbids"),
        ("{% include '../styles/acl.toml' %}", "not a built-in template"),
        ("{{ nope }}", "'nope' is undefined"),
        ("{{ 1 / 0 }}", "division by zero"),
        ("{{ [1, 2] | random }}", "No filter named 'random'"),
        ("{{ 1 + }}", "unexpected"),
        ("the {thng}", "did you mean 'thing'"),
        ("the {{ 1 + 1 }} {thng}", "did you mean 'thing'"),
        ("the {thing", "a brace"),
        ("the <a|b", "never closed"),
        ("p > 3", "outside a choice"),
        ("<|a>", "empty"),
        ("the `italc word`", "did you mean 'italic'"),
        ("the `italic word", "no partner"),
        ("the `italic word{cite}`", "cannot hold a citation"),
        ("see `given`", "nowhere else"),
        ("the ሀ", "cannot be drawn"),
        ("{% endset %}{% set bodey %}", "did you mean 'body'"),
    ],
)
def test_a_mistake_in_a_template_is_named_with_its_line(load, line, message):
    with pytest.raises(ddr.UserError, match=rf"own\.j2, line 3: .*{message}"):
        with_template(load, "{% set body %}\nall is well\n" + line + "\nand so on\n{% endset %}\n")
