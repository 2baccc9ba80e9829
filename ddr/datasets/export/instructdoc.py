"""InstructDoc (Tanaka et al. 2024): an image, its words and their boxes, and one instruction with its answer."""

from collections import Counter
from collections.abc import Iterator
from random import Random
from typing import Any

import numpy as np
import orjson

from ddr.datasets.export.job import Document, Job, json_line
from ddr.datasets.export.questions import Question, structure_questions
from ddr.page import Page
from ddr.record import Boxes, Table, TextPage

Exchange = tuple[str, str]
"""An instruction and its answer."""

_LAYOUT = (
    "List the regions of this page in reading order, each as its class and its box [x1, y1, x2, y2, w, h].",
    "Analyse the page's layout. Give each region's class and box [x1, y1, x2, y2, w, h], in reading order.",
)
_MOST_OF_A_TASK = 2


def write(job: Job) -> None:
    for name, split in job.splits.items():
        with job.stage.stream(job.folder / f"{name}.json") as file:
            if not file.tell():
                file.write(b"[")
            for document in split.documents:
                for entry in _entries(job, document):
                    file.write(b"," * (file.tell() > 1) + json_line(entry))
            file.write(b"]\n")


def _entries(job: Job, document: Document) -> Iterator[dict[str, Any]]:
    assert document.record is not None
    questions = list(structure_questions(document.record))
    for sample in document.samples:
        page, text, rng = sample.page, sample.text, Random(f"{sample.stem} {job.seed}")
        assert text is not None
        sample.save_image(job.folder / "images")
        seen = {
            "image": f"images/{page.name}",
            "ocr": " ".join(text.words),
            "bboxes": orjson.Fragment(orjson.dumps(_thousandths(text.word_boxes, page))),
        }
        tasks = {
            "layout": [_layout(rng, page, job.classes)],
            "table": list(_lookups(text)),
            "structure": list(_structure(text, questions)),
        }
        for task, exchanges in tasks.items():
            for number, (asked, answer) in enumerate(rng.sample(exchanges, min(len(exchanges), _MOST_OF_A_TASK))):
                turns = [{"from": "human", "value": asked}, {"from": "gpt", "value": answer}]
                yield {
                    "dataset_name": f"ddr_{task}",
                    "id": f"{sample.stem}_{task}{number}",
                    **seen,
                    "conversations": turns,
                }


def _thousandths(boxes: Boxes, page: Page) -> list[list[int]]:
    corners = (boxes * 1000 / ((page.width, page.height) * 2)).round().clip(0, 1000).astype(int)
    return list(np.hstack([corners, corners[:, 2:] - corners[:, :2]]).tolist())


def _layout(rng: Random, page: Page, classes: list[str]) -> Exchange:
    boxes = _thousandths(np.array([region.box for region in page.regions], np.float32).reshape(-1, 4), page)
    answer = " ".join(f"{region.label} {box}" for region, box in zip(page.regions, boxes, strict=True))
    return f"{rng.choice(_LAYOUT)} The classes are: {', '.join(classes)}.", answer or "none"


def _lookups(page: TextPage) -> Iterator[Exchange]:
    tables = [region for region in page.regions if region.role == "table"]
    for region in tables:
        if len(region.tables) == 1 and (region.name or len(tables) == 1):
            for row, column, value in _addressable(region.tables[0]):
                yield f'In {region.name or "the table"}, what is in the row "{row}" under "{column}"?', value


def _addressable(table: Table) -> Iterator[tuple[str, str, str]]:
    """The cells that the printed head of a row and of a column lead to, and to no other."""
    uses = Counter(cell.text.casefold() for cell in table.cells if cell.header or cell.column == 0)
    plain = [cell for cell in table.cells if cell.text and cell.row_span == cell.column_span == 1]
    heads = [cell for cell in plain if uses[cell.text.casefold()] == 1 and "$" not in cell.text]
    columns = {cell.column: cell.text for cell in heads if cell.header}
    rows = {cell.row: cell.text for cell in heads if cell.column == 0 and not cell.header}
    for cell in plain:
        if cell.column and cell.row in rows and cell.column in columns:
            yield rows[cell.row], columns[cell.column], cell.text


def _structure(page: TextPage, questions: list[Question]) -> Iterator[Exchange]:
    """Only what this page alone can answer."""
    here = {region.id for region in page.regions}
    for question in questions:
        if question.answers and here.issuperset([*question.evidence, *(section.id for section in question.answers)]):
            yield question.text, "; ".join(section.title for section in question.answers)
    if headings := [region.prose for region in page.regions if region.role == "heading"]:
        yield "List the headings on this page in reading order.", "; ".join(headings)
    for region in page.regions:
        # A float's sub-caption has its name too, but does not start with it.
        if region.role == "caption" and region.name and region.prose.lower().startswith(region.name.lower()):
            yield f"What is the caption of {region.name}?", region.prose
