"""Finding the regions of images, folders and PDFs."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from ddr.datasets.pageset import PageSet
from ddr.datasets.sourcepages import page_numbers
from ddr.datasets.sources import Source, find_sources
from ddr.detector.store import Network, read_card
from ddr.errors import OnError, UserError, give_up
from ddr.page import Page
from ddr.progress import progress
from ddr.workflows.detectjob import Detected, Settings, Task, load, run_tasks
from ddr.workflows.detectoutput import check_outputs, detection_output

Inputs = str | Path | Iterable[str | Path]


def detect(
    inputs: Inputs,
    *,
    model: str | Path | None = None,
    min_score: float = 0.5,
    threads: int | None = None,
    device: str | None = None,
    password: str | None = None,
    on_error: OnError | None = None,
    show_progress: bool = False,
) -> list[Page]:
    """Every page of the images, PDFs and folders in `inputs`, with its regions in reading order.

    `model` is a model folder or an ONNX file, by default the shipped model. A file or page that cannot be read
    raises `UserError`; with `on_error`, that function gets the error instead and the other pages are done.
    """
    pages = detect_stream(
        inputs,
        model=model,
        min_score=min_score,
        threads=threads,
        device=device,
        password=password,
        on_error=on_error,
        show_progress=show_progress,
    )
    return list(pages)


def detect_stream(
    inputs: Inputs,
    *,
    model: str | Path | None = None,
    min_score: float = 0.5,
    threads: int | None = None,
    device: str | None = None,
    password: str | None = None,
    on_error: OnError | None = None,
    show_progress: bool = False,
) -> Iterator[Page]:
    """The pages of `detect`, each as soon as it is done."""
    settings = Settings(_path(model), min_score, threads, device, password)
    on_error = on_error or give_up
    tasks = _tasks(inputs, password, on_error)
    return (found.page for _, found in _detected(tasks, load(settings), settings, on_error, show_progress))


def detect_set(
    pageset: PageSet,
    *,
    model: str | Path | None = None,
    min_score: float = 0.05,
    threads: int | None = None,
    device: str | None = None,
    show_progress: bool = False,
) -> PageSet:
    """Detections for a labelled set: the same pages in the same order, each in the frame of its image file."""
    if pageset.images is None:
        raise UserError("this set has no folder of images to run a model on; give detections instead")
    settings = Settings(_path(model), min_score, threads, device)
    tasks = [Task(Source(pageset.images / page.name, page.name, page.name), None) for page in pageset.pages]
    network = load(settings)
    detected = (each.page for _, each in _detected(tasks, network, settings, give_up, show_progress))
    pages = [
        replace(labelled, width=found.width, height=found.height, regions=found.regions, image=None)
        for labelled, found in zip(pageset.pages, detected, strict=True)
    ]
    return PageSet(list(network.classes), pages, pageset.images, _info(settings))


def write_detections(
    inputs: Inputs, out: Path, settings: Settings, *, on_error: OnError, show_progress: bool = False
) -> tuple[int, int]:
    """Writes a COCO file to `out`, with the drawings and crops in `settings`. Returns (pages, regions) written.

    The pages that a stopped call has done are kept, unless their files, the model or the settings have changed.
    """
    tasks = _tasks(inputs, settings.password, on_error)
    check_outputs({task.source.path for task in tasks}, out, settings)
    network = load(settings)
    with detection_output(tasks, out, settings) as output:
        left = output.tasks_left()
        if show_progress and len(left) < len(tasks):
            print(f"Resuming: {len(tasks) - len(left):,} of {len(tasks):,} pages are done", file=sys.stderr)
        # The last run may have been stopped by a page that crashed it.
        for task, detected in _detected(left, network, settings, on_error, show_progress, isolated=output.resumed):
            output.add(task, detected)
        pages, regions = output.finish(network.classes, _info(settings))
    if not pages:
        raise UserError(f"no page could be read, so {out} was not written")
    return pages, regions


def _tasks(inputs: Inputs, password: str | None, on_error: OnError) -> list[Task]:
    tasks = []
    for source in find_sources(_paths(inputs), on_error):
        try:
            tasks += [Task(source, number) for number in page_numbers(source.path, password)]
        except UserError as error:
            on_error(error)
    return tasks


def _paths(inputs: Inputs) -> list[str | Path]:
    paths = list(inputs) if isinstance(inputs, Iterable) and not isinstance(inputs, str) else [inputs]
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        raise UserError("ddr.detect takes paths; for pixels in memory, use ddr.detector.predict.predict")
    return paths


def _detected(
    tasks: Sequence[Task],
    network: Network,
    settings: Settings,
    on_error: OnError,
    show_progress: bool,
    isolated: bool = False,
) -> Iterator[tuple[Task, Detected]]:
    start = time.monotonic()
    with (
        progress("Detecting", len(tasks), show=show_progress) as report,
        closing(run_tasks(tasks, network, settings, isolated=isolated)) as outcomes,
    ):
        for done, (task, outcome) in enumerate(zip(tasks, outcomes, strict=True), 1):
            report(done, f"{done:,} of {len(tasks):,} pages, {done / max(time.monotonic() - start, 1e-3):.1f} a second")
            if isinstance(outcome, UserError):
                on_error(outcome)
            else:
                yield task, outcome


def _info(settings: Settings) -> dict[str, Any]:
    card = read_card(settings.model)
    return {
        "model": os.fspath(settings.model or "shipped"),
        "min_score": settings.min_score,
        "scheme": card.get("scheme"),
        "training": card.get("training"),
    }


def _path(model: str | Path | None) -> Path | None:
    return None if model is None else Path(model)
