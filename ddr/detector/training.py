"""Training a detector, from the first page to the model folder."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path

import torch

from ddr.datasets.workers import usable_cores
from ddr.detector.engines import Model, build
from ddr.detector.feed import Feed
from ddr.detector.learner import Learner, keep_freed_memory
from ddr.detector.loader import loading, worker_count
from ddr.detector.loop import Loop
from ddr.detector.monitor import monitoring
from ddr.detector.plan import Plan, make_plan, validation_pages
from ddr.detector.recipe import load_recipe
from ddr.detector.run import CHECKPOINT, Position, Run
from ddr.detector.team import Team, joined
from ddr.detector.weights import load_start
from ddr.errors import UserError
from ddr.files import locked


def train(
    out: str | Path,
    *,
    recipe: str | Path = "quick",
    data: Sequence[str | Path] = (),
    styles: Sequence[str | Path] = (),
    labels: str | Path | None = None,
    seed: int = 0,
    pages: int | None = None,
    minutes: float | None = None,
    from_model: str | Path | None = None,
    val: str | Path | None = None,
    scan: float | None = None,
    device: str | None = None,
    threads: int | None = None,
    show_progress: bool = False,
) -> Path:
    """Trains a detector into the folder `out`, and returns that. The same call resumes a run that was stopped.

    Pages come from the sets in `data`, from the generator in `styles`, or from both; with neither, from the style
    `random`. `pages` (seen, repeats included) or `minutes` overrides the recipe's budget. `from_model` is a model
    folder to fine-tune, or "shipped". Under `torchrun` the processes share one run, which the first of them writes.
    """
    if threads is not None and threads < 1:
        raise UserError(f"--threads is {threads}; give 1 or more")
    with joined(device) as team, ExitStack() as stack:
        plan = make_plan(
            load_recipe(recipe),
            pages=pages,
            minutes=minutes,
            data=[data] if isinstance(data, str | Path) else data,
            styles=[styles] if isinstance(styles, str | Path) else styles,
            labels=labels,
            seed=seed,
            scan=scan,
            from_model=None if from_model is None else Path(from_model),
        )
        team.require_same(plan.record)
        run, show = Run(Path(out), plan.record), show_progress and team.leads
        tell = partial(_tell, show=show)
        if team.told(team.leads and _is_finished(run)):
            tell(f"{out} is already trained with these settings.")
            return run.folder
        for note in plan.notes:
            tell(note)
        stack.enter_context(_torch_set_up(plan, team.device))
        model = build(plan.recipe.model, plan.sources.classes)
        held_out = validation_pages(plan, val) if team.leads else []
        if team.leads:
            stack.enter_context(locked(run.folder))
        if team.told(team.leads and run.is_finished()):  # another command may have held the folder until now
            return run.folder
        threads = threads or max(usable_cores() // team.on_this_machine, 1)
        learner, position = _started(run, plan, model, threads, team, tell)
        stack.enter_context(learner.pool)
        feed = Feed(
            plan.sources, plan.recipe, learner.group_size, position.pages_seen, position.next_document, team.share
        )
        workers = worker_count(team.device, threads, len(learner.lanes))
        supply = stack.enter_context(loading(feed, workers, team.device))
        monitor = stack.enter_context(monitoring(run.folder, position, held_out, show=show)) if team.leads else None
        Loop(run, plan, learner, position, monitor).finish(supply)
    return run.folder


def _tell(message: str, show: bool) -> None:
    if show:
        print(message, file=sys.stderr, flush=True)


def _is_finished(run: Run) -> bool:
    finished = run.is_finished()
    if finished and run.has_checkpoint:  # it was killed at its very end
        (run.folder / CHECKPOINT).unlink(missing_ok=True)
    return finished


@contextmanager
def _torch_set_up(plan: Plan, device: torch.device) -> Iterator[None]:
    """Seeds and tunes torch for the run, and leaves it as the caller had it."""
    keep_freed_memory()
    with ExitStack() as stack:
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        stack.callback(setattr, torch.backends.cudnn, "benchmark", torch.backends.cudnn.benchmark)
        stack.enter_context(torch.random.fork_rng(devices=[device] if device.type == "cuda" else []))
        if device.type == "cuda":  # NCCL and pinned memory use the current GPU
            stack.enter_context(torch.cuda.device(device))
        torch.default_generator.manual_seed(plan.sources.seed % 2**63)
        torch.backends.cudnn.benchmark = True  # there are only two shapes of canvas
        try:
            yield
        except torch.OutOfMemoryError:
            raise UserError(
                f"{device} ran out of memory; free it and run the command again, or lower the recipe's batch (now "
                f"{plan.recipe.batch}) and train into another folder"
            ) from None


def _started(
    run: Run, plan: Plan, model: Model, threads: int, team: Team, tell: Callable[[str], None]
) -> tuple[Learner, Position]:
    """Only the leader reads weights or a checkpoint, so machines need no folder in common."""
    resuming = team.leads and run.has_checkpoint
    if team.leads and not resuming:
        load_start(model, plan.recipe)
    learner = Learner(model, plan.recipe, team, threads)
    position = run.resume(learner) if resuming else Position()
    if resuming:
        tell(f"Resuming {run.folder} after {position.pages_seen:,} pages.")
    position = Position(**team.told(asdict(position)))
    team.follow(learner.tensors().values())
    return learner, position
