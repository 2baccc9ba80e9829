"""An experiment's result files: keeping other commands out of them, and the scores that a stopped one has."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

from ddr.datasets.ledger import Ledger, digest, stamp
from ddr.datasets.read import read_set
from ddr.errors import UserError
from ddr.files import beside, claimed
from ddr.workflows.detectjob import model_stamp
from ddr.workflows.evaluate import own_map_file
from ddr.workflows.experiments.bench import Bench
from ddr.workflows.experiments.measures import Figure, measured
from ddr.workflows.experiments.results import result_files


class Scorer:
    """Scores a model on a test, unless a stopped command has done so and neither has changed since."""

    def __init__(self, bench: Bench, kind: str, ledger: Ledger) -> None:
        self._bench, self._kind, self._ledger = bench, kind, ledger
        self._earlier = dict(ledger[offset] for offset in ledger.earlier)
        self._set_digest = cache(_set_digest)

    def measured(self, model: Path, sets: list[Path]) -> tuple[list[Figure], list[str]]:
        key = digest([model_stamp(model), *map(self._set_digest, sets)])
        if key in self._earlier:
            rows, notes = self._earlier[key]
            return [Figure(name, value, span and tuple(span), *rest) for name, value, span, *rest in rows], notes
        result = measured(self._bench, self._kind, model, sets)
        self._ledger.add([key, result])
        return result


@contextmanager
def scoring(bench: Bench, stem: Path, kind: str) -> Iterator[Scorer]:
    """Claims the result files of the experiment `stem`, which the block is to write."""
    files = result_files(stem)
    _check_ours(*files)
    with ExitStack() as stack:
        for path in files:
            stack.enter_context(claimed(path))
        ledger = stack.enter_context(Ledger(beside(files[0], "progress"), digest([kind, bench.device])))
        yield Scorer(bench, kind, ledger)
        ledger.delete()


def _check_ours(data: Path, *others: Path) -> None:
    if data.is_file() and b'"pages_seen":' in data.read_bytes():
        return
    for path in filter(Path.exists, (data, *others)):
        raise UserError(f"{path} is not an experiment's result, and would be overwritten; choose another folder")


def _set_digest(path: Path) -> str:
    pageset = read_set(path)
    images = [pageset.images and stamp(pageset.images / page.name) for page in pageset.pages]
    return digest([path, pageset.classes, stamp(own_map_file(path)), *pageset.pages, *images])
