"""Running slow work on worker threads. A new job supersedes any other with the same key."""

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
_MAX_THREADS = 16  # enough that a quick job never waits behind slow ones


class CancelledError(DataError):
    def __init__(self) -> None:
        super().__init__(message("The work was cancelled."), message("Start it again when you are ready."))


@dataclass(eq=False)
class JobHandle:
    """The state that a worker shares with the window.

    It holds no widget, so none can be destroyed on the worker's thread.
    """

    key: Hashable
    title: str  # empty for work that the user need not hear of
    start_time: float = field(default_factory=time.monotonic)
    fraction: float = 0
    is_cancelled: bool = False

    def report_progress(self, fraction: float) -> None:
        """Record the fraction that is done, or raise `CancelledError` if the job has been stopped."""
        if self.is_cancelled:
            raise CancelledError
        self.fraction = fraction


@dataclass(frozen=True)
class _Job:
    handle: JobHandle
    on_done: Callable[[Any], None]
    on_failed: Callable[[DataError], None] | None


class _WriteJobKey:
    """A key that equals no other, so that its job is never superseded."""


class JobRunner(QObject):
    """A thread pool that delivers each job's result or error on the GUI thread."""

    changed = Signal()
    _ended = Signal(object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._pool = ThreadPoolExecutor(_MAX_THREADS, "job")
        self._jobs: dict[Hashable, _Job] = {}
        self._is_closed = False
        self.running_handles: set[JobHandle] = set()  # also of stopped jobs that have yet to notice
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def handles(self) -> list[JobHandle]:
        """The handles of the jobs whose results are still awaited."""
        return [job.handle for job in self._jobs.values()]

    def start(
        self,
        key: Hashable,
        work: Callable[[Progress], T],
        on_done: Callable[[T], None],
        on_failed: Callable[[DataError], None] | None = None,
        title: str = "",
    ) -> None:
        """Run `work` on a worker thread, superseding any job with the same key.

        `on_done` or `on_failed` then runs on the GUI thread, unless the job has been superseded or discarded.
        A job with a `title` is shown to the user.
        """
        if self._is_closed:
            return
        self.discard(key)
        handle = JobHandle(key, title)
        self._jobs[key] = _Job(handle, on_done, on_failed)
        self.running_handles.add(handle)
        future = self._pool.submit(work, handle.report_progress)
        future.add_done_callback(partial(self._ended.emit, handle))
        self.changed.emit()

    def start_write(
        self,
        work: Callable[[Progress], T],
        on_done: Callable[[T], None],
        on_failed: Callable[[DataError], None],
        title: str,
    ) -> None:
        """Start writing a file. No later job supersedes it."""
        self.start(_WriteJobKey(), work, on_done, on_failed, title)

    @property
    def is_writing(self) -> bool:
        return any(isinstance(key, _WriteJobKey) for key in self._jobs)

    def discard(self, key: Hashable) -> None:
        """Stop a job whose result nobody wants any more."""
        if job := self._jobs.pop(key, None):
            job.handle.is_cancelled = True
            self.changed.emit()

    def cancel(self, handle: JobHandle) -> None:
        """Stop a job at the user's request, and pass a `CancelledError` to its `on_failed`."""
        job = self._jobs.get(handle.key)
        if job and job.handle is handle:
            self.discard(handle.key)
            if job.on_failed:
                job.on_failed(CancelledError())

    def close(self) -> None:
        """Discard all jobs, wait for the workers to end, and start no more."""
        self._is_closed = True
        for key in list(self._jobs):
            self.discard(key)
        with waiting_for_workers():
            self._pool.shutdown(cancel_futures=True)

    @Slot(object, object)
    def _deliver(self, handle: JobHandle, future: Future[Any]) -> None:
        self.running_handles.discard(handle)
        if handle.is_cancelled:
            return
        job = self._jobs.pop(handle.key)
        try:
            error = future.exception()
            if error is None:
                job.on_done(future.result())
                return
            if job.on_failed:
                job.on_failed(error if isinstance(error, DataError) else _to_data_error(error))
            if not job.on_failed or not isinstance(error, DataError):
                raise error  # a bug: the application's hook logs it and tells the user
        finally:
            self.changed.emit()


def _to_data_error(error: BaseException) -> DataError:
    """Return an error that the user can read in place of an unexpected exception."""
    if isinstance(error, MemoryError):
        return DataError(
            message("The computer ran out of memory."), message("Close other programs, or use fewer rows.")
        )
    return DataError(
        message("Something went wrong inside Chalktree."), message("Undo the last change, or try again.")
    )
