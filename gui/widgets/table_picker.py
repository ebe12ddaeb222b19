"""Choosing a second table, to test on or to predict."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.data.table import Table
from engine.io.reader import read_sheet_names, read_table
from engine.messages import _
from gui.state.session import Session
from gui.widgets.dialogs import TABLE_FILE_PATTERNS, choose_file
from gui.widgets.form_dialog import FormDialog


def pick_table(parent: QWidget, session: Session, title: str, done: Callable[[Table], None]) -> None:
    def read(path: Path, sheet: str | None) -> None:
        doing = _("Opening “{file}”…", file=path.name)
        session.jobs.start(
            title,
            lambda progress: read_table(path, sheet, progress=progress),
            done,
            session.error_occurred.emit,
            doing,
        )

    def choose_sheet(path: Path, names: list[str]) -> None:
        source = session.document.table.source
        if len(names) < 2:
            read(path, None)
            return
        others = (
            place for place, name in enumerate(names) if (Path(source.path), source.sheet) != (path, name)
        )
        _SheetPickerDialog(parent, title, names, next(others), partial(read, path))

    def look_inside(path: Path) -> None:
        session.preferences.set_last_folder(path.parent)
        session.jobs.start(
            title, partial(read_sheet_names, path), partial(choose_sheet, path), session.error_occurred.emit
        )

    kinds = [_("Tables ({patterns})", patterns=TABLE_FILE_PATTERNS), _("All files (*)")]
    choose_file(parent, title, session.preferences.last_folder, kinds, look_inside)


class _SheetPickerDialog(FormDialog[str]):
    def __init__(
        self, parent: QWidget, title: str, names: list[str], first: int, done: Callable[[str], object]
    ) -> None:
        super().__init__(parent, title, _("Open"), done)
        self._sheet = self.add_combo_box(_("Sheet"), names, first)
        self.lay_out_and_open()

    def build_value(self) -> str:
        return self._sheet.currentText()
