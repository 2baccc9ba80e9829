"""Run by every Python that `commands.held_at` or `commands.crashing_at` is given to, workers included."""

import os
import signal
import sys
import time
from fnmatch import fnmatchcase


def _trip(event, arguments):
    if event in ("open", "os.rename") and fnmatchcase(f"{event} {arguments[0]}", os.environ["TRIP_AT"]):
        if os.environ["TRIP"] == "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        os.write(2, b"[held]")
        while True:
            time.sleep(0.05)


sys.addaudithook(_trip)
