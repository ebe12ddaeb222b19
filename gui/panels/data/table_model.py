"""The document's table, as Qt's views want it, with spare rows and columns to type on into."""

from typing import ClassVar

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor

from engine.arrays import BoolArray, IntArray
from engine.data.column import Column, ColumnRole
from engine.data.column_inference import default_column_name
from engine.data.edits import empty_table
from engine.messages import _
from gui.panels.data.split_labels import RowSplitLabels
from gui.state.session import Session
from gui.theme.appearance import current_theme
from gui.theme.colours import class_colour
from gui.widgets.factories import plain_tooltip

AnyModelIndex = QModelIndex | QPersistentModelIndex
# One repaint asks for data thousands of times, and looking these up each time would be most of the cost.
_DISPLAY, _EDIT, _TIP = (int(Qt.ItemDataRole[name]) for name in ("DisplayRole", "EditRole", "ToolTipRole"))
_INK, _BACKGROUND = int(Qt.ItemDataRole.ForegroundRole), int(Qt.ItemDataRole.BackgroundRole)
_ALIGNMENT = int(Qt.ItemDataRole.TextAlignmentRole)
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_EDITABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable
_FEWEST_LINES, _FEWEST_COLUMNS = 14, 6
_TOP = QModelIndex()


class DataTableModel(QAbstractTableModel):
    """A line is a row as it is shown: sorting and filtering make the two differ."""

    visible_rows_changed = Signal()
    # Their places, or None for all. Qt's own signal would repaint the whole view for any long column.
    columns_changed = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.table, self.sort_filter = empty_table(0), session.document.sort_filter
        self.visible_rows: IntArray = np.empty(0, np.intp)  # the table's row on each line
        self._lines = self._columns = 0
        self._marked: BoolArray | None = None  # the rows that the step on show is about
        session.document.changed.connect(self._catch_up)
        self.split_labels = RowSplitLabels(session, self)
        self.split_labels.changed.connect(
            lambda: self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, self._lines - 1)
        )
        session.selection.step_changed.connect(self._mark)
        session.selection.model_changed.connect(self._mark)

    def rowCount(self, parent: AnyModelIndex = _TOP) -> int:
        return 0 if parent.isValid() else self._lines

    def columnCount(self, parent: AnyModelIndex = _TOP) -> int:
        return 0 if parent.isValid() else self._columns

    def flags(self, index: AnyModelIndex) -> Qt.ItemFlag:
        return _EDITABLE if index.isValid() else Qt.ItemFlag.NoItemFlags

    def data(self, index: AnyModelIndex, role: int = _DISPLAY) -> object:
        if (answer := self._ANSWERS.get(role)) is None:
            return None
        line, place = index.row(), index.column()
        if 0 <= line < len(self.visible_rows) and place < len(self.table.columns):
            return answer(self, self.table.columns[place], self.visible_rows.item(line))
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> object:
        if orientation is Qt.Orientation.Vertical:
            if role == _DISPLAY:
                return (
                    self.split_labels.header_text(self.visible_rows[section])
                    if section < len(self.visible_rows)
                    else "+" * (section == len(self.visible_rows))
                )
            return _RIGHT if role == _ALIGNMENT else None
        column = self.column_at(section)
        if role == _DISPLAY:
            return column.name if column else default_column_name(section)
        if role == _TIP:
            return plain_tooltip(column.name if column else _("Type here to add a column."))
        return None

    def column_at(self, place: int) -> Column | None:
        """None for a spare column."""
        return self.table.columns[place] if 0 <= place < len(self.table.columns) else None

    def to_view_rows(self, rows: IntArray) -> IntArray:
        return np.flatnonzero(np.isin(self.visible_rows, rows))

    def _text(self, column: Column, row: int) -> str:
        return column.display_text(row)

    def _alignment(self, column: Column, row: int) -> object:
        return _RIGHT if column.kind.is_numeric else None

    def _ink(self, column: Column, row: int) -> QColor | None:
        if self._marked is not None and not self._marked[row]:
            return current_theme().blend_with_background(current_theme().colour("muted"), 0.6)
        if column.is_unparsed[row]:
            return current_theme().colour("alarm_ink")
        return (
            current_theme().colour("muted") if column.role in (ColumnRole.IGNORED, ColumnRole.LABEL) else None
        )

    def _background(self, column: Column, row: int) -> QColor | None:
        if column.is_unparsed[row]:
            return current_theme().colour("alarm")
        if self._marked is not None and not self._marked[row]:
            return None
        if column.role is ColumnRole.TARGET and not column.kind.is_numeric and column.values[row] >= 0:
            return current_theme().blend_with_background(class_colour(column.values[row]), 0.28)
        return None if self._marked is None else current_theme().colour("tint")

    def _tip(self, column: Column, row: int) -> str | None:
        written, cell = column.cells.text(row), self.table.address(row, column)
        if column.is_unparsed[row]:
            doubt = _("“{text}” is treated as missing.", text=written)
        elif column.is_missing[row]:
            doubt = _("This value is missing.")
        elif written != column.text(row):
            doubt = _("Written as “{text}”.", text=written)
        else:
            return None
        return plain_tooltip(doubt + "\n" + _("In the file it is cell {cell}.", cell=cell) if cell else doubt)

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
        table, row_view = document.table, document.sort_filter
        if table is self.table and row_view is self.sort_filter:
            return
        before, has_new_lines = (
            self.table,
            table.row_ids is not self.table.row_ids or row_view is not self.sort_filter,
        )
        self.table, self.sort_filter = table, row_view
        if has_new_lines:
            self.visible_rows = row_view.visible_rows(table)
            self._find_marked()
            self.visible_rows_changed.emit()
        self._resize(
            max(len(self.visible_rows) + 1, _FEWEST_LINES), max(len(table.columns) + 1, _FEWEST_COLUMNS)
        )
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
