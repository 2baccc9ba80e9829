import re
from collections import Counter

import pytest

import ddr
from ddr.datasets.source import Source
from ddr.page import ROLES
from ddr.style.styles import style_names


def documents(style, count):
    source = Source.load(style, 0, "test", "full", 100, 0)
    return [source.sheets(index) for index in range(count)]


def styled(tmp_path, text, count=10):
    (tmp_path / "mine.toml").write_text(text)
    return [sheet for sheets in documents(tmp_path / "mine.toml", count) for sheet in sheets]


def roles(sheets):
    return Counter(region.role for sheet in sheets for region in sheet.regions)


@pytest.mark.parametrize("style", style_names())
def test_a_document_has_the_pages_that_were_planned(style):
    source = Source.load(style, 5, "train", "full", 100, 0)
    plan = list(source.plan(40))[:-1]
    assert [len(source.sheets(index)) for index, _ in plan] == [length for _, length in plan]


def test_the_default_gives_even_the_rare_roles_a_tenth_of_the_pages():
    sheets = [sheet for sheets in documents("random", 80) for sheet in sheets]
    counts = roles(sheets)
    assert set(counts) == set(ROLES)
    assert min(counts.values()) > len(sheets) / 10


def test_every_kind_of_page_occurs(tmp_path):
    sheets = styled(
        tmp_path, 'extends = "thesis"\n[document]\nblank_pages = 0.1\nappendix = 0.5\nreferences = 0.25', 20
    )
    kinds = {"title", "contents", "chapter-opening", "body", "references", "appendix", "blank"}
    assert {sheet.kind for sheet in sheets} == kinds
    assert not roles(sheet for sheet in sheets if sheet.kind == "blank")


def test_a_style_controls_how_often_roles_occur(tmp_path):
    style = (
        "[floats]\nfigures = {0}\ntables = {1}\n[content]\nequations = {0}\nbare_tables = 0\n[title]\nteaser = false"
    )
    tabular, pictorial = roles(styled(tmp_path, style.format(0, 2))), roles(styled(tmp_path, style.format(0.8, 0)))
    assert tabular["table"] > 30
    assert tabular["figure"] == tabular["equation"] == pictorial["table"] == 0
    assert min(pictorial["figure"], pictorial["equation"]) > 10


@pytest.mark.parametrize("style", ["vis", "thesis", "cs150"])
def test_the_text_mentions_only_floats_that_the_document_has(tmp_path, style):
    # A footnote's mark after "Table 2." would read as "Table 2.1".
    (tmp_path / "plain.toml").write_text(f"extends = '{style}'\ncontent.footnotes = 0")
    name = r"(?i)\b(fig(?:ure|\.)|table|algorithm|listing)\s(\d+(?:\.\d+)?|[IVX]+)\b"
    mentions = 0
    for sheets in documents(tmp_path / "plain.toml", 15):
        regions = [region for sheet in sheets for region in sheet.regions]
        floats = " ".join(region.text for region in regions if region.role in ("caption", "algorithm"))
        prose = " ".join(region.text for region in regions if region.role == "body-text")
        mentioned = set(re.findall(name, prose.upper()))
        assert mentioned <= set(re.findall(name, floats.upper()))
        mentions += len(mentioned)
    assert mentions > 20


def test_every_figure_has_a_caption_on_its_page():
    for sheets in documents("vis", 20):
        for sheet in sheets:
            captions = [
                region for region in sheet.regions if region.role == "caption" and region.text.startswith("Fig")
            ]
            assert len(captions) == roles([sheet])["figure"]


@pytest.mark.parametrize(
    "style",
    [
        "document.pages = 1",
        "floats = { figures = 5, tables = 5, algorithms = 5, gap = 50, wrapped = 1, pairs = 1 }",
        "content = { headings = 1, equations = 0.9, footnotes = 1, theorems = 1 }\nheadings.scale = 2.2",
        "page = { size = 'a5', columns = 3, margin_side = 20, gutter = 9, margin_top = 220 }\nbody.size = 9",
        "title = { scale = 3.5, drop = 200, gap = 100, teaser = true }\nauthors = { count = 20, scale = 1.8 }",
        "document = { references = 1, chapters = 1, blank_pages = 0.5, contents = true }\nfloats.float_pages = 0.5",
        "page = { margin_top = 36, margin_bottom = 36 }\nrunning = { gap = 80, scale = 1.2, footer = 'two-lines' }",
    ],
)
def test_extreme_styles_finish_and_stay_on_the_paper(tmp_path, style):
    sheets = styled(tmp_path, style, 8)
    assert roles(sheets)
    for sheet in sheets:
        for region in sheet.regions:
            x0, y0, x1, y1 = region.bounds
            assert 0 < x0 < x1 < sheet.width
            assert 0 < y0 < y1 < sheet.height


def test_tables_in_a_series_have_a_box_each_and_one_takes_the_captions_name(tmp_path):
    text = "floats = { tables = 1, figures = 0, algorithms = 0, table_series = 1, pairs = 0, side_captions = 0 }"
    sheets = styled(tmp_path, text + "\ncontent = { bare_tables = 0 }", 4)
    tables = [region for sheet in sheets for region in sheet.regions if region.role == "table"]
    named = [table.unit for table in tables if table.unit.name]
    assert len(tables) > 2 * len(named) > 0
    assert len(set(named)) == len(named)
    assert {unit.name for unit in named} == {
        region.unit.name for sheet in sheets for region in sheet.regions if region.role == "caption"
    } - {""}


NO_FLOATS = "floats = { tables = 0, figures = 0, algorithms = 0 }\ndocument = { opening = 'none', references = 0 }\n"


def test_an_emblem_is_ink_in_the_top_margin_with_no_box(tmp_path):
    running = "page.margin_top = 90\nrunning = { emblem = true, header = 'none' }"
    (tmp_path / "mine.toml").write_text(NO_FLOATS + running)
    for page in ddr.pages(4, styles=tmp_path / "mine.toml", dpi=72):
        assert page.image[:85].min() < 200
        assert min(region.box.y0 for region in page.regions) > 85


def test_a_boxed_quotation_keeps_its_roles_and_the_box_is_decoration(tmp_path):
    content = "content = {{ quotations = 1, equations = 0, lists = 0, footnotes = 0, boxed = {} }}"
    plain, boxed = (styled(tmp_path, NO_FLOATS + content.format(share), 3) for share in (0, 1))
    assert not {"figure", "table", "algorithm"} & set(roles(boxed))
    assert sum(len(s.decoration) for s in boxed) > sum(len(s.decoration) for s in plain) + len(plain)
