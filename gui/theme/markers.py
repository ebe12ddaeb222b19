"""The one marker shape that each class has everywhere, and the styles in which it is painted."""

import math
from enum import IntFlag
from functools import cache

from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from gui.theme.colours import Theme

# The number of corners (none for a circle), the angle of the first in degrees, and the radius at size 1.
_SHAPES = (
    (0, 0, 0.5),
    (4, 45, 0.62),
    (3, 0, 0.68),
    (4, 0, 0.64),
    (3, 180, 0.68),
    (5, 0, 0.58),
    (10, 0, 0.72),
)
_FADED_OPACITY = 0.28


class MarkerStyle(IntFlag):
    PLAIN = 0
    TEST = 1
    MISCLASSIFIED = 2
    FADED = 4
    SELECTED = 8


def paint_marker(
    painter: QPainter, theme: Theme, centre: QPointF, size: float, shape: int, colour: QColor, style: int = 0
) -> None:
    """Paint the marker with the index `shape`, in a `style` made of `MarkerStyle` flags.

    A test row is hollow, a misclassified one is crossed, and a selected one is ringed.
    """
    outline = QTransform(size, 0, 0, size, centre.x(), centre.y()).map(_outline(shape % len(_SHAPES)))
    painter.save()
    painter.setOpacity(painter.opacity() * (_FADED_OPACITY if style & MarkerStyle.FADED else 1))
    is_test = style & MarkerStyle.TEST
    painter.setPen(QPen(colour, size / 5) if is_test else QPen(theme.colour("paper"), size / 16))
    painter.setBrush(theme.colour("paper") if is_test else colour)
    painter.drawPath(outline)
    if style & MarkerStyle.MISCLASSIFIED:
        painter.setPen(QPen(theme.colour("ink"), max(size / 8, 1), c=Qt.PenCapStyle.RoundCap))
        for arm in (QPointF(1, 1) * size * 0.5, QPointF(1, -1) * size * 0.5):
            painter.drawLine(QLineF(centre - arm, centre + arm))
    painter.restore()
    if style & MarkerStyle.SELECTED:
        painter.setPen(QPen(theme.colour("ink"), max(size / 8, 0.8)))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(centre, size * 0.82, size * 0.82)


@cache
def _outline(shape: int) -> QPainterPath:
    corners, rotation, radius = _SHAPES[shape]
    path = QPainterPath()
    if not corners:
        path.addEllipse(QPointF(), radius, radius)
        return path
    angles = [math.radians(rotation) + math.tau * corner / corners for corner in range(corners)]
    is_star = corners == 10
    polygon = QPolygonF()
    for corner, angle in enumerate(angles):
        distance = radius * 0.45 if is_star and corner % 2 else radius
        polygon.append(QPointF(math.sin(angle), -math.cos(angle)) * distance)
    path.addPolygon(polygon)
    path.closeSubpath()
    return path
