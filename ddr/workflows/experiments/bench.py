"""The sets and models under an experiments folder. They are named by what decides them, so experiments share them."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random

from ddr.datasets.coco import CocoWriter
from ddr.datasets.generate import generate
from ddr.datasets.read import read_set
from ddr.files import holding
from ddr.style.styles import load_style
from ddr.workflows.experiments.definition import Condition
from ddr.workflows.experiments.noise import spoiled

_MOST_TEST_PAGES = 300


@dataclass(frozen=True)
class Bench:
    folder: Path
    pages: int
    """In a whole training set."""
    passes: int
    recipe: str | Path
    threads: int | None
    device: str | None
    show_progress: bool

    @property
    def pages_seen(self) -> int:
        return self.pages * self.passes

    def model(self, condition: Condition, seed: int) -> Path:
        """Trains the run, or finishes it, unless that has been done."""
        from ddr.detector.training import train

        variant = f"share{condition.share:g}-noise{condition.noise:g}-jitter{condition.jitter:g}"
        with self._generated(condition.styles, "train", seed, self.pages) as folder:
            labels = folder / f"{variant}.json"
            if not labels.exists():
                _write_labels(folder, labels, condition, Random(seed))
        name = f"{folder.name}-{variant}-{Path(self.recipe).stem}-seen{self.pages_seen}"
        return train(
            self.folder / "models" / name,
            recipe=self.recipe,
            data=[labels],
            seed=seed,
            pages=self.pages_seen,
            threads=self.threads,
            device=self.device,
            show_progress=self.show_progress,
        )

    def test_set(self, styles: list[str]) -> Path:
        with self._generated(styles, "test", 0, min(self.pages, _MOST_TEST_PAGES)) as folder:
            return folder

    @contextmanager
    def _generated(self, styles: list[str], split: str, seed: int, pages: int) -> Iterator[Path]:
        loaded = [load_style(style) for style in styles]
        digest = hashlib.sha256(repr([style.variants for style in loaded]).encode()).hexdigest()[:6]
        folder = self.folder / "sets" / f"{'+'.join(style.name for style in loaded)}-{digest}-{split}{pages}-seed{seed}"
        # Jobs of an array wait for the one that is making their set.
        with holding(Path(f"{folder}.lock"), folder, wait=True):
            yield generate(
                folder,
                pages,
                styles=styles,
                seed=seed,
                split=split,
                workers=self.threads,
                show_progress=self.show_progress,
            )


def _write_labels(folder: Path, labels: Path, condition: Condition, rng: Random) -> None:
    whole = read_set(folder)
    with CocoWriter(labels, whole.classes, whole.info) as writer:
        for page in whole.pages[: max(round(len(whole.pages) * condition.share), 1)]:
            writer.add(spoiled(rng, page, condition.noise, condition.jitter))
