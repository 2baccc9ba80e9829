import json

import pytest

import ddr
from commands import contents
from ddr.datasets.records import encode_record

SMALL = {"dpi": 30, "seed": 3, "styles": "acl", "scan": 0.5}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return ddr.generate(tmp_path_factory.mktemp("set"), 12, text=True, labels="cs150", **SMALL)


def test_extending_and_mending_give_the_same_bytes(whole, tmp_path):
    for pages in (2, 12):
        ddr.generate(tmp_path, pages, text=True, labels="cs150", **SMALL)
    assert contents(tmp_path) == contents(whole)
    max((tmp_path / "text").iterdir()).unlink()
    assert contents(ddr.generate(tmp_path, 12, text=True, labels="cs150", **SMALL)) == contents(whole)


def test_records_change_no_image_and_cannot_be_added_half_way(whole, tmp_path):
    assert contents(ddr.generate(tmp_path, 2, labels="cs150", **SMALL), "*.jpg").items() < contents(whole).items()
    assert not (tmp_path / "text").exists() and next(ddr.pages(1, **SMALL)).text is None
    with pytest.raises(ddr.UserError, match="setting of text"):
        ddr.generate(tmp_path, 12, text=True, labels="cs150", **SMALL)


def test_the_stream_and_the_reader_give_what_is_on_disk_whatever_the_labels(whole):
    for page in ddr.pages(12, text=True, **SMALL):
        path = whole / "text" / f"{page.document}.json"
        assert encode_record(page.record) == path.read_bytes()
        assert json.loads(encode_record(ddr.read_record(path))) == json.loads(path.read_bytes())
        assert [(r.role, r.box) for r in page.text.regions] == [(r.label, r.box) for r in page.regions]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data.update(format_version=2), "format version 1"),
        (lambda data: data.pop("pages"), "damaged"),
        (lambda data: data["pages"][0]["regions"][0].update(continues=10**6), "damaged"),
        (lambda data: data["pages"][0]["regions"][0].update(text="x"), "damaged"),
        (lambda data: data["pages"][0]["regions"][0].update(char_boxes={"a": 1}), "damaged"),
    ],
)
def test_a_damaged_record_is_refused(whole, tmp_path, damage, message):
    data = json.loads(min((whole / "text").iterdir()).read_bytes())
    damage(data)
    (tmp_path / "bad.json").write_text(json.dumps(data))
    with pytest.raises(ddr.UserError, match=message):
        ddr.read_record(tmp_path / "bad.json")
