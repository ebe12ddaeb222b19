"""Giving each class a weight."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QWidget

from engine.digits import plain
from engine.errors import DataError
from engine.messages import _, message
from engine.methods.settings import ClassWeights, Weights
from gui.form_dialog import FormDialog
from gui.widgets import entry, label


class WeightsDialog(FormDialog[ClassWeights]):
    def __init__(
        self,
        parent: QWidget,
        declared: Weights,
        classes: list[str],
        now: Mapping[str, float],
        done: Callable[[ClassWeights], object],
    ) -> None:
        super().__init__(parent, declared.label.text(), _("Apply"), done)
        self._declared = declared
        self._entries = {name: entry(name, plain(now.get(name, 1.0))) for name in classes}
        for box in self._entries.values():
            box.textEdited.connect(lambda: self.refresh())
        self.form.addRow(label(declared.meaning.text(), "muted", wraps=True))
        self.add_named(self._entries)
        self.present()

    def outcome(self) -> ClassWeights:
        typed = {name: box.text().strip() or "1" for name, box in self._entries.items()}
        for name, text in typed.items():
            try:
                self._declared.accepted({name: text})
            except ValueError as error:
                raise DataError(
                    message("“{text}” cannot be the weight of “{name}”.", text=text, name=name),
                    message("Give a number from 0.000001 to 1000000, such as 3 or 1/2."),
                ) from error
        return self._declared.accepted(typed)
