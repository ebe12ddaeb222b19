"""One step as a page."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from engine.messages import Listing, Message
from engine.working.chart import Chart
from engine.working.step import Block, Formula, Grid, Link, Offer, Step, Visit
from engine.working.writing import equation
from gui.grid_view import GridView
from gui.plotting.chart_view import ChartView
from gui.widgets import STRETCH, button, column, label, row, set_look
from gui.working.formula_view import FormulaView


class StepView(QScrollArea):
    def __init__(self, pressed: Callable[[Link | Offer | Visit], None]) -> None:
        super().__init__()
        self._pressed = pressed
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # The page's height depends on its width, so a bar that came and went might never settle.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        bar = self.verticalScrollBar()
        bar.rangeChanged.connect(lambda _least, most: set_look(bar, "" if most else "idle"))

    def show_step(self, step: Step, decimals: int) -> None:
        offers: list[QWidget] = []
        for each in step.buttons:
            made = button(each.label.text(), partial(self._pressed, each))
            made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            offers.insert(0, row(made, STRETCH))
        if old := self.takeWidget():
            old.deleteLater()  # one of its buttons may have led here
        self.setWidget(page_of(step, decimals, offers))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            event.ignore()  # the window steps with these
        else:
            super().keyPressEvent(event)


def page_of(step: Step, decimals: int, offers: Sequence[QWidget] = ()) -> QWidget:
    blocks = [view_of(block, decimals) for block in step.blocks]
    heading = heading_of(step.title, step.place, decimals)
    return column(heading, *offers, *blocks, STRETCH, look="paper", margins=(14, 12), spacing=9)


def heading_of(title: Message, place: Message | Listing | None, decimals: int) -> QWidget:
    where = [label(place.text(decimals), "muted", wraps=True)] if place else []
    return column(label(title.text(decimals), wraps=True, scale=1.25, bold=True), *where, spacing=0)


def view_of(block: Block, decimals: int) -> QWidget:
    match block:
        case Formula(result, with_symbols):
            return FormulaView(equation(result, decimals, with_symbols))
        case Grid():
            return GridView(block, decimals)
        case Chart():
            view = ChartView(is_inline=True, decimals=decimals)
            view.show_chart(block)
            return view
    return label(block.text(decimals), wraps=True)
