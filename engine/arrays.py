"""Short names for the arrays that the engine passes around, and the idioms it shares."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

TIE = 1e-9  # distances and scores that differ by less than this part of themselves are equal


def in_order_of_appearance(codes: Ints, size: int) -> Ints:
    """The codes in 0..size-1 that occur, earliest first. Negative codes are gaps and are passed over."""
    first = np.full(size + 1, len(codes))  # code -1 lands in the spare last place
    np.minimum.at(first, codes, np.arange(len(codes)))
    order = np.argsort(first[:size], kind="stable")
    return order[first[order] < len(codes)]


def renumbered(keys: Ints, size: int) -> tuple[Ints, Ints]:
    """The distinct keys in 0..size-1, ascending, and each key's place among them."""
    if size > 8 * len(keys):  # counting would cost more than sorting
        return np.unique(keys, return_inverse=True)
    present = np.bincount(keys, minlength=size) > 0
    return np.flatnonzero(present), (np.cumsum(present) - 1)[keys]


def stretches(starts: Ints, lengths: Ints) -> Ints:
    """The runs of whole numbers that begin at `starts`, one after another."""
    numbers: Ints = np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())
    return numbers


def ranked(values: Floats, count: int) -> Ints:
    """The places of the `count` smallest values, in order. Of equals the earlier comes first."""
    last = np.partition(values, count - 1)[count - 1]
    places = np.flatnonzero(~(values > last + TIE * abs(last)))
    places = places[np.argsort(values[places], kind="stable")]
    is_greater = np.diff(values[places], prepend=values[places[0]]) > TIE * np.abs(values[places])
    return places[np.lexsort((places, is_greater.cumsum()))][:count]


def first_best(scores: NDArray[Any]) -> Ints:
    """For classes × anything, the class with the greatest score. A tie goes to the earliest."""
    best = scores.max(axis=0)
    best -= TIE * np.abs(best)
    places, is_behind = np.zeros(best.shape, np.uint8), np.ones(best.shape, np.bool_)
    for line in scores[:-1]:  # far quicker than argmax along the first axis
        is_behind &= line < best
        places += is_behind
    return places


def softmax(scores: Floats) -> Floats:
    """For classes × anything."""
    weights = np.exp(scores - scores.max(axis=0))
    return weights / weights.sum(axis=0)


def by_class(columns: Floats, y: Ints, classes: int) -> Iterator[Floats]:
    return (columns.take(np.flatnonzero(y == place), axis=1) for place in range(classes))


def blocks_of(length: int, size: int) -> Iterator[slice]:
    """At least one, so that no rows still give a result of the right shape."""
    size = max(size, 1)
    return (slice(start, start + size) for start in range(0, max(length, 1), size))
