"""The split at a node. The indices of its branches fix their order."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.models.tree.settings import TreeSettings
from engine.preprocessing.schema import Feature
from engine.working.conditions import Condition, Operand, Relation

MISSING_BRANCH_NAME = "(blank)"
NO_BRANCH = -1
ALL_BRANCHES = -2  # in place of a branch index: a part of the row goes down every branch
_POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])


class SplitKind(IntEnum):
    """How a split tests a value. Two-way kinds may have a third branch for missing values."""

    NONE = 0
    THRESHOLD = 1  # branches: at most, above
    ONE_VS_REST = 2  # branches: the value, the rest
    MULTIWAY = 3  # branches: the categories, then one for missing values
    MISSING_VS_REST = 4  # branches: has a value, is missing
    SUBSET = 5  # branches: the members, the rest
    STRICT_THRESHOLD = 6  # branches: below, at least


_BRANCH_NAMES = {
    SplitKind.THRESHOLD: ("le", "gt"),
    SplitKind.STRICT_THRESHOLD: ("lt", "ge"),
    SplitKind.ONE_VS_REST: ("in", "out"),
    SplitKind.SUBSET: ("in", "out"),
    SplitKind.MISSING_VS_REST: ("known",),
}
_RELATIONS = {
    SplitKind.THRESHOLD: (Relation.AT_MOST, Relation.ABOVE),
    SplitKind.STRICT_THRESHOLD: (Relation.BELOW, Relation.AT_LEAST),
    SplitKind.ONE_VS_REST: (Relation.IS, Relation.IS_NOT),
    SplitKind.SUBSET: (Relation.IS, Relation.IS_NOT),
}


def threshold_split_kind(settings: TreeSettings) -> SplitKind:
    return SplitKind.THRESHOLD if settings.on_threshold == "left" else SplitKind.STRICT_THRESHOLD


def pack_subset_keys(subset: FloatArray | IntArray, code: FloatArray | IntArray) -> IntArray:
    """Pack each subset's number and a category code into one integer.

    A tree stores the subsets of all its nodes as one sorted array of these keys.
    """
    return (subset.astype(np.int64) << 32) + code.astype(np.int64)


def find_branches(
    values: FloatArray,
    split_kind: IntArray,
    operand: FloatArray,
    missing_branch: IntArray,
    subset_keys: IntArray,
) -> IntArray:
    """Return the branch that each value takes. All arrays but `subset_keys` have one entry per value."""
    branch = (values > operand).astype(np.intp)  # MISSING_VS_REST's operand is NaN, so it gets 0
    is_missing = np.isnan(values)
    if (split_kind != SplitKind.THRESHOLD.value).any():
        branch = np.where(split_kind == SplitKind.ONE_VS_REST, values != operand, branch)
        branch = np.where(split_kind == SplitKind.STRICT_THRESHOLD, values >= operand, branch)
        multiway = np.flatnonzero((split_kind == SplitKind.MULTIWAY) & ~is_missing)
        branch[multiway] = values[multiway]
        if len(subset_keys):
            subset = np.flatnonzero((split_kind == SplitKind.SUBSET) & ~is_missing)
            keys = pack_subset_keys(operand[subset], values[subset])
            branch[subset] = subset_keys.take(np.searchsorted(subset_keys, keys), mode="clip") != keys
    return np.where(is_missing, missing_branch, branch) if is_missing.any() else branch


def midpoints(below: FloatArray, above: FloatArray) -> FloatArray:
    """Return the points halfway between, as a person would write them: 1.65, not 1.6500000000000001."""
    halfway = below / 2 + above / 2
    decimals = 14 - np.floor(np.log10(np.maximum(np.abs(halfway), 1e-300)))
    rounded = round_to_decimals(halfway, decimals)
    rounded = np.where((below < rounded) & (rounded < above), rounded, halfway)
    return np.where(rounded < above, rounded, below)


def round_to_decimals(values: FloatArray, decimals: FloatArray) -> FloatArray:
    """Round each value to its own number of decimals, if a float holds that power of ten exactly."""
    is_exact = (decimals >= 0) & (decimals < len(_POWERS_OF_TEN))
    scale = _POWERS_OF_TEN.take((decimals * is_exact).astype(np.intp))
    return np.where(is_exact, np.rint(values * scale) / scale, values)


def thresholds_between(below: FloatArray, above: FloatArray, settings: TreeSettings) -> FloatArray:
    """Return thresholds that separate each pair of values, even if they are adjacent floats."""
    halfway = midpoints(below, above)
    return halfway if settings.on_threshold == "left" else np.where(halfway == below, above, halfway)


def snap_to_data_value(threshold: float, column: FloatArray, settings: TreeSettings) -> float:
    """Move a threshold to the training value that divides the rows in the same way.

    `column` holds the distinct values of all training rows, in ascending order.
    """
    if settings.on_threshold == "left":
        return float(column[np.searchsorted(column, threshold, "right") - 1])
    return float(column[np.searchsorted(column, threshold)])


@dataclass(frozen=True)
class Split:
    """Describes one node's split, and converts it to conditions, names and JSON."""

    feature: Feature
    kind: SplitKind
    operand: float  # the threshold, or the code of the one value
    branches: tuple[int, ...]
    missing_branch: int = NO_BRANCH  # where the training rows with a missing value went, if any
    subset_codes: tuple[int, ...] = ()  # the categories on the first branch of a SUBSET split
    branch_shares: tuple[float, ...] = ()  # each branch's part of a shared row

    @property
    def is_threshold(self) -> bool:
        return self.kind in (SplitKind.THRESHOLD, SplitKind.STRICT_THRESHOLD)

    @property
    def left_categories(self) -> tuple[str, ...]:
        """Return the categories on the first of two branches, or nothing for other kinds of split."""
        codes = (self.operand,) if self.kind is SplitKind.ONE_VS_REST else self.subset_codes
        return tuple(map(self.feature.format_value, codes))

    def find_branches(self, values: FloatArray) -> IntArray:
        """Return the branch that each value takes."""
        operand = 0 if self.subset_codes else self.operand
        return find_branches(
            values,
            np.full(len(values), self.kind),
            np.full(len(values), operand),
            np.full(len(values), self.missing_branch),
            np.array(self.subset_codes, np.int64),
        )

    def conditions(self) -> list[Condition]:
        conditions = [self._condition(branch) for branch in self.branches]
        if not self.branch_shares:
            return conditions
        return [
            replace(condition, missing_weight=share)
            for condition, share in zip(conditions, self.branch_shares, strict=True)
        ]

    def condition(self, branch: int) -> Condition:
        share = self.branch_shares[self.branches.index(branch)] if self.branch_shares else 0.0
        return replace(self._condition(branch), missing_weight=share)

    def branch_name(self, branch: int) -> str:
        """Return the branch's name in JSON and in override paths, which is never translated."""
        if self._is_missing_only(branch):
            return MISSING_BRANCH_NAME
        if self.kind is SplitKind.MULTIWAY:
            return self.feature.categories[branch]
        return _BRANCH_NAMES[self.kind][branch]

    def to_json(self) -> dict[str, object]:
        split: dict[str, object] = {"feature": self.feature.name}
        if self.is_threshold:
            split["threshold"] = self.operand
        elif self.left_categories:
            split["left"] = list(self.left_categories)
        elif self.kind is SplitKind.MULTIWAY:
            split["values"] = [
                self.branch_name(branch) for branch in self.branches if branch != self.missing_branch
            ]
        if self.missing_branch == ALL_BRANCHES:
            split["gap_shares"] = list(self.branch_shares)
        elif self.missing_branch != NO_BRANCH:
            split["gaps"] = self.branch_name(self.missing_branch)
        return split

    def _condition(self, branch: int) -> Condition:
        name = self.feature.name
        if self._is_missing_only(branch):
            return Condition(name, Relation.MISSING)
        if self.kind is SplitKind.MISSING_VS_REST:
            return Condition(name, Relation.NOT_MISSING)
        if self.kind is SplitKind.MULTIWAY:
            return Condition(name, Relation.IS, Operand(name, self.feature.categories[branch]))
        operands = [Operand(name, value) for value in self.left_categories]
        if not operands:
            operands = [Operand(name, self.operand, self.feature.kind)]
        first, *others = operands
        includes_missing = branch == self.missing_branch
        return Condition(name, _RELATIONS[self.kind][branch], first, includes_missing, tuple(others))

    def _is_missing_only(self, branch: int) -> bool:
        return branch == self.missing_branch and (
            branch > 1 or self.kind in (SplitKind.MULTIWAY, SplitKind.MISSING_VS_REST)
        )
