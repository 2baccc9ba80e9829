"""Document Domain Randomization: a layout detector trained on generated pages alone."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ddr.errors import UserError
from ddr.page import Box, Page, Region

if TYPE_CHECKING:
    from ddr.datasets.check import check
    from ddr.datasets.generate import generate
    from ddr.datasets.merge import merge
    from ddr.datasets.records import read_record
    from ddr.datasets.stream import pages
    from ddr.detector.export import export_model
    from ddr.detector.training import train
    from ddr.workflows.detect import detect, detect_stream
    from ddr.workflows.evaluate import evaluate
    from ddr.workflows.experiments.experiment import experiment
    from ddr.workflows.export import export
    from ddr.workflows.fit.fitting import fit_style
    from ddr.workflows.preview import preview

    __version__: str

__all__ = [
    "Box",
    "Page",
    "Region",
    "UserError",
    "check",
    "detect",
    "detect_stream",
    "evaluate",
    "experiment",
    "export",
    "export_model",
    "fit_style",
    "generate",
    "merge",
    "pages",
    "preview",
    "read_record",
    "train",
]

# Loaded on first use, so that generating pages never pays for importing torch.
_HOMES = {
    "check": "ddr.datasets.check",
    "detect": "ddr.workflows.detect",
    "detect_stream": "ddr.workflows.detect",
    "evaluate": "ddr.workflows.evaluate",
    "experiment": "ddr.workflows.experiments.experiment",
    "export": "ddr.workflows.export",
    "export_model": "ddr.detector.export",
    "fit_style": "ddr.workflows.fit.fitting",
    "generate": "ddr.datasets.generate",
    "merge": "ddr.datasets.merge",
    "pages": "ddr.datasets.stream",
    "preview": "ddr.workflows.preview",
    "read_record": "ddr.datasets.records",
    "train": "ddr.detector.training",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "__version__":
            return import_module("importlib.metadata").version("ddr-layout")
        if name not in _HOMES:
            raise AttributeError(f"module 'ddr' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
