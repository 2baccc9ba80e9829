"""Options that several commands share."""

from typing import Annotated

import typer

StyleOption = Annotated[
    list[str] | None,
    typer.Option(
        "--style", metavar="NAME|FILE", help="One of ddr style list, or your own; repeat to mix. [default: random]"
    ),
]
LabelsOption = Annotated[
    str, typer.Option(metavar="NAME|FILE", help="Label scheme: full, ddr, publaynet, doclaynet, cs150 or your own.")
]
SeedOption = Annotated[int, typer.Option(help="The same seed gives the same pages.")]
ScanOption = Annotated[float, typer.Option(help="Share of documents that look scanned, from 0 to 1.")]
PasswordOption = Annotated[str | None, typer.Option(envvar="DDR_PDF_PASSWORD", help="Opens protected PDFs.")]
ThreadsOption = Annotated[int | None, typer.Option(help="How many cores to use. By default all.")]
DeviceOption = Annotated[str | None, typer.Option(help="cpu, cuda, cuda:1... By default CUDA where there is one.")]
