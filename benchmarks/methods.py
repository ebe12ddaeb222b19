"""The methods that are no trees, against scikit-learn. Both use one thread."""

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
from benchmarks.measuring import Result, best_in_turns, times_as_fast
from benchmarks.trees import classes_of, table_of


def run() -> Iterator[Result]:
    with threadpool_limits(1):
        for rows, factor in ((2_000, 1), (10_000, 2)):
            yield _race("RBF SVM", "svm", make_pipeline(StandardScaler(), SVC()), rows, factor)
        yield from _neighbours()
        yield _race("Naive Bayes", "naive-bayes", GaussianNB(), 100_000, 1)
        yield _race("LDA", "lda", LinearDiscriminantAnalysis(), 100_000, 1)
        yield _race("QDA", "qda", QuadraticDiscriminantAnalysis(), 100_000, 1)
        yield _race(
            "L2 logistic regression",
            "logistic",
            make_pipeline(StandardScaler(), LogisticRegression()),
            100_000,
            1,
        )


def _race(title: str, method: str, peer: Any, rows: int, factor: float) -> Result:
    x, y = classes_of(rows, redundant=0)
    train = partial(engine.train, table := table_of(x, y), method)
    ours, theirs = best_in_turns(train, partial(peer.fit, x, y), rounds=7)
    if (train().predict(table) == peer.predict(x).astype(str)).mean() < 0.999:
        raise RuntimeError(f"The two models of “{title}” disagree, so their times would mean nothing.")
    return times_as_fast(f"{title}, {rows:,} × 20, against scikit-learn", ours, theirs, factor)


def _neighbours() -> Iterator[Result]:
    x, y = classes_of(20_000, redundant=0)
    known, new = table_of(x[:10_000], y[:10_000]), table_of(x[10_000:], y[10_000:])
    peer = make_pipeline(StandardScaler(), KNeighborsClassifier())
    works = (
        lambda: engine.train(known, "knn").predict(new),
        lambda: peer.fit(x[:10_000], y[:10_000]).predict(x[10_000:]),
    )
    case = "kNN, 10,000 rows and 10,000 queries in 20 dimensions"
    ours, theirs = best_in_turns(*works, rounds=7)
    yield times_as_fast(f"{case}, against scikit-learn", ours, theirs, 0.8)
    tracemalloc.start()
    works[0]()
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    yield Result(
        "Its peak memory, against a table of all distances", peak, 800, "under 100 MB", peak < 100, "MB"
    )
