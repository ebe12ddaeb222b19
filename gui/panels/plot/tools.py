"""The strip of tools beside the plot, and the choice of what the brush paints."""

import math
from collections.abc import Callable
from enum import Enum
from functools import partial
from itertools import chain, count
from string import ascii_uppercase

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.data.column import Column
from engine.data.limits import MAX_CLASSES
from engine.data.parsing import ParseFormat, variant_key
from engine.formatting import format_significant
from engine.messages import _
from engine.preprocessing.schema import InputValue
from gui.theme.appearance import set_icon
from gui.widgets.factories import (
    STRETCH,
    ComboBox,
    hbox,
    make_checkable_action,
    make_label,
    make_line_edit,
    make_toggle_button,
    plain_tooltip,
    set_vbox_layout,
    vbox,
)


class Tool(Enum):
    """A mouse tool of the plot. Its value is the name of its icon."""

    MOVE = "move"
    BOX = "box"
    LASSO = "lasso"
    PAINT = "brush"
    ERASE = "eraser"
    ASK = "ask"


class ToolStrip(QWidget):
    """A column of buttons, one for each tool, of which exactly one is checked."""

    def __init__(self, on_chosen: Callable[[Tool], None]) -> None:
        super().__init__()
        texts = {
            Tool.MOVE: (
                _("Move"),
                _("Drag a point, a cut or the background. Click a point to select its row."),
            ),
            Tool.BOX: (_("Select by box"), _("Hold Shift to add to the selection.")),
            Tool.LASSO: (_("Select by lasso"), _("Hold Shift to add to the selection.")),
            Tool.PAINT: (
                _("Paint points"),
                _("Click for one new row, or drag for many. Their other inputs are as held."),
            ),
            Tool.ERASE: (_("Erase points"), _("Their rows are deleted from the table.")),
            Tool.ASK: (_("Ask the model"), _("Place a marker, and watch its answer, path and working.")),
        }
        group = QActionGroup(self)
        self._actions: dict[Tool, QAction] = {}
        for tool, (name, explanation) in texts.items():
            action = group.addAction(make_checkable_action(self, name, partial(on_chosen, tool)))
            set_icon(action, tool.value)
            action.setToolTip(plain_tooltip(f"{name}\n{explanation}"))
            action.setChecked(tool is Tool.MOVE)
            self._actions[tool] = action
        buttons = map(make_toggle_button, self._actions.values())
        set_vbox_layout(self, vbox(*buttons, STRETCH, margins=(3, 2), spacing=1))

    def choose(self, tool: Tool) -> None:
        self._actions[tool].trigger()


class BrushChooser(QWidget):
    """Chooses the target value of painted points: a class, which may be a new one, or a number."""

    def __init__(self) -> None:
        super().__init__()
        self._target: Column | None = None
        self._classes: list[str] = []
        self._class_box = ComboBox(_("Paint"), lambda _index: None)
        self._class_box.setMinimumContentsLength(9)
        self._number_box = make_line_edit(_("Paint"))
        self._number_box.setFixedWidth(5 * self.fontMetrics().height())
        set_vbox_layout(self, hbox(make_label(_("Paint"), "muted"), self._class_box, self._number_box))
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)

    def set_target(self, target: Column | None) -> None:
        """Offer a target's values. The user's choice stays for as long as the target keeps its name."""
        if target is self._target:
            return
        is_same_column = target is not None and self._target is not None and target.name == self._target.name
        previous_class = self._chosen_class() if is_same_column else None
        self._target = target
        is_numeric = target is not None and target.kind.is_numeric
        if target and is_numeric and not (is_same_column and self._number_box.text()):
            mean = float(target.non_missing_values.mean()) if len(target.non_missing_values) else 1
            self._number_box.setText(format_significant(mean).replace(",", ""))
        in_use = sorted(target.categories[:MAX_CLASSES], key=target.labels.index) if target else []
        new_class = _unused_name(in_use)
        self._classes = [*in_use, new_class]
        index = self._classes.index(previous_class) if previous_class in self._classes else 0
        self._class_box.set_items([*in_use, _("New: {name}", name=new_class)], index)
        self._class_box.setVisible(not is_numeric)
        self._number_box.setVisible(is_numeric)

    def value(self) -> InputValue:
        """Return the chosen class, or the number that is typed."""
        if self._target and self._target.kind.is_numeric:
            number = ParseFormat().parse_number(self._number_box.text())
            # Anything else goes in as typed, and the table points it out.
            return number if math.isfinite(number) else self._number_box.text()
        return self._chosen_class()

    def _chosen_class(self) -> str | None:
        return self._classes[self._class_box.currentIndex()] if self._classes else None


def _unused_name(names: list[str]) -> str:
    """Return the first of A to Z, and then of 1, 2, 3 and so on, that is no variant of these names."""
    taken = set(map(variant_key, names))
    candidates = chain(ascii_uppercase, map(str, count(1)))
    return next(name for name in candidates if variant_key(name) not in taken)
