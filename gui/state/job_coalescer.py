"""For work that follows the pointer: the running job finishes, and only the newest wish waits for it."""

from collections.abc import Callable, Hashable

from gui.state.jobs import JobRunner


class JobCoalescer:
    def __init__(self, jobs: JobRunner, purpose: Hashable, start: Callable[[], None]) -> None:
        """`start` starts a job with this purpose, for the state of things at that moment."""
        self._jobs, self._purpose, self._start = jobs, purpose, start
        self.is_pending = False
        jobs.changed.connect(self._go_on)

    def request(self) -> None:
        self.is_pending = True
        self._go_on()

    def restart(self) -> None:
        """What is running has become worthless."""
        self.is_pending = True
        self._jobs.discard(self._purpose)
        self._go_on()

    def _go_on(self) -> None:
        if self.is_pending and all(ticket.key != self._purpose for ticket in self._jobs.handles):
            self.is_pending = False
            self._start()
