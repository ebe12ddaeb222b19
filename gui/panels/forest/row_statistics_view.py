"""Figures for each row, which can be sorted. Choosing a line selects its row everywhere."""

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QAbstractItemView, QTableView

from engine.data.table import Table
from engine.formatting import format_exact
from engine.messages import _, format_argument
from engine.working.diagnostics import RowStatistics
from gui.state.selection import Selection

AnyModelIndex = QModelIndex | QPersistentModelIndex
_ROLE, _ALIGN, _ORDER = Qt.ItemDataRole, Qt.AlignmentFlag, Qt.SortOrder


class _RowStatisticsModel(QAbstractTableModel):
    def __init__(self, table: Table, found: RowStatistics) -> None:
        super().__init__()
        self._table, self._found, self._order = table, found, np.arange(len(found.rows))
        self.label_headings = [_("Row"), *([table.target.name] if table.target else [])]
        self._target = table.target

    def row_at(self, line: int) -> int:
        return int(self._found.rows[self._order[line]])

    def rowCount(self, parent: AnyModelIndex = QModelIndex()) -> int:
        return 0 if parent.isValid() else len(self._order)

    def columnCount(self, parent: AnyModelIndex = QModelIndex()) -> int:
        return 0 if parent.isValid() else len(self.label_headings) + len(self._found.statistics)

    def data(self, index: AnyModelIndex, role: int = _ROLE.DisplayRole) -> object:
        if role != _ROLE.DisplayRole:
            return self._alignment(index.column()) if role == _ROLE.TextAlignmentRole else None
        if (place := index.column() - len(self.label_headings)) >= 0:
            figure = self._found.statistics[place]
            return (format_exact if figure.is_integer else format_argument)(
                figure.values.item(self._order[index.row()])
            )
        row = self.row_at(index.row())
        return self._target.text(row) if index.column() and self._target else self._table.row_labels([row])[0]

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> object:
        if orientation is not Qt.Orientation.Horizontal:
            return None
        if role != _ROLE.DisplayRole:
            return self._alignment(section) if role == _ROLE.TextAlignmentRole else None
        place = section - len(self.label_headings)
        return self._found.statistics[place].title.text() if place >= 0 else self.label_headings[section]

    def sort(self, column: int, order: Qt.SortOrder = _ORDER.AscendingOrder) -> None:
        rows, place = self._found.rows, column - len(self.label_headings)
        keys = (
            self._found.statistics[place].values
            if place >= 0
            else self._target.values[rows]
            if column > 0 and self._target
            else rows
        )
        self.beginResetModel()
        self._order = np.argsort(keys if order is _ORDER.AscendingOrder else -keys, kind="stable")
        self.endResetModel()

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        return (
            _ALIGN.AlignLeft | _ALIGN.AlignVCenter
            if column < len(self.label_headings)
            else _ALIGN.AlignCenter
        )


class RowStatisticsView(QTableView):
    def __init__(self, selection: Selection) -> None:
        super().__init__()
        self._selection = selection
        self._figures: _RowStatisticsModel | None = None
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

    def show_statistics(self, table: Table, found: RowStatistics) -> None:
        figures = _RowStatisticsModel(table, found)
        self.setModel(figures)
        self._figures = figures
        self.sortByColumn(
            *(
                (len(figures.label_headings), _ORDER.DescendingOrder)
                if found.is_ranked
                else (0, _ORDER.AscendingOrder)
            )
        )
        widest = self.fontMetrics().horizontalAdvance(found.statistics[-1].title.text())
        self.horizontalHeader().setDefaultSectionSize(widest + 3 * self.fontMetrics().height())
        for column in range(len(figures.label_headings)):
            self.resizeColumnToContents(column)
            self.setColumnWidth(column, self.columnWidth(column) + self.fontMetrics().height())
        self.selectionModel().selectionChanged.connect(self._choose)

    def _choose(self) -> None:
        if self._figures and (chosen := self.selectedIndexes()):
            row = self._figures.row_at(chosen[0].row())
            self._selection.select_rows(np.array([row]))
            self._selection.explain(row)
