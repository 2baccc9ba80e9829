"""`ddr detect`."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ddr.cli.leftout import LeftOut
from ddr.cli.options import DeviceOption, PasswordOption, ThreadsOption
from ddr.datasets.fields import counted
from ddr.errors import UserError


def detect(
    inputs: Annotated[
        list[Path], Argument(metavar="INPUT", readable=False, help="Images, PDFs, or folders to search for them.")
    ],
    out: Annotated[
        str | None,
        Option(
            metavar="FILE",
            help="The COCO JSON file to write. By default detections.json, in the --draw or --crops folder if any.",
        ),
    ] = None,
    model: Annotated[Path | None, Option(help="A model folder or ONNX file. By default the shipped model.")] = None,
    min_score: Annotated[float, Option(help="Leave out regions that score less. Use 0.05 to measure AP.")] = 0.5,
    draw: Annotated[Path | None, Option(metavar="DIR", help="Save each page with its boxes drawn.")] = None,
    crops: Annotated[
        Path | None, Option(metavar="DIR", help="Cut out figures and tables, and list them with their captions.")
    ] = None,
    password: PasswordOption = None,
    threads: ThreadsOption = None,
    device: DeviceOption = None,
) -> None:
    """Find the regions of images and PDFs."""
    from ddr.workflows.detect import write_detections
    from ddr.workflows.detectjob import Settings

    left_out = LeftOut()
    if out and out.endswith(("/", os.sep)):  # a Path would forget the slash, and write a file of that name
        raise UserError(f"--out {out} is a folder; name a file, such as {out}detections.json")
    file = Path(out) if out else (draw or crops or Path()) / "detections.json"
    settings = Settings(model, min_score, threads, device, password, draw, crops)
    pages, regions = write_detections(inputs, file, settings, on_error=left_out.add, show_progress=True)
    print(f"Wrote {counted(regions, 'region')} on {counted(pages, 'page')} to {file}")
    for what, folder in (("Drawings", draw), ("Crops", crops)):
        if folder:
            print(f"{what} are in {folder}")
    left_out.exit_if_any()
