"""Work that goes wrong, in a module that worker processes can import."""

import os
import signal
import threading

from ddr.files import replacing


def die_once(path):
    if not path.exists():
        path.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return path.name


def die_if_negative(number):
    if number < 0:
        os.kill(os.getpid(), signal.SIGKILL)
    return number


def write_for_ever(path):
    with replacing(path) as partial:
        partial.write_text("half")
        threading.Event().wait()
