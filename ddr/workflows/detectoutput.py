"""The files of `ddr detect`: keeping other commands out of them, and the pages that a stopped run has done."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from ddr.datasets.coco import CocoWriter, holds_labels
from ddr.datasets.ledger import Ledger, digest, entry_page, page_entry, stamp
from ddr.datasets.sources import CROP_ENDING, DRAWING_ENDING, OUTPUT_ENDINGS, SOURCE_SUFFIXES
from ddr.errors import UserError
from ddr.files import beside, claimed, clear_partials, holding
from ddr.workflows.crops import CSV_NAME, Crop, crop_table
from ddr.workflows.detectjob import Detected, Settings, Task, drawing_path, model_stamp


def check_outputs(inputs: set[Path], out: Path, settings: Settings) -> None:
    if out.is_dir():
        raise UserError(f"--out {out} is a folder; name a file, such as {out / 'detections.json'}")
    if out.suffix.lower() in SOURCE_SUFFIXES or (out.exists() and any(map(out.samefile, inputs))):
        raise UserError(f"--out {out} could overwrite an input; name a .json file")
    if out.exists() and any(map(out.samefile, model_stamp(settings.model))):
        raise UserError(f"--out {out} would overwrite the model's own file; choose another name")
    if holds_labels(out):
        raise UserError(f"--out {out} would overwrite labels, which are not detections; choose another name")
    if settings.crops and _real(out) == _real(settings.crops / CSV_NAME):
        raise UserError(f"--out {out} is where --crops lists the crops; name a .json file")
    for folder in filter(None, (settings.draw, settings.crops)):
        if folder.exists() and not folder.is_dir():
            raise UserError(f"{folder} is a file; name a folder for --draw and --crops")
        for path in sorted(inputs):
            if path.name.lower().endswith(OUTPUT_ENDINGS) and _real(path).is_relative_to(_real(folder)):
                raise UserError(f"{path} is an input, and results in {folder} could overwrite it; name another folder")


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # unlike `resolve`, it bears a loop of links


@contextmanager
def detection_output(tasks: Sequence[Task], out: Path, settings: Settings) -> Iterator[Output]:
    folders = [folder and _real(folder) for folder in (settings.draw, settings.crops)]
    key = digest([[*model_stamp(settings.model).values()], settings.min_score, settings.device, folders])
    with ExitStack() as stack:
        stack.enter_context(claimed(out))
        for name, folder in ("draw", settings.draw), ("crops", settings.crops):
            if folder:  # it may hold anything else, so its lock has a name of its own
                stack.enter_context(holding(folder / f".{name}.lock", folder))
        ledger = Ledger(beside(out, "progress"), key)
        resumed = ledger.is_begun()
        yield Output(tasks, out, settings, stack.enter_context(ledger), resumed)


class Output:
    """Pages go to a ledger as they are done. The COCO file and the table of crops are made from it at the end."""

    def __init__(self, tasks: Sequence[Task], out: Path, settings: Settings, ledger: Ledger, resumed: bool) -> None:
        self.resumed = resumed
        self._out, self._settings, self._ledger = out, settings, ledger
        # Taken before any page is read, so that a file that changes meanwhile is done again.
        stamps = {source: (_real(source.path), stamp(source.path)) for source in {task.source for task in tasks}}
        self._keys = {task: _key(task, stamps[task.source]) for task in tasks}
        earlier = {ledger[offset]["key"]: offset for offset in ledger.earlier}
        self._offsets = {
            task: earlier[key] for task, key in self._keys.items() if key in earlier and self._holds(task, earlier[key])
        }
        self._stale_table = settings.crops and settings.crops / CSV_NAME

    def tasks_left(self) -> list[Task]:
        return [task for task in self._keys if task not in self._offsets]

    def add(self, task: Task, detected: Detected) -> None:
        if self._stale_table:  # it lists crops that are now being replaced
            self._stale_table.unlink(missing_ok=True)
            self._stale_table = None
        page = detected.page
        crops = [[page.regions.index(crop.region), crop.caption, crop.name] for crop in detected.crops]
        entry = {"key": self._keys[task], "page": page_entry(page), "crops": crops}
        self._offsets[task] = self._ledger.add(entry | {"pictures": self._pictures(task, crops)})

    def finish(self, classes: Sequence[str], info: dict[str, Any]) -> tuple[int, int]:
        """Returns the numbers of pages and regions written. With no page, earlier results are left alone."""
        self._clear_partials()
        regions = self._write(classes, info) if self._offsets else 0
        self._ledger.delete()
        return len(self._offsets), regions

    def _write(self, classes: Sequence[str], info: dict[str, Any]) -> int:
        regions = 0
        with ExitStack() as stack:
            writer = stack.enter_context(CocoWriter(self._out, classes, info))
            list_crops = stack.enter_context(crop_table(self._settings.crops)) if self._settings.crops else None
            for task in filter(self._offsets.__contains__, self._keys):
                entry = self._ledger[self._offsets[task]]
                writer.add(page := entry_page(entry["page"]))
                regions += len(page.regions)
                if list_crops:
                    place = task.source.path, task.number or 1
                    list_crops(Crop(*place, page.regions[index], *rest) for index, *rest in entry["crops"])
        return regions

    def _holds(self, task: Task, offset: int) -> bool:
        entry = self._ledger[offset]
        return bool(entry["pictures"] == self._pictures(task, entry["crops"]))

    def _pictures(self, task: Task, crops: list[list[Any]]) -> str:
        """Differs once a page's drawing or a crop has been deleted, or written by another command."""
        draw, folder = self._settings.draw, self._settings.crops
        paths = [folder / name for *_, name in crops] if folder else []
        return digest(map(stamp, [*paths, drawing_path(draw, task)] if draw else paths))

    def _clear_partials(self) -> None:
        draw, crops = self._settings.draw, self._settings.crops
        if draw:
            for folder in {drawing_path(draw, task).parent for task in self._keys}:
                clear_partials(folder, lambda name: name.endswith(DRAWING_ENDING))
        if crops:
            clear_partials(crops, lambda name: name == CSV_NAME)
            for document in {task.source.document for task in self._keys}:
                clear_partials(crops / document, lambda name: name.endswith(CROP_ENDING))


def _key(task: Task, file: object) -> str:
    return digest([file, task.source.name, task.source.document, task.number])
