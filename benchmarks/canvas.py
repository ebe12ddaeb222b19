"""Times dragging, panning and hovering on the plot, and the response of the window under load."""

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
from benchmarks.measuring import BenchmarkResult, best_times, speedup_result
from benchmarks.trees import classification_data, make_table
from benchmarks.window import WindowBench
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
_GRID_POINTS = np.column_stack([side.ravel() for side in np.meshgrid(_GRID, _GRID)])


def run() -> Iterator[BenchmarkResult]:
    with TemporaryDirectory() as folder, WindowBench(Path(folder)) as bench:
        yield _time_regions("a full tree", "cart", DecisionTreeClassifier(random_state=0), 0.5)
        yield _time_regions("an RBF SVM", "svm", SVC(), 100, share=0.02)
        yield _time_regions("kNN", "knn", KNeighborsClassifier(), 1)
        yield _time_regions(
            "100 trees", "random-forest", RandomForestClassifier(random_state=0), 3, share=0.2
        )
        yield from _time_under_load(bench, Path(folder))
        yield from _time_dragging(bench)
        yield from _time_panning(bench)


def _time_panning(bench: WindowBench) -> Iterator[BenchmarkResult]:
    """Time panning and hovering on a canvas of about 1200 × 800 pixels."""
    # The docks are laid out when they are first shown.
    _show(bench, Project.default_for_table(make_table(*_moons(20))))
    bench.window.resize(1500, 1000)
    docks = bench.window.workspace.docks
    for dock in (docks.models, docks.data, docks.working):
        dock.hide()
    yield from _pan_and_hover(bench, 100_000, min_speedup=2)
    yield from _pan_and_hover(bench, 1_000_000, min_speedup=10)


def _moons(rows: int) -> tuple[np.ndarray, np.ndarray]:
    x, y = make_moons(rows, noise=0.35, random_state=0)
    return x, y


def _show(bench: WindowBench, project: Project) -> Canvas:
    bench.open_project(project)
    bench.window.workspace.docks.plot.raise_()
    bench.settle()
    bench.settle()  # the first round may only have built the plot's widgets
    page = bench.window.workspace.plot.page
    if page is None or page.canvas.controller.scene is None:
        raise RuntimeError("Nothing is plotted.")
    return page.canvas


def _speedup_result_ms(case: str, ours: float, peer: float, min_speedup: float) -> BenchmarkResult:
    """Return the result of two times in milliseconds."""
    return replace(speedup_result(case, ours, peer, min_speedup), unit="ms")


def _time_regions(
    title: str, method: str, peer: Any, min_speedup: float, share: float = 1
) -> BenchmarkResult:
    """Time the prediction of a grid. A slow peer predicts only a `share` of it, and its time is scaled up."""
    x, y = _moons(10_000)
    paint = partial(
        engine.train(make_table(x, y), method).predict_grid, DecisionGrid(0, 1, _GRID, _GRID, np.zeros(2))
    )
    predict = partial(peer.fit(x, y).predict, _GRID_POINTS[:: round(1 / share)])
    ours, peer_time = best_times(paint, predict, rounds=7)
    case = f"400 × 400 regions of {title}, against scikit-learn"
    return _speedup_result_ms(case, 1000 * ours, 1000 * peer_time / share, min_speedup)


def _time_dragging(bench: WindowBench) -> Iterator[BenchmarkResult]:
    """Time dragging a point. Our time includes painting; the peer only fits and predicts the grid."""
    x, y = _moons(300)
    table = make_table(x, y)
    for project, peer in (
        (Project.default_for_table(table), DecisionTreeClassifier()),
        (Project(table).with_textbook_model("naive-bayes"), GaussianNB()),
        (Project(table).with_textbook_model("knn"), KNeighborsClassifier()),
        (Project(table).with_textbook_model("lda"), LinearDiscriminantAnalysis()),
        (Project(table).with_textbook_model("logistic"), LogisticRegression()),
        (Project(table).with_textbook_model("svm", kernel="linear"), SVC(kernel="linear")),
    ):
        ours = _drag_ms(bench, project)
        (peer_time,) = best_times(
            partial(lambda estimator: estimator.fit(x, y).predict(_GRID_POINTS), peer), rounds=3
        )
        case = f"From a dragged point to new regions, {project.specs[0].method_name}, against scikit-learn"
        yield _speedup_result_ms(case, ours, 1000 * peer_time, 0.1)


def _drag_ms(bench: WindowBench, project: Project) -> float:
    """Return the median milliseconds from a move of a dragged point until the new regions are painted."""
    canvas = _show(bench, project)
    scene = canvas.controller.scene
    assert scene is not None
    transform = canvas.figure.panes[0].view_transform
    viewport = canvas.viewport()
    start = transform.to_pixel_point(scene.cloud.x[0], scene.cloud.y[0]).toPoint()
    QTest.mousePress(viewport, _LEFT, pos=start)
    path = [
        start + (transform.rect.center().toPoint() - start) * (step / 25) + QPoint(9, 0) for step in range(25)
    ]
    ours = median(bench.settled_ms(partial(QTest.mouseMove, viewport, point)) for point in path)
    QTest.mouseRelease(viewport, _LEFT, pos=path[-1])
    if bench.window.session.document.undo_stack.count() != 1:
        raise RuntimeError("The point was not moved.")
    return ours


def _pan_and_hover(bench: WindowBench, rows: int, min_speedup: float) -> Iterator[BenchmarkResult]:
    """Time panning and hovering on our plot and pyqtgraph's, at one size and with all points in view."""
    x, y = _moons(rows)
    canvas = _show(
        bench, Project(make_table(x, y), scheme=TRAINING_ROWS_SCHEME).with_textbook_model("cart", max_depth=8)
    )
    if canvas.width() * canvas.height() < 0.9 * 1200 * 800:
        raise RuntimeError("The plot is too small for its time to mean anything.")
    view = canvas.figure.panes[0]
    move_counter = count()

    def hover() -> None:
        move = next(move_counter)
        QTest.mouseMove(canvas.viewport(), canvas.rect().center() + QPoint(2 * move % 50, move % 31))

    our_hover = bench.median_ms(hover)
    x_range, y_range = view.viewRange()
    our_pan = _pan_ms(bench, canvas.viewport(), view, rounds=25)

    peer = pg.PlotWidget()
    brushes = np.array([pg.mkBrush("r"), pg.mkBrush("b")])
    scatter = pg.ScatterPlotItem(*x.T, size=3, pen=None, brush=brushes[y])
    peer.addItem(scatter)
    peer.setRange(xRange=x_range, yRange=y_range, padding=0)
    peer.resize(canvas.size())
    peer.show()
    bench.settle()
    peer_pan = _pan_ms(bench, peer.viewport(), peer.getViewBox(), rounds=7)
    peer_hover = bench.median_ms(lambda: scatter.pointsAt(QPointF(0.5, 0.2)), 5)
    peer.close()
    yield _speedup_result_ms(
        f"Pan, {rows:,} points, against pyqtgraph's scatter item", our_pan, peer_pan, min_speedup
    )
    yield _speedup_result_ms(
        f"Hover, {rows:,} points, against pyqtgraph's scatter item", our_hover, peer_hover, min_speedup
    )


def _pan_ms(bench: WindowBench, viewport: QWidget, view: pg.ViewBox, rounds: int) -> float:
    """Return the median milliseconds from a move of the dragging mouse to the end of its repaint."""
    start = viewport.rect().center()
    QTest.mousePress(viewport, _MIDDLE, pos=start)
    times = []
    for move in range(rounds):
        before = view.viewRange()
        position = start + QPoint(round(30 * math.cos(move)), round(20 * math.sin(move)))
        times.append(bench.repaint_ms(partial(QTest.mouseMove, viewport, position)))
        if view.viewRange() == before:
            raise RuntimeError("The plot did not pan.")
    QTest.mouseRelease(viewport, _MIDDLE, pos=position)
    bench.settle()
    return median(times)


def _time_under_load(bench: WindowBench, folder: Path) -> Iterator[BenchmarkResult]:
    window = bench.window
    x, y = classification_data(100_000)
    table = engine.Table.from_frame(
        pd.DataFrame(x.round(4)).add_prefix("x").assign(answer=np.array(["no", "yes"])[y])
    )
    for name in ("large.csv", "large.xlsx"):
        save_table(table, OutputFile(folder / name, ()))
    depths = count(9)

    def retrain() -> None:
        (spec,) = window.session.document.project.specs
        window.session.change_settings("", spec.settings.with_values({"max_depth": next(depths)}))

    def open_file(name: str) -> None:
        window.session.document.mark_saved(
            window.session.document.project, ProjectFile(folder / "large.chalktree", "")
        )
        window.opener.open_file(folder / name)

    _show(bench, Project.default_for_table(table.take(range(20))))
    tasks: dict[str, Callable[[], None]] = {
        "opening a CSV file and training": partial(open_file, "large.csv"),
        "opening a workbook and training": partial(open_file, "large.xlsx"),
        "exporting the report": partial(window.exporter.write_report, folder / "report.xlsx"),
        "training again": retrain,
    }
    for name, task in tasks.items():
        yield bench.frame_result(f"Longest stall while {name}", longest_stall_ms(bench, task), 20)
    for name, task in tasks.items():
        slowest = max(cancel_ms(bench, task, delay) for delay in (0.3, 0.7, 1.2, 2))
        yield bench.frame_result(f"Cancel while {name}", slowest, 100)


def longest_stall_ms(bench: WindowBench, task: Callable[[], None]) -> float:
    """Return the longest time for which the GUI thread processes no events during the task."""
    timestamps = [time.perf_counter()]
    task()
    while bench.window.session.jobs.running_handles:
        timestamps.append(time.perf_counter())
        bench.process_events()
    return 1000 * float(np.diff([*timestamps, time.perf_counter()]).max())


def cancel_ms(bench: WindowBench, task: Callable[[], None], delay: float) -> float:
    """Cancel the task `delay` seconds after its start, and return the time until it has stopped."""
    jobs = bench.window.session.jobs
    cancel_time = time.perf_counter() + delay
    task()
    while time.perf_counter() < cancel_time:
        bench.process_events()
    cancelled = [handle for handle in jobs.handles if handle.title]
    for handle in cancelled:
        jobs.cancel(handle)
    while not jobs.running_handles.isdisjoint(cancelled):
        bench.process_events()
    elapsed = time.perf_counter() - cancel_time
    bench.settle()
    return 1000 * elapsed
