"""From a caller's arguments to a checked plan: which pages, which classes, which start, for how long."""

import hashlib
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ddr.datasets import stream
from ddr.datasets.fields import NOTES
from ddr.datasets.manifest import versions
from ddr.datasets.pageset import PageSet
from ddr.datasets.read import read_set
from ddr.datasets.source import Source
from ddr.detector.feed import DPI, Labelled, Sources, with_image
from ddr.detector.privacy import shareable
from ddr.detector.recipe import Recipe
from ddr.detector.store import WEIGHTS, is_onnx, locate, read_card, shape_of
from ddr.errors import UserError
from ddr.labels import Scheme, load_scheme
from ddr.page import ROLES, Page


@dataclass(frozen=True)
class Budget:
    """One of the two is set."""

    pages: int | None
    minutes: float | None

    def spent(self, pages: int, seconds: float) -> float:
        """The share used, which passes 1 at the end."""
        return seconds / (60 * self.minutes) if self.minutes else pages / (self.pages or 1)


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    sources: Sources
    budget: Budget
    record: dict[str, Any]
    """All that decides the result, as JSON. It goes on the model's card, and a resumed run must match it."""
    notes: list[str]
    """What the user should know about their data."""


def make_plan(
    recipe: Recipe,
    *,
    pages: int | None,
    minutes: float | None,
    data: Sequence[str | Path],
    styles: Sequence[str | Path],
    labels: str | Path | None,
    seed: int,
    scan: float | None,
    from_model: Path | None,
) -> Plan:
    asked = _asked_budget(pages, minutes)
    scan = recipe.scan if scan is None else scan
    source = Source.load(styles, seed, "train", labels or "full", DPI, scan)
    scheme = source.scheme
    sets = [_read(path, scheme if labels else None) for path in data]
    classes = list(dict.fromkeys(name for pageset in sets for name in pageset.classes)) or scheme.classes
    styles = list(styles) or ([] if sets else ["random"])
    stored = [item for path, pageset in zip(data, sets, strict=True) for item in _labelled(path, pageset)]
    if sets and not any(page.regions for _, page in stored):
        raise UserError(f"{', '.join(map(str, data))}: no page has a box; label some pages first")
    generated = [{"seed": seed, "split": "train"}] if styles else []
    generated += [{key: s.info["generated"][key] for key in ("seed", "split")} for s in sets if "generated" in s.info]
    budget = asked or _recipe_budget(recipe, len(stored), generating=bool(styles))
    notes = _mixing_notes(classes, scheme) if styles else []
    earlier = None
    if from_model is not None:
        engine = recipe.engine
        recipe, earlier = _continuing(recipe, from_model)
        if recipe.engine != engine:
            notes.append(f"{from_model} keeps its {recipe.engine} engine, and takes that engine's fine-tuning rate.")
        generated += earlier["generated"]
    record = {
        "recipe": recipe.model_dump(),
        "budget": {"pages": budget.pages, "minutes": budget.minutes},
        "seed": seed,
        "scheme": scheme.name if set(classes) == set(scheme.classes) else None,
        "classes": classes,
        "styles": [str(style) for style in styles],
        "material": [material for style in source.styles if (material := style.material())] or None,
        "generator": _generator(source) if styles else None,
        "scan": scan,
        "data": [_fingerprint(path, pageset) for path, pageset in zip(data, sets, strict=True)],
        "generated": [item for n, item in enumerate(generated) if item not in generated[:n]],
        "from": earlier,
    }
    sources = Sources(classes, list(styles), labels or "full", scan, seed, stored)
    notes += [f"{path}: {note}" for path, s in zip(data, sets, strict=True) for note in s.info.get(NOTES, [])]
    notes += _partial_notes(data, sets, classes)
    return Plan(recipe, sources, budget, json.loads(json.dumps(shareable(record))), notes)


def validation_pages(plan: Plan, val: str | Path | None) -> list[Page]:
    """Pages of the set `val`, or else generated ones that were never trained on. Empty if no class could be scored."""
    sources, count = plan.sources, plan.recipe.validation_pages
    if val is not None:
        pageset = _read(val, load_scheme(sources.labels) if plan.record["scheme"] else None)
        if not set(pageset.classes) & set(sources.classes):
            raise UserError(f"{val} has none of the classes being trained; give a set labelled like the training pages")
        labelled = _labelled(val, pageset)
        return [with_image(*item) for item in labelled[:: max(len(labelled) // max(count, 1), 1)][:count]]
    if not count or not set(sources.classes) & set(load_scheme(sources.labels).classes):
        return []
    seed = 1 + max((item["seed"] for item in plan.record["generated"] if item["split"] == "val"), default=-1)
    styles = sources.styles or ["random"]
    return list(stream.pages(count, styles=styles, seed=seed, split="val", labels=sources.labels))


def _asked_budget(pages: int | None, minutes: float | None) -> Budget | None:
    if pages is not None and minutes is not None:
        raise UserError("--pages and --minutes both set the length of training; give only one")
    if pages is not None and pages < 1:
        raise UserError(f"--pages is {pages}; give 1 or more")
    if minutes is not None and not 0 < minutes < math.inf:
        raise UserError(f"--minutes is {minutes}; give a number above 0")
    return Budget(pages, minutes) if pages or minutes else None


def _recipe_budget(recipe: Recipe, stored: int, *, generating: bool) -> Budget:
    if not recipe.passes:
        return Budget(recipe.pages, None if recipe.pages else recipe.minutes)
    generated = recipe.distinct_pages if generating else 0
    if generated is None:
        raise UserError("the recipe counts passes, but generated pages never end; give it distinct_pages too")
    return Budget(math.ceil(recipe.passes * (stored + generated)), None)


def _generator(source: Source) -> str:
    """A digest of all that decides the generated pages, the code and the styles' contents included."""
    styles = [[variant.record() for variant in style.variants] for style in source.styles]
    return hashlib.sha256(json.dumps([versions(), styles, source.scheme.to_json()]).encode()).hexdigest()[:16]


def _read(path: str | Path, scheme: Scheme | None) -> PageSet:
    """A set whose classes are roles is put into the scheme. Any other keeps its own classes."""
    pageset = read_set(path)
    if scheme is None or not set(pageset.classes) <= set(ROLES) or set(pageset.classes) <= set(scheme.classes):
        return pageset
    classes = [name for name, roles in scheme.roles.items() if set(roles) & set(pageset.classes)]
    return replace(pageset, classes=classes, pages=[replace(p, regions=scheme.apply(p.regions)) for p in pageset.pages])


def _labelled(path: str | Path, pageset: PageSet) -> list[Labelled]:
    if not pageset.pages:
        raise UserError(f"{path} has no pages; give a set with labelled images")
    return [((pageset.images or Path()) / page.name, page) for page in pageset.pages]


def _fingerprint(path: str | Path, pageset: PageSet) -> dict[str, Any]:
    digest = hashlib.sha256()
    for page in pageset.pages:
        digest.update(repr((page.name, [(r.label, r.box, r.crowd) for r in page.regions])).encode())
    return {"name": Path(path).resolve().name, "pages": len(pageset.pages), "labels": digest.hexdigest()[:16]}


def _continuing(recipe: Recipe, model: Path) -> tuple[Recipe, dict[str, Any]]:
    """The recipe with an earlier model's architecture and weights, and how that model was trained."""
    folder = locate(model)
    if is_onnx(folder):
        raise UserError(f"{folder} is an exported model, which cannot be trained further; give the model's folder")
    card = read_card(folder)
    shape = shape_of(card)
    rates = recipe if shape.engine == recipe.engine else Recipe(engine=shape.engine)
    changes = {
        "engine": shape.engine,
        "model": shape,
        "weights": str(folder / WEIGHTS),
        "learning_rate": rates.fine_tuning_rate,
    }
    return recipe.model_copy(update=changes), card["training"]


def _mixing_notes(classes: list[str], scheme: Scheme) -> list[str]:
    unused = [name for name in scheme.classes if name not in classes]
    if len(unused) == len(scheme.classes):
        raise UserError(
            f"the sets' classes ({', '.join(classes)}) are not among those of generated pages; "
            "give --labels a scheme that maps roles to them, or leave out --style"
        )
    unmet = [name for name in classes if name not in scheme.classes]
    if not unmet or not unused:
        return []
    return [f"Generated pages show no {', '.join(unmet)}. If they do under another name, map it with --labels."]


def _partial_notes(data: Sequence[str | Path], sets: list[PageSet], classes: list[str]) -> list[str]:
    return [
        f"{path} has no class {', '.join(lacking)}: any such region in it is taught as background."
        for path, pageset in zip(data, sets, strict=True)
        if (lacking := [name for name in classes if name not in pageset.classes])
    ]
