import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from ddr.detector.augment import Example
from ddr.detector.feed import Feed, Rarity, Sources
from ddr.detector.learner import Learner
from ddr.detector.recipe import Recipe
from ddr.detector.run import CHECKPOINT
from ddr.detector.store import WEIGHTS, load_network, read_card
from ddr.detector.training import train
from ddr.detector.weights import read_tensors
from ddr.errors import UserError
from ddr.files import locked
from ddr.page import ROLES
from toys import exported_alike, write_recipe, write_set


def weights_of(model):
    return read_tensors(model / WEIGHTS)[0]


@pytest.fixture(scope="module")
def trained(tmp_path_factory, blocks):
    folder = tmp_path_factory.mktemp("trained")
    recipe, val = write_recipe(folder, validation_pages=10), write_set(folder / "val", 10, 1)
    return train(folder / "model", recipe=recipe, data=[blocks], val=val, pages=300, threads=1, device="cpu")


def test_it_learns_to_find_unseen_regions(trained):
    card = read_card(trained)
    assert card["training"]["validation"]["AP80"] > 80
    assert card["classes"] == ["figure", "table"]
    assert card["training"]["generated"] == [{"seed": 7, "split": "test"}]
    assert not (trained / CHECKPOINT).exists()
    log = EventAccumulator(str(trained / "logs")).Reload()
    assert log.Scalars("loss/total")[-1].value < log.Scalars("loss/total")[0].value / 2
    assert log.Scalars("validation/AP")[-1].step == 300


def test_onnx_gives_the_same_boxes_without_torch(trained, blocks, tmp_path):
    exported = exported_alike(trained, blocks, tmp_path)
    script = "import sys, ddr.detector.store as s; s.load_network(sys.argv[1]); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", script, exported], check=True)


def test_a_killed_run_resumes_with_all_its_state(brief, tmp_path, monkeypatch):
    step, states = Learner.step, []

    def dying(learner, groups, number, done):
        if number == 3:
            states.append({name: tensor.clone() for name, tensor in learner.tensors().items()})
            if len(states) == 1:
                raise KeyboardInterrupt
        assert number >= 3 or not states
        return step(learner, groups, number, done)

    monkeypatch.setattr(Learner, "step", dying)
    run = partial(brief, settings={"checkpoint_minutes": 1e-9}, pages=10)
    with pytest.raises(KeyboardInterrupt):
        run()
    assert not read_card(tmp_path / "model")["training"]["finished"]
    with pytest.raises(UserError, match=r"other settings \(seed"):
        run(seed=1)
    record = read_card(run())["training"]
    assert (record["finished"], record["steps"], record["pages_seen"]) == (True, 5, 10)
    torch.testing.assert_close(*states, rtol=0, atol=0)
    run()  # finished: nothing is done again
    assert len(states) == 2


def test_the_seed_decides_the_weights(brief):
    first, again, other = (
        (brief(name, seed=seed) / WEIGHTS).read_bytes() for name, seed in (("a", 1), ("b", 1), ("c", 2))
    )
    assert first == again != other


def test_two_lanes_and_a_worker_keep_to_a_time_budget(brief):
    record = read_card(brief(settings={"batch": 4}, pages=None, minutes=1e-4, threads=2))["training"]
    assert record["finished"] and record["pages_seen"] == 4 * record["steps"] > 0


def test_fine_tuning_keeps_shared_classes_and_the_record_of_pages_seen(brief, trained, tmp_path):
    own = write_set(tmp_path / "own", 4, 2, classes=("table", "stamp"))
    tuned = brief(settings={"fine_tuning_rate": 1e-9}, data=[own], styles=["random"], from_model=trained, seed=3)
    card = read_card(tuned)
    assert card["classes"] == ["table", "stamp"]
    assert card["training"]["generated"] == [{"seed": 3, "split": "train"}, {"seed": 7, "split": "test"}]
    before, after = (weights_of(model)["head.classes.weight"] for model in (trained, tuned))
    assert torch.allclose(after[0], before[1], atol=1e-3) and not torch.allclose(after[1], before[0], atol=0.05)


def test_it_trains_straight_from_the_generator(brief):
    card = read_card(brief(settings={"validation_pages": 1}, data=[], labels="ddr", pages=2))
    assert card["scheme"] == card["training"]["scheme"] == "ddr" and len(card["classes"]) == 9
    assert card["training"]["validation"] is not None


def test_a_resumed_feed_goes_on_to_new_documents():
    sources = Sources(list(ROLES), ["random"], "full", 0, 0, [])
    assert next(iter(Feed(sources, Recipe(), 1, 100, 40))).next_document > 40


def test_pages_with_a_rare_class_weigh_more():
    rarity = Rarity()
    weights = [rarity.weigh(Example(None, None, np.array(labels))) for labels in [[0]] * 6 + [[], [0, 1]]]
    assert weights == [1] * 7 + [2]


def test_starting_weights_are_downloaded_or_the_run_stops(brief, trained):
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=trained)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        with pytest.raises(UserError, match="could not be downloaded"):
            brief(settings={"weights": f"{url}/absent"})
        with pytest.raises(UserError, match="not a readable safetensors"):
            brief(settings={"weights": f"{url}/model.json"})
        model = brief(settings={"weights": f"{url}/{WEIGHTS}", "learning_rate": 1e-9})
        server.shutdown()
    name = "backbone.stem.0.weight"
    assert torch.allclose(weights_of(model)[name], weights_of(trained)[name], atol=1e-3)


def test_a_loss_that_is_not_finite_stops_the_run(brief, tmp_path):
    with pytest.raises(UserError, match="stopped being finite"):
        brief(settings={"learning_rate": 1e30}, pages=20)
    assert not (tmp_path / "model" / WEIGHTS).exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"minutes": 1}, "only one"),
        ({"pages": 0}, "--pages"),
        ({"scan": 2}, "scan is the share"),
        ({"threads": 0}, "--threads"),
        ({"recipe": "quik"}, "did you mean 'quick'"),
        ({"from_model": "nowhere"}, "nowhere does not exist"),
    ],
)
def test_mistaken_arguments_leave_nothing_behind(brief, tmp_path, arguments, message):
    with pytest.raises(UserError, match=message):
        brief(**arguments)
    assert not (tmp_path / "model").exists()


def test_a_folder_in_use_is_left_alone(brief, tmp_path):
    with locked(tmp_path / "model"), pytest.raises(UserError, match="another command"):
        brief()
    (tmp_path / "model" / "thesis.tex").touch()
    with pytest.raises(UserError, match="holds other files"):
        brief()


def test_a_bad_image_is_named(brief, tmp_path):
    own = write_set(tmp_path / "own", 1, 0)
    image = own / "images" / "1.png"
    image.write_bytes(image.read_bytes()[:100])
    with pytest.raises(UserError, match=r"1\.png"):
        brief(data=[own])
    image.unlink()
    with pytest.raises(UserError, match=r"1\.png"):
        brief(data=[own])


@pytest.mark.parametrize("name", ["model.json", WEIGHTS])
def test_a_damaged_model_is_named(trained, tmp_path, name):
    copy = shutil.copytree(trained, tmp_path / "copy")
    (copy / name).write_bytes((copy / name).read_bytes()[:100])
    with pytest.raises(UserError, match=name):
        load_network(copy)


def test_a_changed_corpus_refuses_to_resume(tmp_path):
    (tmp_path / "words.txt").write_text("Ten words of a corpus that is not very long. " * 3)
    (tmp_path / "own.toml").write_text("text.corpus = 'words.txt'")
    run = partial(train, tmp_path / "model", recipe=write_recipe(tmp_path), styles=[tmp_path / "own.toml"], pages=2)
    assert list(read_card(run())["training"]["material"][0]) == ["text.corpus"]
    (tmp_path / "words.txt").write_text("Ten other words of a corpus that is as short. " * 3)
    with pytest.raises(UserError, match=r"other settings \(material\)"):
        run()
