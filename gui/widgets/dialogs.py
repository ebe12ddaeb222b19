"""The few questions that need an answer before anything else can happen."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from engine.messages import _

TABLE_FILE_PATTERNS = "*.xlsx *.xlsm *.xls *.xlsb *.ods *.csv *.tsv *.txt *.data *.arff"


def ask_question(
    parent: QWidget, question: str, detail: str, answers: Mapping[str, Callable[[], object]]
) -> None:
    """Offers each answer, the first by default, and Cancel."""
    box = QMessageBox(QMessageBox.Icon.Question, "Chalktree", "", parent=parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f"{question}\n\n{detail}")
    for title, do in answers.items():
        choice = box.addButton(title, QMessageBox.ButtonRole.AcceptRole)
        box.finished.connect(
            lambda _code, choice=choice, do=do: do() if box.clickedButton() is choice else None
        )
        if box.defaultButton() is None:
            box.setDefaultButton(choice)
    box.addButton(_("Cancel"), QMessageBox.ButtonRole.RejectRole)
    box.open()


def choose_folder(parent: QWidget, title: str, start: Path, chosen: Callable[[Path], object]) -> None:
    dialog = QFileDialog(parent, title, str(start))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.accepted.connect(lambda: chosen(Path(dialog.selectedFiles()[0])))
    dialog.open()


def choose_file(
    parent: QWidget,
    title: str,
    start: Path,
    kinds: list[str],
    chosen: Callable[[Path], object],
    to_save: bool = False,
) -> None:
    dialog = QFileDialog(parent, title, str(start.parent if to_save else start))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setNameFilters(kinds)
    if to_save:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(start.suffix)
        dialog.selectFile(start.name)
        dialog.filterSelected.connect(
            lambda kind: dialog.setDefaultSuffix(kind.rpartition("*.")[2].rstrip(")"))
        )
    else:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)

    def accept() -> None:
        path = Path(dialog.selectedFiles()[0])
        # Qt takes the end of “homework 1.2” for a suffix.
        if not to_save or any(f"*{path.suffix.lower()}" in re.findall(r"\*\.\w+", kind) for kind in kinds):
            chosen(path)
        elif (path := Path(f"{path}.{dialog.defaultSuffix()}")).exists():
            question = _("Replace “{file}”?", file=path.name)
            ask_question(
                parent,
                question,
                _("A file of that name is already there."),
                {_("Replace"): lambda: chosen(path)},
            )
        else:
            chosen(path)

    dialog.accepted.connect(accept)
    dialog.open()
