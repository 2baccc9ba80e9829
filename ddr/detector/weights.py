"""Reading and writing weights, always as safetensors: nothing here runs a pickle."""

import json
import re
import tempfile
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from ddr.detector.engines import Model, build
from ddr.detector.preprocess import MAX_STRETCH
from ddr.detector.recipe import HUB, Recipe, is_url
from ddr.detector.resnet import ResNetDetector
from ddr.detector.store import CARD, FORMATS, WEIGHTS, is_onnx, read_card, shape_of
from ddr.errors import UserError
from ddr.files import write_whole

_PER_CLASS = re.compile(r"\.(classes|cls_score)\.")
"""Tensors with a row for each class, and perhaps a last one for the background."""


def write_tensors(path: Path, tensors: dict[str, Tensor], notes: dict[str, Any]) -> None:
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    write_whole(path, save(plain, {"ddr": json.dumps(notes)}))


def read_tensors(path: Path, source: str | None = None) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """Tensors by name, and the notes written with them."""
    try:
        with safe_open(path, "pt") as file:
            names = file.keys()
            return {name: file.get_tensor(name) for name in names}, json.loads((file.metadata() or {}).get("ddr", "{}"))
    except (SafetensorError, OSError) as error:
        raise UserError(f"{source or path} is not a readable safetensors file ({error}); replace it") from None


def save_model(folder: Path, model: Model, training: dict[str, Any]) -> None:
    """Writes a model folder. Matrices are stored as float16, which halves the file."""
    tensors = {name: tensor.half() if tensor.ndim > 1 else tensor for name, tensor in model.state_dict().items()}
    write_tensors(folder / WEIGHTS, tensors, {"classes": model.classes})
    card = {
        "format": FORMATS[model.shape.engine],
        "engine": model.shape.engine,
        "classes": model.classes,
        "scheme": training["scheme"],
        "architecture": model.shape.model_dump(),
        "preprocessing": {
            "input": "uint8, the darkest channel, resized by area and padded with white to the right and below",
            "canvas": model.shape.canvas,
            "wide_pages": "use the canvas with its sides swapped",
            "max_stretch": MAX_STRETCH,
        },
        "training": training,
    }
    write_whole(folder / CARD, json.dumps(card, indent=2) + "\n")


def load_model(folder: Path) -> Model:
    if is_onnx(folder):
        raise UserError(f"{folder} is an exported model, which can only detect; give the model's folder")
    card = read_card(folder)
    model = build(shape_of(card), card["classes"])
    try:
        model.load_state_dict(read_tensors(folder / WEIGHTS)[0])
    except RuntimeError:
        raise UserError(f"{folder / WEIGHTS} does not match {CARD}; copy both from the same model") from None
    return model


def load_start(model: Model, recipe: Recipe) -> None:
    """Gives `model` the weights that the recipe starts from, if any."""
    if recipe.weights:
        start_from(model, recipe.weights)
    elif isinstance(model, ResNetDetector) and (source := recipe.backbone_source()):
        given = _fetch(source)[0]
        for name, own in model.imagenet_state().items():
            if name not in given or given[name].shape != own.shape:
                raise UserError(
                    f"{source} does not fit a ResNet-{model.shape.depth} at {name}; set backbone_weights to such a "
                    "network from timm or torchvision, or change model.depth"
                )
            own.copy_(given[name])


def start_from(model: Model, source: str) -> None:
    """Loads a path or URL into `model`. Classes are matched by name, and a new one keeps its random start."""
    given, notes = _fetch(source)
    known = notes.get("classes", [])
    state = model.state_dict()
    for name, own in state.items():
        per_class = _PER_CLASS.search(name)
        expected = (len(own) - len(model.classes) + len(known), *own.shape[1:]) if per_class else own.shape
        if per_class and not known:
            continue
        if name not in given or given[name].shape != expected:
            raise UserError(f"{source} does not fit this architecture at {name}; use the [model] it was trained with")
        if not per_class:
            own.copy_(given[name])
            continue
        own[len(model.classes) :] = given[name][len(known) :]
        for row, label in enumerate(model.classes):
            if label in known:
                own[row] = given[name][known.index(label)]


def _fetch(source: str) -> tuple[dict[str, Tensor], dict[str, Any]]:
    if not is_url(source):
        return read_tensors(Path(source))
    if source.startswith(HUB):
        return read_tensors(_from_hub(source), source)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / WEIGHTS
        try:
            torch.hub.download_url_to_file(source, str(path), progress=False)
        except (OSError, ValueError) as error:
            raise UserError(f"{source} could not be downloaded ({error}); check it, or name a local file") from None
        tensors, notes = read_tensors(path, source)
        return {name: tensor.clone() for name, tensor in tensors.items()}, notes


def _from_hub(source: str) -> Path:
    """The repository's weights, in the hub's own cache."""
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(source.removeprefix(HUB), WEIGHTS))
    except Exception as error:  # the hub's errors and its HTTP client's share no narrower base
        cause = str(error).strip().partition("\n")[0]
        raise UserError(
            f"{source} could not be downloaded ({cause}); check it, or fetch its {WEIGHTS} elsewhere and name that "
            "file in the recipe"
        ) from None
