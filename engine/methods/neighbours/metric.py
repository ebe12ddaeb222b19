"""Distances. All but the cosine add up, or take the largest of, one term for each dimension."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.methods.common.angles import cosine, unit_length
from engine.methods.common.curves import CIRCLE
from engine.working.expr import (
    Abs,
    Difference,
    Expr,
    Number,
    Over,
    Power,
    Result,
    Root,
    Square,
    Vector,
)
from engine.working.notation import Run, variable

_POWERS = {"euclidean": 2.0, "manhattan": 1.0, "chebyshev": 1.0}


@dataclass(frozen=True)
class Metric:
    name: str
    power: float

    @classmethod
    def named(cls, name: str, p: float) -> "Metric":
        return cls(name, _POWERS.get(name, p))

    @property
    def is_cosine(self) -> bool:
        return self.name == "cosine"

    @property
    def join(self) -> np.ufunc:
        return np.maximum if self.name == "chebyshev" else np.add

    def term(self, apart: Floats) -> Floats:
        return apart * apart if self.power == 2 else np.abs(apart) ** self.power

    def root(self, total: Floats) -> Floats:
        return total ** (1 / self.power)

    def between(self, cases: Floats, rows: Floats) -> Floats:
        """Cases × rows, from dimensions × each."""
        if self.is_cosine:
            apart = 1 - unit_length(cases).T @ unit_length(rows)
            return np.where(apart < 1e-12, 0, apart)
        total = np.zeros((cases.shape[1], rows.shape[1]))
        for ours, theirs in zip(cases, rows, strict=True):
            self.join(total, self.term(ours[:, None] - theirs), out=total)
        return self.root(total)

    @property
    def circle(self) -> Floats:
        """The points in a plane that are 1 from the origin."""
        return CIRCLE / self.root(self.join(*self.term(CIRCLE)))

    def formula(self, case: Vector, row: Vector) -> Expr:
        apart = Difference(case, row)
        match self.name:
            case "euclidean":
                return Root(Over(Square(apart)))
            case "minkowski":
                return Power(Over(Power(Abs(apart), self.power)), 1 / self.power)
            case "cosine":
                return Difference(
                    Number(1), Result(f"cos/{row.key}", (Run("cos"), variable("θ")), cosine(case, row))
                )
        return Over(Abs(apart), is_largest=self.name == "chebyshev")
