"""The plot under the hand, and the window under load."""

import math
import time
from collections.abc import Callable, Iterator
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
from sklearn.datasets import make_moons
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import engine
from benchmarks.measuring import Result, best_in_turns
from benchmarks.trees import classes_of, table_of
from benchmarks.window import Bench
from engine.evaluation.scheme import ON_TRAINING_ROWS
from engine.export.table_file import save_table
from engine.features.plane import Plane
from engine.files import OutputFile
from engine.project.fitted import ProjectFile
from engine.project.project import Project
from gui.frame import Frame

_LEFT = Qt.MouseButton.LeftButton
_GRID = np.linspace(-2, 3, 400)
_POINTS_OF_THE_GRID = np.column_stack([side.ravel() for side in np.meshgrid(_GRID, _GRID)])


def run() -> Iterator[Result]:
    with TemporaryDirectory() as folder, Bench(Path(folder)) as bench:
        yield _region_map(bench, "a full tree", "cart", DecisionTreeClassifier(random_state=0), 20)
        yield _region_map(bench, "an RBF SVM", "svm", SVC(), 150, share=0.02)
        yield _region_map(bench, "kNN", "knn", KNeighborsClassifier(), 500)
        yield _region_map(
            bench, "100 trees", "random-forest", RandomForestClassifier(random_state=0), 100, share=0.2
        )
        yield from _under_load(bench, Path(folder))
        yield from _dragging(bench)
        bench.window.resize(1500, 1000)  # the plot is then about as large as the peer's
        docks = bench.window.workspace.docks
        for dock in (docks.models, docks.data, docks.working):
            dock.hide()
        for rows, target in ((100_000, 33), (1_000_000, 50)):
            yield from _looking_around(bench, rows, target)


def _moons(rows: int) -> tuple[np.ndarray, np.ndarray]:
    x, y = make_moons(rows, noise=0.35, random_state=0)
    return x, y


def _show(bench: Bench, project: Project) -> Frame:
    bench.open_project(project)
    bench.window.workspace.docks.plot.raise_()
    bench.settle()
    if (sheet := bench.window.workspace.plot.canvas.sheet) is None:
        raise RuntimeError("Nothing is plotted.")
    return sheet.frames[0]


def _region_map(bench: Bench, title: str, method: str, peer: Any, target: float, share: float = 1) -> Result:
    """A slow peer answers only a share of the grid, and its time is scaled up."""
    x, y = _moons(10_000)
    paint = partial(engine.train(table_of(x, y), method).regions, Plane(0, 1, _GRID, _GRID, np.zeros(2)))
    predict = partial(peer.fit(x, y).predict, _POINTS_OF_THE_GRID[:: round(1 / share)])
    ours, theirs = best_in_turns(paint, predict, rounds=7)
    return bench.judged(
        f"400 × 400 regions of {title}, against scikit-learn", 1000 * ours, target, 1000 * theirs / share
    )


def _dragging(bench: Bench) -> Iterator[Result]:
    """First with the model that such a table opens with."""
    x, y = _moons(300)
    table = table_of(x, y)
    for project, peer, target in (
        (Project.first(table), DecisionTreeClassifier(), 50),
        (Project(table).with_model("naive-bayes"), GaussianNB(), 100),
        (Project(table).with_model("knn"), KNeighborsClassifier(), 100),
        (Project(table).with_model("lda"), LinearDiscriminantAnalysis(), 100),
        (Project(table).with_model("logistic"), LogisticRegression(), 100),
        (Project(table).with_model("svm", kernel="linear"), SVC(kernel="linear"), 100),
    ):
        ours = _drag(bench, project)
        (theirs,) = best_in_turns(
            partial(lambda each: each.fit(x, y).predict(_POINTS_OF_THE_GRID), peer), rounds=3
        )
        case = f"From a dragged point to new regions, {project.recipes[0].method_name}, against scikit-learn"
        yield bench.judged(case, ours, target, 1000 * theirs)


def _drag(bench: Bench, project: Project) -> float:
    frame, canvas = _show(bench, project), bench.window.workspace.plot.canvas
    if (scene := canvas.plotter.scene) is None:
        raise RuntimeError("Nothing is plotted.")
    start = frame.point(scene.cloud.x[0], scene.cloud.y[0]).toPoint()
    QTest.mousePress(canvas, _LEFT, pos=start)
    way = [start + (frame.rect.center().toPoint() - start) * (step / 25) + QPoint(9, 0) for step in range(25)]
    ours = median(bench.until_settled(partial(QTest.mouseMove, canvas, point)) for point in way)
    QTest.mouseRelease(canvas, _LEFT, pos=way[-1])
    if bench.window.session.document.history.count() != 1:
        raise RuntimeError("The point was not moved.")
    return ours


def _looking_around(bench: Bench, rows: int, target: float) -> Iterator[Result]:
    x, y = _moons(rows)
    frame = _show(bench, Project(table_of(x, y), scheme=ON_TRAINING_ROWS).with_model("cart", max_depth=8))
    canvas, turns = bench.window.workspace.plot.canvas, count()
    if canvas.width() * canvas.height() < 0.9 * 1200 * 800:
        raise RuntimeError("The plot is too small for its time to mean anything.")

    def next_view() -> tuple[tuple[float, float], tuple[float, float]]:
        shift, reach = 0.3 * math.sin(turn := next(turns)), 2.5 + math.cos(turn / 3) / 2
        return (shift - reach, shift + reach), (-reach, reach)

    def next_spot() -> QPoint:
        return (frame.rect.center() + QPointF(next(turns) % 50, next(turns) % 31)).toPoint()

    hover = bench.usual(lambda: QTest.mouseMove(canvas, next_spot()))
    ours = bench.usual(lambda: canvas.plotter.look_at(next_view()))

    peer, brushes = pg.PlotWidget(), np.array([pg.mkBrush("r"), pg.mkBrush("b")])
    peer.addItem(scatter := pg.ScatterPlotItem(*x.T, size=3, pen=None, brush=brushes[y]))
    peer.resize(canvas.size())
    peer.show()
    bench.settle()

    def pan_peer() -> None:
        across, up = next_view()
        peer.setRange(xRange=across, yRange=up)

    theirs, their_hover = (
        bench.usual(pan_peer, 5),
        bench.usual(lambda: scatter.pointsAt(QPointF(0.5, 0.2)), 5),
    )
    peer.close()
    yield bench.judged(f"Pan and zoom, {rows:,} points, against pyqtgraph", ours, target, theirs)
    yield bench.judged(f"Hover, {rows:,} points, against pyqtgraph", hover, 5, their_hover)


def _under_load(bench: Bench, folder: Path) -> Iterator[Result]:
    window, (x, y) = bench.window, classes_of(100_000)
    table = engine.Table.from_frame(
        pd.DataFrame(x.round(4)).add_prefix("x").assign(answer=np.array(["no", "yes"])[y])
    )
    for name in ("large.csv", "large.xlsx"):
        save_table(table, OutputFile(folder / name, ()))
    depths = count(9)

    def retrain() -> None:
        (recipe,) = window.session.document.project.recipes
        window.session.change_settings("", recipe.settings.changed({"max_depth": next(depths)}))

    def open_file(name: str) -> None:
        window.session.document.mark_saved(
            window.session.document.project, ProjectFile(folder / "large.chalktree", "")
        )
        window.opener.open_file(folder / name)

    _show(bench, Project.first(table.take(range(20))))
    works: dict[str, Callable[[], None]] = {
        "opening a CSV file and training": partial(open_file, "large.csv"),
        "opening a workbook and training": partial(open_file, "large.xlsx"),
        "exporting the report": partial(window.exporter.export, folder / "report.xlsx"),
        "training again": retrain,
    }
    for name, work in works.items():
        yield bench.judged(
            f"Longest stall while {name}, against an empty plot", longest_stall(bench, work), 100
        )
    for name, work in works.items():
        slowest = max(time_to_cancel(bench, work, after) for after in (0.3, 0.7, 1.2, 2))
        yield bench.judged(f"Cancel while {name}, against an empty plot", slowest, 500)


def longest_stall(bench: Bench, work: Callable[[], None]) -> float:
    """The longest that the GUI thread takes to come round again, in milliseconds."""
    moments = [time.perf_counter()]
    work()
    while bench.window.session.jobs.at_work:
        moments.append(time.perf_counter())
        bench.breathe()
    return 1000 * float(np.diff([*moments, time.perf_counter()]).max())


def time_to_cancel(bench: Bench, work: Callable[[], None], after: float) -> float:
    """From the moment of the wish until the work has really stopped."""
    jobs, wished_at = bench.window.session.jobs, time.perf_counter() + after
    work()
    while time.perf_counter() < wished_at:
        bench.breathe()
    for ticket in (stopped := [ticket for ticket in jobs.tickets if ticket.title]):
        jobs.cancel(ticket)
    while not jobs.at_work.isdisjoint(stopped):
        bench.breathe()
    taken = time.perf_counter() - wished_at
    bench.settle()
    return 1000 * taken
