"""“How it works”: a method in a page."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QScrollArea, QWidget

from engine.messages import _
from engine.methods.model import Method
from engine.methods.registry import METHODS
from gui.examples import Example, example_of
from gui.widgets import STRETCH, Chooser, button, column, label, row, stack_in


class PrimerDialog(QDialog):
    def __init__(self, parent: QWidget, method: Method, open_example: Callable[[Example], None]) -> None:
        super().__init__(parent)
        self._method, self._open_example = method, open_example
        self.setWindowTitle(_("How it works"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        methods = list(METHODS.values())
        chooser = Chooser(_("Method"), lambda place: self._show(methods[place]))
        chooser.setMinimumContentsLength(22)
        chooser.setMaxVisibleItems(len(methods))
        chooser.offer([each.title.text() for each in methods], methods.index(method))
        self._page = QScrollArea(widgetResizable=True)
        self._page.setAccessibleName(self.windowTitle())
        example, close = button(_("Open an example"), self._try_it), button(_("Close"), self.close)
        example.setAutoDefault(False)
        stack_in(self, self._page, row(chooser, STRETCH, example, close, margins=(12, 10)), grows=self._page)
        line = self.fontMetrics().height()
        self.resize(38 * line, 31 * line)
        self._show(method)
        self.open()

    def _show(self, method: Method) -> None:
        self._method, primer = method, method.primer
        parts = (
            (_("Training"), primer.training),
            (_("Answering"), primer.answering),
            (_("Beware"), primer.caution),
        )
        self._page.setWidget(
            column(
                label(method.title.text(), bold=True, scale=1.5),
                label(primer.idea.text(), wraps=True, scale=1.1),
                *(
                    column(label(title, bold=True), label(text.text(), wraps=True), spacing=2)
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
        self._open_example(example_of(self._method.name))
