"""The list of a table's preparation steps, from which each can be edited or removed."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from engine.data.preparation_step import PreparationStep
from engine.errors import DataError
from engine.messages import _
from engine.preparation.bands import Bands
from engine.preparation.category_steps import CategoryOrder, CategoryRename, RareCategoryMerge
from engine.preparation.editing import remove_step
from engine.preparation.formula_steps import FormulaColumn, RowFilter
from engine.preparation.missing_steps import FillDown, MissingFill
from gui.panels.data.steps import column_dialogs, formula_dialogs
from gui.panels.data.steps.base import StepEdit
from gui.state.document import Document
from gui.widgets.factories import STRETCH, hbox, make_button, make_label, make_list, set_vbox_layout, vbox

_DIALOGS: dict[type[PreparationStep], Callable[[QWidget, StepEdit, Any], QDialog]] = {
    FormulaColumn: formula_dialogs.FormulaColumnDialog,
    RowFilter: formula_dialogs.RowFilterDialog,
    Bands: column_dialogs.BandsDialog,
    CategoryRename: column_dialogs.CategoriesDialog,
    RareCategoryMerge: column_dialogs.RareCategoriesDialog,
    CategoryOrder: column_dialogs.OrderDialog,
    MissingFill: column_dialogs.MissingValuesDialog,
    FillDown: column_dialogs.MissingValuesDialog,
}


def open_step_dialog(
    parent: QWidget, document: Document, description: str, step: PreparationStep, index: int | None = None
) -> None:
    """Open the dialog of a step's kind, starting from `step`. With an `index`, it replaces the step there."""
    edit = StepEdit(document.table, partial(document.edit_table, description), index)
    _DIALOGS[type(step)](parent, edit, step)


class StepListDialog(QDialog):
    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Preparation steps"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(36 * self.fontMetrics().height())
        self._document = document
        self._list = make_list(_("Preparation steps"))
        self._list.setWordWrap(True)
        self._list.setSpacing(2)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._error_label = make_label(style_name="fault", wraps=True)
        self._edit_button = make_button(_("Edit…"), self._edit)
        self._remove_button = make_button(_("Remove"), self._remove)
        close = make_button(_("Close"), self.accept)
        close.setDefault(True)
        explanation = _(
            "These steps turn the file’s cells into the models’ columns, in this order. They are applied "
            "again when you reload, test on a file or predict."
        )
        page = vbox(
            make_label(explanation, "muted", wraps=True),
            self._list,
            self._error_label,
            hbox(self._edit_button, self._remove_button, STRETCH, close),
            margins=(16, 12),
            spacing=8,
        )
        set_vbox_layout(self, page)
        self._list.currentRowChanged.connect(self._update_buttons)
        self._list.itemDoubleClicked.connect(self._edit_button.click)
        document.changed.connect(self._refresh)
        self._refresh()
        self.open()

    def _refresh(self) -> None:
        row = max(self._list.currentRow(), 0)
        self._list.clear()
        for number, step in enumerate(self._document.table.steps, 1):
            self._list.addItem(_("{n}. {step}", n=number, step=step.describe()))
        self._list.setCurrentRow(min(row, self._list.count() - 1))
        self._update_buttons()

    def _update_buttons(self) -> None:
        self._error_label.clear()
        steps = self._document.table.steps
        row = self._list.currentRow()
        self._remove_button.setEnabled(0 <= row < len(steps))
        self._edit_button.setEnabled(0 <= row < len(steps) and type(steps[row]) in _DIALOGS)

    def _edit(self) -> None:
        row = self._list.currentRow()
        open_step_dialog(self, self._document, _("Edit a step"), self._document.table.steps[row], row)

    def _remove(self) -> None:
        try:
            self._document.edit_table(
                _("Remove a step"), remove_step(self._document.table, self._list.currentRow())
            )
        except DataError as error:
            self._error_label.setText(str(error))
