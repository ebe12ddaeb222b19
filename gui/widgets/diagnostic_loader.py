"""Working out one of a model's findings for a panel."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.errors import DataError
from engine.messages import _
from engine.working.diagnostics import Diagnostic
from gui.state.jobs import JobRunner
from gui.widgets.factories import hbox, make_label, make_link_button, set_vbox_layout


class DiagnosticLoader(QWidget):
    """It says what the finding means, or else why it is not there."""

    def __init__(self, jobs: JobRunner, arrive: Callable[[Any], None]) -> None:
        """`arrive` is given None while there is nothing to show."""
        super().__init__()
        self._jobs, self._arrive = jobs, arrive
        self._finding: Diagnostic[Any] | None = None
        self._meaning = make_label(look="muted", wraps=True)
        self._again = make_link_button(_("Try again"), lambda: self.load(self._finding))
        self._meaning.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.setSizePolicy(self._meaning.sizePolicy())
        set_vbox_layout(self, hbox(self._meaning, self._again))

    def load(self, finding: Diagnostic[Any] | None) -> None:
        self._finding = finding
        self._jobs.discard(self)
        self._again.hide()
        self._arrive(None)
        if finding:
            self._meaning.setText(finding.description.text())
            self._jobs.start(self, finding.compute, self._arrive, self._fail, _("Working it out…"))

    def _fail(self, problem: DataError) -> None:
        self._meaning.setText(str(problem))
        self._again.show()
