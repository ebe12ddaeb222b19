"""What the working says. The weather figures are Quinlan's (1986), to three decimals."""

import pytest

import engine
from engine.models.mixins import model_notes
from engine.working.chart import Chart
from engine.working.conditions import describe_conditions
from tests.support.tables import example, hard_case, table_of


def working_of(table, method="id3", **settings):
    return engine.train(table, method, settings=settings).explain().text()


def test_the_weather_root_is_written_as_on_the_board():
    text = working_of(example("weather"))
    assert "H(S) = −Σᵢ pᵢ·log₂(pᵢ) = −5/14·log₂(5/14) − 9/14·log₂(9/14) = 0.940" in text
    assert "H(overcast) = −4/4·log₂(4/4) = 0.000" in text
    assert "= 5/14·0.971 + 4/14·0.000 + 5/14·0.971 = 0.694" in text
    assert "Gain(humidity) = H(S) − H(S | humidity) = 0.940 − 0.788 = 0.152" in text
    assert "The largest gain is 0.247, so outlook wins." in text


def test_a_result_that_the_rounded_figures_miss_is_marked():
    assert "0.940 − 0.694 ≈ 0.247" in working_of(example("weather"))


def test_natural_logarithms():
    assert "−5/14·ln(5/14) − 9/14·ln(9/14) = 0.652" in working_of(example("weather"), log_base="e")


@pytest.mark.parametrize(
    ("columns", "rule"),
    [
        ({"n": [1, 1, 2, 2], "c": list("ppqq")}, "a category column comes before a number column"),
        ({"c": list("ppqq"), "d": list("uuvv")}, "the leftmost column comes first"),
    ],
)
def test_a_tie_names_the_rule_that_broke_it(columns, rule):
    text = working_of(table_of(**columns, y=list("aabb")))
    assert f"In a tie, {rule}.\n\nSo c wins." in text


def test_a_tie_between_thresholds_goes_to_the_lowest():
    text = working_of(table_of(x=[1, 2, 3, 4], y=list("abba")), "cart")
    assert "the lowest threshold comes first.\n\nSo x ≤ 1.5 wins." in text


@pytest.mark.parametrize(
    ("name", "settings", "reason"),
    [
        ("perfect-separation", {}, "so there is nothing left to split"),
        ("perfect-separation", {"max_depth": 0}, "the depth limit is 0"),
        ("perfect-separation", {"min_samples_split": 13}, "a node needs at least 13 rows"),
        ("conflicting-rows", {}, "no column can split them"),
    ],
)
def test_a_leaf_says_why_it_stopped(name, settings, reason):
    assert reason in working_of(hard_case(name), **settings)


def test_the_curve_has_the_gain_of_every_threshold():
    step = engine.train(table_of(x=[1, 2, 3, 4], y=list("aabb")), "cart").explain().step(1)
    (curve,) = [block for block in step.blocks if isinstance(block, Chart)]
    assert (curve.series[0].xs.tolist(), curve.highlighted) == ([1.5, 2.5, 3.5], 1)
    assert curve.series[0].ys == pytest.approx([1 / 6, 1 / 2, 1 / 6])


@pytest.mark.parametrize(
    ("name", "shown"), [("close-values-large", "≤ 100000001.5"), ("close-values-small", "≤ 6.5e-09")]
)
def test_a_threshold_as_shown_still_separates_its_neighbours(name, shown):
    assert shown in working_of(hard_case(name), "cart")


def test_id3_gives_gaps_a_branch_and_cart_learns_a_side():
    table = table_of(x=[1, 2, None, 8, 9, None], y=list("aaabba"))
    assert engine.train(table, "id3").to_json()["nodes"][0]["split"]["gaps"] == "(blank)"
    cart = engine.train(table, "cart")
    assert cart.to_json()["nodes"][0]["split"] == {"feature": "x", "threshold": 5, "gaps": "le"}
    assert "Take the branch “≤ 5, or blank”" in cart.explain({"x": ""}).text()


def test_a_gap_that_training_never_saw_takes_carts_larger_branch():
    model = engine.train(table_of(x=[1, 2, 3, 9], y=list("aaab")), "cart")
    assert "take the larger branch, “≤ 6”" in model.explain({}).text()


def test_a_value_without_a_branch_gets_the_nodes_class():
    text = engine.train(example("weather"), "id3").explain({"outlook": "foggy"}).text()
    assert "foggy, which no training row had" in text
    assert "P(yes) = 9/14 = 0.643" in text


def test_rules_keep_only_the_tightest_bounds():
    model = engine.train(table_of(x=[1, 2, 3, 4, 5, 6, 7], y=list("aaabbcd")), "cart")
    assert [describe_conditions(rule.conditions).text() for rule in model.tree.rules()] == [
        "x ≤ 3.5",
        "3.5 < x ≤ 5.5",
        "5.5 < x ≤ 6.5",
        "x > 6.5",
    ]


def test_a_choice_by_hand_that_does_not_fit_is_set_aside_with_a_note():
    model = engine.train(
        example("weather"), "id3", settings={"overrides": [{"path": ["foggy"], "feature": "wind"}]}
    )
    assert "set aside" in str(model_notes(model)[0])
