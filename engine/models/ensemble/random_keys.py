"""Random numbers that can be found again from where they were used.

A key is a hash of the seed, the tree and the branches taken, so the working repeats any draw without a record
of it. A saved forest relies on that: these functions must never change.
"""

import numpy as np
from numpy.typing import NDArray

from engine.arrays import FloatArray, IntArray

RandomKeys = NDArray[np.uint64]
_FOR_ROWS, _FOR_NODES = range(2)
_FOR_COLUMNS, _FOR_CUTS = -1, -2  # a branch's slot is never negative


def derive_keys(keys: RandomKeys, numbers: IntArray | int) -> RandomKeys:
    """SplitMix64 (Steele, Lea and Flood 2014)."""
    mixed = keys + (np.atleast_1d(numbers) + 3).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    return mixed ^ mixed >> np.uint64(31)


def random_integers(keys: RandomKeys, size: IntArray | int) -> IntArray:
    """Whole numbers from 0 to `size` − 1."""
    return (keys >> np.uint64(33)).view(np.int64) * size >> 31


def random_fractions(keys: RandomKeys) -> FloatArray:
    return (keys >> np.uint64(11)) * 2.0**-53


def sample_key(seed: int, tree: int) -> RandomKeys:
    return derive_keys(_tree_keys(seed, tree), _FOR_ROWS)


def root_keys(seed: int, trees: IntArray | int) -> RandomKeys:
    return derive_keys(_tree_keys(seed, trees), _FOR_NODES)


def split_keys(nodes: RandomKeys, columns: IntArray | int) -> RandomKeys:
    return derive_keys(derive_keys(nodes, _FOR_CUTS), columns)


def _tree_keys(seed: int, trees: IntArray | int) -> RandomKeys:
    return derive_keys(derive_keys(np.array([seed], np.uint64), 0), trees)


class FeatureSampler:
    """Columns drawn without replacement for many nodes at once, in rounds that double in size."""

    def __init__(self, nodes: RandomKeys, tie_order: IntArray, first_round: int) -> None:
        self._keys = derive_keys(nodes, _FOR_COLUMNS)
        self._left = np.repeat(
            tie_order.astype(np.min_scalar_type(len(tie_order)))[:, None], len(nodes), axis=1
        )
        self._first_round, self._drawn = first_round, 0

    @property
    def is_exhausted(self) -> bool:
        return self._drawn == len(self._left)

    def next_round(self) -> IntArray:
        """Draws × nodes. If all columns are wanted, nothing is left to chance."""
        columns, width = self._left.shape
        start, self._drawn = self._drawn, min(self._drawn + max(self._drawn, self._first_round), columns)
        if self._first_round < columns:
            turns = np.arange(start, self._drawn)[:, None]
            picks = (
                turns + random_integers(derive_keys(self._keys, turns), columns - turns)
            ) * width + np.arange(width)
            for line, pick in zip(self._left[start : self._drawn], picks, strict=True):  # Fisher and Yates
                picked = self._left.take(pick)
                self._left.put(pick, line.copy())
                line[:] = picked
        return self._left[start : self._drawn].astype(np.intp)

    def keep_nodes(self, nodes: IntArray) -> None:
        self._keys, self._left = self._keys[nodes], self._left.take(nodes, axis=1)
