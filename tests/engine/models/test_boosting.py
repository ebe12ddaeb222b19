"""Gradient boosting against a textbook, hand figures, scikit-learn and tables with planted rules."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor
from sklearn.metrics import log_loss, roc_auc_score

import engine
from engine.models.mixins import model_notes, tree_diagram, validation_rows
from engine.models.registry import METHODS
from engine.preprocessing.dataset import build_dataset
from engine.preprocessing.decision_grid import DecisionGrid
from tests.support.reading_steps import columns, formulas, titled, verdict
from tests.support.tables import FAULTS, example, table_of

METHOD = "gradient-boosting"


def textbook(table, **settings):
    return engine.train(table, METHOD, preset="textbook", settings=settings)


def from_frame(x, y):
    table = engine.Table.from_frame(pd.DataFrame(x).assign(y=y))
    for name in table.names:
        table = table.with_role(name, "target" if name == "y" else "input")
    return table


def rule_texts(model):
    rules = model.ensemble.estimator(0).tree.rules()
    return [" and ".join(str(condition.phrase()) for condition in rule.conditions) for rule in rules]


def test_the_boosting_tree_of_li_hang():
    """Example 8.2 of Statistical Learning Methods, whose figures are rounded to two decimals."""
    y = [5.56, 5.70, 5.91, 6.40, 6.80, 7.05, 8.90, 8.70, 9.00, 9.05]
    table = from_frame({"x": np.arange(1.0, 11)}, y)
    model = textbook(table, rounds=6)
    cuts = [str(next(model.ensemble.estimator(t).tree.rules()).conditions[0].operand) for t in range(6)]
    assert cuts == ["6.5", "3.5", "6.5", "4.5", "6.5", "2.5"]
    expected = [5.63, 5.63, 5.82, 6.56, 6.83, 6.83, 8.95, 8.95, 8.95, 8.95]
    assert model.predict(table) == pytest.approx(expected, abs=0.015)
    assert verdict(model.explain(3))[0] == pytest.approx(6.56, abs=0.015)


def test_the_first_round_on_the_weather_by_hand():
    model = textbook(example("weather"))
    start, residuals, tree, leaves, update = map(model.explain().step, range(5))
    assert formulas(start)["F₀"] == pytest.approx(math.log(5 / 9))
    assert columns(residuals)["r"][1:3] == pytest.approx([9 / 14, -5 / 14])
    assert columns(tree)["If"] == ["outlook = overcast", "outlook ≠ overcast"]
    assert columns(leaves)["Leaf value γ"] == pytest.approx([-14 / 9, 28 / 45])
    assert columns(update)["F₁"][2] == pytest.approx(math.log(5 / 9) - 14 / 9)
    root = model.ensemble.estimator(0).explain().step(1)
    assert formulas(root)["Gain"] == pytest.approx(5 / 7)
    assert columns(root)["Gain"][:2] == pytest.approx([5 / 7, 9 / 14])  # outlook, then humidity


@pytest.mark.parametrize("is_regression", [False, True])
def test_it_is_friedmans_boosting_where_every_value_has_a_bin(is_regression):
    random = np.random.default_rng(0)
    x = random.normal(size=(400, 4)).round(2)
    y = x[:, 0] * x[:, 1] + x[:, 2] + random.normal(size=400)
    shared = {"learning_rate": 0.3, "max_depth": 3, "min_samples_leaf": 15}
    table = from_frame(x, y if is_regression else np.where(y > 0, "a", "b"))
    model = textbook(table, rounds=15, max_bins=1024, **shared)
    if is_regression:
        peer = GradientBoostingRegressor(n_estimators=15, **shared).fit(x, y)
        assert model.predict(table) == pytest.approx(peer.predict(x))
    else:
        peer = GradientBoostingClassifier(n_estimators=15, **shared).fit(x, y > 0)
        assert model.predict_proba(table)[:, model.classes.index("a")] == pytest.approx(
            peer.predict_proba(x)[:, 1]
        )


@pytest.mark.parametrize(
    ("labels", "rules"),
    [
        ("aabbbaa", ["x ≤ 2.5, or blank", "x > 2.5"]),
        ("aabbbbb", ["x ≤ 2.5", "x > 2.5, or blank"]),
        ("aaaaabb", ["x has a value", "x is blank"]),
    ],
)
def test_blanks_take_the_side_that_they_resemble(labels, rules):
    table = table_of(x=[1.0, 2, 3, 4, 5, None, None], y=list(labels))
    model = textbook(table)
    assert rule_texts(model) == rules
    assert "".join(model.predict(table)) == labels


def test_a_new_category_or_a_first_blank_goes_with_most_rows():
    model = textbook(table_of(x=list("ppqqrrss"), y=list("aabbaaaa")), rounds=1)
    assert [verdict(model.explain({"x": value}))[0] for value in ("q", "new", None)] == ["b", "a", "a"]


def test_ordered_categories_are_cut_in_order():
    table = table_of(x=list("pppqqqrrrr"), y=list("aaabbbaaaa"))
    data = build_dataset(table)
    (feature,) = data.schema.inputs
    ordered = replace(data, schema=replace(data.schema, inputs=(replace(feature, is_ordinal=True),)))
    method = METHODS[METHOD]
    assert rule_texts(method.fit(data, method.preset("textbook")))[0] == "x = q"
    assert rule_texts(method.fit(ordered, method.preset("textbook")))[0] == "x = r"


def test_the_trees_give_the_training_rows_the_scores_that_training_did():
    random = np.random.default_rng(1)
    x = pd.DataFrame({"n": random.normal(size=600), "m": random.integers(5, size=600) * 1.5})
    x["few"], x["many"] = (np.char.add("c", random.integers(k, size=600).astype(str)) for k in (3, 40))
    y = np.where(x["few"] == "c1", "a", np.where(x["n"] + random.normal(size=600) > 0, "b", "c"))
    table = from_frame(x.mask(random.random(x.shape) < 0.1), y)
    model = engine.train(
        table, METHOD, settings={"min_samples_leaf": 2, "category_penalty": 0.3, "rounds": 15}
    )
    found = model.to_json()
    probabilities = model.predict_proba(table)[:, np.argsort(model.classes)]
    for rows, key in ((model.data.rows, "training_losses"), (validation_rows(model), "validation_losses")):
        assert found[key][found["rounds"]] == pytest.approx(log_loss(y[rows], probabilities[rows]))
    tree = model.ensemble.estimator(4)
    diagram = tree_diagram(tree)
    assert diagram.counts[:, 0].tolist() == diagram.node_weights(model.data.x).tolist()


@pytest.mark.slow
def test_five_hundred_postcodes_are_learnt():
    model = engine.train(engine.read_table(FAULTS / "500-postcodes.csv"), METHOD)
    assert engine.evaluate(model, "cv:5").accuracy > 0.95


def test_a_column_of_many_meaningless_values_is_passed_over():
    random = np.random.default_rng(0)
    x = {
        "signal": random.normal(size=2000),
        "code": np.char.add("c", random.integers(400, size=2000).astype(str)),
    }
    table = from_frame(x, np.where(x["signal"] + 2 * random.normal(size=2000) > 0, "a", "b"))
    assert engine.train(table, METHOD).feature_importances()["code"] < 0.05
    assert engine.train(table, METHOD, settings={"category_penalty": 0}).feature_importances()["code"] > 0.5


def test_probabilities_are_calibrated_on_new_rows():
    x, y = make_classification(12_000, 10, weights=[0.85], flip_y=0.1, class_sep=0.7, random_state=0)
    table = from_frame(x, np.where(y, "yes", "no"))
    model = engine.train(table.take(range(4000)), METHOD)
    p = model.predict_proba(table)[4000:, model.classes.index("yes")]
    assert roc_auc_score(y[4000:], p) > 0.75
    for fifth in np.array_split(p.argsort(), 5):
        assert p[fifth].mean() == pytest.approx(y[4000:][fifth].mean(), abs=0.04)


@pytest.fixture
def noise():
    random = np.random.default_rng(0)
    return from_frame(random.random((1000, 5)), random.choice(["a", "b"], 1000))


def test_on_noise_it_stops_soon_and_shows_where(noise):
    model = engine.train(noise, METHOD)
    found = model.to_json()
    assert found["rounds"] < 15
    assert len(found["validation_losses"]) == found["rounds"] + 21
    assert (len(model.data), len(validation_rows(model))) == (900, 100)
    assert "100 training rows are held out to decide when to stop." in map(str, model_notes(model))
    (stop,) = titled(model.explain(), "Stop after")
    assert stop.blocks[-1].highlighted == found["rounds"]


def test_it_is_warned_of_overfitting(noise):
    model = engine.train(noise, METHOD, settings={"early_stopping": "off", "learning_rate": 1})
    assert "overfitted" in " ".join(map(str, engine.evaluate(model, "cv:3").warnings))


def test_the_seed_fixes_the_model(noise):
    first, again, other = (engine.train(noise, METHOD, seed=seed).predict_proba(noise) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_copies_of_a_row_are_held_out_together(noise):
    method = METHODS[METHOD]
    model = method.fit(build_dataset(noise, np.arange(1000).repeat(2)), method.defaults)
    assert len(validation_rows(model)) == 200
    assert not np.isin(validation_rows(model), model.data.rows).any()


def test_early_stopping_needs_a_row_to_hold_out():
    with pytest.raises(engine.DataError, match="too few rows"):
        textbook(table_of(x=[1.0, 2, 3], y=list("aab")), early_stopping="on")


def test_the_plot_at_a_stage_is_the_model_of_that_many_rounds():
    table = example("iris")
    longer, shorter = (textbook(table, rounds=rounds, learning_rate=0.5) for rounds in (6, 2))
    grid = DecisionGrid(2, 3, np.linspace(1, 7, 30), np.linspace(0, 3, 20), longer.data.x[:, 0])
    expected = shorter.predict_encoded(grid.cases()).probabilities.max(axis=1)
    assert longer.grid_confidence(grid, 2).ravel() == pytest.approx(expected)


def test_a_saved_model_keeps_its_validation_rows_and_losses(noise, tmp_path):
    model = engine.train(noise, METHOD)
    engine.save_project(model, tmp_path / "p.chalktree")
    (opened,) = engine.load_project(tmp_path / "p.chalktree").fitted_models.values()
    assert opened.to_json() == model.to_json()
    assert opened.explain().text() == model.explain().text()
