"""Column headers that show the kind, role and distribution, open the column's menu, and can be renamed."""

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QFontMetrics, QKeyEvent, QKeySequence, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication, QHeaderView

from engine.data.column import KIND_NAMES, ROLE_NAMES, Column, ColumnRole
from engine.messages import _
from gui.panels.data.histogram import paint_histogram
from gui.panels.data.table_model import DataTableModel
from gui.theme.appearance import current_theme, load_icon
from gui.widgets.factories import make_line_edit, scaled_font

_PADDING, _ARROW, _BARS = 6, 12, 13
_WIDEST = 220
_LEAVING = [Qt.Key[f"Key_{name}"] for name in ("Tab", "Backtab", "Return", "Enter", "Escape")]


class ColumnHeader(QHeaderView):
    menu_requested = Signal(int, QPoint)
    renamed = Signal(int, str)
    block_pasted = Signal()
    navigation_key_pressed = Signal(int, int)  # the column whose name was being typed, and the key

    def __init__(self, model: DataTableModel) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._model = model
        self._name_font, self._detail_font = (
            scaled_font(self.font(), bold=True),
            scaled_font(self.font(), 0.85),
        )
        self._renaming: int | None = None
        self._editor = make_line_edit(_("Column name"), hint=_("Column name"))
        self._editor.setParent(self.viewport())
        self._editor.hide()
        self._editor.installEventFilter(self)
        self.setSectionsClickable(True)
        self.sectionDoubleClicked.connect(self.begin_renaming)

    def sizeHint(self) -> QSize:
        return QSize(0, self._name_height + QFontMetrics(self._detail_font).height() + _BARS + 9)

    def natural_width(self, column: Column) -> int:
        name = QFontMetrics(self._name_font).horizontalAdvance(column.name) + _ARROW + 2
        detail = QFontMetrics(self._detail_font).horizontalAdvance(_detail(column))
        cells = (
            self.fontMetrics().horizontalAdvance(column.display_text(row))
            for row in range(min(len(column), 30))
        )
        return min(max(name, detail, *cells) + 2 * _PADDING + 2, _WIDEST)

    def begin_renaming(self, section: int) -> None:
        column, self._renaming = self._model.column_at(section), section
        self._editor.setText(column.name if column else "")
        left, height = self.sectionViewportPosition(section), self._name_height + 6
        self._editor.setGeometry(left, 0, self.sectionSize(section), height)
        self._editor.show()
        self._editor.selectAll()
        self._editor.setFocus()

    def end_renaming(self, keeps_it: bool = True) -> None:
        section, self._renaming = self._renaming, None
        if section is not None:
            if self._editor.hasFocus() and (grid := self.parentWidget()):
                grid.setFocus()
            self._editor.hide()
            if keeps_it and self._editor.text().strip():
                self.renamed.emit(section, self._editor.text())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is not self._editor or (section := self._renaming) is None:
            return False
        if event.type() is QEvent.Type.FocusOut and not QApplication.activePopupWidget():
            self.end_renaming()
        elif _pastes_a_block(event):
            self.end_renaming(keeps_it=False)
            self.block_pasted.emit()
            return True
        elif (
            isinstance(event, QKeyEvent) and event.type() is QEvent.Type.KeyPress and event.key() in _LEAVING
        ):
            self.end_renaming(keeps_it=event.key() != Qt.Key.Key_Escape)
            self.navigation_key_pressed.emit(section, event.key())
            return True
        return False

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        column, colours = self._model.column_at(section), current_theme()
        is_target = column is not None and column.role is ColumnRole.TARGET
        painter.save()
        painter.fillRect(
            rect, colours.colour("tint" if is_target else "window" if column is not None else "paper")
        )
        painter.setPen(colours.colour("line"))
        painter.drawLine(rect.topRight(), rect.bottomRight())
        painter.drawLine(rect.bottomLeft(), rect.bottomRight())
        if column is not None:
            self._paint_column(painter, rect, column)
        elif section == len(self._model.table.columns):
            load_icon("add").paint(painter, QRect(rect.left() + _PADDING, 3, _ARROW, self._name_height))
        painter.restore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        section = self.logicalIndexAt(point)
        arrow = self.sectionViewportPosition(section) + self.sectionSize(section) - 2 * _PADDING - _ARROW
        is_resizing = self.cursor().shape() is Qt.CursorShape.SplitHCursor
        if event.button() is not Qt.MouseButton.LeftButton or is_resizing or section < 0:
            super().mousePressEvent(event)
        elif self._model.column_at(section) is None:
            self.begin_renaming(section)
        elif point.x() > arrow and point.y() < self.height() - _BARS:
            self._ask_for_menu(section)
        else:
            super().mousePressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self._model.column_at(section := self.logicalIndexAt(event.pos())) is not None:
            self._ask_for_menu(section)

    @property
    def _name_height(self) -> int:
        return QFontMetrics(self._name_font).height()

    def _paint_column(self, painter: QPainter, rect: QRect, column: Column) -> None:
        name_box = rect.adjusted(_PADDING, 2, -_PADDING - _ARROW, 0)
        detail_box = name_box.adjusted(0, self._name_height, _ARROW, 0)
        is_used = column.role in (ColumnRole.INPUT, ColumnRole.TARGET)
        for text, font, box, ink in (
            (column.name, self._name_font, name_box, "ink" if is_used else "muted"),
            (
                _detail(column),
                self._detail_font,
                detail_box,
                "accent" if column.role is ColumnRole.TARGET else "muted",
            ),
        ):
            painter.setFont(font)
            painter.setPen(current_theme().colour(ink))
            metrics = painter.fontMetrics()
            # On a fixed baseline: a Chinese fallback font is taller, and would push the name down.
            baseline = QPoint(box.left(), box.top() + metrics.ascent())
            painter.drawText(baseline, metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, box.width()))
        load_icon(self._icon_of(column)).paint(
            painter, QRect(name_box.right() + 2, 2, _ARROW, self._name_height)
        )
        bars = QRectF(detail_box.left(), rect.bottom() - _BARS - 3, detail_box.width(), _BARS)
        paint_histogram(painter, bars, column, self._model.table.target)

    def _icon_of(self, column: Column) -> str:
        view = self._model.sort_filter
        if column.id in view.filters:
            return "filter"
        return (
            ("sort-down" if view.is_descending else "sort-up") if column.id == view.sort_column_id else "down"
        )

    def _ask_for_menu(self, section: int) -> None:
        corner = QPoint(max(0, self.sectionViewportPosition(section)), self.height())
        self.menu_requested.emit(section, self.mapToGlobal(corner))


def _pastes_a_block(event: QEvent) -> bool:
    is_paste = isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Paste)
    text = (
        QApplication.clipboard().text().strip() if is_paste and event.type() is QEvent.Type.KeyPress else ""
    )
    return "\t" in text or "\n" in text


def _detail(column: Column) -> str:
    return _("{role} · {kind}", role=ROLE_NAMES[column.role], kind=KIND_NAMES[column.kind])
