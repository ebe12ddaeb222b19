"""The notes on the table and the model, each with the button that undoes what it tells of."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QWidget

from engine.data.data_warnings import find_data_warnings
from engine.data.notes import EditRemedy, Note, RereadRemedy
from engine.data.source import ReadOptions
from engine.evaluation.notes import collect_model_notes
from engine.messages import _, counted
from gui.state.session import Session
from gui.widgets.factories import (
    STRETCH,
    hbox,
    make_action,
    make_label,
    make_link_button,
    make_tool_button,
    set_vbox_layout,
    vbox,
)

_MOST_NOTES_LISTED = 100
_MOST_LINES = 8


class NotesBar(QWidget):
    """The newest note on one line, and all of them on request. Once dismissed it returns only with news."""

    def __init__(
        self, session: Session, read_again: Callable[[ReadOptions], None], choose_options: Callable[[], None]
    ) -> None:
        super().__init__()
        self._session, self._document, self._read_again = session, session.document, read_again
        self._notes: dict[str, Note] = {}
        self._on_the_model: list[Note] = []
        self._is_unfolded = False
        self._list = QScrollArea(widgetResizable=True)
        self._list.setProperty("look", "note")
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._more, self._options = (
            make_link_button("", self._fold_or_unfold),
            make_link_button(_("Import options…"), choose_options),
        )
        self.reopen_button = make_link_button("", self._reopen)  # for the status bar
        self.reopen_button.setStyleSheet("padding: 0 6px")
        close = make_tool_button(make_action(self, _("Hide the notes"), self.hide, "close"))
        ends = vbox(hbox(self._more, self._options, close, spacing=0), STRETCH)
        set_vbox_layout(self, hbox(self._list, ends, look="note", margins=(4, 1))).setContentsMargins(
            6, 0, 6, 4
        )
        self.hide()
        self.reopen_button.hide()
        self._document.opened.connect(self._start_afresh)
        session.selection.result_changed.connect(self._refresh)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _start_afresh(self) -> None:
        self._notes, self._on_the_model, self._is_unfolded = {}, [], False

    def _reopen(self) -> None:
        self._is_unfolded = self.isHidden() or not self._is_unfolded
        self.show()
        self._show_notes()

    def _fold_or_unfold(self) -> None:
        self._is_unfolded = not self._is_unfolded
        self._show_notes()

    def _refresh(self) -> None:
        outcome, before = self._session.selection.result, list(self._notes)
        if (
            outcome.is_ready or outcome.error or outcome.is_unsupervised
        ):  # until then the old ones stay, or the bar would jump at each edit
            self._on_the_model = (
                list(map(Note, collect_model_notes(outcome.model, outcome.evaluation)))
                if outcome.model
                else []
            )
        notes = {
            str(note): note
            for note in (
                *find_data_warnings(self._document.table, not outcome.is_unsupervised),
                *self._on_the_model,
            )
        }
        # What is said of a table half typed in can wait to be asked for, unless it has a remedy.
        is_typed = all(column.is_typed_in for column in self._document.table.columns)
        news = [text for text, note in notes.items() if text not in before and (note.remedy or not is_typed)]
        with_remedies = [text for text in (*news, *before) if text in notes and notes[text].remedy]
        leading = (with_remedies if is_typed else [*news, *before]) if self._document.is_modified else []
        self._notes = {text: notes[text] for text in (*leading, *notes) if text in notes}
        self.setVisible(
            bool(news) or (self.isVisible() and any(n.remedy or not is_typed for n in notes.values()))
        )
        if list(self._notes) != before or self.reopen_button.isHidden() == bool(notes):
            self._show_notes()

    def _show_notes(self) -> None:
        texts = list(self._notes)[: _MOST_NOTES_LISTED if self._is_unfolded else 1]
        lines = list(map(self._line, texts))
        if self._is_unfolded and (rest := len(self._notes) - len(texts)):
            lines.append(make_label(_("{n} more", n=rest), "muted"))
        self._list.setWidget(vbox(*lines, look="note", margins=(6, 0), spacing=0))
        more = counted("{n} more note", "{n} more notes", len(self._notes) - 1).text()
        self._more.setText(_("Show less") if self._is_unfolded else more)
        self._more.setVisible(len(self._notes) > 1)
        self._options.setVisible(self._document.table.source.can_be_read and bool(self._document.table.notes))
        self.reopen_button.setText(counted("{n} note", "{n} notes", len(self._notes)).text())
        self.reopen_button.setVisible(bool(self._notes))
        self._fit()

    def _fit(self) -> None:
        if (lines := self._list.widget()) and (layout := self.layout()):
            layout.activate()
            height = lines.heightForWidth(self._list.width() - 12)
            self._list.setFixedHeight(
                min(
                    max(height, self._more.sizeHint().height() + 2),
                    _MOST_LINES * (self.fontMetrics().height() + 8),
                )
            )

    def _line(self, text: str) -> QWidget:
        note, words = self._notes[text], make_label(text, wraps=True)
        words.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        links = [make_link_button(_("Show the cells"), partial(self._show_cells, text))] if note.cells else []
        links += (
            [make_link_button(note.remedy.title.text(), partial(self._undo, text))] if note.remedy else []
        )
        return hbox(words, *links, margins=(0, 2 * self._is_unfolded), spacing=2)

    def _show_cells(self, text: str) -> None:
        if cells := self._notes[text].cells:
            self._session.show_cells_requested.emit(*cells)

    def _undo(self, text: str) -> None:
        match self._notes[text].remedy:
            case RereadRemedy(options=options):
                self._read_again(options)
            case EditRemedy(title, edit):
                self._document.edit_table(title.text(), edit(self._document.table))
