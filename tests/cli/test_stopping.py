import signal

import pytest

from commands import Command, leftovers, run

WRITERS = """
from pathlib import Path
from ddr.cli.main import app, main
from ddr.datasets.workers import ordered_map
from ddr.files import locked, replacing, write_whole
from mishaps import write_for_ever

@app.command()
def hang():
    with locked(Path("out")), replacing(Path("out/own")) as partial:
        partial.touch()
        list(ordered_map(write_for_ever, [Path("out/a"), Path("out/b")], 2))

@app.command()
def write():
    with locked(Path("out")):
        write_whole(Path("out/big"), bytes(10_000))

@app.command()
def finalise():
    import os, signal, threading

    class Signalled:
        def __del__(self):
            signal.raise_signal(signal.SIGTERM)

    Signalled()
    threading.Event().wait()

main()
"""


@pytest.fixture
def options(tmp_path, pytestconfig):
    tools = pytestconfig.rootpath / "tests" / "tools"
    return {"cwd": tmp_path, "program": ("-c", f"import sys; sys.path.append({str(tools)!r})\n{WRITERS}")}


@pytest.mark.parametrize("group", [True, False])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_command_leaves_nothing(tmp_path, options, number, group):
    with Command("hang", **options) as command:
        command.wait_for(lambda: len(list(tmp_path.glob("out/.*.partial"))) == 3)
        command.send(number, group=group)
        assert command.finish() == 128 + number
        assert command.stderr == "ddr: stopped; run the same command again to finish\n"
    assert not list((tmp_path / "out").iterdir())


def test_ctrl_c_while_workers_start(options):
    with Command("hang", **options) as command:
        command.wait_for(command.workers)
        command.send(signal.SIGINT, group=True)
        assert (command.finish(), command.stderr.count("\n")) == (130, 1)


def test_a_signal_during_a_finaliser_is_not_lost(options):
    stopped = run("finalise", **options)
    assert (stopped.returncode, stopped.stderr.count("\n")) == (143, 1)


def test_a_second_command_is_refused_until_the_first_is_killed(tmp_path, options):
    with Command("hang", **options) as command:
        command.wait_for(lambda: len(list(tmp_path.glob("out/.*.partial"))) == 3)
        second = run("write", **options)
        assert (second.returncode, "another command is writing to out" in second.stderr) == (2, True)
        command.send(signal.SIGKILL)
        command.finish()
    assert leftovers(tmp_path)
    assert run("write", **options).returncode == 0
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["big"]


def test_a_write_that_fails_is_one_line_with_the_path(tmp_path, options):
    failed = run("write", max_file_bytes=5000, **options)
    assert (failed.returncode, failed.stderr.count("\n")) == (2, 1)
    assert "cannot write out/big" in failed.stderr
    assert not list((tmp_path / "out").iterdir())
