"""Scoring a model, or a file of its detections, on labelled sets."""

from __future__ import annotations

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ddr.datasets.check import box_warnings
from ddr.datasets.coco import parse_coco
from ddr.datasets.fields import NOTES, add_note, read_json, some
from ddr.datasets.frames import fit_to_images
from ddr.datasets.locate import locate_images, missing_images
from ddr.datasets.pageset import PageSet
from ddr.datasets.read import Missing, find_labels, read_set
from ddr.errors import UserError
from ddr.labels import load_scheme
from ddr.metrics.confusion import Confusion, confusion
from ddr.metrics.score import Scores, score_with_intervals
from ddr.workflows.classmap import ClassMap, read_class_map, spelling
from ddr.workflows.lineup import Lineup, in_frames_of, line_up, pair_pages, snapped

MIN_SCORE = 0.05
"""Detections are kept down to here, so that the precision-recall curve is not cut short."""
_CUT_SHORT = 0.2
"""A file that states no threshold and has no score under this was probably made with one."""


@dataclass(frozen=True)
class Evaluation:
    sets: list[str]
    source: str
    """The model or the detections file."""
    scores: Scores
    confusion: Confusion
    lineup: Lineup
    files: list[Path]
    """Each page's image."""
    min_score: float | None
    """The threshold at which the detections were made, if it is known."""
    snapped: bool
    warnings: list[str]
    unmapped: tuple[PageSet, PageSet]
    """The labels and the detections, each in its own classes."""

    def in_scheme(self, labels: str | Path, iou: float = 0.8, resamples: int = 500) -> Scores:
        """The same detections, scored with both sides in another scheme."""
        return _scores(line_up(*self.unmapped, None, load_scheme(labels)), iou, resamples)

    @property
    def cut_short(self) -> bool:
        return self.min_score is not None and self.min_score > MIN_SCORE

    def to_json(self) -> dict[str, Any]:
        return self.scores.to_json() | {
            "sets": self.sets,
            "source": self.source,
            "min_score": self.min_score,
            "snapped": self.snapped,
            "scheme": self.lineup.scheme.name if self.lineup.scheme else None,
            "mapping": {name: sides._asdict() for name, sides in self.lineup.mapping.items()},
            "ignored": self.lineup.ignored,
            "confusion": {"classes": self.confusion.classes, "counts": self.confusion.counts},
            "warnings": self.warnings,
        }


def evaluate(
    sets: str | Path | Iterable[str | Path],
    *,
    model: str | Path | None = None,
    detections: str | Path | None = None,
    class_map: str | Path | None = None,
    labels: str | Path | None = None,
    snap: bool = False,
    iou: float = 0.8,
    resamples: int = 500,
    allow_training_pages: bool = False,
    skip_missing: bool = False,
    password: str | None = None,
    threads: int | None = None,
    device: str | None = None,
    show_progress: bool = False,
) -> Evaluation:
    """Scores `detections`, or else `model` (by default the shipped one), on the pooled pages of `sets`.

    `class_map` is a JSON file that lines the classes up, by default the sets' own `map.json`. `labels` is a scheme
    that both sides are brought into first. `snap` tightens both sides' boxes to the ink. `resamples` is the size
    of the bootstrap; 0 gives no intervals.
    """
    paths = [Path(sets)] if isinstance(sets, str | Path) else [Path(path) for path in sets]
    _check_arguments(paths, model, detections, iou)
    missing: Missing = "skip" if skip_missing else "keep" if detections and not snap else "refuse"
    truths = [read_set(path, missing=missing, password=password) for path in paths]
    scheme = None if labels is None else load_scheme(labels)
    chosen_map = read_class_map(Path(class_map)) if class_map else None if scheme else _own_map(paths)
    truth = _pooled(truths)
    if not any(page.regions for page in truth.pages):
        raise UserError(f"{some([str(path) for path in paths])}: there are no labelled boxes; name a set that has some")
    files = [(each.images or Path()) / page.name for each in truths for page in each.pages]
    source = str(detections or model or "the shipped model")

    if detections:
        found = _read_detections(Path(detections), paths, password)
        _refuse_training_pages(paths, truths, found.info, allow_training_pages)
        found.pages = pair_pages(truth.pages, files, found.pages, source)
    else:
        # Imported here so that scoring a file needs no model and no torch.
        from ddr.detector.store import read_card
        from ddr.workflows.detect import detect_set

        _refuse_detections_as_sets(paths, truths)
        _refuse_training_pages(paths, truths, read_card(Path(model) if model else None), allow_training_pages)
        options: dict[str, Any] = {"threads": threads, "device": device, "show_progress": show_progress}
        found = _pooled([detect_set(each, model=model, min_score=MIN_SCORE, **options) for each in truths])

    found.pages, warnings = in_frames_of(truth.pages, found.pages)
    warnings += _set_warnings(paths, truths) + _detection_warnings(found, source)
    if snap:
        pairs = [snapped(*page) for page in zip(truth.pages, found.pages, files, strict=True)]
        truth.pages, found.pages = (list(side) for side in zip(*pairs, strict=True))
    lineup = line_up(truth, found, chosen_map, scheme)
    scores = _scores(lineup, iou, resamples)
    matrix = confusion(lineup.truth, lineup.found, list(scores.classes), iou)
    names, warnings = [str(path) for path in paths], lineup.warnings + warnings
    return Evaluation(names, source, scores, matrix, lineup, files, _threshold(found), snap, warnings, (truth, found))


def _scores(lineup: Lineup, iou: float, resamples: int) -> Scores:
    classes = list(lineup.mapping)
    return score_with_intervals(lineup.truth, lineup.found, classes, iou, resamples=resamples, rng=random.Random(0))


def own_map_file(path: Path) -> Path:
    return (path if path.is_dir() else path.parent) / "map.json"


def _check_arguments(paths: list[Path], model: object, detections: object, iou: float) -> None:
    if model and detections:
        raise UserError("both --model and --detections were given; choose one")
    if not 0 < iou <= 1:
        raise UserError(f"--iou {iou:g} is not an overlap; give a number above 0 and up to 1, such as 0.8")
    if not paths:
        raise UserError("no set was given; name a folder of labelled pages")
    if len({find_labels(path).resolve() for path in paths}) < len(paths):
        raise UserError(f"a set is named twice in {some([str(path) for path in paths])}; name each once")


def _own_map(paths: list[Path]) -> ClassMap | None:
    maps = [read_class_map(file) if file.is_file() else None for file in map(own_map_file, paths)]
    for path, other in zip(paths, maps, strict=True):
        if other != maps[0]:
            raise UserError(f"{paths[0]} and {path} differ in their map.json; score them one at a time, or give --map")
    return maps[0]


def _pooled(sets: Sequence[PageSet]) -> PageSet:
    classes = list(dict.fromkeys(name for each in sets for name in each.classes))
    return PageSet(classes, [page for each in sets for page in each.pages], info=sets[0].info)


def _read_detections(file: Path, sets: list[Path], password: str | None) -> PageSet:
    if not file.is_file():
        raise UserError(f"{file} is not a file; give --detections the JSON file that ddr detect wrote")
    data = read_json(file)
    if not isinstance(data, list):
        return parse_coco(data, file)
    # A plain results list borrows its ids and frames from the label file.
    source = find_labels(sets[0])
    labels = read_json(source) if len(sets) == 1 and source.suffix.lower() == ".json" else {}
    if "images" not in labels:
        raise UserError(
            f"{file} is a plain results list, whose ids belong to one COCO label file; "
            "score it against that one set, or write a whole COCO file"
        )
    found = parse_coco(labels | {"annotations": data, "info": {}}, file)
    locate_images(found, source.parent, source.stem)
    fit_to_images(found, password)
    return replace(found, info={})


def _refuse_detections_as_sets(paths: list[Path], truths: list[PageSet]) -> None:
    """Detections that have their images may stand as labels."""
    for path, truth in zip(paths, truths, strict=True):
        if _threshold(truth) is not None and missing_images(truth):
            raise UserError(f"{path} holds detections, not a labelled set; use ddr eval SET --detections FILE")


def _draws(record: object) -> set[tuple[str, str]]:
    """The (seed, split) pairs under a record's `generated`."""
    generated = record.get("generated") if isinstance(record, dict) else None
    entries = generated if isinstance(generated, list) else [generated]
    return {(str(e["seed"]), str(e.get("split"))) for e in entries if isinstance(e, dict) and "seed" in e}


def _refuse_training_pages(paths: list[Path], truths: list[PageSet], card: dict[str, Any], allowed: bool) -> None:
    for path, truth in zip(paths, truths, strict=True):
        for seed, split in sorted(_draws(truth.info) & _draws(card.get("training"))):
            if not allowed:
                raise UserError(
                    f"{path} has pages that the model trained on (seed {seed}, split {split}); generate a set with "
                    "another --split or --seed, or pass --allow-training-pages"
                )
            add_note(truth, "the model trained on these pages, so the scores flatter it")


def _set_warnings(paths: list[Path], truths: list[PageSet]) -> list[str]:
    warnings = []
    everything = {spelling(name): name for truth in truths for name in truth.classes}
    for path, truth in zip(paths, truths, strict=True):
        notes = truth.info.get(NOTES, []) + [f"{line}, scored as they are" for line in box_warnings(truth.pages)]
        if lacking := [name for key, name in everything.items() if key not in map(spelling, truth.classes)]:
            notes.append(f"it does not label {some(lacking)}, so any found on its pages are false alarms")
        warnings += [f"{path}: {note}" for note in notes]
    return warnings


def _threshold(found: PageSet) -> float | None:
    stated = found.info.get("min_score")
    return float(stated) if isinstance(stated, int | float) else None


def _detection_warnings(found: PageSet, source: str) -> list[str]:
    scores = [region.score for page in found.pages for region in page.regions]
    known = [score for score in scores if score is not None]
    threshold = _threshold(found)
    notes = [f"{line}, scored as they are" for line in box_warnings(found.pages)]
    if not scores:
        notes.append("there are no detections at all")
    if len(known) < len(scores):
        notes.append(f"{len(scores) - len(known):,} detections have no score and count as 1")
    if known and max(known) > 1:
        notes.append(f"scores reach {max(known):g}, but precision, recall and F1 take them to lie between 0 and 1")
    if threshold is not None and threshold > MIN_SCORE:
        notes.append(f"made with --min-score {threshold:g}, which lowers AP; detect again with {MIN_SCORE}")
    elif threshold is None and known and min(known) > _CUT_SHORT:
        notes.append(f"no score is under {min(known):.2f}; if weaker detections were cut, AP is lower than it could be")
    return [f"{source}: {note}" for note in notes]
