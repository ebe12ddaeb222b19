"""The mapping between a plot's data values and its pixels."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from engine.arrays import FloatArray

AxisRange = tuple[float, float]
ViewRange = tuple[AxisRange, AxisRange]  # of x and of y
Values = TypeVar("Values", float, FloatArray)


@dataclass(frozen=True)
class ViewTransform:
    """Maps `view_range`, in data units, onto `rect`, in pixels. Data y runs up, and pixel y runs down."""

    rect: QRectF
    view_range: ViewRange

    def to_pixels(self, x: Values, y: Values) -> tuple[Values, Values]:
        """Return the pixel coordinates of data values, which may be numbers or arrays."""
        (left, _right), (_bottom, top) = self.view_range
        x_step, y_step = self.pixel_size
        return (x - left) / x_step + self.rect.left(), (top - y) / y_step + self.rect.top()

    def to_pixel_point(self, x: float, y: float) -> QPointF:
        return QPointF(*self.to_pixels(x, y))

    def to_data(self, point: QPointF) -> tuple[float, float]:
        """Return the data values x and y at a pixel."""
        (left, _right), (_bottom, top) = self.view_range
        x_step, y_step = self.pixel_size
        return left + (point.x() - self.rect.left()) * x_step, top - (point.y() - self.rect.top()) * y_step

    def to_pixel_rect(self, view_range: ViewRange) -> QRectF:
        (left, right), (bottom, top) = view_range
        return QRectF(self.to_pixel_point(left, top), self.to_pixel_point(right, bottom))

    def to_view_range(self, box: QRectF) -> ViewRange:
        """Return the ranges of x and y that a rectangle of pixels covers."""
        left, top = self.to_data(box.topLeft())
        right, bottom = self.to_data(box.bottomRight())
        return (left, right), (bottom, top)

    def clamp_point(self, point: QPointF) -> QPointF:
        """Return the pixel within `rect` that is nearest to `point`."""
        rect = self.rect
        x = min(max(point.x(), rect.left()), rect.right())
        y = min(max(point.y(), rect.top()), rect.bottom())
        return QPointF(x, y)

    @property
    def pixel_size(self) -> tuple[float, float]:
        """The width and the height of one pixel, in data units."""
        (left, right), (bottom, top) = self.view_range
        return (right - left) / self.rect.width(), (top - bottom) / self.rect.height()

    def cell_centres(self, pixel_ratio: float) -> tuple[FloatArray, FloatArray]:
        """Return the ascending x and y of the cells' centres, with `pixel_ratio` cells per pixel each way."""
        x_range, y_range = self.view_range
        xs = _cell_centres(x_range, self.rect.width() * pixel_ratio)
        ys = _cell_centres(y_range, self.rect.height() * pixel_ratio)
        return xs, ys


def _cell_centres(axis_range: AxisRange, length_in_cells: float) -> FloatArray:
    low, high = axis_range
    n_cells = max(round(length_in_cells), 1)
    return low + (high - low) * (np.arange(n_cells) + 0.5) / n_cells
