"""The rectangle in which a plot is drawn: from values to pixels, and back."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from engine.arrays import Floats

Span = tuple[float, float]
Spans = tuple[Span, Span]
Values = TypeVar("Values", float, Floats)


@dataclass(frozen=True)
class Frame:
    rect: QRectF
    spans: Spans

    def pixels(self, x: Values, y: Values) -> tuple[Values, Values]:
        (left, _right), (_bottom, top), (width, height) = *self.spans, self.pixel_size
        return (x - left) / width + self.rect.left(), (top - y) / height + self.rect.top()

    def point(self, x: float, y: float) -> QPointF:
        return QPointF(*self.pixels(x, y))

    def values(self, point: QPointF) -> tuple[float, float]:
        (left, _right), (_bottom, top), (width, height) = *self.spans, self.pixel_size
        return left + (point.x() - self.rect.left()) * width, top - (point.y() - self.rect.top()) * height

    def box(self, spans: Spans) -> QRectF:
        (left, right), (bottom, top) = spans
        return QRectF(self.point(left, top), self.point(right, bottom))

    def spans_of(self, box: QRectF) -> Spans:
        (left, top), (right, bottom) = self.values(box.topLeft()), self.values(box.bottomRight())
        return (left, right), (bottom, top)

    def nearest_inside(self, point: QPointF) -> QPointF:
        rect = self.rect
        return QPointF(
            min(max(point.x(), rect.left()), rect.right()), min(max(point.y(), rect.top()), rect.bottom())
        )

    @property
    def pixel_size(self) -> tuple[float, float]:
        (left, right), (bottom, top) = self.spans
        return (right - left) / self.rect.width(), (top - bottom) / self.rect.height()

    def grid(self, density: float) -> tuple[Floats, Floats]:
        """The middles of the cells of a picture with this many to a pixel."""
        sides = (max(round(side * density), 1) for side in (self.rect.width(), self.rect.height()))
        xs, ys = (
            low + (high - low) * (np.arange(count) + 0.5) / count
            for (low, high), count in zip(self.spans, sides, strict=True)
        )
        return xs, ys
