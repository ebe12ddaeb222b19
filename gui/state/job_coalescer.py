"""Coalescing requests for work that follows the pointer."""

from collections.abc import Callable, Hashable

from gui.state.jobs import JobRunner


class JobCoalescer:
    """Lets the running job finish, then starts one job for all the requests that came meanwhile."""

    def __init__(self, jobs: JobRunner, key: Hashable, start: Callable[[], None]) -> None:
        """`start` must start a job with this key, for the state of things at that moment."""
        self._jobs = jobs
        self._key = key
        self._start = start
        self.is_pending = False
        jobs.changed.connect(self._start_if_idle)

    def request(self) -> None:
        """Start a job now or, if one is running, as soon as it ends."""
        self.is_pending = True
        self._start_if_idle()

    def restart(self) -> None:
        """Discard the running job, whose result is no longer of use, and start another."""
        self.is_pending = True
        self._jobs.discard(self._key)
        self._start_if_idle()

    def _start_if_idle(self) -> None:
        if self.is_pending and all(handle.key != self._key for handle in self._jobs.handles):
            self.is_pending = False
            self._start()
