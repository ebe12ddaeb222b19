"""The one marker that each class has everywhere, and the marks that a point can carry."""

import math
from enum import IntFlag
from functools import cache

from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from gui.theme.colours import Theme

# Corners, the turn of the first, and how far out they lie; a circle has none.
_SHAPES = (
    (0, 0, 0.5),
    (4, 45, 0.62),
    (3, 0, 0.68),
    (4, 0, 0.64),
    (3, 180, 0.68),
    (5, 0, 0.58),
    (10, 0, 0.72),
)
_FADED = 0.28


class MarkerStyle(IntFlag):
    PLAIN = 0
    TEST = 1
    MISCLASSIFIED = 2
    FADED = 4
    SELECTED = 8


def paint_marker(
    painter: QPainter, theme: Theme, centre: QPointF, size: float, shape: int, colour: QColor, look: int = 0
) -> None:
    """A test row is hollow, a wrong one is crossed, and a chosen one is ringed."""
    outline = QTransform(size, 0, 0, size, centre.x(), centre.y()).map(_outline(shape % len(_SHAPES)))
    painter.save()
    painter.setOpacity(painter.opacity() * (_FADED if look & MarkerStyle.FADED else 1))
    is_test = look & MarkerStyle.TEST
    painter.setPen(QPen(colour, size / 5) if is_test else QPen(theme.colour("paper"), size / 16))
    painter.setBrush(theme.colour("paper") if is_test else colour)
    painter.drawPath(outline)
    if look & MarkerStyle.MISCLASSIFIED:
        painter.setPen(QPen(theme.colour("ink"), max(size / 8, 1), c=Qt.PenCapStyle.RoundCap))
        for arm in (QPointF(1, 1) * size * 0.5, QPointF(1, -1) * size * 0.5):
            painter.drawLine(QLineF(centre - arm, centre + arm))
    painter.restore()
    if look & MarkerStyle.SELECTED:
        painter.setPen(QPen(theme.colour("ink"), max(size / 8, 0.8)))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(centre, size * 0.82, size * 0.82)


@cache
def _outline(shape: int) -> QPainterPath:
    corners, turn, reach = _SHAPES[shape]
    path = QPainterPath()
    if not corners:
        path.addEllipse(QPointF(), reach, reach)
        return path
    angles = [math.radians(turn) + math.tau * corner / corners for corner in range(corners)]
    reaches = [reach, reach * 0.45] * 5 if corners == 10 else [reach] * corners  # ten make a star
    path.addPolygon(
        QPolygonF([QPointF(math.sin(a), -math.cos(a)) * r for a, r in zip(angles, reaches, strict=True)])
    )
    path.closeSubpath()
    return path
