"""Finding and loading models. An ONNX model runs without torch, so torch is imported only for a model folder."""

from __future__ import annotations

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from ddr.detector.preprocess import fit, pasted, resized
from ddr.detector.recipe import SHAPES, Shape
from ddr.errors import UserError
from ddr.files import data_folder

if TYPE_CHECKING:
    from ddr.page import Pixels

FORMATS = {"compact": 1, "torchvision": 2, "detectron2": 2}
"""By engine. A reader of format 1 knows only the compact one, and tells its user to update."""
CARD = "model.json"
WEIGHTS = "model.safetensors"
EXPORTED = "model.onnx"
"""Optional in a model folder. On a CPU it runs in place of the weights, which is quicker and needs no torch."""
_ONNX_METADATA_FIELD = 14

Floats = NDArray[np.float32]
Runner = Callable[["Pixels"], tuple[Floats, Floats]]
"""From one canvas to its boxes [N, 4] and class scores [N, classes]."""


@dataclass(frozen=True)
class Network:
    """A trained detector, ready to run."""

    classes: list[str]
    canvas: tuple[int, int]
    run: Runner
    on_gpu: bool = False

    def candidates(self, grey: Pixels) -> tuple[Floats, Floats]:
        """Boxes [N, 4] as x0, y0, x1, y1 in the pixels of `grey`, and their scores [N, classes], best box first."""
        height, width = grey.shape
        canvas, page = fit(width, height, self.canvas)
        boxes, scores = self.run(pasted(resized(grey, page), canvas))
        size = np.array([width, height] * 2, np.float32)
        boxes = np.clip(boxes * size / np.array(page * 2, np.float32), 0, size)
        on_page = (boxes[:, 2:] > boxes[:, :2]).all(axis=1)
        return boxes[on_page], scores[on_page]


def locate(model: Path | None) -> Path:
    """The folder or ONNX file of a model; None, or the name `shipped`, means the one in the package."""
    if model is None or (str(model) == "shipped" and not Path(model).exists()):
        shipped = data_folder("recipes") / "model"
        if not (shipped / CARD).is_file():
            raise UserError(f"{shipped} holds no shipped model; train one with `ddr train` and pass it with --model")
        return shipped
    model = Path(model)
    if not model.exists():
        raise UserError(f"{model} does not exist; give a folder written by `ddr train`, or an exported .onnx file")
    if not is_onnx(model) and not (model / CARD).is_file():
        raise UserError(f"{model} is not a model: it holds no {CARD}; give a folder written by `ddr train`")
    return model


def is_onnx(model: Path) -> bool:
    return model.suffix.lower() == ".onnx" and model.is_file()


def read_card(model: Path | None) -> dict[str, Any]:
    """What `model.json` says: classes, architecture, preprocessing and training."""
    path = locate(model)
    if is_onnx(path):
        return _parse_card(_onnx_metadata(path).get(CARD.encode(), b""), path)
    return _parse_card((path / CARD).read_bytes(), path / CARD)


def shape_of(card: dict[str, Any]) -> Shape:
    return SHAPES[card.get("engine", "compact")](**card["architecture"])


def load_network(model: Path | None = None, device: str | None = None, threads: int | None = None) -> Network:
    path = locate(model)
    if is_onnx(path):
        return _onnx_network(_onnx_session(path, device, threads), path)
    if (path / EXPORTED).is_file() and (device == "cpu" or (device is None and not _has_nvidia_driver())):
        session = _onnx_session(path / EXPORTED, device, threads)
        if _session_card(session, path / EXPORTED) == read_card(path):  # or else training has gone on since
            return _onnx_network(session, path / EXPORTED)

    from ddr.detector import runtime, weights

    return runtime.as_network(weights.load_model(path), runtime.choose_device(device), threads)


def _has_nvidia_driver() -> bool:
    """Asking torch whether there is a GPU would take longer than detecting a paper."""
    return shutil.which("nvidia-smi") is not None


def _onnx_network(session: Any, path: Path) -> Network:
    def run(canvas: Pixels) -> tuple[Floats, Floats]:
        boxes, scores = session.run(None, {"page": canvas})
        return boxes, scores

    card = _session_card(session, path)
    return Network(card["classes"], shape_of(card).canvas, run)


def _parse_card(text: str | bytes, path: Path) -> dict[str, Any]:
    try:
        card: dict[str, Any] = json.loads(text)
        if card["format"] not in FORMATS.values():
            newest = max(FORMATS.values())
            raise UserError(f"{path} has model format {card['format']!r}, and this ddr reads 1 to {newest}; update ddr")
        shape_of(card)
        if not card["classes"] or not isinstance(card["training"]["generated"], list):
            raise ValueError
    except (ValueError, KeyError, TypeError, ValidationError):
        raise UserError(f"{path} does not describe a ddr model; copy, train or export the model again") from None
    return card


def _session_card(session: Any, path: Path) -> dict[str, Any]:
    return _parse_card(session.get_modelmeta().custom_metadata_map.get(CARD, ""), path)


def _onnx_metadata(path: Path) -> dict[bytes, bytes]:
    """Read as a bare protocol buffer: importing onnx, or starting a session, takes ten times as long."""
    from google.protobuf import empty_pb2, message, unknown_fields

    def values(encoded: bytes, *numbers: int) -> list[bytes]:
        fields = unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(encoded))
        return [field.data for field in fields if field.field_number in numbers]

    try:
        pairs = [values(entry, 1, 2) for entry in values(path.read_bytes(), _ONNX_METADATA_FIELD)]
    except (message.DecodeError, TypeError):
        raise UserError(f"{path} is not a readable ONNX model; export it again") from None
    return {pair[0]: pair[-1] for pair in pairs if pair}


def _onnx_session(path: Path, device: str | None, threads: int | None) -> Any:
    if device not in (None, "cpu"):
        raise UserError(f"{path} is an ONNX model, which ddr runs on the CPU; drop --device or use the model's folder")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or 0
    # Threads that spin between operators double the CPU time, and starve the rest of the work on a busy machine.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise UserError(f"{path} is not a readable ONNX model ({error}); export it again") from None
