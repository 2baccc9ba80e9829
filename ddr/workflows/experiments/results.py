"""An experiment's results as JSON, a Markdown table and a plot."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

from ddr.files import replacing, write_whole
from ddr.labels import CONFIDENT
from ddr.workflows.evaluate import MIN_SCORE
from ddr.workflows.experiments.measures import IOU, Figure


class Row(NamedTuple):
    run: str
    seed: int
    test: str
    figure: Figure

    @property
    def column(self) -> str:
        return f"{self.test}: {self.figure.measure}"


@dataclass(frozen=True)
class Results:
    title: str
    recipe: str
    training_pages: int
    pages_seen: int
    tests: dict[str, list[str] | None]
    """The real sets of each test, or None where it ran on generated pages."""
    published: dict[str, float]
    rows: list[Row]
    warnings: list[str]

    def write(self, stem: Path) -> None:
        rows = [row._asdict() | row.figure._asdict() for row in self.rows]
        thresholds = {"iou": IOU, "min_score_for_AP": MIN_SCORE, "min_score_for_F1": CONFIDENT}
        data = asdict(self) | thresholds | {"rows": [{k: v for k, v in row.items() if k != "figure"} for row in rows]}
        data_file, table, plot = result_files(stem)
        for path in (table, plot):  # a stop must not leave an old table beside new figures
            path.unlink(missing_ok=True)
        write_whole(data_file, json.dumps(data, indent=1) + "\n")
        write_whole(table, self.markdown())
        self._plot(plot)

    def markdown(self) -> str:
        columns = list(dict.fromkeys(row.column for row in self.rows))
        cells = {(row.run, row.seed, row.column): _cell(row.figure) for row in self.rows}
        table = [["run", "seed", *columns], ["---"] * (len(columns) + 2)]
        for run, seed in dict.fromkeys((row.run, row.seed) for row in self.rows):
            table.append([run, str(seed), *(cells.get((run, seed, column), "") for column in columns)])
        notes = [
            f"Each run saw {self.pages_seen:,} pages, from a set of {self.training_pages:,} or a share of it, with the "
            f"recipe {self.recipe} and the scheme full. Column runs are scored in the scheme ddr.",
            f"Percent at IoU {IOU}, with 95% intervals over documents. AP counts scores from {MIN_SCORE}; precision, "
            f"recall and F1 from {CONFIDENT}.",
            *(f"{test}: {self._described(test)}." for test in self.tests),
            *(f"Published, on other pages: {name} {value:g}." for name, value in self.published.items()),
            *self.warnings,
        ]
        lines = [f"# {_escaped(self.title)}", "", *(f"| {' | '.join(map(_escaped, row))} |" for row in table), ""]
        return "\n".join([*lines, *(f"- {_escaped(note)}" for note in notes), ""])

    def _described(self, test: str) -> str:
        pages, sets = next((row.figure.pages for row in self.rows if row.test == test), 0), self.tests[test]
        return f"{pages} pages of {', '.join(sets)}" if sets else f"{pages} generated pages, not real ones"

    def _plot(self, path: Path) -> None:
        from matplotlib.artist import Artist
        from matplotlib.figure import Figure as Plot

        runs = list(dict.fromkeys(row.run for row in self.rows))
        plot = Plot((2.5 + 4 * len(self.tests), 4.2), layout="constrained")
        keys: dict[str, Artist] = {}
        measures = list(dict.fromkeys(row.figure.measure for row in self.rows))
        plot.suptitle(f"{self.title} ({self.pages_seen:,} pages seen)", parse_math=False)
        for axes, test in zip(
            plot.subplots(1, len(self.tests), sharey=True, squeeze=False)[0], self.tests, strict=True
        ):
            rows = [row for row in self.rows if row.test == test]
            for place, measure in enumerate(measures):
                if not (series := [row for row in rows if row.figure.measure == measure]):
                    continue
                x = [runs.index(row.run) + 0.6 * (place + 0.5) / len(measures) - 0.3 for row in series]
                spans = [row.figure.interval or (row.figure.value,) * 2 for row in series]
                axes.vlines(x, *zip(*spans, strict=True), color=f"C{place}", alpha=0.35)
                axes.plot(x, [row.figure.value for row in series], "o", color=f"C{place}", label=measure)
            axes.set_xticks(range(len(runs)), runs, parse_math=False)
            axes.set_title(f"Tested on {self._described(test)}", fontsize=10, parse_math=False)
            axes.set(xlim=(-0.5, len(runs) - 0.5), ylabel=f"% at IoU {IOU}; a dot to a seed")
            axes.grid(axis="y", alpha=0.3)
            keys |= dict(zip(*axes.get_legend_handles_labels()[::-1], strict=True))
        plot.legend(list(keys.values()), list(keys), loc="outside lower center", ncols=3, frameon=False)
        with replacing(path) as partial:
            plot.savefig(partial, format="png", dpi=110)


def result_files(stem: Path) -> list[Path]:
    return [Path(f"{stem}.{suffix}") for suffix in ("json", "md", "png")]


def _cell(figure: Figure) -> str:
    return f"{figure.value:.1f}" + (" ({:.1f}–{:.1f})".format(*figure.interval) if figure.interval else "")


def _escaped(text: str) -> str:
    return "".join(f"\\{c}" if c in "\\`*_[]<>|&" else c for c in " ".join(text.split()))
