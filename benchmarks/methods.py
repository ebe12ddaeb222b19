"""Times the methods other than trees against scikit-learn. Both use one thread."""

import tracemalloc
from collections.abc import Iterator
from functools import partial
from typing import Any

from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import engine
from benchmarks.measuring import BenchmarkResult, best_times, speedup_result
from benchmarks.trees import classification_data, make_table


def run() -> Iterator[BenchmarkResult]:
    with threadpool_limits(1):
        for rows, min_speedup in ((2_000, 1), (10_000, 2)):
            yield _compare("RBF SVM", "svm", make_pipeline(StandardScaler(), SVC()), rows, min_speedup)
        yield from _compare_knn()
        yield _compare("Naive Bayes", "naive-bayes", GaussianNB(), 100_000, 1)
        yield _compare("LDA", "lda", LinearDiscriminantAnalysis(), 100_000, 1)
        yield _compare("QDA", "qda", QuadraticDiscriminantAnalysis(), 100_000, 1)
        yield _compare(
            "L2 logistic regression",
            "logistic",
            make_pipeline(StandardScaler(), LogisticRegression()),
            100_000,
            1,
        )


def _compare(title: str, method: str, peer: Any, rows: int, min_speedup: float) -> BenchmarkResult:
    x, y = classification_data(rows, redundant=0)
    table = make_table(x, y)
    train = partial(engine.train, table, method)
    ours, peer_time = best_times(train, partial(peer.fit, x, y), rounds=7)
    if (train().predict(table) == peer.predict(x).astype(str)).mean() < 0.999:
        raise RuntimeError(f"The two models of “{title}” disagree, so their times would mean nothing.")
    return speedup_result(f"{title}, {rows:,} × 20, against scikit-learn", ours, peer_time, min_speedup)


def _compare_knn() -> Iterator[BenchmarkResult]:
    x, y = classification_data(20_000, redundant=0)
    training = make_table(x[:10_000], y[:10_000])
    queries = make_table(x[10_000:], y[10_000:])
    peer = make_pipeline(StandardScaler(), KNeighborsClassifier())
    tasks = (
        lambda: engine.train(training, "knn").predict(queries),
        lambda: peer.fit(x[:10_000], y[:10_000]).predict(x[10_000:]),
    )
    case = "kNN, 10,000 rows and 10,000 queries in 20 dimensions"
    ours, peer_time = best_times(*tasks, rounds=7)
    yield speedup_result(f"{case}, against scikit-learn", ours, peer_time, 0.8)
    tracemalloc.start()
    tasks[0]()
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    yield BenchmarkResult(
        "Its peak memory, against a table of all distances", peak, 800, "under 100 MB", peak < 100, "MB"
    )
