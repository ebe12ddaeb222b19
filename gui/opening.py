"""Opening a file. Whatever goes wrong, what was open stays open."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from engine.errors import DataError
from engine.messages import _
from engine.project.project import Project
from engine.table.reading.reader import read_table
from gui.banners import Banner
from gui.dialogs import ask, choose_file
from gui.examples import Example
from gui.jobs import CancelledError
from gui.session import Session


class Opener(QObject):
    def __init__(self, window: QWidget, session: Session, banner: Banner) -> None:
        super().__init__(window)
        self._window, self._session, self._banner = window, session, banner

    def choose_file(self) -> None:
        kinds = [
            _("Tables ({patterns})", patterns="*.xlsx *.xlsm *.xls *.xlsb *.ods *.csv *.tsv *.txt"),
            _("All files (*)"),
        ]
        choose_file(
            self._window, _("Open a table"), self._session.preferences.last_folder, kinds, self.open_file
        )

    def open_file(self, path: Path) -> None:
        self._session.preferences.set_last_folder(path.absolute().parent)
        self._read(path)

    def open_example(self, example: Example) -> None:
        self._read(example.path)

    def after_leaving(self, go_on: Callable[[], object]) -> None:
        """Go on at once, or once the user has agreed to give up their changes."""
        if self._session.document.history.isClean():
            go_on()
        else:
            detail = _("They are not in the original file. To keep them, cancel and export the report.")
            ask(self._window, _("Discard your changes?"), detail, {_("Discard"): go_on})

    def _read(self, path: Path) -> None:
        self._session.jobs.start(
            "open",
            lambda progress: Project.first(read_table(path, progress=progress)),
            lambda project: self.after_leaving(partial(self._show, project)),
            self._failed,
            _("Opening “{file}”…", file=path.name),
        )

    def _show(self, project: Project) -> None:
        self._banner.dismiss()
        self._session.document.open(project)

    def _failed(self, problem: DataError) -> None:
        if not isinstance(problem, CancelledError):
            self._banner.report(problem, {_("Open another file…"): self.choose_file})
