"""Scoring beside pycocotools, each from the same two COCO files to per-class AP."""

import random
from collections.abc import Callable
from pathlib import Path

from ddr.datasets.coco import CocoWriter, read_coco
from ddr.metrics.score import score
from ddr.page import ROLES, Box, Page, Region

LABELS_A_PAGE = 16


def write_files(truth_file: Path, found_file: Path, pages: int, rng: random.Random) -> None:
    def guess(region: Region) -> Region:
        label = region.label if rng.random() < 0.9 else rng.choice(ROLES)
        return Region(label, Box(*(edge + rng.uniform(-5, 5) for edge in region.box)), rng.random())

    slots = [Box(x, y, x + 330, y + rng.randint(20, 110)) for x in (80, 440) for y in range(70, 1000, 120)]
    with CocoWriter(truth_file, ROLES, {}) as truth, CocoWriter(found_file, ROLES, {}) as found:
        for number in range(pages):
            labels = [Region(rng.choice((*ROLES, *["body-text"] * 10)), box) for box in slots[:LABELS_A_PAGE]]
            truth.add(Page(f"{number}.png", 850, 1100, labels))
            found.add(Page(f"{number}.png", 850, 1100, [guess(r) for r in labels for _ in range(rng.randrange(4))]))


def files(truth: str, found: str, pages: int) -> Callable[[], object]:
    return lambda: write_files(Path(truth), Path(found), pages, random.Random(0))


def ours(truth: str, found: str) -> Callable[[], object]:
    return lambda: score(read_coco(Path(truth)).pages, read_coco(Path(found)).pages, ROLES)


def pycocotools(truth: str, found: str) -> Callable[[], object]:
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval

    def work() -> None:
        run = COCOeval(COCO(truth), COCO(found), "bbox")
        # One size range and one cap, not the default four and three, so that both do the same work.
        run.params.areaRng, run.params.maxDets = [[0, 1e10]], [100]
        run.evaluate()
        run.accumulate()

    return work
