import numpy as np
import pytest

from ddr.detector.cleanup import DOUBT, Candidate, clean_up
from ddr.detector.order import reading_order
from ddr.detector.predict import predict
from ddr.page import ROLES, Box, Region

CLASSES = ["body-text", "caption", "figure"]
UPPER, LOWER, BOTH = Box(100, 100, 400, 200), Box(100, 210, 400, 300), Box(100, 100, 400, 300)


class Guesser:
    """Proposes `UPPER` a little off, and a box on bare paper."""

    classes = CLASSES

    def candidates(self, grey):
        boxes = np.array([UPPER.shifted(3, -2), (500, 500, 600, 600)], np.float32) * max(grey.shape) / 1100
        return boxes, np.array([[0.9, 0.1, 0], [0, 0, 0.9]], np.float32)


def sure(*rows):
    regions = clean_up([Candidate(box, np.array(scores, np.float32)) for box, *scores in rows], CLASSES)
    return [(region.label, region.box) for region in regions if region.score > DOUBT]


@pytest.mark.parametrize("scale", [1, 3])
def test_boxes_land_on_the_ink_at_any_resolution(scale):
    pixels = np.full((1100 * scale, 850 * scale, 3), 255, np.uint8)
    pixels[100 * scale : 200 * scale, 100 * scale : 400 * scale] = 255, 255, 0
    [region] = predict(Guesser(), pixels, 0.5)
    assert (region.label, region.box) == ("body-text", pytest.approx(UPPER.scaled(scale, scale)))
    assert [region.label for region in predict(Guesser(), pixels, 0.01)] == ["body-text", "caption"]


@pytest.mark.parametrize("shape", [(1100, 850), (1, 1), (3, 5000)])
@pytest.mark.parametrize("tone", [255, 180, 0])
def test_a_blank_page_has_no_regions(shape, tone):
    assert predict(Guesser(), np.full(shape, tone, np.uint8), 0.05) == []


def test_one_region_has_one_class():
    assert sure((UPPER, 0.7, 0, 0), (UPPER.grown(1), 0, 0.8, 0)) == [("caption", UPPER.grown(1))]


def test_a_box_that_merely_encloses_others_loses():
    assert sure((BOTH, 0.95, 0, 0), (UPPER, 0.9, 0, 0), (LOWER, 0, 0.9, 0)) == [
        ("body-text", UPPER),
        ("caption", LOWER),
    ]


def test_a_figure_keeps_its_panels_and_a_paragraph_its_fragments():
    assert sure((BOTH, 0, 0, 0.95), (UPPER, 0, 0, 0.9), (LOWER, 0, 0, 0.9)) == [("figure", BOTH)]
    assert sure((BOTH, 0.95, 0, 0), (UPPER, 0.6, 0, 0), (LOWER, 0.6, 0, 0)) == [("body-text", BOTH)]


def test_columns_are_read_one_after_the_other():
    boxes = [
        ("page-header", 700, 20, 750, 30),
        ("title", 100, 50, 750, 80),
        ("body-text", 100, 100, 400, 300),
        ("body-text", 100, 320, 400, 600),
        ("body-text", 450, 100, 750, 300),
        ("body-text", 450, 320, 750, 600),
        ("figure", 100, 620, 750, 900),
        ("page-footer", 100, 1000, 120, 1010),
    ]
    regions = [Region(label, Box(*corners), 0.9) for label, *corners in boxes]
    assert reading_order(regions[::-1]) == regions


class OneTable:
    def __init__(self, classes, bottom):
        self.classes, self.bottom = classes, bottom

    def candidates(self, grey):
        scores = [[0.9 * (name == "table") for name in self.classes]]
        return np.array([(100, 100, 500, self.bottom)], np.float32), np.array(scores, np.float32)


@pytest.mark.parametrize(
    ("gap", "titled", "classes", "tops"),
    [(20, False, ROLES, [100, 220]), (3, False, ROLES, [100]), (20, True, ROLES, [100]), (20, False, ["table"], [100])],
)
def test_stacked_tables_are_parted_where_only_white_lies_between_their_rules(gap, titled, classes, tops):
    pixels = np.full((1100, 850), 255, np.uint8)
    for top in (100, 200 + gap):
        pixels[top + 20, 100:500] = pixels[top : top + 100, 180] = 0
    if titled:
        pixels[206:214, 250:350:2] = 0
    found = predict(OneTable(classes, 300 + gap), pixels, 0.5)
    assert [region.box.y0 for region in found] == tops
