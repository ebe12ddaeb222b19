"""Forests of 100 trees against scikit-learn's, on one core and on two."""

import os
from collections.abc import Iterator
from functools import partial

from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier

import engine
from benchmarks.measuring import (
    BenchmarkResult,
    best_times,
    peak_megabytes,
    run_in_new_process,
    speedup_result,
)
from benchmarks.trees import classification_data, make_table

_ROWS_PREDICTED = 3000


def run() -> Iterator[BenchmarkResult]:
    all_cores = sorted(os.sched_getaffinity(0))
    try:
        for threads in range(1, min(len(all_cores), 2) + 1):
            os.sched_setaffinity(0, all_cores[:threads])
            yield from _compare_times(threads)
    finally:
        os.sched_setaffinity(0, all_cores)
    peak = run_in_new_process(_large_forest_peak_megabytes)
    yield BenchmarkResult("100,000 × 20, peak memory", peak, 2000, "at most 2,000 MB", peak <= 2000, "MB")


def _compare_times(threads: int) -> Iterator[BenchmarkResult]:
    small = make_classification(500, 30, n_informative=10, random_state=0)
    peer = RandomForestClassifier(random_state=0, n_jobs=threads)
    thread_label = f"threads: {threads}"
    for (x, y), min_speedup, rounds in ((small, 3, 9), (classification_data(10_000), 2.5, 3)):
        table = make_table(x, y)
        ours, peer_time = best_times(
            partial(engine.train, table, "random-forest"), partial(peer.fit, x, y), rounds=rounds
        )
        yield speedup_result(f"{len(x):,} × {x.shape[1]}, {thread_label}", ours, peer_time, min_speedup)
    predict = partial(engine.train(table, "random-forest").predict_proba, table.take(range(_ROWS_PREDICTED)))
    ours, peer_time = best_times(predict, partial(peer.predict_proba, x[:_ROWS_PREDICTED]), rounds=9)
    yield speedup_result(f"Predict {_ROWS_PREDICTED:,} rows, {thread_label}", ours, peer_time, 0.8)


def _large_forest_peak_megabytes() -> float:
    engine.train(make_table(*classification_data(100_000)), "random-forest")
    return peak_megabytes()
