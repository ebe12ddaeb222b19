"""Distance metrics. All but the cosine add up, or take the largest of, one term for each dimension."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray
from engine.models.common.contours import UNIT_CIRCLE
from engine.models.common.cosine import cosine_expr, normalise_columns
from engine.working.expr import Abs, Difference, Expr, Number, Power, Reduction, Result, Root, Square, Vector
from engine.working.notation import TextRun, variable

_POWERS = {"euclidean": 2.0, "manhattan": 1.0, "chebyshev": 1.0}
_COSINE_TOLERANCE = 1e-12  # a smaller cosine distance is rounding error


@dataclass(frozen=True)
class DistanceMetric:
    """A distance between points, as arrays and as a formula."""

    name: str
    power: float

    @classmethod
    def from_name(cls, name: str, p: float) -> "DistanceMetric":
        """Return the named metric. `p` is the power of the Minkowski distance, and the others ignore it."""
        return cls(name, _POWERS.get(name, p))

    @property
    def is_cosine(self) -> bool:
        return self.name == "cosine"

    @property
    def combine(self) -> np.ufunc:
        """Return the ufunc that combines the dimensions' terms into a reduced distance."""
        return np.maximum if self.name == "chebyshev" else np.add

    def terms(self, differences: FloatArray) -> FloatArray:
        """Return |difference| to the metric's power, element by element."""
        return differences * differences if self.power == 2 else np.abs(differences) ** self.power

    def reduced_distances(self, differences: FloatArray, axis: int = 0) -> FloatArray:
        """Return the distances before their root is taken. The dimensions lie along `axis`."""
        return self.combine.reduce(self.terms(differences), axis=axis, initial=0)

    def root(self, reduced_distances: FloatArray) -> FloatArray:
        """Convert reduced distances, such as squared Euclidean ones, to true distances."""
        return reduced_distances ** (1 / self.power)

    def pairwise(self, queries: FloatArray, points: FloatArray) -> FloatArray:
        """Return the distances as queries × points. Both arguments have the dimensions first."""
        if self.is_cosine:
            distances = 1 - normalise_columns(queries).T @ normalise_columns(points)
            return np.where(distances < _COSINE_TOLERANCE, 0, distances)
        return self.root(self.pairwise_reduced(queries, points))

    def pairwise_reduced(self, queries: FloatArray, points: FloatArray) -> FloatArray:
        """Return the distances of `pairwise` before their root is taken. The cosine has none."""
        reduced = np.zeros((queries.shape[1], points.shape[1]))
        for query_values, point_values in zip(queries, points, strict=True):
            self.combine(reduced, self.terms(query_values[:, None] - point_values), out=reduced)
        return reduced

    @property
    def unit_circle(self) -> FloatArray:
        """Return points of the plane that are at a distance of 1 from the origin, as 2 × points."""
        return UNIT_CIRCLE / self.root(self.reduced_distances(UNIT_CIRCLE))

    def formula(self, query: Vector, point: Vector) -> Expr:
        """Return the distance between two vectors as an expression of the working."""
        difference = Difference(query, point)
        match self.name:
            case "euclidean":
                return Root(Reduction(Square(difference)))
            case "minkowski":
                return Power(Reduction(Power(Abs(difference), self.power)), 1 / self.power)
            case "cosine":
                symbol = (TextRun("cos"), variable("θ"))
                cosine = Result(f"cos/{point.key}", symbol, cosine_expr(query, point))
                return Difference(Number(1), cosine)
        return Reduction(Abs(difference), is_max=self.name == "chebyshev")
