"""The classes with their colours and markers, or the colours of a number, in a strip that covers nothing."""

from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QLinearGradient, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.digits import brief
from engine.features.dataset import Dataset
from engine.messages import _
from gui.look import theme
from gui.theme import NUMBER_COLOURS, class_colour, class_marker

_MARKER, _AFTER_MARKER, _BETWEEN = 11, 5, 14
_WIDEST_NAME = 170
_MOST_LINES = 3


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._classes: list[tuple[str, int]] = []
        self._ends: list[str] = []  # of a number's range
        policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def show_classes(self, data: Dataset | None) -> None:
        self._classes = list(zip(data.schema.classes, data.class_places, strict=True)) if data else []
        self._ends = list(map(brief, data.value_range)) if data and not self._classes else []
        self.setAccessibleName(", ".join([name for name, _place in self._classes] or self._ends))
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(60, self._line_height)

    def heightForWidth(self, width: int) -> int:
        return round(
            max((box.bottom() for _text, _place, box in self._entries(width)), default=self._line_height)
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(0, max(0, self.height() - self.heightForWidth(self.width())) // 2)
            painter.setPen(theme().colour("ink"))
            if self._ends:
                self._paint_range(painter)
            for text, place, box in self._entries(self.width()):
                if place is not None:
                    paint_marker(painter, place, QPointF(box.left() + _MARKER / 2, box.center().y()), _MARKER)
                painter.drawText(
                    box.adjusted(_MARKER + _AFTER_MARKER, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text
                )

    def _paint_range(self, painter: QPainter) -> None:
        before, after = (self.fontMetrics().horizontalAdvance(end) + _AFTER_MARKER for end in self._ends)
        width = max(min(_WIDEST_NAME / 1.5, self.width() - before - after), _MARKER)
        strip = QRectF(before, (self._line_height - _MARKER) / 2, width, _MARKER)
        ramp = QLinearGradient(strip.topLeft(), strip.topRight())
        for place, colour in enumerate(NUMBER_COLOURS):
            ramp.setColorAt(place / (len(NUMBER_COLOURS) - 1), colour)
        painter.fillRect(strip, ramp)
        for end, left in zip(self._ends, (0, strip.right() + _AFTER_MARKER), strict=True):
            painter.drawText(
                QRectF(left, 0, self.width(), self._line_height), Qt.AlignmentFlag.AlignVCenter, end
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
