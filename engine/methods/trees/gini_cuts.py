"""A shortcut for the commonest case: Gini thresholds on rows with no weights and no gaps.

If a cut has l of a node's n rows on its left, and class c has dᶜ more rows there than its share of l,
then the cut's gain is Σ dᶜ² / (l·(n − l)). That is cheap enough to work out after every row.
"""

from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints
from engine.methods.trees.level import Level
from engine.methods.trees.scoring import TIE


class GiniCuts:
    """Sorted by node, every column has the same nodes at the same places, so this much is shared."""

    def __init__(self, level: Level) -> None:
        self._totals = level.totals.astype(np.int32)
        self._sizes = self._totals.sum(axis=0)
        self._starts = np.cumsum(self._sizes) - self._sizes
        left = np.arange(1.0, len(level.rows) + 1) - np.repeat(self._starts, self._sizes)
        size = np.repeat(self._sizes, self._sizes)
        self._fraction_left = left / size
        self._scale = 1 / np.maximum(left * (size - left), 1)

    def best(self, keys: Ints, class_bits: int) -> tuple[Floats, Ints]:
        """For sorted keys, columns × rows: each segment's best gain, and the last key before that cut."""
        class_mask = (1 << class_bits) - 1
        gain = self._squared_surplus(keys & class_mask)
        gain *= self._scale
        np.copyto(gain[:, :-1], -np.inf, where=(keys[:, 1:] ^ keys[:, :-1]) <= class_mask)  # equal values
        gain[:, self._starts + self._sizes - 1] = -np.inf
        best = np.maximum.reduceat(gain, self._starts, axis=1)
        good = np.flatnonzero(gain >= np.repeat(best - TIE, self._sizes, axis=1))
        segment_starts = self._starts + keys.shape[1] * np.arange(len(keys))[:, None]
        return best.ravel(), good[np.searchsorted(good, segment_starts.ravel())]

    def _squared_surplus(self, classes: Ints) -> Floats:
        if len(self._totals) == 2:  # one class's surplus is the other's shortfall
            total = self._squared_for(1, classes, self._share_of_second)
            total *= 2
            return total
        total = np.zeros(classes.shape)
        for label in np.flatnonzero(self._totals.any(axis=1)).tolist():
            total += self._squared_for(label, (classes == label).astype(np.int32), self._share_of(label))
        return total

    def _squared_for(self, label: int, is_class: Ints, share: Floats) -> Floats:
        is_class[:, self._starts[1:]] -= self._totals[label, :-1]  # so that each node counts from 0
        surplus = np.cumsum(is_class, axis=1, out=is_class).astype(np.float64)
        surplus -= share
        return np.square(surplus, out=surplus)

    def _share_of(self, label: int) -> Floats:
        share: Floats = self._fraction_left * np.repeat(self._totals[label], self._sizes)
        return share

    @cached_property
    def _share_of_second(self) -> Floats:
        return self._share_of(1)
