"""Writing and reading COCO files."""

from __future__ import annotations

import json
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from types import TracebackType
from typing import Any

from ddr.datasets.fields import NOTES, finite_numbers, page_size, read_json, relative_name
from ddr.datasets.pageset import PageSet
from ddr.errors import UserError
from ddr.files import replacing
from ddr.nesting import check_depth
from ddr.page import Box, Page, Region

_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode
_DETECTIONS_START = b'{"info":{"model":'


class CocoWriter:
    """Streams pages into a COCO file, which appears only when the `with` block ends without an error."""

    def __init__(self, path: Path, classes: Sequence[str], info: Mapping[str, Any]) -> None:
        self._path = Path(path)
        self._class_ids = {name: number for number, name in enumerate(classes, 1)}
        self._info = dict(info)
        self._pages = self._boxes = 0

    def __enter__(self) -> CocoWriter:
        categories = [{"id": number, "name": name} for name, number in self._class_ids.items()]
        with ExitStack() as stack:
            partial = stack.enter_context(replacing(self._path))
            self._file = stack.enter_context(partial.open("wb"))
            self._annotations = stack.enter_context(tempfile.TemporaryFile(dir=partial.parent))
            self._file.write(f'{{"info":{_encode(self._info)},\n"categories":{_encode(categories)},\n'.encode())
            self._file.write(b'"images":[')
            self._stack = stack.pop_all()
        return self

    def add(self, page: Page) -> None:
        self._pages += 1
        image = {"id": self._pages, "file_name": page.name, "width": page.width, "height": page.height}
        image |= _present(document=page.document, page=page.number, page_type=page.kind)
        self._file.write(_line(image, self._pages))
        for region in page.regions:
            self._boxes += 1
            self._annotations.write(_line(self._annotation(region), self._boxes))

    def _annotation(self, region: Region) -> dict[str, Any]:
        box = region.box
        return {
            "id": self._boxes,
            "image_id": self._pages,
            "category_id": self._class_ids[region.label],
            "bbox": [_short(value) for value in (box.x0, box.y0, box.width, box.height)],
            "area": _short(box.area),
            "iscrowd": int(region.crowd),
        } | _present(score=None if region.score is None else round(float(region.score), 6), text=region.text)

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if error is not None:
            self._stack.__exit__(kind, error, trace)
            return
        with self._stack:
            self._file.write(b'\n],\n"annotations":[')
            self._annotations.seek(0)
            shutil.copyfileobj(self._annotations, self._file)
            self._file.write(b"\n]}\n")


def _present(**values: object) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _line(entry: dict[str, Any], number: int) -> bytes:
    return (("\n" if number == 1 else ",\n") + _encode(entry)).encode()


def _short(value: float) -> float:
    rounded = round(float(value), 2)
    return int(rounded) if rounded.is_integer() else rounded


def holds_labels(path: Path) -> bool:
    """Whether `path` is a COCO file with boxes that have no score, and so may be the only copy of someone's work."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        if file.read(len(_DETECTIONS_START)) == _DETECTIONS_START:  # these can be large
            return False
    try:
        return any("score" not in entry for entry in read_json(path)["annotations"])
    except (UserError, TypeError, KeyError):
        return False


def read_coco(path: Path) -> PageSet:
    """The pages of a COCO file. Their images are not looked for."""
    return parse_coco(read_json(path), path)


def parse_coco(data: Any, path: Path) -> PageSet:
    if not isinstance(data, dict) or "images" not in data:
        raise UserError(f'{path} is not a COCO file: it has no "images" list; export the labels as COCO')
    categories, images = (_by_id(data, key, path) for key in ("categories", "images"))
    classes = {key: _class_name(entry, path) for key, entry in categories.items()}
    pages = {key: _page(entry, path) for key, entry in images.items()}
    annotations = _entries(data, "annotations", path)
    for number, entry in enumerate(annotations, 1):
        try:
            page = _referred(pages, entry, "image_id")
            page.regions.append(_region(entry, _referred(classes, entry, "category_id")))
        except ValueError as error:
            raise UserError(f"{path}: annotation {number} {error}; mend or remove it") from None
    info = _info(data.get("info"), path)
    if notes := _id_notes(annotations):
        info[NOTES] = notes
    # Roboflow lists a parent category that no box uses.
    unused_parents = {str(entry.get("supercategory")) for entry in categories.values()} - {
        *(region.label for page in pages.values() for region in page.regions),
        *(classes[key] for key, entry in categories.items() if entry.get("supercategory") != "none"),
    }
    names = [name for name in dict.fromkeys(classes.values()) if name not in unused_parents]
    return PageSet(names, list(pages.values()), info=info)


def _info(given: object, path: Path) -> dict[str, Any]:
    """The one part that is kept and written again, less the keys that would be mistaken for our own."""
    if not isinstance(given, dict):
        return {}
    check_depth([given], path)
    info: dict[str, Any] = json.loads(json.dumps(given), parse_constant=lambda _: None)  # NaN is not JSON
    info.pop(NOTES, None)
    match info.get("generated"):
        case {"seed": int(), "split": str()}:
            pass
        case _:  # such as another tool's date
            info.pop("generated", None)
    return info


def _entries(data: dict[str, Any], key: str, path: Path) -> list[dict[str, Any]]:
    entries = data.get(key)
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise UserError(f'{path}: "{key}" must be there, and be a list of objects; export the labels again as COCO')
    return entries


def _key(identifier: object) -> str:
    """Tools disagree on whether an id is 1, 1.0 or "1"."""
    return str(int(identifier) if isinstance(identifier, float) and identifier.is_integer() else identifier)


def _by_id(data: dict[str, Any], key: str, path: Path) -> dict[str, dict[str, Any]]:
    entries = {}
    for number, entry in enumerate(_entries(data, key, path), 1):
        if entry.get("id") is None:
            raise UserError(f'{path}: entry {number} of "{key}" has no id; give it one')
        if _key(entry["id"]) in entries:
            raise UserError(f'{path}: two "{key}" have the id {entry["id"]!r}; give each its own')
        entries[_key(entry["id"])] = entry
    return entries


def _class_name(entry: dict[str, Any], path: Path) -> str:
    name = entry.get("name")
    if not isinstance(name, str | int) or not str(name).strip():
        raise UserError(f"{path}: category {entry['id']!r} has no name; give it one")
    return _encodable(name)


def _encodable(name: object) -> str:
    """Spells out what UTF-8 cannot hold, such as the odd bytes of a file name in another encoding."""
    return str(name).encode(errors="backslashreplace").decode()


def _page(entry: dict[str, Any], path: Path) -> Page:
    name = entry.get("file_name")
    if not isinstance(name, str) or not relative_name(name):
        raise UserError(f"{path}: image {entry['id']!r} has no file_name; give it one")
    width, height = page_size(entry.get("width"), entry.get("height"), f"{path}: image {name!r}")
    # DocLayNet says doc_name and page_no.
    document, number = entry.get("document", entry.get("doc_name")), entry.get("page", entry.get("page_no"))
    kind = entry.get("page_type")
    return Page(
        relative_name(name),
        width,
        height,
        document=None if document is None else _encodable(document),
        number=int(_key(number)) if re.fullmatch(r"\d{1,9}", _key(number)) else None,
        kind=kind if isinstance(kind, str) else None,
    )


def _referred(table: Mapping[str, Any], entry: dict[str, Any], key: str) -> Any:
    try:
        return table[_key(entry.get(key))]
    except KeyError:
        raise ValueError(f"has the {key} {entry.get(key)!r}, which is not listed") from None


def _region(entry: dict[str, Any], label: str) -> Region:
    x, y, width, height = finite_numbers(entry.get("bbox"), 4, "bbox")
    score, text, crowd = entry.get("score"), entry.get("text"), entry.get("iscrowd")
    if crowd not in (None, 0, 1, "0", "1"):
        raise ValueError(f"has the iscrowd {crowd!r}, not 0 or 1")
    return Region(
        label,
        Box(x, y, x + width, y + height),
        None if score is None else finite_numbers([score], 1, "score")[0],
        text if isinstance(text, str) else None,
        crowd in (1, "1"),
    )


def _id_notes(annotations: list[dict[str, Any]]) -> list[str]:
    ids = Counter(_key(entry["id"]) for entry in annotations if "id" in entry)
    notes = []
    if "0" in ids:
        notes.append("an annotation has the id 0: harmless here, but pycocotools counts that box as missed")
    if repeats := ids.total() - len(ids):
        notes.append(f"{repeats} annotations repeat another's id: harmless here, but pycocotools loses those boxes")
    return notes
