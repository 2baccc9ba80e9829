import pytest

import ddr
from toys import write_recipe, write_set


@pytest.fixture(scope="session")
def blocks(tmp_path_factory):
    return write_set(tmp_path_factory.mktemp("set"), 60, 0, info={"generated": {"seed": 7, "split": "test"}})


@pytest.fixture
def brief(tmp_path, blocks):
    """Trains for a few steps."""

    def run(name="model", settings=None, **arguments):
        usual = {"recipe": write_recipe(tmp_path, **settings or {}), "data": [blocks], "pages": 4, "threads": 1}
        return ddr.train(tmp_path / name, device="cpu", **usual | arguments)

    return run
