"""A feature seen as a few levels: the categories of a categorical feature, or the bins of a numeric one."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.models.common.case import Case
from engine.models.common.step_parts import make_unpadded_result
from engine.preprocessing.schema import Feature
from engine.working.conditions import Condition, Operand, Relation, describe_conditions
from engine.working.expr import Either, Expr, Indicator, Known, Number, Result, Sum


@dataclass(frozen=True, eq=False)
class DiscreteFeature:
    """A feature whose values are mapped to levels, which count from 0. Its length is the number of levels."""

    feature_index: int
    original: Feature
    bin_edges: FloatArray  # for a numeric feature only; a value on an edge belongs to the bin below

    def __len__(self) -> int:
        return len(self.bin_edges) + 1 if self.original.is_numeric else len(self.original.categories)

    @property
    def name(self) -> str:
        return self.original.name

    def encode(self, x: FloatArray) -> IntArray:
        """Return each case's level, or `len(self)` if it is missing or unseen. `x` is features × cases."""
        values = x[self.feature_index]
        if self.original.is_numeric:
            return np.where(np.isnan(values), len(self), self.bin_edges.searchsorted(values))
        return np.where(values >= 0, values, len(self)).astype(np.intp)

    def conditions(self, level: int) -> tuple[Condition, ...]:
        """Return the conditions that select the rows at one level."""
        if not self.original.is_numeric:
            return (Condition(self.name, Relation.IS, Operand(self.name, self.original.categories[level])),)
        conditions = []
        for relation, edge_index in ((Relation.ABOVE, level - 1), (Relation.AT_MOST, level)):
            if 0 <= edge_index < len(self.bin_edges):
                edge = Operand(self.name, float(self.bin_edges[edge_index]), self.original.kind)
                conditions.append(Condition(self.name, relation, edge))
        return tuple(conditions)

    @property
    def not_missing_condition(self) -> Condition:
        return Condition(self.name, Relation.NOT_MISSING)

    def describe_level(self, level: int) -> str:
        """Return a level's conditions as text, such as "Outlook = Sunny"."""
        return describe_conditions(self.conditions(level)).text()

    def level_label(self, level: int) -> str:
        """Return a level's label in a table: the name of its category, or the conditions of its bin."""
        return self.describe_level(level) if self.original.is_numeric else self.original.categories[level]

    def case_position(self, case: Case) -> Result:
        """Return the case's level counted from 1, as in a spreadsheet, or 0 if it is missing or unseen."""
        entry = case.entry(self.feature_index)
        position: Expr = entry
        if self.original.is_numeric:
            edges_passed = (Indicator(entry, ">", Number(float(edge))) for edge in self.bin_edges)
            position = Sum((Number(1), *edges_passed))
        return make_unpadded_result(
            f"level{self.feature_index}", (), Either(Known(entry), position, Number(0))
        )

    def describe_case(self, case: Case) -> str:
        """Return the case's level as text, or only the feature's name if that is unknown or can change."""
        level = self.encode(case.x[:, None])[0]
        return self.name if case.for_spreadsheet or level == len(self) else self.describe_level(level)
