"""Pascal VOC: `JPEGImages`, `Annotations` and a list for each split in `ImageSets/Main`."""

from typing import Any
from xml.etree import ElementTree

from ddr.datasets.export.job import Job, created, on_page
from ddr.datasets.fields import printable
from ddr.page import Page


def write(job: Job) -> None:
    for split in job.splits:
        with job.stage.stream(job.folder / "ImageSets" / "Main" / f"{split}.txt") as listing:
            for sample in job.samples(split):
                sample.save_image(job.folder / "JPEGImages")
                listing.write(f"{sample.stem}\n".encode())
                with created(job.folder / "Annotations" / f"{sample.stem}.xml") as file:
                    file.write(_annotation(sample.page))


def _annotation(page: Page) -> bytes:
    root = ElementTree.Element("annotation")
    size = {"width": page.width, "height": page.height, "depth": 3}
    _fill(root, {"folder": "JPEGImages", "filename": page.name, "size": size, "segmented": 0})
    for region, box in on_page(page):
        edges = dict(zip(("xmin", "ymin", "xmax", "ymax"), map(round, box), strict=True))
        fields = {"name": printable(region.label), "pose": "Unspecified", "truncated": 0}
        _fill(root, {"object": fields | {"difficult": int(region.crowd), "bndbox": edges}})
    return ElementTree.tostring(root, "unicode").encode() + b"\n"


def _fill(parent: ElementTree.Element, fields: dict[str, Any]) -> None:
    for tag, value in fields.items():
        child = ElementTree.SubElement(parent, tag)
        if isinstance(value, dict):
            _fill(child, value)
        else:
            child.text = str(value)
