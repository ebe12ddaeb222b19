"""The classes with their colours and markers, in a strip that covers nothing."""

from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.features.dataset import Dataset
from engine.messages import _
from gui.look import theme
from gui.theme import class_colour, class_marker

_MARKER, _AFTER_MARKER, _BETWEEN = 11, 5, 14
_WIDEST_NAME = 170
_MOST_LINES = 3


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._classes: list[tuple[str, int]] = []
        policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def show_classes(self, data: Dataset | None) -> None:
        self._classes = list(zip(data.schema.classes, data.class_places, strict=True)) if data else []
        self.setAccessibleName(", ".join(name for name, _place in self._classes))
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(60, self._line_height)

    def heightForWidth(self, width: int) -> int:
        return round(max((box.bottom() for _text, _place, box in self._entries(width)), default=0))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(0, max(0, self.height() - self.heightForWidth(self.width())) // 2)
            painter.setPen(theme().colour("ink"))
            for text, place, box in self._entries(self.width()):
                if place is not None:
                    paint_marker(painter, place, QPointF(box.left() + _MARKER / 2, box.center().y()), _MARKER)
                painter.drawText(
                    box.adjusted(_MARKER + _AFTER_MARKER, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text
                )

    @property
    def _line_height(self) -> int:
        return self.fontMetrics().height() + 2

    def _entries(self, width: int) -> list[tuple[str, int | None, QRectF]]:
        metrics, x, line = self.fontMetrics(), 0, 0
        entries: list[tuple[str, int | None, QRectF]] = []
        for name, place in self._classes:
            text = metrics.elidedText(" ".join(name.split()), Qt.TextElideMode.ElideMiddle, _WIDEST_NAME)
            room = _MARKER + _AFTER_MARKER + metrics.horizontalAdvance(text) + _BETWEEN
            if x and x + room - _BETWEEN > width:
                x, line = 0, line + 1
            if line == _MOST_LINES:
                box = entries.pop()[2].adjusted(-_MARKER, 0, _WIDEST_NAME, 0)
                return [*entries, (_("{n} more", n=len(self._classes) - len(entries)), None, box)]
            entries.append((text, place, QRectF(x, line * self._line_height, room, self._line_height)))
            x += room
        return entries


def paint_marker(painter: QPainter, place: int, centre: QPointF, size: float) -> None:
    shape = QTransform(size, 0, 0, size, centre.x(), centre.y()).map(Symbols[class_marker(place)])
    painter.fillPath(shape, class_colour(place))
