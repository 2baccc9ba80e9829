import os

import psutil
import pytest

from commands import leftovers, wait_until
from ddr.datasets.workers import map_in_workers, ordered_map
from ddr.errors import UserError
from mishaps import die_if_negative, die_once, write_for_ever


def test_results_keep_their_order():
    assert list(ordered_map(abs, range(0, -50, -1), 2)) == list(range(50))


def test_what_a_worker_prints_is_not_taken_for_a_result():
    assert list(ordered_map(os.system, ["echo hello"], 2)) == [0]


def test_a_workers_error_is_raised_here():
    with pytest.raises(ValueError, match="'x'"):
        list(ordered_map(int, ["1", "x"], 2))


def test_the_item_of_a_killed_worker_is_done_again(tmp_path):
    assert list(ordered_map(die_once, [tmp_path / "a", tmp_path / "b"], 2)) == ["a", "b"]


def test_a_worker_that_dies_twice_is_an_error():
    with pytest.raises(UserError, match="died"):
        list(ordered_map(os._exit, [1, 1, 1], 2))


def test_only_the_item_that_kills_workers_is_lost():
    results = map_in_workers(die_if_negative, [0, -1, 2, 3], 2, on_crash=lambda item, cause: f"{item} {cause}")
    assert [str(result).split(":")[0] for result in results] == ["0", "-1 Killed", "2", "3"]


def test_no_item_is_blamed_for_a_worker_that_cannot_start():
    with pytest.raises(UserError, match="exit status 7"):
        list(map_in_workers(abs, [1], 1, os._exit, (7,), on_crash=lambda item, cause: item))


def test_busy_workers_end_with_the_caller_and_leave_no_files(tmp_path):
    def paths():
        yield from (tmp_path / "a", tmp_path / "b")
        wait_until(lambda: len(leftovers(tmp_path)) == 2)
        raise KeyboardInterrupt

    before = psutil.Process().children()
    with pytest.raises(KeyboardInterrupt):
        list(ordered_map(write_for_ever, paths(), 2))
    assert set(psutil.Process().children()) <= set(before)
    assert not list(tmp_path.iterdir())
