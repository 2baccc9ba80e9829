"""Finding the images that a label file names, perhaps by their paths on another machine."""

from collections import Counter
from fnmatch import fnmatchcase
from pathlib import Path

from ddr.datasets.pageset import PageSet
from ddr.nesting import visible_files


def locate_images(pageset: PageSet, root: Path, label_stem: str = "") -> None:
    """Sets `images` to the folder near `root` that holds most of the pages, and shortens their names to fit it."""
    names = list(dict.fromkeys(page.name for page in pageset.pages))
    best: dict[str, str] = {}
    pageset.images = None
    for folder in _likely_folders(root, label_stem.removeprefix("instances_")):
        found = _found_in(folder, names)
        if len(found) > len(best) or pageset.images is None:
            best, pageset.images = found, folder
        if len(best) == len(names):
            break
    for page in pageset.pages:
        page.name = best.get(page.name, page.name)


def missing_images(pageset: PageSet) -> list[str]:
    names = dict.fromkeys(page.name for page in pageset.pages)
    return [name for name in names if pageset.images is None or not exists(pageset.images / name)]


def visible(folder: Path, pattern: str) -> list[Path]:
    """The matches in order, less what is hidden or lies in a hidden folder, such as an editor's checkpoints."""
    if pattern.startswith("**/"):
        return sorted(file for file in visible_files(folder) if fnmatchcase(file.name, pattern.removeprefix("**/")))
    matches = sorted(folder.glob(pattern))
    return [file for file in matches if not any(part.startswith(".") for part in file.relative_to(folder).parts)]


def exists(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # a name too long for this file system
        return False


def _likely_folders(root: Path, split: str) -> list[Path]:
    # Labels kept in a folder of their own have the images beside that folder.
    bases = [root, root.resolve().parent] if root.resolve().name.lower() in ("annotations", "coco") else [root]
    inside = (f"images/{split}", "images", split, "", "JPEGImages", "PNG", "pdfs", "pdf", "data")
    return list(dict.fromkeys(base / name for base in bases for name in inside if (base / name).is_dir()))


def _found_in(folder: Path, names: list[str]) -> dict[str, str]:
    found = {name: tail for name in names if (tail := _existing_tail(folder, name))}
    # a/1.png and b/1.png cannot both be 1.png.
    claims = Counter(found.values())
    return {name: tail for name, tail in found.items() if tail == name or claims[tail] == 1}


def _existing_tail(folder: Path, name: str) -> str | None:
    stem, dot, suffix = name.rpartition(".")
    parts = stem.split("/")
    for start in range(len(parts)):
        for ending in dict.fromkeys((suffix, suffix.lower(), suffix.upper())):
            if exists(folder / (tail := "/".join(parts[start:]) + dot + ending)):
                return tail
    return None
