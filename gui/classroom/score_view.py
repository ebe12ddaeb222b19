"""The page that ends a practice."""

import math
from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QWidget

from engine.classroom.practice import BlankOutcome, Practice
from engine.messages import _, counted
from gui.widgets.factories import STRETCH, hbox, make_button, make_label, vbox


def make_score_view(practice: Practice, actions: Mapping[str, Callable[[], object]]) -> QWidget:
    """Return the score page. `actions` maps each button's text to its callback."""
    counts = practice.outcome_counts()
    lines = [
        _("Blanks in the whole exercise: {n}", n=practice.blank_count()),
        _("Right at the first try: {n}", n=counts[BlankOutcome.UNAIDED]),
        _("Right after a hint or a miss, which counts half: {n}", n=counts[BlankOutcome.HELPED]),
        _("Revealed: {n}", n=counts[BlankOutcome.REVEALED]),
    ]
    if wrong := practice.count_left_wrong():
        lines.append(_("Left wrong: {n}", n=wrong))
    if not_tried := practice.count_not_tried():
        lines.append(_("Skipped or not reached: {n}", n=not_tried))
    mistake_labels = [
        make_label(counted("Once: {slip}", "{n} times: {slip}", times, slip=mistake).text(), wraps=True)
        for mistake, times in practice.mistakes.most_common()
    ]
    if mistake_labels:
        mistake_labels.insert(0, make_label(_("Slips to watch for"), scale=1.15, bold=True))
    percent = math.floor(100 * practice.score() + 1e-9)
    buttons = [make_button(title, callback) for title, callback in actions.items()]
    page = vbox(
        make_label(_("Your score: {n}%", n=percent), scale=1.6, bold=True),
        *(make_label(line, wraps=True) for line in lines),
        *mistake_labels,
        hbox(*buttons, STRETCH, margins=(0, 8)),
        STRETCH,
        style_name="paper",
        margins=(14, 12),
        spacing=9,
    )
    page.setFocusProxy(buttons[0])
    return page
