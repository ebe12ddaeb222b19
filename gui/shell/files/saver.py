"""Saving the project, and making sure that nobody leaves without the chance to."""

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


def _nothing() -> None:
    pass


def _free_path(path: Path) -> Path:
    numbered = (path.with_stem(f"{path.stem} ({number})") for number in count(2))
    return next(each for each in numbered if not each.exists())


class Saver(QObject):
    def __init__(self, window: QWidget, session: Session, banner: Banner) -> None:
        super().__init__(window)
        self._window, self._session, self._banner = window, session, banner
        self._document = session.document
        self._is_saving = False
        self._waiting: list[Continuation] = []  # so that an earlier save can never land after a later one

    def save(self, then: Continuation = _nothing) -> None:
        if self._document.path is None:
            self.save_as(then)
        else:
            self.save_to(self._document.path, then)

    def save_as(self, then: Continuation = _nothing) -> None:
        name = Path(self._document.name).stem + PROJECT_SUFFIX
        self._choose_file(self._document.path or self._session.preferences.last_folder / name, then)

    def _choose_file(self, start: Path, then: Continuation) -> None:
        kinds = [_("Chalktree project (*.chalktree)")]
        choose_file(
            self._window, _("Save the project"), start, kinds, partial(self.save_to, then=then), to_save=True
        )

    def maybe_save_then(self, go_on: Continuation) -> None:
        """Go on at once, or once the user has saved their changes or given them up."""
        self._document.commit_edits_requested.emit()
        if self._is_saving:
            self._waiting.append(partial(self.maybe_save_then, go_on))
        elif self._document.has_unsaved_work():
            answers: dict[str, Continuation] = {
                _("Save"): partial(self.save, partial(self.maybe_save_then, go_on)),
                _("Don’t save"): go_on,
            }
            question = _("Save your changes to “{name}”?", name=self._document.name)
            ask_question(
                self._window,
                question,
                _("The table, its roles and the models are saved together as a project."),
                answers,
            )
        else:
            go_on()

    def save_to(self, path: Path, then: Continuation = _nothing) -> None:
        if self._is_saving:
            self._waiting.append(partial(self.save_to, path, then))
            return
        self._document.commit_edits_requested.emit()
        saved = self._session.fitted_project()
        self._is_saving = True

        def done(file: ProjectFile) -> None:
            self._document.mark_saved(saved.project, file)
            self._session.preferences.set_last_folder(path.parent)
            self._session.preferences.update_recent_files(path)
            self._banner.dismiss()
            self._go_on(then)

        def failed(problem: DataError) -> None:
            if isinstance(problem, SaveConflictError):
                choose = partial(self._choose_file, _free_path(path), then)
                self._banner.show_error(problem, {_("Choose another name…"): choose})
            elif not isinstance(problem, CancelledError):
                self._banner.show_error(problem, {_("Choose another name…"): partial(self.save_as, then)})
            self._go_on(_nothing)

        title = _("Saving “{file}”…", file=path.name)
        self._session.jobs.start_write(partial(write_project, saved, path), done, failed, title)

    def _go_on(self, then: Continuation) -> None:
        waiting, self._waiting, self._is_saving = self._waiting, [], False
        for each in (*waiting, then):
            each()
