"""The rectangle in which a plot is drawn: from values to pixels, and back."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from engine.arrays import FloatArray

AxisRange = tuple[float, float]
ViewRange = tuple[AxisRange, AxisRange]
Values = TypeVar("Values", float, FloatArray)


@dataclass(frozen=True)
class ViewTransform:
    rect: QRectF
    view_range: ViewRange

    def to_pixels(self, x: Values, y: Values) -> tuple[Values, Values]:
        (left, _right), (_bottom, top), (width, height) = *self.view_range, self.pixel_size
        return (x - left) / width + self.rect.left(), (top - y) / height + self.rect.top()

    def to_pixel_point(self, x: float, y: float) -> QPointF:
        return QPointF(*self.to_pixels(x, y))

    def to_data(self, point: QPointF) -> tuple[float, float]:
        (left, _right), (_bottom, top), (width, height) = *self.view_range, self.pixel_size
        return left + (point.x() - self.rect.left()) * width, top - (point.y() - self.rect.top()) * height

    def to_pixel_rect(self, spans: ViewRange) -> QRectF:
        (left, right), (bottom, top) = spans
        return QRectF(self.to_pixel_point(left, top), self.to_pixel_point(right, bottom))

    def to_view_range(self, box: QRectF) -> ViewRange:
        (left, top), (right, bottom) = self.to_data(box.topLeft()), self.to_data(box.bottomRight())
        return (left, right), (bottom, top)

    def clamp_point(self, point: QPointF) -> QPointF:
        rect = self.rect
        return QPointF(
            min(max(point.x(), rect.left()), rect.right()), min(max(point.y(), rect.top()), rect.bottom())
        )

    @property
    def pixel_size(self) -> tuple[float, float]:
        (left, right), (bottom, top) = self.view_range
        return (right - left) / self.rect.width(), (top - bottom) / self.rect.height()

    def cell_centres(self, density: float) -> tuple[FloatArray, FloatArray]:
        """The middles of the cells of a picture with this many to a pixel."""
        sides = (max(round(side * density), 1) for side in (self.rect.width(), self.rect.height()))
        xs, ys = (
            low + (high - low) * (np.arange(count) + 0.5) / count
            for (low, high), count in zip(self.view_range, sides, strict=True)
        )
        return xs, ys
