"""Keeps a copy of unsaved work, and offers it back after a crash."""

import secrets
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from engine.errors import DataError
from engine.files import atomic_write
from engine.messages import _
from engine.progress import Progress
from engine.project.file import PROJECT_SUFFIX, load_project, write_project
from engine.project.fitted import FittedProject, ProjectFile
from engine.project.project import Project
from gui.shell.files.saver import Saver
from gui.state.session import Session
from gui.widgets.banner import Banner

_DELAY = 500  # milliseconds after a change, and more for a large table
_CELLS_A_MILLISECOND = 1000


class _RecoveryFile:
    """The copy, a note of what it is a copy of, and a lock that a running window holds."""

    def __init__(self, path: Path) -> None:
        self.path, self._about = path, path.with_suffix(".txt")
        self.lock = QLockFile(str(path.with_suffix(".lock")))
        self.lock.setStaleLockTime(0)  # it is stale when its process has gone, however old it is

    def read_metadata(self) -> tuple[str, ProjectFile | None]:
        """Return the work's name, and its own file if it has one."""
        with suppress(OSError, ValueError):
            name, home, *revision = self._about.read_text("utf-8").split("\n")
            return name, ProjectFile(Path(home), "".join(revision)) if home else None
        return _("Untitled"), None

    def write(self, fitted: FittedProject, name: str, home: ProjectFile | None, progress: Progress) -> None:
        lines = [name, str(home.path), home.revision] if home else [name, ""]
        with atomic_write(self._about) as stream:
            stream.write("\n".join(lines).encode(errors="replace"))
        write_project(fitted, self.path, progress)

    def remove(self) -> None:
        for path in (self.path, self._about):
            with suppress(OSError):
                path.unlink()


class CrashRecovery(QObject):
    def __init__(self, session: Session, saver: Saver, banner: Banner) -> None:
        """`banner` is its own, so that no other message can push the offer aside."""
        super().__init__(session)
        self._session, self._document, self._saver, self._banner = session, session.document, saver, banner
        self._folder = session.user_data_folder / "recovery"
        with suppress(OSError):  # it is reported when the first copy fails
            self._folder.mkdir(parents=True, exist_ok=True)
        self._left = [
            copy
            for copy in map(_RecoveryFile, sorted(self._folder.glob(f"*{PROJECT_SUFFIX}")))
            if copy.lock.tryLock(0)
        ]
        self._own = _RecoveryFile(
            self._folder
            / f"{datetime.now().astimezone():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}{PROJECT_SUFFIX}"
        )
        self._own.lock.tryLock(0)
        self._copied: Project | None = None
        self._is_copying = self._has_warned = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._copy)
        self._document.changed.connect(self._notice)
        self._document.saved.connect(self._notice)
        self._offer()

    def close(self) -> None:
        """Once all jobs have ended. Work that was offered but not answered is offered again next time."""
        self._timer.stop()
        self._own.remove()
        for copy in (self._own, *self._left):
            copy.lock.unlock()

    def _notice(self) -> None:
        if self._is_copying:
            return
        if not self._document.is_modified:
            self._copied = None
            self._own.remove()
        elif self._copied != self._document.project and not self._timer.isActive():
            table = self._document.table
            self._timer.start(_DELAY + len(table) * len(table.columns) // _CELLS_A_MILLISECOND)

    def _copy(self) -> None:
        if self._document.is_modified and not self._is_copying:
            self._is_copying, self._copied = True, self._document.project
            fitted = FittedProject(self._copied, chosen_id=self._session.selection.spec_id)
            write = partial(self._own.write, fitted, self._document.name, self._document.file)
            self._session.jobs.start("recovery", write, lambda _none: self._ended(), self._ended)

    def _ended(self, problem: DataError | None = None) -> None:
        self._is_copying = False
        if problem and not self._has_warned:
            self._has_warned = True
            self._banner.show_message(
                _("No safety copy of your work can be kept, so save it often. {cause}", cause=problem.cause),
                "alarm",
            )
        self._notice()

    def _offer(self) -> None:
        if not self._left:
            self._banner.dismiss()
            return
        copy = self._left[-1]
        text = _(
            "Chalktree did not close properly. Your unsaved work on “{name}” from {time} was kept.",
            name=copy.read_metadata()[0],
            time=f"{datetime.fromtimestamp(copy.path.stat().st_mtime).astimezone():%Y-%m-%d %H:%M}",
        )
        self._banner.show_message(
            text, "success", {_("Restore it"): self._load, _("Discard it"): self._discard}
        )

    def _load(self) -> None:
        copy = self._left[-1]
        self._session.jobs.start(
            "open",
            lambda _progress: load_project(copy.path),
            lambda opened: self._saver.maybe_save_then(partial(self._restore, copy, opened)),
            lambda problem: self._banner.show_error(problem, {_("Discard it"): self._discard}),
        )

    def _restore(self, copy: _RecoveryFile, opened: FittedProject) -> None:
        """The copy becomes this window's own, so that there is no moment without one."""
        self._own.remove()
        self._own.lock.unlock()
        self._left.remove(copy)
        self._own, self._copied = copy, opened.project
        self._document.open(replace(opened, file=copy.read_metadata()[1]), is_modified=True)
        self._offer()

    def _discard(self) -> None:
        copy = self._left.pop()
        copy.remove()
        copy.lock.unlock()
        self._offer()
