"""Answers are checked against the PDFs and the COCO boxes, without the records. At 72 dpi a pixel is about a point."""

import html
import json
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pypdfium2
import pytest

import ddr
from ddr.datasets.export.pix2struct import parse
from ddr.datasets.sourcepages import open_page
from ddr.images import read_image
from ddr.page import Box
from ddr.record import TextRegion


def rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def squeezed(text):
    return re.sub(r"[\s-]", "", text).upper()


@pytest.fixture(scope="module")
def printed(generated, truth):
    """Each page's regions, as their labels and what PDFium reads in their boxes."""
    pages = {}
    for stem, page in truth.items():
        with open_page(generated / "pdf" / f"{page.document}.pdf", page.number) as pdf:
            scale = pdf.pixels.shape[1] / page.width, pdf.pixels.shape[0] / page.height
            pages[stem] = [(r.label, pdf.text_in(r.box.scaled(*scale).grown(1))) for r in page.regions]
    return pages


def read_answer(question, regions):
    """The indices of the headings that answer, as a reader finds them from the printed numbers."""
    headings = {n: text for n, (label, text) in enumerate(regions) if label == "heading"}
    numbered = re.compile(r"\d[\d.]*|[A-Z][\d.]*(?= )")  # PDFium does not always see a space after the number
    numbers = {n: match[0].rstrip(".") for n, text in headings.items() if (match := numbered.match(text))}
    if quoted := re.search('"(.*)"', question):
        (own,) = (numbers.get(n) for n, text in headings.items() if squeezed(text) == squeezed(quoted[1]))
        if question.startswith("What"):
            return [n for n, number in numbers.items() if number.rpartition(".")[0] == own]
        return [n for n, number in numbers.items() if number == own.rpartition(".")[0]]
    cited, name = re.fullmatch(r"Which section (?:(cites) reference|mentions) (.*)\?", question).groups()
    pattern = rf"\[(\d+,)*{name}(,\d+)*\]" if cited else re.escape(squeezed(name)) + r"(?!\d)"
    texts = dict.fromkeys(headings, "")
    for n, (label, text) in enumerate(regions):
        if label in ("body-text", "list-item") and (above := [heading for heading in headings if heading < n]):
            texts[above[-1]] += squeezed(text)
    return [n for n, text in texts.items() if re.search(pattern, text)]


def test_structure_answers_are_what_a_reader_finds(export, printed):
    out, kinds = export("structure-qa") / "val", Counter()
    documents = {row["document"]: row for row in rows(out / "documents.jsonl")}
    for row in rows(out / "questions.jsonl"):
        images = [out / page["image"] for page in documents[row["document"]]["pages"] if (out / page["image"]).exists()]
        regions = [region for image in images for region in printed[image.stem]]
        assert row["answer_ids"] == read_answer(row["question"], regions), row
        assert [squeezed(regions[n][1]) for n in row["answer_ids"]] == [squeezed(text) for text in row["answers"]]
        kinds[row["question"].split()[2]] += bool(row["answers"])
    assert set(+kinds) == {"the", "has", "mentions", "cites"}


def looked_up(pdf_page, row, column, table):
    """The texts that PDFium reads level with a row's head and in line with a column's."""
    text, height = pdf_page.get_textpage(), pdf_page.get_height()

    def places(wanted):
        search = text.search(wanted, match_case=False)
        while found := search.get_next():
            left, bottom, right, top = text.get_rect(text.count_rects(*found) - 1)
            if table.intersection(Box(left, height - top, right, height - bottom)).area:
                yield left, bottom, right, top

    return lambda value: any(
        y0 < top and bottom < y1 and abs(x0 + x1 - left - right) / 2 < max(x1 - x0, right - left, 16)
        for x0, y0, x1, y1 in places(value.split()[0])
        for _, bottom, _, top in places(row.split()[0])
        for left, _, right, _ in (place for word in column.split() for place in places(word))
    )


def test_instructions_are_true_of_the_page(export, generated, truth, printed):
    out, tasks = export("instructdoc"), Counter()
    entries = json.loads((out / "val.json").read_bytes())
    assert len({entry["id"] for entry in entries}) == len(entries)
    for entry in entries:
        stem, (asked, answer) = Path(entry["image"]).stem, (turn["value"] for turn in entry["conversations"])
        page, regions, boxes = truth[stem], printed[stem], np.array(entry["bboxes"])
        assert (out / entry["image"]).is_file() and len(entry["ocr"].split()) == len(boxes)
        assert (boxes[:, 4:] == boxes[:, 2:4] - boxes[:, :2]).all()
        scaled = np.array([region.box for region in page.regions]) * 1000 / ((page.width, page.height) * 2)
        centres = (boxes[:, None, :2] + boxes[:, None, 2:4]) / 2
        assert ((centres > scaled[:, :2] - 2) & (centres < scaled[:, 2:] + 2)).all(axis=2).any(axis=1).all()
        tasks[entry["dataset_name"]] += 1
        if entry["dataset_name"] == "ddr_layout":
            labels, corners = zip(*re.findall(r"(\S+) (\[.*?\])", answer), strict=True)
            assert list(labels) == [region.label for region in page.regions]
            in_pixels = np.array([json.loads(box)[:4] for box in corners]) * ((page.width, page.height) * 2) / 1000
            assert np.allclose(in_pixels, [region.box for region in page.regions], atol=0.5)
        elif entry["dataset_name"] == "ddr_table":
            pdf_page = pypdfium2.PdfDocument(generated / "pdf" / f"{page.document}.pdf")[page.number - 1]
            row, column = re.findall('"(.*?)"', asked)
            tables = [region.box for region in page.regions if region.label == "table"]
            assert answer.count("$") > 1 or any(looked_up(pdf_page, row, column, t)(answer) for t in tables), asked
        elif name := re.fullmatch(r"What is the caption of (.*)\?", asked):
            (caption,) = (t for label, t in regions if label == "caption" and re.match(rf"(?i){name[1]}\b", t))
            assert squeezed(caption).startswith(squeezed(answer.partition("$")[0]))
        else:
            headings = [n for n, (label, _) in enumerate(regions) if label == "heading"]
            found = headings if asked.startswith("List") else read_answer(asked, regions)
            assert squeezed(answer) == squeezed(";".join(regions[n][1] for n in found))
    assert len(tasks) == 3 and min(tasks.values()) > 5


def region(number, role, text, **fields):
    return TextRegion(number, role, Box(0, 0, 1, 1), text, text, *[np.zeros((0, 4))] * 3, **fields)


def test_a_parse_nests_sections_and_collapses_chains():
    regions = [
        region(0, "heading", "Methods", level=1),
        region(1, "body-text", "If a < b"),
        region(2, "figure", "axis"),
        region(3, "caption", "Figure 1: Plot", belongs_to=2),
    ]
    assert parse(regions) == "<<Methods> <<If a &lt; b> <img_alt=Figure 1: Plot>>>"
    more = [region(4, "heading", "Data", level=2), region(5, "equation", ""), region(6, "page-footer", "7")]
    assert parse(regions[:2] + more) == "<<<Methods> <<If a &lt; b> <<Data> <img_alt=equation>>>> <7>>"
    assert (parse(regions[:1]), parse([])) == ("<Methods>", "<>")


def test_masks_hide_half_of_the_words_and_leave_the_parse_whole(export, generated):
    out = export("pix2struct", mask=True) / "val"
    pages = [page for path in sorted((generated / "text").iterdir()) for page in ddr.read_record(path).pages]
    for row, page in zip(rows(out / "metadata.jsonl")[:4], pages, strict=False):
        leaves = html.unescape(re.sub("[<>]", " ", row["parse"]))
        assert all(r.prose in leaves for r in page.regions if r.role in ("body-text", "heading", "caption"))
        words = np.concatenate([r.word_boxes for r in page.regions if r.role != "figure"])
        masks = np.array(row["masks"])
        hidden = ((words[:, None, :2] >= masks[:, :2]) & (words[:, None, 2:] <= masks[:, 2:])).all(axis=2).any(axis=1)
        assert 0.49 < hidden.mean() < 0.53
        before, after = read_image(generated / "images" / page.name), read_image(out / row["file_name"])
        for x0, y0, x1, y1 in masks:
            assert set(np.unique(after[y0:y1, x0:x1])) <= {0xC8, 0x50}
            before[y0:y1, x0:x1] = after[y0:y1, x0:x1]
        assert np.array_equal(before, after)


def test_a_chargrid_spells_the_page(export, truth, printed):
    out = export("chargrid")
    legend = json.loads((out / "legend.json").read_bytes())
    for stem, page in truth.items():
        arrays = dict(np.load(out / "val" / f"{stem}.npz"))
        assert arrays["chargrid"].shape == arrays["mask"].shape == (page.height, page.width)
        assert [legend["classes"][n] for n in arrays["labels"]] == [region.label for region in page.regions]
        assert arrays["boxes"].tolist() == [list(region.box) for region in page.regions]
        assert np.count_nonzero(arrays["chargrid"][arrays["mask"] == 0]) < np.count_nonzero(arrays["chargrid"]) / 100
        for (label, text), (x0, y0, x1, y1) in zip(printed[stem], arrays["boxes"].astype(int), strict=True):
            if label == "heading":
                found = {legend["characters"][n].upper() for n in np.unique(arrays["chargrid"][y0:y1, x0:x1]) if n}
                assert found == set(text.upper()) - {" "}
                assert (arrays["mask"][y0:y1, x0:x1] == legend["classes"].index("heading")).all()
