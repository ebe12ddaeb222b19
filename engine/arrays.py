"""Short names for the arrays that the engine passes around, and the idioms it shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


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
