"""Gradient boosting against scikit-learn's histogram boosting with like settings, on one thread."""

from collections.abc import Iterator
from functools import partial

from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

import engine
from benchmarks.measuring import BenchmarkResult, best_times, speedup_result
from benchmarks.trees import classification_data, make_table

_SETTINGS = {"rounds": 100, "early_stopping": "off"}
_MAX_GROWTH = 15  # of the time, for ten times the rows


def run() -> Iterator[BenchmarkResult]:
    peer = HistGradientBoostingClassifier(
        max_iter=100, max_depth=4, max_bins=64, l2_regularization=1, early_stopping=False
    )
    seconds = {}
    for rows, rounds in ((5_000, 9), (10_000, 5), (100_000, 3)):
        x, y = classification_data(rows)
        table = make_table(x, y)
        train = partial(engine.train, table, "gradient-boosting", settings=_SETTINGS)
        with threadpool_limits(1):
            seconds[rows], peer_time = best_times(train, partial(peer.fit, x, y), rounds=rounds)
        yield speedup_result(f"{rows:,} × 20", seconds[rows], peer_time, 0.5)
    large, small = seconds[100_000], seconds[10_000]
    target = f"at most {_MAX_GROWTH} times as long"
    yield BenchmarkResult(
        "100,000 rows against our 10,000", large, small, target, large <= _MAX_GROWTH * small
    )
    predict = partial(train().predict_proba, table)
    with threadpool_limits(1):
        ours, peer_time = best_times(predict, partial(peer.predict_proba, x), rounds=3)
    yield speedup_result("Predict 100,000 rows", ours, peer_time, 0.8)
