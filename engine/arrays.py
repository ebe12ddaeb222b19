"""Type aliases for numpy arrays, and small array functions that the whole engine shares."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]

# Distances and scores that differ by less than this fraction of their size count as equal.
TIE_TOLERANCE = 1e-9


def codes_by_first_appearance(codes: IntArray, size: int) -> IntArray:
    """Return the codes in 0..size-1 that occur, earliest first. The missing code, -1, is skipped."""
    first = np.full(size + 1, len(codes))  # code -1 lands in the spare last element
    np.minimum.at(first, codes, np.arange(len(codes)))
    order = np.argsort(first[:size], kind="stable")
    return order[first[order] < len(codes)]


def unique_with_inverse(keys: IntArray, size: int) -> tuple[IntArray, IntArray]:
    """Return the distinct keys in 0..size-1, ascending, and each key's index among them."""
    if size > 8 * len(keys):  # counting would cost more than sorting
        return np.unique(keys, return_inverse=True)
    present = np.bincount(keys, minlength=size) > 0
    return np.flatnonzero(present), (np.cumsum(present) - 1)[keys]


def concatenate_ranges(starts: IntArray, lengths: IntArray) -> IntArray:
    """Return `arange(start, start + length)` for each start and length, joined into one array."""
    numbers: IntArray = np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())
    return numbers


def argsort_smallest(values: FloatArray, count: int) -> IntArray:
    """Return the indices of the `count` smallest values, ascending. A tie goes to the lower index."""
    cutoff = np.partition(values, count - 1)[count - 1]
    indices = np.flatnonzero(~(values > cutoff + TIE_TOLERANCE * abs(cutoff)))
    indices = indices[np.argsort(values[indices], kind="stable")]
    ascending = values[indices]
    is_greater = np.diff(ascending, prepend=ascending[0]) > TIE_TOLERANCE * np.abs(ascending)
    tie_groups = is_greater.cumsum()
    return indices[np.lexsort((indices, tie_groups))][:count]


def argmax_first(scores: NDArray[Any]) -> IntArray:
    """Return the best class along the first axis of `scores` (classes × ...). A tie goes to the first."""
    best = scores.max(axis=0)
    best -= TIE_TOLERANCE * np.abs(best)
    indices = np.zeros(best.shape, np.uint8)
    is_behind = np.ones(best.shape, np.bool_)
    for class_scores in scores[:-1]:  # far quicker than argmax along the first axis
        is_behind &= class_scores < best
        indices += is_behind
    return indices


def softmax(scores: FloatArray) -> FloatArray:
    """Return the probabilities for `scores` (classes × ...), which sum to 1 along the first axis."""
    weights = np.exp(scores - scores.max(axis=0))
    return weights / weights.sum(axis=0)


def split_by_class(columns: FloatArray, y: IntArray, class_count: int) -> Iterator[FloatArray]:
    """Yield the part of `columns` (features × rows) that belongs to each class in turn."""
    return (columns.take(np.flatnonzero(y == code), axis=1) for code in range(class_count))


def batch_slices(length: int, size: int) -> Iterator[slice]:
    """Yield slices of `size` rows. There is at least one, so that no rows still give a result's shape."""
    size = max(size, 1)
    return (slice(start, start + size) for start in range(0, max(length, 1), size))
