"""Distances. All but the cosine add up, or take the largest of, one term for each dimension."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray
from engine.models.common.contours import UNIT_CIRCLE
from engine.models.common.cosine import cosine_expr, normalise_columns
from engine.working.expr import Abs, Difference, Expr, Number, Power, Reduction, Result, Root, Square, Vector
from engine.working.notation import TextRun, variable

_POWERS = {"euclidean": 2.0, "manhattan": 1.0, "chebyshev": 1.0}


@dataclass(frozen=True)
class DistanceMetric:
    name: str
    power: float

    @classmethod
    def from_name(cls, name: str, p: float) -> "DistanceMetric":
        return cls(name, _POWERS.get(name, p))

    @property
    def is_cosine(self) -> bool:
        return self.name == "cosine"

    @property
    def combine(self) -> np.ufunc:
        return np.maximum if self.name == "chebyshev" else np.add

    def term(self, apart: FloatArray) -> FloatArray:
        return apart * apart if self.power == 2 else np.abs(apart) ** self.power

    def root(self, total: FloatArray) -> FloatArray:
        return total ** (1 / self.power)

    def pairwise(self, cases: FloatArray, rows: FloatArray) -> FloatArray:
        """Cases × rows, from dimensions × each."""
        if self.is_cosine:
            apart = 1 - normalise_columns(cases).T @ normalise_columns(rows)
            return np.where(apart < 1e-12, 0, apart)
        total = np.zeros((cases.shape[1], rows.shape[1]))
        for ours, theirs in zip(cases, rows, strict=True):
            self.combine(total, self.term(ours[:, None] - theirs), out=total)
        return self.root(total)

    @property
    def unit_circle(self) -> FloatArray:
        """The points in a plane that are 1 from the origin."""
        return UNIT_CIRCLE / self.root(self.combine(*self.term(UNIT_CIRCLE)))

    def formula(self, case: Vector, row: Vector) -> Expr:
        apart = Difference(case, row)
        match self.name:
            case "euclidean":
                return Root(Reduction(Square(apart)))
            case "minkowski":
                return Power(Reduction(Power(Abs(apart), self.power)), 1 / self.power)
            case "cosine":
                return Difference(
                    Number(1),
                    Result(f"cos/{row.key}", (TextRun("cos"), variable("θ")), cosine_expr(case, row)),
                )
        return Reduction(Abs(apart), is_max=self.name == "chebyshev")
