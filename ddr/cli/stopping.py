"""Ctrl-C and SIGTERM. Either unwinds a command as `KeyboardInterrupt`, and ends it with one line."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ddr.files import remove_unfinished

_ECHO_S = 1.0
"""`timeout` and job schedulers signal a command and then its group. Only a later signal is a second request."""


@contextmanager
def stoppable() -> Iterator[None]:
    """A stopped block exits with 128 plus the signal's number. A second signal does not wait for it to unwind."""
    heard: list[tuple[int, float]] = []

    def stop(number: int, _: object) -> None:
        if not heard:
            heard.append((number, time.monotonic()))
            raise KeyboardInterrupt
        if time.monotonic() - heard[0][1] > _ECHO_S:
            remove_unfinished()
            os._exit(128 + number)

    def repeat_if_lost(lost: "sys.UnraisableHookArgs") -> None:
        if heard and lost.exc_type is KeyboardInterrupt:  # Python drops what is raised inside a finaliser
            threading.Timer(0.01, os.kill, (os.getpid(), heard.pop()[0])).start()
        elif not heard:
            sys.__unraisablehook__(lost)

    sys.unraisablehook = repeat_if_lost
    # A shell has its background jobs ignore Ctrl-C.
    numbers = [number for number in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(number) != signal.SIG_IGN]
    for number in numbers:
        signal.signal(number, stop)
    try:
        yield
    finally:
        if heard:  # whatever was raised, as libraries turn an interruption into errors of their own
            remove_unfinished()
            with suppress(OSError):  # Ctrl-C also ends whatever was reading this
                print("ddr: stopped; run the same command again to finish", file=sys.stderr)
            sys.exit(128 + heard[0][0])
        for number in numbers:  # there is nothing left to unwind
            signal.signal(number, signal.SIG_DFL)
