import csv
import json
import os
import shutil
import signal
from itertools import count
from pathlib import Path

import numpy as np
import onnx
import pytest
from PIL import Image

from commands import Command, contents, crashing_at, held_at, leftovers, run
from ddr.datasets.ledger import stamp
from ddr.errors import UserError
from ddr.workflows.detect import write_detections
from ddr.workflows.detectjob import Settings
from mishaps import killed_at_step, out_of_room

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
PICTURES = ("--draw", "out", "--crops", "out")


def write_model(score=0.9):
    """A real ONNX model that costs nothing to run, as it finds the same figure on every page."""
    outputs = {"boxes": [[40, 40, 220, 208]], "scores": [[score]]}
    helper = onnx.helper
    graph = helper.make_graph(
        [
            helper.make_node("Constant", [], [name], value=onnx.numpy_helper.from_array(np.float32(value)))
            for name, value in outputs.items()
        ],
        "constant",
        [helper.make_tensor_value_info("page", onnx.TensorProto.UINT8, None)],
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    card = {"format": 1, "architecture": {"canvas": [256, 256]}, "classes": ["figure"], "training": {"generated": []}}
    helper.set_model_props(model, {"model.json": json.dumps(card)})
    onnx.save(model, "tiny.onnx")


def write_page(name, width=20):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    image = Image.new("L", (64, 64), 255)
    image.paste(0, (12, 12, 12 + width, 50))
    image.save(name, "PNG")


def write_pages(number):
    for n in range(number):
        write_page(f"pages/{n:04d}.png", 20 + n % 19)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("cv2.setNumThreads", lambda threads: None)
    write_model()


def detect(out="out", inputs=("pages",), min_score=0.5):
    """What the command does with `PICTURES`, in this process. Returns the errors."""
    errors, folder = [], Path(out)
    settings = Settings(Path("tiny.onnx"), min_score, 1, None, draw=folder, crops=folder)
    write_detections(inputs, folder / "detections.json", settings, on_error=errors.append)
    return errors


def arguments(*more):
    return "detect", "pages", "--model", "tiny.onnx", "--threads", "2", *more


def names(path):
    return [image["file_name"] for image in json.loads(Path(path).read_bytes())["images"]]


def stop_at(page):
    with Command(*arguments(*PICTURES), env=crashing_at(f"open */{page}.png")) as command:
        assert command.finish() == -signal.SIGKILL


def test_one_unreadable_file_and_one_that_crashes_among_a_thousand():
    write_pages(1000)
    Path("pages/0500.png").write_bytes(Path("pages/0500.png").read_bytes()[:60])
    done = run(*arguments(), env=crashing_at("open */0700.png"))
    assert done.returncode == 1
    errors = [line for line in done.stderr.splitlines() if line.startswith("ddr:")]
    assert len(errors) == 3 and "0500.png" in errors[0] and "0700.png crashed" in errors[1] and "2 inputs" in errors[2]
    assert names("detections.json") == [f"{n:04d}.png" for n in range(1000) if n not in (500, 700)]
    assert not leftovers(".")


def test_a_job_in_workers_is_stopped_three_ways_and_resumed():
    write_pages(230)
    first = None
    for page, number, group in (10, signal.SIGINT, True), (20, signal.SIGTERM, False), (30, signal.SIGKILL, True):
        with Command(*arguments(*PICTURES), env=held_at(f"os.rename */.{page:04d}.boxes.png.*")) as command:
            command.wait_until_held()
            command.wait_for(
                lambda page=page: b"%04d.png" % (page - 1) in Path("out/.detections.json.progress").read_bytes()
            )
            assert command.workers()
            command.send(number, group=group)
            assert command.finish() == (-number if number == signal.SIGKILL else 128 + number)
        assert not list(Path("out").glob("[!.]*.[cj]s*"))
        assert (leftovers("out") == [".detections.json.progress"]) == (number != signal.SIGKILL)
        first = first or stamp(Path("out/0000.boxes.png"))
    assert "Resuming: 30 of 230 pages" in run(*arguments(*PICTURES)).stderr
    assert stamp(Path("out/0000.boxes.png")) == first
    detect("whole")
    assert contents("out") == contents("whole")


def test_a_kill_at_any_step_or_a_full_disk_is_resumed(monkeypatch):
    write_pages(2)
    detect("whole")
    whole = contents("whole")
    monkeypatch.setattr("ddr.workflows.detectjob.map_in_workers", in_this_process)
    mishaps = [(out_of_room, size) for size in (20, 150, max(map(len, whole.values())) - 1)]
    for mishap, when in [*mishaps, *zip([killed_at_step] * 100, count(1))]:
        shutil.rmtree("out", ignore_errors=True)
        if not mishap(when, detect):
            break
        assert all(data == whole[name] for name, data in contents("out").items() if "/." not in f"/{name}")
        detect()
        assert contents("out") == whole
    assert mishap is killed_at_step and 15 < when < 100


def in_this_process(function, items, workers, initializer, initargs, on_crash):
    initializer(*initargs)
    yield from map(function, items)


@pytest.mark.parametrize("change", ["input", "model", "setting", "drawing", "names"])
def test_old_work_is_never_mixed_in(monkeypatch, change):
    write_pages(3)
    Path("pages/0002.png").write_text("no")
    settings = Settings(Path("tiny.onnx"), 0.5, 1, None, draw=Path("out"), crops=Path("out"))
    with pytest.raises(ZeroDivisionError):
        write_detections("pages", Path("out/detections.json"), settings, on_error=lambda error: 1 / 0)
    monkeypatch.setattr("ddr.workflows.detectjob.map_in_workers", in_this_process)
    if change == "input":
        status = Path("pages/0000.png").stat()
        write_page("pages/0000.png", 35)
        os.utime("pages/0000.png", ns=(status.st_atime_ns, status.st_mtime_ns))
    if change == "model":
        write_model(0.8)
    if change == "drawing":
        Path("out/0000.boxes.png").write_text("another command's")
    if change == "names":
        Path("pages/0000.png").rename("pages/0003.png")
        shutil.rmtree("out/0000")
        Path("out/0000.boxes.png").unlink()
    for out in ("out", "whole"):
        assert len(detect(out, min_score=0.95 if change == "setting" else 0.5)) == 1
    assert contents("out") == contents("whole")


def test_a_small_job_that_crashed_names_the_page_when_it_is_run_again():
    write_pages(3)
    stop_at("0001")
    again = run(*arguments(*PICTURES), env=crashing_at("open */0001.png"))
    assert again.returncode == 1 and "0001.png crashed" in again.stderr
    assert names("out/detections.json") == ["0000.png", "0002.png"]


def test_a_second_command_is_kept_from_each_place():
    write_pages(1)
    with Command(*arguments("--out", "a.json", "--draw", "d", "--crops", "c"), env=held_at("open *0000.png")) as first:
        first.wait_until_held()
        for out, draw, crops in ("a.json", None, None), ("b.json", Path("d"), None), ("b.json", None, Path("c")):
            with pytest.raises(UserError, match="another command"):
                settings = Settings(Path("tiny.onnx"), 0.5, 1, None, draw=draw, crops=crops)
                write_detections("pages", Path(out), settings, on_error=print)


def test_equal_and_odd_names_stay_apart_and_inside():
    files = ["a/page.png", "b/page.png", "b/page.jpg", "c/...png", "c/..png", f"c/{'x' * 240}.png"]
    for n, name in enumerate(files):
        write_page(name, 20 + 3 * n)
    write_page(f"c/{'y' * 250}.png")
    before = contents(".")
    (error,) = detect(inputs=[*files, f"c/{'y' * 250}.png"])
    assert "shorten it" in str(error)
    assert {name: data for name, data in contents(".").items() if not name.startswith("out/")} == before
    assert len(set(names("out/detections.json"))) == len(files)
    assert len({data for name, data in contents("out").items() if name.endswith(".boxes.png")}) == len(files)
    rows = list(csv.DictReader(Path("out/crops.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["file"], Image.open(Path("out", row["crop"])).width) for row in rows] == [
        (name, 22 + 3 * n) for n, name in enumerate(files)
    ]


def test_links_pipes_and_odd_sizes_in_a_folder():
    write_pages(1)
    for size in (1, 1), (1, 5000), (5000, 2):
        Image.new("L", size).save(f"pages/{size}.png")
    Path("pages/loop").symlink_to(".")
    Path("pages/self.png").symlink_to("self.png")
    Path("pages/gone.png").symlink_to("nowhere")
    os.mkfifo("pages/pipe.png")
    for _ in range(2):
        assert [str(error).split()[0] for error in detect()] == ["pages/gone.png", "pages/pipe.png", "pages/self.png"]
    assert len(names("out/detections.json")) == 4


def test_labels_are_not_overwritten_and_other_files_are_left_alone():
    write_pages(1)
    Path("out").mkdir()
    others = {".lock": b"mine", ".notes.7.partial": b"mine", "detections.json": b'{"annotations": [{"bbox": []}]}'}
    for name, data in others.items():
        Path("out", name).write_bytes(data)
    with pytest.raises(UserError, match="would overwrite labels"):
        detect()
    assert contents("out") == others
    Path("out/detections.json").write_bytes(others.pop("detections.json") * 0)
    detect()
    assert contents("out").items() > others.items()
