"""Timing the real window. A target in milliseconds is scaled by how fast the machine draws an empty plot."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Self

import pyqtgraph as pg

from benchmarks.measuring import Result, seconds
from engine.project.fitted import FittedProject
from engine.project.project import Project
from gui.shell.application import start_qt
from gui.shell.main_window import MainWindow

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

    def breathe(self) -> None:
        time.sleep(0.001)  # unlike Qt's own waiting, this lets the jobs' threads run
        self._application.processEvents()

    def settle(self) -> None:
        self._application.processEvents()
        while self.window.session.jobs.handles:
            self.breathe()
        self._application.processEvents()

    def open_project(self, project: Project) -> None:
        self.window.session.document.open(FittedProject(project, {}))
        self.settle()

    def within(self, case: str, action: Callable[[], object], target: float) -> Result:
        """The median time from the action to the end of its repaint, on the GUI thread."""
        return self.judged(f"{case}, against an empty plot", self.usual(action), target)

    def usual(self, action: Callable[[], object], rounds: int = _ROUNDS) -> float:
        times = median(self.milliseconds(action) for _ in range(rounds))
        self.settle()
        return times

    def until_settled(self, action: Callable[[], object]) -> float:
        """Until the action's jobs have ended and their results are painted."""
        return 1000 * (seconds(action) + seconds(self.settle))

    def empty_frame(self) -> float:
        """Return the median milliseconds that pyqtgraph takes to draw an empty plot."""
        self.settle()
        return median(self.milliseconds(partial(self._empty.setXRange, n, n + 1)) for n in range(_ROUNDS))

    def judged(self, case: str, ours: float, target: float, peer: float | None = None) -> Result:
        frame = self.empty_frame()
        allowed = target * frame / _REFERENCE_FRAME
        wanted = f"under {target:g} ms, here {allowed:.3g}"
        return Result(case, ours, frame if peer is None else peer, wanted, ours < allowed, "ms")

    def milliseconds(self, action: Callable[[], object]) -> float:
        return 1000 * seconds(
            lambda: (action(), self._application.processEvents(), self._application.processEvents())
        )
