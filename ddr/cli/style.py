"""`ddr style`."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ddr.cli.leftout import LeftOut
from ddr.cli.options import DeviceOption, PasswordOption, ThreadsOption
from ddr.datasets.fields import counted

app = typer.Typer(help="List, show and fit page styles.", no_args_is_help=True, rich_markup_mode=None)


@app.command("list")
def list_styles() -> None:
    """Name the built-in styles."""
    from ddr.style.styles import load_style, style_names

    for name in style_names():
        print(f"{name:13}{load_style(name).description}")


@app.command()
def show(name: Annotated[str, Argument(metavar="NAME|FILE", help="A built-in style, or a TOML file.")]) -> None:
    """Check a style and print its file, as a start for your own."""
    from ddr.files import find_toml
    from ddr.style.styles import load_style, style_folder

    load_style(name)
    print(find_toml(name, style_folder(), "style").read_text(encoding="utf-8-sig"), end="")


@app.command()
def fit(
    inputs: Annotated[list[Path], Argument(metavar="PDF", readable=False, help="PDFs, or folders of them.")],
    out: Annotated[Path, Option(help="The style file to write, such as mine.toml.")],
    force: Annotated[bool, Option("--force", help="Replace that file if it exists.")] = False,
    password: PasswordOption = None,
    model: Annotated[Path | None, Option(help="The detector to measure with. By default the shipped one.")] = None,
    threads: ThreadsOption = None,
    device: DeviceOption = None,
) -> None:
    """Measure unlabelled PDFs and write a style like them."""
    from ddr.workflows.fit.fitting import fit_style

    left_out = LeftOut()
    fitted = fit_style(
        inputs,
        out,
        force=force,
        password=password,
        model=model,
        threads=threads,
        device=device,
        on_error=left_out.add,
        show_progress=True,
    )
    for note in fitted.notes:
        print(note, file=sys.stderr)
    measured = f"{counted(fitted.pages, 'page')} of {counted(fitted.documents, 'document')}"
    print(f"Wrote {out}: {counted(fitted.layouts, 'layout')}, from {measured}")
    left_out.exit_if_any()
