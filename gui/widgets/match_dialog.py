"""The dialog in which the user says which column of a new file stands for which of the training table."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches

from PySide6.QtWidgets import QWidget

from engine.errors import DataError
from engine.messages import _, message
from gui.widgets.factories import ComboBox, make_label
from gui.widgets.form_dialog import FormDialog

_MIN_SIMILARITY = 0.6  # of a name that is proposed


class MatchDialog(FormDialog[dict[str, str]]):
    """Offers the `spare` new columns for each `needed` one, and gives the trained name of each chosen one."""

    def __init__(
        self,
        parent: QWidget,
        needed: Sequence[str],
        spare: Sequence[str],
        done: Callable[[dict[str, str]], object],
        current: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(parent, _("Match the columns"), _("Match"), done)
        self._spare = spare
        explanation = _(
            "The new rows lack these columns of the training table. Choose what each is called there."
        )
        self.form.addRow(make_label(explanation, "muted", wraps=True))
        chosen = {trained: new for new, trained in (current or {}).items()}
        self._boxes = {}
        for name in needed:
            if name not in chosen:
                free = [other for other in spare if other not in chosen.values()]
                chosen[name] = next(iter(get_close_matches(name, free, 1, _MIN_SIMILARITY)), "")
            box = ComboBox(name, lambda _index: self.refresh())
            box.set_items([_("Not in the new rows"), *spare], ["", *spare].index(chosen[name]))
            self._boxes[name] = box
        self.add_named_fields(self._boxes)
        self.lay_out_and_open()

    def build_value(self) -> dict[str, str]:
        pairs = [
            (self._spare[box.currentIndex() - 1], name)
            for name, box in self._boxes.items()
            if box.currentIndex()
        ]
        for name, count in Counter(new for new, _trained in pairs).items():
            if count > 1:
                raise DataError(
                    message("“{name}” is chosen twice.", name=name), message("Choose it only once.")
                )
        return dict(pairs)
