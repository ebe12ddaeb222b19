"""Fast prediction on a decision grid, by halving it into tiles that keep only the rows that can vote."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.models.neighbours.metric import DistanceMetric
from engine.models.neighbours.vote_rule import VoteRule
from engine.preprocessing.decision_grid import DecisionGrid
from engine.preprocessing.preprocessor import Preprocessor

# A tile within either limit is quicker to measure in full than to halve.
_MAX_LEAF_PAIRS = 16_000  # cells × rows
_MAX_LEAF_CELLS = 64


@dataclass(frozen=True, eq=False)
class _AxisDistances:
    """Reduced distances to the training rows, over only the dimensions that vary along one grid axis."""

    axis_points: FloatArray  # dimensions × the axis's values
    training_points: FloatArray  # dimensions × training rows
    metric: DistanceMetric

    @classmethod
    def build(
        cls,
        grid: DecisionGrid,
        feature_index: int | None,
        values: FloatArray,
        preprocessor: Preprocessor,
        points: FloatArray,
        metric: DistanceMetric,
    ) -> "_AxisDistances":
        cases = np.repeat(grid.fixed_values[:, None], len(values), axis=1)
        if feature_index is not None:
            cases[feature_index] = values
        is_on_axis = preprocessor.feature_indices == feature_index
        return cls(preprocessor.transform(cases)[is_on_axis], points[is_on_axis], metric)

    def reduced_distances(self, span: slice, rows: IntArray) -> FloatArray:
        """Return the reduced distances from the axis's values in `span` to `rows`, as values × rows."""
        differences = self.axis_points[:, span, None] - self.training_points.take(rows, axis=1)[:, None]
        return self.metric.reduced_distances(differences)

    def bounds(self, span: slice, rows: IntArray) -> FloatArray:
        """Return a lower and an upper bound on `reduced_distances` for each row, as 2 × rows."""
        values = self.axis_points[:, span]
        points = self.training_points.take(rows, axis=1)
        below = values.min(axis=1)[:, None] - points
        above = points - values.max(axis=1)[:, None]
        to_nearest = np.maximum(below, above).clip(0)
        to_farthest = np.minimum(below, above)  # negative, but the metric ignores the sign
        return self.metric.reduced_distances(np.array([to_nearest, to_farthest]), axis=1)


def predict_grid_by_tiles(
    grid: DecisionGrid,
    preprocessor: Preprocessor,
    points: FloatArray,
    targets: FloatArray,
    metric: DistanceMetric,
    vote_rule: VoteRule,
    reduce_votes: Callable[[FloatArray, IntArray], FloatArray],
    max_minority: int = 0,
) -> FloatArray:
    """Return a value for each cell of `grid`, as ys × xs. `points` is dimensions × training rows.

    `reduce_votes` takes weights (cells × rows) and those rows' indices, and returns a value for each cell.
    `max_minority` is how many voters may differ from the rest without changing that value.
    """
    x_axis = _AxisDistances.build(grid, grid.x_feature, grid.xs, preprocessor, points, metric)
    y_axis = _AxisDistances.build(grid, grid.y_feature, grid.ys, preprocessor, points, metric)
    feature_indices = preprocessor.feature_indices
    is_fixed = (feature_indices != grid.x_feature) & (feature_indices != grid.y_feature)
    fixed_point = preprocessor.transform(grid.fixed_values[:, None])
    fixed_part = metric.reduced_distances((fixed_point - points)[is_fixed])
    kth = vote_rule.k - 1

    values = np.empty(grid.shape)
    tiles = [(slice(0, len(grid.ys)), slice(0, len(grid.xs)), np.arange(points.shape[1]))]
    while tiles:
        y_span, x_span, rows = tiles.pop()
        axis_bounds = metric.combine(y_axis.bounds(y_span, rows), x_axis.bounds(x_span, rows))
        lower_bounds, upper_bounds = metric.root(metric.combine(axis_bounds, fixed_part[rows]))
        can_vote = lower_bounds <= vote_rule.max_voter_distance(np.partition(upper_bounds, kth)[kth])
        rows = rows[can_vote]
        nearest_row = rows[upper_bounds[can_vote].argmin(keepdims=True, axis=0)]
        height = y_span.stop - y_span.start
        width = x_span.stop - x_span.start
        if np.count_nonzero(targets[rows] != targets[nearest_row]) <= max_minority:
            # The whole tile has one outcome, so one row can vote for all.
            values[y_span, x_span] = reduce_votes(np.ones((1, 1)), nearest_row)
        elif height * width * len(rows) <= _MAX_LEAF_PAIRS or height * width <= _MAX_LEAF_CELLS:
            y_and_fixed_part = metric.combine(y_axis.reduced_distances(y_span, rows), fixed_part[rows])
            reduced = metric.combine(y_and_fixed_part[:, None], x_axis.reduced_distances(x_span, rows))
            weights = vote_rule.weights(metric.root(reduced).reshape(-1, len(rows)))
            values[y_span, x_span] = reduce_votes(weights, rows).reshape(height, width)
        elif height > width:
            tiles += [(half, x_span, rows) for half in _halves(y_span)]
        else:
            tiles += [(y_span, half, rows) for half in _halves(x_span)]
    return values


def _halves(span: slice) -> tuple[slice, slice]:
    middle = (span.start + span.stop) // 2
    return slice(span.start, middle), slice(middle, span.stop)
