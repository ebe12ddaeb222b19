"""The votes all over a plane. It is halved again and again; each part keeps the rows that can vote in it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.features.plane import Plane
from engine.features.space import Space
from engine.methods.neighbours.ballot import Ballot
from engine.methods.neighbours.metric import Metric

_PAIRS_IN_A_TILE = 16_000  # points × rows that are quicker measured than halved


@dataclass(frozen=True, eq=False)
class _Side:
    """The dimensions that change along one axis."""

    along: Floats  # dimensions × the axis's values
    rows: Floats  # dimensions × training rows
    metric: Metric

    def terms(self, span: slice, rows: Ints) -> Floats:
        """Values × rows."""
        apart = self.along[:, span, None] - self.rows.take(rows, axis=1)[:, None]
        return self.metric.join.reduce(self.metric.term(apart), axis=0, initial=0)

    def bounds(self, span: slice, rows: Ints) -> Floats:
        """The least and the greatest of `terms`, for each row."""
        values, theirs = self.along[:, span], self.rows.take(rows, axis=1)
        below, above = values.min(axis=1)[:, None] - theirs, theirs - values.max(axis=1)[:, None]
        apart = np.array([np.maximum(below, above).clip(0), np.minimum(below, above)])
        return self.metric.join.reduce(self.metric.term(apart), axis=1, initial=0)


def tiled(
    plane: Plane,
    space: Space,
    points: Floats,
    answers: Floats,
    metric: Metric,
    ballot: Ballot,
    read: Callable[[Floats, Ints], Floats],
    dissent: int = 0,
) -> Floats:
    """`read` turns the weights (points × rows) of some rows into what is painted.

    `dissent` is how many voters may differ from the rest without changing that.
    """
    across, up = (
        _side(plane, place, values, space, points, metric)
        for place, values in ((plane.across, plane.xs), (plane.up, plane.ys))
    )
    is_held = (space.source != plane.across) & (space.source != plane.up)
    apart = (space.points(plane.held[:, None]) - points)[is_held]
    held, join = metric.join.reduce(metric.term(apart), axis=0, initial=0), metric.join
    painted = np.empty(plane.shape)
    tiles = [(slice(0, len(plane.ys)), slice(0, len(plane.xs)), np.arange(points.shape[1]))]
    while tiles:
        ys, xs, rows = tiles.pop()
        near, far = metric.root(join(join(up.bounds(ys, rows), across.bounds(xs, rows)), held[rows]))
        rows = rows[is_near := near <= ballot.reach(np.partition(far, ballot.k - 1)[ballot.k - 1])]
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
    plane: Plane, place: int | None, values: Floats, space: Space, points: Floats, metric: Metric
) -> _Side:
    cases, moves = np.repeat(plane.held[:, None], len(values), axis=1), space.source == place
    if place is not None:
        cases[place] = values
    return _Side(space.points(cases)[moves], points[moves], metric)


def _halves(span: slice) -> tuple[slice, slice]:
    middle = (span.start + span.stop) // 2
    return slice(span.start, middle), slice(middle, span.stop)
