"""Short names for the arrays that the engine passes around, and the idioms it shares."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]

TIE_TOLERANCE = 1e-9  # distances and scores that differ by less than this part of themselves are equal


def codes_by_first_appearance(codes: IntArray, size: int) -> IntArray:
    """The codes in 0..size-1 that occur, earliest first. Negative codes are gaps and are passed over."""
    first = np.full(size + 1, len(codes))  # code -1 lands in the spare last place
    np.minimum.at(first, codes, np.arange(len(codes)))
    order = np.argsort(first[:size], kind="stable")
    return order[first[order] < len(codes)]


def unique_with_inverse(keys: IntArray, size: int) -> tuple[IntArray, IntArray]:
    """The distinct keys in 0..size-1, ascending, and each key's place among them."""
    if size > 8 * len(keys):  # counting would cost more than sorting
        return np.unique(keys, return_inverse=True)
    present = np.bincount(keys, minlength=size) > 0
    return np.flatnonzero(present), (np.cumsum(present) - 1)[keys]


def concatenate_ranges(starts: IntArray, lengths: IntArray) -> IntArray:
    """The runs of whole numbers that begin at `starts`, one after another."""
    numbers: IntArray = np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())
    return numbers


def argsort_smallest(values: FloatArray, count: int) -> IntArray:
    """The places of the `count` smallest values, in order. Of equals the earlier comes first."""
    last = np.partition(values, count - 1)[count - 1]
    places = np.flatnonzero(~(values > last + TIE_TOLERANCE * abs(last)))
    places = places[np.argsort(values[places], kind="stable")]
    is_greater = np.diff(values[places], prepend=values[places[0]]) > TIE_TOLERANCE * np.abs(values[places])
    return places[np.lexsort((places, is_greater.cumsum()))][:count]


def argmax_first(scores: NDArray[Any]) -> IntArray:
    """For classes × anything, the class with the greatest score. A tie goes to the earliest."""
    best = scores.max(axis=0)
    best -= TIE_TOLERANCE * np.abs(best)
    places, is_behind = np.zeros(best.shape, np.uint8), np.ones(best.shape, np.bool_)
    for line in scores[:-1]:  # far quicker than argmax along the first axis
        is_behind &= line < best
        places += is_behind
    return places


def softmax(scores: FloatArray) -> FloatArray:
    """For classes × anything."""
    weights = np.exp(scores - scores.max(axis=0))
    return weights / weights.sum(axis=0)


def split_by_class(columns: FloatArray, y: IntArray, classes: int) -> Iterator[FloatArray]:
    return (columns.take(np.flatnonzero(y == place), axis=1) for place in range(classes))


def batch_slices(length: int, size: int) -> Iterator[slice]:
    """At least one, so that no rows still give a result of the right shape."""
    size = max(size, 1)
    return (slice(start, start + size) for start in range(0, max(length, 1), size))
