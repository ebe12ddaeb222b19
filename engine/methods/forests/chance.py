"""Random numbers that can be found again from where they were used.

A key is a hash of the seed, the tree and the branches taken, so the working repeats any draw without a record
of it. A saved forest relies on that: these functions must never change.
"""

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints

Keys = NDArray[np.uint64]
_FOR_ROWS, _FOR_NODES = range(2)
_FOR_COLUMNS, _FOR_CUTS = -1, -2  # a branch's slot is never negative


def derived(keys: Keys, numbers: Ints | int) -> Keys:
    """SplitMix64 (Steele, Lea and Flood 2014)."""
    mixed = keys + (np.atleast_1d(numbers) + 3).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    return mixed ^ mixed >> np.uint64(31)


def below(keys: Keys, size: Ints | int) -> Ints:
    """Whole numbers from 0 to `size` − 1."""
    return (keys >> np.uint64(33)).view(np.int64) * size >> 31


def fractions(keys: Keys) -> Floats:
    return (keys >> np.uint64(11)) * 2.0**-53


def sample_key(seed: int, tree: int) -> Keys:
    return derived(_tree_keys(seed, tree), _FOR_ROWS)


def root_keys(seed: int, trees: Ints | int) -> Keys:
    return derived(_tree_keys(seed, trees), _FOR_NODES)


def cut_keys(nodes: Keys, columns: Ints | int) -> Keys:
    return derived(derived(nodes, _FOR_CUTS), columns)


def _tree_keys(seed: int, trees: Ints | int) -> Keys:
    return derived(derived(np.array([seed], np.uint64), 0), trees)


class ColumnDraw:
    """Columns drawn without replacement for many nodes at once, in rounds that double in size."""

    def __init__(self, nodes: Keys, tie_order: Ints, first_round: int) -> None:
        self._keys = derived(nodes, _FOR_COLUMNS)
        self._left = np.repeat(
            tie_order.astype(np.min_scalar_type(len(tie_order)))[:, None], len(nodes), axis=1
        )
        self._first_round, self._drawn = first_round, 0

    @property
    def is_over(self) -> bool:
        return self._drawn == len(self._left)

    def next_round(self) -> Ints:
        """Draws × nodes. If all columns are wanted, nothing is left to chance."""
        columns, width = self._left.shape
        start, self._drawn = self._drawn, min(self._drawn + max(self._drawn, self._first_round), columns)
        if self._first_round < columns:
            turns = np.arange(start, self._drawn)[:, None]
            picks = (turns + below(derived(self._keys, turns), columns - turns)) * width + np.arange(width)
            for line, pick in zip(self._left[start : self._drawn], picks, strict=True):  # Fisher and Yates
                picked = self._left.take(pick)
                self._left.put(pick, line.copy())
                line[:] = picked
        return self._left[start : self._drawn].astype(np.intp)

    def keep(self, nodes: Ints) -> None:
        self._keys, self._left = self._keys[nodes], self._left.take(nodes, axis=1)
