"""Choosing a second table, to test on or to predict."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.data.table import Table
from engine.io.reader import read_sheet_names, read_table
from engine.messages import _
from engine.preparation.later_conventions import find_question_in_new_rows
from gui.state.session import Session
from gui.widgets.dialogs import TABLE_FILE_PATTERNS, ask_open_question, choose_file
from gui.widgets.form_dialog import FormDialog


def pick_table(parent: QWidget, session: Session, title: str, on_done: Callable[[Table], None]) -> None:
    """Ask for a file, and for a sheet if it has several. Read it in the background, then call `on_done`."""

    def settle(table: Table) -> None:
        if question := find_question_in_new_rows(session.document.table, table):
            ask_open_question(parent, question, lambda choice: settle(question.answer(table, choice)))
        else:
            on_done(table)

    def read(path: Path, sheet: str | None) -> None:
        job_title = _("Opening “{file}”…", file=path.name)
        training = session.document.table
        session.jobs.start(
            title,
            lambda progress: read_table(path, sheet, training=training, progress=progress),
            settle,
            session.error_occurred.emit,
            job_title,
        )

    def choose_sheet(path: Path, names: list[str]) -> None:
        source = session.document.table.source
        if len(names) < 2:
            read(path, None)
            return
        other_sheets = (
            index for index, name in enumerate(names) if (Path(source.path), source.sheet) != (path, name)
        )
        _SheetPickerDialog(parent, title, names, next(other_sheets), partial(read, path))

    def list_sheets(path: Path) -> None:
        session.preferences.set_last_folder(path.parent)
        session.jobs.start(
            title, partial(read_sheet_names, path), partial(choose_sheet, path), session.error_occurred.emit
        )

    name_filters = [_("Tables ({patterns})", patterns=TABLE_FILE_PATTERNS), _("All files (*)")]
    choose_file(parent, title, session.preferences.last_folder, name_filters, list_sheets)


class _SheetPickerDialog(FormDialog[str]):
    def __init__(
        self, parent: QWidget, title: str, names: list[str], current: int, on_done: Callable[[str], object]
    ) -> None:
        super().__init__(parent, title, _("Open"), on_done)
        self._sheet = self.add_combo_box(_("Sheet"), names, current)
        self.lay_out_and_open()

    def build_value(self) -> str:
        return self._sheet.currentText()
