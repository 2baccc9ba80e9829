"""CPU time a page and peak memory of generate, merge, export and eval, as a set grows.

    python benchmarks/scale.py FOLDER [--pages 2000 20000 200000] [--formats coco yolo ...] [--scored 5000 50000]

Each figure is of one whole command in one process, on Linux. The pages are as cheap as can be, so that whatever grows
with the set stands out. Two shards are extended from each size to the next, and merged into a set of that size.
The sets stay in FOLDER, and are not made again: 200,000 pages need 2 GB, and an export up to 2 more.
"""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

from measure import DDR, time_command

FORMATS = "coco yolo voc imagefolder webdataset chargrid pix2struct structure-qa instructdoc"
SHARDS = 2
STYLE = """
document = { pages = [10, 20], blank_pages = 0.5, references = 0, appendix = 0, monochrome = 1 }
page = { size = "a5", columns = 1, margin_side = 105, margin_top = 150, margin_bottom = 150, stamp = 0 }
fonts = { body = "times", sans = "times", mono = "times", maths = "times" }
body = { size = 16, spacing = 1.15, words = 10, maths = 0, hyphenated = 0 }
content = { equations = 0, theorems = 0, listings = 0, bare_tables = 0 }
title = { teaser = 0, scale = 1.1 }
authors = { count = 1 }
floats = { figures = 0, tables = 0, algorithms = 0 }
"""
# In a process of its own, because a child's peak memory starts from its parent's.
WRITE_SCORED = """
import pathlib, random, sys
sys.path.append(sys.argv[1])
from scoring import write_files
write_files(pathlib.Path(sys.argv[2]), pathlib.Path(sys.argv[3]), int(sys.argv[4]), random.Random(0))
"""


def run(*arguments: object) -> tuple[float, float]:
    """The CPU seconds and peak megabytes of a ddr command."""
    return time_command([*DDR, *arguments])[1:]


def show(job: str, size: int, pages: int, seconds: float, megabytes: float) -> None:
    print(
        f"{job:20}{size:9,} pages{seconds:8.1f} s{1000 * seconds / pages:7.2f} ms a page{megabytes:7.0f} MB", flush=True
    )


def grow(folder: Path, size: int, held: int) -> None:
    style, shards = folder / "cheap.toml", [folder / f"shard-{index}" for index in range(SHARDS)]
    style.write_text(STYLE)
    options = [f"--pages={size}", f"--style={style}", "--dpi=20", "--text", "--workers=1"]
    costs = [run("generate", shard, *options, f"--shard={index}/{SHARDS}") for index, shard in enumerate(shards)]
    show("generate", size, size - held, sum(seconds for seconds, _ in costs), max(memory for _, memory in costs))
    show("merge", size, size, *run("merge", *shards, "--out", folder / f"set-{size}"))


def export(folder: Path, size: int, to: str) -> None:
    show(f"export {to}", size, size, *run("export", folder / f"set-{size}", folder / "exported", "--to", to))
    shutil.rmtree(folder / "exported")


def score(folder: Path, size: int) -> None:
    truth, found = folder / "truth.json", folder / "found.json"
    subprocess.run([sys.executable, "-c", WRITE_SCORED, Path(__file__).parent, truth, found, str(size)], check=True)
    show("eval", size, size, *run("eval", truth, "--detections", found))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, nargs="*", default=[2000, 20_000, 200_000])
    parser.add_argument("--formats", nargs="*", default=FORMATS.split())
    parser.add_argument("--scored", type=int, nargs="*", default=[5000, 50_000])
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    for size in sorted(arguments.pages):
        if not (folder / f"set-{size}" / "annotations.json").exists():
            sizes = [int(labels.parent.name.removeprefix("set-")) for labels in folder.glob("set-*/annotations.json")]
            grow(folder, size, max(sizes, default=0))
        for to in arguments.formats:
            export(folder, size, to)
    for size in arguments.scored:
        score(folder, size)


if __name__ == "__main__":
    main()
