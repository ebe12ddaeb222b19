"""Ticking the report's sheets."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from engine.errors import DataError
from engine.export.report import COUNTED_BY, Sheet
from engine.messages import _, message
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
        possible: set[Sheet],
        models: int,
        done: Callable[[Contents], object],
    ) -> None:
        super().__init__(parent, _("Export the report"), _("Choose a file…"), done)
        meanings = {
            Sheet.SUMMARY: _("Summary: source, notes, settings and result"),
            Sheet.COMPARISON: _("Comparison: all scores"),
            Sheet.CONFUSION: _("Confusion: matrices and scores by class"),
            Sheet.CURVES: _("Curves, as Excel charts"),
            Sheet.PLOT: _("Plot, as a picture"),
            Sheet.FOREST: _("Forest: out-of-bag error, importance and odd rows"),
            Sheet.ROWS: _("Each row: the forest’s figures for it"),
            Sheet.MEMBER: _("One tree’s working, as live formulas"),
            Sheet.SAMPLE: _("Sample, which that tree’s working needs"),
            Sheet.TREE: _("Tree: picture and rules"),
            Sheet.CALCULATOR: _("Calculator: predicts a case that you type in"),
            Sheet.PREDICTIONS: _("Predictions: every row, with the errors marked"),
            Sheet.WORKING: _("Working: every step, as live formulas"),
            Sheet.DATA: _("Data, which the Working needs"),
        }
        self._ticks = {sheet: self.add_tick(meanings[sheet], sheet in last.sheets) for sheet in Sheet}
        self._all = self.add_tick(
            _("Include all {n} models, not only the chosen one", n=models), last.has_all_models
        )
        self._each = self.add_tick(
            _("Give each its own Tree, Calculator and Working"),
            last.has_sheets_for_each and models <= _FEW_MODELS,
        )
        for sheet, tick in self._ticks.items():
            self.form.setRowVisible(tick, sheet in possible)
        for tick in (self._all, self._each):
            self.form.setRowVisible(tick, models > 1)
        self.present()

    def preview(self) -> None:
        for rows, working in COUNTED_BY.items():
            tick, is_needed = self._ticks[rows], self._ticks[working].isChecked()
            tick.setChecked(tick.isChecked() or is_needed)
            tick.setEnabled(not is_needed)
        self._each.setEnabled(self._all.isChecked())
        self.outcome()

    def outcome(self) -> Contents:
        if not any(tick.isChecked() and not tick.isHidden() for tick in self._ticks.values()):
            raise DataError(message("No sheet is ticked."), message("Tick at least one."))
        sheets = frozenset(sheet for sheet, tick in self._ticks.items() if tick.isChecked())
        return Contents(sheets, self._all.isChecked(), self._each.isChecked())
