"""The widget for each kind of setting."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QValidator
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from engine.data.column import ColumnRole
from engine.data.limits import MAX_CLASSES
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
from gui.panels.models.class_weights_dialog import ClassWeightsDialog
from gui.panels.models.per_column_dialog import PerColumnDialog
from gui.widgets.factories import ComboBox, SpinBox, make_button, plain_tooltip

SettingEditor = tuple[QWidget, Callable[[Any], None]]  # the widget, and a function that shows a value


def _class_names(table: Table) -> list[str]:
    return list(table.target.categories[:MAX_CLASSES]) if table.target else []


class _LimitSpinBox(SpinBox):
    """A spin box whose lowest value stands for no limit, as does an emptied box."""

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        return (QValidator.State.Acceptable, text, position) if not text else super().validate(text, position)

    def stepBy(self, steps: int) -> None:
        """Step as usual, but going up from no limit skip the limit of 0, which would leave nothing to see."""
        if steps > 0 and self.value() == self.minimum() == -1:
            steps += 1
        super().stepBy(steps)

    def valueFromText(self, text: str) -> int:
        return super().valueFromText(text) if text else self.minimum()


class _NumberLineEdit(QLineEdit):
    """Reports a typed number when editing ends, and shows the value in force until that changes."""

    def __init__(self, setting: FloatSetting, on_edited: Callable[[object], object]) -> None:
        super().__init__()
        self.setAccessibleName(setting.label.text())
        self.setPlaceholderText(str(setting.none_label or ""))
        self._shown_text = ""
        self._on_edited = on_edited
        self.editingFinished.connect(self._finish)

    def show_value(self, value: float | None) -> None:
        if value is None:
            text = ""
        elif 1e-4 <= value < 1:
            text = f"{value:.6g}"
        else:
            text = format_exact(value)
        if text != self._shown_text:
            self._shown_text = text
            self.setText(text)
            self.home(False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.window().setFocus()  # the window needs the keys for stepping and for undo

    def _finish(self) -> None:
        if (typed := self.text().strip()) != self._shown_text:
            self.setText(self._shown_text)
            value_if_empty = None if self.placeholderText() else "0"
            self._on_edited(typed or value_if_empty)


class _WeightsComboBox(ComboBox):
    def __init__(
        self,
        setting: ClassWeightsSetting,
        on_edited: Callable[[object], object],
        get_table: Callable[[], Table],
    ) -> None:
        super().__init__(setting.label.text(), self._choose)
        self._setting = setting
        self._on_edited = on_edited
        self._get_table = get_table
        self._value: ClassWeights = ()

    def show_value(self, value: ClassWeights) -> None:
        self._value = value
        rules = self._setting.options
        titles = [*map(str, rules.values()), _("By class…")]
        self.set_items(titles, list(rules).index(value) if isinstance(value, str) else len(rules))
        tooltip = self._setting.help if isinstance(value, str) else self._setting.format_value(value)
        self.setToolTip(plain_tooltip(tooltip.text()))

    def _choose(self, index: int) -> None:
        rules = list(self._setting.options)
        if index < len(rules):
            self._on_edited(rules[index])
        else:
            self.show_value(self._value)
            current = {} if isinstance(self._value, str) else dict(self._value)
            ClassWeightsDialog(
                self.window(), self._setting, _class_names(self._get_table()), current, self._on_edited
            )


def make_setting_editor(
    setting: Setting, on_edited: Callable[[object], object], get_table: Callable[[], Table]
) -> SettingEditor | None:
    """Return the editor for a setting, or None if that kind of setting has no widget.

    `on_edited` receives each value that the user enters. `get_table` returns the current table.
    """
    name = setting.label.text()
    match setting:
        case ChoiceSetting():
            return _make_choice_editor(setting, on_edited, get_table)
        case IntegerSetting(minimum=minimum, maximum=maximum, none_label=None):
            spin_box = SpinBox(name, minimum, maximum, on_edited)
            return spin_box, spin_box.set_value_silently
        case IntegerSetting(minimum=minimum, maximum=maximum, none_label=none_label):
            limit = _LimitSpinBox(
                name, minimum - 1, maximum, lambda value: on_edited(None if value < minimum else value)
            )
            limit.setSpecialValueText(str(none_label))
            return limit, lambda value: limit.set_value_silently(minimum - 1 if value is None else value)
        case FloatSetting():
            line_edit = _NumberLineEdit(setting, on_edited)
            return line_edit, line_edit.show_value
        case ClassWeightsSetting():
            weights = _WeightsComboBox(setting, on_edited, get_table)
            return weights, weights.show_value
        case NameSetting():
            return _make_name_editor(setting, on_edited, get_table)
        case PerColumnSetting():
            return _make_per_column_editor(setting, on_edited, get_table)
        case BooleanSetting():
            box = QCheckBox(name)
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            box.clicked.connect(lambda: on_edited(box.isChecked()))
            return box, box.setChecked
    return None


def _make_choice_editor(
    setting: ChoiceSetting, on_edited: Callable[[object], object], get_table: Callable[[], Table]
) -> SettingEditor:
    options: list[object] = []
    combo_box = ComboBox(setting.label.text(), lambda index: on_edited(options[index]))

    def show_value(value: object) -> None:
        inapplicable = setting.classification_only
        if inapplicable and _class_names(get_table()):
            inapplicable = ()
        options[:] = [option for option in setting.options if option == value or option not in inapplicable]
        combo_box.set_items([str(setting.options[option]) for option in options], options.index(value))

    return combo_box, show_value


def _make_name_editor(
    setting: NameSetting, on_edited: Callable[[object], object], get_table: Callable[[], Table]
) -> SettingEditor:
    options: list[str] = []
    combo_box = ComboBox(setting.label.text(), lambda index: on_edited(options[index]))

    def show_value(value: str) -> None:
        columns = [column.name for column in get_table().columns if column.role is not ColumnRole.TARGET]
        options[:] = dict.fromkeys(
            ["", *(columns if setting.is_column else _class_names(get_table())), value]
        )
        combo_box.set_items([str(setting.format_value(name)) for name in options], options.index(value))

    return combo_box, show_value


def _make_per_column_editor(
    setting: PerColumnSetting, on_edited: Callable[[object], object], get_table: Callable[[], Table]
) -> SettingEditor:
    current: dict[str, str] = {}

    def choose() -> None:
        numeric_inputs = [
            column.name
            for column in get_table().columns_with_role(ColumnRole.INPUT)
            if column.kind.is_numeric
        ]
        PerColumnDialog(button.window(), setting, numeric_inputs, current, on_edited)

    def show_value(value: ColumnChoices) -> None:
        current.clear()
        current.update(value)
        button.setText(_("Columns: {n}…", n=len(value)) if value else _("None…"))

    button = make_button("", choose)
    button.setAccessibleName(setting.label.text())
    return button, show_value
