import random

import numpy as np
import pytest
import torch
from torchvision.ops import box_iou

from ddr.detector import heads
from ddr.detector.augment import Example, augmented
from ddr.detector.losses import IGNORED, Truth, losses
from ddr.detector.optimiser import FINAL_RATE, orthogonalised, rate_factor
from ddr.detector.preprocess import MAX_STRETCH, fit
from ddr.detector.rcnn import FasterRCNN
from ddr.detector.recipe import Architecture, Recipe, load_recipe
from ddr.detector.runtime import for_detection
from ddr.detector.store import Network
from ddr.errors import UserError

TINY = Architecture(canvas=(256, 320), widths=(16, 16, 32, 32), head_width=32, edge_width=16)


def ink_box(grey):
    rows, columns = np.nonzero(grey < 140)
    return [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]


@pytest.mark.parametrize("size", [(850, 1100), (827, 1169), (1100, 850), (3000, 40), (1, 5000), (1, 1)])
def test_any_page_fits_the_canvas(size):
    canvas, page = fit(*size, (576, 768))
    assert canvas == ((768, 576) if size[0] > size[1] else (576, 768))
    assert 1 <= page[0] <= canvas[0] and 1 <= page[1] <= canvas[1]
    if min(page) > 20:
        stretch = page[0] / page[1] / (size[0] / size[1])
        assert 1 / MAX_STRETCH - 0.01 < stretch < MAX_STRETCH + 0.01


@pytest.mark.parametrize("shape", [(1100, 850), (850, 1100), (400, 2000), (3300, 2550)])
def test_candidates_come_back_in_the_pages_own_pixels(shape):
    grey = np.full(shape, 255, np.uint8)
    grey[100:300, 200:700] = 0
    network = Network(["a"], (576, 768), lambda canvas: (np.float32([ink_box(canvas)]), np.ones((1, 1), np.float32)))
    assert network.candidates(grey)[0][0] == pytest.approx([200, 100, 700, 300], abs=max(shape) / 768)


@pytest.mark.parametrize("box", [(100, 200, 500, 260), (0, 0, 850, 1100), (800, 1060, 850, 1100)])
def test_augmented_boxes_stay_on_their_ink_and_on_the_canvas(box):
    grey = np.full((1100, 850), 255, np.uint8)
    grey[box[1] : box[3], box[0] : box[2]] = 0
    rng = random.Random(1)
    for _ in range(20):
        changed = augmented(Example(grey, np.float32([box]), np.array([0])), (576, 768), rng)
        assert changed.grey.shape == (768, 576)
        assert changed.boxes[0] == pytest.approx(ink_box(changed.grey), abs=1.2)


def test_strips_read_the_cells_across_each_edge():
    rows, columns = torch.meshgrid(torch.arange(40.0), torch.arange(32.0), indexing="ij")
    fine = torch.stack([columns, rows], -1) + 1
    box = torch.tensor([[16.0, 80, 160, 240]])
    strips, _ = heads._pool(fine, fine[::2, ::2], box, box - 48)
    left, top, right, bottom = strips.reshape(4, heads.STRIP_CELLS, heads.PARTS, 2)[:, :, 1]
    assert left[:, 0].tolist() == pytest.approx([0, 0, 0, 0, *range(1, 9)])
    assert right[:, 0].tolist() == pytest.approx(list(range(15, 27)))
    assert top[:, 1].tolist() == pytest.approx(list(range(5, 17)))
    assert bottom[:, 0].tolist() == pytest.approx([11.5] * 12)


def page_losses(boxes, labels):
    torch.manual_seed(0)
    truth = Truth(torch.tensor(boxes, dtype=torch.float32).reshape(-1, 4), torch.tensor(labels, dtype=torch.long))
    pages = torch.randint(0, 256, (1, 320, 256), dtype=torch.uint8)
    parts = losses(FasterRCNN(TINY, ["a", "b"]), pages, [truth], torch.Generator().manual_seed(0))
    return {name: value.item() for name, value in parts.items()}


def test_an_empty_page_teaches_only_background_and_a_crowd_teaches_nothing():
    assert {name for name, value in page_losses([], []).items() if value} == {"objectness", "quality"}
    assert not any(page_losses([[0, 0, 256, 320]], [IGNORED]).values())
    assert all(0 < value < 100 for value in page_losses([[20, 30, 200, 90], [50, 200, 51, 201]], [0, 1]).values())


def test_folding_normalisation_changes_no_box():
    torch.manual_seed(0)
    model, page = FasterRCNN(TINY, ["a"]), torch.randint(0, 256, (320, 256), dtype=torch.uint8)
    with torch.no_grad():
        for _ in range(10):
            model.backbone(page[None])
        assert box_iou(model.eval()(page)[0], for_detection(model)(page)[0]).diagonal().min() > 0.99


@pytest.mark.parametrize("shape", [(32, 200), (200, 32)])
def test_updates_are_nearly_orthogonal(shape):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(0)) * torch.linspace(1, 9, shape[1])
    values = torch.linalg.svdvals(orthogonalised(matrix, torch.float32))
    assert values.min() > 0.6 and values.max() < 1.3


def test_the_rate_rises_holds_and_falls():
    recipe = Recipe(warm_up=0.1, cool_down=0.4)
    assert [rate_factor(done, recipe) for done in (0.05, 0.3, 0.8, 1)] == pytest.approx([0.5, 1, 0.5, FINAL_RATE])


@pytest.mark.parametrize("name", ["quick", "standard"])
def test_built_in_recipes_make_models_small_enough_to_ship(name):
    model = FasterRCNN(load_recipe(name).model, list("abcdefghijklmno"))
    assert 2 * sum(weight.numel() for weight in model.parameters()) < 15e6


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("lerning_rate = 1", "lerning_rate"),
        ("batch = 3", "batch"),
        ("[model]\ncanvas = [500, 768]", "model.canvas"),
        ("engine = 'detectron'", "engine.*'detectron2'"),
        ("model.depth = 50", "model.depth"),
        ("engine = 'torchvision'\nmodel.widths = [16, 16, 32, 32]", "model.widths"),
        ("engine = 'torchvision'\nmodel.anchors = [[[9, 9], [4, 4]], [[9, 9]], [[9, 9]], [[9, 9]], [[9, 9]]]", "same"),
        ("backbone_weights = 'hf://timm/resnet50.a1_in1k'", "no ResNet"),
        ("minutes = 1\npasses = 2", "minutes and passes"),
    ],
)
def test_a_bad_recipe_names_its_file_and_key(tmp_path, text, named):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(UserError, match=rf"mine\.toml.*{named}"):
        load_recipe(tmp_path / "mine.toml")
