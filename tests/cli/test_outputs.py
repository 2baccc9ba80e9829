"""The commands whose result is a file or two."""

import json
import os
import signal
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from reportlab.pdfgen.canvas import Canvas
from typer.testing import CliRunner

import ddr
from commands import Command, contents, held_at, leftovers, run
from ddr.cli.main import app
from ddr.files import claimed, write_whole

EVAL = "eval set --detections found.json --resamples 0"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("set").mkdir()
    Image.new("L", (40, 40)).save("set/a.png")
    box = {"image_id": 1, "category_id": 1, "bbox": [1, 1, 9, 9]}
    labels = {
        "images": [{"id": 1, "file_name": "a.png", "width": 40, "height": 40}],
        "categories": [{"id": 1, "name": "figure"}],
    }
    for name in ("set/annotations.json", "other.json"):
        Path(name).write_text(json.dumps(labels | {"annotations": [box]}))
    Path("found.json").write_text(json.dumps(labels | {"annotations": [box | {"score": 0.9}]}))
    canvas = Canvas("set/a.pdf")
    canvas.showPage()
    canvas.save()


def invoke(command):
    return CliRunner().invoke(app, command.split(), catch_exceptions=False)


@pytest.mark.parametrize(
    "command",
    [
        f"{EVAL} --json x.json",
        f"{EVAL} --report x.html",
        "preview --out x.png",
        "style fit set/a.pdf --out x.toml",
        "export-model shipped x.onnx",
    ],
)
def test_a_file_that_another_command_is_writing_is_refused(command):
    with claimed(Path(command.split()[-1])), pytest.raises(ddr.UserError, match="another command is writing to x"):
        invoke(command)


def test_labels_and_devices_are_not_replaced():
    with pytest.raises(ddr.UserError, match="would overwrite labels"):
        invoke(f"{EVAL} --json other.json")
    os.mkfifo("pipe")
    with pytest.raises(ddr.UserError, match="a device or a pipe"):
        invoke(f"{EVAL} --json pipe")


def test_a_picture_that_lacks_room_for_its_last_byte_does_not_replace_the_old_one():
    command = "preview --style acl --pages 1 --out out/sheet.jpg"
    invoke(command)
    before = contents("out")
    failed = run(*command.split(), max_file_bytes=len(before["sheet.jpg"]) - 1)
    assert failed.returncode == 2 and "cannot write out/sheet.jpg" in failed.stderr
    assert contents("out") == before


def test_what_a_kill_left_is_cleared_by_the_next_run():
    command = f"{EVAL} --json out/a.json"
    with Command(*command.split(), env=held_at("os.rename *.a.json.*")) as killed:
        killed.wait_until_held()
        killed.send(signal.SIGKILL)
        killed.finish()
    assert leftovers("out") == list(contents("out")) != []
    invoke(command)
    assert list(contents("out")) == ["a.json"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("eval set/a.pdf", "is a document, not a labelled set"),
        ("eval model set", "model holds no labels; it is a model, which goes after --model"),
        ("eval data", "did you mean one of data.train, data.val"),
        ("check data/val/images", r"did you mean data.val\?"),
        ("eval detected.json", "holds detections, not a labelled set"),
        ("export new set --to yolo", "name the set first, and then a new or empty folder$"),
        ("merge data --out whole", r"name the folders inside it, as in data.\*"),
        ("detect set --out results/", "such as results/detections.json"),
        ("preview --style mine --out sheet.png", "did you mean 'mine.toml'"),
        ("generate new --pages 0", "--pages is 0"),
    ],
)
def test_an_argument_in_the_wrong_place_is_told_where_it_goes(command, message):
    Path("data/val/images").mkdir(parents=True)
    for name in ("model/model.json", "data/train/annotations.json", "data/val/annotations.json", "mine.toml"):
        write_whole(Path(name), "{}")
    write_whole(Path("data/val/manifest.json"), "{}")
    found = json.loads(Path("found.json").read_text())
    write_whole(Path("detected.json"), json.dumps(found | {"info": {"min_score": 0.5}}))
    before = contents(".")
    with pytest.raises(ddr.UserError, match=message):
        invoke(command)
    assert contents(".") == before


@pytest.mark.parametrize("pixels", [Image.new("L", (4, 4)), np.zeros((4, 4)), b"%PDF"])
def test_detect_says_where_pixels_in_memory_go(pixels):
    with pytest.raises(ddr.UserError, match="takes paths"):
        ddr.detect(pixels)
