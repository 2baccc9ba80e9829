"""The processes that `torchrun` starts for one run, and what they tell each other. Without it, a team of one."""

import atexit
import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import torch
from torch import Tensor, distributed

from ddr.detector.runtime import choose_device
from ddr.errors import UserError

PATIENCE = timedelta(minutes=20)
"""For a process that is silent. One that dies is noticed at once, but the leader may be validating or downloading."""


@dataclass(frozen=True)
class Team:
    """Numbers travel between CPUs, over gloo, so that agreeing on them never waits for a GPU."""

    device: torch.device
    rank: int = 0
    size: int = 1
    on_this_machine: int = 1
    gpus: Any = None
    """The NCCL group, if the device is a GPU."""

    @property
    def leads(self) -> bool:
        return self.rank == 0

    @property
    def share(self) -> tuple[int, int]:
        return self.rank, self.size

    def largest(self, *numbers: float) -> list[float]:
        """The largest of each number over all processes."""
        values = torch.tensor(numbers, dtype=torch.float64)
        self._exchange(distributed.all_reduce, values, distributed.ReduceOp.MAX)
        return values.tolist()

    def told(self, value: object) -> Any:
        """The leader's `value`, as JSON carries it."""
        own = json.dumps(value).encode() if self.leads else b""
        text = torch.tensor(list(own.ljust(int(self.largest(len(own))[0]))), dtype=torch.uint8)
        self._exchange(distributed.broadcast, text, 0)
        return json.loads(bytes(text.tolist()))

    def require_same(self, record: dict[str, Any]) -> None:
        if changed := [key for key, value in self.told(record).items() if record.get(key) != value]:
            raise UserError(
                f"process {self.rank} differs from the first in {', '.join(changed)}; give every machine the same "
                "command, files and versions"
            )

    def follow(self, tensors: Iterable[Tensor]) -> None:
        """Overwrites `tensors` with the leader's."""
        for tensor in tensors:
            self._exchange(distributed.broadcast, _memory(tensor), 0, self.gpus)

    def add_up(self, tensors: list[Tensor]) -> None:
        """Overwrites `tensors` with their sums over all processes, in one exchange."""
        if self.size > 1:
            parts = [_memory(tensor) for tensor in tensors]
            total = torch.cat(parts)
            self._exchange(distributed.all_reduce, total, distributed.ReduceOp.SUM, self.gpus)
            torch._foreach_copy_(parts, torch.split(total, [len(part) for part in parts]))

    def _exchange(self, collective: Callable[..., object], *arguments: object) -> None:
        if self.size > 1:
            with _hearing_from_the_others():
                collective(*arguments)


def is_leader() -> bool:
    return not _under_torchrun() or os.environ["RANK"] == "0"


@contextmanager
def joined(device: str | None) -> Iterator[Team]:
    """Meets the others before any mistake can show, so that none waits for a process that has given up."""
    if not _under_torchrun():
        yield Team(choose_device(device))
        return
    if not distributed.is_initialized():  # kept for a later run: torchrun's processes can meet only once
        with _hearing_from_the_others():
            distributed.init_process_group("gloo", timeout=PATIENCE)
        atexit.register(_leave)
    try:
        neighbours = int(os.environ["LOCAL_WORLD_SIZE"])
        own = _own_device(device, int(os.environ["LOCAL_RANK"]), neighbours)
        gpus = distributed.new_group(backend="nccl", timeout=PATIENCE) if own.type == "cuda" else None
        yield Team(own, distributed.get_rank(), distributed.get_world_size(), neighbours, gpus)
    except BaseException:
        _leave()  # the others would wait for as long as the caller lives on
        raise


def _under_torchrun() -> bool:
    return "TORCHELASTIC_RUN_ID" in os.environ and os.environ["WORLD_SIZE"] != "1"


def _own_device(name: str | None, place: int, neighbours: int) -> torch.device:
    if (name or ("cuda" if torch.cuda.is_available() else "cpu")) == "cuda":
        name = f"cuda:{place}"
    elif name and name.startswith("cuda") and neighbours > 1:
        raise UserError(f"{neighbours} processes cannot share {name}; choose their GPUs with CUDA_VISIBLE_DEVICES")
    return choose_device(name)


def _leave() -> None:
    if distributed.is_initialized():
        distributed.destroy_process_group()


@contextmanager
def _hearing_from_the_others() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        cause = str(error).strip().partition("\n")[0]
        raise UserError(
            f"another process of this run stopped or cannot be reached ({cause}); mend what it reported, and run the "
            "same command again to resume"
        ) from None


def _memory(tensor: Tensor) -> Tensor:
    """A flat view, whether or not the tensor is laid out channels-last."""
    return tensor.as_strided((tensor.numel(),), (1,))
