"""The page that ends a practice."""

import math
from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QWidget

from engine.classroom.practice import BlankOutcome, Practice
from engine.messages import _, counted
from gui.widgets.factories import STRETCH, hbox, make_button, make_label, vbox


def make_score_view(practice: Practice, ways_on: Mapping[str, Callable[[], object]]) -> QWidget:
    tally = practice.outcome_counts()
    lines = [
        _("Blanks in the whole exercise: {n}", n=practice.blank_count()),
        _("Right at the first try: {n}", n=tally[BlankOutcome.UNAIDED]),
        _("Right after a hint or a miss, which counts half: {n}", n=tally[BlankOutcome.HELPED]),
        _("Revealed: {n}", n=tally[BlankOutcome.REVEALED]),
    ]
    if wrong := practice.count_left_wrong():
        lines.append(_("Left wrong: {n}", n=wrong))
    if left := practice.count_not_tried():
        lines.append(_("Skipped or not reached: {n}", n=left))
    slips = [
        make_label(counted("Once: {slip}", "{n} times: {slip}", times, slip=slip).text(), wraps=True)
        for slip, times in practice.mistakes.most_common()
    ]
    buttons = [make_button(title, do) for title, do in ways_on.items()]
    page = vbox(
        make_label(_("Your score: {n}%", n=math.floor(100 * practice.score() + 1e-9)), scale=1.6, bold=True),
        *(make_label(line, wraps=True) for line in lines),
        *([make_label(_("Slips to watch for"), scale=1.15, bold=True), *slips] if slips else []),
        hbox(*buttons, STRETCH, margins=(0, 8)),
        STRETCH,
        look="paper",
        margins=(14, 12),
        spacing=9,
    )
    page.setFocusProxy(buttons[0])
    return page
