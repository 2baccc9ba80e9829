from types import SimpleNamespace

from ddr import progress


def test_the_time_left_leaves_out_start_up(monkeypatch, capsys):
    clock = iter([0, 100, 130, 160])
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    with progress.progress("Working", 10, show=True) as report:
        report(4, "a")
        report(7, "b")
        report(10, "c")
    assert capsys.readouterr().err.splitlines() == ["Working 40%  a", "Working 70%  b  0:00:30 left", "Working 100%  c"]
