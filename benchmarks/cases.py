"""What is timed: each command with its Python function, in groups that make a table each."""

import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple

from inputs import SEED, Inputs
from measure import DDR, Call, evaluated

_FUNCTIONS = {"eval": "evaluate", "export-model": "export_model", "style fit": "fit_style"}


class Case(NamedTuple):
    name: str
    pages: int | None
    command: list[object]
    call: Call | None = None

    def command_only(self) -> "Case":
        return self._replace(call=None)


def case(name: str, size: int | None, command: str, *arguments: object, **options: object) -> Case:
    """A command and the call that does the same. Both write to the current folder."""
    words = [word for argument in arguments for word in (argument if isinstance(argument, list) else [argument])]
    flags = [f"--{key.replace('_', '-')}" + ("" if value is True else f"={value}") for key, value in options.items()]
    call = Call("measure:ddr_function", [_FUNCTIONS.get(command, command), arguments, options])
    return Case(name, size, [*DDR, *command.split(), *words, *flags], call)


def start_up(_: Inputs) -> Iterator[Case]:
    yield Case("Python alone", None, [sys.executable, "-c", "pass"])
    yield Case("`import ddr`", None, [sys.executable, "-c", "import ddr"])
    for words in "--help", "style list", "style show ieee":
        yield Case(f"`ddr {words}`", None, [*DDR, *words.split()])


def generate(inputs: Inputs) -> Iterator[Case]:
    for pages in 1, inputs.pages:
        yield case("`generate`", pages, "generate", "set", pages=pages, seed=SEED)
    for options in [], ["--scan=1"], ["--text"], ["--pdf"], ["--image-format=png"]:
        yield _on_one_worker(inputs, *options)
    yield case("`merge`, one shard", 1, "merge", [inputs.only_shard], out="set")
    yield case("`merge`, two shards", inputs.pages, "merge", inputs.shards, out="set")
    for pages in 1, min(inputs.share(0.04), 100):
        yield case("`preview`", pages, "preview", out="sheet.png", pages=pages, seed=SEED)


def styles(inputs: Inputs) -> Iterator[Case]:
    for name in evaluated("ddr.style.styles.style_names()", "ddr.style.styles"):
        yield _on_one_worker(inputs, f"--style={name}")


def _on_one_worker(inputs: Inputs, *options: str) -> Case:
    pages, words = inputs.share(0.2), ["generate", "--workers=1", *options]
    return Case(f"`{' '.join(words)}`", pages, [*DDR, *words, "set", f"--pages={pages}", f"--seed={SEED}"])


def train(inputs: Inputs) -> Iterator[Case]:
    pages, options = inputs.share(0.1), {"val": inputs.one.path, "seed": SEED}
    for seen in 1, pages:
        yield case("`train`", seen, "train", "model", pages=seen, **options)
    yield case(
        "`train --data`", pages, "train", "model", pages=pages, data=inputs.medium.path, **options
    ).command_only()
    yield case("`export-model`", None, "export-model", "shipped", "model.onnx")


def detect(inputs: Inputs) -> Iterator[Case]:
    for pages, path in inputs.one, inputs.medium:
        yield case("`detect`, images", pages, "detect", path / "images")
    yield case("`detect`, images", inputs.pages, "detect", inputs.large.path / "images").command_only()
    yield case("`detect`, a PDF", 1, "detect", inputs.one.path / "pdf")
    pages, pdf = inputs.long_pdf
    yield case("`detect`, a PDF", pages, "detect", pdf)
    yield case("`detect --draw`, a PDF", pages, "detect", pdf, draw="drawn").command_only()
    yield case("`detect --crops`, a PDF", pages, "detect", pdf, crops="crops").command_only()
    for pages, path in inputs.one, inputs.medium:
        yield case("`style fit`", pages, "style fit", path / "pdf", out="fitted.toml")


def evaluate(inputs: Inputs) -> Iterator[Case]:
    for pages, path in inputs.one, inputs.medium:
        yield case("`eval`", pages, "eval", path)
    yield case("`eval --report`", pages, "eval", path, report="report.html").command_only()
    (pages, truth), found = inputs.scored
    yield case("`eval --detections`", pages, "eval", truth, detections=found)
    yield case("`eval --detections --report`", pages, "eval", truth, detections=found, report="r.html").command_only()
    for pages, path in inputs.one, inputs.large:
        yield case("`check`", pages, "check", path)
    yield case("`check --decode`", pages, "check", path, decode=True)


def export(inputs: Inputs) -> Iterator[Case]:
    for to in evaluated("ddr.datasets.export.FORMATS", "ddr.datasets.export"):
        for pages, path in inputs.one, inputs.large:
            yield case(f"`export --to={to}`", pages, "export", path, "out", to=to)
    yield case("`export --to=pix2struct --mask`", pages, "export", path, "out", to="pix2struct", mask=True)


GROUPS: dict[str, Callable[[Inputs], Iterator[Case]]] = {
    "start-up": start_up,
    "generate": generate,
    "styles": styles,
    "train": train,
    "detect": detect,
    "eval": evaluate,
    "export": export,
}
