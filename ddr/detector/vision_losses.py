"""The losses of torchvision's Faster R-CNN, in tensors whose sizes the host knows beforehand.

torchvision's own loop makes the host wait for a GPU many times a page, and under autocast it rounds boxes to
bfloat16, which is 4 px at the foot of a page. Here boxes stay float32, and only the pooling of proposals waits.
"""

import math

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.models.detection import FasterRCNN
from torchvision.models.detection.rpn import RegionProposalNetwork
from torchvision.ops import box_iou

from ddr.detector.losses import IGNORED, Truth
from ddr.detector.proposals import within
from ddr.detector.rcnn import canvas_size
from ddr.detector.resnet import POSITIVE_SHARE

BACKGROUND = -2
_MOST_GROWTH = math.log(1000 / 16)


def losses(network: FasterRCNN, images: Tensor, truths: list[Truth], noise: torch.Generator) -> dict[str, Tensor]:
    """Mean losses over normalised `images` [pages, 3, height, width]. `noise` is a generator on their device."""
    rpn, heads = network.rpn, network.roi_heads
    features = network.backbone(images)
    maps = list(features.values())
    logits, deltas = (
        [level.permute(0, 2, 3, 1).reshape(len(images), -1, width).float() for level in output]
        for output, width in zip(rpn.head(maps), (1, 4), strict=True)
    )
    anchors = rpn.anchor_generator.by_level(maps)
    first_stage = _anchor_losses(rpn, torch.cat(anchors), torch.cat(logits, 1), torch.cat(deltas, 1), truths, noise)

    proposed = _proposals(rpn, anchors, logits, deltas, canvas_size(images[0, 0]))
    boxes = torch.stack([torch.cat([t.boxes, page])[: len(page)] for t, page in zip(truths, proposed, strict=True)])
    iou = heads.proposal_matcher.high_threshold
    boxes, wanted, labels, _ = _samples(boxes, truths, (iou, iou), heads.fg_bg_sampler.batch_size_per_image, noise)
    pooled = heads.box_roi_pool(features, list(boxes), [images.shape[2:]] * len(images))
    names, changes = heads.box_predictor.judge(heads.box_head(pooled))
    labels, wanted = labels.flatten(), encoded(wanted, boxes, heads.box_coder.weights).flatten(0, 1)
    classes = labels.masked_fill(labels == BACKGROUND, names.shape[1] - 1)
    naming = functional.cross_entropy(names, classes, ignore_index=IGNORED, reduction="none")
    return first_stage | {"class": naming.mean(), "edges": _misfit(changes, wanted, labels)}


def _anchor_losses(
    rpn: RegionProposalNetwork,
    anchors: Tensor,
    logits: Tensor,
    deltas: Tensor,
    truths: list[Truth],
    noise: torch.Generator,
) -> dict[str, Tensor]:
    iou = rpn.proposal_matcher.low_threshold, rpn.proposal_matcher.high_threshold
    count = rpn.fg_bg_sampler.batch_size_per_image
    anchors, wanted, labels, chosen = _samples(anchors.expand(len(truths), -1, -1), truths, iou, count, noise)
    objectness = functional.binary_cross_entropy_with_logits(
        _picked(logits, chosen)[..., 0], (labels >= 0).float(), (labels != IGNORED).float()
    )
    misfit = _misfit(_picked(deltas, chosen), encoded(wanted, anchors, rpn.box_coder.weights), labels)
    return {"objectness": objectness, "proposal": misfit}


def _misfit(deltas: Tensor, wanted: Tensor, labels: Tensor) -> Tensor:
    return (functional.smooth_l1_loss(deltas, wanted, reduction="none", beta=1 / 9).sum(-1) * (labels >= 0)).mean()


def _picked(rows: Tensor, chosen: Tensor) -> Tensor:
    """From `rows` [pages, N, C], those at `chosen` [pages, K]."""
    return rows.gather(1, chosen.unsqueeze(-1).expand(-1, -1, rows.shape[2]))


def _samples(
    boxes: Tensor, truths: list[Truth], iou: tuple[float, float], count: int, noise: torch.Generator
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Draws `count` of each page's `boxes` [pages, N, 4]: those boxes, their regions' boxes, labels and places."""
    owners, labels = zip(*(_matched(page, truth, iou) for page, truth in zip(boxes, truths, strict=True)), strict=True)
    label = torch.stack(labels)
    count = min(count, label.shape[1])
    luck = torch.rand(label.shape, generator=noise, device=label.device)
    bar = luck.masked_fill(label < 0, 0).topk(int(count * POSITIVE_SHARE)).values[:, -1:]
    priority = luck + 2 * ((label >= 0) & (luck >= bar)) + (label == BACKGROUND)
    chosen = priority.topk(count).indices
    drawn = _picked(boxes, chosen)
    pages = zip(truths, owners, chosen, drawn, strict=True)
    wanted = torch.stack([truth.boxes[owner[n]] if len(truth.boxes) else own for truth, owner, n, own in pages])
    return drawn, wanted, label.gather(1, chosen), chosen


def _matched(boxes: Tensor, truth: Truth, iou: tuple[float, float]) -> tuple[Tensor, Tensor]:
    """Each box's region, and its label: BACKGROUND below `iou`, IGNORED between the two or in a crowd."""
    if not len(truth.boxes):
        nobody = truth.labels.new_zeros(len(boxes))
        return nobody, nobody + BACKGROUND
    overlaps = box_iou(truth.boxes, boxes)
    best, owner = overlaps.max(0)
    closest = (overlaps == overlaps.amax(1, keepdim=True)).any(0) & (best > 0)  # so that no region goes untaught
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    crowds = truth.boxes.masked_fill((truth.labels != IGNORED).unsqueeze(1), -1e4).unsqueeze(1)
    crowded = ((centres >= crowds[..., :2]) & (centres <= crowds[..., 2:])).all(2).any(0)
    other = torch.full_like(owner, BACKGROUND).masked_fill(crowded | (best >= iou[0]), IGNORED)
    return owner, torch.where(closest | (best >= iou[1]), truth.labels[owner], other)


@torch.no_grad()
def _proposals(
    rpn: RegionProposalNetwork, anchors: list[Tensor], logits: list[Tensor], deltas: list[Tensor], size: Tensor
) -> Tensor:
    """The best boxes [pages, N, 4], by Fast NMS (Bolya et al., 2019): any better box of its level suppresses one."""
    found, scores = [], []
    for level, objectness, changes in zip(anchors, logits, deltas, strict=True):
        score, best = objectness[..., 0].topk(min(rpn.pre_nms_top_n(), len(level)))
        boxes = within(decoded(_picked(changes, best), level[best]).nan_to_num(), size)  # RoIAlign trusts its boxes
        repeated = box_iou(boxes, boxes).triu(1).amax(1) > rpn.nms_thresh
        found.append(boxes)
        scores.append(score.masked_fill(repeated, -math.inf))
    ranked = torch.cat(scores, 1)
    return _picked(torch.cat(found, 1), ranked.topk(min(rpn.post_nms_top_n(), ranked.shape[1])).indices)


def encoded(boxes: Tensor, anchors: Tensor, weights: tuple[float, ...]) -> Tensor:
    """As torchvision's `BoxCoder`, which waits for a GPU to copy its weights there."""
    (centre, size), (origin, unit) = _centred(boxes), _centred(anchors)
    return torch.cat([weights[0] * (centre - origin) / unit, weights[2] * (size / unit).log()], -1)


def decoded(deltas: Tensor, anchors: Tensor) -> Tensor:
    origin, unit = _centred(anchors)
    centre, half = origin + deltas[..., :2] * unit, deltas[..., 2:].clamp(max=_MOST_GROWTH).exp() * unit / 2
    return torch.cat([centre - half, centre + half], -1)


def _centred(boxes: Tensor) -> tuple[Tensor, Tensor]:
    return (boxes[..., :2] + boxes[..., 2:]) / 2, (boxes[..., 2:] - boxes[..., :2]).clamp(min=0.01)
