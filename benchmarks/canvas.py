"""The plot under the hand, and the window under load."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget
from sklearn.datasets import make_moons
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import engine
from benchmarks.measuring import Result, best_in_turns, times_as_fast
from benchmarks.trees import classes_of, table_of
from benchmarks.window import Bench
from engine.evaluation.scheme import TRAINING_ROWS_SCHEME
from engine.export.table_file import save_table
from engine.files import OutputFile
from engine.preprocessing.decision_grid import DecisionGrid
from engine.project.fitted import ProjectFile
from engine.project.project import Project
from gui.panels.plot.canvas import Canvas

_LEFT = Qt.MouseButton.LeftButton
_MIDDLE = Qt.MouseButton.MiddleButton
_GRID = np.linspace(-2, 3, 400)
_POINTS_OF_THE_GRID = np.column_stack([side.ravel() for side in np.meshgrid(_GRID, _GRID)])


def run() -> Iterator[Result]:
    with TemporaryDirectory() as folder, Bench(Path(folder)) as bench:
        yield _region_map("a full tree", "cart", DecisionTreeClassifier(random_state=0), 0.5)
        yield _region_map("an RBF SVM", "svm", SVC(), 100, share=0.02)
        yield _region_map("kNN", "knn", KNeighborsClassifier(), 1)
        yield _region_map("100 trees", "random-forest", RandomForestClassifier(random_state=0), 3, share=0.2)
        yield from _under_load(bench, Path(folder))
        yield from _dragging(bench)
        yield from panning(bench)


def panning(bench: Bench) -> Iterator[Result]:
    """Time panning and hovering on a canvas of about 1200 × 800 pixels."""
    _show(
        bench, Project.default_for_table(table_of(*_moons(20)))
    )  # the docks are laid out when they are first shown
    bench.window.resize(1500, 1000)
    docks = bench.window.workspace.docks
    for dock in (docks.models, docks.data, docks.working):
        dock.hide()
    yield from _pan_and_hover(bench, 100_000, min_ratio=2)
    yield from _pan_and_hover(bench, 1_000_000, min_ratio=10)


def _moons(rows: int) -> tuple[np.ndarray, np.ndarray]:
    x, y = make_moons(rows, noise=0.35, random_state=0)
    return x, y


def _show(bench: Bench, project: Project) -> Canvas:
    bench.open_project(project)
    bench.window.workspace.docks.plot.raise_()
    bench.settle()
    bench.settle()  # the first round may only have built the plot's widgets
    page = bench.window.workspace.plot.page
    if page is None or page.canvas.controller.scene is None:
        raise RuntimeError("Nothing is plotted.")
    return page.canvas


def _ratio(case: str, ours: float, peer: float, min_ratio: float) -> Result:
    """Return the result of two times in milliseconds."""
    return replace(times_as_fast(case, ours, peer, min_ratio), unit="ms")


def _region_map(title: str, method: str, peer: Any, min_ratio: float, share: float = 1) -> Result:
    """A slow peer predicts only a share of the grid, and its time is scaled up."""
    x, y = _moons(10_000)
    paint = partial(
        engine.train(table_of(x, y), method).predict_grid, DecisionGrid(0, 1, _GRID, _GRID, np.zeros(2))
    )
    predict = partial(peer.fit(x, y).predict, _POINTS_OF_THE_GRID[:: round(1 / share)])
    ours, theirs = best_in_turns(paint, predict, rounds=7)
    case = f"400 × 400 regions of {title}, against scikit-learn"
    return _ratio(case, 1000 * ours, 1000 * theirs / share, min_ratio)


def _dragging(bench: Bench) -> Iterator[Result]:
    """Our time includes the painting, and the peer's is only a fit and a prediction of the grid."""
    x, y = _moons(300)
    table = table_of(x, y)
    for project, peer in (
        (Project.default_for_table(table), DecisionTreeClassifier()),
        (Project(table).with_model("naive-bayes"), GaussianNB()),
        (Project(table).with_model("knn"), KNeighborsClassifier()),
        (Project(table).with_model("lda"), LinearDiscriminantAnalysis()),
        (Project(table).with_model("logistic"), LogisticRegression()),
        (Project(table).with_model("svm", kernel="linear"), SVC(kernel="linear")),
    ):
        ours = _drag(bench, project)
        (theirs,) = best_in_turns(
            partial(lambda each: each.fit(x, y).predict(_POINTS_OF_THE_GRID), peer), rounds=3
        )
        case = f"From a dragged point to new regions, {project.specs[0].method_name}, against scikit-learn"
        yield _ratio(case, ours, 1000 * theirs, 0.1)


def _drag(bench: Bench, project: Project) -> float:
    canvas = _show(bench, project)
    scene = canvas.controller.scene
    assert scene is not None
    frame = canvas.figure.panes[0].frame
    viewport = canvas.viewport()
    start = frame.to_pixel_point(scene.cloud.x[0], scene.cloud.y[0]).toPoint()
    QTest.mousePress(viewport, _LEFT, pos=start)
    path = [
        start + (frame.rect.center().toPoint() - start) * (step / 25) + QPoint(9, 0) for step in range(25)
    ]
    ours = median(bench.until_settled(partial(QTest.mouseMove, viewport, point)) for point in path)
    QTest.mouseRelease(viewport, _LEFT, pos=path[-1])
    if bench.window.session.document.undo_stack.count() != 1:
        raise RuntimeError("The point was not moved.")
    return ours


def _pan_and_hover(bench: Bench, rows: int, min_ratio: float) -> Iterator[Result]:
    """Both plots have one size and all points in view, and are panned by the same drag of the mouse."""
    x, y = _moons(rows)
    canvas = _show(
        bench, Project(table_of(x, y), scheme=TRAINING_ROWS_SCHEME).with_model("cart", max_depth=8)
    )
    if canvas.width() * canvas.height() < 0.9 * 1200 * 800:
        raise RuntimeError("The plot is too small for its time to mean anything.")
    view = canvas.figure.panes[0]
    turns = count()

    def hover() -> None:
        turn = next(turns)
        QTest.mouseMove(canvas.viewport(), canvas.rect().center() + QPoint(2 * turn % 50, turn % 31))

    our_hover = bench.median_ms(hover)
    x_range, y_range = view.viewRange()
    our_pan = _pan(bench, canvas.viewport(), view, rounds=25)

    peer = pg.PlotWidget()
    brushes = np.array([pg.mkBrush("r"), pg.mkBrush("b")])
    scatter = pg.ScatterPlotItem(*x.T, size=3, pen=None, brush=brushes[y])
    peer.addItem(scatter)
    peer.setRange(xRange=x_range, yRange=y_range, padding=0)
    peer.resize(canvas.size())
    peer.show()
    bench.settle()
    their_pan = _pan(bench, peer.viewport(), peer.getViewBox(), rounds=7)
    their_hover = bench.median_ms(lambda: scatter.pointsAt(QPointF(0.5, 0.2)), 5)
    peer.close()
    yield _ratio(f"Pan, {rows:,} points, against pyqtgraph's scatter item", our_pan, their_pan, min_ratio)
    yield _ratio(
        f"Hover, {rows:,} points, against pyqtgraph's scatter item", our_hover, their_hover, min_ratio
    )


def _pan(bench: Bench, viewport: QWidget, view: pg.ViewBox, rounds: int) -> float:
    """Return the median milliseconds from a move of the dragging mouse to the end of its repaint."""
    start = viewport.rect().center()
    QTest.mousePress(viewport, _MIDDLE, pos=start)
    times = []
    for turn in range(rounds):
        before = view.viewRange()
        position = start + QPoint(round(30 * math.cos(turn)), round(20 * math.sin(turn)))
        times.append(bench.milliseconds(partial(QTest.mouseMove, viewport, position)))
        if view.viewRange() == before:
            raise RuntimeError("The plot did not pan.")
    QTest.mouseRelease(viewport, _MIDDLE, pos=position)
    bench.settle()
    return median(times)


def _under_load(bench: Bench, folder: Path) -> Iterator[Result]:
    window, (x, y) = bench.window, classes_of(100_000)
    table = engine.Table.from_frame(
        pd.DataFrame(x.round(4)).add_prefix("x").assign(answer=np.array(["no", "yes"])[y])
    )
    for name in ("large.csv", "large.xlsx"):
        save_table(table, OutputFile(folder / name, ()))
    depths = count(9)

    def retrain() -> None:
        (recipe,) = window.session.document.project.specs
        window.session.change_settings("", recipe.settings.with_values({"max_depth": next(depths)}))

    def open_file(name: str) -> None:
        window.session.document.mark_saved(
            window.session.document.project, ProjectFile(folder / "large.chalktree", "")
        )
        window.opener.open_file(folder / name)

    _show(bench, Project.default_for_table(table.take(range(20))))
    works: dict[str, Callable[[], None]] = {
        "opening a CSV file and training": partial(open_file, "large.csv"),
        "opening a workbook and training": partial(open_file, "large.xlsx"),
        "exporting the report": partial(window.exporter.write_report, folder / "report.xlsx"),
        "training again": retrain,
    }
    for name, work in works.items():
        yield bench.in_frames(f"Longest stall while {name}", longest_stall(bench, work), 20)
    for name, work in works.items():
        slowest = max(time_to_cancel(bench, work, after) for after in (0.3, 0.7, 1.2, 2))
        yield bench.in_frames(f"Cancel while {name}", slowest, 100)


def longest_stall(bench: Bench, work: Callable[[], None]) -> float:
    """The longest that the GUI thread takes to come round again, in milliseconds."""
    moments = [time.perf_counter()]
    work()
    while bench.window.session.jobs.running_handles:
        moments.append(time.perf_counter())
        bench.process_events()
    return 1000 * float(np.diff([*moments, time.perf_counter()]).max())


def time_to_cancel(bench: Bench, work: Callable[[], None], after: float) -> float:
    """From the moment of the wish until the work has really stopped."""
    jobs, wished_at = bench.window.session.jobs, time.perf_counter() + after
    work()
    while time.perf_counter() < wished_at:
        bench.process_events()
    for ticket in (stopped := [ticket for ticket in jobs.handles if ticket.title]):
        jobs.cancel(ticket)
    while not jobs.running_handles.isdisjoint(stopped):
        bench.process_events()
    taken = time.perf_counter() - wished_at
    bench.settle()
    return 1000 * taken
