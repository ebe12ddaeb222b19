"""Growing a full CART, against scikit-learn."""

from collections.abc import Iterator

import pandas as pd
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier

import engine
from benchmarks.measuring import Result, best_in_turns, times_as_fast


def run() -> Iterator[Result]:
    yield _full_cart(rows=10_000, factor=3, rounds=7)
    yield _full_cart(rows=100_000, factor=5, rounds=3)


def _full_cart(rows: int, factor: float, rounds: int) -> Result:
    x, y = make_classification(rows, 20, n_informative=10, random_state=0)
    table = engine.Table.from_frame(pd.DataFrame(x).assign(label=y))
    if (engine.train(table, "cart").predict(table).astype(int) != y).any():
        raise RuntimeError("The tree is not fully grown, so its time would mean nothing.")
    ours, peer = best_in_turns(
        lambda: engine.train(table, "cart"),
        lambda: DecisionTreeClassifier(random_state=0).fit(x, y),
        rounds=rounds,
    )
    return times_as_fast(f"Full CART, {rows:,} × 20, against scikit-learn", ours, peer, factor)
