"""Draws a chart, with a point that the user can move along one of its lines."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetricsF, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.arrays import Floats
from engine.messages import shown
from engine.working.chart import SERIES_COLOURS, Chart, Series
from gui.frame import Frame, Span
from gui.look import theme
from gui.round_numbers import round_ticks
from gui.widgets import set_type

_ALIGN = Qt.AlignmentFlag


class ChartView(QWidget):
    pointed = Signal(float, float)  # pressed or dragged at these values

    def __init__(self) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.marker: tuple[float, float] | None = None
        set_type(self, 0.92)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_chart(self, chart: Chart | None, marker: tuple[float, float] | None = None) -> None:
        self.chart, self.marker = chart, marker
        self.setAccessibleName(chart.title.text() if chart else "")
        self.update()

    def frame(self) -> Frame | None:
        if (chart := self.chart) is None or not chart.series:
            return None
        xs, ys = (np.concatenate([getattr(series, side) for series in chart.series]) for side in ("xs", "ys"))
        starts_at_zero = all(series.style != "dots" for series in chart.series)
        spans = (
            ((-0.02, 1.02),) * 2
            if chart.is_of_shares
            else (_span(xs), _span(np.append(ys, [0] * starts_at_zero)))
        )
        metrics = QFontMetricsF(self.font())
        line, names = (
            metrics.height(),
            (metrics.horizontalAdvance(shown(series.name)) for series in chart.series),
        )
        left = 2.1 * line + max(
            (metrics.horizontalAdvance(text) for _at, text in round_ticks(spans[1], 8)), default=0
        )
        rect = QRectF(self.rect()).adjusted(
            left, line + 8, -min(max(names) + 46, self.width() / 3), -2.5 * line
        )
        return Frame(rect, (spans[0], spans[1])) if min(rect.width(), rect.height()) > 10 else None

    def paintEvent(self, event: QPaintEvent) -> None:
        if (frame := self.frame()) is None or (chart := self.chart) is None:
            return
        with QPainter(self) as painter:
            self._paint_axes(painter, chart, frame)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            line = painter.fontMetrics().height() + 3
            for place, series in reversed(list(enumerate(chart.series))):
                _paint_series(painter, series, list(map(frame.point, series.xs.tolist(), series.ys.tolist())))
                key = QPointF(frame.rect.right() + 12, frame.rect.top() + line * (place + 0.5))
                _paint_series(painter, series, [key, key + QPointF(20, 0)])
                painter.setPen(theme().colour("ink"))
                box = QRectF(key.x() + 27, key.y() - line / 2, self.width(), line)
                painter.drawText(box, _ALIGN.AlignVCenter, shown(series.name))
            if self.marker:
                painter.setPen(QPen(theme().colour("ink"), 2))
                painter.setBrush(theme().colour("paper"))
                painter.drawEllipse(frame.point(*self.marker), 5.5, 5.5)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if frame := self.frame():
            self.pointed.emit(*frame.values(frame.nearest_inside(event.position())))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def _paint_axes(self, painter: QPainter, chart: Chart, frame: Frame) -> None:
        rect, line, colours = frame.rect, painter.fontMetrics().height(), theme()
        across = list(enumerate(chart.names)) or round_ticks(frame.spans[0], rect.width() / (4.5 * line))
        taken = -np.inf
        for is_across, ticks in (
            (True, across),
            (False, round_ticks(frame.spans[1], rect.height() / (2 * line))),
        ):
            for position, text in ticks:
                x, y = frame.pixels(float(position), float(position))
                painter.setPen(colours.wash(colours.colour("line"), 0.6))
                painter.drawLine(
                    QLineF(x, rect.top(), x, rect.bottom())
                    if is_across
                    else QLineF(rect.left(), y, rect.right(), y)
                )
                painter.setPen(colours.colour("muted"))
                width = painter.fontMetrics().horizontalAdvance(text) + 2
                if is_across:
                    left = max(x - width / 2, taken + 2) if chart.names else x - width / 2
                    painter.drawText(QRectF(left, rect.bottom() + 2, width, line), _ALIGN.AlignCenter, text)
                    taken = left + width
                else:
                    painter.drawText(QRectF(0, y - line / 2, rect.left() - 5, line), _ALIGN.AlignRight, text)
        painter.setPen(colours.colour("ink"))
        painter.drawText(QRectF(rect.left(), 2, self.width(), line), _ALIGN.AlignLeft, chart.title.text())
        painter.drawText(
            QRectF(rect.left(), rect.bottom() + line + 4, rect.width(), line),
            _ALIGN.AlignCenter,
            chart.across.text(),
        )
        painter.save()
        painter.translate(4, rect.bottom())
        painter.rotate(-90)
        painter.drawText(QRectF(0, 0, rect.height(), line), _ALIGN.AlignCenter, chart.up.text())
        painter.restore()


def _span(values: Floats) -> Span:
    low, high = float(values.min()), float(values.max())
    margin = max(0.04 * (high - low), 1e-9 * abs(low)) if high > low else 0.5 * max(abs(low), 1)
    return low - margin, high + margin


def _paint_series(painter: QPainter, series: Series, points: list[QPointF]) -> None:
    colour = (
        theme().colour("muted")
        if series.colour is None
        else QColor(SERIES_COLOURS[series.colour % len(SERIES_COLOURS)])
    )
    if series.style != "dots":
        painter.setPen(
            QPen(colour, 1.2, Qt.PenStyle.DashLine) if series.style == "dashed" else QPen(colour, 2)
        )
        painter.drawPolyline(QPolygonF(points))
    if series.style in ("dots", "marked"):
        colour.setAlphaF(0.55 if series.style == "dots" else 1)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        for point in points:
            painter.drawEllipse(point, 3, 3)
