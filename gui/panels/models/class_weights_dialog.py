"""The dialog that gives each class a weight."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QWidget

from engine.errors import DataError
from engine.formatting import format_exact
from engine.messages import _, message
from engine.models.settings import ClassWeights, ClassWeightsSetting
from gui.widgets.factories import make_label, make_line_edit
from gui.widgets.form_dialog import FormDialog


class ClassWeightsDialog(FormDialog[ClassWeights]):
    def __init__(
        self,
        parent: QWidget,
        setting: ClassWeightsSetting,
        classes: list[str],
        current: Mapping[str, float],
        done: Callable[[ClassWeights], object],
    ) -> None:
        super().__init__(parent, setting.label.text(), _("Apply"), done)
        self._setting = setting
        self._line_edits = {
            name: make_line_edit(name, format_exact(current.get(name, 1.0))) for name in classes
        }
        for line_edit in self._line_edits.values():
            line_edit.textEdited.connect(lambda: self.refresh())
        self.form.addRow(make_label(setting.explanation.text(), "muted", wraps=True))
        self.add_named_fields(self._line_edits)
        self.lay_out_and_open()

    def build_value(self) -> ClassWeights:
        typed = {name: line_edit.text().strip() or "1" for name, line_edit in self._line_edits.items()}
        for name, text in typed.items():
            try:
                self._setting.parse({name: text})
            except ValueError as error:
                raise DataError(
                    message("“{text}” cannot be the weight of “{name}”.", text=text, name=name),
                    message("Give a number from 0.000001 to 1000000, such as 3 or 1/2."),
                ) from error
        return self._setting.parse(typed)
