"""A small table that is only read, clicked and copied."""

from collections.abc import Callable, Container, Sequence
from typing import NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QTableView

from gui.widgets.clipboard import copy_table
from gui.widgets.factories import plain_tooltip, scaled_font, set_relative_font

AnyModelIndex = QModelIndex | QPersistentModelIndex
CellHighlighter = Callable[[int, int], QColor | None]  # gives a highlighted cell's colour
_ROWS_MEASURED = 30
_PADDING = 8
_ROW_PADDING = 10
_MIN_ROW_PADDING = 3
_MIN_SHARE_IN_VIEW = 0.7
_ROWS_WANTED_IN_VIEW = 10
_ROLE = Qt.ItemDataRole
_ALIGN = Qt.AlignmentFlag


class SortOrder(NamedTuple):
    column: int
    is_reversed: bool = False  # against the column's natural order, which has the best or the first on top


class _TextTableModel(QAbstractTableModel):
    def __init__(self, view: "TextTable") -> None:
        super().__init__(view)
        self.rows: Sequence[Sequence[str]] = [[]]
        self.header_tooltips: Sequence[str] = ()
        self.highlighter: CellHighlighter = lambda row, column: None
        self.text_columns: Container[int] = ()
        self.wraps_headings = False
        self._view = view

    def rowCount(self, parent: AnyModelIndex = QModelIndex()) -> int:
        return 0 if parent.isValid() else len(self.rows) - 1

    def columnCount(self, parent: AnyModelIndex = QModelIndex()) -> int:
        return 0 if parent.isValid() else len(self.rows[0])

    def data(self, index: AnyModelIndex, role: int = _ROLE.DisplayRole) -> object:
        row, column = index.row(), index.column()
        if role == _ROLE.DisplayRole:
            return self.rows[row + 1][column]
        if role in (_ROLE.BackgroundRole, _ROLE.FontRole) and (colour := self.highlighter(row, column)):
            return colour if role == _ROLE.BackgroundRole else scaled_font(self._view.font(), bold=True)
        return self._alignment(column) if role == _ROLE.TextAlignmentRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> object:
        if orientation is not Qt.Orientation.Horizontal or section >= len(self.rows[0]):
            return None
        if role == _ROLE.ToolTipRole:
            return plain_tooltip((self.header_tooltips or self.rows[0])[section])
        if role == _ROLE.TextAlignmentRole:
            return self._alignment(section)
        return self.heading(section) if role == _ROLE.DisplayRole else None

    def heading(self, column: int) -> str:
        text = self.rows[0][column]
        if self.wraps_headings:
            text = "\n".join(text.split(" ", 1))
        order = self._view.sort_order
        if order is None or order.column != column:
            return text
        return f"{text} ▴" if order.is_reversed else f"{text} ▾"

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        horizontal = _ALIGN.AlignLeft if column in self.text_columns else _ALIGN.AlignRight
        return horizontal | _ALIGN.AlignVCenter


class TextTable(QTableView):
    cell_activated = Signal(int, int)
    sort_changed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        set_relative_font(self, 0.92)
        self.sort_order: SortOrder | None = None  # the table's owner does the sorting
        self._is_sortable = False
        self._has_fitted_height = False
        self._model = _TextTableModel(self)
        self.setModel(self._model)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        header = self.horizontalHeader()
        set_relative_font(header, 0.92)
        header.setHighlightSections(False)
        header.setMinimumSectionSize(1)
        header.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.clicked.connect(lambda index: self.cell_activated.emit(index.row(), index.column()))
        self.activated.connect(lambda index: self.cell_activated.emit(index.row(), index.column()))

    @property
    def rows(self) -> Sequence[Sequence[str]]:
        """The texts of all rows, with the headings first."""
        return self._model.rows

    def enable_sorting(self) -> None:
        """Let a click on a heading, or the space bar in its column, sort, then reverse, then unsort."""
        self._is_sortable = True
        self.setTabKeyNavigation(False)
        self.horizontalHeader().sectionClicked.connect(self._cycle_sort_order)

    def _cycle_sort_order(self, column: int) -> None:
        if self.sort_order is None or self.sort_order.column != column:
            self.sort_order = SortOrder(column)
        else:
            self.sort_order = None if self.sort_order.is_reversed else SortOrder(column, is_reversed=True)
        self.sort_changed.emit()

    def fit_height(self) -> None:
        """Keep the table exactly as high as its rows. If it is too narrow, its headings take two lines."""
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideNone)  # it would join the lines
        self._has_fitted_height = True
        self._fit_columns()

    def set_rows(
        self,
        rows: Sequence[Sequence[str]],
        highlighter: CellHighlighter | None = None,
        header_tooltips: Sequence[str] = (),
        text_columns: Container[int] = (0,),
    ) -> None:
        """Replace the contents, and keep the selected position. The first row holds the headings.

        A cell for which `highlighter` gives a colour is also bold. The `text_columns` are aligned left,
        and the others right.
        """
        model = self._model
        current = self.currentIndex()
        position = (current.row(), current.column())
        was_selected = self.selectionModel().hasSelection()
        model.beginResetModel()
        model.rows = rows
        model.header_tooltips = header_tooltips
        model.text_columns = text_columns
        model.highlighter = highlighter or (lambda row, column: None)
        model.endResetModel()
        self._fit_columns()
        if was_selected or (self.hasFocus() and current.isValid()):
            self.setCurrentIndex(model.index(*position))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _choose_row_height(self) -> int:
        """Close the rows up if that shows all or most of them, or if few of a long list would be seen."""
        line_height = self.fontMetrics().height()
        room = self.viewport().height()
        height_for_all = room // max(len(self.rows) - 1, 1)
        if height_for_all >= _MIN_SHARE_IN_VIEW * line_height:
            height = max(height_for_all, line_height)
        else:
            height = max(room // _ROWS_WANTED_IN_VIEW, line_height + _MIN_ROW_PADDING)
        return min(height, line_height + _ROW_PADDING)

    def _fit_columns(self) -> None:
        """Give each column the width that its first rows need, and a share of any that is left."""
        plain = self.fontMetrics()
        bold = QFontMetrics(scaled_font(self.font(), bold=True))
        self.verticalHeader().setDefaultSectionSize(self._choose_row_height())

        def needed_width(column: int) -> int:
            heading = max(map(plain.horizontalAdvance, self._model.heading(column).split("\n")))
            texts = [cells[column] for cells in self.rows[1:_ROWS_MEASURED]]
            widths = (
                (bold if self._model.highlighter(row, column) else plain).horizontalAdvance(text)
                for row, text in enumerate(texts)
            )
            return min(max([heading + 2, *widths]) + _PADDING, 22 * plain.height())

        columns = range(len(self.rows[0]))
        self._model.wraps_headings = False
        widths = list(map(needed_width, columns))
        if self._has_fitted_height:
            self._model.wraps_headings = sum(widths) > self.viewport().width()
            widths = list(map(needed_width, columns))
            self._fix_height(is_too_wide=sum(widths) > self.viewport().width())
        spare = max(self.viewport().width() - sum(widths), 0)
        extra = min(spare // max(len(widths), 1), 2 * plain.height())
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width + extra)

    def _fix_height(self, is_too_wide: bool) -> None:
        header = self.horizontalHeader()
        if self.rows[0]:  # so that the header is measured again
            header.headerDataChanged(Qt.Orientation.Horizontal, 0, len(self.rows[0]) - 1)
        rows_height = (len(self.rows) - 1) * (self.fontMetrics().height() + _ROW_PADDING)
        bar_height = self.horizontalScrollBar().sizeHint().height() if is_too_wide else 0
        self.setFixedHeight(header.sizeHint().height() + rows_height + bar_height + 2 * self.frameWidth())

    def copy(self) -> None:
        copy_table([text.replace("−", "-") for text in cells] for cells in self.rows)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif self._is_sortable and event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self._cycle_sort_order(self.currentIndex().column())
        else:
            super().keyPressEvent(event)
