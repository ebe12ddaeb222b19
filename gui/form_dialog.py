"""A dialog that works out its result as the form changes, and offers it only while there is one."""

import math
from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QScrollArea, QWidget

from engine.errors import DataError
from engine.messages import _, message
from engine.table.spelling import Spelling, folded
from gui.widgets import STRETCH, Chooser, Spinner, button, column, entry, label, new_form, row, stack_in

T = TypeVar("T")
MOST_SEED = 2**31 - 1
_WIDEST_NAME, _MOST_LINES = 220, 10


class FormDialog(QDialog, Generic[T]):
    def __init__(self, parent: QWidget, title: str, verb: str, done: Callable[[T], object]) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(28 * self.fontMetrics().height())
        self._done = done
        self._fields, self.form = new_form()
        self._problem = label(look="fault", wraps=True)
        self._confirm = button(verb, self._finish)
        self._confirm.setDefault(True)

    def outcome(self) -> T:
        """Raises DataError while the form makes none."""
        raise NotImplementedError

    def preview(self) -> None:
        """Show what the form would do. It may raise DataError too."""
        self.outcome()

    def present(self, beside: QWidget | None = None, form_width: int = 17) -> None:
        """Call this once the form is filled. Its width is in heights of a line."""
        cancel = button(_("Cancel"), self.reject)
        cancel.setAutoDefault(False)
        body: QWidget = self._fields
        if beside is not None:
            self._fields.setFixedWidth(form_width * self.fontMetrics().height())
            body = row(column(self._fields, STRETCH), beside, spacing=16)
        page = column(body, self._problem, row(STRETCH, cancel, self._confirm), margins=(16, 12), spacing=8)
        stack_in(self, page)
        self.refresh()
        self.open()

    def refresh(self) -> None:
        try:
            self.preview()
        except DataError as problem:
            self.show_problem(problem)
        else:
            self.show_problem(None)

    def show_problem(self, problem: DataError | None) -> None:
        self._problem.setText(str(problem or ""))
        self._confirm.setEnabled(problem is None)

    def add_entry(self, name: str, text: str = "", hint: str = "") -> QLineEdit:
        made = entry(name, text, hint)
        made.textEdited.connect(lambda: self.refresh())
        self.form.addRow(label(name, "muted"), made)
        return made

    def add_chooser(self, name: str, texts: list[str], current: int = 0) -> Chooser:
        made = Chooser(name, lambda _place: self.refresh())
        made.offer(texts, current)
        self.form.addRow(label(name, "muted"), made)
        return made

    def add_spinner(self, name: str, least: int, most: int, value: int) -> Spinner:
        made = Spinner(name, least, most, lambda _value: self.refresh())
        made.setKeyboardTracking(True)
        made.show_value(value)
        self.form.addRow(label(name, "muted"), made)
        return made

    def add_tick(self, text: str, is_ticked: bool) -> QCheckBox:
        made = QCheckBox(text)
        made.setChecked(is_ticked)
        made.clicked.connect(lambda: self.refresh())
        self.form.addRow(made)
        return made

    def add_named(self, fields: Mapping[str, QWidget]) -> None:
        """Under the user's own names, which may be long and many."""
        lines, form = new_form()
        for name, field in fields.items():
            form.addRow(
                label(self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, _WIDEST_NAME)), field
            )
        if len(fields) > _MOST_LINES:
            scroll = QScrollArea(widgetResizable=True)
            scroll.setWidget(lines)
            lines = scroll
        self.form.addRow(lines)

    def _finish(self) -> None:
        try:
            outcome = self.outcome()
        except DataError as problem:
            self.show_problem(problem)
        else:
            self.accept()
            self._done(outcome)


def numbers_in(text: str) -> list[float]:
    """Numbers with commas or spaces between them."""
    words = folded(text).replace("、", " ").translate(str.maketrans(",;[]()", "      ")).split()
    numbers = [Spelling().number(word) for word in words]
    for word, number in zip(words, numbers, strict=True):
        if math.isnan(number):
            raise DataError(
                message("“{text}” is not a number.", text=word), message("Write numbers as in 2.5, 10.")
            )
    return numbers
