"""`ddr export`."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ddr.cli.options import PasswordOption
from ddr.errors import UserError

_FORMATS = (
    "coco, yolo, voc, imagefolder or webdataset; with text records, chargrid, pix2struct, structure-qa or instructdoc."
)


def export(
    source: Annotated[
        Path, Argument(metavar="SET", help="A labelled set; for chargrid, also a PDF or a folder of them.")
    ],
    out: Annotated[Path, Argument(metavar="OUT", help="A new or empty folder.")],
    to: Annotated[str, Option(metavar="FORMAT", help=_FORMATS)],
    labels: Annotated[str | None, Option(metavar="NAME|FILE", help="Relabel by this scheme.")] = None,
    shares: Annotated[
        str | None,
        Option(
            metavar="TRAIN,VAL[,TEST]", help="Split by document, such as 80,10,10. By default a set keeps its splits."
        ),
    ] = None,
    seed: Annotated[int, Option(help="Decides the splits, masks and instructions.")] = 0,
    mask: Annotated[bool, Option("--mask", help="For pix2struct: hide half of the words on each image.")] = False,
    model: Annotated[Path | None, Option(help="Finds the regions of PDFs. By default the shipped model.")] = None,
    password: PasswordOption = None,
) -> None:
    """Write a set as YOLO, VOC, chargrids or another format."""
    import ddr

    counts = ddr.export(
        source,
        out,
        to,
        labels=labels,
        shares=None if shares is None else _numbers(shares),
        seed=seed,
        mask=mask,
        model=model,
        password=password,
        show_progress=True,
    )
    print(f"{out} holds {to}; pages: " + ", ".join(f"{split} {count:,}" for split, count in counts.items()))


def _numbers(shares: str) -> list[float]:
    try:
        return [float(share) for share in re.split("[,/:]", shares)]
    except ValueError:
        raise UserError(f"--shares {shares!r} is not a list of numbers; write such as 80,10,10") from None
