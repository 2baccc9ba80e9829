"""Hugging Face's `imagefolder`: each split's images beside a `metadata.jsonl`."""

from typing import Any

from ddr.datasets.export.job import Job, Sample, json_line, on_page

METADATA = "metadata.jsonl"


def write(job: Job) -> None:
    for split in job.splits:
        with job.stage.stream(job.folder / split / METADATA) as file:
            for sample in job.samples(split):
                sample.save_image(job.folder / split)
                file.write(json_line({"file_name": sample.page.name} | describe(sample, job.classes)))


def describe(sample: Sample, classes: list[str]) -> dict[str, Any]:
    """Each column has one type on every page, as Arrow needs."""
    page, regions = sample.page, list(on_page(sample.page))
    objects = {
        "bbox": [[round(float(value), 2) for value in (b.x0, b.y0, b.width, b.height)] for _, b in regions],
        "area": [round(float(box.area), 2) for _, box in regions],
        "category": [classes.index(region.label) for region, _ in regions],
        "label": [region.label for region, _ in regions],
        "iscrowd": [int(region.crowd) for region, _ in regions],
    }
    place = {"document": page.document or sample.stem, "page": page.number or 1}
    words = {"words": sample.text.words, "word_boxes": sample.text.word_boxes} if sample.text else {}
    return place | {"width": page.width, "height": page.height, "objects": objects} | words
