"""Runs an experiment."""

import sys
from collections.abc import Mapping
from pathlib import Path

from ddr.datasets.read import read_set
from ddr.detector.recipe import load_recipe
from ddr.errors import UserError
from ddr.style.styles import load_style
from ddr.workflows.experiments.bench import Bench
from ddr.workflows.experiments.definition import Condition, Experiment, load_experiment
from ddr.workflows.experiments.output import Scorer, scoring
from ddr.workflows.experiments.results import Results, Row


def runs_of(definition: Experiment) -> list[tuple[Condition, int]]:
    return [(condition, seed) for condition in definition.runs for seed in condition.seeds]


def experiment(
    name: str | Path,
    out: str | Path,
    *,
    real: Mapping[str, str | Path] | None = None,
    pages: int = 6000,
    passes: int = 1,
    recipe: str | Path = "quick",
    only: int | None = None,
    threads: int | None = None,
    device: str | None = None,
    show_progress: bool = False,
) -> Results | None:
    """Trains the runs that `out` lacks, scores them all, and writes NAME.json, NAME.md and NAME.png there.

    Each run sees `pages` times `passes` pages. `real` names the labelled sets to test on. With `only`, it trains just
    that run, counted from 0, and reports nothing.
    """
    stem, definition = load_experiment(name)
    runs, real_sets = runs_of(definition), _real_sets(definition, real or {})
    _check(definition, pages, passes, recipe, only)
    bench = Bench(Path(out), pages, passes, recipe, threads, device, show_progress)
    if only is not None:
        bench.model(*runs[only])
        return None
    with scoring(bench, bench.folder / stem, definition.measure) as scorer:
        results = _results(definition, bench, real_sets, scorer)
        results.write(bench.folder / stem)
    return results


def _results(definition: Experiment, bench: Bench, real_sets: dict[str, list[Path]], scorer: Scorer) -> Results:
    runs = runs_of(definition)
    tests = {test: sets or [bench.test_set(definition.tests[test].styles)] for test, sets in real_sets.items()}
    rows: list[Row] = []
    warnings: list[str] = []
    for number, (condition, seed) in enumerate(runs, 1):
        if bench.show_progress:
            print(f"Run {number} of {len(runs)}: {condition.name}, seed {seed}", file=sys.stderr)
        model = bench.model(condition, seed)
        for test, sets in tests.items():
            figures, notes = scorer.measured(model, sets)
            rows += [Row(condition.name, seed, test, figure) for figure in figures]
            warnings += notes if figures else [f"{test} has none of the classes that this experiment measures"]
    named = {test: [path.resolve().name for path in sets] or None for test, sets in real_sets.items()}
    budget = Path(bench.recipe).stem, bench.pages, bench.pages_seen
    return Results(definition.title, *budget, named, definition.published, rows, list(dict.fromkeys(warnings)))


def _real_sets(definition: Experiment, real: Mapping[str, str | Path]) -> dict[str, list[Path]]:
    """Each is read now, so that a faulty set shows before hours of training."""
    found = {
        test: [Path(real[name]) for name in trial.sets if name in real] for test, trial in definition.tests.items()
    }
    for test, sets in found.items():
        if real and not sets:
            wanted = " or ".join(f"--real {name}=SET" for name in definition.tests[test].sets)
            raise UserError(f"the test {test!r} has no real set; add {wanted}, or give no --real at all")
        for path in sets:
            read_set(path)
    return found


def _check(definition: Experiment, pages: int, passes: int, recipe: str | Path, only: int | None) -> None:
    if pages < 1 or passes < 1:
        raise UserError("--pages and --passes should be 1 or more")
    if only is not None and not 0 <= only < (count := len(runs_of(definition))):
        raise UserError(f"there is no run {only}; this experiment has runs 0 to {count - 1}")
    if load_recipe(recipe).weights:
        raise UserError(
            f"the recipe {recipe} starts from trained weights, which would hide the effect; remove `weights`"
        )
    for condition in definition.runs:
        for style in condition.styles:
            load_style(style)
