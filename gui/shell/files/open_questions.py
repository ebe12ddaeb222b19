"""Asking for the decimal mark or the date order of a column, where nothing in its file tells."""

from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QWidget

from engine.data.open_questions import find_open_question
from engine.messages import _
from gui.state.session import Session
from gui.widgets.dialogs import ask_open_question


class OpenQuestionPrompt(QObject):
    """Asks as soon as training depends on such a column. It asks once, and the notes keep the choice open."""

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window = window
        self._session = session
        self._asked: set[bool] = set()  # whether each question so far was about dates
        session.document.opened.connect(self._asked.clear)
        session.document.changed.connect(self._ask, Qt.ConnectionType.QueuedConnection)

    def _ask(self) -> None:
        question = find_open_question(self._session.document.table)
        if question is None or question.is_about_dates in self._asked:
            return
        self._asked.add(question.is_about_dates)
        description = _("Choose how “{name}” is read", name=question.column.name)

        def apply_choice(choice: bool) -> None:
            self._session.edit_table(description, partial(question.answer, choice=choice))

        ask_open_question(self._window, question, apply_choice)
