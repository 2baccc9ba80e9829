"""Real `ddr train` processes, stopped in each way that a run can be."""

import json
import shutil
import signal

import pytest

from commands import contents, leftovers
from ddr.detector import plan
from ddr.detector.run import CHECKPOINT, Run
from ddr.detector.store import CARD, load_network, read_card
from ddr.detector.weights import read_tensors, write_tensors
from ddr.errors import UserError
from forked import Train
from toys import write_recipe

ALWAYS_SAVING = {"checkpoint_minutes": 1e-9}


def seen(folder):
    return read_card(folder)["training"]["pages_seen"] if (folder / CARD).exists() else 0


@pytest.fixture
def model(tmp_path):
    return tmp_path / "model"


@pytest.fixture
def start(tmp_path, model, blocks):
    recipe = write_recipe(tmp_path, **ALWAYS_SAVING)

    def command(pages=10**6, threads=1, **options):
        arguments = "--recipe", recipe, "--data", blocks, "--pages", pages, "--threads", threads, "--device", "cpu"
        return Train(model, *arguments, **options)

    return command


@pytest.mark.parametrize(
    ("number", "threads", "status"), [(signal.SIGKILL, 2, -9), (signal.SIGINT, 1, 130), (signal.SIGTERM, 1, 143)]
)
def test_a_stopped_run_leaves_a_model_and_no_worker_and_resumes(start, model, number, threads, status):
    with start(threads=threads) as run:
        run.wait_for(lambda: seen(model))
        assert bool(run.workers()) == (threads > 1)
        run.send(number, group=number != signal.SIGKILL)
        assert run.finish() == status
        if number != signal.SIGKILL:
            assert run.stderr.count("ddr: stopped") == 1 and not leftovers(model)
    assert load_network(model, "cpu").classes == ["figure", "table"]
    before = read_tensors(model / CHECKPOINT)[1]["position"]["pages_seen"]
    with start() as run:
        run.wait_for(lambda: seen(model) > before)
        assert f"after {before:,} pages" in run.stderr


def loader_of(run):
    return next((worker for worker in run.workers() if "popen_loky" in " ".join(worker.cmdline())), None)


def test_ctrl_c_while_a_worker_is_starting_ends_both_quietly(start):
    with start(threads=2) as run:
        worker = run.wait_for(lambda: loader_of(run))
        run.wait_for(lambda: worker.memory_info().rss > 60e6)  # it is importing
        run.send(signal.SIGINT, group=True)
        assert run.finish() == 130


def test_a_dead_worker_is_an_error(start, model):
    with start(threads=2) as run:
        run.wait_for(lambda: seen(model))
        loader_of(run).kill()
        assert run.finish() == 2
        assert "a process that loads pages died" in run.stderr
    assert read_tensors(model / CHECKPOINT)[1]["position"]["pages_seen"] >= seen(model) > 0


def test_the_second_command_on_a_folder_is_refused_and_the_first_goes_on(start, model):
    with start() as first:
        first.wait_for(lambda: seen(model))
        with start() as second:
            assert second.finish() == 2 and "another command is writing" in second.stderr
        before = seen(model)
        first.wait_for(lambda: seen(model) > before)


@pytest.mark.parametrize("room", [400, 100_000], ids=["for no log", "for no checkpoint"])
def test_a_full_disk_keeps_the_last_checkpoint(start, brief, model, interrupted, room):
    interrupted(pages=8)
    before = contents(model)
    with start(pages=8, max_file_bytes=room) as run:
        assert run.finish() == 2
        assert f"cannot write {model}" in run.stderr
    assert contents(model).items() >= before.items() and not leftovers(model)
    assert seen(brief(settings=ALWAYS_SAVING, pages=8)) == 8


@pytest.fixture
def interrupted(brief, monkeypatch):
    """Leaves a run half done, after its first checkpoint."""
    save = Run.save

    def save_and_stop(*arguments, **options):
        save(*arguments, **options)
        raise KeyboardInterrupt

    def run(**arguments):
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Run, "save", save_and_stop)
            brief(settings=ALWAYS_SAVING, **arguments)

    return run


def test_another_generator_refuses_a_half_done_run_but_not_a_finished_one(brief, interrupted, model, monkeypatch):
    generated = {"styles": ["acl"], "settings": ALWAYS_SAVING | {"synthetic_share": 0}}
    finished = brief("finished", **generated)
    interrupted(styles=["acl"])
    before = contents(model), contents(finished)
    later = plan.versions() | {"generator": "later"}
    monkeypatch.setattr(plan, "versions", lambda: later)
    with pytest.raises(UserError, match="another version of the generator"):
        brief(settings=ALWAYS_SAVING, styles=["acl"])
    brief("finished", **generated)
    assert (contents(model), contents(finished)) == before
    assert seen(brief("further", from_model=model)) == 4


def test_a_changed_style_refuses_a_half_done_run(brief, interrupted, tmp_path):
    style = tmp_path / "own.toml"
    style.write_text("document.pages = 2")
    interrupted(styles=[style])
    style.write_text("document.pages = 3")
    with pytest.raises(UserError, match="or a style"):
        brief(settings=ALWAYS_SAVING, styles=[style])


def test_a_run_of_the_first_release_resumes(brief, interrupted, model):
    interrupted()
    tensors, notes = read_tensors(model / CHECKPOINT)
    card = read_card(model)
    for record in (notes["record"], card["training"]):
        del record["generator"]
        for key in ("engine", "backbone_weights", "pages", "passes", "distinct_pages"):
            del record["recipe"][key]
    del card["engine"]
    write_tensors(model / CHECKPOINT, tensors, notes)
    (model / CARD).write_text(json.dumps(card))
    assert seen(brief(settings=ALWAYS_SAVING)) == 4


def test_a_kill_at_the_very_end_leaves_no_checkpoint_behind(brief, interrupted, model, tmp_path):
    interrupted()
    kept = shutil.copy(model / CHECKPOINT, tmp_path)
    brief(settings=ALWAYS_SAVING)
    shutil.copy(kept, model)
    assert not (brief(settings=ALWAYS_SAVING) / CHECKPOINT).exists()
