"""The question at a node. Each answer has a slot: a number that fixes the order of the branches."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.data.column import ColumnKind
from engine.models.tree.settings import TreeSettings
from engine.preprocessing.schema import Feature
from engine.working.conditions import Condition, Operand, Relation

MISSING_BRANCH_NAME = "(blank)"
NO_BRANCH = -1
ALL_BRANCHES = -2  # in place of a slot: a part goes down every branch
_POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])


class SplitKind(IntEnum):
    """The two-way tests have a third slot where gaps get a branch of their own."""

    NONE = 0
    THRESHOLD = 1  # slots: at most, above
    ONE_VS_REST = 2  # slots: the value, the rest
    MULTIWAY = 3  # slots: the categories, then one for gaps
    MISSING_VS_REST = 4  # slots: a value, a gap
    SUBSET = 5  # slots: the members, the rest
    STRICT_THRESHOLD = 6  # slots: below, at least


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
    """The subsets of all a tree's nodes are one sorted list of these."""
    return (subset.astype(np.int64) << 32) + code.astype(np.int64)


def find_branches(
    values: FloatArray, test: IntArray, operand: FloatArray, gap_slot: IntArray, members: IntArray
) -> IntArray:
    """The slot that each value falls in, each under its own test."""
    slot = (values > operand).astype(np.intp)  # HAS_VALUE has no operand, so this gives it slot 0
    gaps = np.isnan(values)
    if (test != SplitKind.THRESHOLD.value).any():
        slot = np.where(test == SplitKind.ONE_VS_REST, values != operand, slot)
        slot = np.where(test == SplitKind.STRICT_THRESHOLD, values >= operand, slot)
        each = np.flatnonzero((test == SplitKind.MULTIWAY) & ~gaps)
        slot[each] = values[each]
        if len(members):
            some = np.flatnonzero((test == SplitKind.SUBSET) & ~gaps)
            keys = pack_subset_keys(operand[some], values[some])
            slot[some] = members.take(np.searchsorted(members, keys), mode="clip") != keys
    return np.where(gaps, gap_slot, slot) if gaps.any() else slot


def midpoints(below: FloatArray, above: FloatArray) -> FloatArray:
    """Halfway, as a person would write it: 1.65 rather than 1.6500000000000001."""
    halfway = below / 2 + above / 2
    decimals = 14 - np.floor(np.log10(np.maximum(np.abs(halfway), 1e-300)))
    tidy = round_to_decimals(halfway, decimals)
    tidy = np.where((below < tidy) & (tidy < above), tidy, halfway)
    return np.where(tidy < above, tidy, below)


def round_to_decimals(values: FloatArray, decimals: FloatArray) -> FloatArray:
    """Each to its own number of decimals, if that is one whose power of ten a float holds exactly."""
    is_exact = (decimals >= 0) & (decimals < len(_POWERS_OF_TEN))
    scale = _POWERS_OF_TEN.take((decimals * is_exact).astype(np.intp))
    return np.where(is_exact, np.rint(values * scale) / scale, values)


def thresholds_between(below: FloatArray, above: FloatArray, settings: TreeSettings) -> FloatArray:
    halfway = midpoints(below, above)
    return halfway if settings.on_threshold == "left" else np.where(halfway == below, above, halfway)


def snap_to_data_value(threshold: float, column: FloatArray, settings: TreeSettings) -> float:
    """`column` holds the distinct values of all training rows, in order."""
    if settings.on_threshold == "left":
        return float(column[np.searchsorted(column, threshold, "right") - 1])
    return float(column[np.searchsorted(column, threshold)])


@dataclass(frozen=True)
class Split:
    feature: Feature
    kind: SplitKind
    operand: float  # the threshold, or the code of the one value
    branches: tuple[int, ...]
    missing_branch: int = NO_BRANCH  # where the training rows with a gap went, if there were any
    subset_codes: tuple[int, ...] = ()  # the codes of some values
    branch_shares: tuple[float, ...] = ()  # each branch's part of a shared row

    @property
    def is_threshold(self) -> bool:
        return self.kind in (SplitKind.THRESHOLD, SplitKind.STRICT_THRESHOLD)

    @property
    def left_categories(self) -> tuple[str, ...]:
        """The categories on the first of two branches."""
        return tuple(
            map(
                self.feature.format_value,
                (self.operand,) if self.kind is SplitKind.ONE_VS_REST else self.subset_codes,
            )
        )

    def find_branches(self, values: FloatArray) -> IntArray:
        operand = 0 if self.subset_codes else self.operand
        test, operands, gap_slot = (
            np.full(len(values), part) for part in (self.kind, operand, self.missing_branch)
        )
        return find_branches(values, test, operands, gap_slot, np.array(self.subset_codes, np.int64))

    def conditions(self) -> list[Condition]:
        conditions = [self._condition(slot) for slot in self.branches]
        if not self.branch_shares:
            return conditions
        return [
            replace(c, missing_weight=share) for c, share in zip(conditions, self.branch_shares, strict=True)
        ]

    def condition(self, slot: int) -> Condition:
        share = self.branch_shares[self.branches.index(slot)] if self.branch_shares else 0.0
        return replace(self._condition(slot), missing_weight=share)

    def branch_name(self, slot: int) -> str:
        """The branch's name in JSON and in paths; unlike its label, this is never translated."""
        if self._is_only_gaps(slot):
            return MISSING_BRANCH_NAME
        return (
            self.feature.categories[slot]
            if self.kind is SplitKind.MULTIWAY
            else _BRANCH_NAMES[self.kind][slot]
        )

    def to_json(self) -> dict[str, object]:
        split: dict[str, object] = {"feature": self.feature.name}
        if self.is_threshold:
            split["threshold"] = self.operand
        elif self.left_categories:
            split["left"] = list(self.left_categories)
        elif self.kind is SplitKind.MULTIWAY:
            split["values"] = [
                self.branch_name(slot) for slot in self.branches if slot != self.missing_branch
            ]
        if self.missing_branch == ALL_BRANCHES:
            split["gap_shares"] = list(self.branch_shares)
        elif self.missing_branch != NO_BRANCH:
            split["gaps"] = self.branch_name(self.missing_branch)
        return split

    def _condition(self, slot: int) -> Condition:
        name = self.feature.name
        if self._is_only_gaps(slot):
            return Condition(name, Relation.MISSING)
        if self.kind is SplitKind.MISSING_VS_REST:
            return Condition(name, Relation.NOT_MISSING)
        if self.kind is SplitKind.MULTIWAY:
            return Condition(name, Relation.IS, Operand(name, self.feature.categories[slot]))
        first, *others = [Operand(name, value) for value in self.left_categories] or [
            Operand(name, self.operand, self.feature.kind is ColumnKind.DATE)
        ]
        return Condition(name, _RELATIONS[self.kind][slot], first, slot == self.missing_branch, tuple(others))

    def _is_only_gaps(self, slot: int) -> bool:
        return slot == self.missing_branch and (
            slot > 1 or self.kind in (SplitKind.MULTIWAY, SplitKind.MISSING_VS_REST)
        )
