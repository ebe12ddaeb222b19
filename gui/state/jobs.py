"""The one runner of slow work. For each purpose the newest job wins."""

import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal, Slot

from engine.errors import DataError
from engine.messages import message
from engine.progress import Progress
from gui.state.gui_thread import waiting_for_workers

T = TypeVar("T")
_MOST_THREADS = 16  # enough that a quick job never waits behind slow ones


class CancelledError(DataError):
    def __init__(self) -> None:
        super().__init__(message("The work was cancelled."), message("Start it again when you are ready."))


@dataclass(eq=False)
class JobHandle:
    """All that a worker shares with the window. It holds no widget, so none can die on its thread."""

    key: Hashable
    title: str  # empty for work that the user need not hear of
    start_time: float = field(default_factory=time.monotonic)
    fraction: float = 0
    is_cancelled: bool = False

    def report_progress(self, fraction: float) -> None:
        if self.is_cancelled:
            raise CancelledError
        self.fraction = fraction


@dataclass(frozen=True)
class _Job:
    handle: JobHandle
    on_done: Callable[[Any], None]
    on_failed: Callable[[DataError], None] | None


class _WriteJobKey:
    """A purpose that equals no other."""


class JobRunner(QObject):
    changed = Signal()
    _ended = Signal(object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._pool = ThreadPoolExecutor(_MOST_THREADS, "job")
        self._jobs: dict[Hashable, _Job] = {}
        self._is_closed = False
        self.running_handles: set[JobHandle] = set()  # with those that were stopped and have yet to notice
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def handles(self) -> list[JobHandle]:
        return [job.handle for job in self._jobs.values()]

    def start(
        self,
        purpose: Hashable,
        work: Callable[[Progress], T],
        done: Callable[[T], None],
        failed: Callable[[DataError], None] | None = None,
        title: str = "",
    ) -> None:
        """`work` runs on another thread; `done` or `failed` then runs on this one, unless superseded."""
        if self._is_closed:
            return
        self.discard(purpose)
        ticket = JobHandle(purpose, title)
        self._jobs[purpose] = _Job(ticket, done, failed)
        self.running_handles.add(ticket)
        self._pool.submit(work, ticket.report_progress).add_done_callback(partial(self._ended.emit, ticket))
        self.changed.emit()

    def start_write(
        self,
        work: Callable[[Progress], T],
        done: Callable[[T], None],
        failed: Callable[[DataError], None],
        title: str,
    ) -> None:
        """Start writing a file. No later job supersedes it."""
        self.start(_WriteJobKey(), work, done, failed, title)

    @property
    def is_writing(self) -> bool:
        return any(isinstance(purpose, _WriteJobKey) for purpose in self._jobs)

    def discard(self, purpose: Hashable) -> None:
        """Stop a job whose result nobody wants any more."""
        if job := self._jobs.pop(purpose, None):
            job.handle.is_cancelled = True
            self.changed.emit()

    def cancel(self, ticket: JobHandle) -> None:
        """Stop a job at the user's wish, and tell whoever waits for it."""
        job = self._jobs.get(ticket.key)
        if job and job.handle is ticket:
            self.discard(ticket.key)
            if job.on_failed:
                job.on_failed(CancelledError())

    def close(self) -> None:
        self._is_closed = True
        for purpose in list(self._jobs):
            self.discard(purpose)
        with waiting_for_workers():
            self._pool.shutdown(cancel_futures=True)

    @Slot(object, object)
    def _deliver(self, ticket: JobHandle, outcome: Future[Any]) -> None:
        self.running_handles.discard(ticket)
        if ticket.is_cancelled:
            return
        job = self._jobs.pop(ticket.key)
        try:
            error = outcome.exception()
            if error is None:
                job.on_done(outcome.result())
                return
            if job.on_failed:
                job.on_failed(error if isinstance(error, DataError) else _as_problem(error))
            if not job.on_failed or not isinstance(error, DataError):
                raise error  # a bug: the application's hook logs it and tells the user
        finally:
            self.changed.emit()


def _as_problem(error: BaseException) -> DataError:
    if isinstance(error, MemoryError):
        return DataError(
            message("The computer ran out of memory."), message("Close other programs, or use fewer rows.")
        )
    return DataError(
        message("Something went wrong inside Chalktree."), message("Undo the last change, or try again.")
    )
