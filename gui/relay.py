"""For work that follows the pointer: the running job finishes, and only the newest wish waits for it."""

from collections.abc import Callable, Hashable

from gui.jobs import Jobs


class Relay:
    def __init__(self, jobs: Jobs, purpose: Hashable, start: Callable[[], None]) -> None:
        """`start` starts a job with this purpose, for the state of things at that moment."""
        self._jobs, self._purpose, self._start = jobs, purpose, start
        self.is_wanted_again = False
        jobs.changed.connect(self._go_on)

    def ask(self) -> None:
        self.is_wanted_again = True
        self._go_on()

    def restart(self) -> None:
        """What is running has become worthless."""
        self.is_wanted_again = True
        self._jobs.drop(self._purpose)
        self._go_on()

    def _go_on(self) -> None:
        if self.is_wanted_again and all(ticket.purpose != self._purpose for ticket in self._jobs.tickets):
            self.is_wanted_again = False
            self._start()
