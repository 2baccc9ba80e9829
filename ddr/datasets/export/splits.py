"""Which split each document goes to, and what its pages are called there."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from random import Random

from ddr.datasets.pageset import SPLITS, PageSet
from ddr.errors import UserError

_SPLIT_NAMES = dict(zip(SPLITS, SPLITS, strict=True)) | {"valid": "val", "validation": "val"}
_LONGEST_STEM = 60  # characters of up to four bytes, within the 255 that file systems allow


def check_shares(shares: Sequence[float]) -> None:
    if len(shares) not in (2, 3) or min(shares) < 0 or not 0 < sum(shares) < math.inf:
        given = ",".join(f"{share:g}" for share in shares)
        raise UserError(f"the shares {given} cannot split a set; give those of train, val and test, such as 80,10,10")


def share_out(lengths: Mapping[str, int], shares: Sequence[float], seed: int) -> dict[str, str]:
    """The split of each document, given how many pages it has. No split with a share is left empty."""
    total = sum(lengths.values()) / sum(shares)
    owed = {split: share * total for split, share in zip(SPLITS, shares, strict=False) if share}
    if len(lengths) < len(owed):
        raise UserError(f"{len(owed)} splits need as many documents, and there are {len(lengths)}; give fewer shares")
    names = sorted(lengths)
    Random(f"shares {seed}").shuffle(names)
    chosen = {}
    for number, name in enumerate(names):
        chosen[name] = list(owed)[number] if number < len(owed) else max(owed, key=owed.__getitem__)
        owed[chosen[name]] -= lengths[name]
    return chosen


def own_split(pageset: PageSet, image: str) -> str:
    """The split that the set's `info` or the folder of a page's image names, or else train."""
    generated = pageset.info.get("generated")
    stated = [pageset.info.get("split"), generated.get("split") if isinstance(generated, dict) else None]
    folders = list(PurePosixPath(image).parts[-2::-1])
    if pageset.images:
        root = pageset.images.resolve()
        folders.append(root.parent.name if root.name == "images" else root.name)
    names = (str(name).lower() for name in stated + folders)
    return next((_SPLIT_NAMES[name] for name in names if name in _SPLIT_NAMES), "train")


def distinct_stems(names: Iterable[str]) -> list[str]:
    """A stem for each file name, without folders or dots, that differs from the others in more than case."""
    stems, uses = [], dict[str, int]()
    for name in names:
        stem = base = re.sub(r"[^\w-]+", "_", name.rpartition(".")[0] or name)[-_LONGEST_STEM:].strip("_") or "page"
        while stem.casefold() in uses:
            uses[base.casefold()] += 1
            stem = f"{base}-{uses[base.casefold()]}"
        uses[stem.casefold()] = 1
        stems.append(stem)
    return stems
