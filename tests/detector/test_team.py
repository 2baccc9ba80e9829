"""Two real processes share a run, over gloo on the loopback interface."""

import signal
import socket
import sys
from contextlib import ExitStack, contextmanager
from itertools import islice
from types import SimpleNamespace

import pytest
import torch

from commands import Command
from ddr.datasets.source import Source
from ddr.detector import feed
from ddr.detector.recipe import Recipe
from ddr.detector.run import CHECKPOINT
from ddr.detector.store import CARD, WEIGHTS, read_card
from ddr.detector.weights import read_tensors
from forked import Train
from toys import write_recipe, write_set

LOOPBACK = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return str(server.getsockname()[1])


@contextmanager
def machines(*commands):
    """A process for each command, as `torchrun` starts them on separate machines: nobody ends the one that is left."""
    shared = LOOPBACK | {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": free_port(), "TORCHELASTIC_RUN_ID": "test"}
    shared |= {"WORLD_SIZE": str(len(commands)), "LOCAL_WORLD_SIZE": "1", "LOCAL_RANK": "0"}
    with ExitStack() as stack:
        yield [stack.enter_context(Train(*each, env=shared | {"RANK": str(n)})) for n, each in enumerate(commands)]


@pytest.fixture
def options(tmp_path, blocks):
    recipe = write_recipe(tmp_path, checkpoint_minutes=1e-9)
    return "--recipe", recipe, "--data", blocks, "--threads", 1, "--device", "cpu"


def test_torchrun_keeps_to_a_time_budget_and_reports_once(tmp_path, options):
    launch = "--nproc-per-node", 2, "--master-addr", "127.0.0.1", "--local-addr", "127.0.0.1", "--master-port"
    train = "-m", "ddr", "train", tmp_path / "model", *options, "--minutes", 0.01
    with Command(*launch, free_port(), *train, program=("-m", "torch.distributed.run"), env=LOOPBACK) as run:
        assert run.finish() == 0
        assert run.stdout.count("Trained on") == 1
    record = read_card(tmp_path / "model")["training"]
    assert record["finished"] and record["pages_seen"] == 4 * record["steps"] and record["seconds"] >= 0.6
    assert len(list((tmp_path / "model" / "logs").iterdir())) == 1


@pytest.mark.parametrize("victim", [0, 1])
def test_a_killed_process_stops_the_other_and_the_run_resumes_from_the_leaders_folder(tmp_path, options, victim):
    commands = [(tmp_path / name, *options, "--pages", 40) for name in ("model", "elsewhere")]
    with machines(*commands) as runs:
        runs[0].wait_for((tmp_path / "model" / CARD).exists)
        runs[victim].send(signal.SIGKILL)
        assert runs[1 - victim].finish() == 2
        assert "another process of this run stopped" in runs[1 - victim].stderr
    before = read_tensors(tmp_path / "model" / CHECKPOINT)[1]["position"]["pages_seen"]
    with machines(*commands) as runs:
        assert [run.finish() for run in runs] == [0, 0]
        assert f"after {before} pages" in runs[0].stderr and not runs[1].stdout
    record = read_card(tmp_path / "model")["training"]
    assert (record["finished"], record["steps"], record["pages_seen"]) == (True, 10, 40)
    assert not (tmp_path / "elsewhere").exists()


@pytest.mark.parametrize(
    ("mistake", "message"), [(("--seed", 1), "differs from the first in seed"), (("--data", "absent"), "absent")]
)
def test_a_mistake_on_one_machine_stops_both(tmp_path, options, mistake, message):
    with machines((tmp_path / "model", *options), (tmp_path / "model", *options, *mistake)) as runs:
        assert [run.finish() for run in runs] == [2, 2]
        assert message in runs[1].stderr


def test_the_leaders_weights_learn_from_the_others_pages(tmp_path, options):
    """Only the second machine's pictures differ between the runs."""
    own, other = (write_set(tmp_path / name / "set", 4, 0) for name in "ab")
    for image in (other / "images").iterdir():
        image.write_bytes((own / "images" / "1.png").read_bytes())

    def weights(name, second):
        rest = *options[:2], *options[4:], "--pages", 8
        with machines(*[(tmp_path / name, "--data", pages, *rest) for pages in (own, second)]) as runs:
            assert [run.finish() for run in runs] == [0, 0]
        return read_tensors(tmp_path / name / WEIGHTS)[0]["head.classes.weight"]

    first = weights("first", own)
    assert torch.equal(first, weights("again", own)) and not torch.equal(first, weights("changed", other))


@pytest.fixture
def documents(monkeypatch):
    """The (index, pages) that a process's worker draws first, with the drawing itself left out."""
    monkeypatch.setattr(Source, "sheets", lambda source, index: [None] * 999)
    monkeypatch.setattr(Source, "render", lambda source, index, sheets: [(index, len(sheets))])
    monkeypatch.setattr(feed.Feed, "_groups", feed.Feed._pages)

    def drawn(count, recipe, rank=(0, 1), worker=(0, 1), first=0):
        monkeypatch.setattr(feed, "get_worker_info", lambda: SimpleNamespace(id=worker[0], num_workers=worker[1]))
        sources = feed.Sources(["figure"], ["acl"], "full", 0, 0, [])
        return list(islice(feed.Feed(sources, recipe, 1, 0, first, rank), count))

    return drawn


def test_processes_share_out_the_documents_whatever_their_numbers_of_workers(documents):
    drawn = documents(6, Recipe(), (0, 2)) + [d for n in range(3) for d in documents(2, Recipe(), (1, 2), (n, 3))]
    assert sorted(index for index, _ in drawn) == list(range(12))


def test_each_pass_shows_the_distinct_pages_once_in_a_new_order_and_resumes_in_place(documents):
    recipe = Recipe(distinct_pages=75)
    wanted = list(Source.load("acl", 0, "train", "full", 100, 0).plan(75))
    drawn = documents(2 * len(wanted), recipe)
    first, second = drawn[: len(wanted)], drawn[len(wanted) :]
    assert sorted(first) == sorted(second) == wanted and first != second
    assert documents(3, recipe, first=len(wanted) + 1) == second[1:4]
