"""`ddr export-model`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from ddr.files import claimed


def export_model(
    model: Annotated[Path, Argument(metavar="MODEL", help="A model folder, or `shipped`.")],
    out: Annotated[Path, Argument(metavar="OUT.onnx", help="The file to write.")],
) -> None:
    """Write a model as ONNX, which detects without torch."""
    from ddr.detector import export

    with claimed(out):
        print(f"Wrote {export.export_model(model, out)}")
