"""The training loop of every engine: steps until the budget is spent, with logs, validation and checkpoints between."""

import itertools
import time
from collections.abc import Iterator

import torch
from torch import Tensor

from ddr.detector.learner import GRADIENT, Learner
from ddr.detector.loader import Group
from ddr.detector.monitor import Monitor
from ddr.detector.optimiser import rate_factor
from ddr.detector.plan import Plan
from ddr.detector.run import Position, Run
from ddr.errors import UserError

LOG_STEPS = 20
LOG_SECONDS = 10


class Loop:
    """The processes of a team agree on `position` after each step, and so decide alike. The leader has a `monitor`."""

    def __init__(self, run: Run, plan: Plan, learner: Learner, position: Position, monitor: Monitor | None) -> None:
        self.run, self.plan, self.learner, self.position, self.monitor = run, plan, learner, position, monitor
        self.step_pages = plan.recipe.batch * learner.team.size
        self.recent: list[dict[str, Tensor]] = []
        self.logged = position.seconds

    @property
    def done(self) -> float:
        return self.plan.budget.spent(self.position.pages_seen, self.position.seconds)

    def finish(self, supply: Iterator[Group]) -> None:
        position, recipe, team = self.position, self.plan.recipe, self.learner.team
        supply = itertools.chain([next(supply)], supply)
        team.largest(0)  # the clock starts when every process has pages
        began = time.monotonic() - position.seconds
        saved = validated = position.seconds
        while self.done < 1:
            self._step(list(itertools.islice(supply, len(self.learner.lanes))), began)
            if len(self.recent) == LOG_STEPS or position.seconds - self.logged > LOG_SECONDS:
                self._log()
            if position.seconds - validated > 60 * recipe.validation_minutes and self.done < 0.95:
                validated = position.seconds
                self._validate()
            if position.seconds - saved > 60 * recipe.checkpoint_minutes:
                saved = position.seconds
                self._save(finished=False)
        self._validate()
        self._save(finished=True)
        team.largest(0)  # nobody reports success before the model is written

    def _step(self, batch: list[Group], began: float) -> None:
        position = self.position
        try:
            self.recent.append(self.learner.step(batch, position.steps, self.done))
        except FloatingPointError:  # detectron2 checks for itself
            raise self._diverged() from None
        position.steps += 1
        position.pages_seen += self.step_pages
        document = max(position.next_document, *(group.next_document for group in batch))
        position.seconds, agreed = self.learner.team.largest(time.monotonic() - began, document)
        position.next_document = int(agreed)

    def _log(self) -> None:
        """Reads the losses of the latest steps from the device, and stops the run unless all are finite."""
        if not self.recent:
            return
        position, recipe = self.position, self.plan.recipe
        means = torch.stack([torch.stack(list(step.values())) for step in self.recent]).mean(0).cpu()
        if not means.isfinite().all():
            raise self._diverged()
        if self.monitor:
            losses = {name: mean for name, mean in zip(self.recent[0], means.tolist(), strict=True) if name != GRADIENT}
            speed = len(self.recent) * self.step_pages / max(position.seconds - self.logged, 1e-9)
            self.monitor.learnt(self.done, losses, speed, recipe.learning_rate * rate_factor(self.done, recipe))
        self.recent.clear()
        self.logged = position.seconds

    def _validate(self) -> None:
        self._log()
        if self.monitor:
            self.monitor.validate(self.learner.average, self.learner.device)

    def _save(self, *, finished: bool) -> None:
        self._log()
        if self.learner.team.leads:
            self.run.save(self.learner, self.position, finished=finished)

    def _diverged(self) -> UserError:
        return UserError(
            f"{self.run.folder}: the loss stopped being finite within {self.position.pages_seen:,} pages, and training "
            f"stopped; lower the recipe's learning rate (now {self.plan.recipe.learning_rate:g}) and train into "
            "another folder"
        )
