"""The question at a node. Each answer has a slot: a number that fixes the order of the branches."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from engine.arrays import Floats, Ints
from engine.features.schema import Feature
from engine.methods.trees.settings import TreeSettings
from engine.table.column import Kind
from engine.working.conditions import Condition, Operand, Relation

GAP_BRANCH = "(blank)"
NO_SLOT = -1
SHARED = -2  # in place of a slot: a part goes down every branch
_POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])


class Test(IntEnum):
    """The two-way tests have a third slot where gaps get a branch of their own."""

    NONE = 0
    THRESHOLD = 1  # slots: at most, above
    ONE_VALUE = 2  # slots: the value, the rest
    EACH_VALUE = 3  # slots: the categories, then one for gaps
    HAS_VALUE = 4  # slots: a value, a gap
    SOME_VALUES = 5  # slots: the members, the rest
    BELOW = 6  # slots: below, at least


_BRANCH_NAMES = {
    Test.THRESHOLD: ("le", "gt"),
    Test.BELOW: ("lt", "ge"),
    Test.ONE_VALUE: ("in", "out"),
    Test.SOME_VALUES: ("in", "out"),
    Test.HAS_VALUE: ("known",),
}
_RELATIONS = {
    Test.THRESHOLD: (Relation.AT_MOST, Relation.ABOVE),
    Test.BELOW: (Relation.BELOW, Relation.AT_LEAST),
    Test.ONE_VALUE: (Relation.IS, Relation.IS_NOT),
    Test.SOME_VALUES: (Relation.IS, Relation.IS_NOT),
}


def threshold_test(settings: TreeSettings) -> Test:
    return Test.THRESHOLD if settings.on_threshold == "left" else Test.BELOW


def member_keys(subset: Floats | Ints, code: Floats | Ints) -> Ints:
    """The subsets of all a tree's nodes are one sorted list of these."""
    return (subset.astype(np.int64) << 32) + code.astype(np.int64)


def slots_for(values: Floats, test: Ints, operand: Floats, gap_slot: Ints, members: Ints) -> Ints:
    """The slot that each value falls in, each under its own test."""
    slot = (values > operand).astype(np.intp)  # HAS_VALUE has no operand, so this gives it slot 0
    gaps = np.isnan(values)
    if (test != Test.THRESHOLD.value).any():
        slot = np.where(test == Test.ONE_VALUE, values != operand, slot)
        slot = np.where(test == Test.BELOW, values >= operand, slot)
        each = np.flatnonzero((test == Test.EACH_VALUE) & ~gaps)
        slot[each] = values[each]
        if len(members):
            some = np.flatnonzero((test == Test.SOME_VALUES) & ~gaps)
            keys = member_keys(operand[some], values[some])
            slot[some] = members.take(np.searchsorted(members, keys), mode="clip") != keys
    return np.where(gaps, gap_slot, slot) if gaps.any() else slot


def midpoints(below: Floats, above: Floats) -> Floats:
    """Halfway, as a person would write it: 1.65 rather than 1.6500000000000001."""
    halfway = below / 2 + above / 2
    decimals = 14 - np.floor(np.log10(np.maximum(np.abs(halfway), 1e-300)))
    tidy = rounded_to(halfway, decimals)
    tidy = np.where((below < tidy) & (tidy < above), tidy, halfway)
    return np.where(tidy < above, tidy, below)


def rounded_to(values: Floats, decimals: Floats) -> Floats:
    """Each to its own number of decimals, if that is one whose power of ten a float holds exactly."""
    is_exact = (decimals >= 0) & (decimals < len(_POWERS_OF_TEN))
    scale = _POWERS_OF_TEN.take((decimals * is_exact).astype(np.intp))
    return np.where(is_exact, np.rint(values * scale) / scale, values)


def thresholds_between(below: Floats, above: Floats, settings: TreeSettings) -> Floats:
    halfway = midpoints(below, above)
    return halfway if settings.on_threshold == "left" else np.where(halfway == below, above, halfway)


def at_a_value(threshold: float, column: Floats, settings: TreeSettings) -> float:
    """`column` holds the distinct values of all training rows, in order."""
    if settings.on_threshold == "left":
        return float(column[np.searchsorted(column, threshold, "right") - 1])
    return float(column[np.searchsorted(column, threshold)])


@dataclass(frozen=True)
class Split:
    feature: Feature
    test: Test
    operand: float  # the threshold, or the code of the one value
    slots: tuple[int, ...]
    gap_slot: int = NO_SLOT  # where the training rows with a gap went, if there were any
    members: tuple[int, ...] = ()  # the codes of some values
    shares: tuple[float, ...] = ()  # each branch's part of a shared row

    @property
    def is_threshold(self) -> bool:
        return self.test in (Test.THRESHOLD, Test.BELOW)

    @property
    def first_values(self) -> tuple[str, ...]:
        """The categories on the first of two branches."""
        return tuple(map(self.feature.text, (self.operand,) if self.test is Test.ONE_VALUE else self.members))

    def slots_for(self, values: Floats) -> Ints:
        operand = 0 if self.members else self.operand
        test, operands, gap_slot = (
            np.full(len(values), part) for part in (self.test, operand, self.gap_slot)
        )
        return slots_for(values, test, operands, gap_slot, np.array(self.members, np.int64))

    def conditions(self) -> list[Condition]:
        conditions = [self._condition(slot) for slot in self.slots]
        if not self.shares:
            return conditions
        return [replace(c, gap_share=share) for c, share in zip(conditions, self.shares, strict=True)]

    def condition(self, slot: int) -> Condition:
        share = self.shares[self.slots.index(slot)] if self.shares else 0.0
        return replace(self._condition(slot), gap_share=share)

    def branch_name(self, slot: int) -> str:
        """The branch's name in JSON and in paths; unlike its label, this is never translated."""
        if self._is_only_gaps(slot):
            return GAP_BRANCH
        return (
            self.feature.categories[slot] if self.test is Test.EACH_VALUE else _BRANCH_NAMES[self.test][slot]
        )

    def as_json(self) -> dict[str, object]:
        split: dict[str, object] = {"feature": self.feature.name}
        if self.is_threshold:
            split["threshold"] = self.operand
        elif self.first_values:
            split["left"] = list(self.first_values)
        elif self.test is Test.EACH_VALUE:
            split["values"] = [self.branch_name(slot) for slot in self.slots if slot != self.gap_slot]
        if self.gap_slot == SHARED:
            split["gap_shares"] = list(self.shares)
        elif self.gap_slot != NO_SLOT:
            split["gaps"] = self.branch_name(self.gap_slot)
        return split

    def _condition(self, slot: int) -> Condition:
        name = self.feature.name
        if self._is_only_gaps(slot):
            return Condition(name, Relation.GAP)
        if self.test is Test.HAS_VALUE:
            return Condition(name, Relation.KNOWN)
        if self.test is Test.EACH_VALUE:
            return Condition(name, Relation.IS, Operand(name, self.feature.categories[slot]))
        first, *others = [Operand(name, value) for value in self.first_values] or [
            Operand(name, self.operand, self.feature.kind is Kind.DATE)
        ]
        return Condition(name, _RELATIONS[self.test][slot], first, slot == self.gap_slot, tuple(others))

    def _is_only_gaps(self, slot: int) -> bool:
        return slot == self.gap_slot and (slot > 1 or self.test in (Test.EACH_VALUE, Test.HAS_VALUE))
