"""The `ddr` command. Each command imports its work lazily, so `--help` is quick and never loads torch."""

import io
import sys
from typing import Annotated

import typer

import ddr
from ddr.cli import check, detect, evaluate, experiment, export, export_model, generate, merge, preview, style, train
from ddr.cli.stopping import stoppable
from ddr.errors import UserError
from ddr.files import NO_ROOM

app = typer.Typer(
    help="Build a document layout detector without labelling a page.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Start with: ddr detect paper.pdf --draw out",
)
app.command()(generate.generate)
app.command()(merge.merge)
app.command()(preview.preview)
app.command()(train.train)
app.command()(detect.detect)
app.command("eval")(evaluate.evaluate)
app.command()(experiment.experiment)
app.command()(check.check)
app.command()(export.export)
app.command("export-model")(export_model.export_model)
app.add_typer(style.app, name="style")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"ddr {ddr.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a class name must not crash a terminal that cannot show it
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with stoppable():
            app()
    except (UserError, OSError, MemoryError) as error:
        print(f"ddr: {_message(error)}", file=sys.stderr)
        sys.exit(2)


def _message(error: UserError | OSError | MemoryError) -> str:
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, MemoryError):
        return "out of memory; run the command again on fewer cores, or where there is more"
    if error.errno in NO_ROOM:
        place = error.filename2 or error.filename or "the results"  # a copy's second name is its target
        return f"cannot write {place}: {NO_ROOM[error.errno]}; make room and run the same command again"
    return f"{error.filename or 'error'}: {error.strerror or error}"
