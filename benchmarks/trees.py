"""Growing full trees against scikit-learn, and opening their working."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification, make_friedman1
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import engine
from benchmarks.measuring import (
    BenchmarkResult,
    best_times,
    peak_megabytes,
    public_datasets,
    run_in_new_process,
    speedup_result,
)
from engine.evaluation.scheme import TRAINING_ROWS_SCHEME
from engine.models.mixins import tree_diagram
from engine.project.project import Project


def run() -> Iterator[BenchmarkResult]:
    for rows, min_speedup in ((1_000, 1.5), (10_000, 4), (100_000, 6)):
        yield _compare(f"{rows:,} × 20", *classification_data(rows), min_speedup)
    yield _compare("10,000 × 20, 10 classes", *classification_data(10_000, classes=10), 1)
    x, y = make_friedman1(10_000, 20, noise=1, random_state=0)
    yield _compare("10,000 × 20, regression", x, y, 1)
    for path in public_datasets("adult.csv"):
        adult = pd.read_csv(path)
        yield _compare("adult.csv with its gaps", adult.iloc[:, :-1], adult.iloc[:, -1].to_numpy(), 1)
    yield _compare("100,000 × 20 categories", *_categorical_data(100_000), 6)
    yield _compare_peak_memory()
    yield from _time_window()


def classification_data(rows: int, classes: int = 2, redundant: int = 2) -> tuple[Any, Any]:
    """Return x, of shape (rows, 20), and y for a synthetic classification problem."""
    x, y = make_classification(
        rows, 20, n_informative=10, n_redundant=redundant, n_classes=classes, random_state=0
    )
    return x, y


def _categorical_data(rows: int) -> tuple[Any, Any]:
    """Return `classification_data` with each feature cut into five equally common categories."""
    x, y = classification_data(rows)
    return pd.DataFrame(x).apply(pd.qcut, q=5, labels=list("abcde")).astype(str), y


def make_table(x: Any, y: Any) -> engine.Table:
    """Return a table with the columns of `x` as inputs and `y` as the target."""
    table = engine.Table.from_frame(pd.DataFrame(x).assign(answer=y))
    for name in table.names:
        table = table.with_role(name, "target" if name == "answer" else "input")
    return table.with_kind("answer", "number" if y.dtype.kind == "f" else "category")


def _compare(case: str, x: Any, y: Any, min_speedup: float) -> BenchmarkResult:
    """Time the growth of a full tree. The peer's categories are one-hot encoded before the clock starts."""
    table = make_table(x, y)
    encoded = pd.get_dummies(pd.DataFrame(x)).to_numpy(np.float32)
    peer_class = DecisionTreeRegressor if y.dtype.kind == "f" else DecisionTreeClassifier
    peer = peer_class(random_state=0)
    grow = partial(engine.train, table, "cart", preset="scikit-learn")
    ours, peer_time = best_times(grow, partial(peer.fit, encoded, y), rounds=max(7, 200_000 // len(y)))
    if abs(int(str(grow().to_json()["leaves"])) / peer.get_n_leaves() - 1) > 0.05:
        raise RuntimeError(f"The two trees of “{case}” differ in size, so their times would mean nothing.")
    return speedup_result(f"Full CART, {case}, against scikit-learn", ours, peer_time, min_speedup)


def _compare_peak_memory() -> BenchmarkResult:
    ours, peer = (run_in_new_process(_million_row_peak_megabytes, is_ours) for is_ours in (True, False))
    case = "Peak memory for 1,000,000 × 20, against scikit-learn at depth 3"
    return BenchmarkResult(case, ours, peer, "under 2,000 MB", ours < 2000, "MB")


def _million_row_peak_megabytes(is_ours: bool) -> float:
    """Return the peak memory of the whole process, with the data.

    The peer's tree is shallow, because its peak hardly depends on the depth but its time does.
    """
    x, y = classification_data(1_000_000)
    if is_ours:
        engine.train(make_table(x, y), "cart")
    else:
        DecisionTreeClassifier(max_depth=3).fit(x, y)
    return peak_megabytes()


def _time_window() -> Iterator[BenchmarkResult]:
    from benchmarks.window import WindowBench  # not at the top, or the processes above would load Qt

    project = Project(
        make_table(*classification_data(100_000)), scheme=TRAINING_ROWS_SCHEME
    ).with_textbook_model("cart")
    with TemporaryDirectory() as folder, WindowBench(Path(folder)) as bench:
        bench.open_project(project)
        selection = bench.window.session.selection
        diagram = tree_diagram(selection.model) if selection.model else None
        if selection.working is None or diagram is None:
            raise RuntimeError("No tree was grown.")
        nodes = [*range(7, -1, -1), *np.linspace(8, len(diagram.parent) - 1, 20).astype(int).tolist()]
        slowest = max(bench.settled_ms(partial(selection.go_to_node, node)) for node in nodes)
        yield bench.frame_result("A node's working, 100,000 rows, slowest of 28", slowest, 20)
