"""A few points of a plane that stand for all of it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import FloatArray, IntArray, batch_slices
from engine.preprocessing.decision_grid import DecisionGrid
from engine.preprocessing.schema import Schema

BinEdgesLookup = Callable[[int], FloatArray | None]
_CELLS_IN_A_BAND = 200_000  # stays in the processor's cache


@dataclass(frozen=True, eq=False)
class CoarseGrid:
    knot_grid: DecisionGrid  # of the knots
    x_weights: FloatArray  # the whole plane's xs × knots: how much each knot counts there
    y_weights: FloatArray

    @classmethod
    def from_grid(cls, plane: DecisionGrid, schema: Schema, most: int, jumps: BinEdgesLookup) -> "CoarseGrid":
        (xs, across), (ys, up) = (
            _knots(values, place, schema, most, jumps)
            for values, place in ((plane.xs, plane.x_feature), (plane.ys, plane.y_feature))
        )
        return cls(replace(plane, xs=xs, ys=ys), across, up)

    def interpolate(self, surfaces: FloatArray) -> Iterator[FloatArray]:
        """From the knots to the whole plane, a band of lines at a time."""
        is_small = len(self.x_weights) * len(self.y_weights) <= 10_000
        kind: Any = np.float64 if is_small else np.float32
        across, up, surfaces = (each.astype(kind) for each in (self.x_weights.T, self.y_weights, surfaces))
        for band in batch_slices(len(up), max(_CELLS_IN_A_BAND // (len(surfaces) * len(self.x_weights)), 8)):
            yield up[band] @ surfaces @ across


def unique_axis_values(values: FloatArray, place: int | None) -> tuple[FloatArray, IntArray]:
    """The values along an axis that a model can tell apart, and which of them each point has."""
    return np.unique(np.zeros(len(values)) if place is None else values, return_inverse=True)


def _knots(
    values: FloatArray, place: int | None, schema: Schema, most: int, jumps: BinEdgesLookup
) -> tuple[FloatArray, FloatArray]:
    knots, which = unique_axis_values(values, place)
    if place is not None and schema.features[place].is_numeric:
        if (edges := jumps(place)) is not None:
            _, firsts, which = np.unique(edges.searchsorted(values), return_index=True, return_inverse=True)
            knots = values[firsts]
        elif len(knots) > most:
            knots = np.linspace(knots[0], knots[-1], most)
            along = np.interp(values, knots, np.arange(most))
            return knots, np.maximum(1 - np.abs(along[:, None] - np.arange(most)), 0)
    return knots, (which[:, None] == np.arange(len(knots))).astype(np.float64)
