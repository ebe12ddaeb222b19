"""Models on tables that are no exercises: their first settings, many categories, and tiny numbers."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import pairwise_distances

import engine
from engine.models.neighbours.coded_distances import CodedDistances
from engine.models.registry import METHODS
from engine.preprocessing.preprocessor import Preprocessor
from engine.project.project import Project
from tests.support.tables import ENSEMBLES, FAULTS, SUPERVISED, TREES, example, table_of

LEARNERS = [name for name in SUPERVISED if name != "majority"]


def added(table, method):
    project = Project(table).with_model(method)
    return project.fit(project.specs[0])


@pytest.mark.parametrize("method", METHODS)
def test_a_model_added_to_50_rows_starts_as_the_textbook(method):
    project = Project(example("iris").take(range(0, 150, 3))).with_model(method)
    assert project.specs[0].settings == METHODS[method].defaults


@pytest.mark.parametrize("method", [*TREES, "naive-bayes", "knn", "radius-neighbours"])
def test_a_model_added_to_51_rows_calls_no_class_impossible(method):
    table = table_of(colour=["red"] * 26 + ["blue"] * 25, kind=["a"] * 26 + ["b"] * 25)
    model = added(table, method)
    assert list(model.predict(table)) == ["a"] * 26 + ["b"] * 25
    assert model.predict_proba(table).min() > 0


@pytest.mark.parametrize("method", ["knn", "radius-neighbours", "svm", "logistic"])
def test_a_column_of_large_numbers_does_not_drown_the_one_that_matters(method):
    rng = np.random.default_rng(0)
    signal = rng.normal(size=300)
    table = table_of(noise=rng.normal(0, 1e6, 300), signal=signal, kind=np.where(signal > 0, "a", "b"))
    assert engine.evaluate(added(table, method), "cv:3").accuracy > 0.9


def test_a_tree_that_is_named_is_grown_in_full():
    table = example("breast-cancer")
    assert engine.evaluate(engine.train(table, "cart"), "training").accuracy == 1
    assert engine.evaluate(added(table, "cart"), "training").accuracy < 1


@pytest.mark.slow
@pytest.mark.parametrize("method", [name for name in LEARNERS if name not in ENSEMBLES])
def test_all_500_postcodes_count(method):
    model = added(engine.read_table(FAULTS / "500-postcodes.csv"), method)
    assert engine.evaluate(model, "holdout:0.1").accuracy > 0.95


def many_categories():
    rng = np.random.default_rng(1)
    codes = rng.integers(80, size=600)
    size = rng.normal(size=600)
    kind = np.array(["a", "b", "c"])[(codes + (size + rng.normal(size=600) > 0)) % 3]
    return pd.DataFrame({"size": size, "shop": [f"s{code}" for code in codes], "kind": kind})


def test_logistic_regression_on_codes_is_that_on_one_hot_columns():
    frame = many_categories()
    table = table_of(**frame)
    model = engine.train(table, "logistic", settings={"scaling": "none"})
    x = pd.get_dummies(frame[["size", "shop"]], dtype=float)
    peer = LogisticRegression(tol=1e-10, max_iter=5000).fit(x, frame["kind"])
    order = np.argsort(model.classes)
    assert model.predict_proba(table)[:, order] == pytest.approx(peer.predict_proba(x), abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
def test_distances_by_codes_are_those_of_one_hot_columns(metric):
    frame = many_categories()
    frame.loc[::17, "shop"] = None
    model = engine.train(table_of(**frame), "knn", settings={"metric": metric})
    x = model.data.x
    preprocessor = Preprocessor.fit(model.data, "standard", False, 60)  # 20 shops get no dimension
    distances = CodedDistances.build(model.metric, preprocessor, x).measure(x)
    assert distances == pytest.approx(
        pairwise_distances(preprocessor.transform(x).T, metric=metric), abs=1e-6
    )


def test_categories_that_do_not_fit_are_named():
    shops = [f"s{row % 1200}" for row in range(3600)]
    model = engine.train(table_of(shop=shops, kind=["a", "b"] * 1800), "nearest-mean")
    assert "1,000 commonest of the 1,200 values of “shop”" in " ".join(map(str, model.notes()))


@pytest.mark.parametrize("method", LEARNERS)
def test_tiny_values_are_learnt_or_their_column_is_named(method):
    try:
        model = engine.train(engine.read_table(FAULTS / "tiny-values.csv"), method)
    except engine.DataError as error:
        outcome = "“x”" in str(error)
    else:
        outcome = engine.evaluate(model, "cv:4").accuracy == 1
    assert outcome
