"""The fields in which a student types or picks an answer. Each shows its grade by a sign and a colour."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QFrame, QGridLayout, QHBoxLayout, QPushButton, QWidget

from engine.classroom.practice import BlankOutcome
from engine.classroom.print_document import answer_text
from engine.messages import _
from engine.working.question import Blank, ChoiceBlank, NumberBlank
from engine.working.step import cell_text
from gui.widgets.factories import make_button, make_label, make_line_edit, set_style_name

_RIGHT_SIGN = "✓"
_WRONG_SIGN = "✗"
_REVEALED_SIGN = "→"
_BUTTONS_PER_ROW = 2
_MAX_BUTTON_TEXT_WIDTH = 230
_TEXT_PADDING = 12
_KEYS_THAT_OPEN_LIST = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Return, Qt.Key.Key_Space)


class AnswerField(QFrame):
    """The base of the fields: an editor for one blank, beside a sign that shows its grade."""

    answered = Signal(object)  # the typed text, or the index of an option

    def __init__(self, blank: Blank, editor: QWidget, decimals: int) -> None:
        super().__init__()
        self.blank = blank
        self.editor = editor
        self._decimals = decimals
        self._sign = make_label(bold=True)
        self._sign.setFixedWidth(self.fontMetrics().horizontalAdvance(_REVEALED_SIGN) + 2)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(2, 2, 2, 2)
        layout.setSpacing(2)
        layout.addWidget(editor, 1)
        layout.addWidget(self._sign)
        self.setFocusProxy(editor)

    def show_wrong(self) -> None:
        self._show_sign(_WRONG_SIGN, "alarm", _("Wrong"))

    def show_final_answer(self, outcome: BlankOutcome) -> None:
        """Show the correct answer, with a sign for how the student came by it."""
        self._show_correct_answer()
        if outcome in (BlankOutcome.UNAIDED, BlankOutcome.HELPED):
            self._show_sign(_RIGHT_SIGN, "success", _("Right"))
        elif outcome is BlankOutcome.REVEALED:
            self._show_sign(_REVEALED_SIGN, "note", _("Revealed"))
        else:
            self._show_sign("", "", _("Given"))

    def _show_correct_answer(self) -> None:
        """Put the correct answer in the editor, and stop it from taking any other."""
        raise NotImplementedError

    def _show_sign(self, sign: str, style_name: str, meaning: str) -> None:
        self._sign.setText(sign)
        self._sign.setToolTip(meaning)
        self.editor.setAccessibleDescription(meaning)
        set_style_name(self, style_name)


class NumberField(AnswerField):
    """A line edit for a number, wide enough for `digits` digits."""

    edited = Signal(str)

    def __init__(self, blank: NumberBlank, name: str, decimals: int, digits: int) -> None:
        self._line_edit = make_line_edit(name)
        set_style_name(self._line_edit, "answer")
        self._line_edit.setAlignment(Qt.AlignmentFlag.AlignRight)
        super().__init__(blank, self._line_edit, decimals)
        self._line_edit.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * digits) + _TEXT_PADDING)
        self.setFixedWidth(self.sizeHint().width())
        self._is_restored = False
        self._line_edit.returnPressed.connect(self._accept_restored_text)
        self._line_edit.editingFinished.connect(self._submit)
        self._line_edit.textEdited.connect(self.edited)

    def restore(self, text: str) -> None:
        """Show what the student had typed here. It is graded only when they press Enter or change it."""
        self._line_edit.setText(text)
        self._is_restored = bool(text)

    def show_wrong(self) -> None:
        super().show_wrong()
        if self._line_edit.hasFocus():
            self._line_edit.selectAll()

    def _accept_restored_text(self) -> None:
        if self._is_restored:
            self._is_restored = False
            self._line_edit.setModified(True)

    def _submit(self) -> None:
        """Submit each answer once, after Enter or Tab, but not on a switch to another window."""
        if self.isActiveWindow() and self._line_edit.isModified() and self._line_edit.text().strip():
            self._line_edit.setModified(False)
            self.answered.emit(self._line_edit.text())

    def _show_correct_answer(self) -> None:
        text = answer_text(self.blank, self._decimals)
        self._line_edit.setText(text)
        self._line_edit.setReadOnly(True)
        self._line_edit.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        extra_width = (
            self.fontMetrics().horizontalAdvance(text) + _TEXT_PADDING - self._line_edit.minimumWidth()
        )
        if extra_width > 0:
            self._line_edit.setFixedWidth(self._line_edit.minimumWidth() + extra_width)
            self.setFixedWidth(self.minimumWidth() + extra_width)


class ButtonsField(AnswerField):
    """A choice with a button for each option."""

    def __init__(self, choice: ChoiceBlank, decimals: int) -> None:
        holder = QWidget()
        super().__init__(choice, holder, decimals)
        holder.setAccessibleName(choice.prompt.text())
        self._correct_options = choice.correct_options
        self._buttons: list[QPushButton] = []
        grid = QGridLayout(holder)
        grid.setContentsMargins(2, 2, 2, 2)
        for index, option in enumerate(choice.options):
            text = cell_text(option, decimals)
            elided = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, _MAX_BUTTON_TEXT_WIDTH)
            button = make_button(elided, partial(self.answered.emit, index))
            self._buttons.append(button)
            button.setAccessibleName(text)
            button.setAutoDefault(True)  # so that Enter presses it
            grid.addWidget(button, *divmod(index, _BUTTONS_PER_ROW))
        self.setFocusProxy(self._buttons[0])

    def _show_correct_answer(self) -> None:
        for index, button in enumerate(self._buttons):
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.setEnabled(index in self._correct_options)
            button.blockSignals(True)
        set_style_name(self._buttons[self._correct_options[0]], "primary")


class ComboBoxField(AnswerField):
    """A choice from a drop-down list, for many options or for a cell of a table."""

    def __init__(self, choice: ChoiceBlank, name: str, decimals: int) -> None:
        self._combo_box = _AnswerComboBox()
        self._combo_box.setAccessibleName(name)
        texts = [cell_text(option, decimals) for option in choice.options]
        self._combo_box.addItems(texts)
        self._combo_box.setCurrentIndex(-1)
        self._combo_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._combo_box.setMinimumContentsLength(min(max(map(len, texts)), 30))
        super().__init__(choice, self._combo_box, decimals)
        self._combo_box.activated.connect(self.answered.emit)

    def _show_correct_answer(self) -> None:
        self._combo_box.clear()
        self._combo_box.addItem(answer_text(self.blank, self._decimals))
        self._combo_box.setFocusPolicy(Qt.FocusPolicy.NoFocus)


class _AnswerComboBox(QComboBox):
    """Only a choice from the open list is an answer: keys and the wheel must not try each in turn."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text().strip() or event.key() in _KEYS_THAT_OPEN_LIST:
            self.showPopup()
        else:
            event.ignore()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
