"""COCO: a set of our own kind for each split."""

import json

from ddr.datasets.coco import CocoWriter
from ddr.datasets.export.job import Job
from ddr.datasets.ledger import entry_page, json_entry, page_entry
from ddr.files import clear_partials


def write(job: Job) -> None:
    for split in job.splits:
        # A COCO file cannot be added to, so the pages wait in a file that can.
        waiting = job.stage.scratch / f"{split}.jsonl"
        with job.stage.stream(waiting) as file:
            for sample in job.samples(split):
                sample.save_image(job.folder / split / "images")
                file.write(json_entry(page_entry(sample.page)))
        clear_partials(job.folder / split)
        with (
            waiting.open("rb") as lines,
            CocoWriter(job.folder / split / "annotations.json", job.classes, job.info | {"split": split}) as writer,
        ):
            for line in lines:
                writer.add(entry_page(json.loads(line)))
