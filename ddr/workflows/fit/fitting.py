"""Fitting a style to a user's own PDFs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ddr.datasets.fields import counted
from ddr.datasets.sourcepages import page_numbers
from ddr.datasets.sources import SOURCE_SUFFIXES, Source, find_sources
from ddr.errors import OnError, UserError, give_up
from ddr.files import claimed, replacing
from ddr.labels import CONFIDENT
from ddr.page import ROLES
from ddr.progress import progress
from ddr.style.styles import load_style
from ddr.workflows.detect import Inputs
from ddr.workflows.detectjob import Settings, load
from ddr.workflows.fit.ranges import Layout, fit_settings, group_layouts
from ddr.workflows.fit.reading import read_leaves
from ddr.workflows.fit.survey import Survey, survey
from ddr.workflows.fit.writing import listed, style_text

MOST_DOCUMENTS = 40
MOST_PAGES = 280
MOST_PAGES_OF_ONE = 25
MOST_LAYOUTS = 12

T = TypeVar("T")


@dataclass(frozen=True)
class FittedStyle:
    path: Path
    documents: int
    pages: int
    """How many were measured."""
    layouts: int
    notes: list[str]
    """What could not be measured or kept. The file's opening comment says the same."""


def fit_style(
    inputs: Inputs,
    out: str | Path,
    *,
    force: bool = False,
    password: str | None = None,
    model: str | Path | None = None,
    threads: int | None = None,
    device: str | None = None,
    on_error: OnError | None = None,
    show_progress: bool = False,
) -> FittedStyle:
    """Measures the PDFs and folders of PDFs in `inputs`, and writes a style like them to `out`.

    An existing `out` is replaced only with `force`. A file that cannot be read, or has no running text, raises
    `UserError`; with `on_error`, that function gets the error instead and the other files are used.
    """
    out, report = Path(out), on_error or give_up
    settings = Settings(None if model is None else Path(model), CONFIDENT, threads, device, password)
    sources = _pdfs([Path(inputs)] if isinstance(inputs, str | Path) else [*map(Path, inputs)], report)
    _check_out(out, sources, force)
    with claimed(out):
        surveys = _surveys(_sample(sources, password, report), settings, report, show_progress)
        if not surveys:
            raise UserError(f"no PDF could be measured, so {out} was not written")
        groups = group_layouts(surveys)
        shared, layouts = fit_settings(groups[:MOST_LAYOUTS])
        notes = _notes(layouts, groups[MOST_LAYOUTS:], len(sources))
        with replacing(out) as partial:
            partial.write_bytes(style_text(shared, layouts, notes).encode())
            load_style(partial)
    used = [one for layout in layouts for one in layout.surveys]
    return FittedStyle(out, len(used), sum(one.pages for one in used), len(layouts), notes)


def sample_pages(count: int, most: int) -> list[int]:
    """The first page, then evenly spread pairs, so that mirrored margins and alternating heads show."""
    if count <= most:
        return [*range(1, count + 1)]
    return [1, *(page + side for page in _spread(range(2, count, 2), (most - 1) // 2) for side in (0, 1))]


def _spread(items: Sequence[T], most: int) -> list[T]:
    count = min(len(items), most)
    return [items[(2 * index + 1) * len(items) // (2 * count)] for index in range(count)]


def _pdfs(inputs: list[Path], on_error: OnError) -> list[Source]:
    """Images in a folder are passed over, but one that is named is a mistake."""
    pdfs = []
    for source in find_sources(inputs, on_error):
        if source.path.suffix.lower() == ".pdf":
            pdfs.append(source)
        elif source.path in inputs:
            on_error(UserError(f"{source.path} is not a PDF; a style is fitted to files that end in .pdf"))
    if not pdfs:
        raise UserError("there is no PDF among the inputs; name PDFs or a folder of them")
    return pdfs


def _check_out(out: Path, sources: list[Source], force: bool) -> None:
    if out.is_dir():
        raise UserError(f"--out {out} is a folder; name a file, such as {out / 'mine.toml'}")
    inputs = [source.path for source in sources if source.path.exists()]
    if out.suffix.lower() in SOURCE_SUFFIXES or (out.exists() and any(map(out.samefile, inputs))):
        raise UserError(f"--out {out} could overwrite an input; name a .toml file")
    if out.suffix != ".toml":
        raise UserError(f"--out {out} is not the name of a style; end it in .toml")
    if out.exists() and not force:
        raise UserError(f"{out} already exists; choose another name, or replace it with --force")


def _sample(sources: list[Source], password: str | None, on_error: OnError) -> dict[Source, list[int]]:
    counts = {}
    for source in sources:
        try:
            counts[source] = len(page_numbers(source.path, password))
        except UserError as error:
            on_error(error)
    chosen = _spread(list(counts), MOST_DOCUMENTS)
    return {
        source: sample_pages(counts[source], min(MOST_PAGES // len(chosen), MOST_PAGES_OF_ONE)) for source in chosen
    }


def _surveys(sample: dict[Source, list[int]], settings: Settings, on_error: OnError, show: bool) -> list[Survey]:
    if not sample:
        return []
    network = load(settings)
    if missing := [role for role in ROLES if role not in network.classes]:
        raise UserError(f"{settings.model} does not find {missing[0]}; use a model with the `full` label scheme")
    surveys, done, total = [], 0, sum(map(len, sample.values()))
    with progress("Measuring", total, show=show) as report:
        for source, numbers in sample.items():
            try:
                found = survey(source.name, read_leaves(source.path, numbers, network, settings.password))
                if found is None:
                    raise UserError(f"{source.path} has too little running text to measure; leave it out")
                surveys.append(found)
            except UserError as error:
                on_error(error)
            done += len(numbers)
            report(done, f"{done:,} of {total:,} pages")
    return surveys


def _notes(layouts: list[Layout], dropped: list[list[Survey]], given: int) -> list[str]:
    notes = []
    if given > MOST_DOCUMENTS:
        notes.append(f"Of {given:,} PDFs, an even sample of at most {MOST_DOCUMENTS} was measured.")
    if scans := [one.name for layout in layouts for one in layout.surveys if not one.has_text]:
        notes.append(
            f"No text layer in {listed(scans)}: only geometry was measured there. The type size is an estimate, "
            "and fonts, labels and numbering were not seen. For scans, train with --scan."
        )
    for layout in layouts:
        if layout.changed:
            names, keys = listed([one.name for one in layout.surveys]), ", ".join(layout.changed)
            notes.append(f"{names}: {keys} went beyond what a style allows, and got the nearest value that works.")
    if dropped:
        names = listed([one.name for group in dropped for one in group])
        notes.append(f"Left out {counted(len(dropped), 'rare layout')}: {names}. Fit those separately.")
    return notes
