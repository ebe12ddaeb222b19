"""Limits, conventions and kinds of split, each on a table small enough to work by hand."""

from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.project.project import Project
from tests.support.reference_tree import gini
from tests.support.tables import ROOT, example, hard_case, shared, table_of


def root_of(table, method, **settings):
    return engine.train(table, method, settings=settings).to_json()["nodes"][0]["split"]


def leaves_of(table, method, **settings):
    return engine.train(table, method, settings=settings).to_json()["leaves"]


@pytest.fixture
def quinlans_weather():
    """The weather with humidity as a number, and with the outlook of one day unknown."""
    return table_of(
        outlook=[*["sunny"] * 5, None, *["overcast"] * 3, *["rain"] * 5],
        humidity=[70, 90, 85, 95, 70, 90, 78, 65, 75, 80, 70, 80, 80, 96],
        windy=list("ttffttftfttfff"),
        play=list("ynnnyyyyynnyyy"),
    )


def test_a_gap_costs_gain_and_adds_split_information(quinlans_weather):
    model = engine.train(quinlans_weather, "c45")
    step = model.explain().step(1)
    figures = [block.result.value for block in step.blocks if hasattr(block, "result")]
    assert figures[-3:] == pytest.approx([0.199, 1.809, 0.110], abs=5e-4)


def test_a_row_with_a_gap_is_shared_in_training_and_in_prediction(quinlans_weather):
    by_hand = [{"path": [], "feature": "outlook"}]
    model = engine.train(quinlans_weather, "c45", preset="j48", settings={"overrides": by_hand})
    assert [rule.covered for rule in model.tree.rules()] == pytest.approx(
        [2, 3 + 5 / 13, 3 + 3 / 13, 2 + 5 / 13, 3]
    )
    text = model.explain({"outlook": "sunny", "windy": "f"}).text(2)
    assert "The answer is “n”" in text
    assert "= 0.44" in text  # (2 + 5/13) of the sunny branch's 5 + 5/13 rows play


@given(st.lists(st.tuples(st.sampled_from("pqrstu"), st.sampled_from("abc")), min_size=12, max_size=40))
def test_the_best_subset_is_as_good_as_any(rows):
    rows = [*rows, ("p", "a"), ("q", "b")]
    values, labels = map(list, zip(*rows, strict=True))

    def after(inside):
        sides = [[label for value, label in rows if (value in inside) == side] for side in (True, False)]
        return sum(len(side) * gini(list(map(side.count, "abc"))) for side in sides)

    distinct = sorted(set(values))
    least = min(after(subset) for size in range(1, len(distinct)) for subset in combinations(distinct, size))
    split = root_of(table_of(x=values, y=labels), "cart", categorical_split="subsets")
    assert after(split["left"]) == pytest.approx(least)


@pytest.mark.parametrize("y", [["ab"[i % 3 == 0] for i in range(30)], [float(i % 3 == 0) for i in range(30)]])
def test_many_categories_are_parted_in_order_of_their_answers(y):
    split = root_of(table_of(x=[f"v{i}" for i in range(30)], y=y), "cart", categorical_split="subsets")
    assert split["left"] in ([f"v{i}" for i in range(30) if (i % 3 == 0) == side] for side in (True, False))


@pytest.mark.parametrize(
    ("settings", "leaves"),
    [
        ({}, 5),
        ({"min_gain": 0.24}, 5),  # outlook gains 0.247 at the root
        ({"min_gain": 0.25}, 1),
        ({"min_impurity": 0.93}, 5),  # whose entropy is 0.940
        ({"min_impurity": 0.95}, 1),
        ({"min_gain": 0.18, "log_base": "e"}, 1),  # or 0.171 nats
        ({"min_samples_split": 6}, 3),
        ({"min_samples_leaf": 3}, 3),
        ({"max_leaves": 4}, 4),
    ],
)
def test_limits(settings, leaves):
    assert leaves_of(example("weather"), "id3", **settings) == leaves


@pytest.mark.parametrize(
    ("settings", "threshold", "answers"),
    [
        ({}, 3, "aab"),
        ({"on_threshold": "right"}, 3, "abb"),
        ({"threshold_at": "value"}, 2, "bbb"),
        ({"threshold_at": "value", "on_threshold": "right"}, 4, "aaa"),
    ],
)
def test_where_a_threshold_lies(settings, threshold, answers):
    model = engine.train(table_of(x=[1, 2, 4, 5], y=list("aabb")), "cart", settings=settings)
    assert model.to_json()["nodes"][0]["split"]["threshold"] == threshold
    assert "".join(model.predict(table_of(x=[2.5, 3, 3.5], y=list("aab")))) == answers


@pytest.mark.parametrize(
    ("below", "above", "threshold"),
    [
        (1472.7312345678, 1473.2517879191, 1473),
        (-0.0123456789, -0.0121234567, -0.012235),
        (1.00000011, 1.00000032, 1.0000002),
        (12345678.1234, 12345680.5678, 12345679),
        (123456, 123457, 123456.5),
        (1.6, 1.7, 1.65),
    ],
)
def test_a_rounded_threshold_is_short_and_still_parts_the_values(below, above, threshold):
    table = table_of(x=[below, above], y=list("ab"))
    model = engine.train(table, "cart", settings={"threshold_at": "rounded"})
    assert model.to_json()["nodes"][0]["split"]["threshold"] == threshold
    assert "".join(model.predict(table)) == "ab"


def test_a_number_column_can_be_used_up():
    table = table_of(x=[1, 2, 3, 4, 5, 6], y=list("aabbaa"))
    assert (leaves_of(table, "id3"), leaves_of(table, "id3", reuse_numbers=False)) == (3, 2)


def test_a_split_without_gain_can_open_the_way():
    table = table_of(a=list("ppqq"), b=list("pqpq"), y=list("mnnm"))
    assert (leaves_of(table, "id3"), leaves_of(table, "id3", split_without_gain=False)) == (4, 1)


def test_the_working_names_the_conventions_in_force():
    text = engine.train(example("iris"), "c45", preset="j48").explain().text()
    lines = {" ".join(line.split()) for line in text.splitlines()}
    assert {"Thresholds lie At a data value", "Ties go to The leftmost column", "Slack 0.1"} <= lines


def test_gain_ratio_is_not_taken_in_by_many_values():
    table = hard_case("many-valued-column").with_role("ticket", "input")
    assert (root_of(table, "id3")["feature"], root_of(table, "c45")["feature"]) == ("ticket", "member")
    model = engine.train(table, "c45")
    assert (model.to_json()["leaves"], engine.evaluate(model, "training").accuracy) == (2, 14 / 16)


@pytest.mark.parametrize("method", ["id3", "c45"])
def test_new_categories_are_answered(method):
    answers = engine.train(hard_case("unseen-category-train"), method).predict(
        hard_case("unseen-category-predict")
    )
    assert list(answers[::2]) == ["keep", "drop", "keep"]


@pytest.mark.parametrize("method", ["id3", "cart"])
def test_conflicting_rows_end_in_majority_leaves(method):
    assert engine.evaluate(engine.train(hard_case("conflicting-rows"), method), "training").accuracy == 8 / 11


@pytest.mark.slow
def test_an_analysts_workbook_gives_a_small_tree_that_beats_the_guess():
    project = Project.default_for_table(engine.read_table(ROOT / "tests" / "data" / "churn.xlsx"))
    model = project.fit(project.specs[0])
    evaluation = engine.evaluate(model, "cv:5")
    assert model.to_json()["leaves"] <= 15
    assert model.to_json()["nodes"][0]["split"] == {"feature": "Tenure", "threshold": 11.5}
    assert evaluation.accuracy > evaluation.baseline + 0.02


def test_the_price_of_a_car_is_a_regression():
    model = engine.train(engine.read_table(shared("datasets/automobile.csv")), "cart", target="price")
    assert (len(model.data), model.to_json()["nodes"][0]["split"]["feature"]) == (201, "engine-size")
    assert engine.evaluate(model, "cv:5").r2 > 0.7


def test_a_number_too_large_to_square_is_refused():
    with pytest.raises(engine.DataError, match="too large to be squared"):
        engine.train(table_of(x=[1, 2, 3], y=[1.5, 2, 1e300]), "cart")
