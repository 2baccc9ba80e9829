"""Writes fitted settings as a style file that a person can read and edit."""

import re
import textwrap
from itertools import groupby
from typing import Any

from ddr.datasets.fields import counted, some
from ddr.style.settings import Chance
from ddr.workflows.fit.ranges import KEYS, Layout, Settings
from ddr.workflows.fit.survey import Survey, setting_named

_MOST_NAMES = 6
_LONGEST_NAME = 60


def style_text(shared: Settings, layouts: list[Layout], notes: list[str]) -> str:
    surveys = [survey for layout in layouts for survey in layout.surveys]
    pages = counted(sum(survey.pages for survey in surveys), "page")
    lines = [
        *_comment(f"Written by `ddr style fit` from {_names(surveys)}."),
        *_comment("Ranges are somewhat wider than what was seen. Settings that are not here keep their defaults."),
        *(line for note in notes for line in _comment(note)),
        f'description = "Fitted to {pages} of {counted(len(surveys), "document")}"',
    ]
    for section, entries in _sections(shared):
        lines += ["", f"[{section}]"]
        lines += [f"{entry:<34}  # {setting_named(key).doc}" for key, entry in entries.items()]
    for layout in layouts if layouts[1:] else []:
        lines += ["", *_comment(f"The layout of {_names(layout.surveys)}"), "[[variants]]"]
        lines.append(f"weight = {len(layout.surveys)}")
        lines += [f"{name} = {{ {', '.join(entries.values())} }}" for name, entries in _sections(layout.settings)]
    return "\n".join(lines) + "\n"


def listed(names: list[str]) -> str:
    """A few file names as harmless text: nothing in one can end a comment or steer a terminal."""
    return some([name[-_LONGEST_NAME:] for name in names], _MOST_NAMES)


def _names(surveys: list[Survey]) -> str:
    return listed([survey.name for survey in surveys])


def _comment(text: str) -> list[str]:
    return [f"# {line}" for line in textwrap.wrap(text, 118, break_on_hyphens=False)]


def _sections(settings: Settings) -> list[tuple[str, dict[str, str]]]:
    return [
        (section, {key: f"{key.split('.')[1]} = {_value(key, settings[key])}" for key in keys})
        for section, keys in groupby((key for key in KEYS if key in settings), lambda key: key.split(".")[0])
    ]


def _value(key: str, value: Any) -> str:
    if isinstance(setting_named(key), Chance):
        return {0: "false", 1: "true"}.get(value, f"{value:g}")
    if isinstance(value, list):
        low, high = (f"{end + 0:g}" for end in value)  # adding 0 turns -0 into 0
        return low if low == high else f"[{low}, {high}]"
    if len(value) == 1:
        return f'"{next(iter(value))}"'
    names = [name if re.fullmatch(r"[\w-]+", name) else f'"{name}"' for name in value]
    return "{ " + ", ".join(f"{name} = {weight:g}" for name, weight in zip(names, value.values(), strict=True)) + " }"
