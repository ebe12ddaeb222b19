"""The ways to part a category column's values in two, in the order in which they win ties."""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.models.tree.criterion import Criterion

MAX_EXHAUSTIVE_CATEGORIES = 10  # 511 subsets


@dataclass(frozen=True, eq=False)
class CategorySubsets:
    """Every subset of a few values. Many are put in order, and cut at each place.

    That finds the best subset for two classes or a number.
    """

    criterion: Criterion
    counts: FloatArray  # as tally × segments × values

    @property
    def is_exhaustive(self) -> bool:
        return bool(self.counts.shape[2] <= MAX_EXHAUSTIVE_CATEGORIES)

    def left_counts(self) -> FloatArray:
        """The first branch of each option, as tally × segments × options."""
        if self.is_exhaustive:
            return self.counts @ _every_subset(self.counts.shape[2]).T.astype(np.float64)
        return np.cumsum(np.take_along_axis(self.counts, self._order[None], axis=2), axis=2)[:, :, :-1]

    def left_mask(self, option: IntArray) -> BoolArray:
        """For an option of each segment, which values are on its first branch."""
        if self.is_exhaustive:
            return _every_subset(self.counts.shape[2])[option]
        return np.argsort(self._order, axis=1) <= option[:, None]

    @cached_property
    def _order(self) -> IntArray:
        """By mean, or by the share of the commonest class."""
        counts = self.criterion.apply_class_weights(self.counts)
        line = counts.sum(axis=2).round(9).argmax(axis=0) if self.criterion.n_classes else 1
        keys = counts[line, np.arange(counts.shape[1])] / self.criterion.row_count(counts)
        return np.argsort(keys.round(9), axis=1, kind="stable")


@cache
def _every_subset(values: int) -> BoolArray:
    """The smaller side of each way, as options × values. Of equal sides, that with the first value."""
    sides = [
        side
        for size in range(1, values // 2 + 1)
        for side in combinations(range(values), size)
        if 2 * size < values or side[0] == 0
    ]
    return np.array([[value in side for value in range(values)] for side in sides], np.bool_).reshape(
        -1, values
    )
