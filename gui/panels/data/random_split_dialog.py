"""The dialog that marks a random share of the rows as test rows."""

from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QWidget

from engine.data.edits import assign_rows_to_split
from engine.data.table import Table
from engine.errors import DataError
from engine.messages import _, message
from engine.preprocessing.holdout import Holdout
from gui.widgets.factories import make_label
from gui.widgets.form_dialog import MAX_SEED, FormDialog


class RandomSplitDialog(FormDialog[Table]):
    def __init__(self, parent: QWidget, table: Table, done: Callable[[Table], object]) -> None:
        super().__init__(parent, _("Mark test rows at random"), _("Mark"), done)
        self._table = table
        self._test_percent = self.add_spin_box(_("Test rows (%)"), 1, 99, 30)
        self._seed = self.add_spin_box(_("Seed"), 0, MAX_SEED, 0)
        self.form.addRow(
            make_label(
                _("Each class gives the same share of its rows. All others are marked as train."),
                "muted",
                wraps=True,
            )
        )
        self.lay_out_and_open()

    def build_value(self) -> Table:
        table = self._table
        target = self._table.target
        classes = np.zeros(len(table), np.intp) if target is None or target.kind.is_numeric else target.values
        labelled = np.flatnonzero(classes >= 0)
        rows = Holdout(self._test_percent.value() / 100).select(
            table, labelled, classes[labelled], self._seed.value()
        )
        if not 0 < len(rows) < len(labelled):
            raise DataError(
                message("That leaves no row to test, or none to train on."), message("Give another share.")
            )
        all_train = assign_rows_to_split(table, np.arange(len(table)), False)
        return assign_rows_to_split(all_train, rows, True)
