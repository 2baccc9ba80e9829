"""The networks that a recipe can name. All train in one loop, and turn a canvas into boxes and class scores."""

import torch
from torch import Tensor

from ddr.detector import losses as compact
from ddr.detector.rcnn import FasterRCNN
from ddr.detector.recipe import Architecture, Shape
from ddr.detector.resnet import ResNetDetector
from ddr.detector.vision import TorchvisionRCNN
from ddr.errors import UserError

Model = FasterRCNN | ResNetDetector


def build(shape: Shape, classes: list[str]) -> Model:
    if isinstance(shape, Architecture):
        return FasterRCNN(shape, classes)
    if shape.engine == "torchvision":
        return TorchvisionRCNN(shape, classes)
    try:
        from ddr.detector.detectron import Detectron2RCNN
    except ImportError as error:
        raise UserError(
            f"this recipe or model needs detectron2, which is not on PyPI ({error}); run `micromamba create -n "
            "detectron2 -c conda-forge detectron2=0.6` and install ddr there with pip, as docs/engines.md shows"
        ) from None
    return Detectron2RCNN(shape, classes)


def losses(model: Model, pages: Tensor, truths: list[compact.Truth], seed: int) -> dict[str, Tensor]:
    """Mean losses over `pages`, uint8 [pages, height, width]. `seed` decides which boxes are sampled."""
    if isinstance(model, FasterRCNN):
        return compact.losses(model, pages, truths, torch.Generator().manual_seed(seed))
    return model.losses(pages, truths, seed)
