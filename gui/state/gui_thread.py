"""Lets a job have something done on the GUI thread, as anything that makes a widget or a scene must be."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal, Slot

T = TypeVar("T")


class _Dispatcher(QObject):
    """Runs submitted calls. It lives on the main thread, which imports this module at launch."""

    _posted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._lock = threading.Lock()
        self._pending: list[tuple[Callable[[], Any], Future[Any]]] = []
        self._is_blocked = False
        self._posted.connect(self._run_pending, Qt.ConnectionType.QueuedConnection)

    def submit(self, function: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        with self._lock:
            if self._is_blocked:
                raise CancelledError
            self._pending.append((function, future))
        self._posted.emit()
        return future

    def set_blocked(self, is_blocked: bool) -> None:
        with self._lock:
            self._is_blocked = is_blocked
        if is_blocked:
            for _function, future in self._take_pending():
                future.cancel()

    def _take_pending(self) -> list[tuple[Callable[[], Any], Future[Any]]]:
        with self._lock:
            pending = self._pending
            self._pending = []
        return pending

    @Slot()
    def _run_pending(self) -> None:
        for function, future in self._take_pending():
            try:
                future.set_result(function())
            except Exception as error:
                future.set_exception(error)


_dispatcher = _Dispatcher()


def call_on_gui_thread(function: Callable[[], T]) -> T:
    """Call a function on the GUI thread, wait for it, and return its result or raise its error."""
    if threading.current_thread() is threading.main_thread():
        return function()
    return _dispatcher.submit(function).result()


@contextmanager
def waiting_for_workers() -> Iterator[None]:
    """Let the GUI thread wait for other threads: their calls to it raise `CancelledError` meanwhile."""
    _dispatcher.set_blocked(True)
    try:
        yield
    finally:
        _dispatcher.set_blocked(False)
