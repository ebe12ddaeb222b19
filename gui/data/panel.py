from functools import partial

import numpy as np
from PySide6.QtCore import QItemSelectionModel, QPoint, Qt
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QAbstractItemView, QMenu, QTableView

from engine.arrays import Ints
from engine.messages import _
from engine.table.column import KIND_NAMES, ROLE_NAMES
from gui.data.header import ColumnHeader
from gui.data.table_model import TableModel
from gui.session import Session
from gui.widgets import action


class DataPanel(QTableView):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._document, self._selection = session.document, session.selection
        self._model = TableModel(session)
        self._header = ColumnHeader(self._model)
        self.setAccessibleName(_("Data"))
        self.setHorizontalHeader(self._header)
        self.setModel(self._model)
        self.setWordWrap(False)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        self._header.menu_wanted.connect(self._offer_column_menu)
        self._document.opened.connect(self._fit_columns)
        self.selectionModel().selectionChanged.connect(
            lambda: self._selection.choose_rows(self._chosen_rows())
        )
        self._selection.rows_changed.connect(self._show_chosen_rows)
        self._selection.step_changed.connect(self._scroll_to_marked)

    def _fit_columns(self) -> None:
        for place, column in enumerate(self._model.table.columns):
            self.setColumnWidth(place, self._header.natural_width(column))

    def _offer_column_menu(self, place: int, where: QPoint) -> None:
        column = self._model.table.columns[place]
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for names, current, change in (
            (ROLE_NAMES, column.role, self._set_role),
            (KIND_NAMES, column.kind, self._set_kind),
        ):
            group = QActionGroup(menu)
            for value, name in names.items():
                choice = action(menu, name.text(), partial(change, column.name, str(value)))
                choice.setCheckable(True)
                choice.setChecked(value is current)
                menu.addAction(group.addAction(choice))
            menu.addSeparator()
        menu.popup(where)

    def _set_role(self, name: str, role: str) -> None:
        self._document.edit_table(
            _("Change the role of “{name}”", name=name), self._document.table.with_role(name, role)
        )

    def _set_kind(self, name: str, kind: str) -> None:
        self._document.edit_table(
            _("Change the kind of “{name}”", name=name), self._document.table.with_kind(name, kind)
        )

    def _chosen_rows(self) -> Ints:
        ranges = self.selectionModel().selection().toList()
        blocks = [np.arange(block.top(), block.bottom() + 1) for block in ranges]
        return np.unique(np.concatenate([np.empty(0, np.intp), *blocks]))

    def _show_chosen_rows(self) -> None:
        rows = self._selection.rows
        if np.array_equal(rows, self._chosen_rows()):
            return
        if len(rows):
            flags = QItemSelectionModel.SelectionFlag
            self.selectionModel().setCurrentIndex(
                self._model.index(int(rows[0]), 0), flags.ClearAndSelect | flags.Rows
            )
        else:
            self.clearSelection()

    def _scroll_to_marked(self) -> None:
        step = self._selection.followed_step
        if step is not None and len(step.rows) and not self.hasFocus():
            self.verticalScrollBar().setValue(int(step.rows[0]))
