"""Running a detector over many pages, in this process or on every core, with results in order."""

from __future__ import annotations

import errno
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ddr.datasets.ledger import stamp
from ddr.datasets.sourcepages import open_page
from ddr.datasets.sources import DRAWING_ENDING, Source
from ddr.datasets.workers import map_in_workers, usable_cores
from ddr.detector.predict import predict
from ddr.detector.store import Network, load_network, locate
from ddr.errors import UserError
from ddr.files import write_whole
from ddr.page import Page
from ddr.render.overlay import draw_regions
from ddr.render.raster import encode_page
from ddr.workflows.crops import Crop, cut_crops

PAGES_PER_WORKER = 100
"""Starting a worker costs about as much as detecting this many pages saves."""
_GPU_WORKERS = 4
"""Each holds a CUDA context of its own, and a few are enough to keep the GPU fed."""


@dataclass(frozen=True)
class Settings:
    model: Path | None
    min_score: float
    threads: int | None
    device: str | None
    password: str | None = field(default=None, repr=False)
    draw: Path | None = None
    crops: Path | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.min_score <= 1:
            raise UserError(f"the minimum score is {self.min_score}; give a number from 0 to 1")
        if self.threads is not None and self.threads < 1:
            raise UserError(f"the number of threads is {self.threads}; give 1 or more")


class Task(NamedTuple):
    source: Source
    number: int | None
    """The page of a PDF or multi-page TIFF, from 1."""

    def __str__(self) -> str:
        return str(self.source.path) if self.number is None else f"page {self.number} of {self.source.path}"


class Detected(NamedTuple):
    page: Page
    crops: list[Crop]


def load(settings: Settings) -> Network:
    if settings.threads:
        cv2.setNumThreads(settings.threads)
    return load_network(settings.model, settings.device, settings.threads)


def model_stamp(model: Path | None) -> dict[Path, object]:
    """The model's files, each with a value that changes when it does."""
    path = locate(model)
    return {file: stamp(file) for file in (sorted(path.glob("model.*")) if path.is_dir() else [path])}


def drawing_path(folder: Path, task: Task) -> Path:
    return folder / f"{task.source.page_stem(task.number)}{DRAWING_ENDING}"


def run_tasks(
    tasks: Sequence[Task], network: Network, settings: Settings, *, isolated: bool = False
) -> Generator[Detected | UserError, None, None]:
    """One outcome for each task. Workers, if the job pays for them, load the same model as `network`.

    `isolated` asks for a worker however small the job, so that a page that crashes it is only that page's error.
    """
    threads = settings.threads or usable_cores()
    workers = min(threads, len(tasks) // PAGES_PER_WORKER)
    if workers > _GPU_WORKERS and network.on_gpu:
        workers = _GPU_WORKERS
    if len(tasks) < 2 * PAGES_PER_WORKER and not isolated:
        return (_run(task, network, settings) for task in tasks)
    workers = max(workers, 1)
    each = replace(settings, threads=threads // workers)
    return map_in_workers(_run_in_worker, tasks, workers, _start_worker, (each,), on_crash=_crashed)


def _crashed(task: Task, cause: str) -> UserError:
    return UserError(f"{task} crashed its worker twice ({cause}); save the file again, or scale it down")


_worker: tuple[Network, Settings]


def _start_worker(settings: Settings) -> None:
    global _worker
    _worker = load(settings), settings


def _run_in_worker(task: Task) -> Detected | UserError:
    return _run(task, *_worker)


def _run(task: Task, network: Network, settings: Settings) -> Detected | UserError:
    try:
        return _detect_page(task, network, settings)
    except UserError as error:
        return UserError(str(error))  # without its traceback, which holds on to the page's pixels
    except MemoryError:
        return UserError(f"{task} does not fit in memory; scale it down")
    except OSError as error:
        if error.errno != errno.ENAMETOOLONG:
            raise
        return UserError(f"{task} leaves no room in its name for those of its results; shorten it")


def _detect_page(task: Task, network: Network, settings: Settings) -> Detected:
    source, number = task
    stem = source.page_stem(number)
    with open_page(source.path, number, settings.password) as opened:
        found = predict(network, opened.pixels, settings.min_score)
        regions = [replace(region, text=opened.text_in(region.box)) for region in found]
        height, width = opened.pixels.shape[:2]
        page = Page(source.name if number is None else f"{stem}.jpg", width, height, regions, source.document, number)
        if settings.draw:
            drawing = np.asarray(draw_regions(opened.pixels, regions, network.classes))
            write_whole(drawing_path(settings.draw, task), encode_page(drawing, ".png"))
        return Detected(page, cut_crops(source, opened, page, settings.crops) if settings.crops else [])
