"""The Data panel."""

import numpy as np
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from engine.arrays import IntArray
from engine.data.column import ColumnKind, ColumnRole
from engine.messages import _, counted
from gui.panels.data.commands import TableCommands
from gui.panels.data.find_bar import FindBar
from gui.panels.data.menus import TableMenus
from gui.panels.data.table_model import DataTableModel
from gui.panels.data.table_view import DataTableView
from gui.state.session import Session
from gui.widgets.factories import STRETCH, hbox, make_label, make_link_button, set_vbox_layout

_SPARE_COLUMN_WIDTH = 100


class DataPanel(QWidget):
    """Holds the table editor, and keeps its selected rows in step with the other panels."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._document = session.document
        self._selection = session.selection
        self._model = DataTableModel(session)
        self.table_view = view = DataTableView(self._model)
        commands = TableCommands(session, view)
        self.menus = TableMenus(session, view, commands)
        self.find_bar = FindBar(view, session)
        self._sort_filter_label = make_label(style_name="muted")
        self._train_on_filter_button = make_link_button(_("Train on these…"), self.menus.filter_training_rows)
        self._sort_filter_bar = hbox(
            self._sort_filter_label,
            STRETCH,
            self._train_on_filter_button,
            make_link_button(_("Clear sort and filter"), self.menus.clear_sort_filter),
            style_name="bar",
            margins=(8, 0),
        )
        self._sort_filter_bar.hide()
        self._last_step_label = make_label(style_name="muted")
        self._last_step_label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._steps_button = make_link_button("", self.menus.show_steps)
        self._steps_bar = hbox(self._steps_button, self._last_step_label, style_name="bar")
        self._steps_bar.hide()
        set_vbox_layout(self, self.find_bar, self._steps_bar, self._sort_filter_bar, view, grows=view)
        self._widths: dict[tuple[int, str], int] = {}  # by each column's id and name
        self._column_keys: list[tuple[int, str]] = []
        self._roles_and_kinds: dict[int, tuple[ColumnRole, ColumnKind]] = {}  # by each column's id

        self._model.visible_rows_changed.connect(self._publish_selection)
        view.delegate.cell_edited.connect(commands.set_cell)
        view.delegate.selection_edited.connect(commands.set_selected_cells)
        view.header.block_pasted.connect(commands.paste)
        view.header.renamed.connect(commands.rename_column)
        view.selectionModel().selectionChanged.connect(self._publish_selection)
        self._document.opened.connect(self._reset)
        self._document.changed.connect(self._refresh)
        self._document.commit_edits_requested.connect(view.commit_edits)
        self._selection.rows_changed.connect(self._show_selection)
        self._selection.step_changed.connect(self._scroll_to_step_rows)
        session.show_cells_requested.connect(self._show_cells)
        self.show_folds_action = QAction(_("Show each row’s fold"), self, checkable=True)
        self.show_folds_action.toggled.connect(self._model.split_labels.show_folds)
        session.show_folds_requested.connect(lambda: self.show_folds_action.setChecked(True))

    def _reset(self) -> None:
        self._widths = {}
        self._column_keys = []
        self.table_view.reset()
        self.table_view.scrollToTop()
        self.table_view.horizontalScrollBar().setValue(0)

    def _refresh(self) -> None:
        self._restore_widths()
        self._widen_changed_headers()
        text = _(
            "Rows on show: {shown} of {rows}. That does not change what the models use.",
            shown=len(self._model.visible_rows),
            rows=len(self._model.table),
        )
        self._sort_filter_label.setText(text)
        self._sort_filter_bar.setVisible(not self._model.sort_filter.is_default)
        self._train_on_filter_button.setVisible(bool(self._model.sort_filter.filters))
        steps = self._model.table.steps
        self._steps_bar.setVisible(bool(steps))
        self._last_step_label.setText(steps[-1].describe().text() if steps else "")
        self._steps_button.setText(
            counted("{n} preparation step…", "{n} preparation steps…", len(steps)).text()
        )

    def _restore_widths(self) -> None:
        """Let each column keep its width when others are inserted or deleted, and fit new ones."""
        table_view = self.table_view
        columns = self._model.table.columns
        keys = [(column.id, column.name) for column in columns]
        if keys and keys == self._column_keys:
            return
        for index, key in enumerate(self._column_keys[: self._model.columnCount()]):
            self._widths[key] = table_view.columnWidth(index)
        self._column_keys = keys
        for index, (key, column) in enumerate(zip(keys, columns, strict=True)):
            min_width = _SPARE_COLUMN_WIDTH if column.is_typed_in else 0
            width = self._widths.get(key) or max(table_view.header.natural_width(column), min_width)
            table_view.setColumnWidth(index, width)
        for index in range(len(keys), self._model.columnCount()):
            table_view.setColumnWidth(index, _SPARE_COLUMN_WIDTH)

    def _widen_changed_headers(self) -> None:
        """Make room in each header whose role or kind has changed, since the new word may be longer."""
        table_view = self.table_view
        columns = self._model.table.columns
        for index, column in enumerate(columns):
            previous = self._roles_and_kinds.get(column.id)
            if previous is not None and previous != (column.role, column.kind):
                width = max(table_view.columnWidth(index), table_view.header.natural_width(column))
                table_view.setColumnWidth(index, width)
        self._roles_and_kinds = {column.id: (column.role, column.kind) for column in columns}

    def _selected_rows(self) -> IntArray:
        return np.sort(self._model.visible_rows[self.table_view.selected_view_rows()])

    def _publish_selection(self) -> None:
        self._selection.select_rows(self._selected_rows())

    def _show_selection(self) -> None:
        if not np.array_equal(self._selection.rows, self._selected_rows()):
            if len(view_rows := self._model.to_view_rows(self._selection.rows)):
                self.table_view.select_cells(view_rows, range(len(self._model.table.columns)))
            else:
                self.table_view.clearSelection()

    def _show_cells(self, name: str, rows: IntArray) -> None:
        if len(self._model.to_view_rows(rows)) < len(rows):
            self.menus.clear_sort_filter()
        index = self._model.table.names.index(name)
        self.table_view.select_cells(self._model.to_view_rows(rows), range(index, index + 1))
        self.table_view.setFocus()

    def _scroll_to_step_rows(self) -> None:
        step = self._selection.followed_step
        focus = QApplication.focusWidget()
        is_in_use = focus is not None and self.isAncestorOf(focus)
        if step is None or is_in_use:
            return
        view_rows = self._model.to_view_rows(step.rows)
        if len(view_rows):
            self.table_view.verticalScrollBar().setValue(int(view_rows[0]))
