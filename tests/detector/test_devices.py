"""A training step on torch's `meta` device, which stands in for a GPU: it holds no numbers for the host to read."""

from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import torch
from torch.fx.experimental import _config
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from ddr.detector.augment import Example
from ddr.detector.engines import build
from ddr.detector.learner import Learner
from ddr.detector.loader import Group
from ddr.detector.recipe import Recipe
from ddr.detector.team import Team

META = torch.device("meta")


class AsOnAGpu(TorchDispatchMode):
    """Refuses an operation that mixes devices, and lists those for which the host would wait."""

    def __init__(self):
        super().__init__()
        self.waits = []

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        name, kwargs = function.overloadpacket.__name__, kwargs or {}
        devices = {t.device for t in tree_leaves((args, kwargs)) if isinstance(t, torch.Tensor) and t.ndim}
        assert len(devices) < 2, f"{name} mixes devices"
        if META in devices and name in ("nonzero", "nms"):
            self.waits.append(name)
            return torch.zeros((3, args[0].ndim) if name == "nonzero" else 3, dtype=torch.long, device=META)
        if name.startswith("index") and any(getattr(t, "dtype", None) == torch.bool for t in tree_leaves(args[1])):
            self.waits.append("mask")
        if name == "_to_copy" and {*devices, kwargs.get("device")} >= {META, torch.device("cpu")}:
            self.waits.append("copy")
            if META in devices:
                return torch.ones(args[0].shape, dtype=args[0].dtype)
        return function(*args, **kwargs)


def waits_in_a_step(monkeypatch, recipe):
    generator = torch.Generator
    monkeypatch.setattr(torch, "Generator", lambda *device: generator())
    monkeypatch.setattr(torch, "autocast", lambda *args, **kwargs: nullcontext())
    learner = Learner(build(recipe.model, ["a"]), recipe, Team(META), torch.get_num_threads())
    learner.pool = SimpleNamespace(map=map)  # a mode holds for one thread
    pages = [
        Example(np.zeros((256, 256), np.uint8), np.ones((n, 4), np.float32), np.zeros(n, np.int64)) for n in (0, 3)
    ]
    with _config.patch(meta_nonzero_assume_all_nonzero=True), AsOnAGpu() as mode:
        losses = learner.step([Group.of(pages, 0)], 0, 1)
    assert {tensor.device for tensor in (*losses.values(), *learner.tensors().values())} == {META}
    return mode.waits


def test_the_paper_network_waits_only_to_sort_proposals_to_its_four_levels(monkeypatch):
    recipe = Recipe(engine="torchvision", batch=2, model={"depth": 18, "head_width": 16})
    assert waits_in_a_step(monkeypatch, recipe) == ["copy"] * 3 + ["nonzero"] * 4  # the pinned batch, then pooling


def test_the_compact_network_keeps_to_its_device(monkeypatch):
    shape = {"widths": [16, 16, 32, 32], "depths": [0, 0, 1], "attention_layers": 1}
    assert "nms" in waits_in_a_step(monkeypatch, Recipe(batch=2, model=shape))
