"""What the window shows before anything is open."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QPushButton, QScrollArea, QSizePolicy, QWidget

from engine.messages import _
from gui.shell.examples import EXAMPLES_BY_TOPIC, Example
from gui.shell.files.opener import Opener
from gui.state.preferences import Preferences
from gui.theme.appearance import load_icon
from gui.widgets.factories import (
    STRETCH,
    hbox,
    make_action,
    make_button,
    make_label,
    make_link_button,
    plain_tooltip,
    set_vbox_layout,
    vbox,
)

_MAX_CARDS_PER_ROW = 4
_MAX_RECENT_FILES = 4
_THUMBNAIL_SIZE = 80  # in pixels, as are the next two
_CARD_SPACING = 12
_MARGIN = 16


class WelcomePage(QScrollArea):
    """Offers the ways to open a table, the recent files, and a card for each example."""

    def __init__(self, opener: Opener, preferences: Preferences) -> None:
        super().__init__()
        logo = QLabel()
        logo.setPixmap(load_icon("chalktree").pixmap(QSize(64, 64)))
        name = vbox(
            make_label("Chalktree", scale=2.2, bold=True),
            make_label(
                _("Train a classifier on your table, and see every step of the working."), "muted", scale=1.1
            ),
            spacing=0,
        )
        buttons = hbox(
            make_button(_("Open a file…"), opener.choose_file, "primary"),
            make_button(_("Type in a table"), opener.new_table),
            make_button(_("Paste from Excel"), opener.open_clipboard),
            make_button(_("Generate data…"), opener.generate_table),
            make_button(_("Import pictures…"), opener.choose_pictures),
            STRETCH,
            spacing=10,
        )
        start = vbox(
            buttons,
            make_label(
                _("You can also drop a workbook, a CSV file, a project or a folder of pictures here."),
                "muted",
            ),
            make_label(_("If you are new here, follow one of the walk-throughs in the Help menu."), "muted"),
        )
        if recent := preferences.recent_files[:_MAX_RECENT_FILES]:
            links = [_make_recent_link(path, opener) for path in recent]
            start = vbox(start, hbox(make_label(_("Recent:"), "muted"), *links, STRETCH, spacing=2))
        self.addAction(
            make_action(self, _("Paste"), opener.open_clipboard, keys=[QKeySequence.StandardKey.Paste])
        )
        self._grids = [_CardGrid(examples, opener) for examples in EXAMPLES_BY_TOPIC.values()]
        topics = [
            vbox(make_label(title.text(), bold=True, scale=1.1), grid, spacing=8)
            for title, grid in zip(EXAMPLES_BY_TOPIC, self._grids, strict=True)
        ]
        page = vbox(hbox(logo, name, STRETCH, spacing=16), start, *topics, STRETCH, spacing=20)
        self.setWidget(hbox(STRETCH, page, STRETCH, margins=(_MARGIN, _MARGIN)))
        self.setWidgetResizable(True)

    def resizeEvent(self, event: QResizeEvent) -> None:
        for grid in self._grids:
            grid.fit(self.viewport().width() - 2 * _MARGIN)
        super().resizeEvent(event)


class _CardGrid(QWidget):
    """Holds the cards of one topic's examples."""

    def __init__(self, examples: Sequence[Example], opener: Opener) -> None:
        super().__init__()
        self._cards = [_make_card(example, partial(opener.open_example, example)) for example in examples]
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(_CARD_SPACING)
        self._arrange(_MAX_CARDS_PER_ROW)

    def fit(self, width: int) -> None:
        """Put as many cards in a row as this width has room for."""
        card_width = max(card.minimumWidth() for card in self._cards)
        room_for = (width + _CARD_SPACING) // (card_width + _CARD_SPACING)
        cards_per_row = min(max(room_for, 1), _MAX_CARDS_PER_ROW)
        if cards_per_row != self._cards_per_row:
            self._arrange(cards_per_row)

    def _arrange(self, cards_per_row: int) -> None:
        self._cards_per_row: int = cards_per_row
        for index, card in enumerate(self._cards):
            self._grid.removeWidget(card)
            self._grid.addWidget(card, *divmod(index, cards_per_row))


def _make_recent_link(path: Path, opener: Opener) -> QWidget:
    text = QLabel().fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, 170)
    link = make_link_button(text, partial(opener.open_file, path))
    link.setToolTip(plain_tooltip(str(path)))
    return link


def _make_card(example: Example, on_click: Callable[[], None]) -> QPushButton:
    card = make_button("", on_click, "card")
    card.setAccessibleName(example.title.text())
    card.setCursor(Qt.CursorShape.PointingHandCursor)
    # The card grows with its wrapped text.
    card.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Minimum)
    line_height = card.fontMetrics().height()
    card.setAccessibleDescription(example.description.text())
    picture = QLabel()
    picture.setPixmap(
        QIcon(str(example.thumbnail)).pixmap(
            QSize(_THUMBNAIL_SIZE, _THUMBNAIL_SIZE), card.devicePixelRatioF()
        )
    )
    texts = vbox(
        make_label(example.title.text(), bold=True, wraps=True),
        make_label(example.description.text(), wraps=True, scale=0.92),
        STRETCH,
        spacing=2,
    )
    texts.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
    credit = make_label(example.credit.text(), "muted", wraps=True, scale=0.8)
    content = vbox(hbox(picture, texts, spacing=10), credit, margins=(10, 9), spacing=4)
    content.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    content.setMinimumSize(18 * line_height, 8 * line_height)
    card.setMinimumWidth(content.minimumWidth())  # the layout would set it only once the card is shown
    set_vbox_layout(card, content).setSizeConstraint(QGridLayout.SizeConstraint.SetMinimumSize)
    return card
