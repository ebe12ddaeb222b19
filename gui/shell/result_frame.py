"""Wraps a panel that shows a model: says why if there is none, and makes a stale one look stale."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.messages import _
from engine.models.base import Model
from gui.state.session import Session
from gui.theme.appearance import current_theme
from gui.widgets.factories import STRETCH, make_label, scaled_font, vbox

_PATIENCE = 150  # milliseconds; a quicker retraining would only flicker
EmptyReasonFunction = Callable[
    [Model], tuple[str, str] | None
]  # why a model has nothing for the panel, and where to look


class ResultFrame(QStackedWidget):
    def __init__(
        self, session: Session, content: QWidget, lack: EmptyReasonFunction = lambda model: None
    ) -> None:
        super().__init__()
        self._lack = lack
        self._selection, self._content = session.selection, content
        self._cause, self._cure = make_label(wraps=True, bold=True), make_label(look="muted", wraps=True)
        for text in (self._cause, self._cure):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._reason = vbox(STRETCH, self._cause, self._cure, STRETCH, margins=(28, 8))
        self.addWidget(self._reason)
        self.addWidget(content)
        self._veil = _StaleOverlay(self)
        self._delay = QTimer(self, singleShot=True, interval=_PATIENCE)
        self._delay.timeout.connect(self._veil.show_on_top)
        session.selection.result_changed.connect(self._refresh)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._veil.setGeometry(self.rect())

    def _refresh(self) -> None:
        outcome = self._selection.result
        lack = outcome.model and self._lack(outcome.model)
        self.setCurrentWidget(self._content if outcome.model and not lack else self._reason)
        if lack:
            cause, cure = lack
        elif outcome.error:
            cause, cure = str(outcome.error.cause), str(outcome.error.cure)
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


class _StaleOverlay(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def show_on_top(self) -> None:
        self.show()
        self.raise_()

    def paintEvent(self, event: QPaintEvent) -> None:
        haze = current_theme().colour("paper")
        haze.setAlphaF(0.78)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), haze)
            painter.setFont(scaled_font(self.font(), 1.15, bold=True))
            painter.setPen(current_theme().colour("ink"))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, _("Training…"))
