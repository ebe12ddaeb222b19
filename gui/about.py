from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

import resources
from engine.messages import _
from engine.version import VERSION
from gui.widgets import STRETCH, button, column, label, row, stack_in


def show_about(parent: QWidget) -> None:
    """A binary holds the licences of all that it bundles."""
    bundled = resources.FOLDER / "licences.txt"
    credits = QPlainTextEdit(
        (bundled if bundled.exists() else resources.FOLDER / "licences" / "about.txt").read_text("utf-8")
    )
    credits.setReadOnly(True)
    credits.setTabChangesFocus(True)
    credits.setAccessibleName(_("Credits and licences"))
    dialog = QDialog(parent)
    dialog.setWindowTitle(_("About Chalktree"))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    parts = (
        label(f"Chalktree {VERSION}", bold=True, scale=1.5),
        label(_("Train a classifier on your table, and see every step of the working.")),
        label(_("The Chinese translation was made by a language model."), "muted"),
        credits,
        row(STRETCH, button(_("Close"), dialog.close)),
    )
    stack_in(dialog, column(*parts, margins=(16, 14)))
    dialog.resize(54 * dialog.fontMetrics().height(), 28 * dialog.fontMetrics().height())
    dialog.open()
