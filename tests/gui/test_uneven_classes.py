import numpy as np
import pytest

import engine
from tests.support.tables import FAULTS, write_csv


@pytest.fixture
def loans(user, tmp_path):
    """Of 400 loans 40 default: 30 of the 100 with a high debt, and 10 of the others."""
    debts = ["high"] * 100 + ["low"] * 300
    answers = ["default"] * 30 + ["paid"] * 70 + ["default"] * 10 + ["paid"] * 290
    years = np.random.default_rng(0).permutation(400) // 40 + 2015
    rows = zip(debts, years.tolist(), answers, strict=True)
    user.open(write_csv(tmp_path / "loans.csv", [["debt", "year", "loan"], *rows]))
    return user


def test_the_first_tree_is_about_the_rarer_class_until_another_is_chosen(loans):
    assert loans.card(2)[-2:] == ["30% default", "3.0 × average"]
    assert "On the training rows: AUC 0.778" in loans.reads()  # (1 + 30/40 − 70/360) ÷ 2
    assert loans.items("Models")[1] == ["Majority guess", "0.500", "90.0%"]
    assert "no better than guessing" not in loans.reads()
    loans.pick("Look for", "paid")
    assert "70% paid" in loans.card(2)


@pytest.mark.slow
def test_boosting_follows_the_class_of_interest_and_is_saved_with_it(loans, tmp_path):
    loans.choose("Gradient boosting", under="Add model")
    assert "log-odds of “default”" in loans.window.session.selection.model.explain().text()
    loans.pick("Look for", "paid")
    loans.choose("Save")
    loans.name_file(tmp_path / "loans.chalktree")
    model = engine.load_project(tmp_path / "loans.chalktree").models[1]
    assert "log-odds of “paid”" in model.explain().text()
    probabilities = model.predict_proba(model.data.table)
    assert probabilities[:, model.classes.index("paid")].mean() == pytest.approx(0.9, abs=0.02)


def test_calibration_shows_its_working(loans):
    loans.show_tab("Scores")
    loans.show_tab("Calibration")
    loans.click("Show the working")
    assert "sorted by their probability of “default”" in loans.reads()


def test_a_leaking_column_is_left_out_with_a_click(user):
    user.open(FAULTS / "leak-in-40-rows.csv")
    leak = user.nodes()[0]
    assert f"“{leak}” alone nearly gives the answer away" in user.reads()
    user.click("Leave it out")
    assert leak not in user.nodes()
    assert "gives the answer away" not in user.reads()
