"""Figures for each row, which can be sorted. Choosing a line selects its row everywhere."""

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QAbstractItemView, QTableView

from engine.digits import plain
from engine.messages import _, shown
from engine.table.table import Table
from engine.working.findings import RowFigures
from gui.selection import Selection

Index = QModelIndex | QPersistentModelIndex
_ROLE, _ALIGN, _ORDER = Qt.ItemDataRole, Qt.AlignmentFlag, Qt.SortOrder


class _Figures(QAbstractTableModel):
    def __init__(self, table: Table, found: RowFigures) -> None:
        super().__init__()
        self._table, self._found, self._order = table, found, np.arange(len(found.rows))
        self.words = [_("Row"), *([table.target.name] if table.target else [])]
        self._target = table.target

    def row_at(self, line: int) -> int:
        return int(self._found.rows[self._order[line]])

    def rowCount(self, parent: Index = QModelIndex()) -> int:
        return 0 if parent.isValid() else len(self._order)

    def columnCount(self, parent: Index = QModelIndex()) -> int:
        return 0 if parent.isValid() else len(self.words) + len(self._found.figures)

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> object:
        if role != _ROLE.DisplayRole:
            return self._alignment(index.column()) if role == _ROLE.TextAlignmentRole else None
        if (place := index.column() - len(self.words)) >= 0:
            figure = self._found.figures[place]
            return (plain if figure.is_whole else shown)(figure.values.item(self._order[index.row()]))
        row = self.row_at(index.row())
        return self._target.text(row) if index.column() and self._target else self._table.row_labels([row])[0]

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> object:
        if orientation is not Qt.Orientation.Horizontal:
            return None
        if role != _ROLE.DisplayRole:
            return self._alignment(section) if role == _ROLE.TextAlignmentRole else None
        place = section - len(self.words)
        return self._found.figures[place].title.text() if place >= 0 else self.words[section]

    def sort(self, column: int, order: Qt.SortOrder = _ORDER.AscendingOrder) -> None:
        rows, place = self._found.rows, column - len(self.words)
        keys = (
            self._found.figures[place].values
            if place >= 0
            else self._target.values[rows]
            if column > 0 and self._target
            else rows
        )
        self.beginResetModel()
        self._order = np.argsort(keys if order is _ORDER.AscendingOrder else -keys, kind="stable")
        self.endResetModel()

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        return _ALIGN.AlignLeft | _ALIGN.AlignVCenter if column < len(self.words) else _ALIGN.AlignCenter


class RowList(QTableView):
    def __init__(self, selection: Selection) -> None:
        super().__init__()
        self._selection = selection
        self._figures: _Figures | None = None
        self.setAccessibleName(_("Figures for each row"))
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setSortingEnabled(True)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setResizeContentsPrecision(30)

    def show_figures(self, table: Table, found: RowFigures) -> None:
        figures = _Figures(table, found)
        self.setModel(figures)
        self._figures = figures
        self.sortByColumn(
            *((len(figures.words), _ORDER.DescendingOrder) if found.is_ranked else (0, _ORDER.AscendingOrder))
        )
        widest = self.fontMetrics().horizontalAdvance(found.figures[-1].title.text())
        self.horizontalHeader().setDefaultSectionSize(widest + 3 * self.fontMetrics().height())
        for column in range(len(figures.words)):
            self.resizeColumnToContents(column)
            self.setColumnWidth(column, self.columnWidth(column) + self.fontMetrics().height())
        self.selectionModel().selectionChanged.connect(self._choose)

    def _choose(self) -> None:
        if self._figures and (chosen := self.selectedIndexes()):
            row = self._figures.row_at(chosen[0].row())
            self._selection.choose_rows(np.array([row]))
            self._selection.explain(row)
