"""One training step, and the state that a checkpoint must hold."""

import copy
import ctypes
import platform
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import torch
from torch import Tensor, nn

from ddr.detector.engines import Model, losses
from ddr.detector.loader import Group
from ddr.detector.optimiser import Optimiser, rate_factor
from ddr.detector.recipe import Recipe
from ddr.detector.runtime import has_bfloat16, placed
from ddr.detector.team import Team

CPU_GROUP = 2
MAX_GRADIENT = 5.0
GRADIENT = "gradient"


def keep_freed_memory() -> None:
    """Stops glibc from handing each large tensor back to the kernel, only to fault its pages in again next step."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, top_pad, mmap_threshold, arena_max = -1, -2, -3, -8
        for option, value in ((trim_threshold, 1 << 30), (top_pad, 1 << 26), (mmap_threshold, 1 << 25), (arena_max, 1)):
            ctypes.CDLL(None).mallopt(option, value)


class Learner:
    """On a CPU a batch is split into groups that run side by side, a thread each.

    The layers are too small to share well among threads, and whole groups need no barrier until the step.
    """

    def __init__(self, model: Model, recipe: Recipe, team: Team, threads: int) -> None:
        self.recipe = recipe
        self.device = device = team.device
        self.team = team
        self.bfloat16 = has_bfloat16(device)
        self.model = placed(model, device)
        self.average = copy.deepcopy(self.model).requires_grad_(False)
        precision = torch.bfloat16 if self.bfloat16 else torch.float32
        self.optimiser = Optimiser(model, recipe.weight_decay, precision, muon=recipe.engine == "compact")
        in_lanes = device.type == "cpu" and recipe.engine != "detectron2"  # whose global state rules out threads
        self.group_size = CPU_GROUP if in_lanes else recipe.batch
        self.weights = list(model.parameters())
        # Each lane shares the weights, but keeps its own batch statistics.
        others = range(recipe.batch // self.group_size - 1)
        self.lanes = [model, *(copy.deepcopy(model, {id(p): p for p in self.weights}) for _ in others)]
        self.frozen = False
        running = min(threads, len(self.lanes))
        torch.set_num_threads(threads // running)
        on_gpu = partial(torch.cuda.set_device, device) if device.index is not None and device.type == "cuda" else None
        self.pool = ThreadPoolExecutor(running, initializer=on_gpu)  # a new thread would start on the first GPU
        self._means, self._current = _averaged(self.average), _averaged(self.model)

    def step(self, groups: list[Group], number: int, done: float) -> dict[str, Tensor]:
        """Learns from one group a lane, with the share `done` of the budget spent.

        Returns the losses and the GRADIENT's norm, alike in all processes. Reading one makes the host wait for a GPU.
        """
        if not self.frozen and done >= 1 - self.recipe.frozen_norm:
            self._freeze_statistics()
        first_seed = (number * self.team.size + self.team.rank) * len(groups)
        learn = partial(self._gradients, share=1 / (len(groups) * self.team.size))
        results = list(self.pool.map(learn, self.lanes, groups, range(first_seed, first_seed + len(groups))))
        gradients = []
        for weight, (first, *rest) in zip(self.weights, zip(*(g for g, _ in results), strict=True), strict=True):
            weight.grad = torch.empty_like(weight).copy_(first) if first.stride() != weight.stride() else first
            for other in rest:
                weight.grad.add_(other)
            gradients.append(weight.grad)
        values = torch.stack([torch.stack(list(parts.values())) for _, parts in results]).sum(0)
        self.team.add_up([*gradients, values])
        norm = torch.nn.utils.clip_grad_norm_(self.weights, MAX_GRADIENT)
        self.optimiser.step(self.recipe.learning_rate * rate_factor(done, self.recipe), self.pool)
        torch._foreach_lerp_(self._means, self._current, 1 - min(self.recipe.averaging, number / (number + 20)))
        return dict(zip(results[0][1], values, strict=True)) | {GRADIENT: norm}

    def _gradients(
        self, lane: Model, group: Group, seed: int, share: float
    ) -> tuple[tuple[Tensor, ...], dict[str, Tensor]]:
        pages, truths = group.on(self.device)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bfloat16, cache_enabled=False):
            parts = losses(lane, pages, truths, seed)
        values = torch.stack(list(parts.values())) * share
        return torch.autograd.grad(values.sum(), self.weights), dict(zip(parts, values.detach(), strict=True))

    def _freeze_statistics(self) -> None:
        """A group's statistics swing with what is on its pages. The last steps use fixed ones, as detection will."""
        self.frozen = True
        self.team.follow(self.average.buffers())
        for lane in self.lanes:
            for layer in lane.modules():
                if isinstance(layer, nn.BatchNorm2d):
                    layer.eval()
            for own, mean in zip(lane.buffers(), self.average.buffers(), strict=True):
                own.copy_(mean)

    def tensors(self) -> dict[str, Tensor]:
        """All the state, by name. Writing into these changes it."""
        parts = {
            "model": self.model.state_dict(),
            "average": self.average.state_dict(),
            "optimiser": self.optimiser.tensors(),
        }
        return {f"{part}/{name}": tensor for part, tensors in parts.items() for name, tensor in tensors.items()}


def _averaged(model: Model) -> list[Tensor]:
    return [tensor for tensor in model.state_dict().values() if tensor.is_floating_point()]
