"""The status bar: the table's size, and the progress of any job that takes long enough to notice."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar, QWidget

from engine.messages import _, counted
from gui.state.jobs import JobHandle
from gui.state.session import Session
from gui.widgets.factories import hbox, make_action, make_label, make_tool_button

_NOTICEABLE = 0.3  # seconds


class StatusBar(QStatusBar):
    def __init__(self, session: Session, notes_button: QWidget) -> None:
        super().__init__()
        self._session = session
        self._size, self._title = make_label(look="muted"), make_label()
        self._progress = QProgressBar(textVisible=False, maximum=1000)
        self._progress.setFixedSize(160, 8)
        cancel = make_tool_button(make_action(self, _("Cancel"), self._cancel))
        cancel.setStyleSheet("padding: 0 6px")
        self._busy = hbox(self._title, self._progress, cancel)
        self.addWidget(hbox(self._size, notes_button, margins=(6, 0)))
        self.addPermanentWidget(self._busy)
        self.setSizeGripEnabled(False)
        self.setFixedHeight(self.fontMetrics().height() + 8)
        self._busy.hide()
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._show_progress)
        session.jobs.changed.connect(self._show_progress)
        session.document.changed.connect(self._show_size)

    def _slow_jobs(self) -> list[JobHandle]:
        return [
            t for t in self._session.jobs.handles if t.title and time.monotonic() - t.start_time > _NOTICEABLE
        ]

    def _cancel(self) -> None:
        for ticket in self._slow_jobs()[-1:]:
            self._session.jobs.cancel(ticket)

    def _show_progress(self) -> None:
        slow = self._slow_jobs()
        self._busy.setVisible(bool(slow))
        if slow:
            title = slow[-1].title
            self._title.setText(_("{job} ({n} more)", job=title, n=len(slow) - 1) if slow[1:] else title)
            self._progress.setValue(round(1000 * slow[-1].fraction))
        if not self._session.jobs.handles:
            self._timer.stop()
        elif not self._timer.isActive():
            self._timer.start()

    def _show_size(self) -> None:
        table = self._session.document.table
        self._size.setText(format_table_size(len(table), len(table.columns)))


def format_table_size(rows: int, columns: int) -> str:
    return _(
        "{rows}, {columns}",
        rows=counted("{n} row", "{n} rows", rows),
        columns=counted("{n} column", "{n} columns", columns),
    )
