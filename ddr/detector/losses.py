"""What the detector is taught: targets and losses for both stages."""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.ops import box_area, box_iou, generalized_box_iou_loss

from ddr.detector.backbone import cell_centres
from ddr.detector.heads import BIN_PX, BINS, Verdict
from ddr.detector.proposals import Level, propose, within
from ddr.detector.rcnn import FasterRCNN, canvas_size
from ddr.detector.unions import gaps

IGNORED = -1
"""The label of a crowd region, where nothing is right or wrong."""
THICKNESS_PX = {8: (0.0, 44.0), 16: (24.0, math.inf)}
"""The shorter sides of the regions that each stride proposes."""
SAMPLES = 48
PROPOSED_SAMPLES = 26
MATCH_IOU = 0.35
SNAP_PX = 1.0
"""An error this small is mended by snapping to the ink, so it does not lower a box's quality."""
LARGE_AREA_PX = 40_000
MOST_IMPORTANCE = 5
TYPICAL_REGIONS = 14
"""Losses are divided by this and not by each page's count, or a region on a sparse page would weigh more."""


class Truth(NamedTuple):
    boxes: Tensor
    labels: Tensor


def losses(model: FasterRCNN, pages: Tensor, truths: list[Truth], noise: torch.Generator) -> dict[str, Tensor]:
    """Mean losses over `pages`, uint8 [pages, height, width]. `noise` is a CPU generator."""
    size = canvas_size(pages[0])
    # A region off the page stands in on a page that has none, so that nothing below is empty.
    nowhere = Truth(size.new_tensor([[-99, -99, -98, -98]]), size.new_full((1,), IGNORED, dtype=torch.long))
    truths = [truth if len(truth.labels) else nowhere for truth in truths]
    pyramid = model.backbone(pages)
    levels = model.rpn(pyramid)
    samples = [_samples(propose(levels, n, size, PROPOSED_SAMPLES)[0], t, size, noise) for n, t in enumerate(truths)]
    verdict = model.head(pyramid, samples, size)
    with torch.autocast(pages.device.type, enabled=False):
        fine, coarse = (_level_losses(level, truths) for level in levels)
        proposal = {name: (fine[name] + coarse[name]) / len(truths) for name in fine}
        return proposal | _head_losses(verdict, samples, truths)


def _centrality(boxes: Tensor, axis: int, cells: int, stride: int) -> Tensor:
    """[regions, cells]: 1 at the cell nearest each region's middle, falling towards its edges, and 0 outside."""
    low, high = boxes[:, axis, None], boxes[:, axis + 2, None]
    distance = (cell_centres(cells, stride, boxes.device) - (low + high) / 2).abs()
    half = ((high - low) / 2).clamp(min=stride / 2)
    value = (1 - (distance / (half + stride / 4)) ** 2) * (distance <= half)
    return value / value.amax(1, keepdim=True).clamp(min=1e-6)


def _cell_targets(level: Level, truth: Truth) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """For each cell: its region's box and label, its centrality there, and its share of that region."""
    _, rows, columns = level.objectness.shape
    down, across = _centrality(truth.boxes, 1, rows, level.stride), _centrality(truth.boxes, 0, columns, level.stride)
    centrality, owner = (down.T.unsqueeze(1) * across.T.unsqueeze(0)).flatten(0, 1).max(1)
    total = torch.zeros_like(truth.boxes[:, 0]).index_add_(0, owner, centrality)
    share = centrality * (_importance(truth.boxes) / total.clamp(min=1e-6))[owner]
    return truth.boxes[owner], truth.labels[owner], centrality, share


def _importance(boxes: Tensor) -> Tensor:
    """Regions that fill much of a page are few, and the hardest to get whole, so each counts for more."""
    areas: Tensor = box_area(boxes)
    return (areas / LARGE_AREA_PX).clamp(1, MOST_IMPORTANCE)


def _level_losses(level: Level, truths: list[Truth]) -> dict[str, Tensor]:
    boxes, labels, centrality, share = map(torch.cat, zip(*(_cell_targets(level, t) for t in truths), strict=True))
    thickness = (boxes[:, 2:] - boxes[:, :2]).amin(1)
    thinnest, thickest = THICKNESS_PX[level.stride]
    labelled = (centrality > 0) & (labels != IGNORED)
    inside = labelled.nonzero()[:, 0]
    own = (labelled & (thickness >= thinnest) & (thickness < thickest)).nonzero()[:, 0]

    margin = boxes.new_tensor([-0.5, -0.5, 0.5, 0.5]) * level.stride
    found = level.boxes.reshape(-1, 4).index_select(0, own)
    misfit = generalized_box_iou_loss(found + margin, boxes[own] + margin)

    logits = level.objectness.flatten()
    wanted = torch.zeros_like(centrality).index_copy_(0, own, centrality[own] * (1 - misfit.detach()).clamp(min=0.2))
    weight = ((centrality == 0) | labelled).float().index_copy_(0, own, (share[own] * 16).clamp(min=1))
    focus = (logits.sigmoid() - wanted) ** 2
    objectness = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none") * focus * weight

    named = level.classes.flatten(0, 2).index_select(0, inside).float()
    naming = functional.cross_entropy(named, labels[inside], reduction="none")
    return {
        "objectness": objectness.sum() / (4 * TYPICAL_REGIONS),
        "proposal": 2 * (misfit * share[own]).sum() / TYPICAL_REGIONS,
        "cell class": 0.4 * (naming * share[inside]).sum() / TYPICAL_REGIONS,
    }


def _samples(proposed: Tensor, truth: Truth, size: Tensor, noise: torch.Generator) -> Tensor:
    """SAMPLES boxes for the second stage: the proposals, then true boxes shaken, cut short or joined to a neighbour."""
    count = SAMPLES - len(proposed)
    boxes, labels = truth.boxes.cpu(), truth.labels.cpu()
    alike = (labels.unsqueeze(1) == labels).sum(1)
    favour = alike**-0.75 * _importance(boxes).sqrt()  # or paragraphs would fill the lot
    chosen = torch.multinomial(favour, count, replacement=True, generator=noise)
    kind = torch.rand(count, 1, generator=noise)
    made = torch.where(kind < 0.2, _fragments(boxes[chosen], noise), boxes[chosen])
    made = torch.where(kind > 0.88, _around(boxes[chosen], _nearest(boxes[chosen], boxes)), made)
    # Two tables with a caption between them must not pass for one: the second pass is offered such unions.
    liking = (labels[chosen, None] == labels) + 0.03
    liking[torch.arange(count), chosen] = 1e-3
    partners = boxes[torch.multinomial(liking, 1, generator=noise)[:, 0]]
    made = torch.where((kind > 0.68) & (kind <= 0.88), _around(boxes[chosen], partners), made)
    shake = torch.randn(count, 4, generator=noise) * torch.rand(count, 1, generator=noise) ** 2
    reach = ((made[:, 2:] - made[:, :2]) * 0.3).clamp(2, 24).repeat(1, 2)
    return torch.cat([proposed, within((made + shake * reach).to(size.device), size)])


def _fragments(boxes: Tensor, noise: torch.Generator) -> Tensor:
    """Each box with one side moved inwards, as far as a table's head."""
    side = functional.one_hot(torch.randint(4, (len(boxes),), generator=noise), 4)
    extent = boxes[:, 2:] - boxes[:, :2]
    return boxes + side * torch.cat([extent, -extent], 1) * (0.1 + 0.8 * torch.rand(len(boxes), 1, generator=noise))


def _nearest(boxes: Tensor, others: Tensor) -> Tensor:
    """For each box, the nearest of the `others` that it does not overlap."""
    between = gaps(boxes, others)
    return others[between.masked_fill(between < -1, math.inf).argmin(1)]


def _around(first: Tensor, second: Tensor) -> Tensor:
    return torch.cat([torch.minimum(first, second)[:, :2], torch.maximum(first, second)[:, 2:]], 1)


def _overlap(first: Tensor, second: Tensor) -> Tensor:
    """The area that each box shares with its partner."""
    sides = torch.minimum(first[:, 2:], second[:, 2:]) - torch.maximum(first[:, :2], second[:, :2])
    return sides.clamp(min=0).prod(1)


def _matches(boxes: Tensor, truth: Truth) -> tuple[Tensor, Tensor, Tensor]:
    iou, nearest = box_iou(boxes, truth.boxes).max(1)
    return truth.boxes[nearest], truth.labels[nearest], iou


def _quality(refined: Tensor, truth: Truth) -> tuple[Tensor, Tensor]:
    """The score that each refined box deserves, and whether it counts."""
    boxes, labels, _ = _matches(refined, truth)
    snapped = refined + (boxes - refined).clamp(-SNAP_PX, SNAP_PX)
    shared, area = _overlap(snapped, boxes), box_area(snapped).clamp(min=1e-6)
    iou = shared / (area + box_area(boxes) - shared)
    crowd = labels == IGNORED
    return ((iou - 0.5) / 0.45).clamp(0, 1) * ~crowd, ~(crowd & (shared > area / 2))


def _head_losses(verdict: Verdict, samples: list[Tensor], truths: list[Truth]) -> dict[str, Tensor]:
    boxes, labels, iou = map(torch.cat, zip(*map(_matches, samples, truths), strict=True))
    weight = ((iou >= MATCH_IOU) & (labels != IGNORED)) * iou
    weight = weight / (0.6 * len(weight))

    position = ((boxes - verdict.origins) / BIN_PX - 0.5).clamp(0, BINS - 1)
    nearest_bins = (1 - (torch.arange(BINS, device=boxes.device) - position.unsqueeze(-1)).abs()).clamp(min=0)
    edges = -(verdict.edges.log_softmax(-1) * nearest_bins).sum(-1).mean(1)

    deserved, counts = map(torch.cat, zip(*map(_quality, torch.split(verdict.boxes, SAMPLES), truths), strict=True))
    naming = functional.cross_entropy(verdict.classes, labels.clamp(min=0), reduction="none")
    return {
        "edges": (edges * weight).sum(),
        "class": (naming * weight).sum(),
        "quality": 2 * functional.binary_cross_entropy_with_logits(verdict.quality, deserved, counts.float()),
    }
