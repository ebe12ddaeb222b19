"""A paragraph that gives up its lines to the table or chart beside it when the window is low."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engine.messages import _
from gui.widgets.factories import WrappingLabel, plain_tooltip, set_relative_font


class BriefLabel(WrappingLabel):
    """Has a full text and a brief one. It is hidden while the one that applies is empty."""

    def __init__(self, style_name: str = "", scale: float = 1, margins: tuple[int, int] = (8, 2)) -> None:
        """`margins` are the horizontal and the vertical margin in pixels."""
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("styleName", style_name)
        self.setContentsMargins(*margins, *margins)
        if scale != 1:
            set_relative_font(self, scale)
        self._full = ""
        self._brief = ""
        self._details = ""
        self._is_brief = False
        self.hide()

    def set_texts(self, full: str, brief: str | None = None, details: str = "") -> None:
        """Set both texts. Without a `brief` one, the full text is always shown.

        The tooltip is `details`, or else the full text while the brief one is in its place.
        """
        self._full = full
        self._brief = full if brief is None else brief
        self._details = details
        self._refresh()

    def set_brief(self, is_brief: bool) -> None:
        self._is_brief = is_brief
        self._refresh()

    def _refresh(self) -> None:
        text = self._brief if self._is_brief else self._full
        tooltip = self._details or ("" if text == self._full else self._full)
        self.setText(text)
        self.setToolTip(tooltip and plain_tooltip(tooltip))
        self.setVisible(bool(text))


def with_more_notes_hint(listed: Sequence[object], total: int) -> list[str]:
    """Return the listed notes, and then a hint at the tooltip if they are fewer than the `total`."""
    texts = list(map(str, listed))
    if total > len(listed):
        texts.append(_("Hold the pointer here for more notes ({n}).", n=total - len(listed)))
    return texts


def set_labels_brief(parent: QWidget, is_brief: bool) -> None:
    """Choose the text that every `BriefLabel` inside `parent` shows."""
    for label in parent.findChildren(BriefLabel):
        label.set_brief(is_brief)
