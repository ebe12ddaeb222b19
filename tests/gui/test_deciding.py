"""From a file to a call list: the Decide panel, reasons, drivers and sorting."""

import pandas as pd
import pytest
from PySide6.QtWidgets import QAbstractButton, QSlider, QTabBar

import engine
from gui.widgets.text_table import TextTable
from tests.support.customers import write_customers
from tests.support.spreadsheet import rows
from tests.support.tables import shared, write_csv


@pytest.fixture
def loans(user, tmp_path):
    """Of 400 loans 40 default: 30 of the 100 with a high debt, and 10 of the others."""
    debts = ["high"] * 100 + ["low"] * 300
    answers = ["default"] * 30 + ["paid"] * 70 + ["default"] * 10 + ["paid"] * 290
    table = zip(debts, ["north", "south"] * 200, answers, strict=True)
    user.open(write_csv(tmp_path / "loans.csv", [["debt", "branch", "loan"], *table]))
    return user


def outcome(user):
    headings, figures = user.find(TextTable, "What it gains").rows
    return dict(zip(headings, figures, strict=True))


def tabs(user):
    bars = [bar for bar in user.window.findChildren(QTabBar) if bar.isVisible()]
    return [bar.tabText(index) for bar in bars for index in range(bar.count())]


def give_costs(user, missed):
    user.show_tab("Decide")
    user.fill_in("A miss costs", missed)
    user.press("Return")


@pytest.mark.parametrize("source", ["made up", pytest.param("mlc-churn", marks=pytest.mark.slow)])
def test_the_whole_job_in_five_actions(user, tmp_path, source):
    path = (
        write_customers(tmp_path / "customers.csv", 1200)
        if source == "made up"
        else shared("real-tables/mlc-churn.csv")
    )
    user.open(path)
    user.show_tab("Decide")
    user.fill_in("A miss costs", 10)
    user.fill_in("Capacity", 200)
    user.click("List whom to flag, and why")
    headings, *listed = user.find(TextTable, "Predictions").rows
    user.click("Save as a new file…")
    user.name_file(tmp_path / "calls.xlsx")

    assert [line[1] for line in listed] == ["yes"] * 200
    saved = pd.read_excel(tmp_path / "calls.xlsx", engine="openpyxl").sort_values("Rank")
    assert (saved.index[:200] + 1).astype(str).tolist() == [line[0] for line in listed]
    assert (saved["Top 200"] == "Yes").sum() == 200
    assert saved["Reason 1"].iloc[0] == listed[0][headings.index("Reason 1")] != ""

    user.click_figure("Predictions", listed[0][0], "Rank")
    working = user.reads(user.window.workspace.working)
    assert "Why “yes”" in working
    assert "the rank 1 in its list, which is within the capacity of 200" in working
    assert f"It is raised most by {listed[0][headings.index('Reason 1')]}" in working
    assert f"Total\n{listed[0][headings.index('P(yes)')]}" in working

    user.show_tab("Scores")
    user.show_tab("Confusion")
    confusion = user.table("Confusion")
    missed, false_alarms = int(confusion["yes"]["no"]), int(confusion["no"]["yes"])
    assert confusion["Total"]["yes"] == "200"
    user.show_tab("Decide")
    assert outcome(user)["Cost"] == f"{10 * missed + false_alarms:,}"
    user.click_figure("What it gains", "200", "Cost")
    assert f"10·{missed} + 1·{false_alarms}" in user.reads().replace(" · ", "·")

    user.click("Export report")
    user.answer("Choose a file…")
    user.name_file(tmp_path / "report.xlsx")
    figures = {line[0]: line[1] for line in rows(tmp_path / "report.xlsx", "Decision") if len(line) > 1}
    assert figures["Cost with the model"] == 10 * missed + false_alarms
    assert f"{round(figures['Expected gain']):,}" == outcome(user)["Expected gain"]


def test_everything_follows_the_decision_until_it_is_undone(loans, tmp_path):
    def answer_for_a_high_debt():
        loans.show_tab("Predict")
        loans.fill_in("debt", "high")
        return loans.table("Answers")["CART"]["Answer"]

    def region_of_a_high_debt():
        loans.show_tab("Plot")
        return loans.plot.class_behind(0.42, 0.42)  # in the corner of the first cell, clear of its points

    assert answer_for_a_high_debt() == "paid"
    assert region_of_a_high_debt() == "paid"
    give_costs(loans, 10)
    assert list(outcome(loans).values()) == ["100", "30", "3.000", "170", "360", "190"]
    assert answer_for_a_high_debt() == "default"
    assert region_of_a_high_debt() == "default"
    assert (loans.plot.scene.panes[0].predictions == 0).sum() == 100  # by which wrong rows are marked
    loans.choose("Save")
    loans.name_file(tmp_path / "loans.chalktree")
    assert engine.load_project(tmp_path / "loans.chalktree").models[0].predict(
        pd.DataFrame({"debt": ["high"]})
    ) == ["default"]
    loans.click("Undo")
    assert answer_for_a_high_debt() == "paid"


def test_dragging_on_the_chart_sets_the_cutoff_in_one_step(loans):
    give_costs(loans, 10)
    canvas = loans.window.workspace.decide.chart_view.canvas
    loans.drag(
        canvas.viewport(),
        canvas.position_of(100, 20),
        canvas.position_of(250, 20),
        canvas.position_of(400, 20),
    )
    assert (outcome(loans)["Flagged"], outcome(loans)["Cost"]) == ("400", "360")
    loans.click("Undo")
    assert outcome(loans)["Flagged"] == "100"


def test_the_roc_slider_sets_the_cutoff(loans):
    loans.show_tab("Scores")
    loans.show_tab("ROC")
    loans.find(QSlider, "Cut-off").setFocus()
    for _ in range(3):
        loans.press("PageDown")
    loans.show_tab("Confusion")
    assert loans.table("Confusion")["default"]["default"] == "30"


def test_a_wrong_entry_is_explained_and_changes_nothing(loans):
    give_costs(loans, "lots")
    assert "“lots” is not a number." in loans.reads()
    assert "Cost" not in outcome(loans)


def test_a_test_on_the_training_rows_shows_no_gain_but_the_cure(loans):
    loans.pick("Test on", "Training rows")
    give_costs(loans, 10)
    assert "cannot say what it would gain" in loans.reads()
    loans.click("Test by cross-validation")
    assert outcome(loans)["Expected gain"] == "190"


def test_many_classes_take_a_matrix_of_costs(iris):
    _setosa, versicolor, virginica = iris.window.session.document.table.target.categories
    iris.show_tab("Decide")
    iris.click("A cost for each error…")
    iris.fill_in(f"“{virginica}” taken for “{versicolor}”", 30)
    iris.answer("Apply")
    cost = int(outcome(iris)["Cost"])
    iris.show_tab("Plot")
    iris.show_tab("Scores")
    iris.show_tab("Confusion")
    matrix = iris.table("Confusion")
    errors = 150 - sum(int(matrix[name][name]) for name in list(matrix)[:3])
    assert cost == errors + 29 * int(matrix[virginica][versicolor])


def test_homework_has_no_decide_tab(weather):
    assert "Predict" in tabs(weather)
    assert "Decide" not in tabs(weather)


def test_the_drivers_of_any_model_and_which_way_they_push(user, tmp_path):
    user.open(write_customers(tmp_path / "customers.csv"))
    user.choose("Logistic regression", under="Add model")
    user.show_tab("Importance")
    assert [line[0] for line in user.items("Importance")[:2]] == ["calls", "plan"]
    assert "The chance of “yes” rises with it" in user.reads()
    user.click_item("Importance", "plan")
    assert user.window.workspace.importance.chart_view.chart.x_categories == ("plus", "basic")
    assert "The odds ratio of “yes” for " in user.reads()


def test_every_heading_of_the_predictions_sorts_both_ways_by_keyboard(user, tmp_path):
    frame = pd.read_csv(write_customers(tmp_path / "customers.csv", 150))
    user.open(tmp_path / "customers.csv")
    user.show_tab("Predict")
    user.show_tab("Many rows")
    user.click("Use this table")
    table = user.find(TextTable, "Predictions")
    table.setFocus()
    user.press("Down")
    orders = {}
    for column, heading in enumerate(table.rows[0]):
        for direction in ("first", "reversed"):
            user.press("Space")
            orders[heading, direction] = [line[column] for line in table.rows[1:]]
        user.press("Right")
    assert orders["Row", "reversed"] == [str(row) for row in range(150, 0, -1)]
    assert orders["Rank", "first"] == [str(rank) for rank in range(1, 151)]
    assert orders["age", "first"] == frame["age"].sort_values(ascending=False).astype(str).tolist()
    assert orders["town", "first"] == sorted(frame["town"], key=lambda town: int(town[5:]))
    assert orders["plan", "reversed"] == sorted(frame["plan"], reverse=True)
    assert orders["Reason 1", "first"][0] != orders["Reason 1", "reversed"][0]


@pytest.mark.slow
def test_compare_shows_every_method_at_once_on_a_small_screen(user, tmp_path):
    user.window.resize(1366, 768)
    user.open(write_customers(tmp_path / "customers.csv", 120))
    user.show_tab("Scores")
    user.click("Train all")
    table = user.find(TextTable, "Compare")
    assert len(table.rows) > 18
    last = table.model().index(len(table.rows) - 2, len(table.rows[0]) - 1)
    assert table.viewport().rect().contains(table.visualRect(last))
    user.click_heading("Compare", "Model")
    names = [line[0] for line in table.rows[1:-1]]
    assert names == sorted(names, key=str.casefold)
    assert "Kappa" not in table.rows[0]
    box = user.find(QAbstractButton, "All scores")
    box.setFocus()
    user.press("Space")
    assert "Kappa" in table.rows[0]


def test_moving_the_cutoff_keeps_the_capacity(loans):
    give_costs(loans, 10)
    loans.fill_in("Capacity", 50)
    loans.press("Return")
    canvas = loans.window.workspace.decide.chart_view.canvas
    loans.drag(canvas.viewport(), canvas.position_of(40, 20), canvas.position_of(300, 20))
    assert outcome(loans)["Flagged"] == "50"
    loans.show_tab("Scores")
    loans.show_tab("ROC")
    loans.find(QSlider, "Cut-off").setFocus()
    loans.press("PageDown")
    loans.show_tab("Decide")
    assert outcome(loans)["Flagged"] == "50"


def test_a_copy_of_a_driver_is_counted_under_it(user, tmp_path):
    frame = pd.read_csv(write_customers(tmp_path / "customers.csv"))
    frame.insert(len(frame.columns) - 1, "charge", 0.25 * frame["calls"])
    frame.to_csv(tmp_path / "customers.csv", index=False)
    user.open(tmp_path / "customers.csv")
    user.choose("Logistic regression", under="Add model")
    user.show_tab("Importance")
    assert [line[0] for line in user.items("Importance")[:2]] == ["calls", "plan"]
    assert "It counts as one column with “charge”." in user.reads()
    assert "play no part" not in user.reads()
