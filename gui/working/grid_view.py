"""A table in the working. However long it is, only the rows on view are worked out."""

from functools import lru_cache, partial

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QFontMetrics, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QApplication, QHeaderView, QTableView, QWidget

from engine.working.as_text import BEST_MARK
from engine.working.step import Grid
from gui.look import theme
from gui.widgets import scaled, tip

Index = QModelIndex | QPersistentModelIndex
_ROLE = Qt.ItemDataRole
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_MOST_ROWS_UNSCROLLED, _ROWS_WHEN_SCROLLED, _MOST_ROWS_WRAPPED = 14, 9, 40
_PADDING = 10
_NARROWEST_FIRST_COLUMN, _WIDEST_COLUMN = 70, 170


class _GridModel(QAbstractTableModel):
    def __init__(self, grid: Grid, decimals: int, parent: QWidget) -> None:
        super().__init__(parent)
        self._grid = grid
        self.headings = grid.heading_texts(decimals)
        self._texts = lru_cache(maxsize=256)(partial(grid.row_texts, decimals=decimals))
        self._alignments = [_RIGHT if is_figure else _LEFT for is_figure in grid.figure_columns()]

    def rowCount(self, parent: Index = QModelIndex()) -> int:
        return 0 if parent.isValid() else self._grid.length

    def columnCount(self, parent: Index = QModelIndex()) -> int:
        return 0 if parent.isValid() else len(self.headings)

    def text(self, row: int, column: int) -> str:
        text = self._texts(row)[column]
        return f"{BEST_MARK} {text}" if row == self._grid.best and column == 0 else text

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> object:
        if role == _ROLE.DisplayRole:
            return self.text(index.row(), index.column())
        if role == _ROLE.TextAlignmentRole:
            return self._alignments[index.column()]
        if index.row() == self._grid.best:
            if role == _ROLE.BackgroundRole:
                return theme().colour("tint")
            if role == _ROLE.FontRole:
                return scaled(QApplication.font(), bold=True)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> object:
        if orientation is not Qt.Orientation.Horizontal:
            return None
        if role == _ROLE.TextAlignmentRole:
            return self._alignments[section]
        if role == _ROLE.ToolTipRole:
            return tip(self.headings[section])
        return self.headings[section] if role == _ROLE.DisplayRole else None


class GridView(QTableView):
    def __init__(self, grid: Grid, decimals: int) -> None:
        super().__init__()
        self._grid = grid
        self._model = _GridModel(grid, decimals, self)
        self.setModel(self._model)
        self.setShowGrid(False)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        self._scrolls = grid.length > (_MOST_ROWS_WRAPPED if grid.best is None else _MOST_ROWS_UNSCROLLED)
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(
            policy.ScrollBarAlwaysOn if self._scrolls else policy.ScrollBarAlwaysOff
        )
        self.setWordWrap(not self._scrolls)
        self._widths = self._natural_widths()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def showEvent(self, event: QShowEvent) -> None:
        self._fit()
        if self._scrolls and self._grid.best is not None:
            self.scrollTo(
                self._model.index(self._grid.best, 0), QAbstractItemView.ScrollHint.PositionAtCenter
            )

    def _natural_widths(self) -> list[int]:
        length, metrics = self._grid.length, QFontMetrics(scaled(self.font(), bold=True))
        sample = {*range(min(length, _MOST_ROWS_UNSCROLLED)), length - 1, self._grid.best or 0}
        return [
            _PADDING
            + max(
                min(self.fontMetrics().horizontalAdvance(heading), _WIDEST_COLUMN),
                *(metrics.horizontalAdvance(self._model.text(row, column)) for row in sample),
            )
            for column, heading in enumerate(self._model.headings)
        ]

    def _fit(self) -> None:
        """Spare room is shared out; missing room comes out of the first column, which then wraps."""
        first, *others = self._widths
        spare = self.viewport().width() - sum(self._widths)
        if spare >= 0:
            widths = [width + spare // len(self._widths) for width in self._widths]
        else:
            widths = [max(first + spare, min(first, _NARROWEST_FIRST_COLUMN)), *others]
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)
        rows = _ROWS_WHEN_SCROLLED if self._scrolls else self._grid.length
        if not self._scrolls:
            for row in range(rows):
                self.setRowHeight(
                    row,
                    max(self.sizeHintForRow(row) * (spare < 0), self.verticalHeader().defaultSectionSize()),
                )
        bar = self.horizontalScrollBar().sizeHint().height() if sum(widths) > self.viewport().width() else 0
        self.setFixedHeight(
            self.horizontalHeader().sizeHint().height() + sum(map(self.rowHeight, range(rows))) + bar
        )
