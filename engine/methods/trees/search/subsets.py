"""The ways to part a category column's values in two, in the order in which they win ties."""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.methods.trees.scoring import Measure

MOST_VALUES_IN_FULL = 10  # 511 subsets


@dataclass(frozen=True, eq=False)
class Subsets:
    """Every subset of a few values. Many are put in order, and cut at each place.

    That finds the best subset for two classes or a number.
    """

    measure: Measure
    tallies: Floats  # as tally × segments × values

    @property
    def are_all_tried(self) -> bool:
        return bool(self.tallies.shape[2] <= MOST_VALUES_IN_FULL)

    def lefts(self) -> Floats:
        """The first branch of each option, as tally × segments × options."""
        if self.are_all_tried:
            return self.tallies @ _every_subset(self.tallies.shape[2]).T.astype(np.float64)
        return np.cumsum(np.take_along_axis(self.tallies, self._order[None], axis=2), axis=2)[:, :, :-1]

    def members(self, option: Ints) -> Flags:
        """For an option of each segment, which values are on its first branch."""
        if self.are_all_tried:
            return _every_subset(self.tallies.shape[2])[option]
        return np.argsort(self._order, axis=1) <= option[:, None]

    @cached_property
    def _order(self) -> Ints:
        """By mean, or by the share of the commonest class."""
        counts = self.measure.weighted(self.tallies)
        line = counts.sum(axis=2).round(9).argmax(axis=0) if self.measure.classes else 1
        keys = counts[line, np.arange(counts.shape[1])] / self.measure.rows(counts)
        return np.argsort(keys.round(9), axis=1, kind="stable")


@cache
def _every_subset(values: int) -> Flags:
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
