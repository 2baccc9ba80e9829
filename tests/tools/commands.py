"""Real `ddr` processes for tests to stop, kill and starve of disk. Import it as `commands`."""

import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

PATIENCE_S = 300
"""Only a hang reaches this, however busy the machine."""


def wait_until(condition, what="the condition"):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return result


class Command:
    """`with Command("detect", ...) as run:` starts `ddr` in a session of its own, and leaves nothing of it running.

    With `max_file_bytes`, a write beyond that size fails, as on a full disk. `program` replaces `-m ddr`.
    """

    def __init__(self, *arguments, cwd=None, env=None, max_file_bytes=None, program=("-m", "ddr")):
        def prepare():
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # the tests themselves may run as a background job
            if max_file_bytes:
                resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_bytes, max_file_bytes))

        self._out, self._err = tempfile.TemporaryFile(), tempfile.TemporaryFile()  # noqa: SIM115
        # Python does not notice a cached module that the limit cut short.
        limited = {"PYTHONDONTWRITEBYTECODE": "1"} if max_file_bytes else {}
        self.process = subprocess.Popen(
            [sys.executable, *program, *map(str, arguments)],
            cwd=cwd,
            env=os.environ | limited | (env or {}),
            stdout=self._out,
            stderr=self._err,
            start_new_session=True,
            preexec_fn=prepare,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.survivors():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()
        self._out.close()
        self._err.close()

    def wait_for(self, condition):
        """Waits until `condition()` is true, and fails if the command ends first."""

        def check():
            ended = self.process.poll() is not None
            result = condition()
            assert result or not ended, f"the command ended first, with {self.process.returncode}: {self.stderr}"
            return result

        return wait_until(check)

    def wait_until_held(self):
        """See `held_at`."""
        self.wait_for(lambda: "[held]" in self.stderr)

    def send(self, number, *, group=False):
        """A terminal's Ctrl-C and a scheduler's SIGTERM go to the whole group; `kill` goes to the command alone."""
        (os.killpg if group else os.kill)(self.process.pid, number)

    def survivors(self):
        """The living processes of this command, even those whose parent has died."""
        living = []
        for pid in psutil.pids():
            with suppress(ProcessLookupError, PermissionError, psutil.NoSuchProcess):
                if os.getsid(pid) == self.process.pid and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                    living.append(psutil.Process(pid))
        return living

    def workers(self):
        return [process for process in self.survivors() if process.pid != self.process.pid]

    def finish(self):
        """The exit status, once the command and all that it started have ended without a traceback."""
        status = self.process.wait(PATIENCE_S)
        wait_until(lambda: not self.survivors(), "the workers to end")
        assert "Traceback" not in self.stderr, self.stderr
        return status

    @property
    def stdout(self):
        return _text(self._out)

    @property
    def stderr(self):
        return _text(self._err)


def _text(file):
    return os.pread(file.fileno(), 1 << 24, 0).decode(errors="replace")


def run(*arguments, **options):
    """Runs a `Command` to its end."""
    with Command(*arguments, **options) as command:
        return subprocess.CompletedProcess(arguments, command.finish(), command.stdout, command.stderr)


def contents(folder, pattern="*"):
    """Every file under `folder` that matches, hidden or not, with its bytes."""
    files = sorted(path for path in Path(folder).rglob(pattern) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def leftovers(folder):
    """The temporary files, locks and journals under `folder`, all of which are hidden."""
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob(".*"))


def held_at(pattern):
    """An `env` in which a process stands still at an event such as `open *.png` or `os.rename *.partial`."""
    return {"PYTHONPATH": str(Path(__file__).with_name("tripwire")), "TRIP": "hold", "TRIP_AT": pattern}


def crashing_at(pattern):
    return held_at(pattern) | {"TRIP": "crash"}
