"""A dialog that works out its result as the form changes, and offers it only while there is one."""

import math
from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QScrollArea, QWidget

from engine.data.parsing import ParseFormat, normalise_text
from engine.errors import DataError
from engine.messages import _, message
from gui.widgets.factories import (
    STRETCH,
    ComboBox,
    SpinBox,
    hbox,
    make_button,
    make_form,
    make_label,
    make_line_edit,
    set_vbox_layout,
    vbox,
)

T = TypeVar("T")
MAX_SEED = 2**31 - 1
_WIDEST_NAME, _MOST_LINES = 220, 10


class FormDialog(QDialog, Generic[T]):
    def __init__(self, parent: QWidget, title: str, verb: str, done: Callable[[T], object]) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(28 * self.fontMetrics().height())
        self._done = done
        self._fields, self.form = make_form()
        self._problem = make_label(look="fault", wraps=True)
        self._confirm = make_button(verb, self._finish)
        self._confirm.setDefault(True)

    def build_value(self) -> T:
        """Raises DataError while the form makes none."""
        raise NotImplementedError

    def update_preview(self) -> None:
        """Show what the form would do. It may raise DataError too."""
        self.build_value()

    def lay_out_and_open(self, beside: QWidget | None = None, form_width: int = 17) -> None:
        """Call this once the form is filled. Its width is in heights of a line."""
        cancel = make_button(_("Cancel"), self.reject)
        cancel.setAutoDefault(False)
        body: QWidget = self._fields
        if beside is not None:
            self._fields.setFixedWidth(form_width * self.fontMetrics().height())
            body = hbox(vbox(self._fields, STRETCH), beside, spacing=16)
        page = vbox(body, self._problem, hbox(STRETCH, cancel, self._confirm), margins=(16, 12), spacing=8)
        set_vbox_layout(self, page)
        self.refresh()
        self.open()

    def refresh(self) -> None:
        try:
            self.update_preview()
        except DataError as problem:
            self.show_error(problem)
        else:
            self.show_error(None)

    def show_error(self, problem: DataError | None) -> None:
        self._problem.setText(str(problem or ""))
        self._confirm.setEnabled(problem is None)

    def add_line_edit(self, name: str, text: str = "", hint: str = "") -> QLineEdit:
        made = make_line_edit(name, text, hint)
        made.textEdited.connect(lambda: self.refresh())
        self.form.addRow(make_label(name, "muted"), made)
        return made

    def add_combo_box(self, name: str, texts: list[str], current: int = 0) -> ComboBox:
        made = ComboBox(name, lambda _place: self.refresh())
        made.set_items(texts, current)
        self.form.addRow(make_label(name, "muted"), made)
        return made

    def add_spin_box(self, name: str, least: int, most: int, value: int) -> SpinBox:
        made = SpinBox(name, least, most, lambda _value: self.refresh())
        made.setKeyboardTracking(True)
        made.set_value_silently(value)
        self.form.addRow(make_label(name, "muted"), made)
        return made

    def add_check_box(self, text: str, is_ticked: bool) -> QCheckBox:
        made = QCheckBox(text)
        made.setChecked(is_ticked)
        made.clicked.connect(lambda: self.refresh())
        self.form.addRow(made)
        return made

    def add_named_fields(self, fields: Mapping[str, QWidget]) -> None:
        """Under the user's own names, which may be long and many."""
        lines, form = make_form()
        for name, field in fields.items():
            form.addRow(
                make_label(self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, _WIDEST_NAME)),
                field,
            )
        if len(fields) > _MOST_LINES:
            scroll = QScrollArea(widgetResizable=True)
            scroll.setWidget(lines)
            lines = scroll
        self.form.addRow(lines)

    def _finish(self) -> None:
        try:
            outcome = self.build_value()
        except DataError as problem:
            self.show_error(problem)
        else:
            self.accept()
            self._done(outcome)


def parse_numbers(text: str) -> list[float]:
    """Numbers with commas or spaces between them."""
    words = normalise_text(text).replace("、", " ").translate(str.maketrans(",;[]()", "      ")).split()
    numbers = [ParseFormat().parse_number(word) for word in words]
    for word, number in zip(words, numbers, strict=True):
        if math.isnan(number):
            raise DataError(
                message("“{text}” is not a number.", text=word), message("Write numbers as in 2.5, 10.")
            )
    return numbers
