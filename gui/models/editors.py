"""The widget for each kind of setting."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QValidator
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from engine.digits import plain
from engine.messages import _
from engine.methods.settings import Choice, ClassWeights, Flag, Real, Setting, Weights, Whole
from gui.models.weights_dialog import WeightsDialog
from gui.widgets import Chooser, Spinner, tip

Editor = tuple[QWidget, Callable[[Any], None]]  # the widget, and how to show a value in it


class _LimitSpinner(Spinner):
    """One below the least stands for no limit, and so does an emptied box."""

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        return (QValidator.State.Acceptable, text, position) if not text else super().validate(text, position)

    def stepBy(self, steps: int) -> None:
        """From no limit, a step up skips the limit of 0, which would leave nothing to see."""
        super().stepBy(steps + (steps > 0 and self.value() == self.minimum() == -1))

    def valueFromText(self, text: str) -> int:
        return super().valueFromText(text) if text else self.minimum()


class _NumberEntry(QLineEdit):
    """Reports what was typed once it is complete. It shows the value in force until that changes."""

    def __init__(self, name: str, edited: Callable[[object], object]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._shown, self._edited = "", edited
        self.editingFinished.connect(self._finish)

    def show_value(self, value: float) -> None:
        if (text := f"{value:.6g}" if 1e-4 <= value < 1 else plain(value)) != self._shown:
            self._shown = text
            self.setText(text)
            self.home(False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.window().setFocus()  # which needs the keys to step and undo

    def _finish(self) -> None:
        if (typed := self.text().strip()) != self._shown:
            self.setText(self._shown)
            self._edited(typed or "0")


class _WeightsChooser(Chooser):
    def __init__(
        self, declared: Weights, edited: Callable[[object], object], classes: Callable[[], list[str]]
    ) -> None:
        super().__init__(declared.label.text(), self._choose)
        self._declared, self._edited, self._classes = declared, edited, classes
        self._value: ClassWeights = ()

    def show_value(self, value: ClassWeights) -> None:
        self._value, rules = value, self._declared.options
        titles = [*map(str, rules.values()), _("By class…")]
        self.offer(titles, list(rules).index(value) if isinstance(value, str) else len(rules))
        self.setToolTip(
            tip((self._declared.help if isinstance(value, str) else self._declared.worded(value)).text())
        )

    def _choose(self, place: int) -> None:
        rules = list(self._declared.options)
        if place < len(rules):
            self._edited(rules[place])
        else:
            self.show_value(self._value)
            now = {} if isinstance(self._value, str) else dict(self._value)
            WeightsDialog(self.window(), self._declared, self._classes(), now, self._edited)


def editor_for(
    declared: Setting, edited: Callable[[object], object], classes: Callable[[], list[str]]
) -> Editor | None:
    name = declared.label.text()
    match declared:
        case Choice():
            return _choice_editor(declared, edited, classes)
        case Whole(least=least, most=most, unlimited=None):
            spinner = Spinner(name, least, most, edited)
            return spinner, spinner.show_value
        case Whole(least=least, most=most, unlimited=unlimited):
            limit = _LimitSpinner(
                name, least - 1, most, lambda value: edited(None if value < least else value)
            )
            limit.setSpecialValueText(str(unlimited))
            return limit, lambda value: limit.show_value(least - 1 if value is None else value)
        case Real():
            entry = _NumberEntry(name, edited)
            return entry, entry.show_value
        case Weights():
            weights = _WeightsChooser(declared, edited, classes)
            return weights, weights.show_value
        case Flag():
            box = QCheckBox(name)
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            box.clicked.connect(lambda: edited(box.isChecked()))
            return box, box.setChecked
    return None


def _choice_editor(
    declared: Choice, edited: Callable[[object], object], classes: Callable[[], list[str]]
) -> Editor:
    offered: list[object] = []
    chooser = Chooser(declared.label.text(), lambda place: edited(offered[place]))

    def show_value(value: object) -> None:
        useless = declared.need_classes if declared.need_classes and not classes() else ()
        offered[:] = [option for option in declared.options if option == value or option not in useless]
        chooser.offer([str(declared.options[option]) for option in offered], offered.index(value))

    return chooser, show_value
