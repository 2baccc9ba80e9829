import pytest
import torch
from torchvision.models.detection._utils import BoxCoder

from ddr.detector import vision_losses
from ddr.detector.engines import build
from ddr.detector.losses import IGNORED, Truth
from ddr.detector.recipe import ResNet

BOXES = torch.tensor([[20.0, 30, 100, 41], [10, 60, 120, 125]])
PAGES = torch.randint(0, 256, (2, 128, 128), dtype=torch.uint8, generator=torch.Generator().manual_seed(0))


@pytest.fixture(scope="module")
def model():
    torch.manual_seed(0)
    return build(ResNet(depth=18, pyramid_width=16, head_width=16, proposals=16), ["a", "b"])


def test_the_losses_are_torchvisions_own_when_nothing_is_left_to_chance(model, monkeypatch):
    rpn, heads = model.network.rpn, model.network.roi_heads
    for stage in (rpn, heads):  # every box is sampled, and none is ignored
        monkeypatch.setattr(stage.fg_bg_sampler, "batch_size_per_image", 10**6)
    monkeypatch.setattr(rpn.proposal_matcher, "low_threshold", rpn.proposal_matcher.high_threshold)
    monkeypatch.setattr(rpn, "nms_thresh", 1.0)
    monkeypatch.setattr(model.network.transform, "resize", lambda image, target: (image, target))
    labels = torch.tensor([1, 0])
    ours = model.losses(PAGES, [Truth(BOXES, labels)] * 2, 0)
    monkeypatch.setitem(rpn._post_nms_top_n, "training", 32 - len(BOXES))  # it adds the true boxes on top
    theirs = model.network(
        list(PAGES[:, None].expand(-1, 3, -1, -1) / 255), [{"boxes": BOXES, "labels": labels + 1}] * 2
    )
    names = "loss_objectness", "loss_rpn_box_reg", "loss_classifier", "loss_box_reg"
    assert [loss.item() for loss in ours.values()] == pytest.approx([theirs[name].item() for name in names], rel=1e-3)


def test_an_empty_page_teaches_only_background_and_a_crowd_teaches_nothing(model):
    def taught(boxes, labels):
        truth = Truth(torch.tensor(boxes).reshape(-1, 4), torch.tensor(labels, dtype=torch.long))
        return {name for name, loss in model.losses(PAGES, [truth] * 2, 0).items() if loss}

    assert taught([], []) == {"objectness", "class"}
    assert taught([[0.0, 0, 128, 128]], [IGNORED]) == set()


def test_at_most_half_of_the_samples_are_regions():
    boxes = torch.cat([BOXES[:1].repeat(50, 1), BOXES[1:].repeat(50, 1)])[None]
    truth = Truth(BOXES[:1], torch.tensor([1]))
    labels = vision_losses._samples(boxes, [truth], (0.5, 0.5), 20, torch.Generator().manual_seed(0))[2]
    assert sorted(labels[0].tolist()) == [vision_losses.BACKGROUND] * 10 + [1] * 10


def test_boxes_are_decoded_as_torchvision_does():
    deltas = torch.tensor([[0.1, -0.4, 0.3, -1], [0, 2, 9, 0.5]])
    torch.testing.assert_close(
        vision_losses.decoded(deltas, BOXES), BoxCoder((1, 1, 1, 1)).decode_single(deltas, BOXES)
    )
