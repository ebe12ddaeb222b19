"""Saving the project, and asking about unsaved work before it would be lost."""

from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from engine.errors import DataError
from engine.messages import _
from engine.project.file import PROJECT_SUFFIX, SaveConflictError, write_project
from engine.project.fitted import ProjectFile
from gui.state.jobs import CancelledError
from gui.state.session import Session
from gui.widgets.banner import Banner
from gui.widgets.dialogs import ask_question, choose_file

Continuation = Callable[[], object]


def _do_nothing() -> None:
    pass


def _find_unused_path(path: Path) -> Path:
    numbered = (path.with_stem(f"{path.stem} ({number})") for number in count(2))
    return next(candidate for candidate in numbered if not candidate.exists())


class Saver(QObject):
    """Saves the project in a job, one save at a time. A save calls its `then` only if it succeeds."""

    def __init__(self, window: QWidget, session: Session, banner: Banner) -> None:
        super().__init__(window)
        self._window = window
        self._session = session
        self._banner = banner
        self._document = session.document
        self._is_saving = False
        self._queued: list[Continuation] = []  # so that an earlier save can never land after a later one

    def save(self, then: Continuation = _do_nothing) -> None:
        if self._document.path is None:
            self.save_as(then)
        else:
            self.save_to(self._document.path, then)

    def save_as(self, then: Continuation = _do_nothing) -> None:
        name = Path(self._document.name).stem + PROJECT_SUFFIX
        self._choose_file(self._document.path or self._session.preferences.last_folder / name, then)

    def _choose_file(self, start: Path, then: Continuation) -> None:
        file_filters = [_("Chalktree project (*.chalktree)")]
        choose_file(
            self._window,
            _("Save the project"),
            start,
            file_filters,
            partial(self.save_to, then=then),
            to_save=True,
        )

    def maybe_save_then(self, then: Continuation) -> None:
        """Call `then` at once, or once the user has saved their changes or given them up."""
        self._document.commit_edits_requested.emit()
        if self._is_saving:
            self._queued.append(partial(self.maybe_save_then, then))
        elif self._document.has_unsaved_work():
            choices: dict[str, Continuation] = {
                _("Save"): partial(self.save, partial(self.maybe_save_then, then)),
                _("Don’t save"): then,
            }
            question = _("Save your changes to “{name}”?", name=self._document.name)
            ask_question(
                self._window,
                question,
                _("The table, its roles and the models are saved together as a project."),
                choices,
            )
        else:
            then()

    def save_to(self, path: Path, then: Continuation = _do_nothing) -> None:
        if self._is_saving:
            self._queued.append(partial(self.save_to, path, then))
            return
        self._document.commit_edits_requested.emit()
        saved = self._session.fitted_project()
        self._is_saving = True

        def done(file: ProjectFile) -> None:
            self._document.mark_saved(saved.project, file)
            self._session.preferences.set_last_folder(path.parent)
            self._session.preferences.update_recent_files(path)
            self._banner.dismiss()
            self._finish_saving(then)

        def failed(error: DataError) -> None:
            if isinstance(error, SaveConflictError):
                choose = partial(self._choose_file, _find_unused_path(path), then)
                self._banner.show_error(error, {_("Choose another name…"): choose})
            elif not isinstance(error, CancelledError):
                self._banner.show_error(error, {_("Choose another name…"): partial(self.save_as, then)})
            self._finish_saving(_do_nothing)

        title = _("Saving “{file}”…", file=path.name)
        self._session.jobs.start_write(partial(write_project, saved, path), done, failed, title)

    def _finish_saving(self, then: Continuation) -> None:
        queued = self._queued
        self._queued = []
        self._is_saving = False
        for continuation in (*queued, then):
            continuation()
