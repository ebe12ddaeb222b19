"""Choosing which of a column's values are shown."""

import math
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from engine.data.column import Column, ColumnKind
from engine.data.parsing import ParseFormat
from engine.errors import DataError
from engine.formatting import format_date, format_exact
from engine.messages import _, counted, message
from gui.state.sort_filter import ColumnFilter, natural_sort_key
from gui.widgets.factories import STRETCH, hbox, make_label, make_link_button
from gui.widgets.form_dialog import FormDialog

_MOST_VALUES_LISTED = 300
_TICKED, _UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class FilterDialog(FormDialog[ColumnFilter]):
    def __init__(
        self, parent: QWidget, column: Column, now: ColumnFilter, done: Callable[[ColumnFilter], object]
    ) -> None:
        super().__init__(parent, _("Filter by “{name}”", name=column.name), _("Filter"), done)
        self._column = column
        self._items: list[QListWidgetItem] = []
        self._low = self._high = self._containing = self._values = None
        if column.kind.is_numeric:
            write = format_date if column.kind is ColumnKind.DATE else format_exact
            self._low, self._high = (
                self.add_line_edit(name, write(bound) if math.isfinite(bound) else "", _("No limit"))
                for name, bound in ((_("From"), now.low), (_("To"), now.high))
            )
        elif len(column.categories) > _MOST_VALUES_LISTED:
            self._containing = self.add_line_edit(_("Containing"), now.containing)
        else:
            self._list_values(now)
        if not self._items:
            self._values = self.add_check_box(_("Show rows with a value"), now.shows_values)
        self._gaps = self.add_check_box(_("Show rows with a gap"), now.shows_missing)
        self._count = make_label(look="muted", wraps=True)
        self.form.addRow(self._count)
        self.lay_out_and_open()

    def update_preview(self) -> None:
        passed = int(self.build_value().row_mask(self._column).sum())
        text = counted(
            "One row passes. Models still use all rows.", "{n} rows pass. Models still use all rows.", passed
        )
        self._count.setText(text.text())

    def build_value(self) -> ColumnFilter:
        return ColumnFilter(
            frozenset(item.text() for item in self._items if item.checkState() is _UNTICKED),
            self._containing.text() if self._containing else "",
            self._bound(self._low, -math.inf),
            self._bound(self._high, math.inf),
            self._values is None or self._values.isChecked(),
            self._gaps.isChecked(),
        )

    def _list_values(self, now: ColumnFilter) -> None:
        values = QListWidget()
        values.setAccessibleName(_("Values"))
        self._items = [
            QListWidgetItem(name, values) for name in sorted(self._column.categories, key=natural_sort_key)
        ]
        for item in self._items:
            item.setCheckState(_UNTICKED if item.text() in now.hidden_labels else _TICKED)

        def tick_all(state: Qt.CheckState) -> None:
            for item in self._items:
                item.setCheckState(state)

        values.itemChanged.connect(lambda: self.refresh())
        self.form.addRow(
            hbox(
                make_link_button(_("All"), lambda: tick_all(_TICKED)),
                make_link_button(_("Untick all"), lambda: tick_all(_UNTICKED)),
                STRETCH,
            )
        )
        self.form.addRow(values)

    def _bound(self, box: QLineEdit | None, otherwise: float) -> float:
        if box is None or not box.text().strip():
            return otherwise
        spelling = self._column.parse_format
        bound = (
            spelling.parse_date(box.text())
            if self._column.kind is ColumnKind.DATE
            else ParseFormat().parse_number(box.text())
        )
        if math.isnan(bound):
            raise DataError(
                message(
                    "“{text}” is not a value that “{name}” can take.", text=box.text(), name=self._column.name
                ),
                message("Give a value such as those in the column."),
            )
        return bound
