"""An evaluation for people to read: a table for the terminal, or one self-contained HTML page."""

import base64
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from PIL import Image

from ddr.datasets.fields import printable
from ddr.errors import UserError
from ddr.files import data_folder, write_whole
from ddr.images import encoded, read_image
from ddr.labels import CONFIDENT
from ddr.metrics.confusion import Mistake
from ddr.metrics.score import RECALLS
from ddr.workflows.evaluate import Evaluation

WORST_PAGES = 12
_PICTURE_PX = 1000


class Table(NamedTuple):
    head: list[str]
    classes: list[list[str]]
    means: list[list[str]]


def score_table(evaluation: Evaluation) -> Table:
    scores = evaluation.scores
    columns = {"AP": "AP50:95", "AP50": "AP50", "AP80": "AP80", "AP90": "AP90"}
    chosen = f"AP{scores.iou * 100:g}"
    if chosen not in columns:
        columns["AP_at_iou"] = chosen
    columns |= {"precision": "P", "recall": "R", "F1": "F1"}
    spans = {"AP": "AP50:95 95%", "AP_at_iou": f"{chosen} 95%"} if scores.mean_intervals else {}

    def rows(
        values: dict[str, dict[str, float]], intervals: dict[str, dict[str, tuple[float, float]]]
    ) -> list[list[str]]:
        return [
            [name, f"{row['boxes']:,.0f}", *(f"{row[key]:.1f}" for key in columns)]
            + ["{:.1f}-{:.1f}".format(*intervals[name][key]) for key in spans]
            for name, row in values.items()
        ]

    head = ["class", "boxes", *columns.values(), *spans.values()]
    return Table(head, rows(scores.classes, scores.class_intervals), rows(scores.means, scores.mean_intervals))


def conditions(evaluation: Evaluation) -> list[str]:
    """Sentences that say what the figures are."""
    scores, lineup = evaluation.scores, evaluation.lineup
    lines = [f"{scores.pages:,} pages. P, R and F1 are at IoU {scores.iou:g} and a score of {CONFIDENT} or more."]
    if scores.mean_intervals:
        lines.append("The 95% intervals come from resampling documents.")
    if evaluation.snapped:
        lines.append("Labels and detections are tightened to the ink.")
    if lineup.scheme:
        merged = f"; {', '.join(lineup.scheme.merge)} is merged down each column" if lineup.scheme.merge else ""
        lines.append(f"Scored in the {lineup.scheme.name} scheme{merged}.")
    if lineup.ignored:
        lines.append(f"Detections inside these count neither way: {', '.join(lineup.ignored)}.")
    if unscored := [name for name in lineup.mapping if name not in scores.classes]:
        lines.append(f"Not scored, for want of labelled boxes: {', '.join(unscored)}.")
    return lines


def mapping_rows(evaluation: Evaluation) -> list[list[str]]:
    """Scored class, labelled classes and detected classes; nothing where every class stands for itself."""
    rows = [[name, *(", ".join(side) or "-" for side in sides)] for name, sides in evaluation.lineup.mapping.items()]
    return rows if any(len(set(row)) > 1 for row in rows) else []


def as_text(evaluation: Evaluation) -> str:
    lines = []
    if mapping := mapping_rows(evaluation):
        lines += [*_aligned([["scored as", "labelled", "detected"], *mapping], "<"), ""]
    table = score_table(evaluation)
    lines += _aligned([table.head, *table.classes, *table.means], ">")
    for n in range(1, len(table.means) + 1) if evaluation.cut_short else ():
        lines[-n] += f"  (detections cut at score {evaluation.min_score:g})"
    lines += ["", *conditions(evaluation), *(f"Warning: {warning}" for warning in evaluation.warnings)]
    return "\n".join(map(printable, lines))


def _aligned(rows: list[list[str]], align: str) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(f"{cell:{align if n else '<'}{widths[n]}}" for n, cell in enumerate(row)).rstrip() for row in rows
    ]


def write_report(evaluation: Evaluation, path: str | Path) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(data_folder("templates") / "report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    curves = {
        name: " ".join(
            f"{recall * 100:.0f},{100 - value * 100:.1f}" for recall, value in zip(RECALLS, curve, strict=True)
        )
        for name, curve in evaluation.scores.curves.items()
    }
    page = environment.get_template("evaluation.html").render(
        evaluation=evaluation,
        table=score_table(evaluation),
        conditions=conditions(evaluation),
        mapping=mapping_rows(evaluation),
        curves=curves,
        worst=_worst_pages(evaluation),
    )
    write_whole(Path(path), page.encode(errors="replace"))


def _worst_pages(evaluation: Evaluation) -> list[dict[str, Any]]:
    by_page: dict[int, list[Mistake]] = defaultdict(list)
    for mistake in evaluation.confusion.mistakes:
        by_page[mistake.page].append(mistake)
    worst = sorted(by_page, key=lambda n: (-len(by_page[n]), n))[:WORST_PAGES]
    pages = evaluation.lineup.truth
    return [{"page": pages[n], "picture": _picture(evaluation.files[n]), "mistakes": by_page[n]} for n in worst]


def _picture(file: Path) -> str | None:
    """A data URL, or None for an image that is missing: a file of detections can be scored without them."""
    try:
        image = Image.fromarray(read_image(file))
    except UserError:
        return None
    image.thumbnail((_PICTURE_PX, _PICTURE_PX))
    return "data:image/jpeg;base64," + base64.b64encode(encoded(image, "JPEG", quality=70)).decode()
