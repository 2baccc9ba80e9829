import json
import shutil
import tracemalloc

import pytest

import ddr
from commands import contents
from ddr.datasets.coco import CocoWriter, read_coco
from ddr.datasets.export.sets import SetReader
from ddr.datasets.shelf import indexed
from ddr.page import Box, Page, Region


def write_labels(folder, boxes):
    """`boxes` gives their number on each page of each document."""
    with CocoWriter(folder / "annotations.json", ["title"], {"generated": {"seed": 0, "split": "train"}}) as writer:
        for document, counts in enumerate(boxes):
            for number, count in enumerate(counts, 1):
                name, regions = f"val--1-{document:06d}", [Region("title", Box(0, n, 9, 20)) for n in range(count)]
                writer.add(Page(f"{name}_p{number:02d}.png", 30, 40, regions, name, number))
    return folder / "annotations.json"


@pytest.mark.parametrize("boxes", [[], [[0]], [[0, 0], [2, 0, 1], [0], [0], [1] * 120, [0]]])
def test_the_index_gives_the_pages_of_the_general_reader(tmp_path, boxes):
    shelf, pages = indexed(labels := write_labels(tmp_path, boxes)), read_coco(labels).pages
    assert shelf.lengths == list(map(len, boxes))
    assert [page for place in range(len(boxes)) for page in shelf.pages(place)] == pages
    assert [name for place in range(len(boxes)) for name in shelf.images(place)] == [page.name for page in pages]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"id":1,"image_id":1', '"id":1,"image_id":3'),
        ('"id":3,"image_id":3', '"id":3,"image_id":4'),
        ("_p02.png", "_p01.png"),
        ("val--1-000001", "VAL--1-000000"),
        ("\n]}\n", ""),
        ("\n", "\r\n"),
    ],
)
def test_a_file_that_was_edited_or_cut_is_left_to_the_general_reader(tmp_path, old, new):
    labels = write_labels(tmp_path, [[1, 1], [1]])
    labels.write_bytes(labels.read_bytes().replace(old.encode(), new.encode()))
    assert indexed(labels) is None


def test_labels_that_change_while_they_are_read_are_refused(tmp_path):
    shelf = indexed(write_labels(tmp_path, [[1]]))
    write_labels(tmp_path, [[2]])
    with pytest.raises(ddr.UserError, match="changed while"):
        shelf.pages(0)


def test_an_export_is_the_same_by_either_reader(tmp_path, cheap):
    sets = [cheap(tmp_path / "set", 14, text=True), shutil.copytree(tmp_path / "set", tmp_path / "reformatted")]
    labels = sets[1] / "annotations.json"
    labels.write_text(json.dumps(json.loads(labels.read_text())))
    for folder in sets:
        ddr.export(folder, f"{folder}-out", "imagefolder", shares=[2, 1], labels="publaynet")
    assert contents(tmp_path / "set-out") == contents(tmp_path / "reformatted-out")


def test_an_export_does_not_hold_a_generated_sets_boxes(tmp_path):
    labels = write_labels(tmp_path, [[20] * 5] * 100)
    (tmp_path / "images").mkdir()
    for page in read_coco(labels).pages:
        (tmp_path / "images" / page.name).touch()
    tracemalloc.start()
    SetReader(tmp_path, None, None).splits([9, 1], 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < labels.stat().st_size / 4
