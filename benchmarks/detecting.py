"""Detecting on one thread, from image file to boxes, beside PicoDet as rapid-layout ships it."""

from collections.abc import Callable
from pathlib import Path

import cv2

MIN_SCORE = 0.05


def ours(images: list[str]) -> Callable[[], object]:
    from ddr.detector.predict import predict
    from ddr.detector.store import load_network
    from ddr.images import read_image

    network = load_network(device="cpu", threads=1)
    return _warmed(lambda path: predict(network, read_image(Path(path)), MIN_SCORE), images)


def picodet(images: list[str]) -> Callable[[], object]:
    from rapid_layout import RapidLayout

    model = RapidLayout(conf_thresh=MIN_SCORE, engine_cfg={"intra_op_num_threads": 1, "inter_op_num_threads": 1})
    return _warmed(lambda path: model(cv2.imread(path)), images)


def _warmed(detect: Callable[[str], object], images: list[str]) -> Callable[[], object]:
    cv2.setNumThreads(1)
    detect(images[0])

    def work() -> None:
        for path in images:
            detect(path)

    return work
