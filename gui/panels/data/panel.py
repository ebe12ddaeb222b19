import numpy as np
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QWidget

from engine.arrays import IntArray
from engine.data.column import ColumnKind, ColumnRole
from engine.messages import _
from gui.panels.data.commands import TableCommands
from gui.panels.data.find_bar import FindBar
from gui.panels.data.menus import TableMenus
from gui.panels.data.table_model import DataTableModel
from gui.panels.data.table_view import DataTableView
from gui.state.session import Session
from gui.widgets.factories import STRETCH, hbox, make_label, make_link_button, set_vbox_layout

_SPARE_WIDTH = 100


class DataPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._document, self._selection = session.document, session.selection
        self._cells = DataTableModel(session)
        self.table_view = grid = DataTableView(self._cells)
        commands = TableCommands(session, grid)
        self.menus, self.find_bar = TableMenus(session, grid, commands), FindBar(grid, commands)
        self._arrangement = make_label(look="muted")
        self._arrangement_bar = hbox(
            self._arrangement,
            STRETCH,
            make_link_button(_("Clear sort and filter"), self.menus.clear_sort_filter),
            look="bar",
            margins=(8, 0),
        )
        self._arrangement_bar.hide()
        set_vbox_layout(self, self.find_bar, self._arrangement_bar, grid, grows=grid)
        self._widths: dict[tuple[int, str], int] = {}  # by each column's id and name
        self._placed: list[tuple[int, str]] = []
        self._roles: dict[
            int, tuple[ColumnRole, ColumnKind]
        ] = {}  # a longer word for either needs a wider header

        self._cells.visible_rows_changed.connect(self._share_chosen_rows)
        grid.delegate.cell_edited.connect(commands.set_cell)
        grid.delegate.selection_edited.connect(commands.set_selected_cells)
        grid.header.block_pasted.connect(commands.paste)
        grid.header.renamed.connect(commands.rename_column)
        grid.selectionModel().selectionChanged.connect(self._share_chosen_rows)
        self._document.opened.connect(self._start_afresh)
        self._document.changed.connect(self._catch_up)
        self._document.commit_edits_requested.connect(grid.commit_edits)
        self._selection.rows_changed.connect(self._show_chosen_rows)
        self._selection.step_changed.connect(self._scroll_to_marked)
        session.show_cells_requested.connect(self._show_cells)
        self.show_folds_action = QAction(_("Show each row’s fold"), self, checkable=True)
        self.show_folds_action.toggled.connect(self._cells.split_labels.show_folds)
        session.show_folds_requested.connect(lambda: self.show_folds_action.setChecked(True))

    def _start_afresh(self) -> None:
        self._widths, self._placed = {}, []
        self.table_view.reset()
        self.table_view.scrollToTop()
        self.table_view.horizontalScrollBar().setValue(0)

    def _catch_up(self) -> None:
        table, view = self._cells.table, self._cells.sort_filter
        if (keys := [(column.id, column.name) for column in table.columns]) != self._placed or not keys:
            self._widths |= {
                key: self.table_view.columnWidth(place)
                for place, key in enumerate(self._placed)
                if place < self._cells.columnCount()
            }
            self._placed = keys
            for place, (key, column) in enumerate(zip(keys, table.columns, strict=True)):
                least = _SPARE_WIDTH * column.is_typed_in
                self.table_view.setColumnWidth(
                    place, self._widths.get(key) or max(self.table_view.header.natural_width(column), least)
                )
            for place in range(len(keys), self._cells.columnCount()):
                self.table_view.setColumnWidth(place, _SPARE_WIDTH)
        for place, column in enumerate(table.columns):
            if self._roles.get(column.id, (column.role, column.kind)) != (column.role, column.kind):
                self.table_view.setColumnWidth(
                    place,
                    max(self.table_view.columnWidth(place), self.table_view.header.natural_width(column)),
                )
        self._roles = {column.id: (column.role, column.kind) for column in table.columns}
        shown = _(
            "Rows on show: {shown} of {rows}. Models still use all rows.",
            shown=len(self._cells.visible_rows),
            rows=len(table),
        )
        self._arrangement.setText(shown)
        self._arrangement_bar.setVisible(not view.is_default)

    def _chosen_rows(self) -> IntArray:
        return np.sort(self._cells.visible_rows[self.table_view.selected_view_rows()])

    def _share_chosen_rows(self) -> None:
        self._selection.select_rows(self._chosen_rows())

    def _show_chosen_rows(self) -> None:
        if not np.array_equal(self._selection.rows, self._chosen_rows()):
            if len(lines := self._cells.to_view_rows(self._selection.rows)):
                self.table_view.select_cells(lines, range(len(self._cells.table.columns)))
            else:
                self.table_view.clearSelection()

    def _show_cells(self, name: str, rows: IntArray) -> None:
        if len(self._cells.to_view_rows(rows)) < len(rows):
            self.menus.clear_sort_filter()
        place = self._cells.table.names.index(name)
        self.table_view.select_cells(self._cells.to_view_rows(rows), range(place, place + 1))
        self.table_view.setFocus()

    def _scroll_to_marked(self) -> None:
        step = self._selection.followed_step
        is_in_use = (focus := QApplication.focusWidget()) is not None and self.isAncestorOf(focus)
        if step is not None and not is_in_use and len(lines := self._cells.to_view_rows(step.rows)):
            self.table_view.verticalScrollBar().setValue(int(lines[0]))
