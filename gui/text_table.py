"""A small table that is only read, clicked and copied."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QTableView

from gui.clipboard import copy_table
from gui.widgets import scaled, set_type, tip

Index = QModelIndex | QPersistentModelIndex
Marking = Callable[[int, int], QColor | None]  # a marked cell's colour; it is bold too
_LINES_MEASURED, _PADDING = 30, 8
_ROLE, _ALIGN = Qt.ItemDataRole, Qt.AlignmentFlag


class _Texts(QAbstractTableModel):
    def __init__(self, view: "TextTable") -> None:
        super().__init__(view)
        self.lines: Sequence[Sequence[str]] = [[]]
        self.tips: Sequence[str] = ()
        self.marking: Marking = lambda row, column: None
        self.words = 1  # the columns of words, which come first
        self._view = view

    def rowCount(self, parent: Index = QModelIndex()) -> int:
        return 0 if parent.isValid() else len(self.lines) - 1

    def columnCount(self, parent: Index = QModelIndex()) -> int:
        return 0 if parent.isValid() else len(self.lines[0])

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> object:
        row, column = index.row(), index.column()
        if role == _ROLE.DisplayRole:
            return self.lines[row + 1][column]
        if role in (_ROLE.BackgroundRole, _ROLE.FontRole) and (colour := self.marking(row, column)):
            return colour if role == _ROLE.BackgroundRole else scaled(self._view.font(), bold=True)
        return self._alignment(column) if role == _ROLE.TextAlignmentRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> object:
        if orientation is not Qt.Orientation.Horizontal or section >= len(self.lines[0]):
            return None
        if role == _ROLE.ToolTipRole:
            return tip((self.tips or self.lines[0])[section])
        if role == _ROLE.TextAlignmentRole:
            return self._alignment(section)
        return self.heading(section) if role == _ROLE.DisplayRole else None

    def heading(self, column: int) -> str:
        return self.lines[0][column] + " ▾" * (column == self._view.sorted_by)

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        return (_ALIGN.AlignLeft if column < self.words else _ALIGN.AlignRight) | _ALIGN.AlignVCenter


class TextTable(QTableView):
    chosen = Signal(int, int)
    resorted = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        set_type(self, 0.92)
        self.sorted_by: int | None = None  # it is for its owner to put the lines in that order
        self._texts = _Texts(self)
        self.setModel(self._texts)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        set_type(header, 0.92)
        header.setHighlightSections(False)
        header.setMinimumSectionSize(1)
        header.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.clicked.connect(lambda index: self.chosen.emit(index.row(), index.column()))
        self.activated.connect(lambda index: self.chosen.emit(index.row(), index.column()))

    @property
    def lines(self) -> Sequence[Sequence[str]]:
        return self._texts.lines

    def let_sort(self) -> None:
        """A click on a heading chooses its column, and a second one none."""

        def choose(column: int) -> None:
            self.sorted_by = None if column == self.sorted_by else column
            self.resorted.emit()

        self.horizontalHeader().sectionClicked.connect(choose)

    def show_lines(
        self,
        lines: Sequence[Sequence[str]],
        marking: Marking | None = None,
        tips: Sequence[str] = (),
        words: int = 1,
    ) -> None:
        """The first line holds the headings."""
        texts, here = self._texts, self.currentIndex()
        was_selected, place = self.selectionModel().hasSelection(), (here.row(), here.column())
        texts.beginResetModel()
        texts.lines, texts.tips, texts.words = lines, tips, words
        texts.marking = marking or (lambda row, column: None)
        texts.endResetModel()
        self._fit_columns()
        if was_selected:
            self.setCurrentIndex(texts.index(*place))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _fit_columns(self) -> None:
        """Each gets what its first lines need, and a share of any room that is left."""
        plain, bold = self.fontMetrics(), QFontMetrics(scaled(self.font(), bold=True))
        self.verticalHeader().setDefaultSectionSize(plain.height() + 10)

        def needed(column: int) -> int:
            heading, texts = (
                self._texts.heading(column),
                [line[column] for line in self.lines[1:_LINES_MEASURED]],
            )
            widths = (
                (bold if self._texts.marking(row, column) else plain).horizontalAdvance(text)
                for row, text in enumerate(texts)
            )
            return min(max([plain.horizontalAdvance(heading) + 2, *widths]) + _PADDING, 14 * plain.height())

        widths = list(map(needed, range(len(self.lines[0]))))
        spare = min(max(self.viewport().width() - sum(widths), 0) // max(len(widths), 1), 2 * plain.height())
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width + spare)

    def copy(self) -> None:
        copy_table([text.replace("−", "-") for text in line] for line in self.lines)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)
