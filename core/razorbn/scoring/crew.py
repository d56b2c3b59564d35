"""Threads that share one request.

A request lasts microseconds, far less than waking a sleeping thread. So helpers spin while work
keeps coming, and the caller takes back any share that no helper has begun.
"""

import contextlib
import threading
from collections.abc import Iterator

import numpy as np

from razorbn.compiled import Callback, Longs, Struct, call, kernel, routine, struct
from razorbn.compiled.atomics import load, replace
from razorbn.request import Request

_IDLE, _POSTED, _TAKEN = range(3)
_SPINS = 1_000_000
_NAP_SECONDS = 0.001


@struct
class Hand(Struct):
    """One thread's request, the callback that answers it, and how far that has come."""

    request: Request
    answer: Callback
    status: Longs  # the state of the request, then whether the thread is dismissed


def new_hand(request: Request, answer: Callback) -> Hand:
    return Hand(request=request, answer=answer, status=np.zeros(16, np.int64))  # a cache line


@routine
def post(hand: Hand) -> None:
    """Offer the hand's request to its thread."""
    replace(hand.status, 0, _IDLE, _POSTED)


@routine
def collect(hand: Hand) -> None:
    """Wait for a posted request's answer, or work it out here."""
    while load(hand.status, 0) != _IDLE:
        if load(hand.status, 0) == _POSTED and replace(hand.status, 0, _POSTED, _IDLE):
            call(hand.answer, hand.request)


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
def working(hands: tuple[Hand, ...]) -> Iterator[None]:
    """Give each hand a thread for the length of the block."""
    dismissed = threading.Event()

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
    try:
        yield
    finally:
        dismissed.set()
        for hand in hands:
            hand.status[1] = True
        for thread in threads:
            thread.join()
