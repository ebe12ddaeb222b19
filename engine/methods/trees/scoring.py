"""How good a split is, for whole arrays of splits at once.

A tally sums up some rows along its first axis: a count for each class or, when a number is predicted,
the rows' count and the sum of their numbers.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.features.dataset import Dataset
from engine.features.schema import Schema
from engine.methods.trees.settings import TreeSettings

TIE = 1e-12  # scores closer than this are equal
ROW_SLACK = 1e-6  # shared rows that add up to 1.9999999 are two rows
AVERAGE_SLACK = 1e-3  # C4.5 lets a gain fall this far short of the average
_TINY = 1e-300  # stands in for a count of 0 under a logarithm or a fraction bar
_CROWDED = 0.3  # values for each training row
_SIDE_SHARE, _MOST_SIDE_ROWS = 0.1, 25


def x_log_x(x: Floats) -> Floats:
    return x * np.log2(np.maximum(x, _TINY))


@dataclass(frozen=True)
class Sums:
    """All that a score needs to know of a split's branches."""

    cost: Floats  # Σ rows × impurity
    spread: Floats | float  # Σ rows × log rows, which only the gain ratio needs

    def added_from(self, starts: Ints) -> "Sums":
        """Branches in a row, added up into the splits that begin at `starts`."""
        spread = self.spread if isinstance(self.spread, float) else np.add.reduceat(self.spread, starts)
        return Sums(np.add.reduceat(self.cost, starts), spread)


@dataclass(frozen=True, eq=False)
class Measure:
    """The criterion. It works in bits, and on numbers that are standardised at each node."""

    settings: TreeSettings
    classes: int
    class_weights: Floats | None = None

    @classmethod
    def of(cls, data: Dataset, settings: TreeSettings) -> "Measure":
        names, chosen = data.schema.classes, settings.class_weights
        weights = None
        if chosen == "balanced":
            counts = np.bincount(data.y, data.weights, len(names))
            weights = counts.sum() / (len(names) * np.where(counts > 0, counts, 1))
        elif not isinstance(chosen, str):
            weights = np.array([dict(chosen).get(name, 1.0) for name in names])
        return cls(settings, len(names), None if weights is None or (weights == 1).all() else weights)

    @property
    def unit(self) -> float:
        """What turns an entropy or gain in bits into the figure on show."""
        return math.log(2) if self.settings.by_entropy and self.settings.log_base == "e" else 1.0

    def tallied(self, y: Floats, weights: Floats | None, group: Ints, groups: int) -> Floats:
        """A tally for each group. `group` may have a line for each of several columns."""

        def added(cells: Ints, amounts: Floats | None, size: int) -> Floats:
            if amounts is not None and cells.ndim > 1:
                amounts = np.tile(amounts, len(cells))
            return np.bincount(cells.ravel(), amounts, size).astype(np.float64, copy=False)

        if self.classes:
            return added(
                group + y.astype(np.intp, copy=False) * groups, weights, self.classes * groups
            ).reshape(self.classes, groups)
        return np.array(
            [added(group, weights, groups), added(group, y if weights is None else y * weights, groups)]
        )

    def rows(self, tallies: Floats) -> Floats:
        rows: Floats = tallies.sum(axis=0) if self.classes else tallies[0]
        return rows

    def weighted(self, tallies: Floats) -> Floats:
        return tallies if self.class_weights is None else (tallies.T * self.class_weights).T

    def size(self, tallies: Floats) -> Floats:
        return self.rows(self.weighted(tallies))

    def cost(self, tallies: Floats) -> Floats:
        """Size × impurity, so that branches add up. For numbers, less Σ y², which no split changes."""
        counts = self.weighted(tallies)
        size = self.rows(counts)
        result: Floats
        if not self.classes:
            result = -np.square(tallies[1]) / np.maximum(size, _TINY)
        elif self.settings.by_entropy:
            result = x_log_x(size) - x_log_x(counts).sum(axis=0)
        else:
            result = size - np.einsum("k...,k...->...", counts, counts) / np.maximum(size, _TINY)
        return result

    def sums(self, branches: Sequence[Floats]) -> Sums:
        costs = list(map(self.cost, branches))
        spread = sum(x_log_x(self.size(branch)) for branch in branches) if self.settings.by_ratio else 0.0
        return Sums(sum(costs[1:], costs[0]), spread)

    def judged(
        self, sums: Sums, totals: Floats, shared: Floats | None = None, cuts: Ints | None = None
    ) -> tuple[Floats, Floats]:
        """The gain, and the score that ranks columns: the gain again, or the gain ratio.

        `shared` tallies the rows with a gap, which are on no branch, and `cuts` counts thresholds to pay for.
        """
        size = self.size(totals)
        saved = self.cost(totals if shared is None else np.maximum(totals - shared, 0)) - sums.cost
        if cuts is not None:
            saved = saved - np.log2(np.maximum(cuts, 1))
        if not self.settings.by_ratio:
            return saved / size, saved / size
        if self.settings.ratio_denominator == "split_info":
            divisor = x_log_x(size) - sums.spread - (0 if shared is None else x_log_x(self.size(shared)))
        else:
            divisor = self.cost(totals)
        return saved / size, saved / np.where(divisor > TIE, divisor, np.inf)

    def least_side(self, known: Floats) -> Floats:
        """The rows that each side of a threshold needs, given the tally of the rows that have a value."""
        rows = self.rows(known)
        least = np.full(rows.shape, float(self.least_rows))
        if self.settings.least_side:
            least = np.maximum(least, np.minimum(_SIDE_SHARE * rows / self.classes, _MOST_SIDE_ROWS))
        return least

    @property
    def least_rows(self) -> int:
        """The rows that a branch needs. A limit of 1 is none, so that a part of a row is enough."""
        return self.settings.min_samples_leaf if self.settings.min_samples_leaf > 1 else 0

    def has_enough(self, branches: Sequence[Floats], least: Floats | float) -> Flags:
        bar = np.maximum(least - ROW_SLACK, ROW_SLACK)
        enough: Flags = np.sum([self.rows(branch) >= bar for branch in branches], axis=0) >= 2
        return enough


def counts_in_average(data: Dataset) -> Flags:
    """The inputs whose gains are averaged: not those with very many values, unless all are such."""
    crowded = np.array([len(feature.categories) >= _CROWDED * len(data) for feature in data.schema.features])
    return ~crowded | crowded.all()


def competing(gain: Floats, score: Floats, is_averaged: Flags) -> Floats:
    """`score`, as columns × nodes, with -inf for the columns that have less than the average gain."""
    counted = (gain > -np.inf) & is_averaged[:, None]
    average = np.where(counted, gain, 0).sum(axis=0) / np.maximum(counted.sum(axis=0), 1)
    return np.where((gain >= average - AVERAGE_SLACK) & counted.any(axis=0), score, -np.inf)


def tie_order(schema: Schema, settings: TreeSettings) -> list[int]:
    """The inputs in the order in which they win ties."""
    by_kind = settings.feature_tie == "categorical_first"
    return sorted(range(len(schema.features)), key=lambda place: by_kind and schema.features[place].is_number)


def first_best(scores: Floats) -> Ints:
    """Along the first axis, the earliest score that ties with the largest."""
    best: Ints = (scores >= scores.max(axis=0) - TIE).argmax(axis=0)
    return best
