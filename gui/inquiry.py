"""Working out one of a model's findings for a panel."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.errors import DataError
from engine.messages import _
from engine.working.findings import Finding
from gui.jobs import Jobs
from gui.widgets import label, link, row, stack_in


class Inquiry(QWidget):
    """It says what the finding means, or else why it is not there."""

    def __init__(self, jobs: Jobs, arrive: Callable[[Any], None]) -> None:
        """`arrive` is given None while there is nothing to show."""
        super().__init__()
        self._jobs, self._arrive = jobs, arrive
        self._finding: Finding[Any] | None = None
        self._meaning = label(look="muted", wraps=True)
        self._again = link(_("Try again"), lambda: self.ask(self._finding))
        self._meaning.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.setSizePolicy(self._meaning.sizePolicy())
        stack_in(self, row(self._meaning, self._again))

    def ask(self, finding: Finding[Any] | None) -> None:
        self._finding = finding
        self._jobs.drop(self)
        self._again.hide()
        self._arrive(None)
        if finding:
            self._meaning.setText(finding.meaning.text())
            self._jobs.start(self, finding.work, self._arrive, self._fail, _("Working it out…"))

    def _fail(self, problem: DataError) -> None:
        self._meaning.setText(str(problem))
        self._again.show()
