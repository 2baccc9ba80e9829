from pathlib import Path
from typing import Annotated

import typer

from ddr.cli.options import PasswordOption
from ddr.datasets.fields import printable


def check(
    path: Annotated[Path, typer.Argument(metavar="SET", help="A COCO, YOLO, VOC or pdffigures set.")],
    decode: Annotated[bool, typer.Option("--decode", help="Read each image whole, to find damaged ones.")] = False,
    list_all: Annotated[bool, typer.Option("--all", help="List every fault, not five of each kind.")] = False,
    password: PasswordOption = None,
) -> None:
    """Validate a set and count its boxes. Exits with 1 if it has faults."""
    from ddr.datasets.check import check as check_set

    checked = check_set(path, decode=decode, password=password)
    lines = [f"{checked.pages:,} pages ({checked.empty_pages:,} without boxes), {sum(checked.boxes.values()):,} boxes"]
    width = max(map(len, checked.boxes), default=0)
    lines += [f"  {name:{width}} {count:9,}" for name, count in checked.boxes.items()]
    lines += [f"Note: {note}" for note in checked.notes]
    for kind, places in checked.faults.items():
        shown = places if list_all else places[:5]
        lines += [f"Fault: {kind}: {len(places):,}", *(f"  {place}" for place in shown)]
        lines += [f"  and {len(places) - len(shown):,} more (--all lists them)"] * (len(shown) < len(places))
    print("\n".join(map(printable, lines + ["No faults."] * checked.ok)))
    if not checked.ok:
        raise typer.Exit(1)
