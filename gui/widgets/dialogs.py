"""Message boxes and file pickers, which report the answer through a callback."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QPushButton, QWidget

from engine.data.open_questions import OpenQuestion
from engine.messages import _

TABLE_FILE_PATTERNS = "*.xlsx *.xlsm *.xls *.xlsb *.ods *.csv *.tsv *.txt *.data *.arff *.html *.htm"


def ask_question(
    parent: QWidget, question: str, detail: str, actions: Mapping[str, Callable[[], object]]
) -> None:
    """Open a message box with a button for each action, the first being the default, and Cancel."""
    box = QMessageBox(QMessageBox.Icon.Question, "Chalktree", "", parent=parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f"{question}\n\n{detail}")

    def run_if_clicked(button: QPushButton, callback: Callable[[], object]) -> None:
        if box.clickedButton() is button:
            callback()

    for title, callback in actions.items():
        button = box.addButton(title, QMessageBox.ButtonRole.AcceptRole)
        box.finished.connect(lambda _code, button=button, callback=callback: run_if_clicked(button, callback))
        if box.defaultButton() is None:
            box.setDefaultButton(button)
    box.addButton(_("Cancel"), QMessageBox.ButtonRole.RejectRole)
    box.open()


def ask_open_question(parent: QWidget, question: OpenQuestion, on_chosen: Callable[[bool], object]) -> None:
    """Ask which of a cell's two readings is right. True means the day first, or a decimal comma."""
    title = (
        _("Which comes first, the day or the month?")
        if question.is_about_dates
        else _("Which is the decimal mark?")
    )
    answers = {
        _("It is {value}", value=question.reading(choice)): partial(on_chosen, choice)
        for choice in (False, True)
    }
    ask_question(parent, title, question.problem.text(), answers)


def choose_folder(parent: QWidget, title: str, start: Path, on_chosen: Callable[[Path], object]) -> None:
    dialog = QFileDialog(parent, title, str(start))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.accepted.connect(lambda: on_chosen(Path(dialog.selectedFiles()[0])))
    dialog.open()


def choose_file(
    parent: QWidget,
    title: str,
    start: Path,
    name_filters: list[str],
    on_chosen: Callable[[Path], object],
    to_save: bool = False,
) -> None:
    """Open a file dialog, and call `on_chosen` with the path unless it is cancelled.

    `start` is the folder to open in or, with `to_save`, the suggested file. A name to save under gets the
    default suffix if it ends in none of those in `name_filters`.
    """
    dialog = QFileDialog(parent, title, str(start.parent if to_save else start))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setNameFilters(name_filters)
    if to_save:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(start.suffix)
        dialog.selectFile(start.name)
        dialog.filterSelected.connect(lambda name_filter: dialog.setDefaultSuffix(_last_suffix(name_filter)))
    else:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)

    def accept() -> None:
        path = Path(dialog.selectedFiles()[0])
        # Qt takes the end of “homework 1.2” for a suffix.
        pattern = f"*{path.suffix.lower()}"
        if not to_save or any(pattern in re.findall(r"\*\.\w+", name_filter) for name_filter in name_filters):
            on_chosen(path)
            return
        path = Path(f"{path}.{dialog.defaultSuffix()}")
        if path.exists():
            question = _("Replace “{file}”?", file=path.name)
            ask_question(
                parent,
                question,
                _("A file of that name is already there."),
                {_("Replace"): lambda: on_chosen(path)},
            )
        else:
            on_chosen(path)

    dialog.accepted.connect(accept)
    dialog.open()


def _last_suffix(name_filter: str) -> str:
    """Return "csv" for a filter such as "CSV (*.csv)"."""
    return name_filter.rpartition("*.")[2].rstrip(")")
