"""What the window shows before anything is open."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QPushButton, QScrollArea, QWidget

from engine.messages import _
from gui.examples import EXAMPLES, Example
from gui.look import icon
from gui.widgets import STRETCH, button, column, label, row, stack_in

_CARDS_ACROSS = 3


class Welcome(QScrollArea):
    def __init__(self, choose_file: Callable[[], None], open_example: Callable[[Example], None]) -> None:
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
        start = row(
            button(_("Open a file…"), choose_file, "primary"),
            label(_("or drop an Excel workbook or a CSV file anywhere in this window."), "muted"),
            STRETCH,
            spacing=10,
        )
        cards = QWidget()
        grid = QGridLayout(cards)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(12)
        for place, example in enumerate(EXAMPLES):
            grid.addWidget(_card(example, partial(open_example, example)), *divmod(place, _CARDS_ACROSS))
        examples = column(label(_("Or start with an example"), bold=True, scale=1.1), cards, spacing=10)
        page = column(STRETCH, row(logo, name, STRETCH, spacing=16), start, examples, STRETCH, spacing=28)
        self.setWidget(row(STRETCH, page, STRETCH, margins=(16, 16)))
        self.setWidgetResizable(True)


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
    content.setMinimumSize(15 * line, 7 * line)
    stack_in(card, content).setSizeConstraint(QGridLayout.SizeConstraint.SetMinimumSize)
    return card
