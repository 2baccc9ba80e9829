"""python stop_everywhere.py SIGNAL STRIDE START OUT ARGUMENT...

Runs `ddr ARGUMENT...` again and again on a copy of the folder START at OUT. Each run sends itself the signal STRIDE
file operations later than the last, and leaves its folder as OUT-<step>-<exit status>, until one is not stopped.
"""

import itertools
import os
import shutil
import sys
from pathlib import Path

from ddr.cli.main import main

OPERATIONS = ("open", "os.rename", "os.remove", "os.link", "os.truncate", "os.mkdir")
number, stride, start, out = int(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]), Path(sys.argv[4])
sys.argv[1:] = sys.argv[5:]


def stop_at(step):
    operations = itertools.count()

    def hook(event, arguments):
        if event in OPERATIONS and str(out) in str(arguments) and next(operations) == step:
            os.kill(os.getpid(), number)

    sys.addaudithook(hook)


def run():
    try:
        main()
    except SystemExit as end:
        return end.code or 0


shutil.copytree(start, out)
assert run() == 0  # the forks inherit its imports and fonts
out.rename(f"{out}.whole")
for step in itertools.count(0, stride):
    shutil.copytree(start, out)
    if not (child := os.fork()):
        stop_at(step)
        os._exit(run())
    if not (status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])):
        break
    out.rename(f"{out}-{step}-{abs(status)}")
