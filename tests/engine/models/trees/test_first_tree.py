"""The first tree of a table that is no exercise: its size, its probabilities and its working."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import engine
from engine.models.mixins import frozen_settings, model_notes
from engine.project.project import Project
from tests.support.tables import ROOT, hard_case, shared, table_of


def first_tree(table, **changes):
    project = Project.default_for_table(table)
    spec = project.specs[0]
    return spec.method.fit(project.build_dataset(), spec.settings.with_values(changes))


def has_found_nothing(model):
    return any("found no pattern" in str(note) for note in model_notes(model))


def graded_table(rows, is_number=False, signal=1.0, seed=0):
    """Return a table whose inputs have 40 values each, few enough for each to get a bin."""
    rng = np.random.default_rng(seed)
    x = rng.integers(0, 40, (rows, 3))
    score = signal * (x[:, 0] / 10 - (x[:, 1] > 25) * 2 - 1) + rng.normal(size=rows)
    frame = (
        pd.DataFrame(x + 0.5).add_prefix("x").assign(y=score if is_number else np.where(score > 0, "a", "b"))
    )
    return engine.Table.from_frame(frame).with_role("y", "target")


@pytest.mark.parametrize("is_number", [False, True])
def test_each_size_has_the_loss_of_scikit_learns_tree_of_that_size(is_number):
    model = first_tree(graded_table(2000, is_number), max_leaves=8, min_samples_leaf=30)
    x, y = model.data.x.T, model.data.y
    folds = model.data.assign_folds(5, 0)
    expected = []
    for size in range(2, 9):
        limits = {"max_leaf_nodes": size, "min_samples_leaf": 30}
        peer = (
            DecisionTreeRegressor(**limits)
            if is_number
            else DecisionTreeClassifier(criterion="entropy", **limits)
        )
        predicted = np.empty(len(y))
        for fold in range(5):
            is_tested = folds == fold
            peer.fit(x[~is_tested], y[~is_tested])
            if is_number:
                predicted[is_tested] = peer.predict(x[is_tested])
            else:
                rows = peer.tree_.n_node_samples[peer.apply(x[is_tested])]
                predicted[is_tested] = (peer.predict_proba(x[is_tested])[:, 1] * rows + 1) / (rows + 2)
        expected.append((mean_squared_error if is_number else log_loss)(y, predicted))
    assert model.pruned.log.validation_loss[1:] == pytest.approx(expected)
    assert model.to_json()["leaves"] == 2 + np.argmin(expected)


@pytest.mark.parametrize("is_number", [False, True])
def test_noise_nearly_always_finds_nothing(is_number):
    models = [first_tree(graded_table(200, is_number, signal=0, seed=seed)) for seed in range(20)]
    assert sum(map(has_found_nothing, models)) >= 18
    assert all(has_found_nothing(model) == (model.to_json()["leaves"] == 1) for model in models)


def test_the_working_covers_only_the_tree_on_show():
    working = first_tree(hard_case("deep-tree")).explain()
    assert [str(chapter.title) for chapter in working.chapters] == [
        "Growing",
        "Choosing the size",
        "The finished tree",
    ]
    assert len(working) == 3
    assert "the smallest" in str(working.step(1).blocks[-1])


def test_frozen_settings_give_the_same_tree():
    table = graded_table(600)
    model = first_tree(table)
    fixed = first_tree(table, **frozen_settings(model))
    assert fixed.settings.pruning == "none"
    assert fixed.to_json() == model.to_json()


def test_a_choice_by_hand_is_kept_even_on_noise():
    overrides = [
        {"path": [], "feature": "x0", "threshold": 20},
        {"path": ["le"], "feature": "x1", "threshold": 9},
    ]
    model = first_tree(graded_table(300, signal=0), overrides=overrides)
    splits = [node["split"] for node in model.to_json()["nodes"] if node["split"]]
    assert splits == [{"feature": "x0", "threshold": 20}, {"feature": "x1", "threshold": 9}]
    assert not model_notes(model)


@pytest.mark.slow
def test_both_planted_rules_of_the_analysts_workbook_are_found():
    model = first_tree(engine.read_table(ROOT / "tests" / "data" / "churn.xlsx"))
    cases = pd.DataFrame(
        {"Tenure": [40, 5, 40, 40], "Monthly fee": [50, 50, 100, 100], "Plan": ["Basic"] * 3 + ["Pro"]}
    )
    churn = model.predict_proba(cases)[:, model.classes.index("Yes")]
    assert churn == pytest.approx([0.1, 0.6, 0.4, 0.1], abs=0.04)


def test_smoothing_is_laplaces_rule():
    table = table_of(x=list("ppppqq"), y=list("aaabbb"))
    model = engine.train(table, "id3", settings={"leaf_smoothing": 2})
    assert model.predict_proba(table)[[0, 4], 0] == pytest.approx([4 / 6, 1 / 4])


@pytest.mark.parametrize("smoothing", [0, 2, 1000])
def test_class_weights_decide_the_class_at_any_smoothing(smoothing):
    table = table_of(x=list("ppppqq"), y=list("aaabaa"))
    model = engine.train(table, "id3", settings={"class_weights": {"b": 10}, "leaf_smoothing": smoothing})
    probabilities = model.predict_proba(table)[[0, 4]]
    assert model.predict(table)[[0, 4]].tolist() == ["b", "a"]
    assert (probabilities * [1, 10]).argmax(axis=1).tolist() == [1, 0]
    assert smoothing or probabilities.tolist() == [[0.75, 0.25], [1, 0]]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "settings"),
    [("cart", {"class_weights": "balanced", "max_leaves": 12}), ("random-forest", {"balanced": True})],
)
def test_weights_flag_more_churners_but_expect_the_real_number(method, settings):
    frame = pd.read_csv(shared("real-tables/mlc-churn.csv"))
    model = engine.train(engine.Table.from_frame(frame[::2]), method, target="churn", settings=settings)
    new = frame[1::2]
    real = (new.churn == "yes").sum()
    assert model.predict_proba(new)[:, model.classes.index("yes")].sum() == pytest.approx(real, rel=0.1)
    assert (model.predict(new) == "yes").sum() > real


def test_one_split_parts_the_risky_towns_from_the_others_beside_a_column_of_noise():
    random = np.random.default_rng(0)
    towns = random.integers(60, size=3000)
    is_risky = towns % 3 == 0
    churn = np.where(random.random(3000) < np.where(is_risky, 0.8, 0.05), "yes", "no")
    ages = random.integers(18, 80, 3000).tolist()
    table = table_of(city=[f"Town {town}" for town in towns], age=ages, churn=churn.tolist())
    model = first_tree(table)
    assert model.to_json()["leaves"] <= 4
    assert np.array_equal(model.predict(table) == "yes", is_risky)
