"""Counter-based random numbers, which can be reproduced from where they were used.

A key is a hash of the seed, the tree and the branches taken, so the working repeats any draw without a record
of it. A saved forest relies on that: these functions must never change.
"""

import numpy as np
from numpy.typing import NDArray

from engine.arrays import FloatArray, IntArray

RandomKeys = NDArray[np.uint64]
# These numbers derive separate streams from a tree's key.
_FOR_ROWS = 0
_FOR_NODES = 1
# These do so from a node's key. Its children use their branch indices, which are never negative.
_FOR_FEATURES = -1
_FOR_SPLITS = -2


def derive_keys(keys: RandomKeys, numbers: IntArray | int) -> RandomKeys:
    """Hash each key with each number, broadcasting, by SplitMix64 (Steele, Lea and Flood 2014)."""
    mixed = keys + (np.atleast_1d(numbers) + 3).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    return mixed ^ (mixed >> np.uint64(31))


def random_integers(keys: RandomKeys, size: IntArray | int) -> IntArray:
    """Return an integer from 0 to `size` − 1 for each key."""
    return ((keys >> np.uint64(33)).view(np.int64) * size) >> 31


def random_fractions(keys: RandomKeys) -> FloatArray:
    """Return a uniform number in [0, 1) for each key."""
    return (keys >> np.uint64(11)) * 2.0**-53


def sample_key(seed: int, tree: int) -> RandomKeys:
    """Return the key from which a tree's rows are drawn."""
    return derive_keys(_tree_keys(seed, tree), _FOR_ROWS)


def root_keys(seed: int, trees: IntArray | int) -> RandomKeys:
    """Return the key of each tree's root node."""
    return derive_keys(_tree_keys(seed, trees), _FOR_NODES)


def split_keys(node_keys: RandomKeys, features: IntArray | int) -> RandomKeys:
    """Return the keys from which the nodes draw a random split of each feature."""
    return derive_keys(derive_keys(node_keys, _FOR_SPLITS), features)


def _tree_keys(seed: int, trees: IntArray | int) -> RandomKeys:
    return derive_keys(derive_keys(np.array([seed], np.uint64), 0), trees)


class FeatureSampler:
    """Draws features without replacement for many nodes at once. Each round doubles the number drawn."""

    def __init__(self, node_keys: RandomKeys, tie_order: IntArray, first_round: int) -> None:
        self._keys = derive_keys(node_keys, _FOR_FEATURES)
        features = tie_order.astype(np.min_scalar_type(len(tie_order)))
        # Features × nodes. Each node's column is shuffled in place, as far down as has been drawn.
        self._features = np.repeat(features[:, None], len(node_keys), axis=1)
        self._first_round = first_round
        self._n_drawn = 0

    @property
    def is_exhausted(self) -> bool:
        return self._n_drawn == len(self._features)

    def next_round(self) -> IntArray:
        """Return the next features as draws × nodes. If the first round takes all, they come in tie order."""
        n_features, n_nodes = self._features.shape
        start = self._n_drawn
        stop = min(start + max(start, self._first_round), n_features)
        self._n_drawn = stop
        if self._first_round < n_features:
            # A partial Fisher–Yates shuffle swaps each position with a random one at or after it.
            positions = np.arange(start, stop)[:, None]
            offsets = random_integers(derive_keys(self._keys, positions), n_features - positions)
            swap_cells = (positions + offsets) * n_nodes + np.arange(n_nodes)
            for row, cells in zip(self._features[start:stop], swap_cells, strict=True):
                picked = self._features.take(cells)
                self._features.put(cells, row.copy())
                row[:] = picked
        return self._features[start:stop].astype(np.intp)

    def keep_nodes(self, nodes: IntArray) -> None:
        """Draw later rounds only for these of the current nodes."""
        self._keys = self._keys[nodes]
        self._features = self._features.take(nodes, axis=1)
