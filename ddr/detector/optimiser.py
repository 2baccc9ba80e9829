"""The optimiser and its schedule: Muon for the compact network's hidden matrices, and AdamW for the rest."""

from concurrent.futures import Executor
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from ddr.detector.recipe import Recipe

MOMENTUM = 0.9
FINAL_RATE = 0.02


def rate_factor(done: float, recipe: Recipe) -> float:
    """The share of the peak rate to use when the share `done` of the budget is spent."""
    rising = done / recipe.warm_up if recipe.warm_up else 1
    falling = (1 - done) / recipe.cool_down if recipe.cool_down else 1
    return max(min(rising, falling, 1), FINAL_RATE)


def orthogonalised(matrix: Tensor, dtype: torch.dtype) -> Tensor:
    """`matrix` with its singular values moved near 1, by Muon's Newton-Schulz iteration (Jordan et al., 2024)."""
    tall = matrix.shape[0] > matrix.shape[1]
    x: Tensor = ((matrix.T if tall else matrix) / (matrix.norm() + 1e-12)).to(dtype)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.7750, alpha=2.0315), x, beta=3.4445)
    return x.T if tall else x


class Optimiser:
    """torch's own Muon takes no convolution kernels, and cannot step several matrices side by side."""

    def __init__(self, model: nn.Module, weight_decay: float, dtype: torch.dtype, *, muon: bool) -> None:
        self.weight_decay = weight_decay
        self.dtype = dtype
        named = dict(model.named_parameters())
        hidden = {name: p for name, p in named.items() if _is_hidden_matrix(name, p)}
        self.matrices = hidden if muon else {}
        self.others = {name: p for name, p in named.items() if name not in self.matrices}
        self.momenta = {name: torch.zeros_like(p) for name, p in self.matrices.items()}
        groups: list[dict[str, Any]] = [
            {"params": [p for name, p in self.others.items() if name not in hidden], "weight_decay": 0},
            {"params": [p for name, p in self.others.items() if name in hidden], "weight_decay": weight_decay},
        ]
        self.adam = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
        for p in self.others.values():  # made now, so that a checkpoint or another process can be copied into it
            moments = {key: torch.zeros_like(p) for key in ("exp_avg", "exp_avg_sq")}
            self.adam.state[p] = moments | {"step": p.new_zeros(())}

    def step(self, rate: float, pool: Executor) -> None:
        for group in self.adam.param_groups:
            group["lr"] = rate
        self.adam.step()
        list(pool.map(partial(self._step_matrix, rate=rate), self.matrices))

    @torch.no_grad()
    def _step_matrix(self, name: str, rate: float) -> None:
        weight, momentum = self.matrices[name], self.momenta[name]
        assert weight.grad is not None
        momentum.lerp_(weight.grad, 1 - MOMENTUM)
        update = weight.grad.lerp_(momentum, MOMENTUM).movedim(1, -1)  # a view of channels-last memory
        direction = orthogonalised(update.flatten(1), self.dtype)
        size = 0.2 * max(direction.shape) ** 0.5  # as large as AdamW's step, so one rate serves both
        weight.mul_(1 - rate * self.weight_decay)
        weight.movedim(1, -1).add_(direction.reshape(update.shape), alpha=-rate * size)

    def tensors(self) -> dict[str, Tensor]:
        adam = {f"{key}:{name}": value for name, p in self.others.items() for key, value in self.adam.state[p].items()}
        return self.momenta | adam


def _is_hidden_matrix(name: str, weight: Tensor) -> bool:
    return weight.ndim > 1 and min(weight.shape[:2]) >= 16 and name.split(".")[-2] not in ("classes", "out")
