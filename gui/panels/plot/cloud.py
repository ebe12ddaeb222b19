"""The rows as points: where they lie, in which order they are drawn, and which are under the pointer."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.data.column import Column
from gui.panels.plot.axes import GOLDEN_RATIO, Axis, jittered_positions
from gui.panels.plot.palette import colour_codes
from gui.plotting.view_transform import ViewRange, ViewTransform

_PICK_RADIUS = 8  # pixels
_SECTOR_ROTATIONS = 8  # few, so that their sprites can be cached


@dataclass(frozen=True, eq=False)
class Overlaps:
    """How points with equal x and y share their marker. Every array has shape (n_points,).

    Each class on a spot gets an equal sector of the marker, and no point is moved. The sectors are rotated
    from spot to spot, because a class that always took the same side would seem to lie on that side.
    """

    groups: IntArray  # the same for points of one class on one spot, and less than n_points
    sector_starts: FloatArray  # in turns, clockwise from the right
    sector_sweeps: FloatArray  # in turns; 1 for a class that has its spot to itself


@dataclass(frozen=True, eq=False)
class PointCloud:
    """The rows that are drawn. Arrays have shape (n_points,) and are in drawing order, topmost last."""

    rows: IntArray
    x: FloatArray
    y: FloatArray
    colour_codes: IntArray
    has_classes: bool
    overlaps: Overlaps | None  # None if no two points coincide
    x_order: IntArray  # sorts the points by x, so that a hit test searches only a strip
    sorted_x: FloatArray
    y_in_x_order: FloatArray
    n_missing: int  # rows that are left out because a value on an axis is missing

    @classmethod
    def build(cls, x_axis: Axis, y_axis: Axis, target: Column | None, hidden: frozenset[str]) -> "PointCloud":
        """Return the points of all rows that have both values and are not of a `hidden` class."""
        x, y = jittered_positions(x_axis, y_axis)
        codes = colour_codes(target) if target else np.full(len(x), -1)
        is_drawn = ~np.isnan(x) & ~np.isnan(y)
        n_missing = len(x) - int(np.count_nonzero(is_drawn))
        has_classes = target is None or not target.kind.is_numeric
        if target and has_classes and hidden:
            hidden_codes = [code for code, name in enumerate(target.labels) if name in hidden]
            is_drawn &= ~np.isin(codes, hidden_codes)
        rows = np.flatnonzero(is_drawn)
        classes = codes if has_classes else np.zeros_like(codes)
        rows = rows[_drawing_order(rows, classes[rows])]
        x = x[rows]
        y = y[rows]
        x_order = x.argsort()
        overlaps = _find_overlaps(x, y, classes[rows], x_order)
        return cls(rows, x, y, codes[rows], has_classes, overlaps, x_order, x[x_order], y[x_order], n_missing)

    def __len__(self) -> int:
        return len(self.rows)

    def within(self, view_range: ViewRange) -> IntArray:
        """Return the indices of the points within ranges of x and y, in no particular order."""
        (left, right), (bottom, top) = view_range
        strip = slice(self.sorted_x.searchsorted(left), self.sorted_x.searchsorted(right, "right"))
        y = self.y_in_x_order[strip]
        return self.x_order[strip].compress((y >= bottom) & (y <= top))

    def pixels(self, transform: ViewTransform, points: IntArray) -> tuple[FloatArray, FloatArray]:
        """Return the x and the y, in pixels, of the points with these indices."""
        return transform.to_pixels(self.x[points], self.y[points])

    def sectors(self, points: IntArray) -> tuple[FloatArray, FloatArray]:
        """Return the start and the sweep, in turns, of the part of its marker that each point fills."""
        if self.overlaps is None:
            return np.zeros(len(points)), np.ones(len(points))
        return self.overlaps.sector_starts[points], self.overlaps.sector_sweeps[points]

    def near(self, transform: ViewTransform, position: QPointF, radius: float) -> IntArray:
        """Return the indices of the points within `radius` pixels of a position."""
        corner = QPointF(radius, radius)
        points = self.within(transform.to_view_range(QRectF(position - corner, position + corner)))
        x, y = self.pixels(transform, points)
        return points[np.hypot(x - position.x(), y - position.y()) <= radius]

    def row_at(self, transform: ViewTransform, position: QPointF) -> int | None:
        """Return the row of the nearest point or, on a shared marker, that of the sector pointed at."""
        points = self.near(transform, position, 1)  # in a crowd this is enough, and far quicker
        if not len(points):
            points = self.near(transform, position, _PICK_RADIUS)
        if not len(points):
            return None
        x, y = self.pixels(transform, points)
        dx = position.x() - x
        dy = position.y() - y
        distances = np.hypot(dx, dy)
        starts, sweeps = self.sectors(points)
        is_in_sector = (np.arctan2(dy, dx) / math.tau - starts) % 1 <= sweeps
        # The nearest point wins. Ties go to the sector under the pointer, and then to the topmost point.
        best = np.lexsort((-points, ~is_in_sector, distances))[0]
        return int(self.rows[points[best]])


def _drawing_order(rows: IntArray, classes: IntArray) -> IntArray:
    """Return a drawing order that interleaves the classes at the top, so that a rare one is not buried."""
    shuffle_keys = (rows + 1) * GOLDEN_RATIO % 1
    class_sizes = np.bincount(classes + 1)[classes + 1]
    return np.argsort(-shuffle_keys * class_sizes)


def _find_overlaps(x: FloatArray, y: FloatArray, classes: IntArray, x_order: IntArray) -> Overlaps | None:
    """Return the sectors of the points that coincide, or None if no two do. A spot is one (x, y)."""
    repeats_x = ~_starts_run(x[x_order])
    points = x_order[repeats_x | np.roll(repeats_x, -1)]
    points = points[np.lexsort((classes[points], y[points], x[points]))]
    starts_spot = _starts_run(x[points]) | _starts_run(y[points])
    if starts_spot.all():
        return None
    starts_group = starts_spot | _starts_run(classes[points])
    spots = starts_spot.cumsum() - 1
    groups = starts_group.cumsum() - 1
    n_classes = np.bincount(spots, starts_group)[spots]
    rank_on_spot = groups - groups[starts_spot][spots]
    rotations = np.random.default_rng(0).integers(_SECTOR_ROTATIONS, size=len(x)) / _SECTOR_ROTATIONS
    sector_starts = rotations[spots] + rank_on_spot / n_classes

    overlaps = Overlaps(np.arange(len(x)), np.zeros(len(x)), np.ones(len(x)))
    overlaps.groups[points] = points[starts_group][groups]
    overlaps.sector_starts[points] = np.where(n_classes > 1, sector_starts % 1, 0)
    overlaps.sector_sweeps[points] = 1 / n_classes
    return overlaps


def _starts_run(values: FloatArray | IntArray) -> BoolArray:
    """Return True for each value that differs from the one before it."""
    starts = np.ones(len(values), np.bool_)
    starts[1:] = values[1:] != values[:-1]
    return starts
