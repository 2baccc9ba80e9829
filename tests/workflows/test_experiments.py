import json
import re
import signal
from random import Random

import pytest
from PIL import Image

import commands
import ddr
from commands import Command, contents, held_at, leftovers
from ddr.datasets.read import read_set
from ddr.page import ROLES, Box, Page, Region
from ddr.workflows.experiments.definition import load_experiment
from ddr.workflows.experiments.experiment import runs_of
from ddr.workflows.experiments.measures import measured
from ddr.workflows.experiments.noise import CONFUSED_WITH, spoiled

PAGE = Page("p", 900, 900, [Region(role, Box(100, 100, 300, 200)) for role in ROLES * 100])
RECIPE = """
batch = 2
validation_pages = 0
model = { canvas = [256, 256], widths = [16, 16, 16, 32], depths = [0, 0, 0], attention_layers = 0, proposals = 5 }
"""
DEFINITION = """
title = "A <b>small</b> | trial"
tests.venue = { sets = ["mine"], styles = ["acl"] }
runs = [{ name = "all", styles = ["acl"] }, { name = "half", styles = ["acl"], share = 0.5, noise = 1 }]
"""


def changed(noise):
    regions = spoiled(Random(0), PAGE, noise, 0).regions
    assert [region.box for region in regions] == [region.box for region in PAGE.regions]
    return {index: region.label for index, region in enumerate(regions) if region.label != PAGE.regions[index].label}


def test_noise_changes_its_share_of_labels_to_confusable_ones():
    some, more = changed(0.1), changed(0.4)
    assert (len(changed(0)), len(some), len(more)) == pytest.approx((0, 150, 600), rel=0.15)
    assert some.items() <= more.items()
    assert all(label in CONFUSED_WITH[PAGE.regions[index].label] for index, label in more.items())


def test_jitter_moves_edges_by_a_share_of_the_box():
    boxes = [region.box for region in spoiled(Random(0), PAGE, 0, 0.05).regions]
    spread = [(sum((box[side] - 100) ** 2 for box in boxes) / len(boxes)) ** 0.5 for side in (0, 1)]
    assert spread == pytest.approx([10, 5], rel=0.1)


def test_the_four_experiments_share_their_baseline():
    names = "benchmark", "style-mismatch", "training-size", "label-noise"
    runs = [run for name in names for run in runs_of(load_experiment(name)[1])]
    assert (len(runs), len({(*c.styles, c.share, c.noise, c.jitter, seed) for c, seed in runs})) == (22, 16)


def test_an_experiment_trains_each_run_once_and_says_what_it_tested_on(tmp_path):
    (tmp_path / "tiny.toml").write_text(RECIPE)
    (tmp_path / "trial.toml").write_text(DEFINITION)
    out = tmp_path / "out"

    def run(**more):
        return ddr.experiment(tmp_path / "trial.toml", out, pages=4, recipe=tmp_path / "tiny.toml", threads=1, **more)

    assert run(only=1) is None
    [first] = out.glob("models/*/model.safetensors")
    written = first.stat().st_mtime_ns
    assert "4 generated pages, not real ones" in run().markdown()
    assert first.stat().st_mtime_ns == written
    cards = [json.loads(card.read_text())["training"] for card in out.glob("models/*/model.json")]
    assert sorted((card["data"][0]["pages"], card["pages_seen"]) for card in cards) == [(2, 4), (4, 4)]
    [clean], [noisy] = (list(out.glob(f"sets/*/share{part}*.json")) for part in ("1-noise0", "0.5-noise1"))
    pairs = zip(read_set(clean).pages[0].regions, read_set(noisy).pages[0].regions, strict=True)
    assert all(before.label != after.label for before, after in pairs)

    run(real={"mine": ddr.generate(tmp_path / "real", 3, styles="vis", split="val")})
    table, data = (out / "trial.md").read_text(), json.loads((out / "trial.json").read_text())
    assert "3 pages of real" in table
    assert r"A \<b\>small\</b\> \| trial" in table
    assert [(row["run"], row["scheme"]) for row in data["rows"]] == [
        (r, s) for r in ("all", "half") for s in ("full", "ddr")
    ]
    assert Image.open(out / "trial.png").width > 500


def test_a_full_disk_and_a_kill_lose_no_finished_run_or_score(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tiny.toml").write_text(RECIPE)
    (tmp_path / "trial.toml").write_text(DEFINITION)
    command = "experiment", "trial.toml", "out", "--pages", "2", "--recipe", "tiny.toml", "--threads", "1"

    def finish(out):
        results = ddr.experiment("trial.toml", out, pages=2, recipe="tiny.toml", threads=1)
        # Logs and cards hold times.
        return results, {name: data for name, data in contents(out).items() if not re.search("logs/|model.json", name)}

    full = commands.run(*command, max_file_bytes=1000)
    assert full.returncode == 2 and "cannot write out/" in full.stderr
    with Command(*command, env=held_at("os.rename *.share0.5-*.partial")) as killed:  # the second run's labels
        killed.wait_until_held()
        with pytest.raises(ddr.UserError, match="another command"):
            finish("out")
        killed.send(signal.SIGKILL)
        killed.finish()
    assert not list(tmp_path.glob("out/trial.*"))
    scored = []
    monkeypatch.setattr(
        "ddr.workflows.experiments.output.measured", lambda *args: scored.append(args[2].name) or measured(*args)
    )
    resumed = finish("out")
    assert ["share0.5" in name for name in scored] == [True]
    assert not leftovers("out")
    assert resumed == finish("whole")


@pytest.mark.parametrize("name", ["benchmark.md", "benchmark.json"])
def test_a_file_of_the_users_is_not_taken_for_old_results(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(ddr.UserError, match="would be overwritten"):
        ddr.experiment("benchmark", tmp_path)
    assert contents(tmp_path) == {name: b"mine"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"real": {"alc": "x"}}, "--real acl=SET"),
        ({"real": {"acl": "x", "vis": "y"}}, "does not exist"),
        ({"only": 6}, "0 to 5"),
    ],
)
def test_a_mistake_shows_before_any_training(tmp_path, arguments, message):
    with pytest.raises(ddr.UserError, match=message):
        ddr.experiment("style-mismatch", tmp_path / "out", **arguments)
    assert not (tmp_path / "out").exists()
