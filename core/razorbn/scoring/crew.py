"""Threads that share one request.

A request lasts microseconds, far less than waking a sleeping thread. So helpers spin while work
keeps coming, and the caller takes back any share that no helper has begun.
"""

import contextlib
import threading
from collections.abc import Iterable, Iterator

import numpy as np

from razorbn.compiled import Callback, Longs, Struct, call, kernel, routine, struct
from razorbn.compiled.atomics import load, replace
from razorbn.request import Request

_IDLE, _POSTED, _TAKEN = range(3)
_ROWS_PER_SHARE = 8000
_SPINS = 1_000_000
_NAP_SECONDS = 0.001


@struct
class Hand(Struct):
    """One thread's request, the callback that answers it, and how far that has come."""

    request: Request
    answer: Callback
    status: Longs  # the state of the request, then whether the thread is dismissed


@struct
class Crew(Struct):
    """The caller's own hand, then the helpers', of which `threads` in all are at work."""

    hands: tuple[Hand, ...]
    least: int  # how many others make a share that is worth handing over
    threads: int


def new_crew(bound: Iterable[tuple[Request, Callback]], effort: int) -> Crew:
    """Make a hand of each request and its callback. One answer is like counting `effort` rows."""
    hands = (
        Hand(request=request, answer=answer, status=np.zeros(16, np.int64))  # a cache line
        for request, answer in bound
    )
    return Crew(hands=tuple(hands), least=max(1, _ROWS_PER_SHARE // effort), threads=1)


@routine
def answer_together(crew: Crew) -> None:
    """Answer the first hand's request, in shares if it is large."""
    whole = crew.hands[0].request
    count = whole.count
    shares = max(1, min(crew.threads, count // crew.least))
    for share in range(shares - 1, 0, -1):
        hand, first = crew.hands[share], count * share // shares
        part = hand.request
        part.target, part.size, part.count = whole.target, whole.size, whole.count - first
        for at in range(whole.size):
            part.given[at] = whole.given[at]
        for at in range(part.count):
            part.others[at] = whole.others[first + at]
        whole.count = first
        replace(hand.status, 0, _IDLE, _POSTED)
    call(crew.hands[0].answer, whole)
    for share in range(1, shares):
        hand = crew.hands[share]
        while load(hand.status, 0) != _IDLE:
            if load(hand.status, 0) == _POSTED and replace(hand.status, 0, _POSTED, _IDLE):
                call(hand.answer, hand.request)
        for at in range(hand.request.count):
            whole.values[whole.count + at] = hand.request.values[at]
        whole.count += hand.request.count


@kernel
def _serve(hand: Hand) -> None:
    spins = 0
    while spins < _SPINS and not load(hand.status, 1):
        spins += 1
        if load(hand.status, 0) == _POSTED and replace(hand.status, 0, _POSTED, _TAKEN):
            call(hand.answer, hand.request)
            replace(hand.status, 0, _TAKEN, _IDLE)
            spins = 0


@contextlib.contextmanager
def working(crew: Crew) -> Iterator[None]:
    """Give each helper a thread for the length of the block."""
    if crew.threads == len(crew.hands):
        yield
        return
    hands, dismissed = crew.hands[1:], threading.Event()

    def help_out(hand: Hand) -> None:
        try:
            _serve(hand)
            while not dismissed.wait(_NAP_SECONDS):
                _serve(hand)
        except Exception:  # the caller takes the request back and meets the error itself
            hand.status[0] = _POSTED

    threads = [threading.Thread(target=help_out, args=(hand,)) for hand in hands]
    for hand in hands:
        hand.status[:2] = _IDLE, True
        _serve(hand)  # returns at once; any compiling happens on this thread
        hand.status[1] = False
    for thread in threads:
        thread.start()
    crew.threads = len(crew.hands)
    try:
        yield
    finally:
        crew.threads = 1
        dismissed.set()
        for hand in hands:
            hand.status[1] = True
        for thread in threads:
            thread.join()
