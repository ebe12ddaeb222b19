"""The About dialog."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

import resources
from engine.messages import _
from engine.version import VERSION
from gui.widgets.factories import STRETCH, hbox, make_button, make_label, set_vbox_layout, vbox


def show_about(parent: QWidget) -> None:
    """Open the About dialog. In a packaged build it shows the licences of everything that is bundled."""
    licences = resources.FOLDER / "licences.txt"
    if not licences.exists():
        licences = resources.FOLDER / "licences" / "about.txt"
    credits = QPlainTextEdit(licences.read_text("utf-8"))
    credits.setReadOnly(True)
    credits.setTabChangesFocus(True)
    credits.setAccessibleName(_("Credits and licences"))
    dialog = QDialog(parent)
    dialog.setWindowTitle(_("About Chalktree"))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    parts = (
        make_label(f"Chalktree {VERSION}", bold=True, scale=1.5),
        make_label(_("Train a classifier on your table, and see every step of the working.")),
        make_label(_("The Chinese translation was made by a language model."), "muted"),
        credits,
        hbox(STRETCH, make_button(_("Close"), dialog.close)),
    )
    set_vbox_layout(dialog, vbox(*parts, margins=(16, 14)))
    dialog.resize(54 * dialog.fontMetrics().height(), 28 * dialog.fontMetrics().height())
    dialog.open()
