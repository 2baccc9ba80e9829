"""Reading a labelled set, whatever its format."""

from pathlib import Path
from typing import Literal

from ddr.datasets.coco import parse_coco
from ddr.datasets.fields import add_note, read_json, some
from ddr.datasets.frames import fit_to_images
from ddr.datasets.locate import locate_images, missing_images, visible
from ddr.datasets.pageset import PageSet
from ddr.datasets.pdffigures import is_pdffigures, parse_pdffigures
from ddr.datasets.sources import SOURCE_SUFFIXES
from ddr.datasets.voc import read_voc
from ddr.datasets.yolo import class_file, read_yolo
from ddr.errors import UserError

Missing = Literal["refuse", "skip", "keep"]

_USUAL_NAMES = ("annotations.json", "_annotations.coco.json", "result.json")
_NOT_LABELS = ("map.json", "manifest.json", "notes.json", "model.json")


def read_set(path: str | Path, *, missing: Missing = "refuse", password: str | None = None) -> PageSet:
    """A COCO, YOLO, VOC or pdffigures set, by its folder or its label file.

    Each page is the image `images / page.name`, and its boxes are in the frame that `read_image` gives.
    `missing` says what becomes of labelled pages whose image is not there. `password` opens PDFs.
    """
    pageset = read_labels(path)
    is_detections = "min_score" in pageset.info
    if not is_detections and (absent := missing_images(pageset)):
        problem = f"{path}: {len(absent):,} labelled files are not in {pageset.images}: {some(absent)}"
        if missing == "refuse" or (missing == "skip" and {page.name for page in pageset.pages} == set(absent)):
            raise UserError(
                f"{problem}; put them there or remove their labels "
                "(ddr check --all lists them, and ddr eval --skip-missing leaves them out)"
            )
        if missing == "skip":
            gone = set(absent)
            pageset.pages = [page for page in pageset.pages if page.name not in gone]
            add_note(pageset, f"left out {len(absent):,} labelled files that are missing: {some(absent)}")
        else:
            add_note(pageset, f"{len(absent):,} labelled files are missing: {some(absent)}")
    if not is_detections and "generated" not in pageset.info:
        fit_to_images(pageset, password)
    return pageset


def read_labels(path: str | Path) -> PageSet:
    """The labels just as they are written, whether or not the images bear them out."""
    source = find_labels(path)
    suffix = source.suffix.lower()
    if source.is_dir():
        names, xml = class_file(source), _files(source, "**/*.xml")
        # VOC sets often carry a classes.txt too.
        return read_voc(xml, source) if xml and not (names and names.suffix == ".yaml") else read_yolo(source)
    if suffix in (".yaml", ".yml", ".txt", ".names"):
        return read_yolo(source)
    if suffix == ".xml":
        return read_voc([source], source.parent)
    data = read_json(source)
    pageset = parse_pdffigures(data, source) if is_pdffigures(data) else parse_coco(data, source)
    locate_images(pageset, source.parent, source.stem)
    return pageset


def find_labels(path: str | Path) -> Path:
    """The label file of a set, or its folder where the labels are a file to a page."""
    path = Path(path)
    if not path.exists():
        raise UserError(f"{path} does not exist; name a set's folder or its label file")
    if not path.is_dir():
        if path.suffix.lower() in SOURCE_SUFFIXES:
            raise UserError(f"{path} is a document, not a labelled set; to find its regions, use ddr detect")
        return path
    for name in _USUAL_NAMES:
        if (path / name).is_file():
            return path / name
    files = [file for pattern in ("*.json", "annotations/*.json", "COCO/*.json") for file in _files(path, pattern)]
    files = [file for file in files if file.name not in _NOT_LABELS] + _files(path, "*/_annotations.coco.json")
    names = class_file(path)
    if (names and (names.parent == path or not files)) or _files(path, "**/*.xml"):
        return path
    if len(files) > 1:
        raise UserError(f"{path} holds several label files; name the one you mean: {some([str(f) for f in files])}")
    if not files:
        raise UserError(f"{path} holds no labels; {_what_was_meant(path)}")
    return files[0]


def _what_was_meant(folder: Path) -> str:
    if (folder / "model.json").is_file():
        return "it is a model, which goes after --model or --from"
    nearby = [file for name in _USUAL_NAMES for file in (folder.parent / name, *visible(folder, f"*/{name}"))]
    if sets := [str(file.parent) for file in nearby if file.is_file()]:
        return f"did you mean {'one of ' * (len(sets) > 1)}{some(sets)}?"
    return (
        "a set needs annotations.json (COCO or pdffigures), data.yaml or classes.txt (YOLO), or XML files "
        "(Pascal VOC). For unlabelled pages, use ddr detect or ddr style fit"
    )


def _files(folder: Path, pattern: str) -> list[Path]:
    stem, _, suffix = pattern.rpartition(".")
    any_case = "".join(f"[{letter}{letter.upper()}]" for letter in suffix)
    return visible(folder, f"{stem}.{any_case}")
