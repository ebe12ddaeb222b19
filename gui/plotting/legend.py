"""The legend of a target: its classes' markers or a colour bar, in a strip that covers no data."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPoint, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFontMetricsF, QLinearGradient, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from engine.data.column import Column
from engine.data.limits import MAX_CLASSES
from engine.formatting import format_significant
from engine.messages import _
from gui.theme.appearance import current_theme
from gui.theme.colours import SEQUENTIAL_COLOURS, Theme, class_colour
from gui.theme.markers import MarkerStyle, paint_marker
from gui.widgets.factories import escape_mnemonics, make_checkable_action

# These sizes are in pixels.
_MARKER_SIZE = 11
_LABEL_SPACING = 5  # between a marker or the colour bar and its label
_ENTRY_SPACING = 14
_MAX_NAME_WIDTH = 170
_COLOUR_BAR_WIDTH = 110

_MAX_LINES = 4
_HIDDEN_OPACITY = 0.35
_ALIGN_MIDDLE = Qt.AlignmentFlag.AlignVCenter


class LegendEntry(NamedTuple):
    """A class, a marker style or, with neither, the note that counts the entries that do not fit."""

    name: str
    class_code: int | None = None
    marker_style: MarkerStyle | None = None


@dataclass(frozen=True)
class LegendContents:
    """What a legend lists. It lays itself out and paints without a widget, so exports can use it too."""

    entries: tuple[LegendEntry, ...] = ()
    range_labels: tuple[str, ...] = ()  # for a numeric target, the texts at the two ends of the colour bar
    hidden_classes: frozenset[str] = frozenset()

    @classmethod
    def from_target(
        cls,
        target: Column | None,
        hidden: frozenset[str] = frozenset(),
        used_styles: MarkerStyle = MarkerStyle.PLAIN,
    ) -> "LegendContents":
        """Return the legend of a target, followed by entries for the marker styles that are in use."""
        style_entries = []
        if MarkerStyle.MISCLASSIFIED & used_styles:
            style_entries.append(LegendEntry(_("wrong"), marker_style=MarkerStyle.MISCLASSIFIED))
        if MarkerStyle.TEST & used_styles:
            style_entries.append(LegendEntry(_("test row"), marker_style=MarkerStyle.TEST))
        if target is None or target.is_missing.all():
            return cls(tuple(style_entries))
        if target.kind.is_numeric:
            values = target.non_missing_values
            low_label = f"{target.name[:24]}  {format_significant(values.min())}"
            high_label = format_significant(values.max())
            return cls(tuple(style_entries), (low_label, high_label))
        codes = sorted(map(target.labels.index, target.categories[:MAX_CLASSES]))
        class_entries = [LegendEntry(target.labels[code], code) for code in codes]
        return cls((*class_entries, *style_entries), hidden_classes=hidden)

    def lay_out(
        self, metrics: QFontMetricsF, width: float, max_lines: int
    ) -> list[tuple[LegendEntry, QRectF]]:
        """Return each entry with its rectangle, wrapped to `width` pixels.

        If they need more than `max_lines`, the last one that fits is replaced by a count of the rest.
        """
        line_height = metrics.height() + 2
        line = 0
        x = 0.0
        if self.range_labels:
            labels_width = sum(map(metrics.horizontalAdvance, self.range_labels))
            x = labels_width + _COLOUR_BAR_WIDTH + 2 * _ENTRY_SPACING
        boxes: list[tuple[LegendEntry, QRectF]] = []
        for entry in self.entries:
            name_width = metrics.horizontalAdvance(_elide(entry.name, metrics))
            entry_width = _MARKER_SIZE + _LABEL_SPACING + name_width + _ENTRY_SPACING
            if x and x + entry_width - _ENTRY_SPACING > width:
                x = 0
                line += 1
            if line == max_lines:
                _last_entry, last_box = boxes.pop()
                overflow = LegendEntry(_("{n} more", n=len(self.entries) - len(boxes)))
                return [*boxes, (overflow, last_box.adjusted(-_MARKER_SIZE, 0, _MAX_NAME_WIDTH, 0))]
            boxes.append((entry, QRectF(x, line * line_height, entry_width, line_height)))
            x += entry_width
        return boxes

    def height(self, metrics: QFontMetricsF, width: float, max_lines: int) -> float:
        """Return the height in pixels at this width, which is at least that of one line."""
        boxes = self.lay_out(metrics, width, max_lines)
        return boxes[-1][1].bottom() if boxes else metrics.height() + 2

    def paint(self, painter: QPainter, theme: Theme, width: float, max_lines: int) -> None:
        """Paint the legend in the painter's font, with its top left corner at the origin."""
        metrics = QFontMetricsF(painter.font())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(theme.colour("ink"))
        if self.range_labels:
            self._paint_colour_bar(painter, metrics)
        for entry, box in self.lay_out(metrics, width, max_lines):
            centre = QPointF(box.left() + _MARKER_SIZE / 2 + 1, box.center().y())
            is_hidden = entry.class_code is not None and entry.name in self.hidden_classes
            painter.setOpacity(_HIDDEN_OPACITY if is_hidden else 1)
            if entry.class_code is not None:
                colour = class_colour(entry.class_code)
                paint_marker(painter, theme, centre, _MARKER_SIZE, entry.class_code, colour)
            elif entry.marker_style is not None:
                grey = theme.blend_with_background(theme.colour("muted"), 0.6)
                paint_marker(painter, theme, centre, _MARKER_SIZE - 2, 0, grey, entry.marker_style)
            name_box = box.adjusted(_MARKER_SIZE + _LABEL_SPACING, 0, 0, 0)
            painter.drawText(name_box, _ALIGN_MIDDLE, _elide(entry.name, metrics))
        painter.setOpacity(1)

    def _paint_colour_bar(self, painter: QPainter, metrics: QFontMetricsF) -> None:
        line_height = metrics.height() + 2
        bar_left = metrics.horizontalAdvance(self.range_labels[0]) + _LABEL_SPACING
        bar = QRectF(bar_left, (line_height - _MARKER_SIZE) / 2, _COLOUR_BAR_WIDTH, _MARKER_SIZE)
        gradient = QLinearGradient(bar.topLeft(), bar.topRight())
        for index, colour in enumerate(SEQUENTIAL_COLOURS):
            gradient.setColorAt(index / (len(SEQUENTIAL_COLOURS) - 1), colour)
        painter.fillRect(bar, gradient)
        for label, left in zip(self.range_labels, (0, bar.right() + _LABEL_SPACING), strict=True):
            box = QRectF(left, 0, metrics.horizontalAdvance(label) + 2, line_height)
            painter.drawText(box, _ALIGN_MIDDLE, label)


def _elide(name: str, metrics: QFontMetricsF) -> str:
    return metrics.elidedText(" ".join(name.split()), Qt.TextElideMode.ElideMiddle, _MAX_NAME_WIDTH)


class Legend(QWidget):
    """Shows `LegendContents`, wrapped to its width. If it is clickable, a click toggles a class."""

    class_toggled = Signal(str)  # the name of the class

    def __init__(self, is_clickable: bool = False) -> None:
        super().__init__()
        self.contents = LegendContents()
        self._is_clickable = is_clickable
        policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        if is_clickable:
            self.setToolTip(_("Click a class to hide or show its points."))

    def set_contents(self, contents: LegendContents) -> None:
        if contents != self.contents:
            self.contents = contents
            names = [entry.name for entry in contents.entries]
            self.setAccessibleName(", ".join([*contents.range_labels, *names]))
            self.updateGeometry()
            self.update()

    def has_same_height(self, contents: LegendContents) -> bool:
        """Return whether other contents would take the same height, and so move no widget around them."""
        height = contents.height(QFontMetricsF(self.font()), self.width(), _MAX_LINES)
        return round(height) == self.heightForWidth(self.width())

    def entry_rects(self) -> list[tuple[LegendEntry, QRectF]]:
        """Return each visible entry with its rectangle, in the widget's pixels."""
        boxes = self.contents.lay_out(QFontMetricsF(self.font()), self.width(), _MAX_LINES)
        return [(entry, box.translated(0, self._top_margin)) for entry, box in boxes]

    def sizeHint(self) -> QSize:
        return QSize(60, self.fontMetrics().height() + 2)

    def heightForWidth(self, width: int) -> int:
        return round(self.contents.height(QFontMetricsF(self.font()), width, _MAX_LINES))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.translate(0, self._top_margin)
            self.contents.paint(painter, current_theme(), self.width(), _MAX_LINES)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        entry = next((entry for entry, box in self.entry_rects() if box.contains(event.position())), None)
        if not self._is_clickable or entry is None or entry.marker_style is not None:
            return
        if entry.class_code is not None:
            self.class_toggled.emit(entry.name)
        else:
            self._show_class_menu(event.globalPosition().toPoint())

    def _show_class_menu(self, position: QPoint) -> None:
        """Pop up a menu of all the classes, so that those that do not fit can be toggled too."""
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        names = [entry.name for entry in self.contents.entries if entry.class_code is not None]
        for name in names:
            toggle = partial(self.class_toggled.emit, name)
            action = make_checkable_action(menu, escape_mnemonics(name), toggle)
            menu.addAction(action)
            action.setChecked(name not in self.contents.hidden_classes)
        menu.popup(position)

    @property
    def _top_margin(self) -> int:
        """The margin in pixels that centres the contents vertically."""
        return max(0, self.height() - self.heightForWidth(self.width())) // 2
