"""`ddr train` processes that start at once, as forks of a server that has imported torch."""

import multiprocessing
import os
import resource
import signal
import sys
import tempfile

from commands import Command
from ddr.cli.main import main

_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload(["ddr.cli.main", "ddr.detector.training"])


def _run(arguments, env, max_file_bytes, outputs):
    os.setsid()
    os.environ.update(env)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for stream, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND), stream)
    if max_file_bytes:
        sys.dont_write_bytecode = True
        resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_bytes, max_file_bytes))
    sys.argv = ["ddr", *arguments]
    main()


class _Fork(_SERVER.Process):
    """With what `Command` uses of `Popen`."""

    def poll(self):
        return self.exitcode

    def wait(self, timeout=None):
        self.join(timeout)
        assert self.exitcode is not None, "it hangs"
        return self.exitcode

    returncode = property(poll)


class Train(Command):
    def __init__(self, *arguments, env=None, max_file_bytes=None):
        self._out, self._err = tempfile.NamedTemporaryFile(), tempfile.NamedTemporaryFile()  # noqa: SIM115
        outputs = self._out.name, self._err.name
        self.process = _Fork(target=_run, args=(["train", *map(str, arguments)], env or {}, max_file_bytes, outputs))
        self.process.start()
