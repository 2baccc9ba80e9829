"""Work that goes wrong, in a module that worker processes can import."""

import errno
import os
import resource
import signal
import sys
import threading

from ddr.files import replacing

_WRITING = os.O_WRONLY | os.O_RDWR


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


def killed_at_step(step, work):
    """Runs `work` in a child that is killed as it is about to make its `step`th change to the disk. Says if it was."""

    def count(event, arguments):
        nonlocal step
        if event in ("os.rename", "os.remove", "os.rmdir") or (event == "open" and arguments[2] & _WRITING):
            step -= 1
            if not step:
                os.kill(os.getpid(), signal.SIGKILL)

    return _status(lambda: sys.addaudithook(count), work) == -signal.SIGKILL


def out_of_room(size, work):
    """Runs `work` in a child that cannot write a file beyond `size` bytes. Says if that stopped it."""
    return _status(lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)), work) == errno.EFBIG


def _status(prepare, work):
    """A fork needs no imports, which makes hundreds of kills affordable."""
    if not (pid := os.fork()):
        status = 1
        try:
            sys.dont_write_bytecode = True
            prepare()
            work()
            status = 0
        except OSError as error:
            status = error.errno if error.filename else 1
        finally:
            os._exit(status)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    assert status in (0, -signal.SIGKILL, errno.EFBIG), status
    return status
