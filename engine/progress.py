"""Slow work reports the fraction it has done. The listener cancels it by raising from that call."""

from collections.abc import Callable

Progress = Callable[[float], None]


def unwatched(fraction: float) -> None:
    """The listener for work that nobody follows."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """A listener for one stretch of a longer job."""
    return lambda fraction: progress(start + (end - start) * fraction)
