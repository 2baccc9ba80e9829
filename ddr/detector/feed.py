"""The endless supply of training pages, from the generator, from labelled sets, or from both."""

import itertools
import math
import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from torch.utils.data import IterableDataset, get_worker_info

from ddr.datasets.source import Source
from ddr.detector.augment import Example, augmented
from ddr.detector.loader import Group
from ddr.detector.losses import IGNORED
from ddr.detector.recipe import Recipe
from ddr.errors import UserError
from ddr.images import read_image
from ddr.page import Page
from ddr.render.raster import darkest_channel

DPI = 100
SHUFFLED_PAGES = 600
"""A document's pages arrive in a row, so they wait in a pool of this size and leave it at random."""
SMALLEST_POOL = 150
"""Workers share out the pool, or a GPU's sixteen would hold 9 GB of pages."""

Item = TypeVar("Item")
Labelled = tuple[Path, Page]
"""An image file and its labels."""


@dataclass(frozen=True)
class Sources:
    classes: list[str]
    styles: list[str | Path]
    """Empty if nothing is generated."""
    labels: str | Path
    scan: float
    seed: int
    stored: list[Labelled]


def as_example(page: Page, classes: list[str]) -> Example:
    """Regions of other classes become background; boxes are cut to the page, and empty ones dropped."""
    assert page.image is not None
    regions = [region for region in page.regions if region.label in classes]
    boxes = np.array([region.box for region in regions], np.float32).reshape(-1, 4)
    boxes = boxes.clip(0, np.array([page.width, page.height] * 2, np.float32))
    labels = np.array([IGNORED if region.crowd else classes.index(region.label) for region in regions], np.int64)
    solid = (boxes[:, 2:] > boxes[:, :2]).all(axis=1)
    return Example(darkest_channel(page.image), boxes[solid], labels[solid])


def with_image(path: Path, page: Page) -> Page:
    image = read_image(path)
    if image.shape[:2] != (page.height, page.width):
        sizes = f"{image.shape[1]}x{image.shape[0]} pixels, but its labels say {page.width}x{page.height}"
        raise UserError(f"{path} is {sizes}; mend the set (`ddr check` lists every such page)")
    return Page(page.name, page.width, page.height, page.regions, image=image)


class Rarity:
    """Repeat-factor sampling (Gupta et al., 2019), from running counts: a page with a rare class comes more often."""

    COMMON = 0.5
    MOST = 3.0

    def __init__(self) -> None:
        self.pages = 0
        self.pages_with: Counter[int] = Counter()

    def weigh(self, example: Example) -> float:
        labels = np.unique(example.labels).tolist()
        self.pages += 1
        self.pages_with.update(labels)
        share = min((self.pages_with[label] for label in labels), default=self.pages) / self.pages
        return min(max(math.sqrt(self.COMMON / share), 1), self.MOST)


class Feed(IterableDataset[Group | UserError]):
    """`rank` is (i, n) in the ith of n training processes, which all get different pages."""

    def __init__(
        self,
        sources: Sources,
        recipe: Recipe,
        group_size: int,
        pages_seen: int,
        first_document: int,
        rank: tuple[int, int] = (0, 1),
    ) -> None:
        self.sources = sources
        self.recipe = recipe
        self.group_size = group_size
        self.pages_seen = pages_seen
        self.next_document = first_document
        self.rank = rank

    def __iter__(self) -> Iterator[Group | UserError]:
        worker, (rank, ranks) = get_worker_info(), self.rank
        # A process's share is split among its workers, so machines may differ in how many they have.
        shard = (rank + ranks * worker.id, ranks * worker.num_workers) if worker else self.rank
        try:
            yield from self._groups(shard)
        except UserError as error:
            yield error  # raised in a worker, it would reach the user wrapped in a traceback

    def _groups(self, shard: tuple[int, int]) -> Iterator[Group]:
        sources = self.sources
        rng = random.Random(f"{sources.seed}/{self.pages_seen}/{shard}")
        share = self.recipe.synthetic_share if sources.styles and sources.stored else float(bool(sources.styles))
        generated, stored = self._generated(shard, rng), self._stored(shard)
        waiting: dict[tuple[int, ...], list[Example]] = {}
        while True:
            example = augmented(next(generated if rng.random() < share else stored), self.recipe.model.canvas, rng)
            alike = waiting.setdefault(example.grey.shape, [])
            alike.append(example)
            if len(alike) == self.group_size:
                yield Group.of(waiting.pop(example.grey.shape), self.next_document)

    def _generated(self, shard: tuple[int, int], rng: random.Random) -> Iterator[Example]:
        pool: list[Example] = []
        size = max(SHUFFLED_PAGES // shard[1], SMALLEST_POOL)
        rarity = Rarity()
        for page in self._pages(shard):
            example = as_example(page, self.sources.classes)
            # A pass over a fixed number of pages shows each once.
            weight = 1 if self.recipe.distinct_pages else self.recipe.repeats * rarity.weigh(example)
            repeats = int(weight + rng.random())
            pool += [example] * repeats
            # While the pool fills it gives out half of what it takes in, so training starts at once.
            filling = len(pool) < size
            for _ in range(repeats):
                if not filling or rng.random() < 0.5:
                    yield pool.pop(rng.randrange(len(pool)))

    def _pages(self, shard: tuple[int, int]) -> Iterator[Page]:
        sources = self.sources
        source = Source.load(sources.styles, sources.seed, "train", sources.labels, DPI, sources.scan)
        for turn, (index, length) in enumerate(self._documents(source), self.next_document):
            if turn % shard[1] == shard[0]:
                self.next_document = turn + 1
                yield from source.render(index, source.sheets(index)[:length])

    def _documents(self, source: Source) -> Iterator[tuple[int, int]]:
        """Each document's index and length, from the next turn on. A fixed number of pages is shuffled each pass."""
        if not self.recipe.distinct_pages:
            return source.plan(None, self.next_document)
        documents = list(source.plan(self.recipe.distinct_pages))
        return itertools.islice(_passes(documents, random.Random(self.sources.seed)), self.next_document, None)

    def _stored(self, shard: tuple[int, int]) -> Iterator[Example]:
        """Workers take turns through one shuffled order, so that each pass shows every page once."""
        passes = _passes(self.sources.stored, random.Random(f"{self.sources.seed}/{self.pages_seen}"))
        for path, page in itertools.islice(passes, shard[0], None, shard[1]):
            yield as_example(with_image(path, page), self.sources.classes)


def _passes(items: list[Item], rng: random.Random) -> Iterator[Item]:
    while True:
        yield from rng.sample(items, len(items))
