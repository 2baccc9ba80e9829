"""Pages a second of ddr's training loop, beside torchvision's stock loop, for the same network, batch and set.

    python benchmarks/training.py [--recipe paper] [--steps 100] [--device cuda]

The stock loop is that of torchvision's detection reference: float images from a loader, the model's own transform and
losses, SGD with momentum, and the loss read each step. On a GPU it also runs with its `--amp` option. Every side reads
the same JPEG files with the same number of workers, and starts from the same weights. The first steps are not counted.
"""

import argparse
import copy
import itertools
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import torch
from PIL import Image
from torch.utils.data import DataLoader, Dataset, RandomSampler
from torchvision.transforms.functional import to_tensor

import ddr
from ddr.datasets.workers import usable_cores
from ddr.detector.engines import build
from ddr.detector.feed import Feed, Sources
from ddr.detector.learner import Learner, keep_freed_memory
from ddr.detector.loader import loading, worker_count
from ddr.detector.plan import Plan, make_plan
from ddr.detector.recipe import load_recipe
from ddr.detector.runtime import choose_device
from ddr.detector.team import Team

Step = Callable[[], object]


class StockPages(Dataset):
    def __init__(self, sources: Sources) -> None:
        self.sources = sources

    def __len__(self) -> int:
        return len(self.sources.stored)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, dict[str, torch.Tensor]]:
        path, page = self.sources.stored[index]
        boxes = torch.tensor([region.box for region in page.regions], dtype=torch.float32).reshape(-1, 4)
        labels = torch.tensor([self.sources.classes.index(r.label) + 1 for r in page.regions], dtype=torch.int64)
        return to_tensor(Image.open(path).convert("RGB")), {"boxes": boxes, "labels": labels}


@contextmanager
def stock(model: torch.nn.Module, plan: Plan, device: torch.device, threads: int, amp: bool = False) -> Iterator[Step]:
    network, pages = model.network.to(device), StockPages(plan.sources)
    torch.set_num_threads(threads)
    optimiser = torch.optim.SGD(network.parameters(), lr=2e-5, momentum=0.9, weight_decay=1e-4)  # as in its warm-up
    scaler = torch.amp.GradScaler(device.type, enabled=amp)
    sampler, workers = RandomSampler(pages, num_samples=10**7), worker_count(device, threads, plan.recipe.batch // 2)
    batches = iter(DataLoader(pages, plan.recipe.batch, sampler=sampler, num_workers=workers, collate_fn=list))

    def step() -> None:
        images, targets = zip(*next(batches), strict=True)
        images = [image.to(device) for image in images]
        targets = [{key: value.to(device) for key, value in target.items()} for target in targets]
        with torch.autocast(device.type, enabled=amp):
            loss = sum(network(images, targets).values())
        loss.item()
        optimiser.zero_grad()
        scaler.scale(loss).backward()
        scaler.step(optimiser)
        scaler.update()

    yield step


@contextmanager
def ours(model: torch.nn.Module, plan: Plan, device: torch.device, threads: int) -> Iterator[Step]:
    keep_freed_memory()
    torch.backends.cudnn.benchmark = True
    learner, numbers = Learner(model, plan.recipe, Team(device), threads), itertools.count()
    feed = Feed(plan.sources, plan.recipe, learner.group_size, 0, 0)
    with learner.pool, loading(feed, worker_count(device, threads, len(learner.lanes)), device) as groups:
        yield lambda: learner.step(list(itertools.islice(groups, len(learner.lanes))), next(numbers), 0)


def seconds(step: Step, count: int, device: torch.device) -> tuple[float, float]:
    """On the clock, and of this process's CPU time."""
    start = time.perf_counter(), time.process_time()
    for _ in range(count):
        step()
    if device.type == "cuda":
        torch.cuda.synchronize(device)
    return time.perf_counter() - start[0], time.process_time() - start[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--recipe", default="paper", help="one with the torchvision engine")
    parser.add_argument("--batch", type=int, help="even; by default the recipe's")
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--warm-up", type=int, default=150, help="enough steps to use up the pages loaded ahead")
    parser.add_argument("--device")
    parser.add_argument("--threads", type=int, default=usable_cores())
    options = parser.parse_args()
    recipe, device = load_recipe(options.recipe), choose_device(options.device)
    if recipe.engine != "torchvision":
        parser.error(f"{options.recipe} has the {recipe.engine} engine, which torchvision's loop cannot train")
    recipe = recipe.model_copy(update={"batch": options.batch or recipe.batch})
    sides = {"torchvision": stock} | ({"torchvision --amp": partial(stock, amp=True)} if device.type == "cuda" else {})
    pages, speeds = options.steps * recipe.batch, {}
    with tempfile.TemporaryDirectory() as folder:
        data = [ddr.generate(Path(folder) / "set", min(pages, 1000), styles="acl", workers=options.threads)]
        unset = dict.fromkeys(("pages", "minutes", "labels", "scan", "from_model"))
        plan = make_plan(recipe, data=data, styles=[], seed=0, **unset)
        model = build(recipe.model, plan.sources.classes)
        hardware = torch.cuda.get_device_name(device) if device.type == "cuda" else f"{options.threads} CPU threads"
        print(f"{options.recipe}, batch {recipe.batch}, {options.steps} steps, {hardware}, torch {torch.__version__}")
        for name, side in (sides | {"ddr": ours}).items():  # last, as it tunes the process
            with side(copy.deepcopy(model), plan, device, options.threads) as step:
                seconds(step, options.warm_up, device)
                wall, cpu = seconds(step, options.steps, device)
            speeds[name] = pages / wall
            print(f"{name:18} {speeds[name]:7.2f} pages a second, {cpu / pages:.3f} CPU-seconds a page", flush=True)
    for name in sides:
        print(f"ddr trains {speeds['ddr'] / speeds[name]:.2f} times as fast as {name}")


if __name__ == "__main__":
    main()
