"""The dialog of a setting that can differ from column to column."""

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
        setting: PerColumnSetting,
        names: list[str],
        current: Mapping[str, str],
        done: Callable[[ColumnChoices], object],
    ) -> None:
        super().__init__(parent, setting.label.text(), _("Apply"), done)
        self._options = ["", *setting.options]
        self._combo_boxes = {name: ComboBox(name, lambda _index: None) for name in names}
        for name, combo_box in self._combo_boxes.items():
            combo_box.set_items(
                [_("Like the rest"), *map(str, setting.options.values())],
                self._options.index(current.get(name, "")),
            )
        self.form.addRow(
            make_label(setting.help.text() if names else _("No input is a number."), "muted", wraps=True)
        )
        self.add_named_fields(self._combo_boxes)
        self.lay_out_and_open()

    def build_value(self) -> ColumnChoices:
        chosen = (
            (name, self._options[combo_box.currentIndex()]) for name, combo_box in self._combo_boxes.items()
        )
        return tuple((name, option) for name, option in chosen if option)
