"""The page that ends a practice."""

import math
from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QWidget

from engine.classroom.practice import Outcome, Practice
from engine.messages import _, counted
from gui.widgets import STRETCH, button, column, label, row


def score_view(practice: Practice, ways_on: Mapping[str, Callable[[], object]]) -> QWidget:
    tally = practice.tally()
    lines = [
        _("Blanks in the whole exercise: {n}", n=practice.blank_count()),
        _("Right at the first try: {n}", n=tally[Outcome.ALONE]),
        _("Right after a hint or a miss, which counts half: {n}", n=tally[Outcome.HELPED]),
        _("Revealed: {n}", n=tally[Outcome.REVEALED]),
    ]
    if wrong := practice.left_wrong():
        lines.append(_("Left wrong: {n}", n=wrong))
    if left := practice.not_tried():
        lines.append(_("Skipped or not reached: {n}", n=left))
    slips = [
        label(counted("Once: {slip}", "{n} times: {slip}", times, slip=slip).text(), wraps=True)
        for slip, times in practice.slips.most_common()
    ]
    buttons = [button(title, do) for title, do in ways_on.items()]
    page = column(
        label(_("Your score: {n}%", n=math.floor(100 * practice.score() + 1e-9)), scale=1.6, bold=True),
        *(label(line, wraps=True) for line in lines),
        *([label(_("Slips to watch for"), scale=1.15, bold=True), *slips] if slips else []),
        row(*buttons, STRETCH, margins=(0, 8)),
        STRETCH,
        look="paper",
        margins=(14, 12),
        spacing=9,
    )
    page.setFocusProxy(buttons[0])
    return page
