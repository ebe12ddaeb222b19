"""Practice. It takes the place of the panels, since several of them show the answers."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QCheckBox, QPushButton, QScrollArea, QSplitter, QWidget

from engine.classroom.exercise import Exercise
from engine.classroom.grading import Grade
from engine.classroom.hints import Hint
from engine.classroom.practice import Practice
from engine.messages import Message, _, message
from engine.working.question import NumberBlank, Question
from gui.classroom.answer_fields import AnswerField, NumberField
from gui.classroom.exercise_view import ExerciseView
from gui.classroom.question_view import QuestionView
from gui.classroom.score_view import make_score_view
from gui.panels.working.formula_view import FormulaView
from gui.panels.working.step_view import make_step_page
from gui.widgets.factories import (
    STRETCH,
    ComboBox,
    hbox,
    make_button,
    make_label,
    make_link_button,
    set_style_name,
    set_vbox_layout,
    vbox,
)

_HOW = message("Type each value, such as 0.94 or 5/14, and press Enter.")


class PracticePage(QWidget):
    leave_requested = Signal()
    topic_chosen = Signal(int)
    variant_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._practice = Practice((), 0)
        self._fields: list[AnswerField] = []
        self._focused: AnswerField | None = None
        self._shows_working = False
        self.exercise_view, self._page = ExerciseView(), QScrollArea(widgetResizable=True)
        self._page.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._title, self._counter = make_label(bold=True), make_label(look="muted")
        self._topic = ComboBox(_("Topic"), self.topic_chosen.emit)
        self._topic.setMinimumContentsLength(14)
        self._gives_counts = QCheckBox(_("Give me the counts"))
        self._gives_counts.toggled.connect(lambda: self._show(self._practice.question_index))
        self._feedback = vbox(margins=(8, 4))
        self._hint = self._key(_("Hint"), self._give_a_hint, "F2")
        self._reveal = self._key(_("Reveal"), self._reveal_one, "F3")
        self._reveal_step = self._key(_("Reveal the step"), self._reveal_all, "F4")
        self._skip = self._key(_("Skip"), self._skip_the_step, "F6")
        self._working = make_button("", self._turn_over)
        self._back = self._key(_("Back"), self._go_back, "PgUp")
        self._next = self._key(_("Next"), lambda: self._show(self._practice.question_index + 1), "PgDown")
        self._finish = make_link_button(_("Finish now"), lambda: self._show(len(self._practice.questions)))
        self._lay_out()
        QApplication.instance().focusChanged.connect(self._follow_focus)  # type: ignore[union-attr]

    def start(self, exercise: Exercise, practice: Practice, topics: Sequence[Exercise]) -> None:
        self._practice = practice
        self._title.setText(_("Practice: {method}", method=exercise.model.method.title))
        self.exercise_view.set_exercise(exercise)
        names = [each.lesson.name for each in topics]
        self._topic.set_items(
            [each.lesson.title.text() for each in topics], names.index(exercise.lesson.name)
        )
        self._topic.setVisible(len(topics) > 1)
        self._gives_counts.setVisible(
            any(blank.is_trivial for each in practice.questions for blank in each.blanks)
        )
        self._show(practice.question_index)

    def _key(self, text: str, do: Callable[[], object], key: str) -> QPushButton:
        made = make_button(text, do)
        QShortcut(keys := QKeySequence(key), made).activated.connect(made.click)
        made.setToolTip(_("{action} ({key})", action=text, key=keys.toString(keys.SequenceFormat.NativeText)))
        made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the keyboard in the field
        made.setAutoDefault(True)
        return made

    def _lay_out(self) -> None:
        leave = make_button(_("Leave the practice"), self.leave_requested.emit)
        top = hbox(
            self._title,
            self._topic,
            STRETCH,
            self._gives_counts,
            self._finish,
            leave,
            margins=(8, 4),
            spacing=10,
        )
        tools = [
            self._hint,
            self._reveal,
            self._reveal_step,
            self._skip,
            self._working,
            STRETCH,
            self._counter,
            self._back,
            self._next,
        ]
        sheet = QWidget()
        set_vbox_layout(sheet, self._page, self._feedback, hbox(*tools, margins=(8, 6)), grows=self._page)
        halves = QSplitter(childrenCollapsible=False, handleWidth=6)
        for half in (self.exercise_view, sheet):
            halves.addWidget(vbox(half, look="panel"))
        halves.setSizes([1000, 1000])
        set_vbox_layout(self, top, halves, grows=halves).setContentsMargins(6, 0, 6, 0)

    @property
    def _question(self) -> Question | None:
        questions = self._practice.questions
        return (
            questions[self._practice.question_index]
            if self._practice.question_index < len(questions)
            else None
        )

    @property
    def _open_fields(self) -> list[AnswerField]:
        return [field for field in self._fields if field.blank not in self._practice.outcomes]

    def _show(self, position: int, with_working: bool = False) -> None:
        self._practice.question_index = position
        self._shows_working = with_working
        self._fields = []
        self._focused = None
        question, practice = self._question, self._practice
        page: QWidget
        if question is None:
            page = make_score_view(
                practice,
                {_("Try again"): self._start_again, _("Try another table"): self.variant_requested.emit},
            )
        elif with_working:
            page = make_step_page(question.step, practice.decimals)
        else:
            page = QuestionView(question, practice.reminders(question), practice.decimals)
            self._fields = page.fields
            if self._gives_counts.isChecked():
                practice.give_counts(question)
        if old := self._page.takeWidget():
            old.deleteLater()  # one of its buttons may have led here
        self._page.setWidget(page)
        for field in self._fields:
            field.answered.connect(partial(self._mark, field))
            if isinstance(field, NumberField):
                field.restore(practice.drafts.get(field.blank, ""))
                field.edited.connect(partial(practice.drafts.__setitem__, field.blank))
        self._say([_HOW] if self._open_fields and not practice.outcome_counts() else [], "note")
        self._show_givens()
        page.setFocus()
        self._move_on(after=None)

    def _go_back(self) -> None:
        """From the score of an unfinished practice, to where it was left."""
        self._show(min(self._practice.question_index - 1, self._practice.questions.index(self._furthest())))

    def _start_again(self) -> None:
        self._practice.restart()
        self._show(0)

    def _turn_over(self) -> None:
        self._show(self._practice.question_index, not self._shows_working)

    def _mark(self, field: AnswerField, answer: str | int) -> None:
        blank, practice = field.blank, self._practice
        if field not in self._open_fields:
            return
        mark = (
            practice.submit_number(blank, str(answer))
            if isinstance(blank, NumberBlank)
            else practice.submit_choice(blank, int(answer))
        )
        self._say(
            [mark.feedback], {Grade.RIGHT: "success", Grade.WRONG: "alarm", Grade.UNCLEAR: "note"}[mark.grade]
        )
        if mark.grade is Grade.RIGHT:
            self._move_on(after=field)
        elif mark.grade is Grade.WRONG:
            field.show_wrong()

    def _field_in_hand(self) -> AnswerField:
        return self._focused if self._focused and self._focused in self._open_fields else self._open_fields[0]

    def _give_a_hint(self) -> None:
        field = self._field_in_hand()
        self._say(self._practice.take_hint(field.blank), "note")
        self._focus(field)

    def _reveal_one(self) -> None:
        field = self._field_in_hand()
        self._say([self._practice.reveal(field.blank)], "note")
        self._move_on(after=field)

    def _reveal_all(self) -> None:
        for field in self._open_fields:
            self._practice.reveal(field.blank)
        self._say([], "note")
        self._move_on(after=None)

    def _skip_the_step(self) -> None:
        if question := self._question:
            self._practice.skip(question)
            self._show(self._practice.question_index + 1)

    def _move_on(self, after: AnswerField | None) -> None:
        """To the next open field, or else to the next question."""
        question, waiting = self._question, self._open_fields
        is_done = question is not None and not self._practice.open_blanks(question)
        self._show_tools(is_done)
        later = self._fields[self._fields.index(after) :] if after else []
        later = [field for field in waiting if field.editor.hasFocus()] + later  # the student's own choice
        if waiting:
            self._focus(next((field for field in later if field in waiting), waiting[0]))
        elif question:
            self._next.setFocus()
        for field in self._fields:
            if field not in waiting:
                field.show_final_answer(self._practice.outcomes[field.blank])
        if is_done:
            self._show_givens()

    def _focus(self, field: AnswerField) -> None:
        self._focused = field
        field.setFocus()
        QTimer.singleShot(0, field, lambda: self._page.ensureWidgetVisible(field))  # once it is laid out

    def _follow_focus(self, _old: QWidget | None, new: QWidget | None) -> None:
        self._focused = next(
            (field for field in self._fields if new and field.isAncestorOf(new)), self._focused
        )

    def _show_tools(self, is_done: bool) -> None:
        question, count = self._question, len(self._practice.questions)
        self._counter.setText(
            _("{step} of {steps}", step=self._practice.question_index + 1, steps=count) if question else ""
        )
        self._next.setEnabled(is_done)
        set_style_name(self._next, "primary" if is_done else "")
        self._back.setEnabled(self._practice.question_index > 0)
        self._finish.setVisible(question is not None)
        for helper in (self._hint, self._reveal, self._reveal_step, self._skip):
            helper.setVisible(bool(self._open_fields))
        self._working.setVisible(is_done and bool(question and question.blanks))
        self._working.setText(_("Show my answers") if self._shows_working else _("Show the working"))

    def _show_givens(self) -> None:
        question = self._question or self._furthest()
        if not self._practice.open_blanks(question):
            self.exercise_view.show_step(question.step, question.step.stage)
        else:  # a question with no place may be asking for it
            self.exercise_view.show_step(question.step if question.location else None, question.stage)

    def _furthest(self) -> Question:
        questions = self._practice.questions
        return next((each for each in questions if self._practice.open_blanks(each)), questions[-1])

    def _say(self, said: Sequence[Hint], look: str) -> None:
        layout = self._feedback.layout()
        assert layout is not None
        while (item := layout.takeAt(0)) and (old := item.widget()):
            old.hide()
            old.deleteLater()
        decimals = self._practice.decimals
        lines = [
            make_label(each.text(decimals), wraps=True) if isinstance(each, Message) else FormulaView(each)
            for each in said
        ]
        if lines:
            layout.addWidget(vbox(*lines, look=look, margins=(10, 6)))
