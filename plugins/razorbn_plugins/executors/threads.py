"""Run work on this process's threads."""

import concurrent.futures
import contextlib
import queue
from collections.abc import Callable, Iterator, Sequence

import attrs

from razorbn.clock import Clock
from razorbn.components.executor import Answer, Executor, Item, Shared


@attrs.frozen
class Threads(Executor):
    """Threads of this process. Compiled code runs on them side by side; Python takes turns."""

    def map(
        self,
        function: Callable[[Shared, Item, Clock], Answer],
        shared: Shared,
        items: Sequence[Item],
        *,
        clock: Clock,
        threads: int,
    ) -> Iterator[tuple[int, Answer]]:
        own = Clock(within=clock)

        def work(at: int) -> list[tuple[int, Answer]]:
            if own.expired():
                return []
            answer = function(shared, items[at], own)
            return [] if own.stopped else [(at, answer)]

        if min(threads, len(items)) <= 1:
            for at in range(len(items)):
                yield from work(at)
            return
        pool = concurrent.futures.ThreadPoolExecutor(threads)
        finished: queue.SimpleQueue[concurrent.futures.Future[list[tuple[int, Answer]]]]
        finished = queue.SimpleQueue()
        try:
            for at in range(len(items)):
                pool.submit(work, at).add_done_callback(finished.put)
            for _ in items:
                yield from _next(finished, clock).result()
        finally:
            own.limit = 0.0  # after an error, or if the caller wants no more
            pool.shutdown(cancel_futures=True)


def _next(finished: queue.SimpleQueue[Item], clock: Clock) -> Item:
    while True:
        clock.progress.redraw()
        with contextlib.suppress(queue.Empty):
            return finished.get(timeout=0.2)
