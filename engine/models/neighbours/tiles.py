"""The votes all over a plane. It is halved again and again; each part keeps the rows that can vote in it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.models.neighbours.metric import DistanceMetric
from engine.models.neighbours.vote_rule import VoteRule
from engine.preprocessing.decision_grid import DecisionGrid
from engine.preprocessing.preprocessor import Preprocessor

_PAIRS_IN_A_TILE = 16_000  # points × rows that are quicker measured than halved


@dataclass(frozen=True, eq=False)
class _AxisDistances:
    """The dimensions that change along one axis."""

    axis_points: FloatArray  # dimensions × the axis's values
    training_points: FloatArray  # dimensions × training rows
    metric: DistanceMetric

    def terms(self, span: slice, rows: IntArray) -> FloatArray:
        """Values × rows."""
        apart = self.axis_points[:, span, None] - self.training_points.take(rows, axis=1)[:, None]
        return self.metric.combine.reduce(self.metric.term(apart), axis=0, initial=0)

    def bounds(self, span: slice, rows: IntArray) -> FloatArray:
        """The least and the greatest of `terms`, for each row."""
        values, theirs = self.axis_points[:, span], self.training_points.take(rows, axis=1)
        below, above = values.min(axis=1)[:, None] - theirs, theirs - values.max(axis=1)[:, None]
        apart = np.array([np.maximum(below, above).clip(0), np.minimum(below, above)])
        return self.metric.combine.reduce(self.metric.term(apart), axis=1, initial=0)


def predict_grid_by_tiles(
    plane: DecisionGrid,
    space: Preprocessor,
    points: FloatArray,
    answers: FloatArray,
    metric: DistanceMetric,
    ballot: VoteRule,
    read: Callable[[FloatArray, IntArray], FloatArray],
    dissent: int = 0,
) -> FloatArray:
    """`read` turns the weights (points × rows) of some rows into what is painted.

    `dissent` is how many voters may differ from the rest without changing that.
    """
    across, up = (
        _side(plane, place, values, space, points, metric)
        for place, values in ((plane.x_feature, plane.xs), (plane.y_feature, plane.ys))
    )
    is_held = (space.feature_indices != plane.x_feature) & (space.feature_indices != plane.y_feature)
    apart = (space.transform(plane.fixed_values[:, None]) - points)[is_held]
    held, join = metric.combine.reduce(metric.term(apart), axis=0, initial=0), metric.combine
    painted = np.empty(plane.shape)
    tiles = [(slice(0, len(plane.ys)), slice(0, len(plane.xs)), np.arange(points.shape[1]))]
    while tiles:
        ys, xs, rows = tiles.pop()
        near, far = metric.root(join(join(up.bounds(ys, rows), across.bounds(xs, rows)), held[rows]))
        rows = rows[
            is_near := near <= ballot.max_voter_distance(np.partition(far, ballot.k - 1)[ballot.k - 1])
        ]
        height, width = ys.stop - ys.start, xs.stop - xs.start
        nearest = rows[far[is_near].argmin(keepdims=True, axis=0)]
        if np.count_nonzero(answers[rows] != answers[nearest]) <= dissent:
            painted[ys, xs] = read(np.ones((1, 1)), nearest)
        elif height * width * len(rows) <= _PAIRS_IN_A_TILE or height * width <= 64:
            totals = join(join(up.terms(ys, rows), held[rows])[:, None], across.terms(xs, rows))
            weights = ballot.weights(metric.root(totals).reshape(-1, len(rows)))
            painted[ys, xs] = read(weights, rows).reshape(height, width)
        elif height > width:
            tiles += [(half, xs, rows) for half in _halves(ys)]
        else:
            tiles += [(ys, half, rows) for half in _halves(xs)]
    return painted


def _side(
    plane: DecisionGrid,
    place: int | None,
    values: FloatArray,
    space: Preprocessor,
    points: FloatArray,
    metric: DistanceMetric,
) -> _AxisDistances:
    cases, moves = np.repeat(plane.fixed_values[:, None], len(values), axis=1), space.feature_indices == place
    if place is not None:
        cases[place] = values
    return _AxisDistances(space.transform(cases)[moves], points[moves], metric)


def _halves(span: slice) -> tuple[slice, slice]:
    middle = (span.start + span.stop) // 2
    return slice(span.start, middle), slice(middle, span.stop)
