"""Slow work reports the fraction it has done. The listener cancels it by raising from that call."""

from collections.abc import Callable
from threading import Lock
from typing import Generic, TypeVar

T = TypeVar("T")
Progress = Callable[[float], None]


def ignore_progress(fraction: float) -> None:
    """Do nothing. This is the default listener."""


def sub_progress(progress: Progress, start: float, end: float) -> Progress:
    """Return a listener that maps fractions from 0 to 1 onto `start` to `end` of a longer job."""
    return lambda fraction: progress(start + (end - start) * fraction)


class LazyResult(Generic[T]):
    """A slow result that the first caller computes, and that later callers on any thread share."""

    def __init__(self, work: Callable[[Progress], T]) -> None:
        self._work = work
        self._lock = Lock()
        self._result: list[T] = []  # empty until the work is done, since None may be a result

    def __call__(self, progress: Progress) -> T:
        while not self._lock.acquire(timeout=0.05):
            progress(0)  # lets a caller cancel while it waits for another thread
        try:
            if not self._result:
                self._result.append(self._work(progress))
            return self._result[0]
        finally:
            self._lock.release()
