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
    Result,
    best_in_turns,
    in_a_new_process,
    peak_megabytes,
    public_datasets,
    times_as_fast,
)
from engine.evaluation.scheme import TRAINING_ROWS_SCHEME
from engine.models.mixins import tree_diagram
from engine.project.project import Project


def run() -> Iterator[Result]:
    for rows, factor in ((1_000, 1.5), (10_000, 4), (100_000, 6)):
        yield _race(f"{rows:,} × 20", *classes_of(rows), factor)
    yield _race("10,000 × 20, 10 classes", *classes_of(10_000, classes=10), 1)
    x, y = make_friedman1(10_000, 20, noise=1, random_state=0)
    yield _race("10,000 × 20, regression", x, y, 1)
    for path in public_datasets("adult.csv"):
        adult = pd.read_csv(path)
        yield _race("adult.csv with its gaps", adult.iloc[:, :-1], adult.iloc[:, -1].to_numpy(), 1)
    yield _race("100,000 × 20 categories", *_categories(100_000), 6)
    yield _a_million_rows()
    yield from _in_the_window()


def classes_of(rows: int, classes: int = 2, redundant: int = 2) -> tuple[Any, Any]:
    x, y = make_classification(
        rows, 20, n_informative=10, n_redundant=redundant, n_classes=classes, random_state=0
    )
    return x, y


def _categories(rows: int) -> tuple[Any, Any]:
    """Each number is cut into five equally common categories."""
    x, y = classes_of(rows)
    return pd.DataFrame(x).apply(pd.qcut, q=5, labels=list("abcde")).astype(str), y


def table_of(x: Any, y: Any) -> engine.Table:
    table = engine.Table.from_frame(pd.DataFrame(x).assign(answer=y))
    for name in table.names:
        table = table.with_role(name, "target" if name == "answer" else "input")
    return table.with_kind("answer", "number" if y.dtype.kind == "f" else "category")


def _race(case: str, x: Any, y: Any, factor: float) -> Result:
    """scikit-learn gets its categories one-hot encoded before the clock starts."""
    table, encoded = table_of(x, y), pd.get_dummies(pd.DataFrame(x)).to_numpy(np.float32)
    peer = (DecisionTreeRegressor if y.dtype.kind == "f" else DecisionTreeClassifier)(random_state=0)
    grow = partial(engine.train, table, "cart", preset="scikit-learn")
    ours, theirs = best_in_turns(grow, partial(peer.fit, encoded, y), rounds=max(7, 200_000 // len(y)))
    if abs(int(str(grow().to_json()["leaves"])) / peer.get_n_leaves() - 1) > 0.05:
        raise RuntimeError(f"The two trees of “{case}” differ in size, so their times would mean nothing.")
    return times_as_fast(f"Full CART, {case}, against scikit-learn", ours, theirs, factor)


def _a_million_rows() -> Result:
    ours, peer = (in_a_new_process(_peak_for_a_million, is_ours) for is_ours in (True, False))
    case = "Peak memory for 1,000,000 × 20, against scikit-learn at depth 3"
    return Result(case, ours, peer, "under 2,000 MB", ours < 2000, "MB")


def _peak_for_a_million(is_ours: bool) -> float:
    """Of the whole process, with the data. The peer's peak hardly depends on the depth, but its time does."""
    x, y = classes_of(1_000_000)
    if is_ours:
        engine.train(table_of(x, y), "cart")
    else:
        DecisionTreeClassifier(max_depth=3).fit(x, y)
    return peak_megabytes()


def _in_the_window() -> Iterator[Result]:
    from benchmarks.window import Bench  # not at the top, or the processes above would load Qt

    project = Project(table_of(*classes_of(100_000)), scheme=TRAINING_ROWS_SCHEME).with_model("cart")
    with TemporaryDirectory() as folder, Bench(Path(folder)) as bench:
        bench.open_project(project)
        selection = bench.window.session.selection
        diagram = tree_diagram(selection.model) if selection.model else None
        if selection.working is None or diagram is None:
            raise RuntimeError("No tree was grown.")
        nodes = [*range(7, -1, -1), *np.linspace(8, len(diagram.parent) - 1, 20).astype(int).tolist()]
        slowest = max(bench.until_settled(partial(selection.go_to_node, node)) for node in nodes)
        yield bench.in_frames("A node's working, 100,000 rows, slowest of 28", slowest, 20)
