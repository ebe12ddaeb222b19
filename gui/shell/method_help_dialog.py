"""“How it works”: a method in a page."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QScrollArea, QWidget

from engine.messages import _
from engine.models.base import Method
from engine.models.registry import METHODS
from gui.shell.examples import Example, find_example
from gui.widgets.factories import STRETCH, ComboBox, hbox, make_button, make_label, set_vbox_layout, vbox


class MethodHelpDialog(QDialog):
    def __init__(self, parent: QWidget, method: Method, open_example: Callable[[Example], None]) -> None:
        super().__init__(parent)
        self._method, self._open_example = method, open_example
        self.setWindowTitle(_("How it works"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        methods = list(METHODS.values())
        chooser = ComboBox(_("Method"), lambda place: self._show(methods[place]))
        chooser.setMinimumContentsLength(22)
        chooser.setMaxVisibleItems(len(methods))
        chooser.set_items([each.title.text() for each in methods], methods.index(method))
        self._page = QScrollArea(widgetResizable=True)
        self._page.setAccessibleName(self.windowTitle())
        example, close = make_button(_("Open an example"), self._try_it), make_button(_("Close"), self.close)
        example.setAutoDefault(False)
        set_vbox_layout(
            self, self._page, hbox(chooser, STRETCH, example, close, margins=(12, 10)), grows=self._page
        )
        line = self.fontMetrics().height()
        self.resize(38 * line, 31 * line)
        self._show(method)
        self.open()

    def _show(self, method: Method) -> None:
        self._method, primer = method, method.help
        parts = (
            (_("Training"), primer.training),
            (_("Answering"), primer.prediction),
            (_("Beware"), primer.limitations),
        )
        self._page.setWidget(
            vbox(
                make_label(method.title.text(), bold=True, scale=1.5),
                make_label(primer.idea.text(), wraps=True, scale=1.1),
                *(
                    vbox(make_label(title, bold=True), make_label(text.text(), wraps=True), spacing=2)
                    for title, text in parts
                ),
                STRETCH,
                look="paper",
                margins=(22, 18),
                spacing=14,
            )
        )

    def _try_it(self) -> None:
        self.close()
        self._open_example(find_example(self._method.name))
