"""Average precision as COCO defines it, with precision, recall and F1, and intervals by bootstrap."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ddr.labels import CONFIDENT
from ddr.metrics.match import MAX_DETECTIONS, Boxes, Flags, Floats, Ints, match, ranks
from ddr.page import Page

NINE = ("abstract", "algorithm", "author", "body-text", "caption", "equation", "figure", "table", "title")
"""The classes of Ling et al."""

MEASURES = ("AP", "AP50", "AP80", "AP90", "AP_at_iou", "precision", "recall", "F1")
"""`AP` is AP50:95. The last four are at the chosen IoU, and the last three count confident detections only."""

RECALLS = np.linspace(0, 1, 101)
_COCO_IOUS = np.linspace(0.5, 0.95, 10)

Row = dict[str, float]
"""`boxes`, and each of MEASURES in percent."""
Intervals = dict[str, tuple[float, float]]


@dataclass(frozen=True)
class Scores:
    iou: float
    pages: int
    classes: dict[str, Row]
    """Only classes with labelled boxes: the others have no AP."""
    means: dict[str, Row]
    """`mean`, and `nine` where all of NINE are scored. Empty if there is no labelled box at all."""
    curves: dict[str, Floats] = field(repr=False, compare=False)
    """Each class's precision at RECALLS and the chosen IoU, from 0 to 1."""
    class_intervals: dict[str, Intervals] = field(default_factory=dict)
    mean_intervals: dict[str, Intervals] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        result: dict[str, Any] = {"classes": self.classes, "mean": {}, **self.means}
        result |= {"iou": self.iou, "pages": self.pages}
        if self.mean_intervals:
            result["intervals"] = {"classes": self.class_intervals, **self.mean_intervals}
        return result


class _Ranking:
    """One class's detections from the highest score down, judged at COCO's ten thresholds and then the chosen one.

    Precision peaks only at hits, so a resample looks at those alone: all thresholds' hits, one run after another.
    """

    def __init__(self, hit: Flags, counted: Flags, page: Ints, confident: int, label_page: Ints) -> None:
        """`hit` is thresholds x detections. So is `counted`, which is false for a detection that fell on a crowd."""
        self.label_page, self._page = label_page, page
        self._right, self._made = page[:confident][hit[-1, :confident]], page[:confident][counted[-1, :confident]]
        self._threshold, self._place = np.nonzero(hit)
        self._hit_page = page[self._place]
        self._runs = np.searchsorted(self._threshold, np.arange(len(hit) + 1))
        on_crowds = np.flatnonzero(~counted)
        self._crowd_page = np.tile(page, len(hit))[on_crowds]
        # For each hit, the span of `on_crowds` that comes before it at its threshold.
        self._crowd_span = np.searchsorted(on_crowds, [self._threshold * len(page), np.flatnonzero(hit)])

    def measure(self, page_weights: Ints) -> tuple[Floats, Floats]:
        """MEASURES from 0 to 1, and the curve, with each page counted as often as its weight says."""
        wanted, right, made = (int(page_weights[pages].sum()) for pages in (self.label_page, self._right, self._made))
        if not wanted:
            return np.full(len(MEASURES), np.nan), np.zeros(len(RECALLS))
        curves = self._curves(page_weights, wanted)
        ap = curves.mean(axis=1)
        counts = right / max(made, 1), right / wanted, 2 * right / (made + wanted)
        return np.array([ap[:-1].mean(), ap[0], ap[6], ap[8], ap[-1], *counts]), curves[-1]

    def _curves(self, page_weights: Ints, wanted: int) -> Floats:
        """Thresholds x RECALLS: the best precision at that recall or a higher one."""
        tries = page_weights[self._page].cumsum()[self._place]
        if len(self._crowd_page):
            before, after = _running_sum(page_weights[self._crowd_page])[self._crowd_span]
            tries -= after - before
        hits = _running_sum(page_weights[self._hit_page])
        earlier, ends = hits[self._runs[:-1]], self._runs[1:, None]
        precision = np.zeros(len(hits))  # the spare place serves recalls never reached
        np.divide(hits[1:] - earlier[self._threshold], np.maximum(tries, 1), out=precision[:-1])
        needed = np.maximum(np.searchsorted(np.arange(wanted + 1) / wanted, RECALLS), 1)
        starts = np.minimum(np.searchsorted(hits[1:], earlier[:, None] + needed), ends)
        peaks = np.maximum.reduceat(precision, starts.ravel()).reshape(starts.shape) * (starts < ends)
        envelope: Floats = np.maximum.accumulate(peaks[:, ::-1], axis=1)
        return envelope[:, ::-1].copy()


def _running_sum(weights: Ints) -> Ints:
    """From 0, so one longer than `weights`."""
    return np.concatenate([[0], weights.cumsum()])


def score(truth_pages: Sequence[Page], found_pages: Sequence[Page], classes: Sequence[str], iou: float = 0.8) -> Scores:
    """Scores detections against labels. Pages are paired by position and classes by name."""
    return _scores(_rank(truth_pages, found_pages, classes, iou), len(truth_pages), iou)


def score_with_intervals(
    truth_pages: Sequence[Page],
    found_pages: Sequence[Page],
    classes: Sequence[str],
    iou: float = 0.8,
    *,
    resamples: int,
    rng: random.Random,
) -> Scores:
    """`score`, with 95% intervals. Whole documents are resampled, because pages of one document err alike.

    A page without a document stands for itself. One document alone gives no interval.
    """
    rankings = _rank(truth_pages, found_pages, classes, iou)
    scores = _scores(rankings, len(truth_pages), iou)
    numbers: dict[str | int, int] = {}
    document = np.array([numbers.setdefault(page.document or n, len(numbers)) for n, page in enumerate(truth_pages)])
    if len(numbers) < 2 or not rankings or not resamples:
        return scores
    generator = np.random.default_rng(rng.getrandbits(64))
    draws: dict[str, list[Floats]] = {name: [] for name in rankings}
    for _ in range(resamples):
        weights = np.bincount(generator.integers(len(numbers), size=len(numbers)), minlength=len(numbers))[document]
        for name, ranking in rankings.items():
            draws[name].append(ranking.measure(weights)[0])
    samples = {name: np.ma.masked_invalid(np.array(rows)) for name, rows in draws.items()}
    scores.class_intervals.update({name: _intervals(rows) for name, rows in samples.items()})
    for group, names in _groups(list(rankings)).items():
        scores.mean_intervals[group] = _intervals(np.ma.stack([samples[name] for name in names]).mean(axis=0))
    return scores


def _intervals(samples: Any) -> Intervals:
    """Resamples x MEASURES, masked where a resample had no box of the class."""
    rows = samples.data[~np.ma.getmaskarray(samples).any(axis=1)]
    if not len(rows):
        return dict.fromkeys(MEASURES, (0.0, 100.0))
    low, high = np.percentile(rows * 100, [2.5, 97.5], axis=0).tolist()
    return dict(zip(MEASURES, zip(low, high, strict=True), strict=True))


def _rank(
    truth_pages: Sequence[Page], found_pages: Sequence[Page], classes: Sequence[str], iou: float
) -> dict[str, _Ranking]:
    if len(truth_pages) != len(found_pages):
        raise ValueError(f"{len(truth_pages)} labelled pages cannot be paired with {len(found_pages)} detected ones")
    truth, found = Boxes.of(truth_pages, classes), Boxes.of(found_pages, classes)
    found = found[ranks(found, found.groups(len(classes))) < MAX_DETECTIONS]
    found = found[np.argsort(-found.score, kind="stable")]
    # COCO's 0.9 is a hair under 0.9; use the same number, so that the two columns agree.
    thresholds = np.append(_COCO_IOUS, next((level for level in _COCO_IOUS if abs(level - iou) < 1e-9), iou))
    claims = match(truth, found, truth.groups(len(classes)), found.groups(len(classes)), thresholds)
    counted = ~np.append(truth.crowd, False)[claims]
    hit = (claims >= 0) & counted
    rankings = {}
    for number, name in enumerate(classes):
        label_page, rows = truth.page[(truth.label == number) & ~truth.crowd], np.flatnonzero(found.label == number)
        if len(label_page):
            confident = int((found.score[rows] >= CONFIDENT).sum())
            # False alarms after the last hit change no AP, and there are often many.
            rows = rows[: max(confident, np.flatnonzero(hit[:, rows].any(axis=0)).max(initial=0) + 1)]
            columns = hit.take(rows, axis=1), counted.take(rows, axis=1)
            rankings[name] = _Ranking(*columns, found.page[rows], confident, label_page)
    return rankings


def _groups(names: list[str]) -> dict[str, Sequence[str]]:
    groups: dict[str, Sequence[str]] = {"mean": names} if names else {}
    return groups | {"nine": NINE} if set(NINE) <= set(names) else groups


def _scores(rankings: dict[str, _Ranking], pages: int, iou: float) -> Scores:
    rows: dict[str, Row] = {}
    curves = {}
    for name, ranking in rankings.items():
        values, curves[name] = ranking.measure(np.ones(pages, np.intp))
        rows[name] = {"boxes": len(ranking.label_page), **dict(zip(MEASURES, (values * 100).tolist(), strict=True))}
    means = {
        group: {"boxes": sum(rows[name]["boxes"] for name in names)}
        | {key: sum(rows[name][key] for name in names) / len(names) for key in MEASURES}
        for group, names in _groups(list(rows)).items()
    }
    return Scores(iou, pages, rows, means, curves)
