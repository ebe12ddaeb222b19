"""Lists the ways to divide a feature's categories in two, in the order that wins ties."""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.models.tree.criterion import Criterion

MAX_EXHAUSTIVE_CATEGORIES = 10  # 511 subsets


@dataclass(frozen=True, eq=False)
class CategorySubsets:
    """Lists the subsets to try, for segments that have the same number of categories.

    With few categories every subset is tried. Otherwise they are sorted and cut at each position, which still
    finds the best subset for two classes or in regression.
    """

    criterion: Criterion
    counts: FloatArray  # (counts, segments, categories)

    @property
    def is_exhaustive(self) -> bool:
        return bool(self.counts.shape[2] <= MAX_EXHAUSTIVE_CATEGORIES)

    def left_counts(self) -> FloatArray:
        """Return the counts on the first branch of each option, with shape (counts, segments, options)."""
        if self.is_exhaustive:
            return self.counts @ _every_subset(self.counts.shape[2]).T.astype(np.float64)
        return np.cumsum(np.take_along_axis(self.counts, self._order[None], axis=2), axis=2)[:, :, :-1]

    def left_mask(self, option: IntArray) -> BoolArray:
        """Return which categories are on the first branch, given one option for each segment."""
        if self.is_exhaustive:
            return _every_subset(self.counts.shape[2])[option]
        return np.argsort(self._order, axis=1) <= option[:, None]

    @cached_property
    def _order(self) -> IntArray:
        """Return each segment's categories, sorted by their mean or by their share of the commonest class."""
        counts = self.criterion.apply_class_weights(self.counts)
        count_index = counts.sum(axis=2).round(9).argmax(axis=0) if self.criterion.n_classes else 1
        keys = counts[count_index, np.arange(counts.shape[1])] / self.criterion.row_count(counts)
        return np.argsort(keys.round(9), axis=1, kind="stable")


@cache
def _every_subset(n_categories: int) -> BoolArray:
    """Return the smaller side of each division, as a mask of shape (options, categories).

    Of two equal sides, the one with the first category is taken.
    """
    sides = [
        side
        for size in range(1, n_categories // 2 + 1)
        for side in combinations(range(n_categories), size)
        if 2 * size < n_categories or side[0] == 0
    ]
    masks = [[category in side for category in range(n_categories)] for side in sides]
    return np.array(masks, np.bool_).reshape(-1, n_categories)
