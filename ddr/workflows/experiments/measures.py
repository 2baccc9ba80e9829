"""The figures that an experiment reports for one model on one test."""

from pathlib import Path
from typing import NamedTuple

from ddr.metrics.score import NINE, Scores
from ddr.workflows.evaluate import evaluate
from ddr.workflows.experiments.bench import Bench

IOU = 0.8


class Figure(NamedTuple):
    measure: str
    value: float
    """In percent."""
    interval: tuple[float, float] | None
    scheme: str
    boxes: int
    pages: int


def measured(bench: Bench, kind: str, model: Path, sets: list[Path]) -> tuple[list[Figure], list[str]]:
    """The figures, and what the scorer had to say of the sets."""
    plain = evaluate(sets, model=model, iou=IOU, threads=bench.threads, device=bench.device)
    if kind == "floats":
        return _floats(plain.scores), plain.warnings
    merged = plain.in_scheme("ddr", IOU)
    return _nine(plain.scores, "by paragraph", "full") + _nine(merged, "by column run", "ddr"), plain.warnings


def _floats(scores: Scores) -> list[Figure]:
    return [
        Figure(f"{name.lower()} {key}", row[key], intervals.get(key), "full", int(row["boxes"]), scores.pages)
        for name, row in scores.classes.items()
        if name.lower() in ("figure", "table")
        for intervals in [scores.class_intervals.get(name, {})]
        for key in ("precision", "recall", "F1")
    ]


def _nine(scores: Scores, unit: str, scheme: str) -> list[Figure]:
    """A test that lacks some of the nine classes says how many it has."""
    rows = [row for name, row in scores.classes.items() if name in NINE]
    if not rows:
        return []
    measure = f"AP80 {unit}" + ("" if len(rows) == len(NINE) else f" ({len(rows)} of 9 classes)")
    value, boxes = sum(row["AP80"] for row in rows) / len(rows), int(sum(row["boxes"] for row in rows))
    return [Figure(measure, value, scores.mean_intervals.get("nine", {}).get("AP80"), scheme, boxes, scores.pages)]
