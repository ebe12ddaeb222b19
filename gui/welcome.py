"""What the window shows before anything is open."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QKeySequence
from PySide6.QtWidgets import QGridLayout, QLabel, QPushButton, QScrollArea, QSizePolicy, QWidget

from engine.messages import _
from gui.examples import TOPICS, Example
from gui.files.opening import Opener
from gui.look import icon
from gui.preferences import Preferences
from gui.widgets import STRETCH, action, button, column, label, link, row, stack_in, tip

_CARDS_ACROSS = 4
_MOST_RECENT = 4
_THUMBNAIL = 80


class Welcome(QScrollArea):
    def __init__(self, opener: Opener, preferences: Preferences) -> None:
        super().__init__()
        logo = QLabel()
        logo.setPixmap(icon("chalktree").pixmap(QSize(64, 64)))
        name = column(
            label("Chalktree", scale=2.2, bold=True),
            label(
                _("Train a classifier on your table, and see every step of the working."), "muted", scale=1.1
            ),
            spacing=0,
        )
        ways = row(
            button(_("Open a file…"), opener.choose_file, "primary"),
            button(_("Type in a table"), opener.start_empty),
            button(_("Paste from Excel"), opener.open_clipboard),
            button(_("Generate data…"), opener.generate),
            button(_("Import pictures…"), opener.choose_pictures),
            STRETCH,
            spacing=10,
        )
        start = column(
            ways,
            label(
                _("You can also drop a workbook, a CSV file, a project or a folder of pictures here."),
                "muted",
            ),
        )
        if recent := preferences.recent_files[:_MOST_RECENT]:
            links = [_recent_link(path, opener) for path in recent]
            start = column(start, row(label(_("Recent:"), "muted"), *links, STRETCH, spacing=2))
        self.addAction(action(self, _("Paste"), opener.open_clipboard, keys=[QKeySequence.StandardKey.Paste]))
        topics = [_topic(title.text(), examples, opener) for title, examples in TOPICS.items()]
        page = column(row(logo, name, STRETCH, spacing=16), start, *topics, STRETCH, spacing=20)
        self.setWidget(row(STRETCH, page, STRETCH, margins=(16, 16)))
        self.setWidgetResizable(True)


def _topic(title: str, examples: Sequence[Example], opener: Opener) -> QWidget:
    grid = QGridLayout(cards := QWidget())
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setSpacing(12)
    for place, example in enumerate(examples):
        grid.addWidget(_card(example, partial(opener.open_example, example)), *divmod(place, _CARDS_ACROSS))
    return column(label(title, bold=True, scale=1.1), cards, spacing=8)


def _recent_link(path: Path, opener: Opener) -> QWidget:
    made = link(
        QLabel().fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, 170),
        partial(opener.open_file, path),
    )
    made.setToolTip(tip(str(path)))
    return made


def _card(example: Example, chosen: Callable[[], None]) -> QPushButton:
    card = button("", chosen, "card")
    card.setAccessibleName(example.title.text())
    card.setCursor(Qt.CursorShape.PointingHandCursor)
    line = card.fontMetrics().height()
    card.setAccessibleDescription(example.about.text())
    picture = QLabel()
    picture.setPixmap(
        QIcon(str(example.thumbnail)).pixmap(QSize(_THUMBNAIL, _THUMBNAIL), card.devicePixelRatioF())
    )
    words = column(
        label(example.title.text(), bold=True, wraps=True),
        label(example.about.text(), wraps=True, scale=0.92),
        STRETCH,
        spacing=2,
    )
    words.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
    credit = label(example.credit.text(), "muted", wraps=True, scale=0.8)
    content = column(row(picture, words, spacing=10), credit, margins=(10, 9), spacing=4)
    content.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    content.setMinimumSize(18 * line, 8 * line)
    stack_in(card, content).setSizeConstraint(QGridLayout.SizeConstraint.SetMinimumSize)
    return card
