import json
import re
import shutil

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

import ddr
from commands import contents
from ddr.cli.main import app
from ddr.datasets.export import FORMATS
from ddr.datasets.export.splits import distinct_stems, share_out
from ddr.datasets.read import read_set
from ddr.files import locked
from ddr.labels import load_scheme


def foreign(folder, names, label="Photo"):
    """A COCO set in which the nth image is n + 20 wide and has the grey level n."""
    for number, name in enumerate(names):
        path = folder / "images" / name.replace("../", "")
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (number + 20, 30), number).save(path)
    data = {
        "images": [{"id": n, "file_name": name, "width": n + 20, "height": 30} for n, name in enumerate(names)],
        "annotations": [{"image_id": n, "category_id": 1, "bbox": [-2, 3, 10, 10]} for n in range(len(names))],
        "categories": [{"id": 1, "name": label}],
    }
    (folder / "annotations.json").write_text(json.dumps(data))
    return folder


@pytest.mark.parametrize("to", FORMATS)
def test_an_export_repeats_exactly(export, to):
    assert contents(export(to, name="one", shares=(2, 1))) == contents(export(to, name="two", shares=(2, 1)))


def test_the_command_splits_by_document(generated, tmp_path):
    run = CliRunner().invoke(app, ["export", str(generated), str(tmp_path), "--to", "coco", "--shares", "80,10,10"])
    assert "train 4, val 4, test 4" in run.output
    documents = [{page.document for page in read_set(tmp_path / split).pages} for split in ("train", "val", "test")]
    assert [len(names) for names in documents] == [1, 1, 1] and len(set.union(*documents)) == 3


def test_shares_are_met_in_pages():
    lengths = {f"document {n}": 1 + n % 9 for n in range(200)}
    chosen = share_out(lengths, (7, 3, 0), 0)
    assert abs(sum(lengths[name] for name in chosen if chosen[name] == "val") - 0.3 * sum(lengths.values())) < 9
    assert "test" not in chosen.values() and chosen != share_out(lengths, (7, 3, 0), 1)


def test_relabelling_from_roles_or_from_records_equals_generating(export, tmp_path):
    def made(name, **settings):
        return ddr.generate(tmp_path / name, 2, styles="acl", dpi=40, **settings)

    wanted, bare = read_set(made("wanted", labels="ddr")), made("bare", labels="cs150")
    for source in (made("roles"), made("records", labels="cs150", text=True)):
        found = read_set(export("coco", source, f"{source.name}-out", labels="ddr") / "train")
        assert (found.pages, found.classes) == (wanted.pages, load_scheme("ddr").classes)
    with pytest.raises(ddr.UserError, match="cannot be relabelled"):
        export("coco", bare, labels="ddr")


@pytest.mark.parametrize("to", ["coco", "yolo", "voc"])
def test_awkward_names_stay_apart_and_inside(export, tmp_path, to):
    names = ["a/1.png", "b/1.png", "a_1.png", "A/1.bmp", "../../up.png", "x.y <z>.png"]
    source = foreign(tmp_path / "deep" / "set", names, "a <b> & c: no")
    before = contents(tmp_path)
    out = export(to, source, "deep/out")
    assert {path: data for path, data in contents(tmp_path).items() if not path.startswith("deep/out/")} == before
    read = read_set(out / "train" if to == "coco" else out)
    levels = sorted((page.width - 20, Image.open(read.images / page.name).getpixel((0, 0))) for page in read.pages)
    assert levels == [(n, n) for n in range(len(names))] and read.classes == ["a <b> & c: no"]


def test_stems_differ():
    assert distinct_stems(["a.png", "a.jpg", "a-2.png", "A.gif", "..png"]) == ["a", "a-2", "a-2-2", "A-3", "page"]


def test_a_foreign_set_keeps_its_splits_and_turned_images_are_saved_upright(export, tmp_path):
    source = foreign(tmp_path / "set", ["valid/a.jpg", "train/a.png"])
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("L", (30, 20)).save(source / "images/valid/a.jpg", exif=exif)
    out = export("yolo", source)
    assert Image.open(out / "images/val/valid_a.png").size == (20, 30)
    assert np.allclose(np.loadtxt(out / "labels/val/valid_a.txt"), [0, 4 / 20, 8 / 30, 8 / 20, 10 / 30], atol=1e-6)
    assert (out / "images/train/train_a.png").exists()


@pytest.mark.parametrize(
    ("to", "options", "message"),
    [
        ("yolov8", {}, "did you mean 'yolo'"),
        ("pix2struct", {}, "ddr generate --text"),
        ("coco", {"mask": True}, "is for pix2struct"),
        ("coco", {"model": "model"}, "chargrids of PDFs"),
        ("coco", {"shares": (1, -1)}, "cannot split"),
        ("coco", {"shares": (1, float("nan"))}, "cannot split"),
        ("coco", {"shares": (1, 1)}, "need as many documents"),
        ("coco", {"labels": "ddr"}, "cannot be relabelled"),
    ],
)
def test_mistakes_write_nothing(export, tmp_path, to, options, message):
    with pytest.raises(ddr.UserError, match=message):
        export(to, foreign(tmp_path / "set", ["a.png"]), **options)
    assert not (tmp_path / "out").exists()


def test_a_failure_half_way_leaves_nothing(export, generated, tmp_path):
    source = shutil.copytree(generated, tmp_path / "set")
    max((source / "text").iterdir()).write_text("{")
    with pytest.raises(ddr.UserError, match="not valid JSON"):
        export("instructdoc", source)
    assert not (tmp_path / "out").exists()


def test_a_folder_in_use_is_refused_and_what_a_kill_left_is_cleared(export, tmp_path):
    (tmp_path / "out/.export.partial/old").mkdir(parents=True)
    with locked(tmp_path / "out"), pytest.raises(ddr.UserError, match="another command"):
        export("voc")
    before = contents(export("voc"))
    assert not list(tmp_path.rglob("old"))
    with pytest.raises(ddr.UserError, match="holds a finished export"):
        export("yolo")
    assert contents(tmp_path / "out") == before


@pytest.mark.parametrize("to", FORMATS)
def test_no_name_in_a_label_file_leads_outside(export, generated, tmp_path, to):
    source = shutil.copytree(generated, tmp_path / "a/b/set", ignore=shutil.ignore_patterns("pdf"))
    data = json.loads((source / "annotations.json").read_text())
    data["images"] = data["images"][:4]
    data["annotations"] = [box for box in data["annotations"] if box["image_id"] <= 4]
    for image, start in zip(data["images"], ["../../", "/", "..\\..\\", f"{tmp_path}/"], strict=True):
        image.update(file_name=start + image["file_name"], document=f"../../{image['document']}")
    for category in data["categories"]:
        category["name"] = f"../../{category['name']}"
    data["info"]["split"] = "../../train"
    (source / "annotations.json").write_text(json.dumps(data))
    before = contents(tmp_path)
    export(to, source, "a/b/out")
    assert {path: data for path, data in contents(tmp_path).items() if not path.startswith("a/b/out/")} == before


def test_the_pages_of_a_labelled_pdf_stay_inside_the_cache(export, generated, tmp_path, monkeypatch):
    monkeypatch.setenv("DDR_CACHE", str(tmp_path / "cache"))
    source = foreign(tmp_path / "set", ["a.png"])
    shutil.copy(min((generated / "pdf").iterdir()), source / "images/a.pdf")
    labels = source / "annotations.json"
    labels.write_text(labels.read_text().replace('"a.png"', '"../../../a.pdf", "page": 1, "document": "../../../b"'))
    before = contents(tmp_path)
    export("coco", source)
    (cached,) = (path for path in contents(tmp_path).keys() - before.keys() if not path.startswith("out/"))
    assert re.fullmatch(r"cache/pages/\w+/a_p01.png", cached)


@pytest.mark.parametrize("to", ["coco", "imagefolder"])
def test_values_that_json_cannot_hold_do_not_stop_an_export(export, tmp_path, to):
    labels = foreign(tmp_path / "set", ["a.png"], "caf\udce9") / "annotations.json"
    data = json.loads(labels.read_text()) | {"info": {"year": float("nan")}}
    data["images"][0] |= {"document": "caf\udce9", "page": 10**30}
    labels.write_text(json.dumps(data))
    assert json.loads((export(to, labels) / "manifest.json").read_text())["classes"] == ["caf\\udce9"]
