"""The parent and child questions of PDF-VQA (Ding et al. 2023), each about a whole document."""

from collections.abc import Iterator
from typing import Any

from ddr.datasets.export.job import Document, Job, json_line
from ddr.datasets.export.questions import structure_questions
from ddr.errors import UserError
from ddr.record import Record


def write(job: Job) -> None:
    for name, split in job.splits.items():
        folder, stream = job.folder / name, job.stage.stream
        with stream(folder / "questions.jsonl") as questions, stream(folder / "documents.jsonl") as listing:
            for document in split.documents:
                assert document.record is not None
                listing.write(json_line(_described(document, document.record)))
                questions.writelines(map(json_line, _questions(document.record)))
                for sample in document.samples:
                    sample.save_image(folder / "images")


def _described(document: Document, record: Record) -> dict[str, Any]:
    images = {sample.text.number: f"images/{sample.page.name}" for sample in document.samples if sample.text}
    if len(images) < len(record.pages):
        raise UserError(f"the set lacks pages of {document.name!r}, and its questions need them all; generate it again")
    return {
        "document": record.document,
        "pages": [{"image": images[p.number], "width": p.width, "height": p.height} for p in record.pages],
        "regions": [
            {"id": region.id, "page": page.number, "role": region.role, "box": region.box, "text": region.prose}
            for page in record.pages
            for region in page.regions
        ],
    }


def _questions(record: Record) -> Iterator[dict[str, Any]]:
    for number, question in enumerate(structure_questions(record)):
        yield {
            "id": f"{record.document}_q{number}",
            "document": record.document,
            "type": question.relation,
            "question": question.text,
            "answers": [section.title for section in question.answers],
            "answer_ids": [section.id for section in question.answers],
        }
