"""A sheet as it is in the file, with the part that will be read standing out."""

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtWidgets import QApplication, QTableView

from engine.data.addresses import column_letters
from engine.io.sheet import RawSheet
from engine.io.table_detection import TableLayout
from engine.messages import _
from gui.theme.appearance import current_theme
from gui.widgets.factories import scaled_font

AnyModelIndex = QModelIndex | QPersistentModelIndex
_ROLE = Qt.ItemDataRole


class _SheetPreviewModel(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self._sheet = RawSheet({})
        self._layout = TableLayout((), np.empty(0, np.intp), {})
        self._is_data_row = np.empty(0, np.bool_)

    def set_sheet(self, sheet: RawSheet, layout: TableLayout) -> None:
        self.beginResetModel()
        self._sheet = sheet
        self._layout = layout
        self._is_data_row = np.isin(np.arange(sheet.height), layout.rows)
        self.endResetModel()

    def rowCount(self, parent: AnyModelIndex = QModelIndex()) -> int:
        return 0 if parent.isValid() else self._sheet.height

    def columnCount(self, parent: AnyModelIndex = QModelIndex()) -> int:
        return 0 if parent.isValid() else max(self._sheet.columns, default=-1) + 1

    def data(self, index: AnyModelIndex, role: int = _ROLE.DisplayRole) -> object:
        row, column = index.row(), index.column()
        if role == _ROLE.DisplayRole:
            return self._sheet.text(row, column)[:200]
        is_header = column in self._layout.names and row in self._layout.header_rows
        is_read = is_header or (column in self._layout.names and self._is_data_row[row])
        if role == _ROLE.BackgroundRole:
            if is_header:
                return current_theme().colour("tint")
            return current_theme().colour("paper" if is_read else "window")
        if role == _ROLE.ForegroundRole and not is_read:
            return current_theme().blend_with_background(current_theme().colour("muted"), 0.75)
        if role == _ROLE.FontRole and is_header:
            return scaled_font(QApplication.font(), bold=True)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> object:
        if role != _ROLE.DisplayRole:
            return None
        return str(section + 1) if orientation is Qt.Orientation.Vertical else column_letters(section)


class SheetPreview(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self._model = _SheetPreviewModel(self)
        self.setAccessibleName(_("Preview"))
        self.setModel(self._model)
        self.setWordWrap(False)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        self.horizontalHeader().setDefaultSectionSize(88)
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)

    def sizeHint(self) -> QSize:
        return QSize(640, 440)

    def show_sheet(self, sheet: RawSheet, layout: TableLayout) -> None:
        scroll_position = self.verticalScrollBar().value()
        self._model.set_sheet(sheet, layout)
        self.verticalScrollBar().setValue(scroll_position)
