"""The sets and files that the cases read. Each is made once, when it is first wanted."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from measure import DDR, Call, time_call, time_command

SEED = 77


class Sized(NamedTuple):
    pages: int
    path: Path


@dataclass
class Inputs:
    folder: Path
    pages: int
    """The size of the large set, which the other sizes follow."""

    def share(self, factor: float) -> int:
        return max(round(self.pages * factor), 2)

    @cached_property
    def one(self) -> Sized:
        return self._generated("one", 1)

    @cached_property
    def medium(self) -> Sized:
        return self._generated("medium", self.share(0.1))

    @cached_property
    def large(self) -> Sized:
        time_command([*DDR, "merge", *self.shards, "--out", self.folder / "large"])
        return Sized(self.pages, self.folder / "large")

    @cached_property
    def shards(self) -> list[Path]:
        return [self._generated(f"shard-{index}", self.pages, f"--shard={index}/2").path for index in range(2)]

    @cached_property
    def only_shard(self) -> Path:
        return self._generated("only-shard", 1, "--shard=0/1").path

    @cached_property
    def long_pdf(self) -> Sized:
        time_call(Call("inputs:joined", [self.medium.path / "pdf", self.folder / "long.pdf"]))
        return Sized(self.medium.pages, self.folder / "long.pdf")

    @cached_property
    def scored(self) -> tuple[Sized, Path]:
        """Made-up labels without images, and detections for them."""
        truth, found = Sized(self.share(5), self.folder / "truth.json"), self.folder / "found.json"
        time_call(Call("scoring:files", [truth.path, found, truth.pages]))
        return truth, found

    def _generated(self, name: str, pages: int, *options: str) -> Sized:
        settings = [f"--pages={pages}", f"--seed={SEED}", "--split=test", "--text", "--pdf", *options]
        time_command([*DDR, "generate", self.folder / name, *settings])
        return Sized(pages, self.folder / name)


def joined(folder: str, out: str) -> Callable[[], object]:
    import pypdfium2

    whole = pypdfium2.PdfDocument.new()
    for path in sorted(Path(folder).glob("*.pdf")):
        whole.import_pages(pypdfium2.PdfDocument(path))
    return lambda: whole.save(out)
