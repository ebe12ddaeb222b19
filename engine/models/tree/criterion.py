"""How good a split is, for whole arrays of splits at once.

A tally sums up some rows along its first axis: a count for each class or, when a number is predicted,
the rows' count and the sum of their numbers.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.models.tree.settings import TreeSettings
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.schema import Schema

TIE_TOLERANCE = 1e-12  # scores closer than this are equal
ROW_TOLERANCE = 1e-6  # shared rows that add up to 1.9999999 are two rows
AVERAGE_GAIN_TOLERANCE = 1e-3  # C4.5 lets a gain fall this far short of the average
_TINY = 1e-300  # stands in for a count of 0 under a logarithm or a fraction bar
_CROWDED = 0.3  # values for each training row
_SIDE_SHARE, _MOST_SIDE_ROWS = 0.1, 25


def x_log_x(x: FloatArray) -> FloatArray:
    return x * np.log2(np.maximum(x, _TINY))


@dataclass(frozen=True)
class BranchSums:
    """All that a score needs to know of a split's branches."""

    cost: FloatArray  # Σ rows × impurity
    size_log_size: FloatArray | float  # Σ rows × log rows, which only the gain ratio needs

    def sum_segments(self, starts: IntArray) -> "BranchSums":
        """Branches in a row, added up into the splits that begin at `starts`."""
        spread = (
            self.size_log_size
            if isinstance(self.size_log_size, float)
            else np.add.reduceat(self.size_log_size, starts)
        )
        return BranchSums(np.add.reduceat(self.cost, starts), spread)


@dataclass(frozen=True, eq=False)
class Criterion:
    """The criterion. It works in bits, and on numbers that are standardised at each node."""

    settings: TreeSettings
    n_classes: int
    class_weights: FloatArray | None = None

    @classmethod
    def from_dataset(cls, data: Dataset, settings: TreeSettings) -> "Criterion":
        names, chosen = data.schema.classes, settings.class_weights
        weights = None
        if chosen == "balanced":
            counts = np.bincount(data.y, data.weights, len(names))
            weights = counts.sum() / (len(names) * np.where(counts > 0, counts, 1))
        elif not isinstance(chosen, str):
            weights = np.array([dict(chosen).get(name, 1.0) for name in names])
        return cls(settings, len(names), None if weights is None or (weights == 1).all() else weights)

    @property
    def display_scale(self) -> float:
        """What turns an entropy or gain in bits into the figure on show."""
        return math.log(2) if self.settings.uses_entropy and self.settings.log_base == "e" else 1.0

    def count_by_group(
        self, y: FloatArray, weights: FloatArray | None, group: IntArray, groups: int
    ) -> FloatArray:
        """A tally for each group. `group` may have a line for each of several columns."""

        def added(cells: IntArray, amounts: FloatArray | None, size: int) -> FloatArray:
            if amounts is not None and cells.ndim > 1:
                amounts = np.tile(amounts, len(cells))
            return np.bincount(cells.ravel(), amounts, size).astype(np.float64, copy=False)

        if self.n_classes:
            return added(
                group + y.astype(np.intp, copy=False) * groups, weights, self.n_classes * groups
            ).reshape(self.n_classes, groups)
        return np.array(
            [added(group, weights, groups), added(group, y if weights is None else y * weights, groups)]
        )

    def row_count(self, tallies: FloatArray) -> FloatArray:
        rows: FloatArray = tallies.sum(axis=0) if self.n_classes else tallies[0]
        return rows

    def apply_class_weights(self, tallies: FloatArray) -> FloatArray:
        return tallies if self.class_weights is None else (tallies.T * self.class_weights).T

    def weighted_size(self, tallies: FloatArray) -> FloatArray:
        return self.row_count(self.apply_class_weights(tallies))

    def cost(self, tallies: FloatArray) -> FloatArray:
        """Size × impurity, so that branches add up. For numbers, less Σ y², which no split changes."""
        counts = self.apply_class_weights(tallies)
        size = self.row_count(counts)
        result: FloatArray
        if not self.n_classes:
            result = -np.square(tallies[1]) / np.maximum(size, _TINY)
        elif self.settings.uses_entropy:
            result = x_log_x(size) - x_log_x(counts).sum(axis=0)
        else:
            result = size - np.einsum("k...,k...->...", counts, counts) / np.maximum(size, _TINY)
        return result

    def sum_branches(self, branches: Sequence[FloatArray]) -> BranchSums:
        costs = list(map(self.cost, branches))
        spread = (
            sum(x_log_x(self.weighted_size(branch)) for branch in branches)
            if self.settings.uses_gain_ratio
            else 0.0
        )
        return BranchSums(sum(costs[1:], costs[0]), spread)

    def score_splits(
        self,
        sums: BranchSums,
        totals: FloatArray,
        shared: FloatArray | None = None,
        cuts: IntArray | None = None,
    ) -> tuple[FloatArray, FloatArray]:
        """The gain, and the score that ranks columns: the gain again, or the gain ratio.

        `shared` tallies the rows with a gap, which are on no branch, and `cuts` counts thresholds to pay for.
        """
        size = self.weighted_size(totals)
        saved = self.cost(totals if shared is None else np.maximum(totals - shared, 0)) - sums.cost
        if cuts is not None:
            saved = saved - np.log2(np.maximum(cuts, 1))
        if not self.settings.uses_gain_ratio:
            return saved / size, saved / size
        if self.settings.ratio_denominator == "split_info":
            divisor = (
                x_log_x(size)
                - sums.size_log_size
                - (0 if shared is None else x_log_x(self.weighted_size(shared)))
            )
        else:
            divisor = self.cost(totals)
        return saved / size, saved / np.where(divisor > TIE_TOLERANCE, divisor, np.inf)

    def min_side_rows(self, known: FloatArray) -> FloatArray:
        """The rows that each side of a threshold needs, given the tally of the rows that have a value."""
        rows = self.row_count(known)
        least = np.full(rows.shape, float(self.min_branch_rows))
        if self.settings.least_side:
            least = np.maximum(least, np.minimum(_SIDE_SHARE * rows / self.n_classes, _MOST_SIDE_ROWS))
        return least

    @property
    def min_branch_rows(self) -> int:
        """The rows that a branch needs. A limit of 1 is none, so that a part of a row is enough."""
        return self.settings.min_samples_leaf if self.settings.min_samples_leaf > 1 else 0

    def has_enough_rows(self, branches: Sequence[FloatArray], least: FloatArray | float) -> BoolArray:
        bar = np.maximum(least - ROW_TOLERANCE, ROW_TOLERANCE)
        enough: BoolArray = np.sum([self.row_count(branch) >= bar for branch in branches], axis=0) >= 2
        return enough


def find_averaged_features(data: Dataset) -> BoolArray:
    """The inputs whose gains are averaged: not those with very many values, unless all are such."""
    crowded = np.array([len(feature.categories) >= _CROWDED * len(data) for feature in data.schema.features])
    return ~crowded | crowded.all()


def mask_below_average_gain(gain: FloatArray, score: FloatArray, is_averaged: BoolArray) -> FloatArray:
    """`score`, as columns × nodes, with -inf for the columns that have less than the average gain."""
    counted = (gain > -np.inf) & is_averaged[:, None]
    average = np.where(counted, gain, 0).sum(axis=0) / np.maximum(counted.sum(axis=0), 1)
    return np.where((gain >= average - AVERAGE_GAIN_TOLERANCE) & counted.any(axis=0), score, -np.inf)


def feature_tie_order(schema: Schema, settings: TreeSettings) -> list[int]:
    """The inputs in the order in which they win ties."""
    by_kind = settings.feature_tie == "categorical_first"
    return sorted(
        range(len(schema.features)), key=lambda place: by_kind and schema.features[place].is_numeric
    )


def argmax_with_tolerance(scores: FloatArray) -> IntArray:
    """Along the first axis, the earliest score that ties with the largest."""
    best: IntArray = (scores >= scores.max(axis=0) - TIE_TOLERANCE).argmax(axis=0)
    return best
