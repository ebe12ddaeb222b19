"""Opening a file, or starting a table. Whatever goes wrong, what was open stays open."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

import resources
from engine.errors import DataError
from engine.messages import _, message
from engine.progress import Progress
from engine.project.file import has_changed, is_project, load_project
from engine.project.fitted import FittedProject
from engine.project.project import Project
from engine.table.edits import empty_table
from engine.table.pictures.folder import Folder, listed
from engine.table.pictures.grid import USUAL_SIDE, InkGrid
from engine.table.pictures.importing import Sample, came_from_pictures, read_pictures, samples_of
from engine.table.reading.reader import read_source
from engine.table.source import ReadOptions, Source
from engine.table.table import Table
from gui.banners import Banner, Cures
from gui.dialogs import TABLE_PATTERNS, ask, choose_file, choose_folder
from gui.examples import Example
from gui.files.decoding import decoded
from gui.files.generate_dialog import GenerateDialog
from gui.files.import_dialog import ImportDialog
from gui.files.pictures_dialog import MOST_SAMPLES, PicturesDialog
from gui.files.saving import Saver
from gui.jobs import CancelledError
from gui.row_view import RowView
from gui.session import Session


class Opener(QObject):
    def __init__(self, window: QWidget, session: Session, banner: Banner, saver: Saver) -> None:
        super().__init__(window)
        self._window, self._session, self._banner, self._saver = window, session, banner, saver
        self._document, self._preferences = session.document, session.preferences
        session.pasted.connect(self.open_clipboard)

    def choose_file(self) -> None:
        kinds = [
            _("Tables and projects ({patterns})", patterns=f"{TABLE_PATTERNS} *.chalktree"),
            _("All files (*)"),
        ]
        choose_file(
            self._window, _("Open a table or a project"), self._preferences.last_folder, kinds, self.open_file
        )

    def choose_pictures(self) -> None:
        title = _("Choose a folder with a sub-folder of pictures for each class")
        choose_folder(self._window, title, self._preferences.last_folder, self.open_file)

    def open_file(self, path: Path) -> None:
        """A folder is taken to hold pictures."""
        path = path.absolute()
        self._preferences.set_last_folder(path.parent)
        if not path.exists():
            self._preferences.note_file(path, is_there=False)
        if path.is_dir():
            self._choose_grid(path, USUAL_SIDE, partial(self._open_pictures, path))
        elif is_project(path):
            self._load(path.name, lambda _progress: load_project(path), self._show)
        else:
            self._open_source(Source(str(path)))

    def open_example(self, example: Example) -> None:
        self._load(example.path.name, lambda _progress: FittedProject(example.project()), self._show)

    def open_clipboard(self) -> None:
        if (text := QGuiApplication.clipboard().text()).strip():
            self._open_source(Source(title=_("Pasted table"), pasted=text))
        else:
            self._banner.report(
                DataError(
                    message("The clipboard holds no table."), message("Copy some cells in Excel first.")
                )
            )

    def start_empty(self) -> None:
        self._saver.after_leaving(lambda: self._show_table(empty_table(0)))

    def generate(self) -> None:
        GenerateDialog(
            self._window, lambda table: self._saver.after_leaving(partial(self._show_table, table))
        )

    def choose_options(self) -> None:
        table = self._document.table
        if came_from_pictures(table):
            self._choose_grid(Path(table.source.path), _side_of(table), self._read_pictures_again)
        else:
            ImportDialog(self._window, self._session.jobs, table.source, self.read_again)

    def reload(self) -> None:
        table = self._document.table
        if came_from_pictures(table):
            self._read_pictures_again(_side_of(table))
        else:
            self.read_again(table.source.options)

    def read_again(self, options: ReadOptions) -> None:
        self._document.typing_must_end.emit()
        self._replace_table(partial(read_source, replace(self._document.table.source, options=options)))

    def _read_pictures_again(self, side: int) -> None:
        self._document.typing_must_end.emit()
        self._replace_table(partial(read_pictures, Path(self._document.table.source.path), side, decoded))

    def _replace_table(self, work: Callable[[Progress], Table]) -> None:
        """Keeps the roles and the models, and can be undone."""
        source = self._document.table.source

        def adopt(table: Table) -> None:
            project = self._document.project
            self._banner.dismiss()
            self._document.edit(
                _("Read “{file}” again", file=source.name),
                project.with_table(table.with_choices_of(project.table)),
                RowView(),
            )

        def read() -> None:
            title = _("Opening “{file}”…", file=source.name)
            self._session.jobs.start("open", work, adopt, self._failed, title)

        if source.is_edited:
            detail = _(
                "Your edits and added columns are not in the file, so they will go. Undo brings them back."
            )
            ask(self._window, _("Read “{file}” again?", file=source.name), detail, {_("Read again"): read})
        else:
            read()

    def _open_source(self, source: Source) -> None:
        def choose_options() -> None:
            ImportDialog(
                self._window,
                self._session.jobs,
                source,
                lambda o: self._open_source(replace(source, options=o)),
            )

        cures = (
            {_("Import options…"): choose_options} if not source.path or Path(source.path).is_file() else {}
        )
        self._load(
            source.name,
            lambda progress: FittedProject(Project.first(read_source(source, progress))),
            self._show,
            cures,
        )

    def _choose_grid(self, path: Path, side: int, chosen: Callable[[int], object]) -> None:
        def look_inside(progress: Progress) -> tuple[Folder, list[Sample]]:
            folder = listed(path, progress)
            return folder, samples_of(folder, MOST_SAMPLES, decoded, progress)

        def offer(found: tuple[Folder, list[Sample]]) -> None:
            self._banner.dismiss()
            PicturesDialog(self._window, *found, side, chosen)

        failed = partial(self._failed, cures={_("Choose another folder…"): self.choose_pictures})
        self._session.jobs.start("open", look_inside, offer, failed, _("Opening “{file}”…", file=path.name))

    def _open_pictures(self, path: Path, side: int) -> None:
        self._load(
            path.name,
            lambda progress: FittedProject(Project.first(read_pictures(path, side, decoded, progress))),
            self._show,
        )

    def _load(
        self,
        name: str,
        work: Callable[[Progress], FittedProject],
        show: Callable[[FittedProject], None],
        cures: Cures | None = None,
    ) -> None:
        self._session.jobs.start(
            "open",
            work,
            lambda opened: self._saver.after_leaving(partial(show, opened)),
            partial(self._failed, cures=cures),
            _("Opening “{file}”…", file=name),
        )

    def _show_table(self, table: Table) -> None:
        self._show(FittedProject(Project.first(table)))

    def _show(self, opened: FittedProject) -> None:
        if opened.file and has_changed(opened.file):  # it was saved just now, on the way out of it
            self.open_file(opened.file.path)
            return
        self._session.jobs.drop("open")
        self._banner.dismiss()
        self._document.open(opened, is_modified=opened.file is None and bool(opened.table.source.pasted))
        file = opened.file.path if opened.file else Path(opened.table.source.path)
        if file.name and not file.is_relative_to(resources.FOLDER):
            self._preferences.note_file(file)

    def _failed(self, problem: DataError, cures: Cures | None = None) -> None:
        if not isinstance(problem, CancelledError):
            self._banner.report(problem, {**(cures or {}), _("Open another file…"): self.choose_file})


def _side_of(table: Table) -> int:
    return grid.side if (grid := InkGrid.of(table)) else USUAL_SIDE
