"""Progress on stderr: a bar in a terminal, an occasional line in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

LOG_INTERVAL_S = 20

Report = Callable[[float, str], None]
"""Takes the amount done so far and a short note, such as the current speed."""


@contextmanager
def progress(title: str, total: float, *, show: bool) -> Iterator[Report]:
    if not show:
        yield lambda done, note: None
    elif sys.stderr.isatty():
        from rich.console import Console  # slow to import, and a script or a worker draws no bar
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

        note_column = TextColumn("{task.fields[note]}", markup=False)
        columns = TextColumn(title), BarColumn(), TaskProgressColumn(), note_column, TimeRemainingColumn()
        with Progress(*columns, console=Console(stderr=True)) as bar:
            task = bar.add_task(title, total=total, note="")
            yield lambda done, note: bar.update(task, completed=done, note=note)
    else:
        yield _line_reporter(title, total)


def _line_reporter(title: str, total: float) -> Report:
    shown = time.monotonic()
    first: tuple[float, float] | None = None  # start-up says nothing of the pace, and a resumed job is not at zero

    def report(done: float, note: str) -> None:
        nonlocal shown, first
        now = time.monotonic()
        since, start = first = first or (now, done)
        if now - shown < LOG_INTERVAL_S and done < total:
            return
        shown = now
        line = f"{title} {min(done / total, 1) if total else 1:.0%}  {note}"
        if start < done < total:
            line += f"  {timedelta(seconds=round((total - done) * (now - since) / (done - start)))} left"
        print(line, file=sys.stderr, flush=True)

    return report
