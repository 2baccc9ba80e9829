"""Runs a function over many items in worker processes."""

import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Any, TypeVar

from ddr.datasets.worker import Worker, WorkerDied
from ddr.errors import UserError

Item = TypeVar("Item")
Result = TypeVar("Result")

_AHEAD_PER_WORKER = 4


def usable_cores() -> int:
    """Respects CPU affinity and a container's quota."""
    import loky  # slow to import, and many commands never count cores

    return int(loky.cpu_count())


def ordered_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    workers: int,
    initializer: Callable[..., object] | None = None,
    initargs: tuple[Any, ...] = (),
) -> Generator[Result, None, None]:
    """Like `map`, reading only a little ahead. One worker means this process; more are those of `map_in_workers`."""
    if workers > 1:
        yield from map_in_workers(function, items, workers, initializer, initargs)
        return
    _prepare(initializer, initargs)
    yield from map(function, items)


def map_in_workers(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    workers: int,
    initializer: Callable[..., object] | None = None,
    initargs: tuple[Any, ...] = (),
    on_crash: Callable[[Item, str], Result] | None = None,
) -> Generator[Result, None, None]:
    """Like `map`, in other processes. An item whose worker dies is tried once more, in a new worker.

    If that one dies too, the item's result is `on_crash(item, cause)`; without `on_crash`, `UserError` is raised.
    """
    pool = _Pool(workers, initializer, initargs)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.threads.submit(pool.run, function, item, on_crash))
            if len(pending) >= workers * _AHEAD_PER_WORKER:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.close()


class _Pool:
    """A thread for each worker, which hands it one item at a time, so a death points at its item."""

    def __init__(self, size: int, initializer: Callable[..., object] | None, initargs: tuple[Any, ...]) -> None:
        self.threads = ThreadPoolExecutor(size, initializer=_block_ctrl_c)
        self._initializer, self._initargs = initializer, initargs
        self._workers: dict[int, Worker] = {}
        self._starting = threading.Lock()
        self._closed = False

    def run(self, function: Callable[[Item], Any], item: Item, on_crash: Callable[[Item, str], Any] | None) -> Any:
        for _ in range(2):
            worker = None
            try:
                worker = self._workers.get(threading.get_ident()) or self._start()
                return worker.call(function, item)
            except WorkerDied as death:
                del self._workers[threading.get_ident()]
                cause = str(death)
        if worker and on_crash:  # one that died while starting never saw the item
            return on_crash(item, cause)
        raise UserError(
            f"a worker process died twice ({cause}), perhaps for want of memory; run the command again on fewer cores"
        )

    def _start(self) -> Worker:
        with self._starting:
            if self._closed:
                raise CancelledError
            worker = self._workers[threading.get_ident()] = Worker()
        worker.call(_prepare, self._initializer, self._initargs)
        return worker

    def close(self) -> None:
        with self._starting:
            self._closed = True
        self.threads.shutdown(wait=False, cancel_futures=True)
        workers = list(self._workers.values())
        for worker in workers:
            worker.process.terminate()
        for worker in workers:
            worker.end()


def _prepare(initializer: Callable[..., object] | None, initargs: tuple[Any, ...]) -> None:
    if initializer:
        initializer(*initargs)


def _block_ctrl_c() -> None:
    """A worker inherits this from its thread, and so prints no traceback even while Python is starting."""
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
