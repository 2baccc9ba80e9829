"""Has a Ray cluster draw documents, and writes them here. The nodes need the same ddr, and none of our files."""

from __future__ import annotations

import logging
import signal
import socket
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ddr.datasets.documents import Planned, Task, make_document
from ddr.datasets.journal import Made
from ddr.datasets.manifest import other_versions, versions
from ddr.datasets.parcel import pack, unpack
from ddr.errors import UserError
from ddr.files import write_whole

_AHEAD_PER_CORE = 4
_RETRIES = 5
_CONNECT_S = 10
_PATIENCE_S = 300
"""For a cluster without cores to get some."""

_unpacked: dict[str, Task] = {}  # in a worker, the task of the run that it last served


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Joins a running cluster, unless the caller has joined one. It starts none, so no dashboard or usage report."""
    if find_spec("ray") is None:
        raise UserError("--ray needs the package ray; install the version that the cluster runs: pip install ray==X.Y")
    import ray

    if ray.is_initialized():
        yield
        return
    _check_answers(address)
    on_terminate = signal.getsignal(signal.SIGTERM)
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        raise UserError(f"cannot join the Ray cluster at {address}: {_gist(error)}") from None
    finally:
        if on_terminate is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, on_terminate)  # Ray puts in its own
    try:
        yield
    finally:
        ray.shutdown()


def _check_answers(address: str) -> None:
    """Ray itself would try a wrong address for minutes, and take "local" as an order to start a cluster."""
    if address == "auto":
        return
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        if not parts.hostname or not parts.port:
            raise ValueError
        socket.create_connection((parts.hostname, parts.port), _CONNECT_S).close()
    except ValueError:
        raise UserError(f"{address!r} is not a Ray address; give the head node's HOST:PORT, or auto") from None
    except OSError as error:
        raise UserError(
            f"nothing answers at {address} ({error.strerror or error}); give the address that ray start --head printed"
        ) from None


def write_documents(task: Task, plan: Iterable[Planned], out: Path, most: int | None) -> Generator[Made, None, None]:
    """In order, with at most `most` documents under way. Ray draws again what a dead worker or node had begun."""
    import ray

    pickled, files = pack(task)
    parcel = ray.put((pickled, {place: ray.put(file.read_bytes()) for place, file in files.items()}))
    draw = ray.remote(num_cpus=1, max_retries=_RETRIES)(_entry_point())
    plan, pending = iter(plan), deque[Any]()
    ahead = until_recount = 0
    try:
        while True:
            if not until_recount:  # the cluster may grow
                ahead = until_recount = most or _AHEAD_PER_CORE * max(_cores(), 1)
            # Inside a list, the parcel is not fetched for every document.
            wanted = islice(plan, max(ahead - len(pending), 0))
            pending.extend(draw.remote(versions(), [parcel], *planned) for planned in wanted)
            if not pending:
                return
            made, contents = _result(pending[0])
            pending.popleft()
            until_recount -= 1
            for path, data in contents.items():
                write_whole(out / path, data)
            yield made
    finally:
        for reference in pending:
            ray.cancel(reference)


def _cores() -> int:
    import ray

    return int(ray.cluster_resources().get("CPU", 0))


def _result(reference: Any) -> tuple[Made, dict[str, bytes]]:
    import ray

    try:
        result = _awaited(reference.future())
    except ray.exceptions.RayTaskError as error:
        if isinstance(error.cause, UserError | OSError):
            raise UserError(f"on a node of the Ray cluster: {error.cause}") from None
        raise
    except ray.exceptions.RayError as error:
        raise UserError(f"the Ray cluster lost a document ({_gist(error)}); run the command again to go on") from None
    match result:
        case [str(node), theirs]:
            detail = other_versions(theirs, versions()) if theirs else "or none"
            raise UserError(
                f"the Ray node {node} has another version of ddr or its libraries ({detail}); "
                "install the same on every node"
            )
    made, contents = result
    return made, contents


def _awaited(future: Any) -> Any:
    while not wait([future], _PATIENCE_S).done:
        if not _cores():
            raise UserError("the Ray cluster has no node with a core; add one, and run the command again to go on")
    return future.result()


def _gist(error: Exception) -> str:
    return " ".join(str(error).split())[:300]


def _entry_point() -> Callable[..., Any]:
    """A nested function travels as its code, so it runs even on a node whose ddr is missing or lacks this module."""

    def draw(wanted: dict[str, str], parcel: list[Any], number: int, pages: int) -> Any:
        try:
            from ddr.datasets.cluster import draw_here
            from ddr.datasets.manifest import versions

            theirs = versions()
        except ImportError:
            theirs = None
        if theirs != wanted:
            return socket.gethostname(), theirs
        return draw_here(parcel[0], number, pages)

    return draw


def draw_here(parcel: Any, number: int, pages: int) -> tuple[Made, dict[str, bytes]]:
    """Runs on a node."""
    import ray

    if parcel.hex() not in _unpacked:
        pickled, files = ray.get(parcel)
        _unpacked.clear()
        _unpacked[parcel.hex()] = unpack(pickled, list(files), lambda place: ray.get(files[place]))
    contents: dict[str, bytes] = {}
    return make_document(_unpacked[parcel.hex()], Planned(number, pages), contents.__setitem__), contents
