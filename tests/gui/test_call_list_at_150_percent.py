"""The way from a table to a call list and a report, in the 911 × 480 points of 1366 × 768 at 150%."""

import pytest
from PySide6.QtCore import QRect
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QCheckBox,
    QLabel,
    QTabBar,
    QToolButton,
    QTreeWidget,
)

from engine.messages import LANGUAGES, _
from gui.widgets.text_table import TextTable

pytestmark = pytest.mark.slow
SMALL = (911, 480)


def decide(user, missed="10", capacity="50"):
    user.window.resize(*SMALL)
    user.choose(_("Who will leave?"))
    user.choose(_("Logistic regression"), under=_("Add model"))
    user.show_tab(_("Decide"))
    for name, text in ((_("A miss costs"), missed), (_("Capacity"), capacity)):
        user.fill_in(name, text)
        user.press("Return")


def is_in_view(widget):
    return widget.visibleRegion().boundingRect() == widget.rect()


def is_cell_in_view(table, row, column):
    return table.viewport().rect().contains(table.visualRect(table.model().index(row, column)))


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_chart_and_the_list_have_room(user, language):
    user.switch_to(language)
    decide(user)
    canvas = user.window.workspace.decide.chart_view.canvas
    assert canvas.height() >= 100
    assert is_in_view(canvas.viewport())
    user.click(_("List whom to flag, and why"))
    assert is_cell_in_view(user.find(TextTable, _("Predictions")), 4, 0)
    assert user.window.size().toTuple() == SMALL


def test_the_chart_of_a_driver_has_room(user):
    decide(user)
    user.show_tab("Importance")
    assert user.window.workspace.importance.chart_view.canvas.height() >= 100
    hint = user.find(QLabel, "Hold the pointer here for what this shows.")
    assert "when the column is shuffled" in hint.toolTip()


def test_a_lower_window_scrolls_the_chart_and_keeps_the_button(user):
    decide(user)
    user.window.resize(911, 380)
    user.wait()
    assert user.window.height() == 380
    assert user.window.workspace.decide.chart_view.canvas.height() >= 90
    assert is_in_view(user.find(QAbstractButton, "List whom to flag, and why"))


def test_a_large_gain_is_shown_to_its_last_digit(user):
    decide(user, missed="5000")
    figures = user.find(TextTable, "What it gains")
    # The calls catch 35 of 98. At random they would catch 4.9, so 30.1 misses and false alarms are saved.
    assert figures.rows[1][-1] == "150,530"
    assert is_cell_in_view(figures, 0, len(figures.rows[0]) - 1)


def test_a_shortened_text_has_the_rest_in_its_tooltip_and_in_a_higher_window(user):
    decide(user)
    panel = user.window.workspace.decide
    (summary,) = (label for label in panel.findChildren(QLabel) if label.text().startswith("Flagging 50"))
    assert "The errors cost" not in summary.text()
    assert "The errors cost 645." in summary.toolTip()  # 63 misses at 10, and 15 false alarms
    user.window.resize(1366, 768)
    user.wait()
    assert "The errors cost 645." in summary.text()


def test_a_shortened_text_still_says_why_the_test_flags_fewer_than_the_capacity(user, tmp_path):
    path = tmp_path / "customers.csv"
    rows = (f"{row % 17},{'' if row >= 100 else 'yes' if row % 17 > 11 else 'no'}\n" for row in range(300))
    path.write_text("calls,left\n" + "".join(rows))
    user.window.resize(*SMALL)
    user.open(path)
    user.show_tab("Decide")
    user.fill_in("Capacity", "40")
    user.press("Return")
    assert "The capacity of 40 is for 200 rows, so it is scaled to 20 for the test." in user.reads()


def test_a_warning_on_the_predictions_is_not_shortened_away(user, tmp_path):
    path = tmp_path / "new.csv"
    path.write_text("contract,months,complaints,bill,region\nweekly,30,1,59,south\n")
    decide(user)
    user.click("List whom to flag, and why")
    user.click("Choose a file…")
    user.name_file(path)
    assert "“contract” has a new category" in user.reads(user.window.workspace.predict)


def test_the_accuracy_gives_way_to_the_names_of_the_models(user):
    decide(user)
    models = user.find(QTreeWidget, "Models")
    assert models.columnWidth(0) > models.fontMetrics().horizontalAdvance("regression") + 8
    user.window.resize(1700, 900)
    user.choose("Reset layout")
    assert models.headerItem().text(2) == "Accuracy"
    assert not models.isColumnHidden(2)


def test_the_tabs_of_scores_keep_their_names_and_an_arrow_leads_to_the_last(user):
    decide(user)
    user.show_tab("Scores")
    tabs = user.find(QTabBar, "Kinds of score")
    for index in range(tabs.count()):
        assert tabs.tabRect(index).width() > tabs.fontMetrics().horizontalAdvance(tabs.tabText(index))
    arrow = max(tabs.findChildren(QToolButton), key=QToolButton.x)
    for _click in range(tabs.count()):
        user.click_at(arrow, arrow.rect().center())
    assert tabs.rect().contains(tabs.tabRect(tabs.count() - 1))


def test_one_case_shows_its_probabilities(user):
    decide(user)
    user.show_tab("Predict")
    answers = user.find(TextTable, "Answers")
    assert is_cell_in_view(answers, 1, len(answers.rows[0]) - 1)
    assert is_in_view(user.find(QLabel, "bill"))  # the fourth field


@pytest.mark.parametrize("command", ["Export report…", "Import options…", "Type an exercise…"])
def test_a_dialog_fits_the_screen_and_has_the_width_that_it_needs(user, command):
    decide(user)
    user.choose("Gradient boosting", under="Add model")  # its report has the most sheets
    user.choose(command)
    dialog = QApplication.activeModalWidget()
    assert QRect(0, 0, *SMALL).contains(dialog.rect())
    assert dialog.width() >= min(dialog.minimumSizeHint().width(), SMALL[0])
    assert is_in_view(user.find(QAbstractButton, "Cancel"))
    for box in dialog.findChildren(QCheckBox):
        assert box.isHidden() or box.width() >= box.sizeHint().width()
    dialog.close()


def test_the_costs_of_three_classes_do_not_widen_the_window(iris):
    iris.window.resize(*SMALL)
    iris.pick("Look for", "virginica")
    iris.show_tab("Decide")
    assert is_in_view(iris.find(QAbstractButton, "A cost for each error…"))
    assert iris.window.size().toTuple() == SMALL
