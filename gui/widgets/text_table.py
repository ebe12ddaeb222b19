"""A small table that is only read, clicked and copied."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QTableView

from gui.widgets.clipboard import copy_table
from gui.widgets.factories import plain_tooltip, scaled_font, set_relative_font

AnyModelIndex = QModelIndex | QPersistentModelIndex
CellHighlighter = Callable[[int, int], QColor | None]  # a marked cell's colour; it is bold too
_LINES_MEASURED, _PADDING = 30, 8
_ROLE, _ALIGN = Qt.ItemDataRole, Qt.AlignmentFlag


class _TextTableModel(QAbstractTableModel):
    def __init__(self, view: "TextTable") -> None:
        super().__init__(view)
        self.rows: Sequence[Sequence[str]] = [[]]
        self.header_tooltips: Sequence[str] = ()
        self.highlighter: CellHighlighter = lambda row, column: None
        self.text_column_count = 1  # the columns of words, which come first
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
        return self.rows[0][column] + " ▾" * (column == self._view.sort_column)

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        return (
            _ALIGN.AlignLeft if column < self.text_column_count else _ALIGN.AlignRight
        ) | _ALIGN.AlignVCenter


class TextTable(QTableView):
    cell_activated = Signal(int, int)
    sort_changed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        set_relative_font(self, 0.92)
        self.sort_column: int | None = None  # it is for its owner to put the lines in that order
        self._texts = _TextTableModel(self)
        self.setModel(self._texts)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        set_relative_font(header, 0.92)
        header.setHighlightSections(False)
        header.setMinimumSectionSize(1)
        header.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.clicked.connect(lambda index: self.cell_activated.emit(index.row(), index.column()))
        self.activated.connect(lambda index: self.cell_activated.emit(index.row(), index.column()))

    @property
    def rows(self) -> Sequence[Sequence[str]]:
        return self._texts.rows

    def enable_sorting(self) -> None:
        """A click on a heading chooses its column, and a second one none."""

        def choose(column: int) -> None:
            self.sort_column = None if column == self.sort_column else column
            self.sort_changed.emit()

        self.horizontalHeader().sectionClicked.connect(choose)

    def set_rows(
        self,
        lines: Sequence[Sequence[str]],
        marking: CellHighlighter | None = None,
        tips: Sequence[str] = (),
        words: int = 1,
    ) -> None:
        """The first line holds the headings."""
        texts, here = self._texts, self.currentIndex()
        was_selected, place = self.selectionModel().hasSelection(), (here.row(), here.column())
        texts.beginResetModel()
        texts.rows, texts.header_tooltips, texts.text_column_count = lines, tips, words
        texts.highlighter = marking or (lambda row, column: None)
        texts.endResetModel()
        self._fit_columns()
        if was_selected:
            self.setCurrentIndex(texts.index(*place))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _fit_columns(self) -> None:
        """Each gets what its first lines need, and a share of any room that is left."""
        plain, bold = self.fontMetrics(), QFontMetrics(scaled_font(self.font(), bold=True))
        self.verticalHeader().setDefaultSectionSize(plain.height() + 10)

        def needed(column: int) -> int:
            heading, texts = (
                self._texts.heading(column),
                [line[column] for line in self.rows[1:_LINES_MEASURED]],
            )
            widths = (
                (bold if self._texts.highlighter(row, column) else plain).horizontalAdvance(text)
                for row, text in enumerate(texts)
            )
            return min(max([plain.horizontalAdvance(heading) + 2, *widths]) + _PADDING, 14 * plain.height())

        widths = list(map(needed, range(len(self.rows[0]))))
        spare = min(max(self.viewport().width() - sum(widths), 0) // max(len(widths), 1), 2 * plain.height())
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width + spare)

    def copy(self) -> None:
        copy_table([text.replace("−", "-") for text in line] for line in self.rows)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)
