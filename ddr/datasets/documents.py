"""Turns one planned document into its files and its labels."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import cv2

from ddr.datasets.journal import Made, journal_line
from ddr.datasets.records import RECORDS, encode_record
from ddr.datasets.source import Source
from ddr.page import Page
from ddr.render.pdf import write_pdf
from ddr.render.raster import encode_page
from ddr.render.recorder import Recorder

SUFFIXES = {"jpeg": ".jpg", "png": ".png"}


class Planned(NamedTuple):
    number: int
    pages: int


@dataclass(frozen=True)
class Task:
    source: Source
    suffix: str
    pdf: bool
    text: bool


@contextmanager
def _undisturbed() -> Iterator[None]:
    """Holds off the garbage collector and OpenCV's threads, which together cost a fifth of a document's time."""
    collecting, threads = gc.isenabled(), cv2.getNumThreads()
    gc.disable()
    cv2.setNumThreads(1)
    try:
        yield
    finally:
        cv2.setNumThreads(threads)
        if collecting:
            gc.enable()


@_undisturbed()
def make_document(task: Task, planned: Planned, save: Callable[[str, bytes], None]) -> Made:
    """`save` is given each file's path within the set, and its contents."""
    written: list[Page] = []
    size = 0
    for path, data in _files(task, planned, written):
        save(path, data)
        size += len(data)
    return Made(journal_line(written), len(written), size)


def _files(task: Task, planned: Planned, written: list[Page]) -> Iterator[tuple[str, bytes]]:
    name, sheets = task.source.name(planned.number), task.source.sheets(planned.number)[: planned.pages]
    pdf = write_pdf(sheets, compress=task.pdf)
    if task.pdf:
        yield f"pdf/{name}.pdf", pdf
    recorder = Recorder(name) if task.text else None
    for page in task.source.render(planned.number, sheets, task.suffix, recorder, pdf):
        assert page.image is not None
        yield f"images/{page.name}", encode_page(page.image, task.suffix)
        page.image = None
        written.append(page)
    if recorder:
        yield f"{RECORDS}/{name}.json", encode_record(recorder.finish())
