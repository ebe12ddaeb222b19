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
_NARROWEST_CAP, _WIDEST_HEADING = 70, 170
_SMALL_TYPE = 0.88


class _GridModel(QAbstractTableModel):
    def __init__(self, grid: Grid, decimals: int, parent: QWidget) -> None:
        super().__init__(parent)
        self._grid = grid
        self.best_font = parent.font()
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
        if role == _ROLE.ToolTipRole:
            return tip(self.text(index.row(), index.column()))
        if role == _ROLE.TextAlignmentRole:
            return self._alignments[index.column()]
        if index.row() == self._grid.best:
            if role == _ROLE.BackgroundRole:
                return theme().colour("tint")
            if role == _ROLE.FontRole:
                return self.best_font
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
        self.setVerticalScrollBarPolicy(_bar(self._scrolls))
        self.setWordWrap(not self._scrolls)
        self._fitted_to = 0

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def showEvent(self, event: QShowEvent) -> None:
        self._fit()
        if self._scrolls and self._grid.best is not None:
            self.scrollTo(
                self._model.index(self._grid.best, 0), QAbstractItemView.ScrollHint.PositionAtCenter
            )

    def _natural_widths(self, scale: float) -> list[int]:
        length, font = self._grid.length, QApplication.font()
        plain, bold = (QFontMetrics(scaled(font, scale, is_bold)) for is_bold in (False, True))
        sample = {*range(min(length, _MOST_ROWS_UNSCROLLED)), length - 1, self._grid.best or 0}

        def width(row: int, column: int) -> int:
            return (bold if row == self._grid.best else plain).horizontalAdvance(
                self._model.text(row, column)
            )

        return [
            _PADDING
            + max(min(plain.horizontalAdvance(heading), _WIDEST_HEADING), *(width(r, c) for r in sample))
            for c, heading in enumerate(self._model.headings)
        ]

    def _fit(self) -> None:
        """Spare room is shared out. Where room is short the type shrinks, then the widest columns do."""
        room = self.viewport().width()
        if room == self._fitted_to:
            return
        self._fitted_to = room
        scale = 1 if sum(self._natural_widths(1)) <= room else _SMALL_TYPE
        self.setFont(scaled(QApplication.font(), scale))
        self.horizontalHeader().setFont(self.font())
        self._model.best_font = scaled(self.font(), bold=True)
        natural = self._natural_widths(scale)
        caps = range(max(natural), _NARROWEST_CAP, -2)
        cap = next((cap for cap in caps if sum(min(width, cap) for width in natural) <= room), _NARROWEST_CAP)
        widths = [min(width, cap) for width in natural]
        spare = room - sum(widths)
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width + max(spare, 0) // len(widths))
        rows = _ROWS_WHEN_SCROLLED if self._scrolls else self._grid.length
        for row in () if self._scrolls else range(rows):
            wrapped = self.sizeHintForRow(row) if widths != natural else 0
            self.setRowHeight(row, max(wrapped, self.verticalHeader().defaultSectionSize()))
        self.setHorizontalScrollBarPolicy(_bar(spare < 0))
        bar = self.horizontalScrollBar().sizeHint().height() if spare < 0 else 0
        self.setFixedHeight(
            self.horizontalHeader().sizeHint().height() + sum(map(self.rowHeight, range(rows))) + bar
        )


def _bar(is_shown: bool) -> Qt.ScrollBarPolicy:
    return Qt.ScrollBarPolicy.ScrollBarAlwaysOn if is_shown else Qt.ScrollBarPolicy.ScrollBarAlwaysOff
