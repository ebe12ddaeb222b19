"""The Qt model of the document's table, with spare rows and columns at the end to type into."""

from typing import ClassVar

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor

from engine.arrays import BoolArray, IntArray
from engine.data.column import Column, ColumnRole
from engine.data.column_inference import default_column_name
from engine.data.edits import empty_table
from engine.data.preparation_step import PreparationStep
from engine.messages import _
from engine.preparation.formula_steps import FormulaColumn
from gui.panels.data.split_labels import RowSplitLabels
from gui.state.session import Session
from gui.theme.appearance import current_theme
from gui.theme.colours import class_colour
from gui.widgets.factories import plain_tooltip

AnyModelIndex = QModelIndex | QPersistentModelIndex
# One repaint asks for data thousands of times, and looking these up each time would be most of the cost.
_DISPLAY = int(Qt.ItemDataRole.DisplayRole)
_EDIT = int(Qt.ItemDataRole.EditRole)
_TOOLTIP = int(Qt.ItemDataRole.ToolTipRole)
_FOREGROUND = int(Qt.ItemDataRole.ForegroundRole)
_BACKGROUND = int(Qt.ItemDataRole.BackgroundRole)
_ALIGNMENT = int(Qt.ItemDataRole.TextAlignmentRole)
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_EDITABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable
_MIN_VIEW_ROWS = 14
_MIN_VIEW_COLUMNS = 6
_ROOT = QModelIndex()


class DataTableModel(QAbstractTableModel):
    """Presents the table sorted and filtered. A view row is a position on screen; a row is the table's."""

    visible_rows_changed = Signal()
    # Their indices, or None for all. Qt's own signal would repaint the whole view for any long column.
    columns_changed = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.table = empty_table(0)
        self.sort_filter = session.document.sort_filter
        self.visible_rows: IntArray = np.empty(0, np.intp)  # the table's row for each view row
        self._row_count = 0
        self._column_count = 0
        self._is_highlighted: BoolArray | None = None  # the rows that the step on show is about
        session.document.changed.connect(self._refresh)
        self.split_labels = RowSplitLabels(session, self)
        self.split_labels.changed.connect(
            lambda: self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, self._row_count - 1)
        )
        session.selection.step_changed.connect(self._update_highlight)
        session.selection.model_changed.connect(self._update_highlight)

    def rowCount(self, parent: AnyModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else self._row_count

    def columnCount(self, parent: AnyModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else self._column_count

    def flags(self, index: AnyModelIndex) -> Qt.ItemFlag:
        return _EDITABLE if index.isValid() else Qt.ItemFlag.NoItemFlags

    def data(self, index: AnyModelIndex, role: int = _DISPLAY) -> object:
        getter = self._GETTERS_BY_ROLE.get(role)
        if getter is None:
            return None
        view_row = index.row()
        column_index = index.column()
        if 0 <= view_row < len(self.visible_rows) and column_index < len(self.table.columns):
            return getter(self, self.table.columns[column_index], self.visible_rows.item(view_row))
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> object:
        if orientation is Qt.Orientation.Vertical:
            if role != _DISPLAY:
                return _RIGHT if role == _ALIGNMENT else None
            if section < len(self.visible_rows):
                return self.split_labels.header_text(self.visible_rows[section])
            return "+" if section == len(self.visible_rows) else ""
        column = self.column_at(section)
        if role == _DISPLAY:
            return column.name if column else default_column_name(section)
        if role == _TOOLTIP:
            return plain_tooltip(column.name if column else _("Type here to add a column."))
        return None

    def column_at(self, column_index: int) -> Column | None:
        """Return the table's column at this index, or None for a spare column."""
        return self.table.columns[column_index] if 0 <= column_index < len(self.table.columns) else None

    def to_view_rows(self, rows: IntArray) -> IntArray:
        """Return the view rows, in ascending order, of those of these table rows that are visible."""
        return np.flatnonzero(np.isin(self.visible_rows, rows))

    def _text(self, column: Column, row: int) -> str:
        return column.display_text(row)

    def _edit_text(self, column: Column, row: int) -> str:
        step = self._step_adding(column)
        if isinstance(step, FormulaColumn):
            return "=" + step.formula.strip().removeprefix("=")
        return column.display_text(row)

    def _step_adding(self, column: Column) -> PreparationStep | None:
        return next((step for step in self.table.steps if step.added_column == column.name), None)

    def _is_left_out(self, row: int) -> bool:
        return self.table.is_kept is not None and not self.table.is_kept[row]

    def _alignment(self, column: Column, row: int) -> object:
        return _RIGHT if column.kind.is_numeric else None

    def _foreground(self, column: Column, row: int) -> QColor | None:
        if self._is_left_out(row) or (self._is_highlighted is not None and not self._is_highlighted[row]):
            return current_theme().blend_with_background(current_theme().colour("muted"), 0.6)
        if column.is_unparsed[row]:
            return current_theme().colour("alarm_ink")
        if column.role in (ColumnRole.IGNORED, ColumnRole.LABEL):
            return current_theme().colour("muted")
        return None

    def _background(self, column: Column, row: int) -> QColor | None:
        if column.is_unparsed[row]:
            return current_theme().colour("alarm")
        if self._is_left_out(row) or (self._is_highlighted is not None and not self._is_highlighted[row]):
            return None
        if column.role is ColumnRole.TARGET and not column.kind.is_numeric and column.values[row] >= 0:
            return current_theme().blend_with_background(class_colour(column.values[row]), 0.28)
        return None if self._is_highlighted is None else current_theme().colour("tint")

    def _tooltip(self, column: Column, row: int) -> str | None:
        written = column.cells.text(row)
        cell = self.table.address(row, column)
        if step := self._step_adding(column):
            note = step.describe().text()
        elif column.is_unparsed[row]:
            note = _("“{text}” is treated as missing.", text=written)
        elif column.is_missing[row]:
            note = _("This value is missing.")
        elif not written:
            note = _("The cell is empty, and a preparation step has filled it.")
        elif column.is_beyond_limit[row]:
            note = _("It counts as {value}.", value=column.text(row))
        elif written != column.text(row):
            note = _("Written as “{text}”.", text=written)
        else:
            return None
        if cell:
            note += "\n" + _("In the file it is cell {cell}.", cell=cell)
        return plain_tooltip(note)

    _GETTERS_BY_ROLE: ClassVar = {
        _DISPLAY: _text,
        _EDIT: _edit_text,
        _ALIGNMENT: _alignment,
        _FOREGROUND: _foreground,
        _BACKGROUND: _background,
        _TOOLTIP: _tooltip,
    }

    def _refresh(self) -> None:
        document = self._session.document
        table = document.table
        sort_filter = document.sort_filter
        if table is self.table and sort_filter is self.sort_filter:
            return
        before = self.table
        has_new_rows = table.row_ids is not self.table.row_ids or sort_filter is not self.sort_filter
        self.table = table
        self.sort_filter = sort_filter
        if has_new_rows:
            self.visible_rows = sort_filter.visible_rows(table)
            self._find_highlighted_rows()
            self.visible_rows_changed.emit()
        self._resize(
            max(len(self.visible_rows) + 1, _MIN_VIEW_ROWS), max(len(table.columns) + 1, _MIN_VIEW_COLUMNS)
        )
        has_same_layout = (
            not has_new_rows
            and len(before.columns) == len(table.columns)
            and before.target is table.target
            and before.is_kept is table.is_kept
        )
        pairs = enumerate(zip(before.columns, table.columns, strict=False))
        changed = [index for index, (old, new) in pairs if old is not new] if has_same_layout else None
        self.columns_changed.emit(changed)

    def _resize(self, row_count: int, column_count: int) -> None:
        """Add or remove rows and columns only at the end, so that the view keeps its position and editor."""
        if row_count > self._row_count:
            self.beginInsertRows(_ROOT, self._row_count, row_count - 1)
            self._row_count = row_count
            self.endInsertRows()
        elif row_count < self._row_count:
            self.beginRemoveRows(_ROOT, row_count, self._row_count - 1)
            self._row_count = row_count
            self.endRemoveRows()
        if column_count > self._column_count:
            self.beginInsertColumns(_ROOT, self._column_count, column_count - 1)
            self._column_count = column_count
            self.endInsertColumns()
        elif column_count < self._column_count:
            self.beginRemoveColumns(_ROOT, column_count, self._column_count - 1)
            self._column_count = column_count
            self.endRemoveColumns()

    def _update_highlight(self) -> None:
        before = self._is_highlighted
        self._find_highlighted_rows()
        if before is not None or self._is_highlighted is not None:
            self.columns_changed.emit(None)

    def _find_highlighted_rows(self) -> None:
        step = self._session.selection.followed_step
        model = self._session.selection.model
        # By id, because the model may be from before rows were added or deleted.
        if step and model and step.has_rows:
            self._is_highlighted = np.isin(self.table.row_ids, model.data.table.row_ids[step.rows])
        else:
            self._is_highlighted = None
