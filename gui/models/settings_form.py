"""A form for any method's settings, built from their declarations."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QValidator
from PySide6.QtWidgets import QCheckBox, QFormLayout, QToolButton, QWidget

from engine.messages import _
from engine.methods.settings import Choice, Flag, Setting, Settings, Whole
from gui.look import set_icon
from gui.widgets import Chooser, Spinner, label, new_form, stack_in, tip

Editor = tuple[QWidget, Callable[[Any], None]]  # the widget, and how to show a value in it


class SettingsForm(QWidget):
    edited = Signal(str, object)

    def __init__(self, kind: type[Settings]) -> None:
        super().__init__()
        self.kind = kind
        (usual, usual_form), (self._conventions, conventions_form) = new_form(), new_form()
        conventions_form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapAllRows)
        self._fold = QToolButton()
        self._fold.setText(_("Conventions"))
        self._fold.setCheckable(True)
        self._fold.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._fold.setToolTip(tip(_("Details on which textbooks differ.")))
        self._fold.toggled.connect(self._unfold)
        self._rows: list[tuple[str, Setting, QFormLayout, Editor]] = []
        for name, declared in kind.declarations().items():
            if (editor := _editor(declared, partial(self.edited.emit, name))) is None:
                continue
            form, widget = conventions_form if declared.is_convention else usual_form, editor[0]
            widget.setToolTip(tip(declared.help.text()))
            if isinstance(widget, QCheckBox):
                form.addRow(widget)
            else:
                title = label(declared.label.text(), "muted")
                title.setToolTip(widget.toolTip())
                form.addRow(title, widget)
            self._rows.append((name, declared, form, editor))
        stack_in(self, usual, self._fold, self._conventions)
        self._unfold(False)

    def show_settings(self, settings: Settings) -> None:
        for name, declared, form, (widget, show_value) in self._rows:
            show_value(getattr(settings, name))
            form.setRowVisible(widget, declared.applies(settings))

    def _unfold(self, is_open: bool) -> None:
        self._conventions.setVisible(is_open)
        set_icon(self._fold, "down" if is_open else "next")


class _LimitSpinner(Spinner):
    """One below the least stands for no limit, and so does an emptied box."""

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        return (QValidator.State.Acceptable, text, position) if not text else super().validate(text, position)

    def stepBy(self, steps: int) -> None:
        """From no limit, a step up skips the limit of 0, which would leave nothing to see."""
        super().stepBy(steps + (steps > 0 and self.value() == self.minimum() == -1))

    def valueFromText(self, text: str) -> int:
        return super().valueFromText(text) if text else self.minimum()


def _editor(declared: Setting, edited: Callable[[object], object]) -> Editor | None:
    name = declared.label.text()
    match declared:
        case Choice(options=options):
            values = list(options)
            chooser = Chooser(name, lambda place: edited(values[place]))
            return chooser, lambda value: chooser.offer(list(map(str, options.values())), values.index(value))
        case Whole(least=least, most=most, unlimited=None):
            spinner = Spinner(name, least, most, edited)
            return spinner, spinner.show_value
        case Whole(least=least, most=most, unlimited=unlimited):
            limit = _LimitSpinner(
                name, least - 1, most, lambda value: edited(None if value < least else value)
            )
            limit.setSpecialValueText(str(unlimited))
            return limit, lambda value: limit.show_value(least - 1 if value is None else value)
        case Flag():
            box = QCheckBox(name)
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            box.clicked.connect(lambda: edited(box.isChecked()))
            return box, box.setChecked
    return None
