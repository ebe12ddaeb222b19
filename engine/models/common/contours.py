"""Curves on the plot, as arrays of segments × (x0, y0, x1, y1)."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from engine.arrays import FloatArray
from engine.preprocessing.decision_grid import DecisionGrid
from engine.preprocessing.preprocessor import Preprocessor

NO_SEGMENTS = np.empty((0, 4))
_ANGLES = np.linspace(0, 2 * np.pi, 97)  # with every multiple of 45°, for the corners of a square
UNIT_CIRCLE = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])


def find_contours(
    grid: DecisionGrid,
    heights: Callable[[DecisionGrid], FloatArray],
    levels: Sequence[float],
    knots: int = 80,
) -> FloatArray:
    """Return the contour segments at `levels`, found by marching squares on a knots × knots grid.

    `heights` evaluates any number of surfaces on a grid, as surfaces × ys × xs.
    """
    xs, ys = (np.linspace(values[0], values[-1], knots) for values in (grid.xs, grid.ys))
    surfaces = heights(replace(grid, xs=xs, ys=ys))
    segments = [NO_SEGMENTS]
    corners = np.array([(0, 0), (0, 1), (1, 1), (1, 0), (0, 0)])  # round a cell
    for excess in (surface - level for surface in surfaces for level in levels):
        is_above = np.array([excess[y : knots - 1 + y, x : knots - 1 + x] > 0 for y, x in corners])
        row, column, edge = np.nonzero((is_above[:-1] != is_above[1:]).transpose(1, 2, 0))
        cells = np.array([row, column])
        y0, x0 = corners[edge].T + cells
        y1, x1 = corners[edge + 1].T + cells
        fraction = excess[y0, x0] / (excess[y0, x0] - excess[y1, x1])
        crossings = (xs[x0] + fraction * (xs[x1] - xs[x0]), ys[y0] + fraction * (ys[y1] - ys[y0]))
        segments.append(np.column_stack(crossings).reshape(-1, 4))
    return np.concatenate(segments)


def project_outline(
    grid: DecisionGrid,
    preprocessor: Preprocessor,
    centre: FloatArray,
    outline: Callable[[list[int]], FloatArray],
) -> FloatArray:
    """Return the segments of a ball or an ellipsoid round `centre`, projected on the grid's two features.

    `outline` takes the two dimensions, and returns 2 × points round the origin in preprocessed units.
    """
    x_dimension = preprocessor.find_dimension(grid.x_feature)
    y_dimension = preprocessor.find_dimension(grid.y_feature)
    if x_dimension is None or y_dimension is None or x_dimension == y_dimension:
        return NO_SEGMENTS
    axes = [x_dimension, y_dimension]
    points = (centre[axes, None] + outline(axes)) * preprocessor.scale[axes, None] + preprocessor.centre[
        axes, None
    ]
    return polyline_segments(points)


def polyline_segments(points: FloatArray) -> FloatArray:
    """Return the segments that join consecutive points. `points` is 2 × points."""
    return np.concatenate([points[:, :-1], points[:, 1:]]).T
