import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

import ddr
from commands import contents
from ddr.datasets import source
from ddr.datasets.read import read_set
from ddr.files import locked


@pytest.mark.parametrize(
    "settings",
    [
        {"styles": "random", "dpi": 40, "scan": 0.5, "text": True, "pdf": True, "seed": -2},
        {"image_format": "png", "split": "val", "labels": "publaynet"},
    ],
)
def test_merged_shards_are_the_bytes_of_one_machine(tmp_path, cheap, shards, settings):
    folders = shards(23, 3, **settings)
    before = [contents(folder) for folder in folders]
    merged = ddr.merge(folders[::-1], tmp_path / "merged")
    assert [contents(folder) for folder in folders] == before
    for folder in folders:
        shutil.rmtree(folder)
    assert contents(merged) == contents(cheap(tmp_path / "whole", 23, **settings))


def test_the_commands_do_the_same(tmp_path, cheap, cheap_arguments, command):
    cheap(tmp_path / "0", 12, shard=(0, 2))
    subprocess.run([*command, *cheap_arguments(tmp_path / "1", 12, "--shard=1/2")], check=True)
    subprocess.run([*command, "merge", tmp_path / "0", tmp_path / "1", "--out", tmp_path / "merged"], check=True)
    assert contents(tmp_path / "merged") == contents(cheap(tmp_path / "whole", 12))


def test_no_document_is_typeset_twice(shards, monkeypatch):
    typeset, looks = source.typeset, []
    monkeypatch.setattr(source, "typeset", lambda rng, look: looks.append(look) or typeset(rng, look))
    pages = [page for folder in shards(40, 4) for page in read_set(folder).pages]
    assert len(pages) == 40
    assert len(looks) == len({page.document for page in pages})


def test_shards_without_a_document_are_merged_too(tmp_path, cheap, shards):
    assert contents(ddr.merge(shards(2, 3), tmp_path / "merged")) == contents(cheap(tmp_path / "whole", 2))


def test_a_merged_set_is_extended_by_generating_or_by_merging_longer_shards(tmp_path, cheap, shards):
    settings = {"pdf": True, "text": True}
    folders = shards(11, 2, **settings)
    before = [contents(folder) for folder in folders]
    one, other = (ddr.merge(folders, tmp_path / name) for name in ("one", "other"))
    whole = contents(cheap(tmp_path / "whole", 25, **settings))
    assert contents(cheap(one, 25, **settings)) == whole
    assert [contents(folder) for folder in folders] == before
    assert contents(ddr.merge(shards(25, 2, **settings), other)) == whole


def test_shards_on_another_disk_are_copied(tmp_path, cheap, shards):
    if not Path("/dev/shm").is_dir() or Path("/dev/shm").stat().st_dev == tmp_path.stat().st_dev:
        pytest.skip("there is no second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as out:
        assert contents(ddr.merge(shards(9, 2), out)) == contents(cheap(tmp_path / "whole", 9))


def test_a_shard_whose_labels_were_reformatted_is_still_merged(tmp_path, cheap, shards):
    folders = shards(9, 2)
    labels = folders[0] / "annotations.json"
    labels.write_text(json.dumps(json.loads(labels.read_text()), indent=2))
    assert contents(ddr.merge(folders, tmp_path / "merged")) == contents(cheap(tmp_path / "whole", 9))


@pytest.fixture
def refused(tmp_path):
    def check(folders, message):
        with pytest.raises(ddr.UserError, match=message):
            ddr.merge(folders, tmp_path / "merged")
        assert not (tmp_path / "merged").exists()

    return check


def test_missing_and_unfinished_shards_are_named(shards, refused):
    folders = shards(25, 5)
    (folders[2] / "annotations.json").unlink()
    refused(folders[0::2], r"missing, of 5 shards: 1,3; unfinished: 2 \(.*shard2\)")


def test_a_shard_named_twice_is_refused(tmp_path, shards, refused):
    folders = shards(9, 2)
    refused([*folders, shutil.copytree(folders[1], tmp_path / "copy")], "shard1 and .*copy are both shard 1/2")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 1}, r"seed \(1, not 0\)"),
        ({"pages": 10}, r"pages \(10, not 9\)"),
        ({"shard": (1, 3)}, "one of 3 shards, not of 2"),
        ({"shard": None}, "odd is not a shard"),
    ],
)
def test_a_shard_of_another_set_is_refused(tmp_path, cheap, refused, change, message):
    odd = cheap(tmp_path / "odd", **{"pages": 9, "shard": (1, 2)} | change)
    refused([cheap(tmp_path / "first", 9, shard=(0, 2)), odd], message)


def test_a_shard_of_another_version_is_refused(shards, refused):
    folders = shards(9, 2)
    manifest = folders[1] / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"reportlab": "', '"reportlab": "0.'))
    refused(folders, r"shard1 does not go with .* another version .*\(reportlab 0\.")


def test_a_lost_file_is_named_and_generating_again_mends_it(tmp_path, shards, refused):
    folders = shards(9, 2, pdf=True)
    next(folders[1].glob("pdf/*")).unlink()
    refused(folders, r"lost files: 1 \(.*train-0-000001.pdf\)")
    assert ddr.check(ddr.merge(shards(9, 2, pdf=True), tmp_path / "merged")).ok


def test_an_output_that_holds_something_else_or_is_in_use_is_refused(tmp_path, cheap, shards):
    folders = shards(9, 2)
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "notes.txt").write_text("mine")
    outputs = {
        tmp_path / "mine": "not a generated set",
        tmp_path / "mine" / "notes.txt": "is a file",
        cheap(tmp_path / "seed", 2, seed=1): "another setting of seed",
        cheap(tmp_path / "longer", 10): "already holds 10",
        folders[0]: "as shard 0/2, not as a whole set",
    }
    before = contents(tmp_path)
    for out, message in outputs.items():
        with pytest.raises(ddr.UserError, match=message):
            ddr.merge(folders, out)
    assert contents(tmp_path) == before
    with locked(tmp_path / "busy"), pytest.raises(ddr.UserError, match="another command"):
        ddr.merge(folders, tmp_path / "busy")


def test_two_shards_cannot_share_a_folder(tmp_path, cheap):
    cheap(tmp_path, 9, shard=(0, 2))
    with pytest.raises(ddr.UserError, match="as shard 0/2, not as shard 1/2; choose another folder"):
        cheap(tmp_path, 9, shard=(1, 2))
    with pytest.raises(ddr.UserError, match="count from 0"):
        cheap(tmp_path, 9, shard=(2, 2))
