"""Timing the real window. A target in milliseconds is scaled by how fast the machine draws an empty plot."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import Self

import pyqtgraph as pg

from benchmarks.measuring import Result, seconds
from gui.application import start_qt
from gui.window import MainWindow

_REFERENCE_FRAME = 12  # milliseconds for an empty 1200 × 800 plot, on the machine that the targets are for
_ROUNDS = 25


class Bench:
    def __init__(self, folder: Path) -> None:
        self._application = start_qt()
        self.window = MainWindow(folder)
        self._empty = pg.PlotWidget()
        self._empty.resize(1200, 800)

    def __enter__(self) -> Self:
        self._empty.show()
        self.window.show()
        return self

    def __exit__(self, *_error: object) -> None:
        self._empty.close()
        self.window.close_now()

    def open(self, path: Path) -> None:
        self.window.opener.open_file(path)
        self.settle()

    def settle(self) -> None:
        while self.window.session.jobs.tickets:
            time.sleep(0.001)
            self._application.processEvents()
        self._application.processEvents()

    def within(self, case: str, action: Callable[[], object], target: float) -> Result:
        """The median time from the action to the end of its repaint, on the GUI thread."""
        frame = self._frame()
        ours = median(self._milliseconds(action) for _ in range(_ROUNDS))
        self.settle()
        return self._judged(case, ours, frame, target)

    def slowest(self, case: str, actions: Sequence[Callable[[], object]], target: float) -> Result:
        """The longest time from an action until its jobs have ended and their results are painted."""

        def waited_for(action: Callable[[], object]) -> None:
            action()
            self.settle()

        ours = max(self._milliseconds(partial(waited_for, action)) for action in actions)
        return self._judged(case, ours, self._frame(), target)

    def _frame(self) -> float:
        return median(self._milliseconds(partial(self._empty.setXRange, n, n + 1)) for n in range(_ROUNDS))

    @staticmethod
    def _judged(case: str, ours: float, frame: float, target: float) -> Result:
        wanted = f"under {target:g} ms where the plot takes {_REFERENCE_FRAME}"
        return Result(
            f"{case}, against an empty plot",
            ours,
            frame,
            wanted,
            ours / frame < target / _REFERENCE_FRAME,
            "ms",
        )

    def _milliseconds(self, action: Callable[[], object]) -> float:
        return 1000 * seconds(
            lambda: (action(), self._application.processEvents(), self._application.processEvents())
        )
