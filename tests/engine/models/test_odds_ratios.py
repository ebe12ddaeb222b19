"""Odds ratios and their intervals, against Woolf's formula and a numerical Hessian."""

import json
import math

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import engine
from engine.models.linear import covariance
from engine.models.odds_ratios import odds_ratios
from engine.working.step import StepTable
from tests.support.tables import example, table_of


def table_of_counts(counts):
    """`counts` has the number of rows for each pair of a plan and a class."""
    plans, classes = zip(*(pair for pair, count in counts.items() for _ in range(count)), strict=True)
    return table_of(plan=list(plans), y=list(classes))


def woolf(a, b, c, d):
    ratio = a * d / (b * c)
    factor = math.exp(1.96 * math.sqrt(1 / a + 1 / b + 1 / c + 1 / d))
    return pytest.approx([ratio, ratio / factor, ratio * factor], rel=1e-4)


def figures(row):
    return [row.ratio, row.low, row.high]


def fit(table, **settings):
    return engine.train(table, "logistic", settings=settings)


TWO_BY_TWO = {("yes", "stay"): 10, ("yes", "go"): 20, ("no", "stay"): 80, ("no", "go"): 15}
THREE_CLASSES = {**TWO_BY_TWO, ("yes", "pause"): 7, ("no", "pause"): 9}


# A penalty keeps a weight for every level, while without one the first level has none.
@pytest.mark.parametrize("l2", [0, 1e-6])
def test_a_two_by_two_table_has_woolfs_interval(l2):
    (row,) = odds_ratios(fit(table_of_counts(TWO_BY_TWO), l2=l2))
    assert (row.class_name, row.column, row.level, row.reference) == ("go", "plan", "yes", "no")
    assert figures(row) == woolf(20, 10, 15, 80)


@pytest.mark.parametrize(
    ("counts", "settings", "cells"),
    [
        (TWO_BY_TWO, {}, (20, 10, 15, 80)),
        (THREE_CLASSES, {}, (20, 10, 15, 80)),
        (THREE_CLASSES, {"multiclass": "one_vs_rest"}, (20, 17, 15, 89)),
    ],
)
def test_four_rows_for_each_customer_give_the_interval_of_one(counts, settings, cells, monkeypatch):
    monkeypatch.setattr(covariance, "_CELLS_AT_A_TIME", 100)  # so that some groups span two batches
    customers = [pair for pair, count in counts.items() for _ in range(count)]
    plans, classes = zip(*customers * 4, strict=True)
    names = [f"c{index}" for index in range(len(customers))] * 4
    table = table_of(customer=names, plan=list(plans), y=list(classes)).with_role("customer", "group")
    model = fit(table.with_positive_class("go"), l2=0, **settings)
    (row,) = odds_ratios(model)
    error = math.sqrt(sum(1 / cell for cell in cells) * len(customers) / (len(customers) - 1))
    assert math.log(row.high / row.ratio) == pytest.approx(1.96 * error, rel=1e-4)
    assert "rows of one group" in model.odds_ratio_notes()[0].text()


def test_rows_that_a_count_stands_for_are_independent():
    ages = [age for age in range(20, 50) for _ in range(2)]
    columns = {"age": ages, "y": ["stay", "go"] * 30}
    counts = [5 + (age * 7 + index % 2 * age) % 11 for index, age in enumerate(ages)]
    model = fit(table_of(n=counts, **columns).with_role("n", "count"), l2=0)
    assert "independent" in model.odds_ratio_notes()[0].text()


def test_the_working_and_the_json_give_the_same_ratio():
    model = fit(table_of_counts(TWO_BY_TWO), l2=0)
    assert model.to_json()["odds_ratios"][0]["ratio"] == pytest.approx(32 / 3)
    *_steps, last = model.explain()
    (table,) = [block for block in last.blocks if isinstance(block, StepTable)]
    assert table.row_texts(0, 1) == ["plan: yes against no", "10.7", "4.2", "27.3"]


@pytest.mark.parametrize("l2", [0, 1e-6])
def test_softmax_sets_each_class_against_the_commonest(l2):
    go, pause = odds_ratios(fit(table_of_counts(THREE_CLASSES), l2=l2))
    assert [(row.class_name, row.other_class) for row in (go, pause)] == [("go", "stay"), ("pause", "stay")]
    assert figures(go) == woolf(20, 10, 15, 80)
    assert figures(pause) == woolf(7, 10, 9, 80)


def test_the_class_of_interest_can_be_set_against_the_rest():
    table = table_of_counts(THREE_CLASSES).with_positive_class("pause")
    (row,) = odds_ratios(fit(table, l2=0, multiclass="one_vs_rest"))
    assert (row.class_name, row.other_class) == ("pause", None)
    assert figures(row) == woolf(7, 30, 9, 95)


@pytest.mark.parametrize("scaling", ["standard", "range", "none"])
def test_a_number_has_a_ratio_per_round_unit_whatever_its_scaling(scaling):
    counts = {(1e9 + 500 * (plan == "yes"), name): count for (plan, name), count in TWO_BY_TWO.items()}
    (row,) = odds_ratios(fit(table_of_counts(counts), l2=0, scaling=scaling))
    assert (row.unit, str(row.change)) == (100, "100 more")
    assert [value**5 for value in figures(row)] == woolf(20, 10, 15, 80)


def test_under_a_penalty_the_interval_follows_the_curvature_of_the_penalised_loss():
    random = np.random.default_rng(0)
    x = random.normal(0, 2, (60, 2))
    y = x @ [1, -0.5] + random.logistic(size=60) > 0
    oracle = LogisticRegression(C=1 / 5, tol=1e-10).fit(x, y)
    best = np.append(oracle.coef_, oracle.intercept_)

    def loss(weights):
        logits = x @ weights[:2] + weights[2]
        return np.sum(np.logaddexp(0, logits) - y * logits) + 5 / 2 * weights[:2] @ weights[:2]

    def curvature(a, b):
        return (loss(best + a + b) - loss(best + a - b) - loss(best - a + b) + loss(best - a - b)) / 4e-6

    steps = 1e-3 * np.eye(3)
    error = math.sqrt(np.linalg.inv([[curvature(a, b) for a in steps] for b in steps])[0, 0])
    table = table_of(a=x[:, 0], b=x[:, 1], y=np.where(y, "p", "q").tolist()).with_positive_class("p")
    model = fit(table, l2=5, scaling="none")
    expected = np.exp(best[0] + 1.96 * error * np.array([0, -1, 1]))
    assert figures(odds_ratios(model)[0]) == pytest.approx(expected, rel=1e-4)
    assert "approximate Bayesian intervals" in model.explain().text()


def test_only_a_level_that_separates_the_classes_loses_its_interval():
    model = fit(table_of_counts({**TWO_BY_TWO, ("trial", "stay"): 6}), l2=0)
    yes, trial = odds_ratios(model)
    assert figures(yes) == woolf(20, 10, 15, 80)
    assert (trial.level, trial.low, trial.high) == ("trial", None, None)
    assert "is not fixed by the rows" in model.explain().text()
    json.dumps(model.to_json(), allow_nan=False)


def test_one_quantity_in_two_units_has_its_whole_ratio_in_each():
    hours = np.repeat([1.0, 1, 0, 0], [20, 10, 15, 80])
    y = np.repeat(["leave", "stay", "leave", "stay"], [20, 10, 15, 80]).tolist()
    model = fit(table_of(hours=hours, minutes=60 * hours, y=y), l2=0)
    per_hour, per_ten_minutes = odds_ratios(model)
    assert figures(per_hour) == woolf(20, 10, 15, 80)
    assert [value**6 for value in figures(per_ten_minutes)] == woolf(20, 10, 15, 80)
    working = model.explain().text()
    assert "they rise together in each of their ratios: “hours”, “minutes”." in working
    assert "exp(2.367) ≈ 10.667" in working


def test_columns_that_only_nearly_repeat_each_other_keep_their_own_ratios():
    rng = np.random.default_rng(0)
    a = rng.normal(size=400) * 2
    b = a + rng.normal(size=400) * 0.2
    y = np.where(a + rng.logistic(size=400) > 2, "leave", "stay")
    model = fit(table_of(a=a, b=b, y=y.tolist()), l2=0)
    peer = LogisticRegression(C=1e12, tol=1e-10).fit(np.column_stack([a, b]), y == "leave")
    assert [row.ratio for row in odds_ratios(model)] == pytest.approx(np.exp(peer.coef_[0]), rel=1e-3)
    assert "only what that column adds to the others: “a”, “b”." in model.explain().text()


def test_an_l1_penalty_gives_no_intervals():
    model = fit(example("iris"), l1=1)
    assert {row.low for row in odds_ratios(model)} == {None}
    assert "do not hold under an L1 penalty" in model.explain().text()


def test_thousands_of_levels_get_ratios_but_no_intervals():
    towns = [f"t{row % 3000}" for row in range(9000)]
    model = fit(table_of(town=towns, y=np.random.default_rng(0).choice(["p", "q"], 9000).tolist()))
    rows = odds_ratios(model)
    assert len(rows) == 2999
    assert {(row.reference, row.low) for row in rows} == {("t0", None)}
    assert "too many weights" in str(model.odds_ratio_notes()[0])
