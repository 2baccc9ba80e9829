import json
import os
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path
from random import Random

import pytest

import ddr
from commands import Command, contents
from ddr.datasets.folder import count_images
from ddr.datasets.read import read_set
from ddr.datasets.source import DPI_RANGE
from ddr.style.look import PAGE_SIZES

HERE = Path(__file__).parent
ALL = {"pdf": True, "text": True}
STATUS = {signal.SIGKILL: 9, signal.SIGINT: 130, signal.SIGTERM: 143}


@pytest.fixture(scope="module")
def long_set(tmp_path_factory, cheap):
    return contents(cheap(tmp_path_factory.mktemp("long"), 300))


def wait_for_images(run, out, count):
    run.wait_for(lambda: count_images(out) >= count)


@pytest.mark.parametrize(
    ("job", "stop", "stride"),
    [("generate", signal.SIGKILL, 3), ("merge", signal.SIGKILL, 1), ("merge", signal.SIGTERM, 5)],
)
def test_a_stop_at_any_file_operation_leaves_nothing_false(tmp_path, cheap, cheap_arguments, shards, job, stop, stride):
    start, out = cheap(tmp_path / "start", 1, **ALL), tmp_path / "out"
    folders = shards(8, 2, **ALL)
    arguments = cheap_arguments(out, 8, "--pdf", "--text") if job == "generate" else ["merge", *folders, "--out", out]
    script = [sys.executable, HERE / "stop_everywhere.py", str(int(stop)), str(stride), start, out, *arguments]
    run = subprocess.run(script, capture_output=True, env=os.environ | {"OPENCV_FOR_THREADS_NUM": "1"}, check=True)
    assert b"Traceback" not in run.stderr
    before, after = contents(start), contents(tmp_path / "out.whole")
    stopped = list(tmp_path.glob(f"out-*-{STATUS[stop]}"))
    assert len(stopped) == len(list(tmp_path.glob("out-*"))) > 30 / stride
    for folder in stopped:
        visible = contents(folder, "[!.]*")
        assert all(data in (before.get(path), after[path]) for path, data in visible.items())
        assert not (folder / "annotations.json").exists() or visible in (before, after)
        assert stop == signal.SIGKILL or not list(folder.rglob("*.partial"))
        assert contents(cheap(folder, 8, **ALL) if job == "generate" else ddr.merge(folders, folder)) == after


def test_a_run_on_workers_that_is_stopped_again_and_again_ends_in_the_same_bytes(
    tmp_path, cheap, cheap_arguments, long_set
):
    rng = Random(0)
    for stop in STATUS:
        with Command(*cheap_arguments(tmp_path, 300, "--workers=2")) as run:
            wait_for_images(run, tmp_path, count_images(tmp_path) + rng.randint(1, 20))
            run.send(stop, group=stop == signal.SIGINT)
            assert abs(run.finish()) == STATUS[stop]
        assert not (tmp_path / "annotations.json").exists()
    assert contents(cheap(tmp_path, 300)) == long_set


def test_a_killed_worker_is_replaced(tmp_path, cheap_arguments, long_set):
    with Command(*cheap_arguments(tmp_path, 300, "--workers=2")) as run:
        wait_for_images(run, tmp_path, 10)
        run.workers()[0].kill()
        assert run.finish() == 0
    assert contents(tmp_path) == long_set


def test_a_stopped_run_can_be_finished_with_fewer_pages(tmp_path, cheap):
    out = cheap(tmp_path / "set", 30, **ALL)
    # As a worker leaves it that has run ahead of the others.
    for lost in [out / "annotations.json", *sorted(out.glob("images/*"))[3:-1]]:
        lost.unlink()
    assert contents(cheap(out, 9, **ALL)) == contents(cheap(tmp_path / "whole", 9, **ALL))


@pytest.mark.parametrize(("job", "largest_file"), [("generate", 30_000), ("merge", 120_000)])
def test_a_full_disk_is_one_message_and_the_run_resumes(
    tmp_path, cheap, cheap_arguments, shards, long_set, job, largest_file
):
    """One limit stops the journal, and the other the annotations."""
    out, folders = tmp_path / "out", shards(300, 2) if job == "merge" else []
    arguments = ["merge", *folders, "--out", out] if folders else cheap_arguments(out, 300, "--workers=1")
    with Command(*arguments, max_file_bytes=largest_file) as run:
        assert run.finish() == 2
        assert run.stderr.splitlines()[-1].startswith(f"ddr: cannot write {out}")
    assert contents(out, "[!.]*").items() < long_set.items()
    assert not (out / "annotations.json").exists()
    assert contents(ddr.merge(folders, out) if folders else cheap(out, 300)) == long_set


def test_pages_that_prove_too_big_for_the_disk_stop_the_run_early(tmp_path, cheap, monkeypatch):
    usage = shutil.disk_usage(tmp_path)._replace(free=10**8)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    with pytest.raises(ddr.UserError, match=r"has 0\.1 GB free"):
        cheap(tmp_path, 10_000, **ALL)
    assert 200 <= len(list(tmp_path.glob("images/*"))) < 210


@pytest.mark.parametrize("settings", [{"pages": 10**12}, {"pages": 10**15, "shard": (0, 1000)}])
def test_a_set_too_big_for_the_disk_is_refused_before_anything_is_written(tmp_path, settings):
    with pytest.raises(ddr.UserError, match="B free"):
        ddr.generate(tmp_path / "set", **settings)
    assert not (tmp_path / "set").exists()


@pytest.mark.parametrize("dpi", [19, 601, 1e9, float("nan")])
def test_a_dpi_out_of_range_is_refused_before_anything_is_written(tmp_path, dpi):
    with pytest.raises(ddr.UserError, match="from 20 to 600"):
        ddr.generate(tmp_path / "set", 1, dpi=dpi)
    assert not (tmp_path / "set").exists()


def test_no_page_can_pass_the_documented_35_megapixels():
    assert max(width * height for width, height in PAGE_SIZES.values()) * (DPI_RANGE[1] / 72) ** 2 < 35e6


def test_a_set_of_the_first_release_is_read_whole_but_not_extended(tmp_path, cheap):
    zipfile.ZipFile(HERE / "set-0.1.0.zip").extractall(out := tmp_path / "old")
    before = contents(out)
    with pytest.raises(ddr.UserError, match="another version of the generator"):
        cheap(out, 9, text=True)
    assert contents(out) == before
    boxes = len(json.loads((out / "annotations.json").read_text())["annotations"])
    assert sum(len(page.regions) for page in read_set(out).pages) == boxes > 0
    assert ddr.export(out, tmp_path / "exported", "imagefolder") == {"train": 3}
