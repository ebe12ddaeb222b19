"""A fast path for Gini, entropy or squared error, on rows with no weights and no missing values.

If a cut has l of a node's n rows on its left, and class c has dᶜ more rows there than its share of l,
then the cut's gain is Σ dᶜ² / (l·(n − l)). For numbers, d is the sum of the z-scores on the left.
That is cheap enough to work out after every row. So is entropy, whose terms n·log n are looked up.
"""

from collections.abc import Iterator
from functools import cached_property, lru_cache

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.models.tree.criterion import ROW_TOLERANCE, SCORE_TOLERANCE, x_log_x
from engine.models.tree.search.level import TreeLevel


class FastThresholdScanner:
    """Finds the best thresholds of one level.

    Keys are sorted by node first, so each node covers the same positions in every feature. What depends only
    on the position is computed once.
    """

    @staticmethod
    def supports(level: TreeLevel) -> bool:
        criterion = level.criterion
        settings = criterion.settings
        # Where only the cuts between two classes need to be tried, the general search is as quick.
        suits_entropy = settings.limits_branch_size and not (
            settings.uses_gain_ratio or settings.threshold_penalty
        )
        return (
            (suits_entropy or not settings.uses_entropy)
            and criterion.class_weights is None
            and level.samples.weights is None
        )

    def __init__(self, level: TreeLevel) -> None:
        self._level = level
        self._totals = level.totals.astype(np.int32)
        self._sizes = level.criterion.row_count(level.totals).astype(np.intp)
        self._starts = self._sizes.cumsum() - self._sizes
        left = np.arange(1.0, len(level.samples) + 1) - self._starts.repeat(self._sizes)
        size = self._sizes.repeat(self._sizes)
        self._left = left
        self._size = size
        # Of two classes, one's surplus is the other's shortfall, so one is worked out and counted twice.
        self._scale = (2 if level.criterion.n_classes == 2 else 1) / np.maximum(left * (size - left), 1)
        self._forbidden_cuts = self._starts + self._sizes - 1
        if level.criterion.settings.limits_branch_size:
            min_rows = np.repeat(np.maximum(level.criterion.min_side_rows(level.totals), 1), self._sizes)
            self._forbidden_cuts = np.flatnonzero(np.minimum(left, size - left) < min_rows - ROW_TOLERANCE)

    def find_best(self, keys: IntArray, tag_bits: int, has_ties: bool) -> tuple[FloatArray, IntArray]:
        """Return each segment's best gain, and the flat index of the last key before that cut.

        `keys` is sorted, with shape (features, entries).
        """
        tag_mask = (1 << tag_bits) - 1
        tags = keys & tag_mask
        if self._level.criterion.settings.uses_entropy:
            gain = self._information_gain(tags)
        else:
            gain = self._squared_surplus(tags) if self._level.criterion.n_classes else self._squared_sum(tags)
            gain *= self._scale
        if has_ties:
            np.copyto(gain[:, :-1], -np.inf, where=(keys[:, 1:] ^ keys[:, :-1]) <= tag_mask)
        gain[:, self._forbidden_cuts] = -np.inf
        best = np.maximum.reduceat(gain, self._starts, axis=1)
        near_best = np.flatnonzero(gain >= (best - SCORE_TOLERANCE).repeat(self._sizes, axis=1))
        segment_starts = self._starts + keys.shape[1] * np.arange(len(keys))[:, None]
        return best.ravel(), near_best[near_best.searchsorted(segment_starts.ravel())]

    def _information_gain(self, classes: IntArray) -> FloatArray:
        terms = _x_log_x_table(len(self._left).bit_length())
        gain = np.tile(self._gain_without_classes, (len(classes), 1))
        for label, left in self._iter_left_counts(classes):
            gain += terms.take(left, mode="clip")
            gain += terms.take(self._totals_by_entry[label] - left, mode="clip")
        gain /= self._size
        return gain

    def _iter_left_counts(self, classes: IntArray) -> Iterator[tuple[int, IntArray]]:
        """Yield each class that occurs, with the number of its rows that are left of each cut."""
        if len(self._totals) == 2:
            second = self._count_left(1, classes)
            yield 1, second
            yield 0, self._whole_left - second
            return
        for label in np.flatnonzero(self._totals.any(axis=1)).tolist():
            yield label, self._count_left(label, (classes == label).astype(np.intp))

    def _count_left(self, label: int, is_class: IntArray) -> IntArray:
        """Return how many rows of a class are left of each cut, computed in place in `is_class`."""
        is_class[:, self._starts[1:]] -= self._totals[label, :-1]  # so that each node counts from 0
        return is_class.cumsum(axis=1, out=is_class)

    @cached_property
    def _whole_left(self) -> IntArray:
        return self._left.astype(np.intp)

    @cached_property
    def _totals_by_entry(self) -> IntArray:
        return self._totals.astype(np.intp).repeat(self._sizes, axis=1)

    @cached_property
    def _gain_without_classes(self) -> FloatArray:
        """Return the terms of rows × gain at each cut that do not depend on the classes beside it."""
        node_cost = self._level.criterion.cost(self._level.totals).repeat(self._sizes)
        return node_cost - x_log_x(self._left) - x_log_x(self._size - self._left)

    def _squared_sum(self, entries: IntArray) -> FloatArray:
        sums = self._level.y.take(entries)
        np.cumsum(sums, axis=1, out=sums)
        # What rounding leaves over from a large node would break a small one's ties.
        left_over = sums[:, self._starts - 1]
        left_over[:, 0] = 0
        sums -= np.repeat(left_over, self._sizes, axis=1)
        return np.square(sums, out=sums)

    def _squared_surplus(self, classes: IntArray) -> FloatArray:
        if len(self._totals) == 2:
            return self._squared_class_surplus(1, classes, self._expected_left_of_second)
        total = np.zeros(classes.shape)
        for label in np.flatnonzero(self._totals.any(axis=1)).tolist():
            total += self._squared_class_surplus(
                label, (classes == label).astype(np.int32), self._expected_left(label)
            )
        return total

    def _squared_class_surplus(self, label: int, is_class: IntArray, expected: FloatArray) -> FloatArray:
        surplus: FloatArray = self._count_left(label, is_class) - expected
        return np.square(surplus, out=surplus)

    def _expected_left(self, label: int) -> FloatArray:
        """Return how many rows of a class would be left of each cut if the classes were evenly mixed."""
        expected: FloatArray = self._left / self._size * self._totals[label].repeat(self._sizes)
        return expected

    @cached_property
    def _expected_left_of_second(self) -> FloatArray:
        return self._expected_left(1)


@lru_cache(maxsize=8)
def _x_log_x_table(bits: int) -> FloatArray:
    """Return n·log₂ n for every count that fits in `bits` bits."""
    return x_log_x(np.arange(1 << bits, dtype=np.float64))
