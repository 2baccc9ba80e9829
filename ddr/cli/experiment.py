"""`ddr experiment`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ddr.cli.options import DeviceOption
from ddr.errors import UserError


def experiment(
    name: Annotated[
        str, Argument(metavar="NAME|FILE", help="benchmark, style-mismatch, training-size, label-noise, or your own.")
    ],
    out: Annotated[
        Path, Argument(metavar="OUT", help="Folder for sets, models and results. Experiments in one folder share runs.")
    ],
    real: Annotated[list[str] | None, Option(metavar="NAME=SET", help="A labelled set to test on. Repeatable.")] = None,
    pages: Annotated[int, Option(help="Pages in a whole training set.")] = 6000,
    passes: Annotated[int, Option(help="Each run sees this many times --pages.")] = 1,
    recipe: Annotated[str, Option(metavar="NAME|FILE", help="The training recipe.")] = "quick",
    only: Annotated[int | None, Option(metavar="I", help="Train only this run, for a job array.")] = None,
    list_runs: Annotated[bool, Option("--list", help="Number the runs, and train nothing.")] = False,
    threads: Annotated[int | None, Option(min=1, help="How many cores to use. By default all.")] = None,
    device: DeviceOption = None,
) -> None:
    """Run one of the paper's experiments."""
    from ddr.workflows.experiments import experiment as work
    from ddr.workflows.experiments.definition import load_experiment

    if list_runs:
        for number, (condition, seed) in enumerate(work.runs_of(load_experiment(name)[1])):
            print(f"{number}\t{condition.name}\tseed {seed}")
        return
    sets: dict[str, str] = {}
    for entry in real or []:
        key, _, path = entry.partition("=")
        if not path or key in sets:
            raise UserError(f"--real {entry}: give each name once, as in --real acl=path/to/set")
        sets[key] = path
    results = work.experiment(
        name,
        out,
        real=sets,
        pages=pages,
        passes=passes,
        recipe=recipe,
        only=only,
        threads=threads,
        device=device,
        show_progress=True,
    )
    if results:
        print(results.markdown())
        print(f"The table, its JSON and a plot are in {out}")
