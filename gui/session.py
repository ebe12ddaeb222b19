from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from engine.files import InputFile
from engine.messages import _
from engine.methods.settings import Settings
from engine.project.fitted import FittedProject
from engine.table.source import HOLDS_THE_NEW_ROWS
from engine.table.table import Table
from gui.document import Document
from gui.jobs import Jobs
from gui.preferences import Preferences
from gui.results import Results
from gui.selection import Selection


class Session(QObject):
    """The state that a window's panels share. It works without any widget."""

    recoloured = Signal()
    retyped = Signal()  # the size of the type has changed
    primer_wanted = Signal()  # on the chosen model's method
    refused = Signal(object)  # a DataError, for the window to show
    cells_wanted = Signal(str, object)  # a column and rows, for the table editor to show
    picture_offered = Signal(object)  # gives its bytes for a suffix; for the window to save
    scores_wanted = Signal()  # with room for many models
    folds_wanted = Signal()  # the table editor should show which rows went where
    # For the window to save; whether into a copy of their workbook.
    predictions_offered = Signal(object, bool)
    table_offered = Signal(object)  # for the window to save
    pasted = Signal()  # into an empty table, which the clipboard should then replace

    def __init__(self, folder: Path, parent: QObject | None = None) -> None:
        """`folder` is where the app keeps its own files."""
        super().__init__(parent)
        self.folder = folder
        self.positive: str | None = None  # the class that scores are for, if not for all
        self.new_rows: Table | None = None  # of another file or sheet, that the user has chosen to predict
        self.preferences = Preferences(folder, self)
        self.jobs = Jobs(self)
        self.document = Document(self)
        self.results = Results(self.document, self.jobs)
        self.selection = Selection(self.document, self.results, self.jobs)

    def input_files(self) -> list[InputFile]:
        """Return every file that the window's work was read from, which no export may replace."""
        files = self.fitted_project().input_files()
        if self.new_rows is not None:
            files += self.new_rows.source.input_files(HOLDS_THE_NEW_ROWS)
        return files

    def fitted_project(self) -> FittedProject:
        """Return all that a save writes: the project, its up-to-date models and the chosen one."""
        return replace(self.results.fitted(), chosen_id=self.selection.recipe_id, file=self.document.file)

    def change_settings(self, description: str, settings: Settings) -> None:
        """Those of the chosen model, as a step that can be undone."""
        project = self.document.project
        if (recipe := project.recipe(self.selection.recipe_id)) and recipe.settings != settings:
            self.document.edit(description, project.with_settings(recipe.id, settings))

    def train_all(self) -> None:
        self.document.edit(_("Train all"), self.document.project.with_all_methods())
        self.scores_wanted.emit()
