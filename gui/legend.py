"""The classes with their colours and markers, or the colours of a number, in a strip that covers nothing."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFontMetricsF, QLinearGradient, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from engine.digits import brief
from engine.features.dataset import MOST_CLASSES
from engine.messages import _
from engine.table.column import Column
from gui.look import theme
from gui.markers import Look, paint_marker
from gui.theme import NUMBER_COLOURS, Theme, class_colour
from gui.widgets import menu_text, switch

_MARKER, _AFTER_MARKER, _BETWEEN = 11, 5, 14
_WIDEST_NAME, _RAMP = 170, 110
_MOST_LINES = 4
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


class Entry(NamedTuple):
    name: str
    place: int | None = None  # a class's
    look: Look | None = None  # with neither, it stands for the classes that found no room


@dataclass(frozen=True)
class Key:
    entries: tuple[Entry, ...] = ()
    ends: tuple[str, ...] = ()  # of a number's range
    hidden: frozenset[str] = frozenset()

    @classmethod
    def of(
        cls, target: Column | None, hidden: frozenset[str] = frozenset(), looks: Look = Look.PLAIN
    ) -> "Key":
        named = ((_("wrong"), Look.WRONG), (_("test row"), Look.TEST))
        marks = tuple(Entry(name, look=look) for name, look in named if look & looks)
        if target is None or target.gaps.all():
            return cls(marks)
        if target.kind.is_ordered:
            return cls(marks, (f"{target.name[:24]}  {brief(target.known.min())}", brief(target.known.max())))
        places = sorted(map(target.labels.index, target.categories[:MOST_CLASSES]))
        return cls((*(Entry(target.labels[place], place) for place in places), *marks), hidden=hidden)

    def laid_out(self, metrics: QFontMetricsF, width: float, most_lines: int) -> list[tuple[Entry, QRectF]]:
        height, line = metrics.height() + 2, 0
        x = sum(map(metrics.horizontalAdvance, self.ends)) + _RAMP + 2 * _BETWEEN if self.ends else 0
        boxes: list[tuple[Entry, QRectF]] = []
        for entry in self.entries:
            room = _MARKER + _AFTER_MARKER + metrics.horizontalAdvance(_short(entry.name, metrics)) + _BETWEEN
            if x and x + room - _BETWEEN > width:
                x, line = 0, line + 1
            if line == most_lines:
                box = boxes.pop()[1].adjusted(-_MARKER, 0, _WIDEST_NAME, 0)
                return [*boxes, (Entry(_("{n} more", n=len(self.entries) - len(boxes))), box)]
            boxes.append((entry, QRectF(x, line * height, room, height)))
            x += room
        return boxes

    def height(self, metrics: QFontMetricsF, width: float, most_lines: int) -> float:
        boxes = self.laid_out(metrics, width, most_lines)
        return boxes[-1][1].bottom() if boxes else metrics.height() + 2

    def paint(self, painter: QPainter, colours: Theme, width: float, most_lines: int) -> None:
        metrics = QFontMetricsF(painter.font())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(colours.colour("ink"))
        if self.ends:
            self._paint_range(painter, metrics)
        for entry, box in self.laid_out(metrics, width, most_lines):
            centre = QPointF(box.left() + _MARKER / 2 + 1, box.center().y())
            painter.setOpacity(0.35 if entry.place is not None and entry.name in self.hidden else 1)
            if entry.place is not None:
                paint_marker(painter, colours, centre, _MARKER, entry.place, class_colour(entry.place))
            elif entry.look is not None:
                grey = colours.wash(colours.colour("muted"), 0.6)
                paint_marker(painter, colours, centre, _MARKER - 2, 0, grey, entry.look)
            painter.drawText(
                box.adjusted(_MARKER + _AFTER_MARKER, 0, 0, 0), _MIDDLE, _short(entry.name, metrics)
            )
        painter.setOpacity(1)

    def _paint_range(self, painter: QPainter, metrics: QFontMetricsF) -> None:
        height = metrics.height() + 2
        strip = QRectF(
            metrics.horizontalAdvance(self.ends[0]) + _AFTER_MARKER, (height - _MARKER) / 2, _RAMP, _MARKER
        )
        ramp = QLinearGradient(strip.topLeft(), strip.topRight())
        for place, colour in enumerate(NUMBER_COLOURS):
            ramp.setColorAt(place / (len(NUMBER_COLOURS) - 1), colour)
        painter.fillRect(strip, ramp)
        for end, left in zip(self.ends, (0, strip.right() + _AFTER_MARKER), strict=True):
            painter.drawText(QRectF(left, 0, metrics.horizontalAdvance(end) + 2, height), _MIDDLE, end)


def _short(name: str, metrics: QFontMetricsF) -> str:
    return metrics.elidedText(" ".join(name.split()), Qt.TextElideMode.ElideMiddle, _WIDEST_NAME)


class Legend(QWidget):
    toggled = Signal(str)  # a class

    def __init__(self, is_clickable: bool = False) -> None:
        super().__init__()
        self.key, self._is_clickable = Key(), is_clickable
        policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        if is_clickable:
            self.setToolTip(_("Click a class to hide or show its points."))

    def show_key(self, key: Key) -> None:
        if key != self.key:
            self.key = key
            self.setAccessibleName(", ".join([*key.ends, *(entry.name for entry in key.entries)]))
            self.updateGeometry()
            self.update()

    def fits(self, key: Key) -> bool:
        """Whether showing it would leave the widgets around as they are."""
        return round(
            key.height(QFontMetricsF(self.font()), self.width(), _MOST_LINES)
        ) == self.heightForWidth(self.width())

    def boxes(self) -> list[tuple[Entry, QRectF]]:
        boxes = self.key.laid_out(QFontMetricsF(self.font()), self.width(), _MOST_LINES)
        return [(entry, box.translated(0, self._top)) for entry, box in boxes]

    def sizeHint(self) -> QSize:
        return QSize(60, self.fontMetrics().height() + 2)

    def heightForWidth(self, width: int) -> int:
        return round(self.key.height(QFontMetricsF(self.font()), width, _MOST_LINES))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.translate(0, self._top)
            self.key.paint(painter, theme(), self.width(), _MOST_LINES)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        entry = next((entry for entry, box in self.boxes() if box.contains(event.position())), None)
        if not self._is_clickable or entry is None or entry.look is not None:
            return
        if entry.place is not None:
            self.toggled.emit(entry.name)
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for name in (each.name for each in self.key.entries if each.place is not None):
            menu.addAction(choice := switch(menu, menu_text(name), partial(self.toggled.emit, name)))
            choice.setChecked(name not in self.key.hidden)
        menu.popup(event.globalPosition().toPoint())

    @property
    def _top(self) -> int:
        return max(0, self.height() - self.heightForWidth(self.width())) // 2
