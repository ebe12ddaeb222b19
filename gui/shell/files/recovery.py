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

_DELAY_MS = 500  # from a change to its copy; a large table waits longer
_CELLS_PER_MS = 1000


class _RecoveryFile:
    """A copy of a project, with a text file that names the original and a lock that its window holds."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._metadata_path = path.with_suffix(".txt")
        self.lock = QLockFile(str(path.with_suffix(".lock")))
        self.lock.setStaleLockTime(0)  # it is stale when its process has gone, however old it is

    def read_metadata(self) -> tuple[str, ProjectFile | None]:
        """Return the work's name, and its own file if it has one."""
        with suppress(OSError, ValueError):
            name, path, *revision = self._metadata_path.read_text("utf-8").split("\n")
            return name, ProjectFile(Path(path), "".join(revision)) if path else None
        return _("Untitled"), None

    def write(
        self, fitted: FittedProject, name: str, project_file: ProjectFile | None, progress: Progress
    ) -> None:
        lines = [name, str(project_file.path), project_file.revision] if project_file else [name, ""]
        with atomic_write(self._metadata_path) as stream:
            stream.write("\n".join(lines).encode(errors="replace"))
        write_project(fitted, self.path, progress)

    def remove(self) -> None:
        for path in (self.path, self._metadata_path):
            with suppress(OSError):
                path.unlink()


class CrashRecovery(QObject):
    """Writes a recovery copy after each change, and offers the copies that no running window holds."""

    def __init__(self, session: Session, saver: Saver, banner: Banner) -> None:
        """Start watching the document. `banner` must not be shared, so that no message hides the offer."""
        super().__init__(session)
        self._session = session
        self._document = session.document
        self._saver = saver
        self._banner = banner
        self._folder = session.user_data_folder / "recovery"
        with suppress(OSError):  # it is reported when the first copy fails
            self._folder.mkdir(parents=True, exist_ok=True)
        self._orphans = [
            copy
            for copy in map(_RecoveryFile, sorted(self._folder.glob(f"*{PROJECT_SUFFIX}")))
            if copy.lock.tryLock(0)
        ]
        stem = f"{datetime.now().astimezone():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
        self._own_copy = _RecoveryFile(self._folder / f"{stem}{PROJECT_SUFFIX}")
        self._own_copy.lock.tryLock(0)
        self._copied_project: Project | None = None
        self._is_copying = False
        self._has_warned = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._write_copy)
        self._document.changed.connect(self._schedule_copy)
        self._document.saved.connect(self._schedule_copy)
        self._offer_orphan()

    def close(self) -> None:
        """Remove this window's copy and release all locks. Call it once all jobs have ended.

        Work that was offered but neither restored nor discarded is offered again next time.
        """
        self._timer.stop()
        self._own_copy.remove()
        for copy in (self._own_copy, *self._orphans):
            copy.lock.unlock()

    def _schedule_copy(self) -> None:
        if self._is_copying:
            return
        if not self._document.is_modified:
            self._copied_project = None
            self._own_copy.remove()
        elif self._copied_project != self._document.project and not self._timer.isActive():
            table = self._document.table
            self._timer.start(_DELAY_MS + len(table) * len(table.columns) // _CELLS_PER_MS)

    def _write_copy(self) -> None:
        if self._document.is_modified and not self._is_copying:
            self._is_copying = True
            self._copied_project = self._document.project
            fitted = FittedProject(self._copied_project, selected_spec_id=self._session.selection.spec_id)
            write = partial(self._own_copy.write, fitted, self._document.name, self._document.file)
            self._session.jobs.start(
                "recovery", write, lambda _none: self._on_copy_ended(), self._on_copy_ended
            )

    def _on_copy_ended(self, error: DataError | None = None) -> None:
        self._is_copying = False
        if error and not self._has_warned:
            self._has_warned = True
            self._banner.show_message(
                _("No safety copy of your work can be kept, so save it often. {cause}", cause=error.cause),
                "alarm",
            )
        self._schedule_copy()

    def _offer_orphan(self) -> None:
        if not self._orphans:
            self._banner.dismiss()
            return
        copy = self._orphans[-1]
        text = _(
            "Chalktree did not close properly. Your unsaved work on “{name}” from {time} was kept.",
            name=copy.read_metadata()[0],
            time=f"{datetime.fromtimestamp(copy.path.stat().st_mtime).astimezone():%Y-%m-%d %H:%M}",
        )
        self._banner.show_message(
            text, "success", {_("Restore it"): self._load, _("Discard it"): self._discard}
        )

    def _load(self) -> None:
        copy = self._orphans[-1]
        self._session.jobs.start(
            "open",
            lambda _progress: load_project(copy.path),
            lambda fitted: self._saver.maybe_save_then(partial(self._restore, copy, fitted)),
            lambda error: self._banner.show_error(error, {_("Discard it"): self._discard}),
        )

    def _restore(self, copy: _RecoveryFile, fitted: FittedProject) -> None:
        """Open recovered work, and adopt its copy so that there is no moment without one."""
        self._own_copy.remove()
        self._own_copy.lock.unlock()
        self._orphans.remove(copy)
        self._own_copy = copy
        self._copied_project = fitted.project
        self._document.open(replace(fitted, file=copy.read_metadata()[1]), is_modified=True)
        self._offer_orphan()

    def _discard(self) -> None:
        copy = self._orphans.pop()
        copy.remove()
        copy.lock.unlock()
        self._offer_orphan()
