"""The grid of cells: moving about as in Excel, and the marks on gaps and doubtful cells."""

import numpy as np
from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QPoint, Qt
from PySide6.QtGui import QBrush, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygon
from PySide6.QtWidgets import QAbstractItemView, QTableView

from engine.arrays import IntArray
from engine.data.column import ColumnRole
from engine.messages import _
from gui.panels.data.cell_editor import CellDelegate, CellEditor
from gui.panels.data.column_header import ColumnHeader
from gui.panels.data.row_header import RowHeader
from gui.panels.data.table_model import AnyModelIndex, DataTableModel
from gui.theme.appearance import current_theme

_KEY, _FLAG = Qt.Key, QItemSelectionModel.SelectionFlag
_TRIGGER = QAbstractItemView.EditTrigger
_ARROWS: dict[int, tuple[int, int]] = {
    _KEY.Key_Up: (-1, 0),
    _KEY.Key_Down: (1, 0),
    _KEY.Key_Left: (0, -1),
    _KEY.Key_Right: (0, 1),
}
MAX_SELECTION_RANGES = 100


class DataTableView(QTableView):
    def __init__(self, model: DataTableModel) -> None:
        super().__init__()
        self.table_model, self.header, self.delegate = model, ColumnHeader(model), CellDelegate(model, self)
        self._tabbed_from: int | None = None  # the column to which Enter returns
        self._scattered: tuple[IntArray, range] | None = None  # a selection of more blocks than Qt is told of
        self._is_selecting = False
        self.setAccessibleName(_("Data"))
        self.setHorizontalHeader(self.header)
        self.setVerticalHeader(RowHeader(model))
        self.setModel(model)
        self.setItemDelegate(self.delegate)
        self.setEditTriggers(_TRIGGER.DoubleClicked | _TRIGGER.EditKeyPressed | _TRIGGER.AnyKeyPressed)
        self.setWordWrap(False)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.delegate.navigation_key_pressed.connect(self.keyPressEvent)
        self.header.navigation_key_pressed.connect(self._leave_header)
        self.selectionModel().selectionChanged.connect(self._forget_scattered)
        self.verticalScrollBar().valueChanged.connect(self._follow_scrolling)
        model.visible_rows_changed.connect(self._drop_scattered)
        model.columns_changed.connect(self._repaint)

    def go_to_cell(self, line: int, column: int, extends: bool = False) -> None:
        line, column = (
            min(max(line, 0), self.table_model.rowCount() - 1),
            min(max(column, 0), self.table_model.columnCount() - 1),
        )
        there, anchor = self.table_model.index(line, column), self.currentIndex()
        self.selectionModel().setCurrentIndex(there, _FLAG.NoUpdate if extends else _FLAG.ClearAndSelect)
        if extends:
            self.selectionModel().select(QItemSelection(anchor, there), _FLAG.Select)
        self.scrollTo(there)

    def select_cells(self, lines: IntArray, columns: range) -> None:
        """The first of the lines becomes the current one."""
        self.selectionModel().setCurrentIndex(
            self.table_model.index(int(lines[0]), columns[0]), _FLAG.NoUpdate
        )
        self._scattered = (
            (lines, columns) if np.count_nonzero(np.diff(lines) != 1) > MAX_SELECTION_RANGES else None
        )
        self._select_in_qt(lines, columns)

    def _select_in_qt(self, lines: IntArray, columns: range) -> None:
        """Qt is too slow with very many blocks, so of those it only learns the ones in view."""
        if self._scattered:
            lines = lines[lines >= self.rowAt(0)][:MAX_SELECTION_RANGES]
        chosen, index = QItemSelection(), self.table_model.index
        for run in _runs_of(lines):
            chosen.select(index(run[0], columns[0]), index(run[-1], columns[-1]))
        self._is_selecting = True
        self.selectionModel().select(chosen, _FLAG.ClearAndSelect)
        self._is_selecting = False

    def _follow_scrolling(self) -> None:
        if self._scattered:
            self._select_in_qt(*self._scattered)

    def _forget_scattered(self) -> None:
        if not self._is_selecting:
            self._scattered = None

    def _drop_scattered(self) -> None:
        if self._scattered:
            self._scattered = None
            self.clearSelection()

    def selected_ranges(self) -> list[tuple[range, range]]:
        """The selected rectangles, as lines and columns."""
        if self._scattered:
            return [(run, self._scattered[1]) for run in _runs_of(self._scattered[0])]
        ranges = self.selectionModel().selection().toList()
        return [(range(r.top(), r.bottom() + 1), range(r.left(), r.right() + 1)) for r in ranges]

    def selected_view_rows(self) -> IntArray:
        """Without the spare ones."""
        if self._scattered:
            return self._scattered[0]
        is_chosen = np.zeros(len(self.table_model.visible_rows), np.bool_)
        for lines, _columns in self.selected_ranges():
            is_chosen[lines.start : lines.stop] = True
        return np.flatnonzero(is_chosen)

    def selected_columns(self) -> list[int]:
        ranges = (
            {self._scattered[1]}
            if self._scattered
            else {columns for _lines, columns in self.selected_ranges()}
        )
        return sorted({c for columns in ranges for c in columns if c < len(self.table_model.table.columns)})

    def has_whole_columns_selected(self) -> bool:
        blocks = [] if self._scattered else self.selected_ranges()
        return bool(blocks) and all(
            len(lines) == self.table_model.rowCount() and len(places) < self.table_model.columnCount()
            for lines, places in blocks
        )

    def commit_edits(self) -> None:
        self.header.end_renaming()
        if isinstance(editor := self.indexWidget(self.currentIndex()), CellEditor):
            self.commitData(editor)
            self.closeEditor(editor, self.delegate.EndEditHint.NoHint)

    def edit(self, index: AnyModelIndex, trigger: _TRIGGER, event: QEvent) -> bool:  # type: ignore[override]
        is_typed = trigger is _TRIGGER.AnyKeyPressed and (
            not isinstance(event, QKeyEvent) or bool(event.text())
        )
        if (
            is_typed and len(blocks := self.selected_ranges()) == 1
        ):  # as in Excel, into the selection's first cell
            index = self.table_model.index(blocks[0][0][0], blocks[0][1][0])
            self.selectionModel().setCurrentIndex(index, _FLAG.NoUpdate)
        self.delegate.is_overwriting = trigger is _TRIGGER.AnyKeyPressed
        is_open = super().edit(index, trigger, event)
        if isinstance(editor := self.indexWidget(index), CellEditor) and not editor.is_overwriting:
            editor.deselect()
        return is_open

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, here = event.key(), self.currentIndex()
        line, column = here.row(), here.column()
        has_shift = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        has_control = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
        last_line, last_column = (
            len(self.table_model.visible_rows) - 1,
            len(self.table_model.table.columns) - 1,
        )
        if key == _KEY.Key_Tab:
            self._tabbed_from = column if self._tabbed_from is None else self._tabbed_from
            self.go_to_cell(line, column + 1)
        elif key == _KEY.Key_Backtab:
            self.go_to_cell(line, column - 1)
        elif key in (_KEY.Key_Return, _KEY.Key_Enter):
            column, self._tabbed_from = column if self._tabbed_from is None else self._tabbed_from, None
            self.go_to_cell(line + (-1 if has_shift else 1), column)
        elif key == _KEY.Key_Backspace:
            self.edit(
                here,
                _TRIGGER.AnyKeyPressed,
                QKeyEvent(QEvent.Type.KeyPress, _KEY.Key_Delete, event.modifiers()),
            )
        elif has_control and key == _KEY.Key_End:
            self.go_to_cell(last_line, last_column, has_shift)
        elif has_control and key in _ARROWS:
            down, right = _ARROWS[key]
            self.go_to_cell((line, last_line, 0)[down], (column, last_column, 0)[right], has_shift)
        else:
            self._tabbed_from = None if key in _ARROWS else self._tabbed_from
            super().keyPressEvent(event)
            if key in _ARROWS or key in (_KEY.Key_Home, _KEY.Key_End):
                event.accept()  # or at the table's edge the window would step the working

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._tabbed_from = None
        super().mousePressEvent(event)

    def currentChanged(self, current: AnyModelIndex, previous: AnyModelIndex) -> None:
        super().currentChanged(current, previous)
        for index in (current, previous):  # the outline reaches past the cell
            self.viewport().update(self.visualRect(index).adjusted(-2, -2, 2, 2))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            self._paint_marks(painter)
            if self.hasFocus() and self.currentIndex().isValid():
                painter.setPen(QPen(current_theme().colour("accent"), 2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(self.visualRect(self.currentIndex()).adjusted(1, 1, 0, 0))

    def _repaint(self, places: list[int] | None) -> None:
        for viewport in (self.viewport(), self.header.viewport()):
            if places is None:
                viewport.update()
            for place in places or ():
                viewport.update(
                    self.columnViewportPosition(place), 0, self.columnWidth(place), viewport.height()
                )

    def _paint_marks(self, painter: QPainter) -> None:
        """A gap is hatched; a cell that was not taken as written has a flag in its corner."""
        top, left, size = max(self.rowAt(0), 0), max(self.columnAt(0), 0), self.viewport().size()
        rows = self.table_model.visible_rows[
            top : top + size.height() // self.verticalHeader().defaultSectionSize() + 2
        ]
        hatching = QBrush(
            current_theme().blend_with_background(current_theme().colour("muted"), 0.4),
            Qt.BrushStyle.BDiagPattern,
        )
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(current_theme().colour("alarm_ink"))
        for place, column in enumerate(self.table_model.table.columns[left:], left):
            if self.columnViewportPosition(place) > size.width():
                break
            is_doubtful = column.is_unparsed[rows] | column.is_aliased[rows]
            is_a_gap = column.is_missing[rows] & (column.role is not ColumnRole.IGNORED)
            for line in np.flatnonzero(is_doubtful | is_a_gap).tolist():
                box = self.visualRect(self.table_model.index(top + line, place))
                if is_doubtful[line]:
                    corner = box.topLeft()
                    painter.drawPolygon(QPolygon([corner, corner + QPoint(6, 0), corner + QPoint(0, 6)]))
                else:
                    painter.fillRect(box, hatching)

    def _leave_header(self, section: int, key: int) -> None:
        """Names are typed like a first row: Tab goes on to the next, and Enter down to the cells."""
        if key in (_KEY.Key_Tab, _KEY.Key_Backtab):
            self._tabbed_from = section if self._tabbed_from is None else self._tabbed_from
            self.begin_renaming(section + (1 if key == _KEY.Key_Tab else -1))
        else:
            section, self._tabbed_from = section if self._tabbed_from is None else self._tabbed_from, None
            self.go_to_cell(max(self.rowAt(0), 0), section)

    def begin_renaming(self, section: int) -> None:
        self.go_to_cell(max(self.rowAt(0), 0), section)
        self.header.begin_renaming(self.currentIndex().column())


def _runs_of(lines: IntArray) -> list[range]:
    is_first = np.diff(lines, prepend=-2) != 1
    return list(map(range, lines[is_first].tolist(), (lines[np.roll(is_first, -1)] + 1).tolist()))
