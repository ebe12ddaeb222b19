"""Times the real window, beside an empty pyqtgraph plot of 1200 × 800 pixels."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Self

import pyqtgraph as pg

from benchmarks.measuring import BenchmarkResult, elapsed_seconds
from engine.project.fitted import FittedProject
from engine.project.project import Project
from gui.shell.application import start_qt
from gui.shell.main_window import MainWindow

_ROUNDS = 25


class WindowBench:
    """Opens the main window and times actions in it."""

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

    def process_events(self) -> None:
        time.sleep(0.001)  # unlike Qt's own waiting, this lets the jobs' threads run
        self._application.processEvents()

    def settle(self) -> None:
        """Process events until no job is left."""
        self._application.processEvents()
        while self.window.session.jobs.handles:
            self.process_events()
        self._application.processEvents()

    def open_project(self, project: Project) -> None:
        self.window.session.document.open(FittedProject(project, {}))
        self.settle()

    def median_ms(self, action: Callable[[], object], rounds: int = _ROUNDS) -> float:
        """Return the median time from an action to the end of its repaint, on the GUI thread."""
        result = median(self.repaint_ms(action) for _ in range(rounds))
        self.settle()
        return result

    def settled_ms(self, action: Callable[[], object]) -> float:
        """Return the milliseconds until an action's jobs have ended and their results are painted."""
        return 1000 * (elapsed_seconds(action) + elapsed_seconds(self.settle))

    def frame_result(self, case: str, ours: float, max_frames: int) -> BenchmarkResult:
        """Return a time in milliseconds beside that of one frame of an empty pyqtgraph plot."""
        self.settle()
        frame = median(self.repaint_ms(partial(self._empty.setXRange, n, n + 1)) for n in range(_ROUNDS))
        target = f"at most {max_frames} times as long"
        return BenchmarkResult(
            f"{case}, against an empty plot", ours, frame, target, ours <= max_frames * frame, "ms"
        )

    def repaint_ms(self, action: Callable[[], object]) -> float:
        """Return the time that an action and its repaint take."""
        start = time.perf_counter()
        action()
        self._application.processEvents()
        self._application.processEvents()  # the first round only schedules the repaint
        return 1000 * (time.perf_counter() - start)
