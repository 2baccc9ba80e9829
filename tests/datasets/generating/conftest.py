import sys
from pathlib import Path

import pytest

import ddr

CHEAP = Path(__file__).with_name("cheap.toml")


@pytest.fixture(scope="session")
def cheap():
    """Generates pages that take a few milliseconds each."""
    return lambda out, pages, **more: ddr.generate(out, pages, **{"styles": CHEAP, "dpi": 20, "workers": 1} | more)


@pytest.fixture(scope="session")
def cheap_arguments():
    """Those of the command that does what `cheap` does."""
    return lambda out, pages, *more: ["generate", out, f"--pages={pages}", f"--style={CHEAP}", "--dpi=20", *more]


@pytest.fixture(scope="session")
def command():
    return [sys.executable, "-m", "ddr"]


@pytest.fixture
def shards(tmp_path, cheap):
    def write(pages, count, **more):
        return [cheap(tmp_path / f"shard{index}", pages, shard=(index, count), **more) for index in range(count)]

    return write
