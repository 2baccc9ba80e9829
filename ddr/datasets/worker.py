"""One worker process. It has pipes of its own, so its death is seen at once and harms no other worker."""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from ddr.errors import UserError
from ddr.files import remove_unfinished

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
)
_PROGRAM = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve(int(sys.argv[1]))"
_GRACE_S = 2


class WorkerDied(Exception):
    """The message is the cause."""


class Worker:
    """A fresh interpreter that does not run the caller's script again, so that needs no `__main__` guard."""

    def __init__(self) -> None:
        command = [sys.executable, "-c", _PROGRAM, str(os.getpid()), *map(str, sys.path)]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=os.environ | _ONE_THREAD)

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        assert self.process.stdin and self.process.stdout
        request = pickle.dumps((function, arguments))
        try:
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()
            reply = pickle.load(self.process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            status = self.end()
            raise WorkerDied(signal.strsignal(-status) if status < 0 else f"exit status {status}") from None
        result, error = pickle.loads(reply)
        if error:
            raise error
        return result

    def end(self) -> int:
        """Waits for a worker that has died or been told to stop, and returns its exit status."""
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(_GRACE_S)
        self.process.kill()
        for pipe in filter(None, (self.process.stdin, self.process.stdout)):
            with suppress(OSError):
                pipe.close()
        return self.process.wait()


def serve(parent: int) -> None:
    follow(parent)
    signal.signal(signal.SIGTERM, _leave)
    # Nothing that the work reads or prints may pass for a request or a reply.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            pickle.dump(_answer(pickle.load(requests)), replies)
            replies.flush()
    _leave()


def _answer(request: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(request)
        return pickle.dumps((function(*arguments), None))
    except Exception as error:
        if not isinstance(error, UserError):
            error.add_note(f"In a worker:\n{traceback.format_exc()}")
        return pickle.dumps((None, error))


def follow(parent: int) -> None:
    """Leaves Ctrl-C to the process `parent`, and ends this one when that one is gone."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        _leave()

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _leave(*_: object) -> NoReturn:
    remove_unfinished()
    os._exit(1)
