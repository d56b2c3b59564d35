"""Run work on this process's threads."""

import concurrent.futures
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
        own = _Branch(clock)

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
        try:
            # No list of the futures is kept, so an answer is freed once it has been taken.
            for future in concurrent.futures.as_completed(
                pool.submit(work, at) for at in range(len(items))
            ):
                yield from future.result()
        finally:
            own.limit = 0.0  # after an error, or if the caller wants no more
            pool.shutdown(cancel_futures=True)


class _Branch(Clock):
    """A clock that expires with another, and can be ended without it."""

    def __init__(self, trunk: Clock) -> None:
        super().__init__(trunk.limit - trunk.elapsed)
        self._trunk = trunk

    def expired(self) -> bool:
        ended = super().expired()
        if self._trunk.expired():
            self.stopped = self._trunk.stopped
        return ended or self.stopped is not None
