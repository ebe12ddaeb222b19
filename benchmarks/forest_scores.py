"""The forests' cross-validated scores beside scikit-learn's, on the same folds."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn import ensemble, metrics
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import engine
from benchmarks.measuring import BenchmarkResult, public_datasets

METHODS = ("random-forest", "bagging", "extra-trees", "trees-embedding")
_FOLDS = 5


def run() -> Iterator[BenchmarkResult]:
    for path in public_datasets("*.csv"):
        table = engine.read_table(path)
        table = table.with_role(table.names[-1], "target")
        is_regression = table.target is not None and table.target.kind.is_numeric
        for method in METHODS[: 3 if is_regression else 4]:
            our_score, peer_score = cross_validated_scores(table, method, range(_seed_count(len(table))))
            tolerance, unit = (2, "R² × 100") if is_regression else (1.5, "%")
            yield BenchmarkResult(
                f"{path.stem}, {method}",
                our_score,
                peer_score,
                f"at most {tolerance} lower",
                our_score >= peer_score - tolerance,
                unit,
            )


def _seed_count(n_rows: int) -> int:
    """Return how many seeds to average over. A smaller table has noisier scores."""
    if n_rows < 1000:
        return 5
    return 2 if n_rows < 5000 else 1


def cross_validated_scores(table: engine.Table, method: str, seeds: Sequence[int]) -> tuple[float, float]:
    """Return our mean score and scikit-learn's, times 100. The peer gets one-hot encoded categories."""
    scores = []
    for seed in seeds:
        model = engine.train(table, method, seed=seed)
        evaluation = engine.evaluate(model, f"cv:{_FOLDS}", seed=seed)
        schema = model.data.schema
        test_predictions = evaluation.test_predictions
        frame = pd.DataFrame(schema.encode(table, evaluation.rows).T)
        categories = [index for index, feature in enumerate(schema.features) if not feature.is_numeric]
        x = pd.get_dummies(frame, columns=categories).to_numpy(np.float32)
        y = test_predictions.actual
        predicted = np.empty_like(y)
        for is_tested in (test_predictions.fold == fold for fold in range(_FOLDS)):
            peer = _make_peer(method, bool(model.classes), seed).fit(x[~is_tested], y[~is_tested])
            predicted[is_tested] = peer.predict(x[is_tested])
        metric = metrics.accuracy_score if model.classes else metrics.r2_score
        scores.append((evaluation.score, metric(y, predicted)))
    our_score, peer_score = 100 * np.mean(scores, axis=0)
    return float(our_score), float(peer_score)


def _make_peer(method: str, has_classes: bool, seed: int) -> Any:
    if method == "trees-embedding":
        return make_pipeline(
            ensemble.RandomTreesEmbedding(50, max_depth=4, random_state=seed),
            LogisticRegression(max_iter=2000),
        )
    family = "ExtraTrees" if method == "extra-trees" else "RandomForest"
    name = family + ("Classifier" if has_classes else "Regressor")
    return getattr(ensemble, name)(max_features=None if method == "bagging" else "sqrt", random_state=seed)
