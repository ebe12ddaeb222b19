"""The question at a node. Each answer has a slot: a number that fixes the order of the branches."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from engine.arrays import Floats, Ints
from engine.features.schema import Feature
from engine.table.column import Kind
from engine.working.conditions import Condition, Operand, Relation

GAP_BRANCH = "(blank)"
NO_SLOT = -1


class Test(IntEnum):
    NONE = 0
    THRESHOLD = 1  # slots: at most, above, and perhaps a third for gaps
    ONE_VALUE = 2  # slots: the value, the rest
    EACH_VALUE = 3  # slots: the categories, then one for gaps
    HAS_VALUE = 4  # slots: a value, a gap


def slots_for(values: Floats, test: Ints, operand: Floats, gap_slot: Ints) -> Ints:
    """The slot that each value falls in, each under its own test."""
    slot = (values > operand).astype(np.intp)  # HAS_VALUE has no operand, so this gives it slot 0
    if (test != Test.THRESHOLD).any():
        slot = np.where(test == Test.ONE_VALUE, values != operand, slot)
        slot = np.where(test == Test.EACH_VALUE, np.nan_to_num(values).astype(np.intp), slot)
    gaps = np.isnan(values)
    return np.where(gaps, gap_slot, slot) if gaps.any() else slot


def midpoint(below: float, above: float) -> float:
    """Halfway, as a person would write it: 1.65 rather than 1.6500000000000001."""
    halfway = below / 2 + above / 2
    for threshold in (float(f"{halfway:.15g}"), halfway):
        if below <= threshold < above:
            return threshold
    return below


@dataclass(frozen=True)
class Split:
    feature: Feature
    test: Test
    operand: float  # the threshold, or the code of the one value
    slots: tuple[int, ...]
    gap_slot: int = NO_SLOT  # where the training rows with a gap went, if there were any

    def conditions(self) -> list[Condition]:
        return [self.condition(slot) for slot in self.slots]

    def condition(self, slot: int) -> Condition:
        name = self.feature.name
        if self._is_only_gaps(slot):
            return Condition(name, Relation.GAP)
        if self.test is Test.HAS_VALUE:
            return Condition(name, Relation.KNOWN)
        if self.test is Test.EACH_VALUE:
            return Condition(name, Relation.IS, Operand(name, self.feature.categories[slot]))
        if self.test is Test.THRESHOLD:
            operand = Operand(name, self.operand, self.feature.kind is Kind.DATE)
            return Condition(name, (Relation.AT_MOST, Relation.ABOVE)[slot], operand, slot == self.gap_slot)
        operand = Operand(name, self.feature.text(self.operand))
        return Condition(name, (Relation.IS, Relation.IS_NOT)[slot], operand, slot == self.gap_slot)

    def branch_name(self, slot: int) -> str:
        """The branch's name in JSON and in paths; unlike its label, this is never translated."""
        if self._is_only_gaps(slot):
            return GAP_BRANCH
        if self.test is Test.EACH_VALUE:
            return self.feature.categories[slot]
        return {Test.THRESHOLD: ("le", "gt"), Test.ONE_VALUE: ("in", "out"), Test.HAS_VALUE: ("known",)}[
            self.test
        ][slot]

    def as_json(self) -> dict[str, object]:
        split: dict[str, object] = {"feature": self.feature.name}
        if self.test is Test.THRESHOLD:
            split["threshold"] = self.operand
        elif self.test is Test.ONE_VALUE:
            split["left"] = [self.feature.text(self.operand)]
        elif self.test is Test.EACH_VALUE:
            split["values"] = [self.branch_name(slot) for slot in self.slots if slot != self.gap_slot]
        if self.gap_slot != NO_SLOT:
            split["gaps"] = self.branch_name(self.gap_slot)
        return split

    def _is_only_gaps(self, slot: int) -> bool:
        return slot == self.gap_slot and (slot > 1 or self.test in (Test.EACH_VALUE, Test.HAS_VALUE))
