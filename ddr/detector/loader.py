"""Bringing pages from worker processes to the device, ahead of the step that needs them."""

import os
import signal
import sys
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import cv2
import numpy as np
import torch
from loky.backend import get_context
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset

from ddr.datasets.worker import follow
from ddr.detector.augment import Example
from ddr.detector.losses import Truth
from ddr.errors import UserError

MAX_GPU_WORKERS = 16
GROUPS_AHEAD = 8
"""For each worker, which makes a whole document at a time."""


@dataclass(frozen=True)
class Group:
    """Examples that share a canvas. As arrays they need no shared memory, which containers are short of."""

    arrays: tuple[NDArray[Any] | Tensor, ...]
    """The pages [n, height, width], and all their boxes and labels."""
    regions: list[int]
    """How many each page has."""
    next_document: int
    """No generated document from this turn on has been used by the process that made the group."""

    @classmethod
    def of(cls, examples: list[Example], next_document: int) -> Self:
        pages, boxes, labels = zip(*examples, strict=True)
        arrays = np.stack(pages), np.concatenate(boxes), np.concatenate(labels)
        return cls(arrays, [len(page) for page in labels], next_document)

    def pin_memory(self) -> Self:
        """`DataLoader` calls this in a thread of its own."""
        return replace(self, arrays=tuple(torch.as_tensor(array).pin_memory() for array in self.arrays))

    def on(self, device: torch.device) -> tuple[Tensor, list[Truth]]:
        ahead = device.type == "cuda"
        pages, boxes, labels = (torch.as_tensor(array).to(device, non_blocking=ahead) for array in self.arrays)
        return pages, list(map(Truth, torch.split(boxes, self.regions), torch.split(labels, self.regions)))


def worker_count(device: torch.device, threads: int, lanes: int) -> int:
    return min(threads // 2, lanes) if device.type == "cpu" else min(threads - 1, MAX_GPU_WORKERS)


@contextmanager
def loading(feed: IterableDataset[Group | UserError], workers: int, device: torch.device) -> Iterator[Iterator[Group]]:
    """The feed's groups, made ahead by `workers` processes, or on demand by this one if that is 0."""
    loader = DataLoader(
        feed,
        batch_size=None,
        collate_fn=_unchanged,
        num_workers=workers,
        pin_memory=device.type == "cuda",
        worker_init_fn=partial(_start_worker, os.getpid()),
        multiprocessing_context=get_context("loky") if workers else None,  # needs no `__main__` guard
        prefetch_factor=GROUPS_AHEAD if workers else None,
    )
    try:
        with closing(_groups(loader)) as groups:
            yield groups
    except RuntimeError as error:  # torch raises it from a signal handler, so anywhere in the block
        if not str(error).startswith("DataLoader worker"):
            raise
        raise UserError(
            "a process that loads pages died, perhaps for want of memory; run the command again to resume, with fewer "
            "--threads if it recurs"
        ) from None


def _groups(loader: DataLoader[Group | UserError]) -> Generator[Group, None, None]:
    with _ctrl_c_held_back():
        groups = iter(loader)
    for group in groups:
        if isinstance(group, UserError):
            raise group
        yield group


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """Workers inherit this, and so print no traceback if Ctrl-C comes while they are still importing torch."""
    with ExitStack() as stack:
        if sys.platform != "win32":
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


def _start_worker(trainer: int, _: int) -> None:
    """Left to torch, the worker of a killed trainer would wait for ever to hand over its last pages."""
    follow(trainer)
    cv2.setNumThreads(1)


def _unchanged(item: object) -> object:
    return item
