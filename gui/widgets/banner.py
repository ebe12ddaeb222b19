"""The bar above the panels that says what went wrong, or right, just now."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from engine.errors import DataError
from engine.messages import _
from gui.widgets.factories import (
    hbox,
    make_action,
    make_button,
    make_label,
    make_tool_button,
    set_vbox_layout,
)

BannerActions = Mapping[str, Callable[[], object]]  # each a button's text, and what it does


class Banner(QWidget):
    """Shows one message at a time, with a button for each action that it offers."""

    def __init__(self) -> None:
        super().__init__()
        self._layout = set_vbox_layout(self)
        self._layout.setContentsMargins(6, 0, 6, 4)
        self._bar: QFrame | None = None
        self.hide()

    @property
    def shows_error(self) -> bool:
        return self._bar is not None and self._bar.property("styleName") == "alarm"

    def show_error(self, error: DataError, actions: BannerActions | None = None) -> None:
        self.show_message(str(error), "alarm", actions)

    def show_message(self, text: str, style_name: str, actions: BannerActions | None = None) -> None:
        """Replace the message on show. `style_name` names a style of the style sheet, such as "alarm"."""
        self.dismiss()
        label = make_label(text, wraps=True)
        label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        label.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        buttons = [make_button(title, callback) for title, callback in (actions or {}).items()]
        self._bar = hbox(label, *buttons, style_name=style_name, margins=(10, 3))
        close_button = make_tool_button(make_action(self._bar, _("Dismiss"), self.dismiss, "close"))
        self._bar.layout().addWidget(close_button)  # type: ignore[union-attr]
        self._layout.addWidget(self._bar)
        self.show()

    def dismiss(self) -> None:
        if self._bar is not None:
            self._bar.hide()
            self._bar.deleteLater()
            self._bar = None
        self.hide()
