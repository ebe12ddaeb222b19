"""Column headers that show the kind and role, and open the menu that changes them."""

from PySide6.QtCore import QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QFontMetrics, QMouseEvent, QPainter
from PySide6.QtWidgets import QHeaderView

from engine.messages import _
from engine.table.column import KIND_NAMES, ROLE_NAMES, Column, Role
from gui.data.table_model import TableModel
from gui.look import icon, theme
from gui.widgets import scaled

_PADDING, _ARROW = 6, 12
_WIDEST = 220


class ColumnHeader(QHeaderView):
    menu_wanted = Signal(int, QPoint)

    def __init__(self, model: TableModel) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._model = model
        self._name_font, self._detail_font = scaled(self.font(), bold=True), scaled(self.font(), 0.85)
        self.setSectionsClickable(True)

    def sizeHint(self) -> QSize:
        return QSize(0, self._name_height + QFontMetrics(self._detail_font).height() + 8)

    def natural_width(self, column: Column) -> int:
        name = QFontMetrics(self._name_font).horizontalAdvance(column.name) + _ARROW + 2
        detail = QFontMetrics(self._detail_font).horizontalAdvance(_detail(column))
        cells = (
            self.fontMetrics().horizontalAdvance(column.text(row)) for row in range(min(len(column), 30))
        )
        return min(max(name, detail, *cells) + 2 * _PADDING + 2, _WIDEST)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        column, colours = self._model.table.columns[section], theme()
        painter.save()
        painter.fillRect(rect, colours.colour("tint" if column.role is Role.TARGET else "window"))
        painter.setPen(colours.colour("line"))
        painter.drawLine(rect.topRight(), rect.bottomRight())
        painter.drawLine(rect.bottomLeft(), rect.bottomRight())
        name_box = rect.adjusted(_PADDING, 3, -_PADDING - _ARROW, 0)
        detail_box = name_box.adjusted(0, self._name_height, _ARROW, -3)
        is_used = column.role in (Role.INPUT, Role.TARGET)
        for text, font, box, ink in (
            (column.name, self._name_font, name_box, "ink" if is_used else "muted"),
            (
                _detail(column),
                self._detail_font,
                detail_box,
                "accent" if column.role is Role.TARGET else "muted",
            ),
        ):
            painter.setFont(font)
            painter.setPen(colours.colour(ink))
            painter.drawText(
                box, 0, painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, box.width())
            )
        icon("down").paint(painter, QRect(name_box.right() + 2, name_box.top(), _ARROW, self._name_height))
        painter.restore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        is_resizing = self.cursor().shape() is Qt.CursorShape.SplitHCursor
        section = self.logicalIndexAt(point)
        arrow = self.sectionViewportPosition(section) + self.sectionSize(section) - 2 * _PADDING - _ARROW
        is_on_menu = point.x() > arrow or point.y() > self._name_height + 3
        if event.button() is Qt.MouseButton.LeftButton and is_on_menu and not is_resizing:
            self._ask_for_menu(point)
        else:
            super().mousePressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._ask_for_menu(event.pos())

    @property
    def _name_height(self) -> int:
        return QFontMetrics(self._name_font).height()

    def _ask_for_menu(self, point: QPoint) -> None:
        if (section := self.logicalIndexAt(point)) >= 0:
            corner = QPoint(max(0, self.sectionViewportPosition(section)), self.height())
            self.menu_wanted.emit(section, self.mapToGlobal(corner))


def _detail(column: Column) -> str:
    return _("{role} · {kind}", role=ROLE_NAMES[column.role], kind=KIND_NAMES[column.kind])
