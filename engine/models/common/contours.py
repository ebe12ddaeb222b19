"""Lines on a plane, as pieces × (x, y, x, y)."""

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
    plane: DecisionGrid,
    heights: Callable[[DecisionGrid], FloatArray],
    levels: Sequence[float],
    knots: int = 80,
) -> FloatArray:
    """Marching squares, for each of the surfaces (any × ys × xs) that `heights` gives."""
    xs, ys = (np.linspace(values[0], values[-1], knots) for values in (plane.xs, plane.ys))
    surfaces, pieces = heights(replace(plane, xs=xs, ys=ys)), [NO_SEGMENTS]
    corners = np.array([(0, 0), (0, 1), (1, 1), (1, 0), (0, 0)])  # round a cell
    for over in (surface - level for surface in surfaces for level in levels):
        sides = np.array([over[y : knots - 1 + y, x : knots - 1 + x] > 0 for y, x in corners])
        line, column, edge = np.nonzero((sides[:-1] != sides[1:]).transpose(1, 2, 0))
        (y0, x0), (y1, x1) = (corners[edge + end].T + np.array([line, column]) for end in (0, 1))
        part = over[y0, x0] / (over[y0, x0] - over[y1, x1])
        crossings = (xs[x0] + part * (xs[x1] - xs[x0]), ys[y0] + part * (ys[y1] - ys[y0]))
        pieces.append(np.column_stack(crossings).reshape(-1, 4))
    return np.concatenate(pieces)


def project_outline(
    plane: DecisionGrid, space: Preprocessor, centre: FloatArray, outline: Callable[[list[int]], FloatArray]
) -> FloatArray:
    """A ball or an ellipsoid as the plane's two dimensions see it. `outline` gives 2 × points around 0."""
    across, up = space.find_dimension(plane.x_feature), space.find_dimension(plane.y_feature)
    if across is None or up is None or across == up:
        return NO_SEGMENTS
    both = [across, up]
    points = (centre[both, None] + outline(both)) * space.scale[both, None] + space.centre[both, None]
    return polyline_segments(points)


def polyline_segments(points: FloatArray) -> FloatArray:
    """A line through 2 × points."""
    return np.concatenate([points[:, :-1], points[:, 1:]]).T
