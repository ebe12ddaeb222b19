"""A dialog that builds its value as the form changes, and can be accepted only while that is valid."""

import math
from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

from PySide6.QtCore import QSize, Qt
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
from gui.widgets.scroll_column import ScrollColumn

T = TypeVar("T")
MAX_SEED = 2**31 - 1
_MAX_NAME_WIDTH = 220  # in pixels
_MAX_FIELDS_UNSCROLLED = 10
_FOOTER_HEIGHT = 5  # of the error, the buttons and the margins, in line heights


class FormDialog(QDialog, Generic[T]):
    """The base of dialogs that turn a form into a value, which is passed to `on_done` on acceptance.

    A subclass adds its fields, implements `build_value`, and then calls `lay_out_and_open`.
    """

    def __init__(
        self, parent: QWidget, title: str, confirm_text: str, on_done: Callable[[T], object]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(28 * self.fontMetrics().height())
        self._on_done = on_done
        self._fields, self.form = make_form()
        self._error_label = make_label(style_name="fault", wraps=True)
        self._confirm_button = make_button(confirm_text, self._finish)
        self._confirm_button.setDefault(True)

    def build_value(self) -> T:
        """Return the value that the form describes, or raise a DataError that says why there is none."""
        raise NotImplementedError

    def update_preview(self) -> None:
        """Show what the form would do. Like `build_value`, it may raise a DataError."""
        self.build_value()

    def lay_out_and_open(self, beside: QWidget | None = None, form_width: int = 17) -> None:
        """Open the dialog, once all its fields are added.

        `beside` goes to the right of the form, which is then at least `form_width` line heights wide.
        """
        cancel = make_button(_("Cancel"), self.reject)
        cancel.setAutoDefault(False)
        room = self.main_window_size()
        line_height = self.fontMetrics().height()
        if beside is not None:
            self._fields.setFixedWidth(max(form_width * line_height, self._fields.minimumSizeHint().width()))
        body: QWidget = self._fields
        is_too_high = body.sizeHint().height() + _FOOTER_HEIGHT * line_height > room.height()
        if is_too_high:  # the buttons would be off a small screen
            body = ScrollColumn(body, grows=body)
        if beside is not None:
            body = hbox(body if is_too_high else vbox(body, STRETCH), beside, spacing=16)
            body.layout().setStretch(1, 1)  # type: ignore[union-attr]
        page = vbox(
            body, self._error_label, hbox(STRETCH, cancel, self._confirm_button), margins=(16, 12), spacing=8
        )
        set_vbox_layout(self, page)
        self.refresh()
        # Left to itself, Qt gives a dialog at most two thirds of the screen, whatever its form needs.
        self.adjustSize()
        size = self.size().expandedTo(self.minimumSizeHint() if beside is None else self.sizeHint())
        size = size.boundedTo(room)
        self.resize(size.width(), room.height() if is_too_high else size.height())
        self.open()

    def main_window_size(self) -> QSize:
        """Return the size of the window that the dialog belongs to, which is known to fit the screen."""
        window: QWidget = self
        while parent := window.parentWidget():
            window = parent
        return window.size()

    def refresh(self) -> None:
        """Update the preview, and show or clear the error."""
        try:
            self.update_preview()
        except DataError as error:
            self.show_error(error)
        else:
            self.show_error(None)

    def show_error(self, error: DataError | None) -> None:
        """Show the error, if there is one, and disable the confirming button while it stands."""
        self._error_label.setText(str(error or ""))
        self._confirm_button.setEnabled(error is None)
        if self.isVisible():  # Qt does not enlarge a window for text that wraps onto more lines
            self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))

    def add_line_edit(self, name: str, text: str = "", hint: str = "") -> QLineEdit:
        line_edit = make_line_edit(name, text, hint)
        line_edit.textEdited.connect(lambda: self.refresh())
        self.form.addRow(make_label(name, "muted"), line_edit)
        return line_edit

    def add_combo_box(self, name: str, texts: list[str], current: int = 0) -> ComboBox:
        combo_box = ComboBox(name, lambda _index: self.refresh())
        combo_box.set_items(texts, current)
        self.form.addRow(make_label(name, "muted"), combo_box)
        return combo_box

    def add_spin_box(self, name: str, minimum: int, maximum: int, value: int) -> SpinBox:
        spin_box = SpinBox(name, minimum, maximum, lambda _value: self.refresh())
        spin_box.setKeyboardTracking(True)
        spin_box.set_value_silently(value)
        self.form.addRow(make_label(name, "muted"), spin_box)
        return spin_box

    def add_check_box(self, text: str, is_checked: bool) -> QCheckBox:
        check_box = QCheckBox(text)
        check_box.setChecked(is_checked)
        check_box.clicked.connect(lambda: self.refresh())
        self.form.addRow(check_box)
        return check_box

    def add_named_fields(self, fields: Mapping[str, QWidget]) -> None:
        """Add fields labelled with the user's own names. Long names are elided, and many fields scroll."""
        container, form = make_form()
        for name, field in fields.items():
            elided = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, _MAX_NAME_WIDTH)
            form.addRow(make_label(elided), field)
        if len(fields) > _MAX_FIELDS_UNSCROLLED:
            scroll = QScrollArea(widgetResizable=True)
            scroll.setWidget(container)
            container = scroll
        self.form.addRow(container)

    def _finish(self) -> None:
        try:
            value = self.build_value()
        except DataError as error:
            self.show_error(error)
        else:
            self.accept()
            self._on_done(value)


def parse_numbers(text: str) -> list[float]:
    """Return the numbers in a text that separates them by commas or spaces, or raise a DataError."""
    words = normalise_text(text).replace("、", " ").translate(str.maketrans(",;[]()", "      ")).split()
    return list(map(parse_number, words))


def parse_number(text: str) -> float:
    """Return the number or the percentage in a text, or raise a DataError."""
    number = ParseFormat().parse_number(normalise_text(text))
    if math.isnan(number):
        raise DataError(
            message("“{text}” is not a number.", text=text), message("Write numbers as in 2.5, 10.")
        )
    return number
