"""Permutation importance and partial dependence."""

import numpy as np
import pandas as pd
import pytest
from sklearn import inspection
from sklearn.linear_model import LogisticRegression

import engine
from engine.evaluation.drivers import Drivers
from engine.evaluation.partial_dependence import PartialDependence
from engine.progress import ignore_progress
from tests.support.customers import write_customers
from tests.support.tables import SUPERVISED, example, quick, table_of, write_csv


def drivers_of(model, test):
    return Drivers.compute(model, engine.evaluate(model, test), ignore_progress)


@pytest.mark.parametrize("test", ["cv:4", "training", "holdout:0.5", "bootstrap:2"])
def test_a_column_of_many_meaningless_values_is_no_driver(tmp_path, test):
    table = engine.read_table(write_customers(tmp_path / "customers.csv", 1000))
    model = engine.train(table, "random-forest", settings={"trees": 15})
    assert model.feature_importances()["town"] > 0.06
    drivers = drivers_of(model, test)
    assert [driver.name for driver in drivers.foremost] == ["calls", "plan"]
    assert abs(drivers.importances.values[drivers.importances.names.index("town")]) < 0.03
    calls, plan = (driver.describe().text() for driver in drivers.foremost)
    assert calls.startswith("The chance of “yes” rises with it")
    assert plan.index("“basic”") < plan.index("“plus”")


@pytest.mark.parametrize("method", sorted(set(SUPERVISED) - {"majority", "rocchio"}))
def test_every_model_of_irises_needs_a_petal_most(method):
    model = engine.train(example("iris"), method, settings=quick(method))
    assert "petal" in drivers_of(model, "cv:3").importances.names[0].lower()


def test_a_test_of_one_row_at_a_time_still_shuffles():
    table = table_of(x=list(range(30)), y=["low"] * 15 + ["high"] * 15)
    assert drivers_of(engine.train(table, "cart"), "loo").importances.values == pytest.approx([0.5], abs=0.1)


def test_both_agree_with_scikit_learn(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(2100, 3)).round(4), columns=list("abc"))
    frame["y"] = np.where(frame @ np.array([2, -1, 0]) + rng.logistic(size=2100) > 2, "yes", "no")
    training, test = frame[:100], frame[100:]
    model = engine.train(training, "logistic", target="y", preset="textbook")
    peer = LogisticRegression(C=1e12, tol=1e-10).fit(training[list("abc")], training["y"])
    path = write_csv(tmp_path / "test.csv", [list(frame), *test.to_numpy().tolist()])
    importances = drivers_of(model, f"file:{path}").importances
    expected = inspection.permutation_importance(
        peer, test[list("abc")], test["y"], scoring="roc_auc", random_state=0
    )
    assert importances.names == list("abc")
    assert importances.values == pytest.approx(expected.importances_mean, abs=0.03)
    dependence = PartialDependence.compute(model, "b", (), ignore_progress)
    means = inspection.partial_dependence(
        peer, training[list("abc")], ["b"], custom_values={"b": dependence.values}
    )
    assert dependence.means == pytest.approx(means["average"], abs=1e-4)
    assert "falls with it" in dependence.describe().text()


@pytest.fixture
def calls():
    """Minutes matter more than the age, and the charge only repeats the minutes."""
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(2000, 2)).round(3), columns=["minutes", "age"])
    frame["y"] = np.where(frame @ np.array([2, 1.5]) + rng.logistic(size=2000) > 2, "yes", "no")
    frame.insert(1, "charge", (0.17 * frame["minutes"]).round(2))
    return frame


@pytest.mark.parametrize("method", ["logistic", "gradient-boosting", "random-forest"])
def test_copies_of_one_quantity_are_one_driver_with_its_whole_effect(calls, method):
    without_copy = calls[["minutes", "age"]]
    peer = LogisticRegression().fit(without_copy, calls["y"])
    expected = inspection.permutation_importance(
        peer, without_copy, calls["y"], scoring="roc_auc", random_state=0
    )
    drivers = drivers_of(engine.train(calls, method, target="y", settings=quick(method)), "cv:3")
    assert drivers.importances.names == ["minutes", "age"]
    assert drivers.importances.values[0] == pytest.approx(expected.importances_mean[0], abs=0.06)
    assert drivers.description.text().endswith("count as one column: “charge” under “minutes”.")


def test_a_copy_moves_with_the_column_that_is_charted(calls):
    without_copy = calls[["minutes", "age"]]
    peer = LogisticRegression().fit(without_copy, calls["y"])
    dependence = drivers_of(engine.train(calls, "logistic", target="y"), "cv:3").foremost[0].dependence
    means = inspection.partial_dependence(
        peer, without_copy, ["minutes"], custom_values={"minutes": dependence.values}
    )
    assert dependence.means == pytest.approx(means["average"], abs=0.05)


def test_a_town_does_not_take_in_the_numbers_that_it_fixes():
    rng = np.random.default_rng(2)
    towns = pd.DataFrame({"town": [f"t{index}" for index in range(40)]})
    towns[["height", "size"]] = rng.normal(size=(40, 2)).round(2)
    frame = towns.sample(800, replace=True, random_state=0)
    frame["y"] = np.where(frame["size"] + 0.2 * rng.normal(size=800) > 0, "yes", "no")
    drivers = drivers_of(engine.train(frame, "logistic", target="y"), "cv:3")
    assert drivers.foremost[0].name == "size"


@pytest.mark.parametrize(("settings", "n_drivers"), [({"max_depth": 1}, 1), ({"min_gain": 0.4}, 0)])
def test_a_column_that_only_the_trees_of_the_folds_use_is_no_driver(settings, n_drivers):
    rng = np.random.default_rng(3)
    y = np.arange(200) % 2
    rivals = {name: np.where(rng.permutation(200) < 40, 1 - y, y) for name in "abcd"}
    table = table_of(**rivals, y=np.where(y, "yes", "no").tolist())
    model = engine.train(table, "cart", settings=settings)
    used = [name for name, importance in model.feature_importances().items() if importance]
    assert len(used) == n_drivers
    assert drivers_of(model, "cv:10").importances.names == used
