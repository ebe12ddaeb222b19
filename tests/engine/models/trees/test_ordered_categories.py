"""An ordered column is cut only between neighbours, and is always described by its categories."""

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import engine
from engine.classroom.exercise import build_exercises
from engine.classroom.variants import generate_variants
from engine.models.node_choices import ManualSplit
from engine.models.tree.split_ranking import SplitRanking
from engine.preprocessing.decision_grid import DecisionGrid
from engine.working.chart import Chart
from engine.working.conditions import describe_conditions
from tests.support.tables import FORESTS, TREES, table_of, with_orders

SIZES = ["XS", "S", "M", "L", "XL"]
# Only the middle sizes sell, so one cut is not enough.
SHIRTS = with_orders(
    table_of(size=["L", "XS", "XL", "M", "S", "S", "M", "L"], sells=list("ynnynnyy")), size=SIZES
)


def splits(model):
    return [node["split"] for node in model.to_json()["nodes"] if node["split"]]


def noisy_scales():
    random = np.random.default_rng(0)
    codes = random.integers(0, 5, (400, 3))
    labels = np.where(np.sin(codes @ [1.3, 0.5, 0.2]) + random.normal(0, 0.4, 400) > 0, "p", "q").tolist()
    columns = {name: np.take(SIZES, column).tolist() for name, column in zip("abc", codes.T, strict=True)}
    return with_orders(table_of(**columns, y=labels), a=SIZES, b=SIZES, c=SIZES), codes, labels


@pytest.mark.parametrize("method", TREES)
@pytest.mark.parametrize(
    "settings", [{}, {"on_threshold": "right"}, {"threshold_at": "value"}, {"reuse_numbers": False}]
)
def test_a_scale_is_cut_again_lower_down(method, settings):
    model = engine.train(SHIRTS, method, preset="textbook", settings=settings)
    assert splits(model) == [
        {"feature": "size", "left": ["XS", "S"]},
        {"feature": "size", "left": ["M", "L"]},
    ]
    assert [node["branch"] for node in model.to_json()["nodes"]] == [None, "in", "out", "in", "out"]
    rules = [str(describe_conditions(rule.conditions)) for rule in model.tree.rules()]
    assert rules == ["size ∈ {XS, S}", "size ∈ {M, L}", "size = XL"]


def test_a_value_without_rows_goes_by_its_place():
    table = with_orders(table_of(size=["XS", "XS", "L", "L"], y=list("aabb")), size=SIZES)
    assert engine.train(table, "cart").predict(table_of(size=SIZES)).tolist() == list("aabbb")


def test_scikit_learn_on_the_codes_gives_the_same_shares():
    table, codes, labels = noisy_scales()
    model = engine.train(table, "cart", preset="scikit-learn", settings={"max_depth": 4})
    expected = DecisionTreeClassifier(max_depth=4, random_state=0).fit(codes, labels).predict_proba(codes)
    assert model.predict_proba(table)[:, model.classes.index("p")] == pytest.approx(expected[:, 0])


@pytest.mark.parametrize("method", FORESTS)
def test_a_forest_grows_as_on_the_codes_and_explains_by_the_categories(method):
    table, codes, labels = noisy_scales()
    numbers = table_of(**dict(zip("abc", codes.T.tolist(), strict=True)), y=labels)
    member, on_codes = (
        engine.train(each, method, settings={"trees": 2}).ensemble.estimator(1) for each in (table, numbers)
    )
    assert member.grown.tree.counts.tolist() == on_codes.grown.tree.counts.tolist()
    assert all(set(split) == {"feature", "left"} for split in splits(member))
    for node in np.flatnonzero(~member.grown.tree.is_leaf)[:20].tolist():
        candidate = SplitRanking(member.grown, node).candidate(member.grown.tree.feature[node])
        assert candidate.split(candidate.best_option).conditions() == member.grown.split(node).conditions()


def test_the_working_and_the_exercise_name_no_code():
    model = engine.train(SHIRTS, "id3")
    text = model.explain().text() + model.explain(0).text()
    assert "The best is size ∈ {XS, S}." in text
    assert not [word for word in ("size ≤", "1.5", "3.5", "threshold of") if word in text]
    chart = next(block for block in model.explain().step(1).blocks if isinstance(block, Chart))
    assert (chart.x_categories, chart.highlighted) == (("XS | S", "S | M", "M | L", "L | XL"), 1)
    assert "“size” has the order XS, S, M, L, XL." in str(build_exercises(model)[0].instructions)


@pytest.mark.slow
def test_a_variant_keeps_the_order():
    table, _codes, _labels = noisy_scales()
    exercise = build_exercises(engine.train(table.take(range(14)), "cart"))[0]
    (variant,) = generate_variants(exercise, 1, seed=0)
    assert {feature.categories for feature in variant.model.data.schema.features} == {tuple(SIZES)}


def test_a_cut_is_chosen_by_hand_and_saved(tmp_path):
    overrides = [
        {"path": [], "feature": "size", "values": ["XS"]},
        {"path": ["out"], "feature": "size", "values": ["S", "M"]},
    ]
    model = engine.train(SHIRTS, "id3", settings={"overrides": overrides})
    assert [split["left"] for split in splits(model)] == [["XS"], ["S", "M"], ["S"], ["L"]]
    assert not model.notes()
    engine.save_project(model, tmp_path / "shirts.chalktree")
    (opened,) = engine.load_project(tmp_path / "shirts.chalktree").models
    assert (opened.to_json(), opened.explain().text()) == (model.to_json(), model.explain().text())


@pytest.mark.parametrize("choice", [{"values": ["XS", "M"]}, {"values": SIZES}, {"threshold": 0.5}])
def test_a_choice_that_is_no_cut_of_the_order_is_set_aside(choice):
    model = engine.train(SHIRTS, "id3", settings={"overrides": [{"path": [], "feature": "size", **choice}]})
    assert splits(model)[0]["left"] == ["XS", "S"]
    assert "set aside" in str(model.notes()[0])


def test_a_dragged_cut_stays_among_the_rows_of_its_node():
    choices = engine.train(SHIRTS, "id3").tree.choices_at(2)
    assert choices.nearest_split("size", "XS") == ManualSplit("size", values=("M",))
    assert choices.nearest_split("size", "XL") == ManualSplit("size", values=("M", "L"))


@pytest.mark.parametrize("codes", [[0, 0, 1, 2, 2, 3, 4, np.nan, np.nan], [4, 4, 0, 2, np.nan, 1, 3]])
def test_regions_are_the_trees_own_predictions(codes):
    model = engine.train(noisy_scales()[0], "cart")
    grid = DecisionGrid(0, 1, np.array(codes), np.array(codes), np.zeros(3))
    assert model.predict_grid(grid).ravel().tolist() == model.predict_encoded(grid.cases()).labels.tolist()
