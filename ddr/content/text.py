"""Rich text: spans and inline formulas, one after another."""

from typing import Literal, NamedTuple

from ddr.content.maths import Formula

Dress = Literal["plain", "bold", "italic", "bold-italic", "small-caps", "mono", "link", "url", "super", "sub", "note"]
"""`note` is a footnote's mark in the text, which looks like `super`."""


class Span(NamedTuple):
    """Lines break at spaces only, so spans carry their own: `Span("see "), Span("Table 1", "link"), Span(".")`."""

    text: str
    dress: Dress = "plain"


Rich = list[Span | Formula]
