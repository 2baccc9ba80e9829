"""Reading YOLO sets: a list of classes, and a text file beside each image or in a parallel `labels` folder."""

from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from ddr.datasets.fields import add_note, finite_numbers, read_text, some
from ddr.datasets.locate import visible
from ddr.datasets.pageset import PageSet
from ddr.errors import UserError
from ddr.images import IMAGE_SUFFIXES, image_size
from ddr.nesting import check_depth, too_deep, visible_files
from ddr.page import Box, Page, Region

_CLASS_FILES = ("data.yaml", "data.yml", "dataset.yaml", "classes.txt", "obj.names", "labels/classes.txt")
_LISTS = ("classes", "train", "val", "valid", "test", "readme")
"""Text files that are not a page's labels."""
_FAR_OFF_PAGE = 1.5


def class_file(folder: Path) -> Path | None:
    """The file that names the classes, in `folder` or, since that may be one split, up to two folders above."""
    places = dict.fromkeys([folder.resolve(), _swapped(folder.resolve(), "images", "labels")])
    has_labels = any(file.suffix == ".txt" for place in places for file in visible_files(place))
    bases = [folder, *folder.resolve().parents[:2]] if has_labels else [folder]
    files = [base / name for base in bases for name in _CLASS_FILES]
    return next((file for file in [*files, *sorted(folder.glob("*.yaml")) * has_labels] if file.is_file()), None)


def read_yolo(path: Path) -> PageSet:
    """`path` is the class file or the set's folder, for every split, or one split's folder."""
    names_file = (class_file(path) if path.is_dir() else None) or path
    settings = _settings(names_file)
    classes = _classes(settings.get("names"), names_file)
    root = path if path.is_dir() and path != names_file.parent else _root(settings, names_file)
    root = _swapped(root.resolve(), "labels", "images") if "labels" in root.parts[-2:] else root.resolve()
    images = [file for file in visible(root, "**/*") if file.suffix.lower() in IMAGE_SUFFIXES]
    # Where there is an images folder, pictures outside it are plots and such.
    images = [image for image in images if "images" in image.relative_to(root).parts] or images
    label_files = _label_files(root)
    pages = []
    seen: set[Path] = set()
    for image in images:
        stems = image.with_suffix(""), _swapped(image.with_suffix(""), "images", "labels")
        seen.update(stems)
        labels = next((label_files[stem] for stem in stems if stem in label_files), None)
        pages.append(_page(image.relative_to(root), image_size(image), labels, classes))
    for stem, labels in label_files.items():
        if stem not in seen:
            pages.append(_page(_lost_image(stem, root), (1000, 1000), labels, classes))
    if not pages:
        raise UserError(f"{names_file}: there are no images in {root}; put the file beside images/ and labels/")
    pageset = PageSet(list(dict.fromkeys(classes.values())), pages, root)
    folders = Counter(Path(page.name).parent.as_posix() for page in pages)
    if len(folders) > 1:
        counts = some([f"{folder} ({count:,} pages)" for folder, count in folders.items()])
        add_note(pageset, f"read every split: {counts}; name one's folder to read it alone")
    return pageset


def _settings(file: Path) -> dict[str, Any]:
    if file.suffix.lower() not in (".yaml", ".yml"):
        return {"names": [line.strip() for line in read_text(file).strip().splitlines()]}
    try:
        # BaseLoader builds nothing but strings, so a class called "no" or "1.10" keeps its name.
        settings = yaml.load(read_text(file), yaml.BaseLoader)
    except RecursionError:
        raise too_deep(file) from None
    except yaml.YAMLError as error:
        raise UserError(f"{file} is not valid YAML ({' '.join(str(error).split())}); mend it") from None
    check_depth(settings, file)
    return settings if isinstance(settings, dict) else {}


def _classes(names: object, file: Path) -> dict[int, str]:
    pairs = names.items() if isinstance(names, dict) else enumerate(names) if isinstance(names, list) else ()
    classes = dict(pairs)
    if not classes or not all(str(n).isdecimal() and isinstance(name, str) and name for n, name in classes.items()):
        raise UserError(f"{file} does not name the classes; list them as names: [text, figure], or one to a line")
    return dict(sorted((int(n), name) for n, name in classes.items()))


def _root(settings: dict[str, Any], file: Path) -> Path:
    """`path:` is often that of another machine, so it is believed only where the file has no labels beside it."""
    stated = file.parent / (settings["path"] if isinstance(settings.get("path"), str) else "")
    return stated if not _label_files(file.parent.resolve()) and stated.is_dir() else file.parent


def _swapped(path: Path, old: str, new: str) -> Path:
    """The path with the last folder called `old` replaced."""
    parts = list(path.parts)
    if old in parts:
        parts[len(parts) - 1 - parts[::-1].index(old)] = new
    return Path(*parts)


def _label_files(root: Path) -> dict[Path, Path]:
    """By their paths without a suffix."""
    folders = [root, _swapped(root, "images", "labels")] if "images" in root.parts[-2:] else [root]
    files = [file for folder in folders for file in visible(folder, "**/*.[tT][xX][tT]")]
    return {f.with_suffix(""): f for f in files if f.name.split(".")[0].lower() not in _LISTS}


def _lost_image(stem: Path, root: Path) -> Path:
    image = _swapped(stem, "labels", "images")
    return Path(f"{image.relative_to(root) if image.is_relative_to(root) else image.name}.*")


def _page(name: Path, size: tuple[int, int], labels: Path | None, classes: dict[int, str]) -> Page:
    page = Page(name.as_posix(), *size)
    for number, line in enumerate(read_text(labels).splitlines() if labels else (), 1):
        try:
            if line.strip():
                page.regions.append(_region(line.split(), classes, size))
        except ValueError as error:
            raise UserError(
                f"{labels}: line {number} {error}; write: class, centre x, centre y, width, height"
            ) from None
    return page


def _region(fields: list[str], classes: dict[int, str], size: tuple[int, int]) -> Region:
    """A box, a box and its score, or an outline."""
    is_outline = len(fields) > 6 and len(fields) % 2
    index, *values = finite_numbers(fields, len(fields) if is_outline or len(fields) == 6 else 5, "fields")
    if not index.is_integer() or int(index) not in classes:
        raise ValueError(f"has the class {fields[0]}, but the classes are numbered {min(classes)} to {max(classes)}")
    if max(values) > _FAR_OFF_PAGE:
        raise ValueError(f"has the value {max(values):g}, where a fraction of the page from 0 to 1 belongs")
    if is_outline:
        box = Box(min(values[::2]), min(values[1::2]), max(values[::2]), max(values[1::2]))
    else:
        x, y, width, height = values[:4]
        box = Box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)
    return Region(classes[int(index)], box.scaled(*size), values[4] if len(values) == 5 else None)
