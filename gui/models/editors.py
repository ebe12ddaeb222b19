"""The widget for each kind of setting."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QValidator
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from engine.digits import plain
from engine.features.dataset import MOST_CLASSES
from engine.messages import _
from engine.methods.settings import (
    ByColumn,
    Choice,
    ClassWeights,
    Flag,
    Name,
    PerColumn,
    Real,
    Setting,
    Weights,
    Whole,
)
from engine.table.column import Role
from engine.table.table import Table
from gui.models.columns_dialog import ColumnsDialog
from gui.models.weights_dialog import WeightsDialog
from gui.widgets import Chooser, Spinner, button, tip

Editor = tuple[QWidget, Callable[[Any], None]]  # the widget, and how to show a value in it


def _classes_of(table: Table) -> list[str]:
    return list(table.target.categories[:MOST_CLASSES]) if table.target else []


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

    def __init__(self, declared: Real, edited: Callable[[object], object]) -> None:
        super().__init__()
        self.setAccessibleName(declared.label.text())
        self.setPlaceholderText(str(declared.automatic or ""))
        self._shown, self._edited = "", edited
        self.editingFinished.connect(self._finish)

    def show_value(self, value: float | None) -> None:
        text = "" if value is None else f"{value:.6g}" if 1e-4 <= value < 1 else plain(value)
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


class _WeightsChooser(Chooser):
    def __init__(
        self, declared: Weights, edited: Callable[[object], object], table: Callable[[], Table]
    ) -> None:
        super().__init__(declared.label.text(), self._choose)
        self._declared, self._edited, self._table = declared, edited, table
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
            WeightsDialog(self.window(), self._declared, _classes_of(self._table()), now, self._edited)


def editor_for(
    declared: Setting, edited: Callable[[object], object], table: Callable[[], Table]
) -> Editor | None:
    name = declared.label.text()
    match declared:
        case Choice():
            return _choice_editor(declared, edited, table)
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
            entry = _NumberEntry(declared, edited)
            return entry, entry.show_value
        case Weights():
            weights = _WeightsChooser(declared, edited, table)
            return weights, weights.show_value
        case Name():
            return _name_editor(declared, edited, table)
        case PerColumn():
            return _columns_editor(declared, edited, table)
        case Flag():
            box = QCheckBox(name)
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            box.clicked.connect(lambda: edited(box.isChecked()))
            return box, box.setChecked
    return None


def _choice_editor(
    declared: Choice, edited: Callable[[object], object], table: Callable[[], Table]
) -> Editor:
    offered: list[object] = []
    chooser = Chooser(declared.label.text(), lambda place: edited(offered[place]))

    def show_value(value: object) -> None:
        useless = declared.need_classes if declared.need_classes and not _classes_of(table()) else ()
        offered[:] = [option for option in declared.options if option == value or option not in useless]
        chooser.offer([str(declared.options[option]) for option in offered], offered.index(value))

    return chooser, show_value


def _name_editor(declared: Name, edited: Callable[[object], object], table: Callable[[], Table]) -> Editor:
    offered: list[str] = []
    chooser = Chooser(declared.label.text(), lambda place: edited(offered[place]))

    def show_value(value: str) -> None:
        columns = [column.name for column in table().columns if column.role is not Role.TARGET]
        offered[:] = dict.fromkeys(["", *(columns if declared.is_column else _classes_of(table())), value])
        chooser.offer([str(declared.worded(name)) for name in offered], offered.index(value))

    return chooser, show_value


def _columns_editor(
    declared: PerColumn, edited: Callable[[object], object], table: Callable[[], Table]
) -> Editor:
    now: dict[str, str] = {}

    def choose() -> None:
        numbers = [column.name for column in table().with_role_of(Role.INPUT) if column.kind.is_ordered]
        ColumnsDialog(opener.window(), declared, numbers, now, edited)

    def show_value(value: ByColumn) -> None:
        now.clear()
        now.update(value)
        opener.setText(_("Columns: {n}…", n=len(value)) if value else _("None…"))

    opener = button("", choose)
    opener.setAccessibleName(declared.label.text())
    return opener, show_value
