"""A sortable table of statistics for each row. Selecting a line selects its row in every panel."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QAbstractItemView, QTableView

from engine.data.table import Table
from engine.formatting import format_exact
from engine.messages import _, format_argument
from engine.working.diagnostics import RowStatistic, RowStatistics
from gui.state.selection import Selection

AnyModelIndex = QModelIndex | QPersistentModelIndex
_DISPLAY_ROLE = Qt.ItemDataRole.DisplayRole
_ALIGNMENT_ROLE = Qt.ItemDataRole.TextAlignmentRole
_ALIGN_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_ALIGN_CENTRE = Qt.AlignmentFlag.AlignCenter


class _RowStatisticsModel(QAbstractTableModel):
    """The columns are the row's label, its target if the table has one, and then the statistics."""

    def __init__(self, table: Table, statistics: RowStatistics) -> None:
        super().__init__()
        self._table = table
        self._target = table.target
        self._rows = statistics.rows
        self._statistics = statistics.statistics
        self._order = np.arange(len(self._rows))  # each line's index in `_rows`
        self.label_headings = [_("Row")]
        if table.target:
            self.label_headings.append(table.target.name)

    def row_at(self, line: int) -> int:
        """Return the table row that is shown on a line of the view."""
        return int(self._rows[self._order[line]])

    def rowCount(self, parent: AnyModelIndex = QModelIndex()) -> int:
        return 0 if parent.isValid() else len(self._order)

    def columnCount(self, parent: AnyModelIndex = QModelIndex()) -> int:
        return 0 if parent.isValid() else len(self.label_headings) + len(self._statistics)

    def data(self, index: AnyModelIndex, role: int = _DISPLAY_ROLE) -> object:
        if role != _DISPLAY_ROLE:
            return self._alignment(index.column()) if role == _ALIGNMENT_ROLE else None
        statistic = self._statistic_at(index.column())
        if statistic is not None:
            value = statistic.values.item(self._order[index.row()])
            return format_exact(value) if statistic.is_integer else format_argument(value)
        row = self.row_at(index.row())
        if index.column() and self._target:
            return self._target.text(row)
        return self._table.row_labels([row])[0]

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY_ROLE) -> object:
        if orientation is not Qt.Orientation.Horizontal:
            return None
        if role != _DISPLAY_ROLE:
            return self._alignment(section) if role == _ALIGNMENT_ROLE else None
        statistic = self._statistic_at(section)
        return self.label_headings[section] if statistic is None else statistic.title.text()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        keys = self._sort_keys(column)
        self.beginResetModel()
        self._order = np.argsort(keys if order is Qt.SortOrder.AscendingOrder else -keys, kind="stable")
        self.endResetModel()

    def _statistic_at(self, column: int) -> RowStatistic | None:
        """Return the statistic in a column, or None for the columns that label the row."""
        index = column - len(self.label_headings)
        return self._statistics[index] if index >= 0 else None

    def _sort_keys(self, column: int) -> NDArray[Any]:
        statistic = self._statistic_at(column)
        if statistic is not None:
            return statistic.values
        if column > 0 and self._target:
            return self._target.values[self._rows]
        return self._rows

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        return _ALIGN_LEFT if column < len(self.label_headings) else _ALIGN_CENTRE


class RowStatisticsView(QTableView):
    def __init__(self, selection: Selection) -> None:
        super().__init__()
        self._selection = selection
        self._item_model: _RowStatisticsModel | None = None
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

    def show_statistics(self, table: Table, statistics: RowStatistics) -> None:
        """Show the statistics in the order of the rows or, if they are ranked, by the first, descending."""
        item_model = _RowStatisticsModel(table, statistics)
        self.setModel(item_model)
        self._item_model = item_model
        n_label_columns = len(item_model.label_headings)
        if statistics.is_ranked:
            self.sortByColumn(n_label_columns, Qt.SortOrder.DescendingOrder)
        else:
            self.sortByColumn(0, Qt.SortOrder.AscendingOrder)
        title_width = self.fontMetrics().horizontalAdvance(statistics.statistics[-1].title.text())
        self.horizontalHeader().setDefaultSectionSize(title_width + 3 * self.fontMetrics().height())
        for column in range(n_label_columns):
            self.resizeColumnToContents(column)
            self.setColumnWidth(column, self.columnWidth(column) + self.fontMetrics().height())
        self.selectionModel().selectionChanged.connect(self._explain_selected_row)

    def _explain_selected_row(self) -> None:
        indexes = self.selectedIndexes()
        if self._item_model and indexes:
            row = self._item_model.row_at(indexes[0].row())
            self._selection.select_rows(np.array([row]))
            self._selection.explain(row)
