"""The bars above the panels: what went wrong or right just now, and notes on the table."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from engine.errors import DataError
from engine.evaluation.notes import notes_on
from engine.messages import _, counted
from engine.table.remarks import remarks_on
from gui.session import Session
from gui.widgets import action, button, label, row, stack_in, tool_button

Cures = Mapping[str, Callable[[], object]]  # each a button's text, and what it does


class Banner(QWidget):
    """One message at a time, with its cures as buttons."""

    def __init__(self) -> None:
        super().__init__()
        self._layout = stack_in(self)
        self._layout.setContentsMargins(6, 0, 6, 4)
        self._bar: QFrame | None = None
        self.hide()

    def report(self, problem: DataError, cures: Cures | None = None) -> None:
        self.say(str(problem), "alarm", cures)

    def say(self, text: str, look: str, cures: Cures | None = None) -> None:
        self.dismiss()
        words = label(text, wraps=True)
        words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        words.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        buttons = [button(title, do) for title, do in (cures or {}).items()]
        self._bar = row(words, *buttons, look=look, margins=(10, 3))
        self._bar.layout().addWidget(tool_button(action(self._bar, _("Dismiss"), self.dismiss, "close")))  # type: ignore[union-attr]
        self._layout.addWidget(self._bar)
        self.show()

    def dismiss(self) -> None:
        if self._bar is not None:
            self._bar.hide()
            self._bar.deleteLater()
            self._bar = None
        self.hide()


class NotesBar(QWidget):
    """The newest note on one line, and all of them on request. Once dismissed it returns only with news."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._notes: list[str] = []
        self._seen: set[str] = set()
        self._is_unfolded = False
        self._text = label(wraps=True)
        self._more = action(self, "", self._fold_or_unfold)
        self._more_button = tool_button(self._more)
        close = tool_button(action(self, _("Hide the notes"), self.hide, "close"))
        self._text.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        stack_in(
            self, row(self._text, self._more_button, close, look="note", margins=(10, 1))
        ).setContentsMargins(6, 0, 6, 4)
        self.hide()
        session.document.opened.connect(self._seen.clear)
        session.selection.outcome_changed.connect(self._refresh)

    def _fold_or_unfold(self) -> None:
        self._is_unfolded = not self._is_unfolded
        self._show_notes()

    def _refresh(self) -> None:
        outcome = self._session.selection.outcome
        if outcome.model and not outcome.is_ready and self._seen:
            return  # wait for the rest, or the bar would jump at each edit
        notes = [
            *remarks_on(self._session.document.table),
            *(notes_on(outcome.model, outcome.evaluation) if outcome.model else ()),
        ]
        self._notes = sorted(map(str, notes), key=self._seen.__contains__)
        if not self._notes:
            self.hide()
        elif self._notes[0] not in self._seen:
            self.show()
        self._seen.update(self._notes)
        self._show_notes()

    def _show_notes(self) -> None:
        self._text.setText("\n".join(self._notes[: 12 if self._is_unfolded else 1]))
        more = counted("{n} more note", "{n} more notes", len(self._notes) - 1).text()
        self._more.setText(_("Show less") if self._is_unfolded else more)
        self._more_button.setVisible(len(self._notes) > 1)
