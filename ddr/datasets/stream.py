"""Generated pages one by one, with nothing on disk."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ddr.datasets.source import Source, Styles, check_shard
from ddr.page import Page
from ddr.render.recorder import Recorder


def pages(
    count: int | None = None,
    *,
    styles: Styles = "random",
    seed: int = 0,
    split: str = "train",
    labels: str | Path = "full",
    dpi: float = 100,
    scan: float = 0.0,
    shard: tuple[int, int] = (0, 1),
    first_document: int = 0,
    text: bool = False,
) -> Iterator[Page]:
    """The pages that `generate` writes with the same settings, each with its `image`; endless without a `count`.

    `shard=(i, n)` gives every nth document from the ith, for one of n loader processes.
    With `text`, each page has its document's `record` and its own `text`.
    """
    source = Source.load(styles, seed, split, labels, dpi, scan)
    check_shard(shard)
    return (
        page
        for index, length in source.plan(count, first_document)
        if index % shard[1] == shard[0]
        for page in _document(source, index, length, text)
    )


def _document(source: Source, index: int, length: int, text: bool) -> Iterable[Page]:
    sheets = source.sheets(index)[:length]
    if not text:
        return source.render(index, sheets)
    recorder = Recorder(source.name(index))
    rendered = list(source.render(index, sheets, recorder=recorder))  # a page's links may lead to any other
    record = recorder.finish()
    return [replace(page, record=record) for page in rendered]
