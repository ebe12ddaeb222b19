"""Ticking the report's sheets."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from engine.errors import DataError
from engine.export.report_contents import Sheet
from engine.export.sheet_specs import SHEET_SPECS, worded
from engine.messages import _, message
from engine.methods.model import Model
from gui.form_dialog import FormDialog

_FEW_MODELS = 3


@dataclass(frozen=True)
class Contents:
    sheets: frozenset[Sheet] = frozenset(Sheet)
    has_all_models: bool = True
    has_sheets_for_each: bool = True


class ReportDialog(FormDialog[Contents]):
    def __init__(
        self,
        parent: QWidget,
        last: Contents,
        model: Model,
        models: int,
        done: Callable[[Contents], object],
    ) -> None:
        super().__init__(parent, _("Export the report"), _("Choose a file…"), done)
        self._specs = [spec for spec in SHEET_SPECS if spec.suits(model)]
        self._ticks = {
            spec.key: self.add_tick(worded(spec.description, model), spec.key in last.sheets)
            for spec in self._specs
        }
        self._not_offered = last.sheets - self._ticks.keys()  # they stay ticked for another kind of model
        self._all = self.add_tick(
            _("Include all {n} models, not only the chosen one", n=models), last.has_all_models
        )
        self._each = self.add_tick(
            _("Give each its own Tree, Calculator and Working"),
            last.has_sheets_for_each and models <= _FEW_MODELS,
        )
        for tick in (self._all, self._each):
            self.form.setRowVisible(tick, models > 1)
        self.present()

    def preview(self) -> None:
        for spec in self._specs:
            if spec.needs is None:
                continue
            tick = self._ticks[spec.needs]
            is_needed = self._ticks[spec.key].isChecked()
            tick.setChecked(tick.isChecked() or is_needed)
            tick.setEnabled(not is_needed)
        self._each.setEnabled(self._all.isChecked())
        self.outcome()

    def outcome(self) -> Contents:
        if not any(tick.isChecked() for tick in self._ticks.values()):
            raise DataError(message("No sheet is ticked."), message("Tick at least one."))
        sheets = frozenset(sheet for sheet, tick in self._ticks.items() if tick.isChecked())
        return Contents(sheets | self._not_offered, self._all.isChecked(), self._each.isChecked())
