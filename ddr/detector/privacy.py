"""Keeps the trainer's folders and passwords off a model's card, which goes into ONNX files and detections too."""

import os
import re
import zlib
from pathlib import Path
from typing import Any

from ddr.detector.recipe import WEIGHT_KEYS, is_url


def shareable(record: dict[str, Any]) -> dict[str, Any]:
    """A training record, and those of the models that it was fine-tuned from, with every source made `_anonymous`."""
    recipe, earlier = record.get("recipe", {}), record.get("from")
    return record | {
        "recipe": recipe | {key: _anonymous(recipe[key]) for key in WEIGHT_KEYS if recipe.get(key)},
        "styles": [_anonymous(style) for style in record.get("styles", [])],
        "from": earlier and shareable(earlier),
    }


def _anonymous(source: str) -> str:
    """A checksum stands for an absolute path's folders, so that a run can still tell two files of one name apart."""
    if is_url(source):
        return re.sub("//[^/]*@", "//", source.partition("?")[0], count=1)
    path = Path(source)
    return f"{path.name} ({zlib.crc32(os.fsencode(path)):08x})" if path.is_absolute() else source
