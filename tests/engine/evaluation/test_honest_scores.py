"""No way to test lets the tested rows help the model."""

import calendar
import json

import numpy as np
import pytest

import engine
from tests.support.tables import FAULTS, example, shared, table_of


def said(evaluation):
    return " ".join(map(str, [*evaluation.warnings, *evaluation.notes]))


def noise(row_count=120, seed=0):
    random = np.random.default_rng(seed)
    inputs = {name: random.normal(size=row_count).round(3).tolist() for name in "pqrs"}
    return table_of(**inputs, y=random.permutation(["a", "b"] * (row_count // 2)).tolist())


@pytest.fixture(scope="module")
def repeated():
    """Random classes, and each row three times."""
    return engine.read_table(FAULTS / "repeated-rows.csv")


@pytest.mark.parametrize("test", ["cv:10", "blocks:5", "holdout:0.5", "bootstrap:5"])
def test_copies_of_a_row_do_not_lift_the_score(repeated, test):
    evaluation = engine.evaluate(engine.train(repeated, "cart"), test)
    assert evaluation.accuracy < 0.65
    assert "Copies are tested together" in said(evaluation)


def test_copies_do_not_lift_the_out_of_bag_score(repeated):
    forest = engine.train(repeated, "random-forest", settings={"trees": 40})
    assert forest.to_json()["out_of_bag_error"] > 0.35


def test_copies_do_not_keep_boosting_from_stopping(repeated):
    model = engine.train(repeated, "gradient-boosting", settings={"early_stopping": "on"})
    assert engine.evaluate(model, "training").accuracy < 0.9


def test_a_few_categories_repeat_themselves_naturally():
    assert "Copies" not in said(engine.evaluate(engine.train(example("votes"), "id3"), "cv:3"))
    random = np.random.default_rng(0)
    inputs = {name: random.choice(list("abc"), 300).tolist() for name in "pqr"}
    evaluation = engine.evaluate(engine.train(table_of(**inputs, y=inputs["p"]), "id3"), "cv:3")
    assert "Copies" not in said(evaluation)


def test_a_named_group_stays_in_one_fold():
    random = np.random.default_rng(0)
    ward = np.arange(200) // 10
    size = random.normal(size=20)[ward] + random.normal(0, 0.001, 200)
    answers = random.permutation(["a", "b"] * 10)[ward]
    table = table_of(ward=[f"ward {n}" for n in ward], size=size.tolist(), y=answers.tolist())

    def accuracy(role):
        return engine.evaluate(engine.train(table.with_role("ward", role), "cart"), "cv:5").accuracy

    assert accuracy("ignored") > 0.9
    assert accuracy("group") < 0.7


def test_a_test_by_time_takes_the_latest_rows_and_sees_a_rule_that_has_changed():
    random = np.random.default_rng(0)
    day = random.permutation(200)
    x = random.normal(size=200)
    answers = np.where((x > 0) == (day < 140), "a", "b")
    table = table_of(day=day.tolist(), x=x.tolist(), y=answers.tolist()).with_role("day", "ignored")
    evaluation = engine.evaluate(engine.train(table, "cart"), "time:day")
    assert sorted(day[evaluation.rows]) == list(range(140, 200))
    assert evaluation.accuracy < 0.05


def test_a_test_by_time_refuses_a_column_without_an_order():
    with pytest.raises(engine.DataError, match="“outlook” does not say which rows are later"):
        engine.evaluate(engine.train(example("weather"), "id3"), "time:outlook")


@pytest.mark.slow
def test_tuning_gains_nothing_on_noise(chalktree, tmp_path):
    scores = []
    for seed in range(6):
        noise(60, seed).to_frame().to_csv(tmp_path / "noise.csv", index=False)
        arguments = ["--method", "knn", "--tune", "k", "--test", "cv:5", "--json"]
        printed = json.loads(chalktree("train", tmp_path / "noise.csv", *arguments)[1])
        assert "chooses it again without the tested rows" in " ".join(printed["notes"])
        scores.append(printed["evaluation"]["accuracy"])
    # Chance gives 50% with a standard error of 2.6 points.
    assert np.mean(scores) < 0.55


def test_a_column_that_gives_the_answer_away_is_named_in_print(chalktree):
    _code, printed, errors = chalktree("train", FAULTS / "leak-in-40-rows.csv")
    assert "alone nearly gives the answer away" in printed + errors


def test_the_leak_in_a_real_table_is_found():
    model = engine.train(engine.read_table(shared("real-tables/credit-card.csv")), "majority", target="card")
    assert "“share”" in said(engine.evaluate(model, "cv:2"))


@pytest.mark.slow
@pytest.mark.parametrize("method", ["cart", "naive-bayes", "logistic", "knn", "gradient-boosting"])
def test_shuffled_targets_score_as_guesses_do(method):
    scores = [engine.evaluate(engine.train(noise(200, seed), method), "cv:5").accuracy for seed in range(5)]
    # Chance gives 50% with a standard error of 1.6 points.
    assert np.mean(scores) < 0.54


@pytest.mark.parametrize("form", ["2023-{number:02}", "{name} 2023", "{number}/2023", "2023年{number}月"])
@pytest.mark.parametrize("kind", ["category", "date"])
def test_months_can_order_a_test_by_time(form, kind):
    months = np.arange(200) * 7 % 10 + 1
    texts = [form.format(number=month, name=calendar.month_abbr[month]) for month in months]
    table = table_of(month=texts, x=list(range(200)), y=list("aabb" * 50)).with_kind("month", kind)
    evaluation = engine.evaluate(engine.train(table, "lda"), "time:month")
    assert set(months[evaluation.rows]) == {8, 9, 10}


def test_a_time_column_with_no_readable_cell_is_named_as_the_cause():
    table = table_of(when=["early", "late"] * 30, x=list(range(60)), y=list("aabb" * 15))
    model = engine.train(table.with_kind("when", "date").with_role("when", "ignored"), "lda")
    with pytest.raises(engine.DataError, match="No cell of “when” can be read as a date"):
        engine.evaluate(model, "time:when")


def test_tested_rows_of_one_class_get_no_verdict():
    table = table_of(day=list(range(100)), y=["yes", "no"] * 30 + ["no"] * 40)
    (warning,) = engine.evaluate(engine.train(table, "lda"), "time:day").warnings
    assert "Every tested row is “no”" in str(warning)


def test_a_single_leaf_is_not_called_overfitted():
    table = table_of(x=[row % 7 for row in range(600)], y=(["yes"] + ["no"] * 199) * 3)
    model = engine.train(table, "cart", settings={"max_depth": 0})
    verdict = said(engine.evaluate(model, "cv:10"))
    assert "no better than guessing" in verdict
    assert "overfitted" not in verdict
