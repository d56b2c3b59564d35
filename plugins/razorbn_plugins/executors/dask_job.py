"""One `map` on a Dask cluster, as the client, the scheduler and each worker see it."""

import contextlib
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


class _Job(distributed.WorkerPlugin):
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


class _Sweeper(distributed.SchedulerPlugin):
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
    finished: queue.SimpleQueue[str] = queue.SimpleQueue()
    try:
        _register(client, job, name)
        tasks = client.map(_work, range(len(items)), name=name, key=name, pure=False)
        pending = {task.key: task for task in tasks}
        del tasks  # workers free an answer when its task is dropped
        for task in pending.values():
            task.add_done_callback(lambda done: finished.put(done.key))
        staffed = time.monotonic()
        while pending and not clock.expired():
            try:
                key = finished.get(timeout=_SECONDS_BETWEEN_LOOKS)
            except queue.Empty:
                if client.nthreads():
                    staffed = time.monotonic()
                elif time.monotonic() - staffed > timeout:
                    raise RazorbnError(f"the cluster has had no worker for {timeout:g} s") from None
                continue
            yield pending.pop(key).result()
    except distributed.KilledWorker:
        raise RazorbnError("workers keep dying at one task; they may lack memory") from None
    finally:
        with contextlib.suppress(OSError, ValueError):  # the scheduler itself may be gone
            client.cancel(list(pending.values()))
            client.unregister_worker_plugin(name)
            client.unregister_scheduler_plugin(name)


def _register(client: Any, job: _Job, name: str) -> None:
    try:
        client.register_plugin(_Sweeper(name, client.id), name=name)
        client.register_plugin(job, name=name)
    except ImportError as error:
        raise RazorbnError(f"install razorbn on the scheduler and each worker: {error}") from None
