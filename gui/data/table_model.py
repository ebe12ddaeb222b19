"""The document's table, as Qt's views want it."""

from typing import ClassVar

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor

from engine.arrays import Flags
from engine.messages import _
from engine.table.column import Column, Role
from engine.table.edits import with_texts
from engine.table.table import Table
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


class TableModel(QAbstractTableModel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.table = Table((), np.empty(0, np.intp))
        self.marked: Flags | None = None  # the rows that the step on show is about
        session.document.opened.connect(self._start_afresh)
        session.document.changed.connect(self._catch_up)
        session.selection.step_changed.connect(self._mark)
        session.selection.model_changed.connect(self._mark)

    def rowCount(self, parent: Index = QModelIndex()) -> int:
        return 0 if parent.isValid() else len(self.table)

    def columnCount(self, parent: Index = QModelIndex()) -> int:
        return 0 if parent.isValid() else len(self.table.columns)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE if index.isValid() else Qt.ItemFlag.NoItemFlags

    def data(self, index: Index, role: int = _DISPLAY) -> object:
        answer = self._ANSWERS.get(role)
        return (
            answer(self, self.table.columns[index.column()], index.row())
            if answer and index.isValid()
            else None
        )

    def setData(self, index: Index, value: object, role: int = _EDIT) -> bool:
        column, row = self.table.columns[index.column()], index.row()
        if role != _EDIT or value == self._text(column, row):
            return False
        description = _("Edit “{name}” in row {row}", name=column.name, row=str(row + 1))
        self._session.document.edit_table(
            description, with_texts(self.table, {index.column(): (np.array([row]), [str(value)])})
        )
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> object:
        if orientation is Qt.Orientation.Vertical:
            return str(section + 1) if role == _DISPLAY else _RIGHT if role == _ALIGNMENT else None
        if section >= len(self.table.columns):
            return None
        name = self.table.columns[section].name
        return name if role == _DISPLAY else tip(name) if role == _TIP else None

    def _text(self, column: Column, row: int) -> str:
        return column.text(row) or column.cells.text(row)

    def _alignment(self, column: Column, row: int) -> object:
        return _RIGHT if column.kind.is_ordered else None

    def _ink(self, column: Column, row: int) -> QColor | None:
        if self.marked is not None and not self.marked[row]:
            return theme().wash(theme().colour("muted"), 0.6)
        if column.unread[row]:
            return theme().colour("alarm_ink")
        return theme().colour("muted") if column.role in (Role.IGNORED, Role.LABEL) else None

    def _background(self, column: Column, row: int) -> QColor | None:
        if column.unread[row]:
            return theme().colour("alarm")
        if self.marked is not None and not self.marked[row]:
            return None
        if column.role is Role.TARGET and not column.kind.is_ordered and column.values[row] >= 0:
            return theme().wash(class_colour(column.values[row]), 0.28)
        return None if self.marked is None else theme().colour("tint")

    def _tip(self, column: Column, row: int) -> str | None:
        written = column.cells.text(row)
        if column.unread[row]:
            return tip(_("“{text}” is treated as missing.", text=written))
        return tip(_("Written as “{text}”.", text=written)) if written != column.text(row) else None

    _ANSWERS: ClassVar = {
        _DISPLAY: _text,
        _EDIT: _text,
        _ALIGNMENT: _alignment,
        _INK: _ink,
        _BACKGROUND: _background,
        _TIP: _tip,
    }

    def _start_afresh(self) -> None:
        self.beginResetModel()
        self.table, self.marked = self._session.document.table, None
        self.endResetModel()

    def _catch_up(self) -> None:
        if self._session.document.table is not self.table:
            self.table = self._session.document.table
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, self.columnCount() - 1)
            self._repaint()

    def _mark(self) -> None:
        step, self.marked = self._session.selection.followed_step, None
        if step is not None:
            self.marked = np.zeros(len(self.table), np.bool_)
            self.marked[step.rows] = True
        self._repaint()

    def _repaint(self) -> None:
        if self.rowCount() and self.columnCount():
            self.dataChanged.emit(
                self.index(0, 0), self.index(self.rowCount() - 1, self.columnCount() - 1), [_INK]
            )
