"""Slow work reports the fraction it has done. The listener cancels it by raising from that call."""

from collections.abc import Callable
from threading import Lock
from typing import Generic, TypeVar

T = TypeVar("T")
Progress = Callable[[float], None]


def ignore_progress(fraction: float) -> None:
    """The listener for work that nobody follows."""


def sub_progress(progress: Progress, start: float, end: float) -> Progress:
    """A listener for one stretch of a longer job."""
    return lambda fraction: progress(start + (end - start) * fraction)


class LazyResult(Generic[T]):
    """Slow work that is done for whoever asks first, and kept for the others."""

    def __init__(self, work: Callable[[Progress], T]) -> None:
        self._work, self._lock = work, Lock()
        self._found: list[T] = []

    def __call__(self, progress: Progress) -> T:
        while not self._lock.acquire(timeout=0.05):
            progress(0)
        try:
            if not self._found:
                self._found.append(self._work(progress))
            return self._found[0]
        finally:
            self._lock.release()
