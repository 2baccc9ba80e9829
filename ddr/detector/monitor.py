"""How a run is going: progress on stderr, validation, and a log for TensorBoard."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.summary.writer.record_writer import RecordWriter

from ddr.detector.engines import Model
from ddr.detector.predict import predict
from ddr.detector.run import LOGS, Position
from ddr.detector.runtime import as_network
from ddr.metrics.score import score
from ddr.page import Page
from ddr.progress import Report, progress

VALIDATION_SCORE = 0.05


@dataclass(frozen=True)
class Monitor:
    position: Position
    held_out: list[Page]
    log: RecordWriter
    report: Report

    def learnt(self, done: float, losses: dict[str, float], speed: float, rate: float) -> None:
        position, loss = self.position, math.fsum(losses.values())
        self._record({f"loss/{name}": value for name, value in losses.items()})
        self._record({"loss/total": loss, "run/pages a second": speed, "run/learning rate": rate})
        scored = f"  validation AP {position.validation['AP']:.1f}" if position.validation else ""
        self.report(min(done, 1), f"{position.pages_seen:,} pages  loss {loss:.2f}  {speed:.1f} pages/s{scored}")

    def validate(self, model: Model, device: torch.device) -> None:
        if not any(region.label in model.classes for page in self.held_out for region in page.regions):
            return
        network = as_network(model, device)
        found = [
            replace(page, regions=predict(network, page.image, VALIDATION_SCORE))
            for page in self.held_out
            if page.image is not None
        ]
        scores = score(self.held_out, found, model.classes).to_json()
        self.position.validation = {key: round(scores["mean"][key], 2) for key in ("AP", "AP50", "AP80")}
        self._record({f"validation/{key}": value for key, value in self.position.validation.items()})
        self._record({f"validation AP/{name}": row["AP"] for name, row in scores["classes"].items()})

    def _record(self, values: dict[str, float]) -> None:
        scalars = [{"tag": name, "simple_value": value} for name, value in values.items()]
        _write(self.log, step=self.position.pages_seen, summary={"value": scalars})


@contextmanager
def monitoring(folder: Path, position: Position, held_out: list[Page], *, show: bool) -> Iterator[Monitor]:
    """Writes the log itself: `SummaryWriter` does so in a thread, which meets a full disk with a traceback."""
    (folder / LOGS).mkdir(exist_ok=True)
    path = folder / LOGS / f"events.out.tfevents.{time.time_ns()}"
    with path.open("wb") as file, progress("Training", 1, show=show) as report:
        log = RecordWriter(file)
        _write(log, file_version="brain.Event:2")
        # This hides what a stopped run logged after its last checkpoint.
        _write(log, step=position.pages_seen + 1, session_log=SessionLog(status=SessionLog.START))
        yield Monitor(position, held_out, log, report)


def _write(log: RecordWriter, **fields: object) -> None:
    log.write(Event(wall_time=time.time(), **fields).SerializeToString())
    log.flush()
