import shutil
import signal
from contextlib import suppress
from itertools import count

import pytest
from PIL import Image

import ddr
from commands import Command, contents, held_at, run
from ddr.datasets.export import FORMATS
from ddr.datasets.export.job import Sample
from ddr.datasets.export.sets import SetReader
from mishaps import killed_at_step, out_of_room

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """Three documents of two pages."""
    folder = tmp_path_factory.mktemp("small")
    (folder / "style.toml").write_text('extends = "acl"\ndocument = { pages = 2 }')
    return ddr.generate(folder / "set", 6, styles=folder / "style.toml", dpi=25, text=True)


def shown(out):
    return sorted(path.name for path in out.glob("[!.]*"))


@pytest.mark.parametrize("to", FORMATS)
def test_kills_and_full_disks_do_not_change_the_bytes(small, tmp_path, monkeypatch, to):
    monkeypatch.setattr("ddr.datasets.export.webdataset.PAGES_PER_SHARD", 3)
    options = {"shares": (2, 1), "mask": to == "pix2struct"}
    ddr.export(small, tmp_path / "whole", to, **options)
    whole, out = contents(tmp_path / "whole"), tmp_path / "out"

    def export():
        ddr.export(small, out, to, **options)

    largest = max(map(len, whole.values()))
    for size in (largest // 2, largest - 1):
        assert out_of_room(size, export) and not shown(out)
    export()
    assert contents(out) == whole
    shutil.rmtree(out)
    for step in count(3):
        assert killed_at_step(step, export) or "manifest.json" in shown(out)
        if "manifest.json" in shown(out):
            break
    assert step > 4
    assert {name: data for name, data in contents(out).items() if name[0] != "."} == whole


@pytest.mark.parametrize(("to", "shard"), [("yolo", 0), ("webdataset", 2)])
def test_a_kill_at_any_step_is_resumed(small, tmp_path, monkeypatch, to, shard):
    monkeypatch.setattr("ddr.datasets.export.webdataset.PAGES_PER_SHARD", shard)
    ddr.export(small, tmp_path / "whole", to)
    whole = contents(tmp_path / "whole")
    for step in count(1):
        out = tmp_path / str(step)
        if not killed_at_step(step, lambda out=out: ddr.export(small, out, to)):
            break
        if is_done := "manifest.json" in shown(out):
            assert contents(out).items() >= whole.items()
        with suppress(*[ddr.UserError] * is_done):
            ddr.export(small, out, to)
        assert contents(out).keys() - {".lock"} == whole.keys() and contents(out).items() >= whole.items()
    assert step > 8


def stop_at_fifth_page(monkeypatch, *arguments, **options):
    image_bytes, calls = Sample.image_bytes, count(1)

    def interrupted(sample):
        if next(calls) == 5:
            raise KeyboardInterrupt
        return image_bytes(sample)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Sample, "image_bytes", interrupted)
        ddr.export(*arguments, **options)


@pytest.mark.parametrize("to", sorted(FORMATS.keys() - {"chargrid"}))
def test_only_the_unfinished_document_is_read_again(small, tmp_path, monkeypatch, to):
    stop_at_fifth_page(monkeypatch, small, tmp_path, to)
    read, sample = [], SetReader._sample
    monkeypatch.setattr(SetReader, "_sample", lambda self, page, *rest: read.append(page) or sample(self, page, *rest))
    assert ddr.export(small, tmp_path, to) == {"train": 6}
    assert [page.name for page in read] == ["train-0-000002_p01.jpg", "train-0-000002_p02.jpg"]


@pytest.mark.parametrize("change", ["image", "labels", "scheme", "format"])
def test_old_work_is_never_mixed_in(small, tmp_path, monkeypatch, change):
    source = shutil.copytree(small, tmp_path / "set")
    stop_at_fifth_page(monkeypatch, source, tmp_path / "out", "voc")
    if change == "image":
        first = min((source / "images").iterdir())
        Image.new("L", Image.open(first).size).save(first)
    if change == "labels":
        labels = source / "annotations.json"
        labels.write_text(labels.read_text().replace('"title"', '"eltit"'))
    for out in ("out", "whole"):
        ddr.export(
            source, tmp_path / out, "yolo" if change == "format" else "voc", labels="ddr" * (change == "scheme") or None
        )
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


def test_the_command_refuses_a_second_and_resumes_after_sigterm(small, tmp_path):
    arguments = "export", small, tmp_path / "out", "--to", "coco"
    with Command(*arguments, env=held_at("open *filling*000001_p02.jpg")) as command:
        command.wait_until_held()
        with pytest.raises(ddr.UserError, match="another command"):
            ddr.export(small, tmp_path / "out", "coco")
        command.send(signal.SIGTERM)
        assert (command.finish(), shown(tmp_path / "out")) == (143, [])
    full = run(*arguments, max_file_bytes=1000)
    assert full.returncode == 2 and f"cannot write {tmp_path / 'out'}" in full.stderr
    for out in ("out", "whole"):
        ddr.export(small, tmp_path / out, "coco")
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")
    with pytest.raises(ddr.UserError, match="a finished export"):
        ddr.export(small, tmp_path / "out", "coco")
