"""Bringing labels and detections to the same pages, frames and classes, and saying how that was done."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from ddr.datasets.fields import some
from ddr.datasets.frames import rescaled
from ddr.datasets.pageset import PageSet
from ddr.errors import UserError
from ddr.images import read_image
from ddr.labels import Scheme, built_in_schemes
from ddr.page import ROLES, Page
from ddr.render.raster import darkest_channel
from ddr.render.snap import ink_mask, tighten
from ddr.workflows.classmap import (
    ClassMap,
    Sides,
    in_scheme,
    is_in_scheme,
    known_scheme,
    map_by_name,
    meaning,
    shared_scheme,
)

_ASPECT_TOLERANCE = 0.02


@dataclass(frozen=True)
class Lineup:
    """Labels and detections in the scored classes, page for page."""

    truth: list[Page]
    found: list[Page]
    mapping: dict[str, Sides]
    """What each scored class is made of, in the two sides' own names."""
    ignored: list[str]
    scheme: Scheme | None
    warnings: list[str]


def pair_pages(truth: Sequence[Page], files: Sequence[Path], found: Sequence[Page], source: str) -> list[Page]:
    """The detected page for each labelled one. `files` are the labelled pages' images."""
    # A detected page's name is the end of its file's path, with as many folders as told it from the others.
    by_tail: dict[str, list[int]] = {}
    for n, page in enumerate(found):
        by_tail.setdefault(page.name, []).append(n)
    pairs = {}
    for n, file in enumerate(files):
        parts = (file.parent.resolve() / file.name).parts
        named = next((by_tail[t] for k in range(len(parts)) if (t := "/".join(parts[k:])) in by_tail), [])
        if len(named) == 1:
            pairs[n] = named[0]
    claims = Counter(pairs.values())
    pairs = {n: m for n, m in pairs.items() if claims[m] == 1}
    keys: list[Callable[[Page], Hashable]] = [
        lambda page: PurePosixPath(page.name).name,
        lambda page: (page.document, page.number) if page.document and page.number else None,
        lambda page: PurePosixPath(page.name).stem,
    ]
    for key in keys if len(pairs) < len(truth) else ():
        theirs, used = _unique(found, key), set(pairs.values())
        pairs |= {
            n: theirs[k]
            for k, n in _unique(truth, key).items()
            if n not in pairs and k in theirs and theirs[k] not in used
        }
    if lost := [page.name for n, page in enumerate(truth) if n not in pairs]:
        names = {PurePosixPath(page.name).name for page in found}
        if clashing := [name for name in lost if PurePosixPath(name).name in names]:
            raise UserError(
                f"{source}: several pages share a name, so their detections cannot be told apart: {some(clashing)}; "
                "score the sets one at a time, or use --model"
            )
        raise UserError(
            f"{source} does not cover {len(lost):,} labelled pages: {some(lost)}; run ddr detect on all of the set's "
            'images (a page without detections must still be listed under "images")'
        )
    return [found[pairs[n]] for n in range(len(truth))]


def _unique(pages: Sequence[Page], key: Callable[[Page], Hashable]) -> dict[Hashable, int]:
    keys = [key(page) for page in pages]
    uses = Counter(keys)
    return {value: n for n, value in enumerate(keys) if value is not None and uses[value] == 1}


def in_frames_of(truth: Sequence[Page], found: Sequence[Page]) -> tuple[list[Page], list[str]]:
    """The detections scaled to the labelled pages' sizes, and a warning if that changed any page's shape."""
    pairs = list(zip(truth, found, strict=True))
    odd = [a.name for a, b in pairs if abs(a.width * b.height / (a.height * b.width) - 1) > _ASPECT_TOLERANCE]
    warning = f"{len(odd):,} detected pages have another shape than the labelled ones and were stretched: {some(odd)}"
    return [rescaled(b, a.width, a.height) for a, b in pairs], [warning] if odd else []


def snapped(truth: Page, found: Page, file: Path) -> tuple[Page, Page]:
    """Both sides' boxes tightened to the ink of the page."""
    ink = ink_mask(darkest_channel(read_image(file)))

    def tight(page: Page) -> Page:
        page = rescaled(page, ink.shape[1], ink.shape[0])
        return replace(page, regions=[r if r.crowd else replace(r, box=tighten(ink, r.box)) for r in page.regions])

    return tight(truth), tight(found)


def line_up(truth: PageSet, found: PageSet, class_map: ClassMap | None, scheme: Scheme | None) -> Lineup:
    """Without a map or a scheme, a known scheme of either side is applied to the other, and names do the rest."""
    scheme = scheme or (None if class_map else shared_scheme(truth, found))
    warnings = [] if scheme or class_map else _scheme_warnings(truth, found)
    counts = Counter(region.label for page in truth.pages for region in page.regions)
    truth, labelled_as = _converted(truth, scheme)
    found, detected_as = _converted(found, scheme)
    chosen = (class_map or map_by_name(truth.classes, found.classes)).spelt_as(truth.classes, found.classes)
    mapping = {
        name: Sides(_origins(sides.labelled, labelled_as), _origins(sides.detected, detected_as))
        for name, sides in chosen.classes.items()
    }
    ignored = _origins(chosen.ignore, labelled_as)
    used = {name for sides in mapping.values() for name in sides.labelled}
    detectable = [name for names in detected_as.values() for name in names]
    left = [name for name in counts if name not in used and name not in ignored]
    if counts and not used & counts.keys():
        raise UserError(f"no labelled class can be scored: {some(left, 20)}; {_how_to_map(left, detectable)}")
    dropped = [name for name in left if scheme and meaning(name) in ROLES and meaning(name) not in scheme.class_of]
    if scheme and dropped:
        warnings.append(f"the {scheme.name} scheme has no class for these labelled ones: {some(dropped, 20)}")
    if left := [name for name in left if name not in dropped]:
        named = some([f"{name} ({counts[name]:,} box{'es' * (counts[name] != 1)})" for name in left], 20)
        warnings.append(f"nothing maps to {named}, so the mean leaves them out; {_how_to_map(left, detectable)}")
    if blind := [name for name, sides in mapping.items() if sides.labelled and not sides.detected]:
        warnings.append(
            f"no detected class maps to {some(blind, 20)}, which score 0; the detector has {some(detectable, 20)}"
        )
    if class_map and (empty := [name for name, sides in mapping.items() if not sides.labelled]):
        warnings.append(f"no labelled class maps to {some(empty, 20)}; the set has {some(truth.classes, 20)}")
    return Lineup(chosen.labels(truth.pages), chosen.detections(found.pages), mapping, ignored, scheme, warnings)


def _scheme_warnings(truth: PageSet, found: PageSet) -> list[str]:
    known = [scheme.name for side in (truth, found) if (scheme := known_scheme(side))]
    if len(set(known) - {"full"}) == 2:
        return [f"{known[0]} labels and {known[1]} detections are matched by name, though their boxes may differ"]
    names = [side.info.get("scheme") for side in (truth, found)]
    own = [name for name in names if isinstance(name, str) and name not in built_in_schemes()]
    if not own or names[0] == names[1]:
        return []
    return [f"only one side is in the scheme {own[0]!r}, so classes are matched by name; give its file with --labels"]


def _converted(side: PageSet, scheme: Scheme | None) -> tuple[PageSet, dict[str, list[str]]]:
    """The side in the scheme's classes, and the classes that each of those came from."""
    if scheme is None or is_in_scheme(side, scheme):
        return side, {name: [name] for name in side.classes}
    origins = {name: [c for c in side.classes if meaning(c) in roles] for name, roles in scheme.roles.items()}
    return in_scheme(side, scheme), origins


def _origins(names: list[str], origins: dict[str, list[str]]) -> list[str]:
    return [origin for name in names for origin in origins[name]]


def _how_to_map(unmapped: list[str], detectable: list[str]) -> str:
    entry = f'"{unmapped[0]}": {{"detected": ["CLASS"]}}'
    return f'give --map a file such as {{"classes": {{{entry}, ...}}}}, where CLASS is one of {some(detectable, 20)}'
