"""A training run's folder: its model, its checkpoint, and whether it may be resumed."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ddr.detector.learner import Learner
from ddr.detector.privacy import shareable
from ddr.detector.recipe import Recipe
from ddr.detector.store import CARD, read_card
from ddr.detector.weights import read_tensors, save_model, write_tensors
from ddr.errors import UserError

CHECKPOINT = "checkpoint.safetensors"
LOGS = "logs"
_ELSEWHERE = "choose another folder (with --from, to build on it)"


@dataclass
class Position:
    """How far a run has come."""

    steps: int = 0
    pages_seen: int = 0
    seconds: float = 0.0
    next_document: int = 0
    validation: dict[str, float] | None = None
    """The latest mean AP, AP50 and AP80, in percent."""


@dataclass(frozen=True)
class Run:
    folder: Path
    record: dict[str, Any]

    def is_finished(self) -> bool:
        """Whether this very run has already ended here. A folder that holds anything else is refused."""
        if (self.folder / CARD).exists():
            training = read_card(self.folder)["training"]
            self._require_same(training, finished=training["finished"])
            return bool(training["finished"])
        if self.folder.is_file():
            raise UserError(f"{self.folder} is a file; name a folder for the model")
        names = {path.name for path in self.folder.glob("[!.]*")}
        if CHECKPOINT not in names and names - {LOGS}:
            raise UserError(
                f"{self.folder} holds other files and no training run; choose a new or empty folder for the model "
                "(a set to learn from goes after --data)"
            )
        return False

    @property
    def has_checkpoint(self) -> bool:
        return (self.folder / CHECKPOINT).exists()

    def resume(self, learner: Learner) -> Position:
        saved, notes = read_tensors(self.folder / CHECKPOINT)
        self._require_same(notes.get("record", {}), finished=False)
        for name, tensor in learner.tensors().items():
            if name not in saved or saved[name].shape != tensor.shape:
                raise UserError(f"{self.folder} was begun with another version of the network; {_ELSEWHERE}")
            tensor.copy_(saved[name])
        return Position(**notes["position"])

    def save(self, learner: Learner, position: Position, *, finished: bool) -> None:
        """Writes the checkpoint, and the model so far. A finished run needs no checkpoint."""
        write_tensors(
            self.folder / CHECKPOINT, learner.tensors(), {"record": self.record, "position": asdict(position)}
        )
        save_model(self.folder, learner.average, self.record | asdict(position) | {"finished": finished})
        if finished:
            (self.folder / CHECKPOINT).unlink(missing_ok=True)

    def _require_same(self, earlier: dict[str, Any], *, finished: bool) -> None:
        # An older release recorded whole paths, and a recipe key that was added since had its default.
        earlier = shareable(earlier | {"recipe": json.loads(Recipe().model_dump_json()) | earlier.get("recipe", {})})
        changed = [key for key, value in self.record.items() if earlier.get(key) != value]
        if settings := [key for key in changed if key != "generator"]:
            raise UserError(
                f"{self.folder} holds a run with other settings ({', '.join(settings)}); repeat its command to resume "
                f"it, or {_ELSEWHERE}"
            )
        if changed and not finished:
            raise UserError(
                f"{self.folder} was begun with another version of the generator, its libraries or a style, and its "
                f"pages would be mixed with other ones; {_ELSEWHERE}"
            )
