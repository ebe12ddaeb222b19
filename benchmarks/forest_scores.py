"""The forests' cross-validated scores beside scikit-learn's, on the same folds."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn import ensemble, metrics
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import engine
from benchmarks.measuring import Result, public_datasets

METHODS = ("random-forest", "bagging", "extra-trees", "trees-embedding")
_FOLDS, _SEEDS_OF_A_SMALL_SET, _SMALL_SET, _LARGE_SET = 5, 5, 1000, 5000


def run() -> Iterator[Result]:
    for path in public_datasets("*.csv"):
        table = engine.read_table(path)
        table = table.with_role(table.names[-1], "target")
        is_number = table.target is not None and table.target.kind.is_numeric
        for method in METHODS[: 3 if is_number else 4]:
            ours, peer = scores_of(
                table,
                method,
                range(
                    _SEEDS_OF_A_SMALL_SET if len(table) < _SMALL_SET else 2 if len(table) < _LARGE_SET else 1
                ),
            )
            slack, unit = (2, "R² × 100") if is_number else (1.5, "%")
            yield Result(
                f"{path.stem}, {method}", ours, peer, f"at most {slack} lower", ours >= peer - slack, unit
            )


def scores_of(table: engine.Table, method: str, seeds: Sequence[int]) -> tuple[float, float]:
    """Ours and scikit-learn's, in points. It gets its categories one-hot encoded."""
    scores = []
    for seed in seeds:
        model = engine.train(table, method, seed=seed)
        evaluation, schema = engine.evaluate(model, f"cv:{_FOLDS}", seed=seed), model.data.schema
        trial, frame = evaluation.test_predictions, pd.DataFrame(schema.encode(table, evaluation.rows).T)
        categories = [place for place, feature in enumerate(schema.features) if not feature.is_numeric]
        x, y = pd.get_dummies(frame, columns=categories).to_numpy(np.float32), trial.actual
        answers = np.empty_like(y)
        for is_tested in (trial.fold == fold for fold in range(_FOLDS)):
            peer = _peer(method, bool(model.classes), seed).fit(x[~is_tested], y[~is_tested])
            answers[is_tested] = peer.predict(x[is_tested])
        scores.append(
            (evaluation.score, (metrics.accuracy_score if model.classes else metrics.r2_score)(y, answers))
        )
    ours, theirs = 100 * np.mean(scores, axis=0)
    return float(ours), float(theirs)


def _peer(method: str, has_classes: bool, seed: int) -> Any:
    if method == "trees-embedding":
        return make_pipeline(
            ensemble.RandomTreesEmbedding(50, max_depth=4, random_state=seed),
            LogisticRegression(max_iter=2000),
        )
    name = ("ExtraTrees" if method == "extra-trees" else "RandomForest") + (
        "Classifier" if has_classes else "Regressor"
    )
    return getattr(ensemble, name)(max_features=None if method == "bagging" else "sqrt", random_state=seed)
