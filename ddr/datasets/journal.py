"""The labels of a set in the making: one line to a finished document, so that a killed run loses only the rest."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import orjson

from ddr.page import Box, Page, Region


class Made(NamedTuple):
    """A document whose files are in place."""

    line: bytes
    pages: int
    size: int
    """The bytes of disk that it took."""


def journal_line(pages: Iterable[Page]) -> bytes:
    rows = [
        [
            page.name,
            page.width,
            page.height,
            [[r.label, *r.box] for r in page.regions],
            page.document,
            page.number,
            page.kind,
        ]
        for page in pages
    ]
    return orjson.dumps(rows, float, orjson.OPT_APPEND_NEWLINE)


def parse_line(line: bytes) -> list[Page]:
    return [
        Page(name, width, height, [Region(label, Box(*box)) for label, *box in regions], *rest)
        for name, width, height, regions, *rest in orjson.loads(line)
    ]


def read_journal(path: Path) -> Iterator[tuple[list[Page], int]]:
    """Each document's pages and the length of its line. A line that was cut short or damaged ends the journal."""
    with path.open("rb") as file:
        for line in file:
            try:
                pages = parse_line(line)
            except (ValueError, TypeError):
                return
            if line.endswith(b"\n"):
                yield pages, len(line)
