"""The “How it works” dialog, which describes each learning method on one page."""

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
        self._method = method
        self._open_example = open_example
        self.setWindowTitle(_("How it works"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        methods = list(METHODS.values())
        method_box = ComboBox(_("Method"), lambda index: self._show_method(methods[index]))
        method_box.setMinimumContentsLength(22)
        method_box.setMaxVisibleItems(len(methods))
        method_box.set_items([option.title.text() for option in methods], methods.index(method))
        self._page = QScrollArea(widgetResizable=True)
        self._page.setAccessibleName(self.windowTitle())
        example = make_button(_("Open an example"), self._open_method_example)
        close = make_button(_("Close"), self.close)
        example.setAutoDefault(False)
        set_vbox_layout(
            self, self._page, hbox(method_box, STRETCH, example, close, margins=(12, 10)), grows=self._page
        )
        line_height = self.fontMetrics().height()
        self.resize(38 * line_height, 31 * line_height)
        self._show_method(method)
        self.open()

    def _show_method(self, method: Method) -> None:
        self._method = method
        method_help = method.help
        sections = (
            (_("Training"), method_help.training),
            (_("Answering"), method_help.prediction),
            (_("Beware"), method_help.limitations),
        )
        self._page.setWidget(
            vbox(
                make_label(method.title.text(), bold=True, scale=1.5),
                make_label(method_help.idea.text(), wraps=True, scale=1.1),
                *(
                    vbox(make_label(title, bold=True), make_label(text.text(), wraps=True), spacing=2)
                    for title, text in sections
                ),
                STRETCH,
                style_name="paper",
                margins=(22, 18),
                spacing=14,
            )
        )

    def _open_method_example(self) -> None:
        self.close()
        self._open_example(find_example(self._method.name))
