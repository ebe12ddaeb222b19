"""Computing one of a model's diagnostics in the background, for a panel."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.errors import DataError
from engine.messages import _
from engine.working.diagnostics import Diagnostic
from gui.state.jobs import JobRunner
from gui.widgets.brief_label import BriefLabel
from gui.widgets.factories import hbox, make_link_button, set_vbox_layout


class DiagnosticLoader(QWidget):
    """Computes a diagnostic, and shows its description or else the reason why it failed."""

    def __init__(self, jobs: JobRunner, on_result: Callable[[Any], None]) -> None:
        """`on_result` is called with the computed value, and with None while there is nothing to show."""
        super().__init__()
        self._jobs = jobs
        self._on_result = on_result
        self._diagnostic: Diagnostic[Any] | None = None
        self._description = BriefLabel("muted", margins=(0, 0))
        self._retry_button = make_link_button(_("Try again"), lambda: self.load(self._diagnostic))
        self._description.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.setSizePolicy(self._description.sizePolicy())
        set_vbox_layout(self, hbox(self._description, self._retry_button))

    def load(self, diagnostic: Diagnostic[Any] | None, waiting_text: str = "") -> None:
        """Clear the last result, and start to compute this diagnostic or, without one, show the text."""
        self._diagnostic = diagnostic
        self._jobs.discard(self)
        self._retry_button.hide()
        self._on_result(None)
        if diagnostic is None:
            self._description.set_texts(waiting_text)
            return
        self._description.set_texts(
            diagnostic.description.text(), _("Hold the pointer here for what this shows.")
        )
        self._jobs.start(self, diagnostic.compute, self._on_result, self._show_error, _("Working it out…"))

    def _show_error(self, error: DataError) -> None:
        self._description.set_texts(str(error))
        self._retry_button.show()
