"""One question as a page, with a field for each blank."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from engine.messages import Message, _
from engine.working.equations import Equation
from engine.working.question import Blank, ChoiceBlank, FillInTable, NumberBlank, Question, QuestionPart
from engine.working.render.text import line_text
from engine.working.step import StepCell, cell_text
from gui.classroom.answer_fields import AnswerField, ButtonsField, ComboBoxField, NumberField
from gui.panels.working.formula_view import FormulaView
from gui.panels.working.step_view import make_block_view, make_step_heading
from gui.widgets.factories import STRETCH, hbox, make_label, set_vbox_layout, vbox

_MAX_BUTTONS = 12
# The widths of number fields, in digits.
_COUNT_DIGITS = 3
_TABLE_DIGITS = 6
_STANDALONE_DIGITS = 10
_MAX_NAME_WIDTH = 180  # in pixels
_ALIGN = Qt.AlignmentFlag


class QuestionView(QWidget):
    def __init__(self, question: Question, reminders: Sequence[Message], decimals: int) -> None:
        super().__init__()
        self.fields: list[AnswerField] = []
        self._decimals = decimals
        heading = make_step_heading(question.title, question.location, decimals)
        parts = list(map(self._make_part_view, question.parts))
        if reminders:
            labels = [make_label(reminder.text(decimals), wraps=True) for reminder in reminders]
            parts.insert(0, vbox(*labels, style_name="note", margins=(10, 5), spacing=2))
        set_vbox_layout(self, vbox(heading, *parts, STRETCH, style_name="paper", margins=(14, 12), spacing=8))

    def _make_part_view(self, part: QuestionPart) -> QWidget:
        match part:
            case NumberBlank(result):
                field = self._register_field(
                    NumberField(part, line_text(result.symbol), self._decimals, _STANDALONE_DIGITS)
                )
                name = FormulaView(Equation(result.symbol, (("=", ()),)))
                name.shrink_to_fit(2 * _MAX_NAME_WIDTH)
                return hbox(name, field, STRETCH, spacing=0)
            case ChoiceBlank():
                prompt = part.prompt.text()
                if len(part.options) <= _MAX_BUTTONS:
                    field = self._register_field(ButtonsField(part, self._decimals))
                else:
                    field = self._register_field(ComboBoxField(part, prompt, self._decimals))
                return vbox(make_label(prompt, wraps=True, bold=True), hbox(field, STRETCH), spacing=4)
            case FillInTable():
                return hbox(self._make_table(part), STRETCH)
        return make_block_view(part, self._decimals)

    def _make_table(self, part: FillInTable) -> QWidget:
        table = QWidget()
        grid = QGridLayout(table)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(1)
        grid.setHorizontalSpacing(6)
        headings = [cell_text(heading, self._decimals) for heading in part.headings]
        for column, heading in enumerate(headings):
            label = make_label(self._elide(heading).replace(": ", ":\n"), "muted")
            label.setAlignment(_ALIGN.AlignHCenter if column else _ALIGN.AlignLeft)
            grid.addWidget(label, 0, column, _ALIGN.AlignBottom)
        for row, cells in enumerate(part.rows, 1):
            name = "" if isinstance(cells[0], Blank) else cell_text(cells[0], self._decimals)
            for column, (heading, cell) in enumerate(zip(headings, cells, strict=True)):
                widget = self._make_cell(cell, _("{line}, {column}", line=name, column=heading))
                grid.addWidget(widget, row, column, _ALIGN.AlignHCenter if column else _ALIGN.AlignLeft)
        return table

    def _make_cell(self, cell: StepCell | Blank, name: str) -> QWidget:
        match cell:
            case NumberBlank(result):
                digits = _COUNT_DIGITS if result.is_count else _TABLE_DIGITS
                return self._register_field(NumberField(cell, name, self._decimals, digits))
            case ChoiceBlank():
                return self._register_field(ComboBoxField(cell, name, self._decimals))
        label = make_label(self._elide(cell_text(cell, self._decimals)))
        label.setContentsMargins(0, 3, 6, 3)
        return label

    def _elide(self, text: str) -> str:
        return self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, _MAX_NAME_WIDTH)

    def _register_field(self, field: AnswerField) -> AnswerField:
        self.fields.append(field)
        return field
