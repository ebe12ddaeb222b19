"""A coarse grid of knots, from which the scores on a fine decision grid are interpolated."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import FloatArray, IntArray, batch_slices
from engine.preprocessing.decision_grid import DecisionGrid
from engine.preprocessing.schema import Schema

BinEdgesLookup = Callable[[int], FloatArray | None]
_CELLS_PER_BAND = 200_000  # stays in the processor's cache


@dataclass(frozen=True, eq=False)
class CoarseGrid:
    """The knots at which a model is evaluated, and the weights that spread its values over a fine grid."""

    knot_grid: DecisionGrid
    x_weights: FloatArray  # the fine grid's xs × knots: how much each knot counts there
    y_weights: FloatArray  # the fine grid's ys × knots

    @classmethod
    def from_grid(
        cls, grid: DecisionGrid, schema: Schema, max_knots: int, get_bin_edges: BinEdgesLookup
    ) -> "CoarseGrid":
        """Choose the knots for a grid: one for each category or bin, or up to `max_knots` along a number."""
        xs, x_weights = _choose_knots(grid.xs, grid.x_feature, schema, max_knots, get_bin_edges)
        ys, y_weights = _choose_knots(grid.ys, grid.y_feature, schema, max_knots, get_bin_edges)
        return cls(replace(grid, xs=xs, ys=ys), x_weights, y_weights)

    def interpolate(self, surfaces: FloatArray) -> Iterator[FloatArray]:
        """Yield `surfaces` (any × y knots × x knots) on the fine grid, a band of its rows at a time."""
        is_small = len(self.x_weights) * len(self.y_weights) <= 10_000
        dtype: Any = np.float64 if is_small else np.float32
        x_weights = self.x_weights.T.astype(dtype)
        y_weights = self.y_weights.astype(dtype)
        surfaces = surfaces.astype(dtype)
        rows_per_band = max(_CELLS_PER_BAND // (len(surfaces) * len(self.x_weights)), 8)
        for band in batch_slices(len(y_weights), rows_per_band):
            yield y_weights[band] @ surfaces @ x_weights


def unique_axis_values(values: FloatArray, feature_index: int | None) -> tuple[FloatArray, IntArray]:
    """Return the values along an axis that a model can tell apart, and each point's index among them."""
    return np.unique(np.zeros(len(values)) if feature_index is None else values, return_inverse=True)


def _choose_knots(
    values: FloatArray,
    feature_index: int | None,
    schema: Schema,
    max_knots: int,
    get_bin_edges: BinEdgesLookup,
) -> tuple[FloatArray, FloatArray]:
    """Return the knots along one axis, and their weights as values × knots."""
    knots, knot_indices = unique_axis_values(values, feature_index)
    if feature_index is not None and schema.features[feature_index].is_numeric:
        edges = get_bin_edges(feature_index)
        if edges is not None:
            _, firsts, knot_indices = np.unique(
                edges.searchsorted(values), return_index=True, return_inverse=True
            )
            knots = values[firsts]
        elif len(knots) > max_knots:
            knots = np.linspace(knots[0], knots[-1], max_knots)
            positions = np.interp(values, knots, np.arange(max_knots))
            return knots, np.maximum(1 - np.abs(positions[:, None] - np.arange(max_knots)), 0)
    return knots, (knot_indices[:, None] == np.arange(len(knots))).astype(np.float64)
