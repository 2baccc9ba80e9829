"""The torchvision and detectron2 engines. `make test-detectron2` runs this file where both are installed."""

import sys
from importlib.util import find_spec

import pytest
import torch
from safetensors.torch import save_file
from torchvision.models import get_model

import ddr
from ddr.detector.engines import build
from ddr.detector.recipe import Recipe, load_recipe
from ddr.detector.run import Run
from ddr.detector.store import WEIGHTS, read_card
from ddr.detector.weights import load_start, read_tensors
from ddr.errors import UserError
from toys import TINY_RESNET, exported_alike, write_recipe, write_set

needs_detectron2 = pytest.mark.skipif(not find_spec("detectron2"), reason="`make test-detectron2` runs it")


@pytest.fixture(scope="module", params=["torchvision", pytest.param("detectron2", marks=needs_detectron2)])
def engine(request):
    return request.param


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    return write_set(tmp_path_factory.mktemp("page"), 1, 0)


@pytest.fixture(scope="module")
def trained(tmp_path_factory, engine, page):
    """It learns one page from random weights, and is stopped and resumed on the way."""
    folder, save = tmp_path_factory.mktemp("trained"), Run.save
    settings = {"backbone_weights": "", "passes": 80, "learning_rate": 1e-3, "warm_up": 0.1, "checkpoint_minutes": 9}
    options = {"recipe": write_recipe(folder, TINY_RESNET, engine=engine, **settings), "data": page, "device": "cpu"}

    def stop_instead_of_finishing(run, learner, position, finished):
        position.pages_seen -= 4
        save(run, learner, position, finished=False)
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Run, "save", stop_instead_of_finishing)
        ddr.train(folder / "model", threads=1, **options)
    return ddr.train(folder / "model", threads=1, **options)


def test_a_resumed_model_detects_and_is_scored(trained, engine, page):
    card = read_card(trained)
    assert (card["format"], card["engine"], card["training"]["steps"]) == (2, engine, 42)
    assert card["training"]["budget"] == {"pages": 80, "minutes": None}
    found = ddr.detect(page / "images", model=trained, min_score=0.3, threads=1)[0]
    assert {region.label for region in found.regions} == {"figure", "table"}
    assert ddr.evaluate([page], model=trained, threads=1).to_json()["mean"]["AP50"] > 80


def test_its_onnx_file_gives_the_same_boxes(trained, page, tmp_path):
    exported_alike(trained, page, tmp_path)


def test_fine_tuning_keeps_the_engine_and_shared_classes_and_takes_generated_pages(brief, trained, engine, tmp_path):
    own = write_set(tmp_path / "own", 2, 2, classes=("stamp", "figure"))
    tuned = brief(data=[own], styles=["acl"], from_model=trained, pages=2, settings={"synthetic_share": 1})
    card = read_card(tuned)
    assert (card["engine"], card["training"]["recipe"]["learning_rate"]) == (engine, 1e-4)
    before, after = (
        next(
            t
            for name, t in read_tensors(model / WEIGHTS)[0].items()
            if name.endswith(("classes.weight", "score.weight"))
        )
        for model in (trained, tuned)
    )
    assert torch.allclose(after[1:], before[[0, 2]], atol=1e-3) and not torch.allclose(after[0], before[1], atol=1e-2)


@pytest.mark.parametrize("depth", [18, pytest.param(50, marks=needs_detectron2)])
def test_imagenet_weights_give_the_features_of_their_own_resnet(engine, depth, tmp_path):
    resnet = get_model(f"resnet{depth}")
    images = torch.randn(2, 3, 64, 64)
    resnet(images)  # moves the batch statistics off their defaults
    save_file(resnet.state_dict(), tmp_path / "resnet.safetensors")
    shape = f"[model]\ndepth = {depth}\nhead_width = 16"
    recipe = load_recipe(write_recipe(tmp_path, shape, engine=engine, backbone_weights="resnet.safetensors"))
    model = build(recipe.model, ["a"]).eval()
    load_start(model, recipe)
    trunk = model.network.backbone.body if engine == "torchvision" else model.network.backbone.bottom_up
    wanted = torch.nn.Sequential(*list(resnet.eval().children())[:-2])(images)
    torch.testing.assert_close(list(trunk(images).values())[-1], wanted)


def test_backbone_weights_that_cannot_be_had_or_do_not_fit_stop_the_run(tmp_path, monkeypatch):
    model = build(Recipe(engine="torchvision", model={"depth": 18, "head_width": 16}).model, ["a"])
    save_file({"conv1.weight": torch.zeros(3)}, tmp_path / "other.safetensors")
    with pytest.raises(UserError, match=r"other\.safetensors does not fit a ResNet-18"):
        load_start(model, Recipe(engine="torchvision", backbone_weights=str(tmp_path / "other.safetensors")))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(UserError, match=r"hf://timm/resnet18\.a1_in1k could not be downloaded"):
        load_start(model, Recipe(engine="torchvision", model={"depth": 18}))


def test_without_detectron2_the_message_says_how_to_get_it(tmp_path, blocks, monkeypatch):
    # A submodule that is already loaded imports without its parent.
    for name in ["detectron2", *(name for name in sys.modules if name.startswith("detectron2."))]:
        monkeypatch.setitem(sys.modules, name, None)
    monkeypatch.delitem(sys.modules, "ddr.detector.detectron", raising=False)
    with pytest.raises(UserError, match="micromamba create"):
        ddr.train(tmp_path / "model", recipe="detectron2", data=blocks, pages=1)
    assert not (tmp_path / "model").exists()
