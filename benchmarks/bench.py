"""Times each command and its Python function, and the peers, and prints Markdown tables. It needs Linux.

    python benchmarks/bench.py [GROUP ...] [--pages 1000] [--images FOLDER] [--peer-python OTHER_VENV/bin/python]

The peers are `typst` and `pycocotools`, in this environment, and `rapid-layout`. That brings its own OpenCV, so install
it and onnxruntime in another.
"""

import argparse
import os
import platform
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from cases import GROUPS, Case
from inputs import Inputs
from measure import DDR, Cost, evaluated, time_call, time_command
from peers import Contest, contests, image_files, medians

PEERS = "peers"
_COLUMNS = ("job", "pages", "wall s", "CPU s", "peak MB", "pages a second")

Row = list[str]


def case_rows(cases: Iterable[Case]) -> Iterator[Row]:
    for name, pages, command, call in cases:
        yield [*_cells(name, pages, time_command(command)), f"{time_call(call).seconds:.2f}" if call else ""]


def contest_rows(all_contests: Iterable[Contest]) -> Iterator[Row]:
    for contest in all_contests:
        ours, peer = contest.ours, contest.peer
        if not contest.has_peer():
            yield [*_cells(ours.name, ours.pages, *medians([ours], 1)), ""]
            yield [peer.name, *[""] * (len(_COLUMNS) - 1), f"`{contest.module}` is not installed"]
            continue
        our_cost, peer_cost = medians([ours, peer], contest.rounds)
        ratio = (our_cost.cpu_seconds / ours.pages) / (peer_cost.cpu_seconds / peer.pages)
        yield [*_cells(ours.name, ours.pages, our_cost), f"{ratio:.2f}"]
        yield [*_cells(peer.name, peer.pages, peer_cost), "1"]


def _cells(name: str, pages: int | None, cost: Cost) -> Row:
    rate = f"{pages / cost.seconds:,.1f}" if pages and pages > 1 else ""
    figures = f"{cost.seconds:.2f}", f"{cost.cpu_seconds:.2f}", f"{cost.megabytes:,.0f}"
    return [name, f"{pages:,}" if pages else "", *figures, rate]


def print_table(title: str, last_column: str, rows: Iterable[Row]) -> None:
    print(f"\n### {title}\n\n| {' | '.join([*_COLUMNS, last_column])} |\n| --- |{' ---: |' * len(_COLUMNS)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def hardware() -> str:
    model = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    [cores] = evaluated("[ddr.datasets.workers.usable_cores()]", "ddr.datasets.workers")
    gigabytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    processor = model[1] if model else platform.machine()
    return f"{processor}, {cores} cores, {gigabytes:.0f} GB, Linux, Python {platform.python_version()}"


def parse_options() -> argparse.Namespace:
    names = [PEERS, *GROUPS]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("groups", nargs="*", default=names, metavar="GROUP", help=f"{', '.join(names)}; by default all")
    parser.add_argument("--pages", type=int, default=1000, help="the large size, which the others follow")
    parser.add_argument("--images", type=Path, help="real pages to compare the detectors on; by default generated ones")
    parser.add_argument("--peer-python", default=sys.executable, help="a Python that has rapid-layout")
    options = parser.parse_args()
    if unknown := [name for name in options.groups if name not in names]:
        parser.error(f"there is no group {unknown[0]!r}; choose from {', '.join(names)}")
    if options.pages < 2:
        parser.error("--pages should be 2 or more")
    if options.images and not image_files(options.images):
        parser.error(f"--images {options.images} holds no JPEG or PNG files")
    if not (python := shutil.which(options.peer_python)):
        parser.error(f"--peer-python {options.peer_python} is not a program")
    options.peer_python = str(Path(python).absolute())  # following its link would leave its environment
    return options


def main() -> None:
    options, start = parse_options(), time.perf_counter()
    print(f"{hardware()}.\nThe large size is {options.pages:,} pages.")
    if PEERS in options.groups:
        print(f"The detectors are compared on {'the pages of `--images`' if options.images else 'generated pages'}.")
    with tempfile.TemporaryDirectory() as folder:
        inputs = Inputs(Path(folder), options.pages)
        time_command([*DDR, "generate", "set", f"--pages={inputs.share(0.2)}", "--dpi=20"])  # fills the font cache
        for group in options.groups:
            if group == PEERS:
                rows = contest_rows(contests(inputs, options.images, options.peer_python))
                print_table("Peers", "CPU a page, to the peer's", rows)
            else:
                print_table(group.capitalize(), "function, wall s", case_rows(GROUPS[group](inputs)))
    print(f"The run took {time.perf_counter() - start:.0f} s.", file=sys.stderr)


if __name__ == "__main__":
    main()
