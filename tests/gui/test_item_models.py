"""Qt's model tester on every item model in gui/, as the user's actions fill and change it."""

import importlib
import pkgutil

import pytest
from PySide6.QtCore import QAbstractItemModel, Qt
from PySide6.QtWidgets import QTableView

import gui
from gui.panels.forest.row_statistics_view import RowStatisticsView
from gui.shell.files.sheet_preview import SheetPreview
from gui.widgets.step_table_view import StepTableView
from gui.widgets.text_table import TextTable
from tests.support.tables import TYPED


def data_table(user, check):
    user.click("Play tennis?")
    check(user.data.model())
    user.edit(15, "outlook", "sunny")  # the spare row, so that rows are inserted
    user.click("Undo")
    user.open(TYPED / "00-plain.csv")
    check(user.data.model())


def working_grid(user, check):
    user.click("Play tennis?")
    user.click("Next step")
    check(next(grid for grid in user.window.findChildren(StepTableView) if grid.isVisible()).model())


def scores_table(user, check):
    user.click("Play tennis?")
    user.show_tab("Scores")
    model = user.find(TextTable, "Compare").model()
    check(model)
    user.click_heading("Compare", "Accuracy")
    check(model)


def rules_table(user, check):
    user.click("Play tennis?")
    user.show_tab("Rules")
    sort_by_each_column(user.window.workspace.rules.findChild(QTableView), check)


def forest_rows(user, check):
    user.click("Play tennis?")
    user.choose("Random forest", under="Add model")
    user.show_tab("Outliers")
    sort_by_each_column(user.find(RowStatisticsView, "Figures for each row"), check)


def sheet_preview(user, check):
    user.open(TYPED / "01-title-above-header.xlsx")
    user.click("Import options…")
    model = user.find(SheetPreview, "Preview").model()
    check(model)
    user.fill_in("Range", "B4:F9")
    check(model)


def sort_by_each_column(view, check):
    check(view.model())
    for column in range(view.model().columnCount()):
        view.sortByColumn(column, Qt.SortOrder.DescendingOrder)


SCENARIOS = {
    "DataTableModel": data_table,
    "_StepTableModel": working_grid,
    "_TextTableModel": scores_table,
    "RulesTableModel": rules_table,
    "_RowStatisticsModel": forest_rows,
    "_SheetPreviewModel": sheet_preview,
}


@pytest.mark.slow
@pytest.mark.parametrize("class_name", SCENARIOS)
def test_the_model_keeps_the_rules_of_qt(class_name, user, qtmodeltester):
    row_counts = []

    def check(model):
        """The tester stays connected, and checks each later change as well."""
        assert type(model).__name__ == class_name
        qtmodeltester.check(model)
        row_counts.append(model.rowCount())

    SCENARIOS[class_name](user, check)
    assert row_counts[-1] > 0


def test_every_model_class_has_a_scenario():
    names = []
    for found in pkgutil.walk_packages(gui.__path__, "gui."):
        for value in vars(importlib.import_module(found.name)).values():
            is_model = isinstance(value, type) and issubclass(value, QAbstractItemModel)
            if is_model and value.__module__ == found.name:
                names.append(value.__name__)
    assert sorted(names) == sorted(SCENARIOS)
