"""Scores whole arrays of splits at once.

Throughout the tree code, an array of counts summarises groups of rows along its first axis. That axis holds
the count of each class or, in regression, the number of rows and the sum of their targets.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.models.tree.settings import TreeSettings
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.schema import Schema

SCORE_TOLERANCE = 1e-12  # scores closer than this are equal
ROW_TOLERANCE = 1e-6  # shared rows that add up to 1.9999999 are two rows
AVERAGE_GAIN_TOLERANCE = 1e-3  # C4.5 lets a gain fall this far short of the average
_TINY = 1e-300  # stands in for a count of 0 under a logarithm or a fraction bar
_MANY_CATEGORIES_PER_ROW = 0.3  # a feature with this many stays out of the average gain
# With `least_side`, each side of a threshold needs this share of the rows per class, up to a maximum.
_SIDE_SHARE = 0.1
_MAX_SIDE_ROWS = 25


def x_log_x(x: FloatArray) -> FloatArray:
    """Return x·log₂(x), which is 0 where x is 0."""
    return x * np.log2(np.maximum(x, _TINY))


@dataclass(frozen=True)
class BranchSums:
    """The sums over each split's branches from which its score follows."""

    cost: FloatArray  # Σ rows × impurity
    size_log_size: FloatArray | float  # Σ rows × log rows, which only the gain ratio needs

    def sum_segments(self, starts: IntArray) -> "BranchSums":
        """Add up consecutive branches into splits, whose first branches are at `starts`."""
        size_log_size = self.size_log_size
        if not isinstance(size_log_size, float):
            size_log_size = np.add.reduceat(size_log_size, starts)
        return BranchSums(np.add.reduceat(self.cost, starts), size_log_size)


@dataclass(frozen=True, eq=False)
class Criterion:
    """Measures impurity and gain.

    Entropy is in bits. In regression `n_classes` is 0, and the targets are standardised at each node.
    """

    settings: TreeSettings
    n_classes: int
    class_weights: FloatArray | None = None
    n_unused_classes: int = 0  # those that the target column lists and no training row has

    @classmethod
    def from_dataset(cls, data: Dataset, settings: TreeSettings) -> "Criterion":
        names = data.schema.classes
        weight_setting = settings.class_weights
        weights = None
        if weight_setting == "balanced":
            counts = np.bincount(data.y, data.weights, len(names))
            weights = counts.sum() / (len(names) * np.where(counts > 0, counts, 1))
        elif not isinstance(weight_setting, str):
            weights = np.array([dict(weight_setting).get(name, 1.0) for name in names])
        if weights is not None and (weights == 1).all():
            weights = None
        unused_classes = set(data.target.listed_categories).difference(names)
        return cls(settings, len(names), weights, len(unused_classes))

    @property
    def display_scale(self) -> float:
        """Return the factor that converts an entropy or gain from bits to the unit that the user chose."""
        return math.log(2) if self.settings.uses_entropy and self.settings.log_base == "e" else 1.0

    def count_by_group(
        self, y: FloatArray, weights: FloatArray | None, group: IntArray, n_groups: int
    ) -> FloatArray:
        """Return the counts of each group, with shape (counts, n_groups).

        `group` gives each row's group, with shape (rows,), or (features, rows) to count several features at
        once.
        """

        def sum_by_cell(cells: IntArray, amounts: FloatArray | None, size: int) -> FloatArray:
            if amounts is not None and cells.ndim > 1:
                amounts = np.tile(amounts, len(cells))
            return np.bincount(cells.ravel(), amounts, size).astype(np.float64, copy=False)

        if self.n_classes:
            cells = group + y.astype(np.intp, copy=False) * n_groups
            return sum_by_cell(cells, weights, self.n_classes * n_groups).reshape(self.n_classes, n_groups)
        weighted_y = y if weights is None else y * weights
        return np.array([sum_by_cell(group, weights, n_groups), sum_by_cell(group, weighted_y, n_groups)])

    def row_count(self, counts: FloatArray) -> FloatArray:
        """Return the number of rows in each group that `counts` summarises."""
        rows: FloatArray = counts.sum(axis=0) if self.n_classes else counts[0]
        return rows

    def apply_class_weights(self, counts: FloatArray) -> FloatArray:
        return counts if self.class_weights is None else (counts.T * self.class_weights).T

    def weighted_size(self, counts: FloatArray) -> FloatArray:
        """Return the number of rows in each group, with each row weighted by its class."""
        return self.row_count(self.apply_class_weights(counts))

    def cost(self, counts: FloatArray) -> FloatArray:
        """Return size × impurity for each group, which can be summed over branches.

        In regression this leaves out Σ y², which no split changes.
        """
        weighted = self.apply_class_weights(counts)
        size = self.row_count(weighted)
        result: FloatArray
        if not self.n_classes:
            result = -np.square(counts[1]) / np.maximum(size, _TINY)
        elif self.settings.uses_entropy:
            result = x_log_x(size) - x_log_x(weighted).sum(axis=0)
        else:
            result = size - np.einsum("k...,k...->...", weighted, weighted) / np.maximum(size, _TINY)
        return result

    def sum_branches(self, branches: Sequence[FloatArray]) -> BranchSums:
        """Return the sums that score each split, given one array of counts for each branch."""
        costs = list(map(self.cost, branches))
        size_log_size = (
            sum(x_log_x(self.weighted_size(branch)) for branch in branches)
            if self.settings.uses_gain_ratio
            else 0.0
        )
        return BranchSums(sum(costs[1:], costs[0]), size_log_size)

    def score_splits(
        self,
        sums: BranchSums,
        totals: FloatArray,
        shared_counts: FloatArray | None = None,
        n_thresholds: IntArray | None = None,
    ) -> tuple[FloatArray, FloatArray]:
        """Return each split's gain, and the score that ranks features: the gain again, or the gain ratio.

        `totals` counts all the node's rows, and `shared_counts` those with a missing value, which are on no
        branch. If `n_thresholds` is given, the gain is reduced by the penalty for trying that many.
        """
        size = self.weighted_size(totals)
        unshared_counts = totals if shared_counts is None else np.maximum(totals - shared_counts, 0)
        decrease = self.cost(unshared_counts) - sums.cost
        if n_thresholds is not None:
            decrease = decrease - np.log2(np.maximum(n_thresholds, 1))
        if not self.settings.uses_gain_ratio:
            return decrease / size, decrease / size
        if self.settings.ratio_denominator == "split_info":
            divisor = x_log_x(size) - sums.size_log_size
            if shared_counts is not None:
                divisor = divisor - x_log_x(self.weighted_size(shared_counts))
        else:
            divisor = self.cost(totals)
        return decrease / size, decrease / np.where(divisor > SCORE_TOLERANCE, divisor, np.inf)

    def min_side_rows(self, non_missing_counts: FloatArray) -> FloatArray:
        """Return the number of rows that each side of a threshold needs."""
        rows = self.row_count(non_missing_counts)
        min_rows = np.full(rows.shape, float(self.min_branch_rows))
        if self.settings.least_side:
            n_classes = self.n_classes + self.n_unused_classes  # Weka counts all that are declared
            min_rows = np.maximum(min_rows, np.minimum(_SIDE_SHARE * rows / n_classes, _MAX_SIDE_ROWS))
        return min_rows

    @property
    def min_branch_rows(self) -> int:
        """Return the rows that a branch needs. A limit of 1 gives 0, so that part of a row is enough."""
        return self.settings.min_samples_leaf if self.settings.min_samples_leaf > 1 else 0

    def has_enough_rows(self, branches: Sequence[FloatArray], min_rows: FloatArray | float) -> BoolArray:
        """Return, for each split, whether at least two of its branches have `min_rows` rows."""
        limit = np.maximum(min_rows - ROW_TOLERANCE, ROW_TOLERANCE)
        is_large = [self.row_count(branch) >= limit for branch in branches]
        enough: BoolArray = is_large[0] & is_large[1] if len(is_large) == 2 else np.sum(is_large, axis=0) >= 2
        return enough


def find_averaged_features(data: Dataset) -> BoolArray:
    """Return a mask of the features that count towards C4.5's average gain.

    Features with very many unordered categories do not, unless all features are like that.
    """
    has_many_values = np.array(
        [
            not feature.is_ordered and len(feature.categories) >= _MANY_CATEGORIES_PER_ROW * len(data)
            for feature in data.schema.features
        ]
    )
    return ~has_many_values | has_many_values.all()


def mask_below_average_gain(gain: FloatArray, score: FloatArray, is_averaged: BoolArray) -> FloatArray:
    """Return `score`, of shape (features, nodes), with -inf where the gain is below the node's average."""
    is_included = (gain > -np.inf) & is_averaged[:, None]
    average = np.where(is_included, gain, 0).sum(axis=0) / np.maximum(is_included.sum(axis=0), 1)
    return np.where((gain >= average - AVERAGE_GAIN_TOLERANCE) & is_included.any(axis=0), score, -np.inf)


def feature_tie_order(schema: Schema, settings: TreeSettings) -> list[int]:
    """Return the feature indices in the order in which they win ties."""
    indices = range(len(schema.features))
    if settings.feature_tie == "categorical_first":
        return sorted(indices, key=lambda index: schema.features[index].is_numeric)
    return list(indices)


def argmax_with_tolerance(scores: FloatArray) -> IntArray:
    """Return the index, along the first axis, of the earliest score that ties with the largest."""
    best: IntArray = (scores >= scores.max(axis=0) - SCORE_TOLERANCE).argmax(axis=0)
    return best
