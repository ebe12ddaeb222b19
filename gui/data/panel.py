import numpy as np
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QWidget

from engine.arrays import Ints
from engine.messages import _
from engine.table.column import Kind, Role
from gui.data.commands import Commands
from gui.data.find_bar import FindBar
from gui.data.grid import Grid
from gui.data.menus import TableMenus
from gui.data.table_model import TableModel
from gui.session import Session
from gui.widgets import STRETCH, label, link, row, stack_in

_SPARE_WIDTH = 100


class DataPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._document, self._selection = session.document, session.selection
        self._cells = TableModel(session)
        self.grid = grid = Grid(self._cells)
        commands = Commands(session, grid)
        self.menus, self.find_bar = TableMenus(session, grid, commands), FindBar(grid, commands)
        self._arrangement = label(look="muted")
        self._arrangement_bar = row(
            self._arrangement,
            STRETCH,
            link(_("Clear sort and filter"), self.menus.show_plainly),
            look="bar",
            margins=(8, 0),
        )
        self._arrangement_bar.hide()
        stack_in(self, self.find_bar, self._arrangement_bar, grid, grows=grid)
        self._widths: dict[tuple[int, str], int] = {}  # by each column's id and name
        self._placed: list[tuple[int, str]] = []
        self._roles: dict[int, tuple[Role, Kind]] = {}  # a longer word for either needs a wider header

        self._cells.lines_changed.connect(self._share_chosen_rows)
        grid.delegate.typed.connect(commands.type_in)
        grid.delegate.typed_for_all.connect(commands.type_in_all)
        grid.header.block_pasted.connect(commands.paste)
        grid.header.renamed.connect(commands.rename)
        grid.selectionModel().selectionChanged.connect(self._share_chosen_rows)
        self._document.opened.connect(self._start_afresh)
        self._document.changed.connect(self._catch_up)
        self._document.typing_must_end.connect(grid.end_typing)
        self._selection.rows_changed.connect(self._show_chosen_rows)
        self._selection.step_changed.connect(self._scroll_to_marked)
        session.cells_wanted.connect(self._show_cells)
        self.folds = QAction(_("Show each row’s fold"), self, checkable=True)
        self.folds.toggled.connect(self._cells.parts.show_folds)
        session.folds_wanted.connect(lambda: self.folds.setChecked(True))

    def _start_afresh(self) -> None:
        self._widths, self._placed = {}, []
        self.grid.reset()
        self.grid.scrollToTop()
        self.grid.horizontalScrollBar().setValue(0)

    def _catch_up(self) -> None:
        table, view = self._cells.table, self._cells.row_view
        if (keys := [(column.id, column.name) for column in table.columns]) != self._placed or not keys:
            self._widths |= {
                key: self.grid.columnWidth(place)
                for place, key in enumerate(self._placed)
                if place < self._cells.columnCount()
            }
            self._placed = keys
            for place, (key, column) in enumerate(zip(keys, table.columns, strict=True)):
                least = _SPARE_WIDTH * column.is_typed_in
                self.grid.setColumnWidth(
                    place, self._widths.get(key) or max(self.grid.header.natural_width(column), least)
                )
            for place in range(len(keys), self._cells.columnCount()):
                self.grid.setColumnWidth(place, _SPARE_WIDTH)
        for place, column in enumerate(table.columns):
            if self._roles.get(column.id, (column.role, column.kind)) != (column.role, column.kind):
                self.grid.setColumnWidth(
                    place, max(self.grid.columnWidth(place), self.grid.header.natural_width(column))
                )
        self._roles = {column.id: (column.role, column.kind) for column in table.columns}
        shown = _(
            "Rows on show: {shown} of {rows}. Models still use all rows.",
            shown=len(self._cells.rows),
            rows=len(table),
        )
        self._arrangement.setText(shown)
        self._arrangement_bar.setVisible(not view.is_plain)

    def _chosen_rows(self) -> Ints:
        return np.sort(self._cells.rows[self.grid.chosen_lines()])

    def _share_chosen_rows(self) -> None:
        self._selection.choose_rows(self._chosen_rows())

    def _show_chosen_rows(self) -> None:
        if not np.array_equal(self._selection.rows, self._chosen_rows()):
            if len(lines := self._cells.lines_of(self._selection.rows)):
                self.grid.select(lines, range(len(self._cells.table.columns)))
            else:
                self.grid.clearSelection()

    def _show_cells(self, name: str, rows: Ints) -> None:
        if len(self._cells.lines_of(rows)) < len(rows):
            self.menus.show_plainly()
        place = self._cells.table.names.index(name)
        self.grid.select(self._cells.lines_of(rows), range(place, place + 1))
        self.grid.setFocus()

    def _scroll_to_marked(self) -> None:
        step = self._selection.followed_step
        is_in_use = (focus := QApplication.focusWidget()) is not None and self.isAncestorOf(focus)
        if step is not None and not is_in_use and len(lines := self._cells.lines_of(step.rows)):
            self.grid.verticalScrollBar().setValue(int(lines[0]))
