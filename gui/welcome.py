"""What the window shows before anything is open."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QGridLayout, QLabel, QPushButton, QScrollArea, QWidget

from engine.messages import _
from gui.examples import EXAMPLES, Example
from gui.files.opening import Opener
from gui.look import icon
from gui.preferences import Preferences
from gui.widgets import STRETCH, action, button, column, label, link, row, stack_in, tip

_CARDS_ACROSS = 4
_MOST_RECENT = 4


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
        cards = QWidget()
        grid = QGridLayout(cards)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(12)
        for place, example in enumerate(EXAMPLES):
            grid.addWidget(
                _card(example, partial(opener.open_example, example)), *divmod(place, _CARDS_ACROSS)
            )
        examples = column(label(_("Or start with an example"), bold=True, scale=1.1), cards, spacing=10)
        page = column(STRETCH, row(logo, name, STRETCH, spacing=16), start, examples, STRETCH, spacing=28)
        self.setWidget(row(STRETCH, page, STRETCH, margins=(16, 16)))
        self.setWidgetResizable(True)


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
    content = column(
        label(example.title.text(), bold=True, scale=1.1),
        label(example.about.text(), wraps=True),
        STRETCH,
        label(example.credit.text(), "muted", wraps=True, scale=0.85),
        margins=(14, 12),
        spacing=3,
    )
    content.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    content.setMinimumSize(16 * line, 9 * line)
    stack_in(card, content).setSizeConstraint(QGridLayout.SizeConstraint.SetMinimumSize)
    return card
