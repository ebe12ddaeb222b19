"""Making a choice for each of some columns."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QWidget

from engine.messages import _
from engine.models.settings import ColumnChoices, PerColumnSetting
from gui.widgets.factories import ComboBox, make_label
from gui.widgets.form_dialog import FormDialog


class PerColumnDialog(FormDialog[ColumnChoices]):
    def __init__(
        self,
        parent: QWidget,
        declared: PerColumnSetting,
        names: list[str],
        now: Mapping[str, str],
        done: Callable[[ColumnChoices], object],
    ) -> None:
        super().__init__(parent, declared.label.text(), _("Apply"), done)
        self._options = ["", *declared.options]
        self._choosers = {name: ComboBox(name, lambda _place: None) for name in names}
        for name, chooser in self._choosers.items():
            chooser.set_items(
                [_("Like the rest"), *map(str, declared.options.values())],
                self._options.index(now.get(name, "")),
            )
        self.form.addRow(
            make_label(declared.help.text() if names else _("No input is a number."), "muted", wraps=True)
        )
        self.add_named_fields(self._choosers)
        self.lay_out_and_open()

    def build_value(self) -> ColumnChoices:
        chosen = ((name, self._options[chooser.currentIndex()]) for name, chooser in self._choosers.items())
        return tuple((name, option) for name, option in chosen if option)
