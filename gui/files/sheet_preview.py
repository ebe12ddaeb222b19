"""A sheet as it is in the file, with the part that will be read standing out."""

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QApplication, QTableView

from engine.messages import _
from engine.table.addresses import column_letters
from engine.table.reading.finding import Layout
from engine.table.reading.sheet import Sheet
from gui.look import theme
from gui.widgets import scaled

Index = QModelIndex | QPersistentModelIndex
_ROLE = Qt.ItemDataRole


class _SheetModel(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self._sheet, self._layout = Sheet({}), Layout((), np.empty(0, np.intp), {})
        self._is_record = np.empty(0, np.bool_)

    def show(self, sheet: Sheet, layout: Layout) -> None:
        self.beginResetModel()
        self._sheet, self._layout = sheet, layout
        self._is_record = np.isin(np.arange(sheet.height), layout.rows)
        self.endResetModel()

    def rowCount(self, parent: Index = QModelIndex()) -> int:
        return 0 if parent.isValid() else self._sheet.height

    def columnCount(self, parent: Index = QModelIndex()) -> int:
        return 0 if parent.isValid() else max(self._sheet.columns, default=-1) + 1

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> object:
        row, column = index.row(), index.column()
        if role == _ROLE.DisplayRole:
            return self._sheet.text(row, column)[:200]
        is_name = column in self._layout.names and row in self._layout.header_rows
        is_read = is_name or (column in self._layout.names and self._is_record[row])
        if role == _ROLE.BackgroundRole:
            return theme().colour("tint" if is_name else "paper" if is_read else "window")
        if role == _ROLE.ForegroundRole and not is_read:
            return theme().wash(theme().colour("muted"), 0.75)
        return scaled(QApplication.font(), bold=True) if role == _ROLE.FontRole and is_name else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> object:
        if role != _ROLE.DisplayRole:
            return None
        return str(section + 1) if orientation is Qt.Orientation.Vertical else column_letters(section)


class SheetPreview(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self._model = _SheetModel(self)
        self.setAccessibleName(_("Preview"))
        self.setModel(self._model)
        self.setWordWrap(False)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        self.horizontalHeader().setDefaultSectionSize(88)
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        self.setMinimumSize(640, 440)

    def show_sheet(self, sheet: Sheet, layout: Layout) -> None:
        scrolled = self.verticalScrollBar().value()
        self._model.show(sheet, layout)
        self.verticalScrollBar().setValue(scrolled)
