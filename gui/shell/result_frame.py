"""A frame for the panels that show a trained model."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.messages import _
from engine.models.base import Model
from gui.state.session import Session
from gui.theme.appearance import current_theme
from gui.widgets.factories import STRETCH, make_label, scaled_font, vbox

_OVERLAY_DELAY_MS = 150  # for a quicker retraining the overlay would only flicker
# Returns why a model has nothing for the panel and where to look instead, or None if it has something.
EmptyReasonFunction = Callable[[Model], tuple[str, str] | None]


class ResultFrame(QStackedWidget):
    """Shows its content, or the reason why there is none. While the model is stale, it is dimmed."""

    def __init__(
        self, session: Session, content: QWidget, find_empty_reason: EmptyReasonFunction = lambda model: None
    ) -> None:
        super().__init__()
        self._find_empty_reason = find_empty_reason
        self._selection = session.selection
        self._content = content
        self._cause = make_label(wraps=True, bold=True)
        self._cure = make_label(style_name="muted", wraps=True)
        for label in (self._cause, self._cure):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._reason_page = vbox(STRETCH, self._cause, self._cure, STRETCH, margins=(28, 8))
        self.addWidget(self._reason_page)
        self.addWidget(content)
        self._overlay = _StaleOverlay(self)
        self._delay = QTimer(self, singleShot=True, interval=_OVERLAY_DELAY_MS)
        self._delay.timeout.connect(self._overlay.show_on_top)
        session.selection.result_changed.connect(self._refresh)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._overlay.setGeometry(self.rect())

    def _refresh(self) -> None:
        result = self._selection.result
        empty_reason = result.model and self._find_empty_reason(result.model)
        self.setCurrentWidget(self._content if result.model and not empty_reason else self._reason_page)
        if empty_reason:
            cause, cure = empty_reason
        elif result.error:
            cause = str(result.error.cause)
            cure = str(result.error.cure)
        elif result.is_stale:
            cause = _("Training…")
            cure = ""
        else:
            cause = _("There is no model yet.")
            cure = _("Press “Add model” in the Models panel.")
        self._cause.setText(cause)
        self._cure.setText(cure)
        if not (result.model and result.is_stale):
            self._delay.stop()
            self._overlay.hide()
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
