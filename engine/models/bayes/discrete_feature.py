"""An input as one of a few values: a category's own, or the bands of a number."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.data.column import ColumnKind
from engine.models.common.case import Case
from engine.models.common.step_parts import make_unpadded_result
from engine.preprocessing.schema import Feature
from engine.working.conditions import Condition, Operand, Relation, describe_conditions
from engine.working.expr import Either, Indicator, Known, Number, Result, Sum


@dataclass(frozen=True, eq=False)
class DiscreteFeature:
    feature_index: int
    feature: Feature
    bin_edges: FloatArray  # of a number; a value on one belongs to the band below

    def __len__(self) -> int:
        return len(self.bin_edges) + 1 if self.feature.is_numeric else len(self.feature.categories)

    def encode(self, x: FloatArray) -> IntArray:
        """Each case's level, or one past the last if it is not known."""
        values = x[self.feature_index]
        if self.feature.is_numeric:
            return np.where(np.isnan(values), len(self), self.bin_edges.searchsorted(values))
        return np.where(values >= 0, values, len(self)).astype(np.intp)

    def conditions(self, level: int) -> tuple[Condition, ...]:
        name = self.feature.name
        if not self.feature.is_numeric:
            return (Condition(name, Relation.IS, Operand(name, self.feature.categories[level])),)
        bounds = ((Relation.ABOVE, level - 1), (Relation.AT_MOST, level))
        return tuple(
            Condition(
                name,
                relation,
                Operand(name, float(self.bin_edges[edge]), self.feature.kind is ColumnKind.DATE),
            )
            for relation, edge in bounds
            if 0 <= edge < len(self.bin_edges)
        )

    @property
    def known_condition(self) -> Condition:
        return Condition(self.feature.name, Relation.NOT_MISSING)

    def describe_level(self, level: int) -> str:
        return describe_conditions(self.conditions(level)).text()

    def level_label(self, level: int) -> str:
        return self.describe_level(level) if self.feature.is_numeric else self.feature.categories[level]

    def case_level(self, case: Case) -> Result:
        """From 1, or 0 if it is not known."""
        entry = case.entry(self.feature_index)
        passed = (Indicator(entry, ">", Number(float(edge))) for edge in self.bin_edges)
        level = Sum((Number(1), *passed)) if self.feature.is_numeric else entry
        return make_unpadded_result(f"level{self.feature_index}", (), Either(Known(entry), level, Number(0)))

    def describe_case(self, case: Case) -> str:
        level = self.encode(case.x[:, None])[0]
        return self.feature.name if case.for_spreadsheet or level == len(self) else self.describe_level(level)
