"""The places where a student types or picks an answer. Each shows a sign as well as a colour."""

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

_RIGHT, _WRONG, _REVEALED = "✓", "✗", "→"
_BUTTONS_ABREAST, _WIDEST_BUTTON = 2, 230


class AnswerField(QFrame):
    answered = Signal(object)  # a text, or the place of an option

    def __init__(self, blank: Blank, editor: QWidget, decimals: int) -> None:
        super().__init__()
        self.blank, self.editor, self._decimals = blank, editor, decimals
        self._sign = make_label(bold=True)
        self._sign.setFixedWidth(self.fontMetrics().horizontalAdvance(_REVEALED) + 2)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(2, 2, 2, 2)
        layout.setSpacing(2)
        layout.addWidget(editor, 1)
        layout.addWidget(self._sign)
        self.setFocusProxy(editor)

    def show_wrong(self) -> None:
        self._show(_WRONG, "alarm", _("Wrong"))

    def show_final_answer(self, outcome: BlankOutcome) -> None:
        self._fill()
        if outcome in (BlankOutcome.UNAIDED, BlankOutcome.HELPED):
            self._show(_RIGHT, "success", _("Right"))
        elif outcome is BlankOutcome.REVEALED:
            self._show(_REVEALED, "note", _("Revealed"))
        else:
            self._show("", "", _("Given"))

    def _fill(self) -> None:
        """Show the answer, and take no other."""
        raise NotImplementedError

    def _show(self, sign: str, look: str, meaning: str) -> None:
        self._sign.setText(sign)
        self._sign.setToolTip(meaning)
        self.editor.setAccessibleDescription(meaning)
        set_style_name(self, look)


class NumberField(AnswerField):
    edited = Signal(str)

    def __init__(self, figure: NumberBlank, name: str, decimals: int, digits: int) -> None:
        self._entry = make_line_edit(name)
        set_style_name(self._entry, "answer")
        self._entry.setAlignment(Qt.AlignmentFlag.AlignRight)
        super().__init__(figure, self._entry, decimals)
        self._entry.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * digits) + 12)
        self.setFixedWidth(self.sizeHint().width())
        self._is_restored = False
        self._entry.returnPressed.connect(self._accept_restored_text)
        self._entry.editingFinished.connect(self._offer)
        self._entry.textEdited.connect(self.edited)

    def restore(self, text: str) -> None:
        """Show what the student had typed here. It is marked only when they press Enter or change it."""
        self._entry.setText(text)
        self._is_restored = bool(text)

    def show_wrong(self) -> None:
        super().show_wrong()
        if self._entry.hasFocus():
            self._entry.selectAll()

    def _accept_restored_text(self) -> None:
        if self._is_restored:
            self._is_restored = False
            self._entry.setModified(True)

    def _offer(self) -> None:
        """Once for each answer, after Enter or Tab, but not on a visit to a calculator."""
        if self.isActiveWindow() and self._entry.isModified() and self._entry.text().strip():
            self._entry.setModified(False)
            self.answered.emit(self._entry.text())

    def _fill(self) -> None:
        text = answer_text(self.blank, self._decimals)
        self._entry.setText(text)
        self._entry.setReadOnly(True)
        self._entry.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        if (lack := self.fontMetrics().horizontalAdvance(text) + 12 - self._entry.minimumWidth()) > 0:
            self._entry.setFixedWidth(self._entry.minimumWidth() + lack)
            self.setFixedWidth(self.minimumWidth() + lack)


class ButtonsField(AnswerField):
    def __init__(self, choice: ChoiceBlank, decimals: int) -> None:
        super().__init__(choice, holder := QWidget(), decimals)
        holder.setAccessibleName(choice.prompt.text())
        self._right, self._buttons = choice.correct_options, list[QPushButton]()
        grid = QGridLayout(holder)
        grid.setContentsMargins(2, 2, 2, 2)
        for place, option in enumerate(choice.options):
            text = cell_text(option, decimals)
            brief = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, _WIDEST_BUTTON)
            self._buttons.append(made := make_button(brief, partial(self.answered.emit, place)))
            made.setAccessibleName(text)
            made.setAutoDefault(True)  # so that Enter presses it
            grid.addWidget(made, *divmod(place, _BUTTONS_ABREAST))
        self.setFocusProxy(self._buttons[0])

    def _fill(self) -> None:
        for place, each in enumerate(self._buttons):
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            each.setEnabled(place in self._right)
            each.blockSignals(True)
        set_style_name(self._buttons[self._right[0]], "primary")


class ComboBoxField(AnswerField):
    def __init__(self, choice: ChoiceBlank, name: str, decimals: int) -> None:
        self._list = _AnswerComboBox()
        self._list.setAccessibleName(name)
        self._list.addItems([cell_text(option, decimals) for option in choice.options])
        self._list.setCurrentIndex(-1)
        self._list.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._list.setMinimumContentsLength(min(max(len(cell_text(o, decimals)) for o in choice.options), 30))
        super().__init__(choice, self._list, decimals)
        self._list.activated.connect(self.answered.emit)

    def _fill(self) -> None:
        self._list.clear()
        self._list.addItem(answer_text(self.blank, self._decimals))
        self._list.setFocusPolicy(Qt.FocusPolicy.NoFocus)


class _AnswerComboBox(QComboBox):
    """Only a choice from the open list is an answer: keys and the wheel must not try each in turn."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text().strip() or event.key() in (
            Qt.Key.Key_Up,
            Qt.Key.Key_Down,
            Qt.Key.Key_Return,
            Qt.Key.Key_Space,
        ):
            self.showPopup()
        else:
            event.ignore()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
