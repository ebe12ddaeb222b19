"""Forests of 100 trees against scikit-learn's, on one core and on two."""

import os
from collections.abc import Iterator
from functools import partial

from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier

import engine
from benchmarks.measuring import Result, best_in_turns, in_a_new_process, peak_megabytes, times_as_fast
from benchmarks.trees import classes_of, table_of

_ROWS_PREDICTED = 3000


def run() -> Iterator[Result]:
    all_cores = sorted(os.sched_getaffinity(0))
    try:
        for threads in range(1, min(len(all_cores), 2) + 1):
            os.sched_setaffinity(0, all_cores[:threads])
            yield from _races(threads)
    finally:
        os.sched_setaffinity(0, all_cores)
    peak = in_a_new_process(_peak_of_a_large_forest)
    yield Result("100,000 × 20, peak memory", peak, 2000, "at most 2,000 MB", peak <= 2000, "MB")


def _races(threads: int) -> Iterator[Result]:
    small = make_classification(500, 30, n_informative=10, random_state=0)
    peer, how = RandomForestClassifier(random_state=0, n_jobs=threads), f"threads: {threads}"
    for (x, y), factor, rounds in ((small, 3, 9), (classes_of(10_000), 2.5, 3)):
        table = table_of(x, y)
        times = best_in_turns(
            partial(engine.train, table, "random-forest"), partial(peer.fit, x, y), rounds=rounds
        )
        yield times_as_fast(f"{len(x):,} × {x.shape[1]}, {how}", times[0], times[1], factor)
    predict = partial(engine.train(table, "random-forest").predict_proba, table.take(range(_ROWS_PREDICTED)))
    ours, theirs = best_in_turns(predict, partial(peer.predict_proba, x[:_ROWS_PREDICTED]), rounds=9)
    yield times_as_fast(f"Predict {_ROWS_PREDICTED:,} rows, {how}", ours, theirs, 0.8)


def _peak_of_a_large_forest() -> float:
    engine.train(table_of(*classes_of(100_000)), "random-forest")
    return peak_megabytes()
