"""Wraps a panel that shows a model: says why if there is none, and makes a stale one look stale."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.messages import _
from engine.methods.model import Model
from gui.look import theme
from gui.session import Session
from gui.widgets import STRETCH, column, label, scaled

_PATIENCE = 150  # milliseconds; a quicker retraining would only flicker
Lack = Callable[[Model], tuple[str, str] | None]  # why a model has nothing for the panel, and where to look


class ResultFrame(QStackedWidget):
    def __init__(self, session: Session, content: QWidget, lack: Lack = lambda model: None) -> None:
        super().__init__()
        self._lack = lack
        self._selection, self._content = session.selection, content
        self._cause, self._cure = label(wraps=True, bold=True), label(look="muted", wraps=True)
        for text in (self._cause, self._cure):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._reason = column(STRETCH, self._cause, self._cure, STRETCH, margins=(28, 8))
        self.addWidget(self._reason)
        self.addWidget(content)
        self._veil = _Veil(self)
        self._delay = QTimer(self, singleShot=True, interval=_PATIENCE)
        self._delay.timeout.connect(self._veil.cover)
        session.selection.outcome_changed.connect(self._refresh)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._veil.setGeometry(self.rect())

    def _refresh(self) -> None:
        outcome = self._selection.outcome
        lack = outcome.model and self._lack(outcome.model)
        self.setCurrentWidget(self._content if outcome.model and not lack else self._reason)
        if lack:
            cause, cure = lack
        elif outcome.problem:
            cause, cure = str(outcome.problem.cause), str(outcome.problem.cure)
        elif outcome.is_stale:
            cause, cure = _("Training…"), ""
        else:
            cause, cure = _("There is no model yet."), _("Press “Add model” in the Models panel.")
        self._cause.setText(cause)
        self._cure.setText(cure)
        if not (outcome.model and outcome.is_stale):
            self._delay.stop()
            self._veil.hide()
        elif not self._delay.isActive():
            self._delay.start()


class _Veil(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def cover(self) -> None:
        self.show()
        self.raise_()

    def paintEvent(self, event: QPaintEvent) -> None:
        haze = theme().colour("paper")
        haze.setAlphaF(0.78)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), haze)
            painter.setFont(scaled(self.font(), 1.15, bold=True))
            painter.setPen(theme().colour("ink"))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, _("Training…"))
