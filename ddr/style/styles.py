"""Reads style files and draws looks from them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, get_type_hints

from ddr.errors import UserError
from ddr.files import data_folder, find_toml, nearest, read_toml
from ddr.nesting import DEEPEST
from ddr.style.look import PAGE_SIZES, Look
from ddr.style.material import FAMILIES, Values, check_text_is_covered, digests, recorded
from ddr.style.ownfiles import digest_of, located
from ddr.style.ownfonts import load_families
from ddr.style.pools import Pool
from ddr.style.settings import Files, Font, Setting

_SECTIONS: dict[str, Any] = get_type_hints(Look)
SCHEMA: dict[str, dict[str, Setting]] = {
    name: {field.name: field.metadata["setting"] for field in fields(section)} for name, section in _SECTIONS.items()
}
_FONT_SETTINGS = [(name, key) for name in SCHEMA for key, setting in SCHEMA[name].items() if isinstance(setting, Font)]
NARROWEST_COLUMN_EM = 12
FEWEST_LINES = 14
NARROWEST_MARGIN = 18
MOST_VARIANTS = 1_000


class Variant(NamedTuple):
    weight: float
    values: Values

    def draw_page_count(self, rng: Random) -> int:
        return rng.randint(*self.values["document"]["pages"])

    def draw_look(self, rng: Random, pages: int, split: str = "train") -> Look:
        drawn = {
            section: {key: setting.draw(rng, self.values[section][key]) for key, setting in settings.items()}
            for section, settings in SCHEMA.items()
        }
        drawn["document"]["pages"] = pages
        for key, pool in drawn["pictures"].items():
            drawn["pictures"][key] = pool.for_split(split) if isinstance(pool, Pool) else pool
        for section, key in _FONT_SETTINGS:
            drawn[section][key] = self.values[FAMILIES].get(drawn[section][key], drawn[section][key])
        return Look(**{section: _SECTIONS[section](**values) for section, values in drawn.items()})

    def record(self) -> dict[str, Any]:
        """As JSON, with digests in place of the user's files."""
        return {"weight": self.weight, "values": recorded(self.values)}


@dataclass(frozen=True)
class Style:
    """Weighted variants, each with a range or choice for every setting. The weights add up to 1."""

    name: str
    description: str
    variants: list[Variant]

    def draw_variant(self, rng: Random) -> Variant:
        return rng.choices(self.variants, [variant.weight for variant in self.variants])[0]

    def material(self) -> dict[str, str]:
        """Each setting that names the user's own files, with a digest of their contents."""
        found = [pair for variant in self.variants for pair in digests(variant.values)]
        return {key: digest_of(digest for other, digest in found if other == key) for key in dict(found)}


def style_folder() -> Path:
    return data_folder("templates") / "styles"


def style_names() -> list[str]:
    return sorted(file.stem for file in style_folder().glob("*.toml"))


def load_style(name: str | Path) -> Style:
    path = find_toml(name, style_folder(), "style")
    table = read_toml(path)
    variants = _resolve(table, path, ())
    for variant in variants:
        _check_room(variant.values, path)
        with _blaming(f"{path}"):
            check_text_is_covered(variant.values)
    return Style(path.stem, str(table.get("description", "")), variants)


@cache
def _defaults() -> Values:
    values = {name: {key: s.check(s.default) for key, s in settings.items()} for name, settings in SCHEMA.items()}
    return values | {FAMILIES: {}}


@contextmanager
def _blaming(where: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, UserError) as error:
        raise UserError(f"{where}: {error}") from None


def _resolve(table: dict[str, Any], path: Path, chain: tuple[Path, ...]) -> list[Variant]:
    """Later layers win: the defaults or the style extended, the file's own settings, then a variant's."""
    if path.resolve() in chain:
        raise UserError(f"{path}: styles extend one another in a circle; remove one `extends`")
    if len(chain) > DEEPEST:
        raise UserError(f"{chain[0]}: styles extend one another more than {DEEPEST} deep; merge some of them")
    chain = (*chain, path.resolve())
    base = _parent(table, path, chain) or [Variant(1, _defaults())]
    own = _checked(table, path, ("description", "extends", "variants"), base)
    base = _overridden(base, own, 1)
    entries = table.get("variants", [])
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise UserError(f"{path}: start each variant with a line [[variants]]")
    variants = []
    for entry in entries:
        weight = entry.get("weight", 1)
        if not isinstance(weight, int | float) or not 0 < weight < 1e9:
            raise UserError(f"{path}: a variant's weight should be a number above 0, not {weight!r}")
        # A variant that extends another style leaves this file's settings behind, but may name its families.
        start = _overridden(_parent(entry, path, chain) or base, {FAMILIES: own[FAMILIES]}, 1)
        variants += _overridden(start, _checked(entry, path, ("extends", "weight"), start), weight)
        if len(variants) > MOST_VARIANTS:
            raise UserError(f"{path} has over {MOST_VARIANTS:,} variants, as they multiply by `extends`; remove some")
    total = sum(variant.weight for variant in variants)
    return [Variant(weight / total, values) for weight, values in variants] or base


def _parent(table: dict[str, Any], path: Path, chain: tuple[Path, ...]) -> list[Variant] | None:
    if "extends" not in table:
        return None
    name = str(table["extends"])
    with _blaming(f"{path}: extends"):
        parent = find_toml(path.parent / name if name.endswith(".toml") else name, style_folder(), "style")
    return _resolve(read_toml(parent), parent, chain)


def _overridden(variants: list[Variant], values: Values, weight: float) -> list[Variant]:
    return [
        Variant(variant.weight * weight, {name: old | values.get(name, {}) for name, old in variant.values.items()})
        for variant in variants
    ]


def _checked(table: dict[str, Any], path: Path, other_keys: tuple[str, ...], base: list[Variant]) -> Values:
    inherited = {
        name: family
        for name, family in base[0].values[FAMILIES].items()
        if all(name in variant.values[FAMILIES] for variant in base)
    }
    with _blaming(f"{path}"):
        values: Values = {FAMILIES: load_families(table.get(FAMILIES, {}), path.parent, inherited)}
    other_keys, families = (*other_keys, FAMILIES), [*inherited, *values[FAMILIES]]
    for section, entries in table.items():
        if section in other_keys:
            continue
        if section not in SCHEMA:
            raise UserError(f"{path}: there is no section {section!r}; {nearest(section, [*SCHEMA, *other_keys])}")
        if not isinstance(entries, dict):
            raise UserError(f"{path}: {section} is a section; write [{section}] and its settings beneath")
        for key, value in entries.items():
            if key not in SCHEMA[section]:
                raise UserError(f"{path}: [{section}] has no setting {key!r}; {nearest(key, SCHEMA[section])}")
            with _blaming(f"{path}: {section}.{key}"):
                values.setdefault(section, {})[key] = _value(SCHEMA[section][key], value, path.parent, families)
    return values


def _value(setting: Setting, value: Any, folder: Path, families: list[str]) -> Any:
    if isinstance(setting, Font):
        setting = replace(setting, options=[*(setting.options or ()), *families])
    checked = setting.check(value)
    if isinstance(setting, Files) and checked:
        return setting.load([located(folder, name) for name in checked])
    return checked


def _check_room(values: Values, path: Path) -> None:
    """Refuses a style whose worst draw leaves no room for text, before any page is made."""
    page, size = values["page"], values["body"]["size"][1]
    most = {key: value[1] for key, value in page.items() if isinstance(value, list)}
    if page["margin_side"][0] - max(map(abs, page["shift"])) < NARROWEST_MARGIN:
        raise UserError(f"{path}: page.shift can push the text off the paper; lessen it or widen page.margin_side")
    for name in page["size"]:
        width, height = PAGE_SIZES[name]
        width -= 2 * most["margin_side"] + most["sidebar"] + most["gutter"] * (most["columns"] - 1)
        if (column := width / most["columns"]) < NARROWEST_COLUMN_EM * size:
            raise UserError(
                f"{path}: on {name} paper a column can be {column:.0f} pt wide, too narrow for {size:g} pt type; "
                "lessen page.margin_side, page.columns or body.size"
            )
        if height - most["margin_top"] - most["margin_bottom"] < FEWEST_LINES * size * values["body"]["spacing"][1]:
            raise UserError(
                f"{path}: {name} paper can hold fewer than {FEWEST_LINES} lines; "
                "lessen page.margin_top, page.margin_bottom or body.spacing"
            )
