"""The classes with their colours and markers, or the colours of a number, in a strip that covers nothing."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFontMetricsF, QLinearGradient, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from engine.data.column import Column
from engine.formatting import format_significant
from engine.messages import _
from engine.preprocessing.dataset import MAX_CLASSES
from gui.theme.appearance import current_theme
from gui.theme.colours import SEQUENTIAL_COLOURS, Theme, class_colour
from gui.theme.markers import MarkerStyle, paint_marker
from gui.widgets.factories import escape_mnemonics, make_checkable_action

_MARKER, _AFTER_MARKER, _BETWEEN = 11, 5, 14
_WIDEST_NAME, _RAMP = 170, 110
_MOST_LINES = 4
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


class LegendEntry(NamedTuple):
    name: str
    class_code: int | None = None  # a class's
    marker_style: MarkerStyle | None = None  # with neither, it stands for the classes that found no room


@dataclass(frozen=True)
class LegendContents:
    entries: tuple[LegendEntry, ...] = ()
    range_labels: tuple[str, ...] = ()  # of a number's range
    hidden_classes: frozenset[str] = frozenset()

    @classmethod
    def from_target(
        cls,
        target: Column | None,
        hidden: frozenset[str] = frozenset(),
        looks: MarkerStyle = MarkerStyle.PLAIN,
    ) -> "LegendContents":
        named = ((_("wrong"), MarkerStyle.MISCLASSIFIED), (_("test row"), MarkerStyle.TEST))
        marks = tuple(LegendEntry(name, marker_style=look) for name, look in named if look & looks)
        if target is None or target.is_missing.all():
            return cls(marks)
        if target.kind.is_numeric:
            return cls(
                marks,
                (
                    f"{target.name[:24]}  {format_significant(target.non_missing_values.min())}",
                    format_significant(target.non_missing_values.max()),
                ),
            )
        places = sorted(map(target.labels.index, target.categories[:MAX_CLASSES]))
        return cls(
            (*(LegendEntry(target.labels[place], place) for place in places), *marks), hidden_classes=hidden
        )

    def lay_out(
        self, metrics: QFontMetricsF, width: float, most_lines: int
    ) -> list[tuple[LegendEntry, QRectF]]:
        height, line = metrics.height() + 2, 0
        x = (
            sum(map(metrics.horizontalAdvance, self.range_labels)) + _RAMP + 2 * _BETWEEN
            if self.range_labels
            else 0
        )
        boxes: list[tuple[LegendEntry, QRectF]] = []
        for entry in self.entries:
            room = _MARKER + _AFTER_MARKER + metrics.horizontalAdvance(_short(entry.name, metrics)) + _BETWEEN
            if x and x + room - _BETWEEN > width:
                x, line = 0, line + 1
            if line == most_lines:
                box = boxes.pop()[1].adjusted(-_MARKER, 0, _WIDEST_NAME, 0)
                return [*boxes, (LegendEntry(_("{n} more", n=len(self.entries) - len(boxes))), box)]
            boxes.append((entry, QRectF(x, line * height, room, height)))
            x += room
        return boxes

    def height(self, metrics: QFontMetricsF, width: float, most_lines: int) -> float:
        boxes = self.lay_out(metrics, width, most_lines)
        return boxes[-1][1].bottom() if boxes else metrics.height() + 2

    def paint(self, painter: QPainter, colours: Theme, width: float, most_lines: int) -> None:
        metrics = QFontMetricsF(painter.font())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(colours.colour("ink"))
        if self.range_labels:
            self._paint_range(painter, metrics)
        for entry, box in self.lay_out(metrics, width, most_lines):
            centre = QPointF(box.left() + _MARKER / 2 + 1, box.center().y())
            painter.setOpacity(
                0.35 if entry.class_code is not None and entry.name in self.hidden_classes else 1
            )
            if entry.class_code is not None:
                paint_marker(
                    painter, colours, centre, _MARKER, entry.class_code, class_colour(entry.class_code)
                )
            elif entry.marker_style is not None:
                grey = colours.blend_with_background(colours.colour("muted"), 0.6)
                paint_marker(painter, colours, centre, _MARKER - 2, 0, grey, entry.marker_style)
            painter.drawText(
                box.adjusted(_MARKER + _AFTER_MARKER, 0, 0, 0), _MIDDLE, _short(entry.name, metrics)
            )
        painter.setOpacity(1)

    def _paint_range(self, painter: QPainter, metrics: QFontMetricsF) -> None:
        height = metrics.height() + 2
        strip = QRectF(
            metrics.horizontalAdvance(self.range_labels[0]) + _AFTER_MARKER,
            (height - _MARKER) / 2,
            _RAMP,
            _MARKER,
        )
        ramp = QLinearGradient(strip.topLeft(), strip.topRight())
        for place, colour in enumerate(SEQUENTIAL_COLOURS):
            ramp.setColorAt(place / (len(SEQUENTIAL_COLOURS) - 1), colour)
        painter.fillRect(strip, ramp)
        for end, left in zip(self.range_labels, (0, strip.right() + _AFTER_MARKER), strict=True):
            painter.drawText(QRectF(left, 0, metrics.horizontalAdvance(end) + 2, height), _MIDDLE, end)


def _short(name: str, metrics: QFontMetricsF) -> str:
    return metrics.elidedText(" ".join(name.split()), Qt.TextElideMode.ElideMiddle, _WIDEST_NAME)


class Legend(QWidget):
    class_toggled = Signal(str)  # a class

    def __init__(self, is_clickable: bool = False) -> None:
        super().__init__()
        self.contents, self._is_clickable = LegendContents(), is_clickable
        policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        if is_clickable:
            self.setToolTip(_("Click a class to hide or show its points."))

    def set_contents(self, key: LegendContents) -> None:
        if key != self.contents:
            self.contents = key
            self.setAccessibleName(", ".join([*key.range_labels, *(entry.name for entry in key.entries)]))
            self.updateGeometry()
            self.update()

    def has_same_height(self, key: LegendContents) -> bool:
        """Whether showing it would leave the widgets around as they are."""
        return round(
            key.height(QFontMetricsF(self.font()), self.width(), _MOST_LINES)
        ) == self.heightForWidth(self.width())

    def entry_rects(self) -> list[tuple[LegendEntry, QRectF]]:
        boxes = self.contents.lay_out(QFontMetricsF(self.font()), self.width(), _MOST_LINES)
        return [(entry, box.translated(0, self._top)) for entry, box in boxes]

    def sizeHint(self) -> QSize:
        return QSize(60, self.fontMetrics().height() + 2)

    def heightForWidth(self, width: int) -> int:
        return round(self.contents.height(QFontMetricsF(self.font()), width, _MOST_LINES))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.translate(0, self._top)
            self.contents.paint(painter, current_theme(), self.width(), _MOST_LINES)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        entry = next((entry for entry, box in self.entry_rects() if box.contains(event.position())), None)
        if not self._is_clickable or entry is None or entry.marker_style is not None:
            return
        if entry.class_code is not None:
            self.class_toggled.emit(entry.name)
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for name in (each.name for each in self.contents.entries if each.class_code is not None):
            menu.addAction(
                choice := make_checkable_action(
                    menu, escape_mnemonics(name), partial(self.class_toggled.emit, name)
                )
            )
            choice.setChecked(name not in self.contents.hidden_classes)
        menu.popup(event.globalPosition().toPoint())

    @property
    def _top(self) -> int:
        return max(0, self.height() - self.heightForWidth(self.width())) // 2
