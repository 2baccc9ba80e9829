"""The detectron2 engine: the Faster R-CNN of its model zoo, with its own sampling, losses and inference."""

import re
import warnings

import torch
from detectron2.config import CfgNode, get_cfg
from detectron2.modeling import build_model
from detectron2.structures import Boxes, Instances
from detectron2.utils.events import EventStorage
from torch import Tensor, nn
from torch.nn import functional

from ddr.detector import resnet
from ddr.detector.cleanup import FLOOR
from ddr.detector.losses import IGNORED, Truth
from ddr.detector.recipe import ResNet

warnings.filterwarnings("ignore", "torch.meshgrid: in an upcoming release")  # about detectron2's code, not the user's

_ZOO_FPN = {
    "BACKBONE.NAME": "build_resnet_fpn_backbone",
    "RESNETS.OUT_FEATURES": ["res2", "res3", "res4", "res5"],
    "FPN.IN_FEATURES": ["res2", "res3", "res4", "res5"],
    "RPN.IN_FEATURES": ["p2", "p3", "p4", "p5", "p6"],
    "ROI_HEADS.NAME": "StandardROIHeads",
    "ROI_HEADS.IN_FEATURES": ["p2", "p3", "p4", "p5"],
    "ROI_BOX_HEAD.NAME": "FastRCNNConvFCHead",
    "ROI_BOX_HEAD.NUM_FC": 2,
    "ROI_BOX_HEAD.POOLER_RESOLUTION": 7,
}
"""The zoo's Base-RCNN-FPN. Reading that file would go through iopath, whose telemetry prints a traceback."""
_LOSSES = {"loss_rpn_cls": "objectness", "loss_rpn_loc": "proposal", "loss_cls": "class", "loss_box_reg": "edges"}
_TO_TORCHVISION = (
    (r"^stem\.", ""),
    (r"^res(\d)", lambda stage: f"layer{int(stage[1]) - 1}"),
    (r"conv(\d)\.norm", r"bn\1"),
    (r"shortcut\.norm", "downsample.1"),
    (r"shortcut", "downsample.0"),
)


class Detectron2RCNN(resnet.ResNetDetector):
    def __init__(self, shape: ResNet, classes: list[str]) -> None:
        super().__init__(shape, classes)
        self.network = build_model(_config(shape, len(classes)))
        generator = self.network.proposal_generator.anchor_generator
        for own, wanted in zip(generator.cell_anchors, resnet.cell_anchors(shape), strict=True):
            own.copy_(wanted)  # a config can only give each size every aspect ratio
        self.network.backbone.register_forward_hook(_as_float32)

    def forward(self, page: Tensor) -> tuple[Tensor, Tensor]:
        found = self.network.inference([{"image": page.expand(3, -1, -1)}], do_postprocess=False)[0]
        scores = functional.one_hot(found.pred_classes, len(self.classes)) * found.scores.unsqueeze(1)
        return found.pred_boxes.tensor, scores

    def losses(self, pages: Tensor, truths: list[Truth], seed: int) -> dict[str, Tensor]:
        """detectron2 has no way to ignore a crowd, and takes it for background."""
        torch.manual_seed(seed)
        inputs = []
        for page, (boxes, labels) in zip(pages, truths, strict=True):
            real = labels != IGNORED
            regions = Instances(page.shape, gt_boxes=Boxes(boxes[real]), gt_classes=labels[real])
            inputs.append({"image": page.expand(3, -1, -1), "instances": regions})
        with EventStorage():
            parts = self.network(inputs)
        return {ours: parts[theirs].float() for theirs, ours in _LOSSES.items()}

    def imagenet_state(self) -> dict[str, Tensor]:
        state = resnet.without_counters(self.network.backbone.bottom_up.state_dict())
        for pattern, replacement in _TO_TORCHVISION:
            state = {re.sub(pattern, replacement, name): tensor for name, tensor in state.items()}
        return state


def _as_float32(_: nn.Module, __: object, features: dict[str, Tensor]) -> dict[str, Tensor]:
    """detectron2 pools with boxes of the features' precision, and bfloat16 would move them by pixels."""
    return {name: level.float() for name, level in features.items()}


def _config(shape: ResNet, classes: int) -> CfgNode:
    changes = _ZOO_FPN | {
        "DEVICE": "cpu",
        "PIXEL_MEAN": [255 * mean for mean in resnet.IMAGENET_MEAN],
        "PIXEL_STD": [255 * spread for spread in resnet.IMAGENET_SPREAD],
        "BACKBONE.FREEZE_AT": 0,
        "RESNETS.DEPTH": shape.depth,
        "RESNETS.RES2_OUT_CHANNELS": 64 if shape.depth < 50 else 256,
        "RESNETS.STRIDE_IN_1X1": False,  # as in timm's and torchvision's weights
        "RESNETS.NORM": "BN",
        "FPN.OUT_CHANNELS": shape.pyramid_width,
        "ANCHOR_GENERATOR.SIZES": [[1] * len(level) for level in shape.anchors],
        "ANCHOR_GENERATOR.ASPECT_RATIOS": [[1.0]],
        "RPN.IOU_THRESHOLDS": list(resnet.PROPOSAL_IOU),
        "RPN.BATCH_SIZE_PER_IMAGE": resnet.ANCHOR_SAMPLES,
        "RPN.PRE_NMS_TOPK_TRAIN": 2 * shape.proposals,
        "RPN.POST_NMS_TOPK_TRAIN": 2 * shape.proposals,
        "RPN.PRE_NMS_TOPK_TEST": 2 * shape.proposals,
        "RPN.POST_NMS_TOPK_TEST": shape.proposals,
        "ROI_HEADS.NUM_CLASSES": classes,
        "ROI_HEADS.BATCH_SIZE_PER_IMAGE": shape.samples,
        "ROI_HEADS.POSITIVE_FRACTION": resnet.POSITIVE_SHARE,
        "ROI_HEADS.SCORE_THRESH_TEST": FLOOR,
        "ROI_HEADS.NMS_THRESH_TEST": resnet.SAME_REGION_IOU,
        "ROI_BOX_HEAD.FC_DIM": shape.head_width,
        "ROI_BOX_HEAD.CLS_AGNOSTIC_BBOX_REG": True,
    }
    config = get_cfg()
    config.merge_from_list([item for key, value in changes.items() for item in (f"MODEL.{key}", value)])
    config.TEST.DETECTIONS_PER_IMAGE = resnet.MOST_REGIONS
    return config
