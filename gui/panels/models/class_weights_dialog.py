"""Giving each class a weight."""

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
        declared: ClassWeightsSetting,
        classes: list[str],
        now: Mapping[str, float],
        done: Callable[[ClassWeights], object],
    ) -> None:
        super().__init__(parent, declared.label.text(), _("Apply"), done)
        self._declared = declared
        self._entries = {name: make_line_edit(name, format_exact(now.get(name, 1.0))) for name in classes}
        for box in self._entries.values():
            box.textEdited.connect(lambda: self.refresh())
        self.form.addRow(make_label(declared.explanation.text(), "muted", wraps=True))
        self.add_named_fields(self._entries)
        self.lay_out_and_open()

    def build_value(self) -> ClassWeights:
        typed = {name: box.text().strip() or "1" for name, box in self._entries.items()}
        for name, text in typed.items():
            try:
                self._declared.parse({name: text})
            except ValueError as error:
                raise DataError(
                    message("“{text}” cannot be the weight of “{name}”.", text=text, name=name),
                    message("Give a number from 0.000001 to 1000000, such as 3 or 1/2."),
                ) from error
        return self._declared.parse(typed)
