"""The strip of tools beside the plot, and what the brush paints."""

import math
from collections.abc import Callable
from functools import partial
from itertools import chain, count
from string import ascii_uppercase

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.digits import brief
from engine.features.dataset import MOST_CLASSES
from engine.features.schema import Value
from engine.messages import _
from engine.table.column import Column
from engine.table.spelling import Spelling, variant_key
from gui.look import set_icon
from gui.plot.canvas import Tool
from gui.widgets import STRETCH, Chooser, column, entry, label, row, stack_in, switch, switch_button, tip


def tool_strip(chosen: Callable[[Tool], None]) -> tuple[QWidget, dict[Tool, QAction]]:
    tools = {
        Tool.MOVE: (
            "move",
            _("Move"),
            _("Drag a point, a cut or the background. Click a point to select its row."),
        ),
        Tool.BOX: ("box", _("Select by box"), _("Hold Shift to add to the selection.")),
        Tool.LASSO: ("lasso", _("Select by lasso"), _("Hold Shift to add to the selection.")),
        Tool.PAINT: (
            "brush",
            _("Paint points"),
            _("Click for one new row, or drag for many. Their other inputs are as held."),
        ),
        Tool.ERASE: ("eraser", _("Erase points"), _("Their rows are deleted from the table.")),
        Tool.ASK: ("ask", _("Ask the model"), _("Place a marker, and watch its answer, path and working.")),
    }
    holder = QWidget()
    group, actions = QActionGroup(holder), {}
    for tool, (icon, name, meaning) in tools.items():
        actions[tool] = action = group.addAction(switch(holder, name, partial(chosen, tool)))
        set_icon(action, icon)
        action.setToolTip(tip(f"{name}\n{meaning}"))
        action.setChecked(tool is Tool.MOVE)
    stack_in(holder, column(*map(switch_button, actions.values()), STRETCH, margins=(3, 2), spacing=1))
    return holder, actions


class Brush(QWidget):
    """A class, which may be a new one, or a number."""

    def __init__(self) -> None:
        super().__init__()
        self._target: Column | None = None
        self._names: list[str] = []
        self._class, self._number = Chooser(_("Paint"), lambda _place: None), entry(_("Paint"))
        self._class.setMinimumContentsLength(9)
        self._number.setFixedWidth(5 * self.fontMetrics().height())
        stack_in(self, row(label(_("Paint"), "muted"), self._class, self._number))
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)

    def offer(self, target: Column | None) -> None:
        is_number = target is not None and target.kind.is_ordered
        if target is self._target:
            return
        if target is None or self._target is None or self._target.name != target.name:
            self._names = []
        if (
            target
            and is_number
            and (self._target is None or self._target.name != target.name or not self._number.text())
        ):
            self._number.setText(
                brief(float(target.known.mean())).replace(",", "") if len(target.known) else "1"
            )
        chosen, self._target = self._names[self._class.currentIndex()] if self._names else None, target
        in_use = sorted(target.categories[:MOST_CLASSES], key=target.labels.index) if target else []
        taken = set(map(variant_key, in_use))
        new = next(
            name for name in chain(ascii_uppercase, map(str, count(1))) if variant_key(name) not in taken
        )
        self._names = [*in_use, new]
        titles = [*in_use, _("New: {name}", name=new)]
        self._class.offer(titles, self._names.index(chosen) if chosen in self._names else 0)
        self._class.setVisible(not is_number)
        self._number.setVisible(is_number)

    def answer(self) -> Value:
        if self._target and self._target.kind.is_ordered:
            number = Spelling().number(self._number.text())
            # Anything else goes in as typed, and the table points it out.
            return number if math.isfinite(number) else self._number.text()
        return self._names[self._class.currentIndex()] if self._names else None
