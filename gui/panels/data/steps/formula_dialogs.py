"""The dialogs in which a formula is typed: for a new column, and for a filter on the rows."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QInputMethodEvent, QTextCharFormat
from PySide6.QtWidgets import QApplication, QLineEdit, QListWidgetItem, QWidget

from engine.data.column_inference import normalise_name
from engine.data.preparation_step import PreparationStep
from engine.data.table import Table
from engine.errors import DataError
from engine.messages import ItemList, _, message
from engine.preparation.formula.syntax import FormulaError, column_reference
from engine.preparation.formula.terms import FUNCTION_NAMES
from engine.preparation.formula_steps import FormulaColumn, RowFilter
from gui.panels.data.steps.base import StepDialog, StepEdit
from gui.theme.appearance import current_theme
from gui.widgets.factories import make_label, make_list

_PREVIEW_ROWS = 6
_VISIBLE_COLUMNS = 6


class _FormulaDialog(StepDialog):
    """Has a field for the formula, the columns to click into it, and a line that shows what it gives."""

    def add_formula_fields(self, formula: str, hint: str) -> None:
        self.setMinimumWidth(38 * self.fontMetrics().height())
        self._formula = self.add_line_edit(_("Formula"), formula, hint)
        columns = make_list(_("Columns"), self.table.names)
        columns.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        columns.setFixedHeight(_VISIBLE_COLUMNS * (self.fontMetrics().height() + 6))
        columns.itemClicked.connect(self._insert_reference)
        self.form.addRow(make_label(_("Columns"), "muted"), columns)
        functions = ItemList(FUNCTION_NAMES, len(FUNCTION_NAMES))
        advice = _(
            "Click a column to use it. Write as in Excel, with + - * / ^ & and {functions}.",
            functions=functions,
        )
        self.form.addRow(make_label(advice, "muted", wraps=True, scale=0.9))
        self._preview = make_label(wraps=True, bold=True)
        self.form.addRow(self._preview)
        self.lay_out_and_open()
        self._formula.setFocus()

    def describe_result(self, table: Table) -> str:
        raise NotImplementedError

    def update_preview(self) -> None:
        self._preview.clear()
        _underline(self._formula, range(0))
        if not self._formula.text().strip():
            raise DataError(message("There is no formula yet."), message("Type one, or click a column."))
        try:
            self._preview.setText(self.describe_result(self.build_value()))
        except FormulaError as error:
            _underline(self._formula, error.span)
            raise

    def _insert_reference(self, item: QListWidgetItem) -> None:
        self._formula.insert(column_reference(item.text()))
        self._formula.setFocus()


class FormulaColumnDialog(_FormulaDialog):
    def __init__(self, parent: QWidget, edit: StepEdit, step: FormulaColumn) -> None:
        confirm_text = _("Add the column") if edit.index is None else _("Apply")
        super().__init__(parent, edit, _("A formula column"), confirm_text)
        self._name = self.add_line_edit(_("Name"), step.name)
        self.add_formula_fields(step.formula, "[charge]/[minutes]")

    def build_step(self) -> FormulaColumn:
        return FormulaColumn(normalise_name(self._name.text()), self._formula.text())

    def describe_result(self, table: Table) -> str:
        column = table.column(self.build_step().name)
        texts = [column.text(row) or _("(blank)") for row in range(min(len(table), _PREVIEW_ROWS))]
        return _("The first rows get: {values}.", values=ItemList(texts))


class RowFilterDialog(_FormulaDialog):
    def __init__(self, parent: QWidget, edit: StepEdit, step: RowFilter) -> None:
        super().__init__(parent, edit, _("Train on some rows only"), _("Apply"))
        explanation = _(
            "Only the rows for which this is true are trained and tested on. The others stay in the table."
        )
        self.form.addRow(make_label(explanation, "muted", wraps=True))
        self.add_formula_fields(step.formula, "[year]>=2024")

    def build_step(self) -> PreparationStep:
        return RowFilter(self._formula.text())

    def describe_result(self, table: Table) -> str:
        kept_count = len(table) if table.is_kept is None else int(np.count_nonzero(table.is_kept))
        return _("Rows that are kept: {kept} of {rows}.", kept=kept_count, rows=len(table))


def _underline(field: QLineEdit, span: range) -> None:
    """Mark these characters of a line edit as wrong. An input method's attributes are its only formatting."""
    style = QTextCharFormat()
    style.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
    style.setForeground(current_theme().colour("alarm_ink"))
    start = span.start - field.cursorPosition()
    attribute = QInputMethodEvent.Attribute(
        QInputMethodEvent.AttributeType.TextFormat, start, len(span), style
    )
    QApplication.sendEvent(field, QInputMethodEvent("", [attribute] if span else []))
