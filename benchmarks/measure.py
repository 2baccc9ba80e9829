"""What a command or a call costs. Each runs in a fresh process, on Linux.

A child's peak memory starts from its parent's, so whatever imports this should import nothing large.
"""

import json
import os
import pkgutil
import resource
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

DDR = (sys.executable, "-m", "ddr")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    """Workers included."""
    megabytes: float
    """The peak of the largest process."""


class Call(NamedTuple):
    prepare: str
    """`module:function`. It takes `arguments`, does what is not to be counted, and returns the work to time."""
    arguments: Sequence[object]
    python: str = sys.executable


def time_command(command: Sequence[object]) -> Cost:
    """The whole command, start-up included. It runs in an empty folder, which is then deleted."""
    return _run(command)[0]


def time_call(call: Call) -> Cost:
    cost, printed = _run([call.python, __file__, call.prepare, json.dumps(call.arguments, default=str)])
    seconds, cpu_seconds = json.loads(printed.splitlines()[-1])
    return Cost(seconds, cpu_seconds, cost.megabytes)


def evaluated(expression: str, module: str, python: str = sys.executable) -> list[str]:
    """The items of an expression that needs `module`, without importing that here."""
    return _run([python, "-c", f"import {module}; print(*{expression})"])[1].split()


def ddr_function(name: str, arguments: list[object], options: dict[str, object]) -> Callable[[], object]:
    return partial(pkgutil.resolve_name(f"ddr:{name}"), *arguments, **options)


def _run(command: Sequence[object]) -> tuple[Cost, str]:
    words = [str(word) for word in command]
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        start = time.perf_counter()
        with subprocess.Popen(words, cwd=folder, stdout=out, stderr=err) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        out.seek(0)
        err.seek(0)
        printed = out.read().decode(errors="replace")
        if status:
            raise SystemExit(f"{shlex.join(words)} failed:\n{printed}{err.read().decode(errors='replace')}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024), printed


def _cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


if __name__ == "__main__":
    work = pkgutil.resolve_name(sys.argv[1])(*json.loads(sys.argv[2]))
    wall, cpu = time.perf_counter(), _cpu_seconds()
    work()
    print(f"\n{json.dumps([time.perf_counter() - wall, _cpu_seconds() - cpu])}")
