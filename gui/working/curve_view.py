"""The small curve of a score against the thresholds tried."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from engine.digits import rounded
from engine.messages import _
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
        self.setAccessibleName(
            _("{score} at each threshold of “{column}”", score=curve.y_title, column=curve.x_title)
        )
        self.setFixedHeight(7 * self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        curve, colours = self._curve, theme()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(scaled(self.font(), 0.88))
            line = painter.fontMetrics().height()
            top_text = rounded(curve.ys[curve.best], self._decimals)
            left = painter.fontMetrics().horizontalAdvance(top_text) + 12
            frame = QRectF(self.rect()).adjusted(left + 0.5, line + 8.5, -10, -line - 4.5)
            points = self._points(frame)

            painter.setPen(colours.colour("muted"))
            painter.drawText(QRectF(4, 0, self.width(), line), _ALIGN.AlignLeft, self.accessibleName())
            for y, text in ((frame.top(), top_text), (frame.bottom(), "0")):
                painter.drawText(QRectF(0, y - line / 2, left - 6, line), _ALIGN.AlignRight, text)
            best = points[curve.best]
            under = QRectF(frame.left(), frame.bottom() + 3, frame.width(), line)
            best_text = curve.x_text(curve.xs[curve.best])
            half = painter.fontMetrics().horizontalAdvance(best_text) / 2 + 2
            best_label = QRectF(min(best.x(), self.width() - half) - half, under.top(), 2 * half, line)
            for x, side in ((curve.xs[0], _ALIGN.AlignLeft), (curve.xs[-1], _ALIGN.AlignRight)):
                if not painter.boundingRect(under, side, curve.x_text(x)).intersects(best_label):
                    painter.drawText(under, side, curve.x_text(x))

            painter.setPen(QPen(colours.colour("line"), 1))
            painter.drawPolyline(QPolygonF([frame.topLeft(), frame.bottomLeft(), frame.bottomRight()]))
            painter.setPen(QPen(colours.colour("muted"), 1.3))
            painter.drawPolyline(QPolygonF(list(points.values())))
            painter.setBrush(colours.colour("paper"))
            for point in points.values() if len(points) <= _MOST_DOTS else ():
                painter.drawEllipse(point, 2, 2)
            painter.setPen(QPen(colours.colour("accent"), 1, Qt.PenStyle.DashLine))
            painter.drawLine(QLineF(best, QPointF(best.x(), frame.bottom())))
            painter.setPen(colours.colour("accent"))
            painter.setBrush(colours.colour("accent"))
            painter.drawEllipse(best, 3.5, 3.5)
            painter.drawText(best_label, _ALIGN.AlignCenter, best_text)

    def _points(self, frame: QRectF) -> dict[int, QPointF]:
        xs, ys = self._curve.xs, self._curve.ys
        chosen = np.union1d(
            np.linspace(0, len(xs) - 1, min(len(xs), _MOST_POINTS)).round().astype(int), self._curve.best
        )
        across = np.interp(xs[chosen], (xs[0], xs[-1]), (frame.left() + 6, frame.right()))
        up = np.interp(ys[chosen], (0, max(ys.max(), 1e-9)), (frame.bottom(), frame.top()))
        return dict(zip(chosen.tolist(), map(QPointF, across.tolist(), up.tolist()), strict=True))
