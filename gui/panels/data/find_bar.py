"""Find and replace, in the rows on show."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from engine.arrays import BoolArray
from engine.data.find_replace import CellSearch
from engine.messages import _, counted
from gui.panels.data.commands import TableCommands
from gui.panels.data.table_view import DataTableView
from gui.widgets.factories import (
    STRETCH,
    hbox,
    make_action,
    make_label,
    make_line_edit,
    make_link_button,
    make_tool_button,
    set_vbox_layout,
    vbox,
)


class FindBar(QWidget):
    def __init__(self, grid: DataTableView, commands: TableCommands) -> None:
        super().__init__()
        self._grid, self._commands = grid, commands
        self._wanted, self._new = (
            make_line_edit(_("Find"), hint=_("Find")),
            make_line_edit(_("Replace with"), hint=_("Replace with")),
        )
        self._case, self._whole = QCheckBox(_("Match case")), QCheckBox(_("Whole cell"))
        self._one_column = QCheckBox(_("This column only"))
        self._result = make_label(look="muted")
        close = make_tool_button(make_action(self, _("Close the search"), self._close, "close"))
        buttons = (
            make_link_button(_("Next"), self._find),
            make_link_button(_("Replace"), self._replace),
            make_link_button(_("Replace all"), self._replace_all),
        )
        options = hbox(self._case, self._whole, self._one_column, STRETCH, self._result, spacing=12)
        set_vbox_layout(
            self,
            vbox(
                hbox(self._wanted, self._new, *buttons, close, spacing=4),
                options,
                look="bar",
                margins=(6, 3),
                spacing=0,
            ),
        )
        self._wanted.textEdited.connect(self._result.clear)
        self.hide()

    def activate(self) -> None:
        self.show()
        self._wanted.selectAll()
        self._wanted.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._close()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            (self._replace if self._new.hasFocus() else self._find)()

    def _close(self) -> None:
        self.hide()
        self._grid.setFocus()

    @property
    def _search(self) -> CellSearch:
        return CellSearch(self._wanted.text(), self._case.isChecked(), self._whole.isChecked())

    def _matches(self) -> BoolArray:
        """Lines × columns."""
        cells, search = self._grid.table_model, self._search
        found = np.zeros((len(cells.visible_rows), len(cells.table.columns)), np.bool_)
        for place, each in enumerate(cells.table.columns if search.text else ()):
            if not self._one_column.isChecked() or place == self._grid.currentIndex().column():
                found[:, place] = search.match_rows(each)[cells.visible_rows]
        return found

    def _find(self) -> None:
        matches, here = self._matches(), self._grid.currentIndex()
        found, width = np.flatnonzero(matches), matches.shape[1]
        if not len(found):
            self._result.setText(_("Not found"))
            return
        number = int(
            np.searchsorted(found, here.row() * width + min(here.column(), width - 1), "right")
        ) % len(found)
        self._grid.go_to_cell(*divmod(int(found[number]), width))
        self._result.setText(_("{step} of {steps}", step=number + 1, steps=len(found)))

    def _replace(self) -> None:
        """The current cell if it matches; then on to the next."""
        matches, here = self._matches(), self._grid.currentIndex()
        only = np.zeros_like(matches)
        only[here.row() : here.row() + 1, here.column() : here.column() + 1] = True
        self._replace_in(matches & only)
        self._find()

    def _replace_all(self) -> None:
        count = self._replace_in(self._matches())
        self._result.setText(counted("{n} cell changed", "{n} cells changed", count).text())

    def _replace_in(self, matches: BoolArray) -> int:
        search, new, rows = self._search, self._new.text(), self._grid.table_model.visible_rows
        if found := {
            place: rows[matches[:, place]] for place in np.flatnonzero(matches.any(axis=0)).tolist()
        }:
            self._commands.apply_edit(
                _("Replace “{text}”", text=search.text), lambda t: search.replace_matches(t, found, new)
            )
        return int(matches.sum())
