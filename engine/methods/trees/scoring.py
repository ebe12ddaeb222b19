"""How good a split is, for whole arrays of splits at once. Counts have their classes on the first axis."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.features.schema import Schema
from engine.methods.trees.settings import TreeSettings

TIE = 1e-12  # scores closer than this are equal
_TINY = 1e-300  # stands in for a count of 0 under a logarithm or a fraction bar


def x_log_x(x: Floats) -> Floats:
    return x * np.log2(np.maximum(x, _TINY))


def cost(counts: Floats, settings: TreeSettings) -> Floats:
    """Rows × impurity, so that the costs of a split's branches simply add up."""
    size = counts.sum(axis=0)
    result: Floats
    if settings.criterion == "gini":
        result = size - np.einsum("k...,k...->...", counts, counts) / np.maximum(size, _TINY)
    else:
        result = x_log_x(size) - x_log_x(counts).sum(axis=0)
    return result


@dataclass(frozen=True)
class Sums:
    """All that a score needs to know of a split's branches."""

    cost: Floats  # Σ rows × impurity
    spread: Floats | float  # Σ rows × log rows, which only the gain ratio needs

    @classmethod
    def of(cls, branches: Sequence[Floats], settings: TreeSettings) -> "Sums":
        parts = [cls.of_branch(counts, settings) for counts in branches]
        return cls(sum((p.cost for p in parts[1:]), parts[0].cost), sum((p.spread for p in parts), 0.0))

    @classmethod
    def of_branch(cls, counts: Floats, settings: TreeSettings) -> "Sums":
        spread = x_log_x(counts.sum(axis=0)) if settings.criterion == "gain_ratio" else 0.0
        return cls(cost(counts, settings), spread)

    def added_from(self, starts: Ints) -> "Sums":
        """Branches in a row, added up into the splits that begin at `starts`."""
        spread = self.spread if isinstance(self.spread, float) else np.add.reduceat(self.spread, starts)
        return Sums(np.add.reduceat(self.cost, starts), spread)

    def gain(self, totals: Floats, settings: TreeSettings) -> Floats:
        gain: Floats = (cost(totals, settings) - self.cost) / totals.sum(axis=0)
        return gain

    def score(self, totals: Floats, settings: TreeSettings) -> Floats:
        """What ranks the columns: the gain, or the gain ratio."""
        if settings.criterion != "gain_ratio":
            return self.gain(totals, settings)
        before = cost(totals, settings)
        by_split = settings.ratio_denominator == "split_info"
        divisor = x_log_x(totals.sum(axis=0)) - self.spread if by_split else before
        return (before - self.cost) / np.where(divisor > TIE, divisor, np.inf)


def tie_order(schema: Schema, settings: TreeSettings) -> list[int]:
    """The inputs in the order in which they win ties."""
    by_kind = settings.feature_tie == "categorical_first"
    return sorted(range(len(schema.features)), key=lambda place: by_kind and schema.features[place].is_number)


def first_best(scores: Floats) -> Ints:
    """Along the first axis, the earliest score that ties with the largest."""
    return np.argmax(scores >= scores.max(axis=0) - TIE, axis=0)
