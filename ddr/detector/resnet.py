"""What torchvision's and detectron2's ResNet-FPN Faster R-CNN have in common."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from ddr.detector.losses import Truth
from ddr.detector.recipe import ResNet

STRIDES = (4, 8, 16, 32, 64)
IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_SPREAD = (0.229, 0.224, 0.225)
PROPOSAL_IOU = (0.3, 0.6)
"""An anchor is background below the first, and a region from the second. Few reach the usual 0.7 with a text line."""
ANCHOR_SAMPLES = 256
POSITIVE_SHARE = 0.5
SAME_REGION_IOU = 0.5
MOST_REGIONS = 200


class ResNetDetector(nn.Module, ABC):
    def __init__(self, shape: ResNet, classes: list[str]) -> None:
        super().__init__()
        self.shape = shape
        self.classes = classes

    @abstractmethod
    def forward(self, page: Tensor) -> tuple[Tensor, Tensor]:
        """From a uint8 canvas [height, width] to boxes [N, 4] and class scores [N, classes], best box first."""

    @abstractmethod
    def losses(self, pages: Tensor, truths: list[Truth], seed: int) -> dict[str, Tensor]: ...

    @abstractmethod
    def imagenet_state(self) -> dict[str, Tensor]:
        """The ResNet's own tensors, under the names that timm and torchvision give them."""


def cell_anchors(shape: ResNet) -> Tensor:
    """Boxes [strides, anchors, 4] round the origin."""
    sizes = torch.tensor(shape.anchors, dtype=torch.float32)
    return torch.cat([-sizes, sizes], -1) / 2


def without_counters(state: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name: tensor for name, tensor in state.items() if tensor.is_floating_point()}
