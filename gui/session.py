from pathlib import Path

from PySide6.QtCore import QObject, Signal

from gui.document import Document
from gui.jobs import Jobs
from gui.preferences import Preferences
from gui.results import Results
from gui.selection import Selection


class Session(QObject):
    """The state that a window's panels share. It works without any widget."""

    recoloured = Signal()

    def __init__(self, folder: Path, parent: QObject | None = None) -> None:
        """`folder` is where the app keeps its own files."""
        super().__init__(parent)
        self.folder = folder
        self.preferences = Preferences(folder, self)
        self.jobs = Jobs(self)
        self.document = Document(self)
        self.results = Results(self.document, self.jobs)
        self.selection = Selection(self.document, self.results, self.jobs)
