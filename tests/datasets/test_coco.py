import json

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO

from ddr.datasets.coco import CocoWriter, read_coco
from ddr.datasets.read import read_set
from ddr.page import Box, Page, Region

PAGES = [
    Page(
        "é.png", 80, 90, [Region("b", Box(1, 2, 11.5, 22), 0.25, 'say "ü"'), Region("a", Box(0, 0, 5, 5), crowd=True)]
    ),
    Page("empty.png", 70, 60, [], "doc", 2, "blank"),
]


def write(path, pages):
    with CocoWriter(path, ["a", "b"], {"scheme": "x"}) as writer:
        for page in pages:
            writer.add(page)


@pytest.mark.parametrize("pages", [PAGES, []])
def test_what_is_written_reads_back(tmp_path, pages):
    write(tmp_path / "new" / "a.json", pages)
    pageset = read_coco(tmp_path / "new" / "a.json")
    assert (pageset.pages, pageset.classes, pageset.info) == (pages, ["a", "b"], {"scheme": "x"})
    coco = COCO(tmp_path / "new" / "a.json")
    assert coco.getImgIds() == coco.getAnnIds() == [1, 2][: len(pages)]


def test_numpy_numbers_are_written_plainly(tmp_path):
    write(tmp_path / "a.json", [Page("a.png", 9, 9, [Region("a", Box(*np.float32([1, 2, 3.5, 4])), np.float32(0.5))])])
    assert json.loads((tmp_path / "a.json").read_text())["annotations"][0]["bbox"] == [1, 2, 2.5, 2]


def test_a_failed_run_leaves_the_old_file_and_nothing_else(tmp_path):
    def interrupted():
        yield PAGES[0]
        raise KeyboardInterrupt

    (tmp_path / "a.json").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path / "a.json", interrupted())
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("value", ["2024-05-01", True, {"by": "a tool"}])
def test_another_tools_key_generated_does_not_pass_the_set_for_ours(tmp_path, value):
    with CocoWriter(tmp_path / "annotations.json", ["a"], {"generated": value}) as writer:
        writer.add(Page("a.png", 10, 10, [Region("a", Box(1, 1, 5, 5))]))
    Image.new("L", (20, 20)).save(tmp_path / "a.png")
    pageset = read_set(tmp_path)
    assert "generated" not in pageset.info
    assert pageset.pages[0].regions[0].box == (2, 2, 10, 10)
