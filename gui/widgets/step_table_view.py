"""A table in the working. However long it is, only the rows on view are worked out."""

from functools import lru_cache, partial

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QFontMetrics, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QApplication, QHeaderView, QTableView, QWidget

from engine.messages import ItemList
from engine.working.expr import Result
from engine.working.render.text import BEST_MARKER
from engine.working.step import StepTable
from gui.theme.appearance import current_theme
from gui.widgets.factories import plain_tooltip, scaled_font

AnyModelIndex = QModelIndex | QPersistentModelIndex
_ROLE = Qt.ItemDataRole
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_CENTRE = Qt.AlignmentFlag.AlignCenter
_MOST_ROWS_UNSCROLLED, _ROWS_WHEN_SCROLLED, _MOST_ROWS_WRAPPED = 14, 9, 40
_PADDING = 10
_NARROWEST_CAP, _WIDEST_WHOLE_HEADING, _WIDEST_HEADING = 70, 85, 170
_SMALL_TYPE = 0.88


class _StepTableModel(QAbstractTableModel):
    def __init__(self, grid: StepTable, decimals: int, parent: QWidget) -> None:
        super().__init__(parent)
        self._grid = grid
        self.best_row_font, self.is_compact = parent.font(), False
        self.headings = grid.heading_texts(decimals)
        self._texts = lru_cache(maxsize=256)(partial(grid.row_texts, decimals=decimals))
        are_figures = grid.numeric_columns()
        self._alignments = [_RIGHT if is_figure else _LEFT for is_figure in are_figures]
        for column in range(len(are_figures) - 1):  # or they would crowd the words that follow
            if (
                are_figures[column]
                and not are_figures[column + 1]
                and not any(each.classes for each in grid.headings)
            ):
                self._alignments[column] = _CENTRE

    def rowCount(self, parent: AnyModelIndex = QModelIndex()) -> int:
        return 0 if parent.isValid() else self._grid.length

    def columnCount(self, parent: AnyModelIndex = QModelIndex()) -> int:
        return 0 if parent.isValid() else len(self.headings)

    def text(self, row: int, column: int) -> str:
        text = self._texts(row)[column]
        if self.is_compact and self._alignments[column] == _RIGHT:
            text = text.replace(" : ", ":\u200b")
        return f"{BEST_MARKER} {text}" if row == self._grid.best_row and column == 0 else text

    def data(self, index: AnyModelIndex, role: int = _ROLE.DisplayRole) -> object:
        if role == _ROLE.DisplayRole:
            return self.text(index.row(), index.column())
        if role == _ROLE.ToolTipRole:
            return plain_tooltip(self.text(index.row(), index.column()))
        if role == _ROLE.TextAlignmentRole:
            return self._alignments[index.column()]
        if index.row() == self._grid.best_row:
            if role == _ROLE.BackgroundRole:
                return current_theme().colour("tint")
            if role == _ROLE.FontRole:
                return self.best_row_font
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> object:
        if orientation is not Qt.Orientation.Horizontal:
            return None
        if role == _ROLE.TextAlignmentRole:
            return self._alignments[section]
        if role == _ROLE.ToolTipRole:
            return plain_tooltip(self.headings[section])
        return self.headings[section] if role == _ROLE.DisplayRole else None


class StepTableView(QTableView):
    def __init__(self, grid: StepTable, decimals: int) -> None:
        super().__init__()
        self._grid = grid
        self._model = _StepTableModel(grid, decimals, self)
        self.setModel(self._model)
        self.setShowGrid(False)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        self._scrolls = grid.length > (_MOST_ROWS_WRAPPED if grid.best_row is None else _MOST_ROWS_UNSCROLLED)
        self.setVerticalScrollBarPolicy(_bar(self._scrolls))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if self._scrolls else Qt.FocusPolicy.NoFocus)
        self.setTabKeyNavigation(False)
        self.setAccessibleName(ItemList(self._model.headings).text())
        self._fitted_to = 0

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def showEvent(self, event: QShowEvent) -> None:
        self._fit()
        if self._scrolls and self._grid.best_row is not None:
            self.scrollTo(
                self._model.index(self._grid.best_row, 0), QAbstractItemView.ScrollHint.PositionAtCenter
            )

    @property
    def _sample(self) -> set[int]:
        length = self._grid.length
        return {*range(min(length, _MOST_ROWS_UNSCROLLED)), length - 1, self._grid.best_row or 0}

    def _set_type(self, is_tight: bool) -> list[int]:
        """Returns the width that each column then wants."""
        self.setFont(scaled_font(QApplication.font(), _SMALL_TYPE if is_tight else 1))
        self.horizontalHeader().setFont(self.font())
        self._model.best_row_font, self._model.is_compact = scaled_font(self.font(), bold=True), is_tight

        def width(row: int, column: int) -> int:
            font = self._model.best_row_font if row == self._grid.best_row else self.font()
            return QFontMetrics(font).horizontalAdvance(self._model.text(row, column)) + _PADDING

        headings = enumerate(self._heading_widths(_WIDEST_HEADING))
        return [max(heading, *(width(row, column) for row in self._sample)) for column, heading in headings]

    def _heading_widths(self, most: int) -> list[int]:
        return [
            min(self.fontMetrics().horizontalAdvance(h) + _PADDING + 2, most) for h in self._model.headings
        ]

    def _fit(self) -> None:
        """Spare room is shared out. Where room is short the type shrinks, then the widest columns wrap."""
        room = self.viewport().width()
        if room == self._fitted_to:
            return
        self._fitted_to = room
        natural = self._set_type(is_tight=False)
        if sum(natural) > room:
            natural = self._set_type(is_tight=True)
        is_single_figure = (isinstance(cell, Result) for cell in self._grid.visible_cells(0))
        floors = zip(self._heading_widths(_WIDEST_WHOLE_HEADING), natural, is_single_figure, strict=True)
        least = [whole if never_cut else heading for heading, whole, never_cut in floors]
        for cap in [*range(max(natural), _NARROWEST_CAP, -2), _NARROWEST_CAP]:
            widths = [max(min(width, cap), floor) for width, floor in zip(natural, least, strict=True)]
            if (spare := room - sum(widths)) >= 0:
                break
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width + max(spare, 0) // len(widths))
        self.setHorizontalScrollBarPolicy(_bar(spare < 0))
        bar = self.horizontalScrollBar().sizeHint().height() if spare < 0 else 0
        self.setFixedHeight(
            self.horizontalHeader().sizeHint().height() + self._fit_rows(widths != natural) + bar
        )

    def _fit_rows(self, wraps: bool) -> int:
        """Returns the height of those on show."""
        line = self.fontMetrics().height() + 5
        rows = self._sample if self._scrolls else range(self._grid.length)
        heights = [max(line, self.sizeHintForRow(row) + 4) if wraps else line for row in rows]
        self.setAlternatingRowColors(max(heights) > 1.5 * line)
        if self._scrolls:
            self.verticalHeader().setDefaultSectionSize(max(heights))
            return max(heights) * max(3, _ROWS_WHEN_SCROLLED * line // max(heights))
        for row, height in enumerate(heights):
            self.setRowHeight(row, height)
        return sum(heights)


def _bar(is_shown: bool) -> Qt.ScrollBarPolicy:
    return Qt.ScrollBarPolicy.ScrollBarAlwaysOn if is_shown else Qt.ScrollBarPolicy.ScrollBarAlwaysOff
