"""Sets and recipes that train in seconds."""

import json
import random

import numpy as np
from PIL import Image

import ddr
from ddr.detector.store import load_network, read_card

TINY = "[model]\ncanvas = [256, 256]\nwidths = [16, 32, 32, 32]\ndepths = [0, 1, 1]\nhead_width = 48\nedge_width = 32"
TINY_RESNET = "[model]\ncanvas = [256, 256]\ndepth = 18\npyramid_width = 32\nhead_width = 128\nproposals = 32"


def write_recipe(folder, model=TINY, **settings):
    settings = {"batch": 2, "validation_pages": 0, "learning_rate": 0.005} | settings
    path = folder / "tiny.toml"
    path.write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items()) + model)
    return path


def write_set(folder, count, seed, classes=("figure", "table"), info=None):
    """Pages of grey blocks (the first class) and striped ones (the second). Every tenth page is blank."""
    rng = random.Random(seed)
    (folder / "images").mkdir(parents=True)
    images, annotations = [], []
    for n in range(1, count + 1):
        grey = np.full((256, 240), 255, np.uint8)
        for top in (10, 90, 170) if n % 10 else ():
            x, y, kind = rng.randint(10, 90), top + rng.randint(0, 10), rng.randrange(2)
            width, height = rng.randint(60, 140), 6 * rng.randint(5, 9) + 1
            grey[y : y + height : 6 if kind else 1, x : x + width] = 0 if kind else 110
            box = {"bbox": [x, y, width, height], "category_id": kind + 1}
            annotations.append({"id": len(annotations) + 1, "image_id": n, **box})
        Image.fromarray(grey).save(folder / "images" / f"{n}.png")
        images.append({"id": n, "file_name": f"{n}.png", "width": 240, "height": 256})
    categories = [{"id": n, "name": name} for n, name in enumerate(classes, 1)]
    coco = {"info": info or {}, "images": images, "annotations": annotations, "categories": categories}
    (folder / "annotations.json").write_text(json.dumps(coco))
    return folder


def exported_alike(model, pages, folder):
    """Exports `model`, and checks that the file finds the same on an upright, a wide and a blank page."""
    exported = ddr.export_model(model, folder / "model.onnx")
    assert read_card(exported) == read_card(model)
    grey = np.asarray(Image.open(pages / "images" / "1.png"))
    ours, theirs = (load_network(each, "cpu", 1) for each in (model, exported))
    for page in (grey, grey[:100], np.full_like(grey, 255)):
        for expected, got in zip(ours.candidates(page), theirs.candidates(page), strict=True):
            np.testing.assert_allclose(got, expected, atol=0.02)
    return exported
