"""One `map` on a Dask cluster, as the client, the scheduler and each worker see it."""

import concurrent.futures
import contextlib
import itertools
import queue
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import distributed

from razorbn.clock import Clock
from razorbn.errors import RazorbnError
from razorbn_plugins.executors.parcel import Parcel, pack

_SECONDS_BETWEEN_LOOKS = 0.1
_TASKS_PER_THREAD = 8
"""The most that are submitted at a time. Thousands take the scheduler a minute to cancel."""


class _Job(distributed.WorkerPlugin):  # type: ignore[misc]
    """What the tasks share. The scheduler gives it once to each worker, also to late ones."""

    def __init__(self, parcel: Parcel) -> None:
        self.parcel = parcel

    def setup(self, worker: Any) -> None:
        # The client keeps the time, and ends the job when that is up.
        self.clock, self._lock = Clock(), threading.Lock()
        self._content: Any = None

    def teardown(self, worker: Any) -> None:
        self.clock.limit = 0.0

    def content(self) -> Any:
        with self._lock:
            self._content = self._content or self.parcel.unpack()
        return self._content


class _Sweeper(distributed.SchedulerPlugin):  # type: ignore[misc]
    """Ends the job of a client that was killed, which frees its data."""

    def __init__(self, job: str, client: str) -> None:
        self.name, self.client = job, client

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self.client:
            scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self.name)
            scheduler.remove_plugin(self.name)


def _work(at: int, name: str) -> tuple[int, Any]:
    job: Any = distributed.get_worker().plugins.get(name)
    if job is not None:
        function, shared, items = job.content()
        answer = function(shared, items[at], job.clock)
        if not job.clock.stopped:
            return at, answer
    raise distributed.Reschedule  # this worker is closing, or the job has been cancelled


def run_job(
    client: Any,
    function: Callable[..., Any],
    shared: Any,
    items: Sequence[Any],
    clock: Clock,
    timeout: float,
) -> Iterator[tuple[int, Any]]:
    """Do the work of `Executor.map`."""
    name = f"razorbn-{uuid.uuid4().hex}"
    job = _Job(pack((function, shared, items)))
    pending: dict[str, Any] = {}
    try:
        _register(client, job, name)
        yield from _answers(client, name, len(items), pending, clock, timeout)
    except distributed.KilledWorker:
        raise RazorbnError("workers keep dying at one task; they may lack memory") from None
    except (concurrent.futures.CancelledError, distributed.comm.CommClosedError) as error:
        raise RazorbnError(f"the cluster dropped the job: {error}") from None
    finally:
        if client.status == "running":
            with contextlib.suppress(OSError, ValueError):  # the scheduler may have just gone
                client.cancel(list(pending.values()))
                client.unregister_worker_plugin(name)
                client.unregister_scheduler_plugin(name)


def _answers(
    client: Any, name: str, count: int, pending: dict[str, Any], clock: Clock, timeout: float
) -> Iterator[tuple[int, Any]]:
    """Keep the workers supplied with tasks, which are `pending` until their answers are in."""
    places, staffed = iter(range(count)), time.monotonic()
    finished: queue.SimpleQueue[str] = queue.SimpleQueue()
    room, idle = 0, True
    while count and not clock.expired():
        if idle or len(pending) <= room // 2:
            room = _TASKS_PER_THREAD * sum(client.nthreads().values())
            staffed = time.monotonic() if room else staffed
            if time.monotonic() - staffed > timeout:
                raise RazorbnError(f"the cluster has had no worker for {timeout:g} s")
            if batch := list(itertools.islice(places, max(0, room - len(pending)))):
                for task in client.map(_work, batch, name=name, key=name, pure=False):
                    pending[task.key] = task
                    task.add_done_callback(lambda done: finished.put(done.key))
        try:
            key = finished.get(timeout=_SECONDS_BETWEEN_LOOKS)
        except queue.Empty:
            idle = True
        else:
            idle, count = False, count - 1
            yield pending.pop(key).result()


def _register(client: Any, job: _Job, name: str) -> None:
    try:
        client.register_plugin(_Sweeper(name, client.id), name=name)
        client.register_plugin(job, name=name)
    except ImportError as error:
        raise RazorbnError(f"install razorbn on the scheduler and each worker: {error}") from None
