"""The torchvision engine: its Faster R-CNN on a ResNet with a feature pyramid, and anchors shaped like regions."""

import torch
from torch import Tensor, nn
from torchvision.models import detection, get_model
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.backbone_utils import BackboneWithFPN
from torchvision.models.detection.faster_rcnn import TwoMLPHead
from torchvision.models.detection.image_list import ImageList
from torchvision.ops import nms

from ddr.detector import resnet, vision_losses
from ddr.detector.cleanup import FLOOR
from ddr.detector.losses import Truth
from ddr.detector.recipe import ResNet

POOLED_CELLS = 7 * 7


class RegionAnchors(AnchorGenerator):  # type: ignore[misc]
    """torchvision's own takes the features' precision, and rounds the stride of a map that is cut short."""

    def __init__(self, shape: ResNet) -> None:
        super().__init__([[1] * len(level) for level in shape.anchors], [[1.0]] * len(shape.anchors))
        self.register_buffer("boxes", resnet.cell_anchors(shape), persistent=False)

    def by_level(self, features: list[Tensor]) -> list[Tensor]:
        self.cell_anchors = list(self.boxes)
        grids = [level.shape[-2:] for level in features]
        anchors: list[Tensor] = self.grid_anchors(grids, [(stride, stride) for stride in resnet.STRIDES])
        return anchors

    def forward(self, images: ImageList, features: list[Tensor]) -> list[Tensor]:
        return [torch.cat(self.by_level(features))] * len(images.image_sizes)


class Predictor(nn.Module):
    """One box serves all classes, so a region that is hard to name is still one region."""

    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.classes = nn.Linear(width, classes + 1)
        self.out = nn.Linear(width, 4)
        nn.init.normal_(self.out.weight, std=0.001)
        nn.init.zeros_(self.out.bias)

    def judge(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Logits [N, classes + 1] with the background last, and changes to the boxes [N, 4]."""
        return self.classes(features).float(), self.out(features).float()

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """The same as torchvision's own loop takes it: the background first, and a box for each class."""
        logits, deltas = self.judge(features)
        return logits.roll(1, 1), deltas.repeat(1, logits.shape[1])


class TorchvisionRCNN(resnet.ResNetDetector):
    mean: Tensor
    spread: Tensor

    def __init__(self, shape: ResNet, classes: list[str]) -> None:
        super().__init__(shape, classes)
        self.register_buffer("mean", 255 * torch.tensor(resnet.IMAGENET_MEAN), persistent=False)
        self.register_buffer("spread", 255 * torch.tensor(resnet.IMAGENET_SPREAD), persistent=False)
        self.network = detection.FasterRCNN(
            _pyramid(shape),
            min_size=min(shape.canvas),
            max_size=max(shape.canvas),
            rpn_anchor_generator=RegionAnchors(shape),
            rpn_pre_nms_top_n_train=2 * shape.proposals,
            rpn_post_nms_top_n_train=2 * shape.proposals,
            rpn_pre_nms_top_n_test=2 * shape.proposals,
            rpn_post_nms_top_n_test=shape.proposals,
            rpn_bg_iou_thresh=resnet.PROPOSAL_IOU[0],
            rpn_fg_iou_thresh=resnet.PROPOSAL_IOU[1],
            rpn_batch_size_per_image=resnet.ANCHOR_SAMPLES,
            box_head=TwoMLPHead(shape.pyramid_width * POOLED_CELLS, shape.head_width),
            box_predictor=Predictor(shape.head_width, len(classes)),
            box_batch_size_per_image=shape.samples,
            box_positive_fraction=resnet.POSITIVE_SHARE,
        )

    def forward(self, page: Tensor) -> tuple[Tensor, Tensor]:
        images = ImageList(self.normalised(page.unsqueeze(0)), [page.shape])
        features = self.network.backbone(images.tensors)
        proposals = self.network.rpn(images, features)[0]
        heads = self.network.roi_heads
        pooled = heads.box_roi_pool(features, proposals, images.image_sizes)
        logits, deltas = heads.box_predictor.judge(heads.box_head(pooled))
        boxes, scores = heads.box_coder.decode_single(deltas, proposals[0]), logits.softmax(1)[:, :-1]
        best = scores.amax(1)
        kept = nms(boxes, best, resnet.SAME_REGION_IOU)[: resnet.MOST_REGIONS]
        kept = kept[best[kept] >= FLOOR]
        return boxes[kept], scores[kept]

    def normalised(self, pages: Tensor) -> Tensor:
        """From uint8 [pages, height, width] to three channels, laid out channels-last."""
        return ((pages.unsqueeze(-1).float() - self.mean) / self.spread).permute(0, 3, 1, 2)

    def losses(self, pages: Tensor, truths: list[Truth], seed: int) -> dict[str, Tensor]:
        noise = torch.Generator(pages.device).manual_seed(seed)
        return vision_losses.losses(self.network, self.normalised(pages), truths, noise)

    def imagenet_state(self) -> dict[str, Tensor]:
        return resnet.without_counters(self.network.backbone.body.state_dict())


def _pyramid(shape: ResNet) -> BackboneWithFPN:
    trunk = get_model(f"resnet{shape.depth}")
    widths = [trunk.inplanes // part for part in (8, 4, 2, 1)]
    return BackboneWithFPN(trunk, {f"layer{n + 1}": str(n) for n in range(4)}, widths, shape.pyramid_width)
