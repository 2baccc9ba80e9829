"""Running the torch model: the choice of device and precision, and the form used for detection."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING

import torch
from torch import nn
from torch.nn.utils import fuse_conv_bn_eval
from torchvision.ops import Conv2dNormActivation

from ddr.detector.engines import Model
from ddr.detector.store import Floats, Network
from ddr.errors import UserError

if TYPE_CHECKING:
    from ddr.page import Pixels


def choose_device(name: str | None) -> torch.device:
    """The named device, or else CUDA where there is one."""
    try:
        device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError):
        raise UserError(f"device {name!r} is not available here; use cpu, or cuda or cuda:N with a GPU") from None
    return device


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware computes in bfloat16. Emulating it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def placed(model: Model, device: torch.device) -> Model:
    model.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    return model


def for_detection(model: Model) -> Model:
    """A copy with each batch normalisation folded into its convolution."""
    folded = copy.deepcopy(model).eval().requires_grad_(False)
    for block in folded.modules():
        if isinstance(block, Conv2dNormActivation) and any(isinstance(part, nn.BatchNorm2d) for part in block):
            block[0], block[1] = fuse_conv_bn_eval(block[0], block[1]), nn.Identity()
    return folded


def as_network(model: Model, device: torch.device, threads: int | None = None) -> Network:
    if threads:
        torch.set_num_threads(threads)
    folded = placed(for_detection(model), device)

    def run(canvas: Pixels) -> tuple[Floats, Floats]:
        with torch.inference_mode():
            boxes, scores = folded(torch.from_numpy(canvas).to(device))
        return boxes.cpu().numpy(), scores.cpu().numpy()

    return Network(model.classes, model.shape.canvas, run, device.type != "cpu")
