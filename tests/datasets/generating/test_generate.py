import json

import numpy as np
import pypdfium2
import pytest
from pycocotools.coco import COCO

import ddr
from commands import contents
from ddr.datasets.read import read_set
from ddr.files import locked
from ddr.images import read_image

SMALL = {"dpi": 40, "seed": 3}


def test_the_bytes_do_not_depend_on_the_number_of_workers(tmp_path):
    one, three = (ddr.generate(tmp_path / str(n), 30, workers=n, pdf=True, scan=0.3, **SMALL) for n in (1, 3))
    assert contents(one) == contents(three)


def test_a_set_is_coco_with_a_manifest_and_pdfs(tmp_path):
    out = ddr.generate(tmp_path / "set", 11, pdf=True, labels="ddr", **SMALL)
    coco = COCO(out / "annotations.json")
    assert coco.getImgIds() == list(range(1, 12))
    assert len(coco.cats) == 9
    assert len(coco.anns) > 30
    for image in coco.imgs.values():
        assert read_image(out / "images" / image["file_name"]).shape[:2] == (image["height"], image["width"])
        assert len(pypdfium2.PdfDocument(out / "pdf" / f"{image['document']}.pdf")) >= image["page"]
        assert image["page_type"]
    manifest = json.loads((out / "manifest.json").read_text())
    assert (manifest["format_version"], manifest["seed"], manifest["styles"][0]["name"]) == (1, 3, "random")


def test_keeping_the_pdfs_changes_no_page(tmp_path):
    plain, kept = (ddr.generate(tmp_path / str(pdf), 8, pdf=pdf, **SMALL) for pdf in (False, True))
    assert contents(plain / "images") == contents(kept / "images")


def test_the_stream_gives_the_pages_of_the_set(tmp_path):
    stored = read_set(ddr.generate(tmp_path / "set", 9, image_format="png", scan=0.5, **SMALL))
    for kept, streamed in zip(stored.pages, ddr.pages(9, scan=0.5, **SMALL), strict=True):
        assert [(r.label, r.box) for r in kept.regions] == [(r.label, r.box) for r in streamed.regions]
        assert np.array_equal(read_image(stored.images / kept.name), streamed.image)


def test_shards_of_the_stream_make_up_the_whole():
    shards = [page.name for index in range(3) for page in ddr.pages(20, shard=(index, 3), **SMALL)]
    assert sorted(shards) == [page.name for page in ddr.pages(20, **SMALL)]


def test_splits_and_seeds_share_no_document():
    settings = [{"split": "train"}, {"split": "val"}, {"split": "test"}, {"seed": 1}]
    pages = [page for chosen in settings for page in ddr.pages(6, styles="acl", dpi=40, **chosen)]
    assert len({page.image.tobytes() for page in pages}) == len({page.name for page in pages}) == 24


def test_an_extended_set_equals_one_made_at_once(tmp_path):
    ddr.generate(tmp_path / "grown", 7, pdf=True, **SMALL)
    grown, whole = (ddr.generate(tmp_path / name, 19, pdf=True, **SMALL) for name in ("grown", "whole"))
    assert contents(grown) == contents(whole)


def test_running_again_restores_a_lost_image(tmp_path):
    out = ddr.generate(tmp_path / "set", 12, **SMALL)
    before = contents(out)
    sorted((out / "images").iterdir())[8].unlink()
    assert contents(ddr.generate(out, 12, **SMALL)) == before


@pytest.mark.parametrize(
    ("change", "message"),
    [({"seed": 4}, r"seed \(3, not 4\)"), ({"styles": "acl"}, "styles"), ({"pages": 2}, "already holds 4")],
)
def test_other_settings_are_refused_and_change_nothing(tmp_path, change, message):
    before = contents(ddr.generate(tmp_path, 4, **SMALL))
    with pytest.raises(ddr.UserError, match=message):
        ddr.generate(tmp_path, **{"pages": 4, **SMALL, **change})
    assert contents(tmp_path) == before


def test_another_version_of_the_generator_is_refused(tmp_path):
    manifest = ddr.generate(tmp_path, 1, **SMALL) / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"generator": "', '"generator": "0'))
    with pytest.raises(ddr.UserError, match="another version"):
        ddr.generate(tmp_path, 2, **SMALL)


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (tmp_path / "annotations.json").write_text("mine")
    with pytest.raises(ddr.UserError, match="not a generated set"):
        ddr.generate(tmp_path, 1)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_second_writer_is_refused(tmp_path):
    with locked(tmp_path), pytest.raises(ddr.UserError, match="another command"):
        ddr.generate(tmp_path, 1)
