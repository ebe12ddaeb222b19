"""The rectangle in which one pane is drawn: from values to pixels, and back."""

import math
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF
from PySide6.QtGui import QFontMetricsF

from engine.arrays import Floats
from gui.plot.axes import Axis, Spans
from gui.plot.ticks import Tick, ticks_of

Values = TypeVar("Values", float, Floats)
_NARROWEST_PANE = 1.15  # its width over its height, below which a second row of panes is better
_MARGIN_STEP = 14  # so that the frame does not tremble as the ticks change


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


@dataclass(frozen=True)
class Sheet:
    """Panes side by side, all with the same view."""

    frames: tuple[Frame, ...]
    columns: int
    across: list[Tick]
    up: list[Tick]
    left_margin: float

    @classmethod
    def of(
        cls, area: QRectF, panes: int, axes: tuple[Axis, Axis], spans: Spans, metrics: QFontMetricsF
    ) -> "Sheet":
        """Only those at the left and at the foot have room for labels."""
        shapes = ((columns, math.ceil(panes / columns)) for columns in range(1, panes + 1))
        columns, rows = max(
            shapes, key=lambda s: min(area.width() / s[0] / _NARROWEST_PANE, area.height() / s[1])
        )
        line = metrics.height()
        top, height = line + 4 if panes > 1 else 4, (area.height() - 2 * line - 8) / rows
        tall = max(height - top, 8)
        up = ticks_of(axes[1], spans[1], tall / line / (2.2 if axes[1].is_number else 0.9))
        left = line + 8 + _MARGIN_STEP * math.ceil(min(_widest(up, metrics), area.width() / 3) / _MARGIN_STEP)
        width = (area.width() - left) / columns
        wide = max(width - 10, 8)
        longest = _widest(ticks_of(axes[0], spans[0], wide / line), metrics)
        room = (
            longest + 1.3 * line if axes[0].is_number else min(longest + 4, 2.2 * line)
        )  # names are cut short
        corners = (
            (area.left() + left + width * (place % columns), area.top() + height * (place // columns) + top)
            for place in range(panes)
        )
        frames = (Frame(QRectF(QRect(int(x), int(y), int(wide), int(tall))), spans) for x, y in corners)
        return cls(tuple(frames), columns, ticks_of(axes[0], spans[0], wide / room), up, left)


def _widest(ticks: list[Tick], metrics: QFontMetricsF) -> float:
    return max((metrics.horizontalAdvance(text) for _position, text in ticks), default=0)
