"""`ddr generate`."""

import re
from pathlib import Path
from typing import Annotated, Literal

import typer

from ddr.cli.options import LabelsOption, ScanOption, SeedOption, StyleOption
from ddr.errors import UserError


def generate(
    out: Annotated[Path, typer.Argument(metavar="OUT", help="Folder for the set. Run again to resume or extend it.")],
    pages: Annotated[int, typer.Option(help="Number of pages.")],
    styles: StyleOption = None,
    seed: SeedOption = 0,
    split: Annotated[Literal["train", "val", "test"], typer.Option(help="No two splits share a document.")] = "train",
    labels: LabelsOption = "full",
    dpi: Annotated[float, typer.Option(help="Resolution of the images.")] = 100,
    image_format: Annotated[Literal["jpeg", "png"], typer.Option(help="Format of the images.")] = "jpeg",
    scan: ScanOption = 0,
    pdf: Annotated[bool, typer.Option("--pdf", help="Also keep each document as a PDF.")] = False,
    text: Annotated[
        bool, typer.Option("--text", help="Also record each document's words, structure, cells and LaTeX.")
    ] = False,
    workers: Annotated[int | None, typer.Option(help="Processes to use. [default: one a core]")] = None,
    shard: Annotated[
        str | None, typer.Option(metavar="I/N", help="Write only part I of N, counting from 0, for ddr merge.")
    ] = None,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Draw the pages on a Ray cluster: HOST:PORT or auto.")
    ] = None,
) -> None:
    """Generate pages with exact boxes, as a COCO set."""
    import ddr

    ddr.generate(
        out,
        pages,
        styles=styles or "random",
        seed=seed,
        split=split,
        labels=labels,
        dpi=dpi,
        image_format=image_format,
        scan=scan,
        pdf=pdf,
        text=text,
        workers=workers,
        shard=None if shard is None else _parse_shard(shard),
        ray=ray,
        show_progress=True,
    )
    print(f"{out} holds {f'shard {shard} of ' if shard else ''}{pages} {'page' if pages == 1 else 'pages'}")


def _parse_shard(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d{1,9})/(\d{1,9})", text.strip())):
        raise UserError(f"--shard takes I/N, such as 0/4 for the first of four, not {text!r}")
    return int(match[1]), int(match[2])
