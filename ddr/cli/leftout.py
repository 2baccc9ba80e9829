"""Inputs that a command cannot use. Each is named at once, and the command fails after it has done the rest."""

import sys

import typer

from ddr.datasets.fields import counted
from ddr.errors import UserError


class LeftOut:
    def __init__(self) -> None:
        self._count = 0

    def add(self, error: UserError) -> None:
        self._count += 1
        print(f"ddr: {error}", file=sys.stderr)

    def exit_if_any(self) -> None:
        if self._count:
            print(f"ddr: left out {counted(self._count, 'input')}; see above", file=sys.stderr)
            raise typer.Exit(1)
