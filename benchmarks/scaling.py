"""How each method's training time grows with the rows, in CPU time with one BLAS thread."""

import time
from collections.abc import Iterator

from threadpoolctl import threadpool_limits

import engine
from benchmarks.measuring import BenchmarkResult
from benchmarks.trees import classification_data, make_table
from engine.models.base import Method
from engine.models.registry import METHODS

_SMALL_ROWS = 5_000
_MAX_GROWTH = 15  # in time, for ten times the rows
_QUADRATIC_METHODS = ("svm", "knn", "radius-neighbours")
_MIN_SECONDS = 3  # for which the two sizes are trained in turn


def run() -> Iterator[BenchmarkResult]:
    x, y = classification_data(10 * _SMALL_ROWS)
    measurements = make_table(x, y)
    term_counts = make_table(abs(x).round(), y)  # for a method that declines measurements
    with threadpool_limits(1):
        for method in METHODS.values():
            if method.name not in _QUADRATIC_METHODS:
                yield _time_growth(method, term_counts if method.data_error(measurements) else measurements)


def _time_growth(method: Method, large: engine.Table) -> BenchmarkResult:
    small = large.take(range(_SMALL_ROWS))
    large_times: list[float] = []
    small_times: list[float] = []
    while len(large_times) < 2 or sum(large_times) < _MIN_SECONDS:
        large_times.append(_cpu_seconds(method, large))
        small_times.append(_cpu_seconds(method, small))
    ours = min(large_times)
    peer = min(small_times)
    case = f"{method.title}, {len(large):,} × 20, against our {len(small):,} × 20"
    return BenchmarkResult(
        case, ours, peer, f"at most {_MAX_GROWTH} times as long", ours <= _MAX_GROWTH * peer
    )


def _cpu_seconds(method: Method, table: engine.Table) -> float:
    """Return the time to train a model with the settings that it gets when it is added to the table."""
    settings = method.initial_settings(table)
    start = time.process_time()
    method.fit(method.build_dataset(table), settings)
    return time.process_time() - start
