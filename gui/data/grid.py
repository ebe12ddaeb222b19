"""The grid of cells: moving about as in Excel, and the marks on gaps and doubtful cells."""

import numpy as np
from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QPoint, Qt
from PySide6.QtGui import QBrush, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygon
from PySide6.QtWidgets import QAbstractItemView, QTableView

from engine.arrays import Ints
from engine.messages import _
from engine.table.column import Role
from gui.data.cell_editor import CellDelegate, CellEditor
from gui.data.header import ColumnHeader
from gui.data.row_header import RowHeader
from gui.data.table_model import Index, TableModel
from gui.look import theme

_KEY, _FLAG = Qt.Key, QItemSelectionModel.SelectionFlag
_TRIGGER = QAbstractItemView.EditTrigger
_ARROWS: dict[int, tuple[int, int]] = {
    _KEY.Key_Up: (-1, 0),
    _KEY.Key_Down: (1, 0),
    _KEY.Key_Left: (0, -1),
    _KEY.Key_Right: (0, 1),
}
MOST_BLOCKS = 100


class Grid(QTableView):
    def __init__(self, model: TableModel) -> None:
        super().__init__()
        self.cells, self.header, self.delegate = model, ColumnHeader(model), CellDelegate(model, self)
        self._tabbed_from: int | None = None  # the column to which Enter returns
        self._scattered: tuple[Ints, range] | None = None  # a selection of more blocks than Qt is told of
        self._is_selecting = False
        self.setAccessibleName(_("Data"))
        self.setHorizontalHeader(self.header)
        self.setVerticalHeader(RowHeader(model))
        self.setModel(model)
        self.setItemDelegate(self.delegate)
        self.setEditTriggers(_TRIGGER.DoubleClicked | _TRIGGER.EditKeyPressed | _TRIGGER.AnyKeyPressed)
        self.setWordWrap(False)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.delegate.left_by_key.connect(self.keyPressEvent)
        self.header.left_by_key.connect(self._leave_header)
        self.selectionModel().selectionChanged.connect(self._forget_scattered)
        self.verticalScrollBar().valueChanged.connect(self._follow_scrolling)
        model.lines_changed.connect(self._drop_scattered)
        model.columns_changed.connect(self._repaint)

    def go_to(self, line: int, column: int, extends: bool = False) -> None:
        line, column = (
            min(max(line, 0), self.cells.rowCount() - 1),
            min(max(column, 0), self.cells.columnCount() - 1),
        )
        there, anchor = self.cells.index(line, column), self.currentIndex()
        self.selectionModel().setCurrentIndex(there, _FLAG.NoUpdate if extends else _FLAG.ClearAndSelect)
        if extends:
            self.selectionModel().select(QItemSelection(anchor, there), _FLAG.Select)
        self.scrollTo(there)

    def select(self, lines: Ints, columns: range) -> None:
        """The first of the lines becomes the current one."""
        self.selectionModel().setCurrentIndex(self.cells.index(int(lines[0]), columns[0]), _FLAG.NoUpdate)
        self._scattered = (lines, columns) if np.count_nonzero(np.diff(lines) != 1) > MOST_BLOCKS else None
        self._select_in_qt(lines, columns)

    def _select_in_qt(self, lines: Ints, columns: range) -> None:
        """Qt is too slow with very many blocks, so of those it only learns the ones in view."""
        if self._scattered:
            lines = lines[lines >= self.rowAt(0)][:MOST_BLOCKS]
        chosen, index = QItemSelection(), self.cells.index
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

    def blocks(self) -> list[tuple[range, range]]:
        """The selected rectangles, as lines and columns."""
        if self._scattered:
            return [(run, self._scattered[1]) for run in _runs_of(self._scattered[0])]
        ranges = self.selectionModel().selection().toList()
        return [(range(r.top(), r.bottom() + 1), range(r.left(), r.right() + 1)) for r in ranges]

    def chosen_lines(self) -> Ints:
        """Without the spare ones."""
        if self._scattered:
            return self._scattered[0]
        is_chosen = np.zeros(len(self.cells.rows), np.bool_)
        for lines, _columns in self.blocks():
            is_chosen[lines.start : lines.stop] = True
        return np.flatnonzero(is_chosen)

    def chosen_columns(self) -> list[int]:
        ranges = {self._scattered[1]} if self._scattered else {columns for _lines, columns in self.blocks()}
        return sorted({c for columns in ranges for c in columns if c < len(self.cells.table.columns)})

    def has_whole_columns(self) -> bool:
        blocks = [] if self._scattered else self.blocks()
        return bool(blocks) and all(
            len(lines) == self.cells.rowCount() and len(places) < self.cells.columnCount()
            for lines, places in blocks
        )

    def end_typing(self) -> None:
        self.header.end_renaming()
        if isinstance(editor := self.indexWidget(self.currentIndex()), CellEditor):
            self.commitData(editor)
            self.closeEditor(editor, self.delegate.EndEditHint.NoHint)

    def edit(self, index: Index, trigger: _TRIGGER, event: QEvent) -> bool:  # type: ignore[override]
        is_typed = trigger is _TRIGGER.AnyKeyPressed and (
            not isinstance(event, QKeyEvent) or bool(event.text())
        )
        if is_typed and len(blocks := self.blocks()) == 1:  # as in Excel, into the selection's first cell
            index = self.cells.index(blocks[0][0][0], blocks[0][1][0])
            self.selectionModel().setCurrentIndex(index, _FLAG.NoUpdate)
        self.delegate.is_typing_over = trigger is _TRIGGER.AnyKeyPressed
        is_open = super().edit(index, trigger, event)
        if isinstance(editor := self.indexWidget(index), CellEditor) and not editor.is_typing_over:
            editor.deselect()
        return is_open

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, here = event.key(), self.currentIndex()
        line, column = here.row(), here.column()
        has_shift = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        has_control = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
        last_line, last_column = len(self.cells.rows) - 1, len(self.cells.table.columns) - 1
        if key == _KEY.Key_Tab:
            self._tabbed_from = column if self._tabbed_from is None else self._tabbed_from
            self.go_to(line, column + 1)
        elif key == _KEY.Key_Backtab:
            self.go_to(line, column - 1)
        elif key in (_KEY.Key_Return, _KEY.Key_Enter):
            column, self._tabbed_from = column if self._tabbed_from is None else self._tabbed_from, None
            self.go_to(line + (-1 if has_shift else 1), column)
        elif key == _KEY.Key_Backspace:
            self.edit(
                here,
                _TRIGGER.AnyKeyPressed,
                QKeyEvent(QEvent.Type.KeyPress, _KEY.Key_Delete, event.modifiers()),
            )
        elif has_control and key == _KEY.Key_End:
            self.go_to(last_line, last_column, has_shift)
        elif has_control and key in _ARROWS:
            down, right = _ARROWS[key]
            self.go_to((line, last_line, 0)[down], (column, last_column, 0)[right], has_shift)
        else:
            self._tabbed_from = None if key in _ARROWS else self._tabbed_from
            super().keyPressEvent(event)
            if key in _ARROWS or key in (_KEY.Key_Home, _KEY.Key_End):
                event.accept()  # or at the table's edge the window would step the working

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._tabbed_from = None
        super().mousePressEvent(event)

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        for index in (current, previous):  # the outline reaches past the cell
            self.viewport().update(self.visualRect(index).adjusted(-2, -2, 2, 2))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            self._paint_marks(painter)
            if self.hasFocus() and self.currentIndex().isValid():
                painter.setPen(QPen(theme().colour("accent"), 2))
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
        rows = self.cells.rows[top : top + size.height() // self.verticalHeader().defaultSectionSize() + 2]
        hatching = QBrush(theme().wash(theme().colour("muted"), 0.4), Qt.BrushStyle.BDiagPattern)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme().colour("alarm_ink"))
        for place, column in enumerate(self.cells.table.columns[left:], left):
            if self.columnViewportPosition(place) > size.width():
                break
            is_doubtful = column.unread[rows] | column.respelled[rows]
            is_a_gap = column.gaps[rows] & (column.role is not Role.IGNORED)
            for line in np.flatnonzero(is_doubtful | is_a_gap).tolist():
                box = self.visualRect(self.cells.index(top + line, place))
                if is_doubtful[line]:
                    corner = box.topLeft()
                    painter.drawPolygon(QPolygon([corner, corner + QPoint(6, 0), corner + QPoint(0, 6)]))
                else:
                    painter.fillRect(box, hatching)

    def _leave_header(self, section: int, key: int) -> None:
        """Names are typed like a first row: Tab goes on to the next, and Enter down to the cells."""
        if key in (_KEY.Key_Tab, _KEY.Key_Backtab):
            self._tabbed_from = section if self._tabbed_from is None else self._tabbed_from
            self.rename(section + (1 if key == _KEY.Key_Tab else -1))
        else:
            section, self._tabbed_from = section if self._tabbed_from is None else self._tabbed_from, None
            self.go_to(max(self.rowAt(0), 0), section)

    def rename(self, section: int) -> None:
        self.go_to(max(self.rowAt(0), 0), section)
        self.header.begin_renaming(self.currentIndex().column())


def _runs_of(lines: Ints) -> list[range]:
    is_first = np.diff(lines, prepend=-2) != 1
    return list(map(range, lines[is_first].tolist(), (lines[np.roll(is_first, -1)] + 1).tolist()))
