"""Ticking the report's sheets."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from engine.errors import DataError
from engine.export.report.contents import ReportSheet
from engine.export.report.sheet_specs import SHEET_SPECS, worded
from engine.messages import _, message
from engine.models.base import Model
from gui.widgets.form_dialog import FormDialog

_FEW_MODELS = 3


@dataclass(frozen=True)
class ReportSelection:
    sheets: frozenset[ReportSheet] = frozenset(ReportSheet)
    has_all_models: bool = True
    has_sheets_for_each: bool = True


class ReportDialog(FormDialog[ReportSelection]):
    def __init__(
        self,
        parent: QWidget,
        last: ReportSelection,
        model: Model,
        models: int,
        done: Callable[[ReportSelection], object],
    ) -> None:
        super().__init__(parent, _("Export the report"), _("Choose a file…"), done)
        self._specs = [spec for spec in SHEET_SPECS if spec.suits(model)]
        self._ticks = {
            spec.key: self.add_check_box(worded(spec.description, model), spec.key in last.sheets)
            for spec in self._specs
        }
        self._not_offered = last.sheets - self._ticks.keys()  # they stay ticked for another kind of model
        self._all = self.add_check_box(
            _("Include all {n} models, not only the chosen one", n=models), last.has_all_models
        )
        self._each = self.add_check_box(
            _("Give each its own Tree, Calculator and Working"),
            last.has_sheets_for_each and models <= _FEW_MODELS,
        )
        for tick in (self._all, self._each):
            self.form.setRowVisible(tick, models > 1)
        self.lay_out_and_open()

    def update_preview(self) -> None:
        for spec in self._specs:
            if spec.needs is None:
                continue
            tick = self._ticks[spec.needs]
            is_needed = self._ticks[spec.key].isChecked()
            tick.setChecked(tick.isChecked() or is_needed)
            tick.setEnabled(not is_needed)
        self._each.setEnabled(self._all.isChecked())
        self.build_value()

    def build_value(self) -> ReportSelection:
        if not any(tick.isChecked() for tick in self._ticks.values()):
            raise DataError(message("No sheet is ticked."), message("Tick at least one."))
        sheets = frozenset(sheet for sheet, tick in self._ticks.items() if tick.isChecked())
        return ReportSelection(sheets | self._not_offered, self._all.isChecked(), self._each.isChecked())
