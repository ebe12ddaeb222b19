"""The rows as points: where they lie, in which order they are drawn, and which are under the pointer."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from engine.arrays import Flags, Floats, Ints
from engine.table.column import Column
from gui.frame import Frame, Spans
from gui.plot.axes import Axis, jittered
from gui.plot.palette import colour_places

NUDGE = 3.5  # pixels by which points of different classes on one spot are moved apart
_REACH = 8  # pixels within which the pointer is on a point


@dataclass(frozen=True, eq=False)
class Cloud:
    """Its arrays run from the lowest point to the topmost."""

    rows: Ints
    x: Floats
    y: Floats
    colour: Ints  # see `colour_places`
    nudge: Floats | None  # across and down × points, in pixels
    by_x: Ints
    sorted_x: Floats
    y_by_x: Floats
    blank: int  # rows that have no place, for a gap on an axis

    @classmethod
    def of(cls, across: Axis, up: Axis, target: Column | None, hidden: frozenset[str]) -> "Cloud":
        x, y = jittered(across, up)
        colour = colour_places(target) if target else np.full(len(x), -1)
        is_drawn = ~np.isnan(x) & ~np.isnan(y)
        blank = len(x) - int(np.count_nonzero(is_drawn))
        has_classes = target is not None and not target.kind.is_ordered
        if target and has_classes and hidden:
            is_drawn &= ~np.isin(
                colour, [place for place, name in enumerate(target.labels) if name in hidden]
            )
        rows = np.flatnonzero(is_drawn)
        rows = rows[_interleaved(rows, colour[rows] if has_classes else np.zeros(len(rows), np.intp))]
        x, y, colour = x[rows], y[rows], colour[rows]
        by_x = x.argsort()
        sorted_x = x[by_x]
        nudge = _nudges(by_x, sorted_x, y, colour) if has_classes else None
        return cls(rows, x, y, colour, nudge, by_x, sorted_x, y[by_x], blank)

    def __len__(self) -> int:
        return len(self.rows)

    def inside(self, spans: Spans) -> Ints:
        """In no particular order."""
        (left, right), (bottom, top) = spans
        strip = slice(self.sorted_x.searchsorted(left), self.sorted_x.searchsorted(right, "right"))
        y = self.y_by_x[strip]
        return self.by_x[strip].compress((y >= bottom) & (y <= top))

    def pixels(self, frame: Frame, points: Ints) -> tuple[Floats, Floats]:
        x, y = frame.pixels(self.x[points], self.y[points])
        return (x, y) if self.nudge is None else (x + self.nudge[0, points], y + self.nudge[1, points])

    def around(self, frame: Frame, position: QPointF, reach: float) -> tuple[Ints, Floats]:
        """The points within reach, and their distances."""
        corner = QPointF(1, 1) * (reach if self.nudge is None else reach + NUDGE)
        points = self.inside(frame.spans_of(QRectF(position - corner, position + corner)))
        x, y = self.pixels(frame, points)
        distances = np.hypot(x - position.x(), y - position.y())
        return points[distances <= reach], distances[distances <= reach]

    def row_at(self, frame: Frame, position: QPointF) -> int | None:
        for reach in (1, _REACH):  # in a crowd the first is enough, and far quicker
            points, distances = self.around(frame, position, reach)
            if len(points):
                return int(self.rows[points[distances == distances.min()].max()])
        return None


def _interleaved(rows: Ints, classes: Ints) -> Ints:
    """From the top down the classes take turns, so that none is buried, and a rare one lies on top."""
    scattered = (rows + 1) * (5**0.5 - 1) / 2 % 1
    return np.argsort(-scattered * np.bincount(classes + 1)[classes + 1])


def _nudges(by_x: Ints, sorted_x: Floats, y: Floats, colour: Ints) -> Floats | None:
    shares_x = _equals_a_neighbour(sorted_x)
    points = by_x[shares_x]
    order = np.lexsort((colour[points], y[points], sorted_x[shares_x]))
    points, x = points[order], sorted_x[shares_x][order]
    is_new_spot = (np.diff(x, prepend=np.nan) != 0) | (np.diff(y[points], prepend=np.nan) != 0)
    is_new_class = is_new_spot | (np.diff(colour[points], prepend=0) != 0)
    if not (is_new_class & ~is_new_spot).any():
        return None
    spot, turn = is_new_spot.cumsum() - 1, is_new_class.cumsum()
    classes = np.bincount(spot, is_new_class)[spot]
    angle = 2 * np.pi * (turn - turn[is_new_spot][spot]) / classes
    nudge = np.zeros((2, len(y)))
    nudge[:, points] = NUDGE * (classes > 1) * np.array([np.cos(angle), np.sin(angle)])
    return nudge


def _equals_a_neighbour(values: Floats) -> Flags:
    equal: Flags = (np.diff(values, prepend=np.nan) == 0) | (np.diff(values, append=np.nan) == 0)
    return equal
