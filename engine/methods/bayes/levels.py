"""An input as one of a few values: a category's own, or the bands of a number."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.features.schema import Feature
from engine.methods.common.case import Case
from engine.methods.common.sums import datum
from engine.table.column import Kind
from engine.working.conditions import Condition, Operand, Relation, all_of
from engine.working.expr import Either, Holds, Known, Number, Result, Sum


@dataclass(frozen=True, eq=False)
class Levels:
    place: int
    feature: Feature
    edges: Floats  # of a number; a value on one belongs to the band below

    def __len__(self) -> int:
        return len(self.edges) + 1 if self.feature.is_number else len(self.feature.categories)

    def of(self, x: Floats) -> Ints:
        """Each case's level, or one past the last if it is not known."""
        values = x[self.place]
        if self.feature.is_number:
            return np.where(np.isnan(values), len(self), self.edges.searchsorted(values))
        return np.where(values >= 0, values, len(self)).astype(np.intp)

    def conditions(self, level: int) -> tuple[Condition, ...]:
        name = self.feature.name
        if not self.feature.is_number:
            return (Condition(name, Relation.IS, Operand(name, self.feature.categories[level])),)
        bounds = ((Relation.ABOVE, level - 1), (Relation.AT_MOST, level))
        return tuple(
            Condition(name, relation, Operand(name, float(self.edges[edge]), self.feature.kind is Kind.DATE))
            for relation, edge in bounds
            if 0 <= edge < len(self.edges)
        )

    @property
    def is_known(self) -> Condition:
        return Condition(self.feature.name, Relation.KNOWN)

    def phrase(self, level: int) -> str:
        return all_of(self.conditions(level)).text()

    def label(self, level: int) -> str:
        return self.phrase(level) if self.feature.is_number else self.feature.categories[level]

    def of_case(self, case: Case) -> Result:
        """From 1, or 0 if it is not known."""
        entry = case.entry(self.place)
        passed = (Holds(entry, ">", Number(float(edge))) for edge in self.edges)
        level = Sum((Number(1), *passed)) if self.feature.is_number else entry
        return datum(f"level{self.place}", (), Either(Known(entry), level, Number(0)))

    def in_case(self, case: Case) -> str:
        level = self.of(case.x[:, None])[0]
        return self.feature.name if case.is_live or level == len(self) else self.phrase(level)
