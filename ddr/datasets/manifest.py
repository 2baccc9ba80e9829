"""A generated set's `manifest.json`: all that decides its bytes, so that a run can be resumed but never mixed."""

from __future__ import annotations

import hashlib
import json
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ddr.datasets.fields import printable
from ddr.errors import UserError
from ddr.files import data_folder
from ddr.style.fontfiles import catalogue

if TYPE_CHECKING:
    from ddr.datasets.source import Source

Manifest = dict[str, Any]

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
_PACKAGES = (
    "ddr-layout",
    "faker",
    "fonttools",
    "jinja2",
    "numpy",
    "opencv-python-headless",
    "pillow",
    "pypdfium2",
    "pyphen",
    "reportlab",
)
_MAKERS = ("style", "content", "typeset", "render")
_OTHER_MAKERS = ("marks.py", "labels.py", "record.py", "datasets/source.py", "datasets/documents.py")
_BYSTANDERS = ("overlay.py", "snap.py")


def describe(
    source: Source, pages: int, image_format: str, pdf: bool, text: bool, shard: tuple[int, int] | None
) -> Manifest:
    styles = [{"name": style.name, "variants": [v.record() for v in style.variants]} for style in source.styles]
    manifest = {
        "format_version": FORMAT_VERSION,
        "pages": pages,
        **({"shard": shard} if shard else {}),
        "seed": source.seed,
        "split": source.split,
        "dpi": source.dpi,
        "scan": source.scan,
        "image_format": image_format,
        "pdf": pdf,
        "text": text,
        "labels": source.scheme.to_json(),
        "versions": versions(),
        "styles": styles,
    }
    return dict(json.loads(json.dumps(manifest)))  # as it will be read back


def read_manifest(folder: Path) -> Manifest | None:
    """None unless `generate` or `merge` wrote one there."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError, RecursionError):
        return None
    return manifest if isinstance(manifest, dict) and isinstance(manifest.get("pages"), int) else None


def difference(held: Manifest, wanted: Manifest, but: str) -> str | None:
    """How a set was made, if not as wanted, to end the sentence "It was made"."""
    keys = [key for key in wanted | held if key != but and held.get(key) != wanted.get(key)]
    if "versions" in keys:
        changed = other_versions(held.get("versions"), wanted.get("versions"))
        return f"by another version of the generator or its libraries ({changed})"
    if not keys:
        return None
    if keys[0] == "shard":
        return f"as {_part(held)}, not as {_part(wanted)}"
    key, value = keys[0], wanted.get(keys[0])
    detail = "" if isinstance(value, dict | list) else f" ({held.get(key)}, not {value})"
    return printable(f"with another setting of {key}{detail}")


def _part(manifest: Manifest) -> str:
    shard = manifest.get("shard")
    return printable(f"shard {'/'.join(map(str, shard))}") if isinstance(shard, list) else "a whole set"


def check_continues(folder: Path, wanted: Manifest) -> Manifest:
    """The manifest of the set that was begun in a folder, which is refused unless `wanted` finishes or extends it."""
    if (begun := read_manifest(folder)) is None:
        raise UserError(f"{folder} holds files that are not a generated set; choose a new or empty folder")
    if other := difference(begun, wanted, but="pages"):
        raise UserError(f"{folder} was made {other}; choose another folder, or delete this one")
    return begun


@cache
def versions() -> dict[str, str]:
    """Of all that this process draws with. Python is there because 3.12 adds floats more exactly than 3.11."""
    fonts = {family.package.replace("_", "-") for family in catalogue().values()}
    packages = {name: version(name) for name in sorted({*_PACKAGES, *fonts})}
    return {"generator": _generator_digest(), "python": "{}.{}".format(*sys.version_info)} | packages


def other_versions(held: object, wanted: object) -> str:
    """The first that differs."""
    ours, theirs = (entries if isinstance(entries, dict) else {} for entries in (wanted, held))
    name = next((name for name in ours | theirs if ours.get(name) != theirs.get(name)), "generator")
    return printable(f"{name} {theirs.get(name, 'unknown')}, not {ours.get(name, 'unknown')}")


def _generator_digest() -> str:
    """Tells apart two states of the generator that carry the same version number."""
    package = Path(__file__).parents[1]
    files = [file for part in _MAKERS for file in (package / part).rglob("*.py") if file.name not in _BYSTANDERS]
    files += [*(package / name for name in _OTHER_MAKERS), data_folder("fonts") / "catalogue.toml"]
    files += [file for file in (data_folder("templates") / "text").iterdir() if file.is_file()]
    return hashlib.sha256(b"".join(sorted(file.read_bytes() for file in files))).hexdigest()[:12]
