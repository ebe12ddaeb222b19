"""Find and replace, in the rows that the filter leaves visible."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from engine.arrays import BoolArray
from engine.data.find_replace import CellSearch
from engine.messages import _, counted
from gui.panels.data.table_view import DataTableView
from gui.state.session import Session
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
    def __init__(self, view: DataTableView, session: Session) -> None:
        super().__init__()
        self._view = view
        self._session = session
        self._find_text = make_line_edit(_("Find"), hint=_("Find"))
        self._replacement = make_line_edit(_("Replace with"), hint=_("Replace with"))
        self._match_case = QCheckBox(_("Match case"))
        self._whole_cell = QCheckBox(_("Whole cell"))
        self._one_column = QCheckBox(_("This column only"))
        self._result = make_label(style_name="muted")
        close = make_tool_button(make_action(self, _("Close the search"), self._close, "close"))
        buttons = (
            make_link_button(_("Next"), self._find_next),
            make_link_button(_("Replace"), self._replace),
            make_link_button(_("Replace all"), self._replace_all),
        )
        options = hbox(
            self._match_case, self._whole_cell, self._one_column, STRETCH, self._result, spacing=12
        )
        set_vbox_layout(
            self,
            vbox(
                hbox(self._find_text, self._replacement, *buttons, close, spacing=4),
                options,
                style_name="bar",
                margins=(6, 3),
                spacing=0,
            ),
        )
        self._find_text.textEdited.connect(self._result.clear)
        self.hide()

    def activate(self) -> None:
        """Show the bar, and put the focus in its search field."""
        self.show()
        self._find_text.selectAll()
        self._find_text.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._close()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if self._replacement.hasFocus():
                self._replace()
            else:
                self._find_next()

    def _close(self) -> None:
        self.hide()
        self._view.setFocus()

    @property
    def _search(self) -> CellSearch:
        return CellSearch(self._find_text.text(), self._match_case.isChecked(), self._whole_cell.isChecked())

    def _matches(self) -> BoolArray:
        """Return which cells match, with shape (view rows, columns)."""
        model = self._view.table_model
        search = self._search
        matches = np.zeros((len(model.visible_rows), len(model.table.columns)), np.bool_)
        for index, column in enumerate(model.table.columns if search.text else ()):
            if not self._one_column.isChecked() or index == self._view.currentIndex().column():
                matches[:, index] = search.match_rows(column)[model.visible_rows]
        return matches

    def _find_next(self) -> None:
        matches = self._matches()
        current = self._view.currentIndex()
        positions = np.flatnonzero(matches)
        width = matches.shape[1]
        if not len(positions):
            self._result.setText(_("Not found"))
            return
        position = current.row() * width + min(current.column(), width - 1)
        number = int(np.searchsorted(positions, position, "right")) % len(
            positions
        )  # it wraps round at the end
        self._view.go_to_cell(*divmod(int(positions[number]), width))
        self._result.setText(_("{step} of {steps}", step=number + 1, steps=len(positions)))

    def _replace(self) -> None:
        """Replace in the current cell if it matches, and go to the next match."""
        matches = self._matches()
        current = self._view.currentIndex()
        is_current = np.zeros_like(matches)
        is_current[current.row() : current.row() + 1, current.column() : current.column() + 1] = True
        self._replace_in(matches & is_current)
        self._find_next()

    def _replace_all(self) -> None:
        count = self._replace_in(self._matches())
        self._result.setText(counted("{n} cell changed", "{n} cells changed", count).text())

    def _replace_in(self, matches: BoolArray) -> int:
        search = self._search
        replacement = self._replacement.text()
        rows = self._view.table_model.visible_rows
        is_derived = [column.is_derived for column in self._view.table_model.table.columns]
        matches = matches & ~np.array(is_derived, np.bool_)
        columns = np.flatnonzero(matches.any(axis=0)).tolist()
        rows_by_column = {index: rows[matches[:, index]] for index in columns}
        if rows_by_column:
            self._session.edit_table(
                _("Replace “{text}”", text=search.text),
                lambda table: search.replace_matches(table, rows_by_column, replacement),
            )
        return int(matches.sum())
