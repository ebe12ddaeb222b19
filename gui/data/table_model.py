"""The document's table, as Qt's views want it, with spare rows and columns to type on into."""

from typing import ClassVar

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor

from engine.arrays import Flags, Ints
from engine.messages import _
from engine.table.column import Column, Role
from engine.table.edits import empty_table
from engine.table.guessing import numbered_name
from gui.data.row_parts import RowParts
from gui.look import theme
from gui.session import Session
from gui.theme import class_colour
from gui.widgets import tip

Index = QModelIndex | QPersistentModelIndex
# One repaint asks for data thousands of times, and looking these up each time would be most of the cost.
_DISPLAY, _EDIT, _TIP = (int(Qt.ItemDataRole[name]) for name in ("DisplayRole", "EditRole", "ToolTipRole"))
_INK, _BACKGROUND = int(Qt.ItemDataRole.ForegroundRole), int(Qt.ItemDataRole.BackgroundRole)
_ALIGNMENT = int(Qt.ItemDataRole.TextAlignmentRole)
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_EDITABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable
_FEWEST_LINES, _FEWEST_COLUMNS = 14, 6
_TOP = QModelIndex()


class TableModel(QAbstractTableModel):
    """A line is a row as it is shown: sorting and filtering make the two differ."""

    lines_changed = Signal()
    # Their places, or None for all. Qt's own signal would repaint the whole view for any long column.
    columns_changed = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.table, self.row_view = empty_table(0), session.document.row_view
        self.rows: Ints = np.empty(0, np.intp)  # the table's row on each line
        self._lines = self._columns = 0
        self._marked: Flags | None = None  # the rows that the step on show is about
        session.document.changed.connect(self._catch_up)
        self.parts = RowParts(session, self)
        self.parts.changed.connect(
            lambda: self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, self._lines - 1)
        )
        session.selection.step_changed.connect(self._mark)
        session.selection.model_changed.connect(self._mark)

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else self._lines

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else self._columns

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE if index.isValid() else Qt.ItemFlag.NoItemFlags

    def data(self, index: Index, role: int = _DISPLAY) -> object:
        if (answer := self._ANSWERS.get(role)) is None:
            return None
        line, place = index.row(), index.column()
        if 0 <= line < len(self.rows) and place < len(self.table.columns):
            return answer(self, self.table.columns[place], self.rows.item(line))
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> object:
        if orientation is Qt.Orientation.Vertical:
            if role == _DISPLAY:
                return (
                    self.parts.name(self.rows[section])
                    if section < len(self.rows)
                    else "+" * (section == len(self.rows))
                )
            return _RIGHT if role == _ALIGNMENT else None
        column = self.column_at(section)
        if role == _DISPLAY:
            return column.name if column else numbered_name(section)
        if role == _TIP:
            return tip(column.name if column else _("Type here to add a column."))
        return None

    def column_at(self, place: int) -> Column | None:
        """None for a spare column."""
        return self.table.columns[place] if 0 <= place < len(self.table.columns) else None

    def lines_of(self, rows: Ints) -> Ints:
        return np.flatnonzero(np.isin(self.rows, rows))

    def _text(self, column: Column, row: int) -> str:
        return column.shown(row)

    def _alignment(self, column: Column, row: int) -> object:
        return _RIGHT if column.kind.is_ordered else None

    def _ink(self, column: Column, row: int) -> QColor | None:
        if self._marked is not None and not self._marked[row]:
            return theme().wash(theme().colour("muted"), 0.6)
        if column.unread[row]:
            return theme().colour("alarm_ink")
        return theme().colour("muted") if column.role in (Role.IGNORED, Role.LABEL) else None

    def _background(self, column: Column, row: int) -> QColor | None:
        if column.unread[row]:
            return theme().colour("alarm")
        if self._marked is not None and not self._marked[row]:
            return None
        if column.role is Role.TARGET and not column.kind.is_ordered and column.values[row] >= 0:
            return theme().wash(class_colour(column.values[row]), 0.28)
        return None if self._marked is None else theme().colour("tint")

    def _tip(self, column: Column, row: int) -> str | None:
        written, cell = column.cells.text(row), self.table.address(row, column)
        if column.unread[row]:
            doubt = _("“{text}” is treated as missing.", text=written)
        elif column.gaps[row]:
            doubt = _("This value is missing.")
        elif written != column.text(row):
            doubt = _("Written as “{text}”.", text=written)
        else:
            return None
        return tip(doubt + "\n" + _("In the file it is cell {cell}.", cell=cell) if cell else doubt)

    _ANSWERS: ClassVar = {
        _DISPLAY: _text,
        _EDIT: _text,
        _ALIGNMENT: _alignment,
        _INK: _ink,
        _BACKGROUND: _background,
        _TIP: _tip,
    }

    def _catch_up(self) -> None:
        document = self._session.document
        table, row_view = document.table, document.row_view
        if table is self.table and row_view is self.row_view:
            return
        before, has_new_lines = (
            self.table,
            table.row_ids is not self.table.row_ids or row_view is not self.row_view,
        )
        self.table, self.row_view = table, row_view
        if has_new_lines:
            self.rows = row_view.rows_in(table)
            self._find_marked()
            self.lines_changed.emit()
        self._resize(max(len(self.rows) + 1, _FEWEST_LINES), max(len(table.columns) + 1, _FEWEST_COLUMNS))
        is_alike = (
            not has_new_lines and len(before.columns) == len(table.columns) and before.target is table.target
        )
        pairs = enumerate(zip(before.columns, table.columns, strict=False))
        self.columns_changed.emit(
            [place for place, (old, new) in pairs if old is not new] if is_alike else None
        )

    def _resize(self, lines: int, columns: int) -> None:
        """Only ever at the far end, so that the view keeps its place and its open editor."""
        if lines > self._lines:
            self.beginInsertRows(_TOP, self._lines, lines - 1)
            self._lines = lines
            self.endInsertRows()
        elif lines < self._lines:
            self.beginRemoveRows(_TOP, lines, self._lines - 1)
            self._lines = lines
            self.endRemoveRows()
        if columns > self._columns:
            self.beginInsertColumns(_TOP, self._columns, columns - 1)
            self._columns = columns
            self.endInsertColumns()
        elif columns < self._columns:
            self.beginRemoveColumns(_TOP, columns, self._columns - 1)
            self._columns = columns
            self.endRemoveColumns()

    def _mark(self) -> None:
        before = self._marked
        self._find_marked()
        if before is not None or self._marked is not None:
            self.columns_changed.emit(None)

    def _find_marked(self) -> None:
        step, model = self._session.selection.followed_step, self._session.selection.model
        # By id, because the model may be from before rows were added or deleted.
        self._marked = (
            np.isin(self.table.row_ids, model.data.table.row_ids[step.rows])
            if step and model and step.has_rows
            else None
        )
