"""`ddr merge`."""

from pathlib import Path
from typing import Annotated

import typer


def merge(
    shards: Annotated[list[Path], typer.Argument(metavar="SHARD", help="The folder of every shard, in any order.")],
    out: Annotated[Path, typer.Option(help="Folder for the whole set. Run again to resume.")],
) -> None:
    """Join the shards of generate --shard into one set."""
    import ddr

    ddr.merge(shards, out, show_progress=True)
    print(f"{out} holds the whole set; the shards are no longer needed")
