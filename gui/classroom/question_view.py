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

_MOST_BUTTONS = 12
_DIGITS_OF_A_COUNT, _DIGITS_IN_A_TABLE, _DIGITS_ALONE = 3, 6, 10
_WIDEST_NAME = 180
_ALIGN = Qt.AlignmentFlag


class QuestionView(QWidget):
    def __init__(self, question: Question, reminders: Sequence[Message], decimals: int) -> None:
        super().__init__()
        self.fields: list[AnswerField] = []
        self._decimals = decimals
        heading = make_step_heading(question.title, question.location, decimals)
        parts = list(map(self._view_of, question.parts))
        if reminders:
            lines = [make_label(each.text(decimals), wraps=True) for each in reminders]
            parts.insert(0, vbox(*lines, look="note", margins=(10, 5), spacing=2))
        set_vbox_layout(self, vbox(heading, *parts, STRETCH, look="paper", margins=(14, 12), spacing=8))

    def _view_of(self, part: QuestionPart) -> QWidget:
        match part:
            case NumberBlank(result):
                field = self._kept(NumberField(part, line_text(result.symbol), self._decimals, _DIGITS_ALONE))
                name = FormulaView(Equation(result.symbol, (("=", ()),)))
                name.shrink_to_fit(2 * _WIDEST_NAME)
                return hbox(name, field, STRETCH, spacing=0)
            case ChoiceBlank():
                field = self._kept(
                    ButtonsField(part, self._decimals)
                    if len(part.options) <= _MOST_BUTTONS
                    else ComboBoxField(part, part.prompt.text(), self._decimals)
                )
                return vbox(
                    make_label(part.prompt.text(), wraps=True, bold=True), hbox(field, STRETCH), spacing=4
                )
            case FillInTable():
                return hbox(self._table(part), STRETCH)
        return make_block_view(part, self._decimals)

    def _table(self, form: FillInTable) -> QWidget:
        table = QWidget()
        grid = QGridLayout(table)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(1)
        grid.setHorizontalSpacing(6)
        headings = [cell_text(heading, self._decimals) for heading in form.headings]
        for place, heading in enumerate(headings):
            made = make_label(self._brief(heading).replace(": ", ":\n"), "muted")
            made.setAlignment(_ALIGN.AlignHCenter if place else _ALIGN.AlignLeft)
            grid.addWidget(made, 0, place, _ALIGN.AlignBottom)
        for line, cells in enumerate(form.rows, 1):
            name = "" if isinstance(cells[0], Blank) else cell_text(cells[0], self._decimals)
            for place, (heading, cell) in enumerate(zip(headings, cells, strict=True)):
                made_cell = self._cell(cell, _("{line}, {column}", line=name, column=heading))
                grid.addWidget(made_cell, line, place, _ALIGN.AlignHCenter if place else _ALIGN.AlignLeft)
        return table

    def _cell(self, cell: StepCell | Blank, name: str) -> QWidget:
        match cell:
            case NumberBlank(result):
                digits = _DIGITS_OF_A_COUNT if result.is_count else _DIGITS_IN_A_TABLE
                return self._kept(NumberField(cell, name, self._decimals, digits))
            case ChoiceBlank():
                return self._kept(ComboBoxField(cell, name, self._decimals))
        made = make_label(self._brief(cell_text(cell, self._decimals)))
        made.setContentsMargins(0, 3, 6, 3)
        return made

    def _brief(self, text: str) -> str:
        return self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, _WIDEST_NAME)

    def _kept(self, field: AnswerField) -> AnswerField:
        self.fields.append(field)
        return field
