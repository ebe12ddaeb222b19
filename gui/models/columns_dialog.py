"""Making a choice for each of some columns."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QWidget

from engine.messages import _
from engine.methods.settings import ByColumn, PerColumn
from gui.form_dialog import FormDialog
from gui.widgets import Chooser, label


class ColumnsDialog(FormDialog[ByColumn]):
    def __init__(
        self,
        parent: QWidget,
        declared: PerColumn,
        names: list[str],
        now: Mapping[str, str],
        done: Callable[[ByColumn], object],
    ) -> None:
        super().__init__(parent, declared.label.text(), _("Apply"), done)
        self._options = ["", *declared.options]
        self._choosers = {name: Chooser(name, lambda _place: None) for name in names}
        for name, chooser in self._choosers.items():
            chooser.offer(
                [_("Like the rest"), *map(str, declared.options.values())],
                self._options.index(now.get(name, "")),
            )
        self.form.addRow(
            label(declared.help.text() if names else _("No input is a number."), "muted", wraps=True)
        )
        self.add_named(self._choosers)
        self.present()

    def outcome(self) -> ByColumn:
        chosen = ((name, self._options[chooser.currentIndex()]) for name, chooser in self._choosers.items())
        return tuple((name, option) for name, option in chosen if option)
