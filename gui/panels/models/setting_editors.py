"""The widget for each kind of setting."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QValidator
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from engine.data.column import ColumnRole
from engine.data.table import Table
from engine.formatting import format_exact
from engine.messages import _
from engine.models.settings import (
    BooleanSetting,
    ChoiceSetting,
    ClassWeights,
    ClassWeightsSetting,
    ColumnChoices,
    FloatSetting,
    IntegerSetting,
    NameSetting,
    PerColumnSetting,
    Setting,
)
from engine.preprocessing.dataset import MAX_CLASSES
from gui.panels.models.class_weights_dialog import ClassWeightsDialog
from gui.panels.models.per_column_dialog import PerColumnDialog
from gui.widgets.factories import ComboBox, SpinBox, make_button, plain_tooltip

SettingEditor = tuple[QWidget, Callable[[Any], None]]  # the widget, and how to show a value in it


def _classes_of(table: Table) -> list[str]:
    return list(table.target.categories[:MAX_CLASSES]) if table.target else []


class _LimitSpinBox(SpinBox):
    """One below the least stands for no limit, and so does an emptied box."""

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        return (QValidator.State.Acceptable, text, position) if not text else super().validate(text, position)

    def stepBy(self, steps: int) -> None:
        """From no limit, a step up skips the limit of 0, which would leave nothing to see."""
        super().stepBy(steps + (steps > 0 and self.value() == self.minimum() == -1))

    def valueFromText(self, text: str) -> int:
        return super().valueFromText(text) if text else self.minimum()


class _NumberLineEdit(QLineEdit):
    """Reports what was typed once it is complete. It shows the value in force until that changes."""

    def __init__(self, declared: FloatSetting, edited: Callable[[object], object]) -> None:
        super().__init__()
        self.setAccessibleName(declared.label.text())
        self.setPlaceholderText(str(declared.none_label or ""))
        self._shown, self._edited = "", edited
        self.editingFinished.connect(self._finish)

    def show_value(self, value: float | None) -> None:
        text = "" if value is None else f"{value:.6g}" if 1e-4 <= value < 1 else format_exact(value)
        if text != self._shown:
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
            self._edited(typed or (None if self.placeholderText() else "0"))


class _WeightsComboBox(ComboBox):
    def __init__(
        self, declared: ClassWeightsSetting, edited: Callable[[object], object], table: Callable[[], Table]
    ) -> None:
        super().__init__(declared.label.text(), self._choose)
        self._declared, self._edited, self._table = declared, edited, table
        self._value: ClassWeights = ()

    def show_value(self, value: ClassWeights) -> None:
        self._value, rules = value, self._declared.options
        titles = [*map(str, rules.values()), _("By class…")]
        self.set_items(titles, list(rules).index(value) if isinstance(value, str) else len(rules))
        self.setToolTip(
            plain_tooltip(
                (self._declared.help if isinstance(value, str) else self._declared.format_value(value)).text()
            )
        )

    def _choose(self, place: int) -> None:
        rules = list(self._declared.options)
        if place < len(rules):
            self._edited(rules[place])
        else:
            self.show_value(self._value)
            now = {} if isinstance(self._value, str) else dict(self._value)
            ClassWeightsDialog(self.window(), self._declared, _classes_of(self._table()), now, self._edited)


def make_setting_editor(
    declared: Setting, edited: Callable[[object], object], table: Callable[[], Table]
) -> SettingEditor | None:
    name = declared.label.text()
    match declared:
        case ChoiceSetting():
            return _choice_editor(declared, edited, table)
        case IntegerSetting(minimum=least, maximum=most, none_label=None):
            spinner = SpinBox(name, least, most, edited)
            return spinner, spinner.set_value_silently
        case IntegerSetting(minimum=least, maximum=most, none_label=unlimited):
            limit = _LimitSpinBox(
                name, least - 1, most, lambda value: edited(None if value < least else value)
            )
            limit.setSpecialValueText(str(unlimited))
            return limit, lambda value: limit.set_value_silently(least - 1 if value is None else value)
        case FloatSetting():
            entry = _NumberLineEdit(declared, edited)
            return entry, entry.show_value
        case ClassWeightsSetting():
            weights = _WeightsComboBox(declared, edited, table)
            return weights, weights.show_value
        case NameSetting():
            return _name_editor(declared, edited, table)
        case PerColumnSetting():
            return _columns_editor(declared, edited, table)
        case BooleanSetting():
            box = QCheckBox(name)
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            box.clicked.connect(lambda: edited(box.isChecked()))
            return box, box.setChecked
    return None


def _choice_editor(
    declared: ChoiceSetting, edited: Callable[[object], object], table: Callable[[], Table]
) -> SettingEditor:
    offered: list[object] = []
    chooser = ComboBox(declared.label.text(), lambda place: edited(offered[place]))

    def show_value(value: object) -> None:
        useless = (
            declared.classification_only if declared.classification_only and not _classes_of(table()) else ()
        )
        offered[:] = [option for option in declared.options if option == value or option not in useless]
        chooser.set_items([str(declared.options[option]) for option in offered], offered.index(value))

    return chooser, show_value


def _name_editor(
    declared: NameSetting, edited: Callable[[object], object], table: Callable[[], Table]
) -> SettingEditor:
    offered: list[str] = []
    chooser = ComboBox(declared.label.text(), lambda place: edited(offered[place]))

    def show_value(value: str) -> None:
        columns = [column.name for column in table().columns if column.role is not ColumnRole.TARGET]
        offered[:] = dict.fromkeys(["", *(columns if declared.is_column else _classes_of(table())), value])
        chooser.set_items([str(declared.format_value(name)) for name in offered], offered.index(value))

    return chooser, show_value


def _columns_editor(
    declared: PerColumnSetting, edited: Callable[[object], object], table: Callable[[], Table]
) -> SettingEditor:
    now: dict[str, str] = {}

    def choose() -> None:
        numbers = [
            column.name for column in table().columns_with_role(ColumnRole.INPUT) if column.kind.is_numeric
        ]
        PerColumnDialog(opener.window(), declared, numbers, now, edited)

    def show_value(value: ColumnChoices) -> None:
        now.clear()
        now.update(value)
        opener.setText(_("Columns: {n}…", n=len(value)) if value else _("None…"))

    opener = make_button("", choose)
    opener.setAccessibleName(declared.label.text())
    return opener, show_value
