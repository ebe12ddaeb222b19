"""A small curve in the working, with its chosen point marked."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from engine.arrays import Floats
from engine.digits import rounded
from engine.working.step import Curve
from gui.look import theme
from gui.widgets import scaled

_MOST_POINTS = 1000
_MOST_DOTS = 50
_ALIGN = Qt.AlignmentFlag


class CurveView(QWidget):
    def __init__(self, curve: Curve, decimals: int) -> None:
        super().__init__()
        self._curve, self._decimals = curve, decimals
        self._margins = np.zeros(len(curve.ys)) if curve.margins is None else curve.margins
        self._top = max(
            (curve.ys + self._margins).max(), 0 if curve.beside is None else curve.beside.max(), 1e-9
        )
        spread = np.linspace(0, len(curve.xs) - 1, min(len(curve.xs), _MOST_POINTS))
        self._drawn = np.union1d(spread.round().astype(int), curve.best)
        self.setAccessibleName(curve.title.text())
        self.setFixedHeight((7 if curve.beside is None else 10) * self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(scaled(self.font(), 0.88))
            line = painter.fontMetrics().height()
            left = painter.fontMetrics().horizontalAdvance(rounded(self._top, self._decimals)) + 12
            frame = QRectF(self.rect()).adjusted(left + 0.5, round(1.6 * line) + 0.5, -10, -line - 4.5)
            best = self._points(frame, self._curve.ys)[int(np.searchsorted(self._drawn, self._curve.best))]
            self._paint_lines(painter, frame, best)
            self._paint_labels(painter, frame, best)

    def _paint_lines(self, painter: QPainter, frame: QRectF, best: QPointF) -> None:
        curve, colours = self._curve, theme()
        if curve.margins is not None:
            above, below = (self._points(frame, curve.ys + side * curve.margins) for side in (1, -1))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colours.wash(colours.colour("muted"), 0.18))
            painter.drawPolygon(QPolygonF(above + below[::-1]))
        painter.setPen(QPen(colours.colour("line"), 1))
        painter.drawPolyline(QPolygonF([frame.topLeft(), frame.bottomLeft(), frame.bottomRight()]))
        if curve.beside is not None:
            painter.setPen(QPen(colours.colour("muted"), 1, Qt.PenStyle.DashLine))
            painter.drawPolyline(QPolygonF(self._points(frame, curve.beside)))
        points = self._points(frame, curve.ys)
        painter.setPen(QPen(colours.colour("muted"), 1.3))
        painter.drawPolyline(QPolygonF(points))
        painter.setBrush(colours.colour("paper"))
        for point in points if len(points) <= _MOST_DOTS else ():
            painter.drawEllipse(point, 2, 2)
        painter.setPen(QPen(colours.colour("accent"), 1, Qt.PenStyle.DashLine))
        painter.drawLine(QLineF(best, QPointF(best.x(), frame.bottom())))
        painter.setPen(colours.colour("accent"))
        painter.setBrush(colours.colour("accent"))
        painter.drawEllipse(best, 3.5, 3.5)

    def _paint_labels(self, painter: QPainter, frame: QRectF, best: QPointF) -> None:
        """The chosen point's figures come first; the ends of the axes are named where there is room."""
        curve, metrics = self._curve, painter.fontMetrics()
        line, best_text = metrics.height(), curve.x_text(curve.xs[curve.best])
        under = QRectF(frame.left(), frame.bottom() + 3, frame.width(), line)
        half = metrics.horizontalAdvance(best_text) / 2 + 2
        best_label = QRectF(min(best.x(), self.width() - half) - half, under.top(), 2 * half, line)

        def name_height(y: float, text: str) -> None:
            painter.drawText(QRectF(0, y - line / 2, frame.left() - 6, line), _ALIGN.AlignRight, text)

        painter.setPen(theme().colour("accent"))
        painter.drawText(best_label, _ALIGN.AlignCenter, best_text)
        name_height(best.y(), rounded(curve.ys[curve.best], self._decimals))
        painter.setPen(theme().colour("muted"))
        title = metrics.elidedText(self.accessibleName(), Qt.TextElideMode.ElideRight, self.width() - 4)
        painter.drawText(QRectF(4, 0, self.width(), 2 * line), _ALIGN.AlignLeft, title)
        for y, text in ((frame.top(), rounded(self._top, self._decimals)), (frame.bottom(), "0")):
            if abs(y - best.y()) > 0.8 * line:
                name_height(y, text)
        for x, side in ((curve.xs[0], _ALIGN.AlignLeft), (curve.xs[-1], _ALIGN.AlignRight)):
            if not painter.boundingRect(under, side, curve.x_text(x)).intersects(best_label):
                painter.drawText(under, side, curve.x_text(x))

    def _points(self, frame: QRectF, ys: Floats) -> list[QPointF]:
        xs = self._curve.xs
        across = np.interp(xs[self._drawn], (xs[0], xs[-1]), (frame.left() + 6, frame.right()))
        up = np.interp(ys[self._drawn], (0, self._top), (frame.bottom(), frame.top()))
        return list(map(QPointF, across.tolist(), up.tolist()))
