"""What the dialogs of all preparation steps share."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from engine.data.preparation_step import PreparationStep
from engine.data.table import Table
from engine.preparation.editing import add_step, replace_step, table_before_step
from gui.widgets.form_dialog import FormDialog


@dataclass(frozen=True)
class StepEdit:
    """A request to add a step to a table or, with an `index`, to replace one. `done` gets the new table."""

    table: Table
    done: Callable[[Table], object]
    index: int | None = None


class StepDialog(FormDialog[Table]):
    """A dialog that turns its form into one preparation step. A subclass implements `build_step`."""

    def __init__(self, parent: QWidget, edit: StepEdit, title: str, confirm_text: str) -> None:
        super().__init__(parent, title, confirm_text, edit.done)
        self._edit = edit
        self.is_new = edit.index is None
        # The table as the step gets it, for listing its columns and categories.
        self.table = edit.table if edit.index is None else table_before_step(edit.table, edit.index)

    def build_step(self) -> PreparationStep:
        raise NotImplementedError

    def build_value(self) -> Table:
        edit = self._edit
        step = self.build_step()
        return (
            add_step(edit.table, step) if edit.index is None else replace_step(edit.table, edit.index, step)
        )
