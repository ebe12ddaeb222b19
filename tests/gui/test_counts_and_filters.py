"""The window, on a table with counts, a filter or computed columns."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit, QSlider

import engine
from engine.preparation.bands import Bands
from engine.preparation.editing import add_step
from engine.preparation.formula_steps import FormulaColumn, RowFilter
from gui.panels.data.histogram import histogram_counts
from tests.support.counted_tables import SECRET, counts_only, table_pair
from tests.support.tables import table_of


def open_table(user, table, folder):
    engine.save_project(engine.train(table, "cart", settings={"max_depth": 1}), folder / "table.chalktree")
    user.open(folder / "table.chalktree")
    user.pick("Test on", "Training rows")


def open_plot(user, table, folder, across, up):
    open_table(user, table, folder)
    user.show_tab("Plot")
    user.pick("Across", across)
    user.pick("Up", up)


def test_the_plot_leaves_out_the_rows_that_do_not_count(user, tmp_path):
    open_plot(user, table_pair(tmp_path, True, True)[0], tmp_path, "a", "colour")
    scene = user.plot.scene
    assert sorted(scene.cloud.rows.tolist()) == [row for row in range(30) if row % 4 and row % 7]
    assert SECRET not in [*scene.axes[1].categories, *(entry.name for entry in scene.legend.entries)]
    assert "The filter leaves out 8 rows, which are not drawn." in user.reads()
    assert "3 rows have a count of 0 and are not drawn." in user.reads()
    assert "blank on an axis" not in user.reads()


def test_a_painted_row_counts_once_and_a_bad_count_stops_no_drawing(user, tmp_path):
    open_plot(user, table_pair(tmp_path, True, False)[0], tmp_path, "a", "b")
    user.click("Paint points")
    user.plot.click(4, 4)
    assert user.cells("people")[30:] == ["1"]
    user.edit(2, "people", "-1")
    assert user.plot.scene.table.column("people").values[1] == -1


def test_a_cell_of_the_confusion_matrix_selects_its_counted_rows(user, tmp_path):
    open_table(user, counts_only(), tmp_path)
    user.show_tab("Scores")
    user.show_tab("Confusion")
    assert user.table("Confusion")["A"] == {"A": "19", "B": "6", "Total": "25"}
    user.click_figure("Confusion", "A", "B")
    assert {place.row() + 1 for place in user.data.selectedIndexes()} == {3, 4}


def test_a_node_highlights_its_counted_rows(user, tmp_path):
    open_plot(user, counts_only(), tmp_path, "split 1", "split 2")
    user.show_tab("Tree")
    user.click_node(2)
    assert "S is the 24 rows here: 1 (×14), 2 (×5), 5 (×4), 6." in user.reads()


@pytest.mark.slow
@pytest.mark.parametrize("tool", ["Move", "Paint points"])
@pytest.mark.parametrize("step", [FormulaColumn("new", "[a]*2"), Bands("a", "new", (4.0,), ("low", "high"))])
def test_a_computed_column_cannot_be_dragged_or_painted(user, tmp_path, tool, step):
    open_plot(user, add_step(table_pair(tmp_path, False, False)[0], step), tmp_path, "new", "b")
    before = user.plot.scene.table
    user.click(tool)
    user.drag(user.plot.canvas, user.plot.point_of(3), user.plot.at(1, 5))
    assert "“new” is computed from other columns" in user.reads()
    assert user.plot.scene.table is before


def test_a_painted_row_gets_its_computed_columns(user, tmp_path):
    table = add_step(table_pair(tmp_path, False, False)[0], FormulaColumn("new", "ROUND([a]+[b],0)"))
    open_plot(user, table, tmp_path, "a", "b")
    user.click("Paint points")
    user.plot.click(4, 4)
    assert user.cells("new")[len(table) :] == ["8"]


def test_a_histogram_counts_every_copy():
    table = counts_only()
    assert histogram_counts(table.column("split 1"), table).tolist() == [[0, 19, 5], [0, 6, 15]]


def uneven_table():
    """Written out, the sizes are 1, 1, 1, 1, 1, 2, 3: those of 50 and more are filtered out or count 0."""
    table = table_of(
        a=[1, 2, 3, 4, 5, 6],
        b=[6, 4, 5, 1, 3, 2],
        size=[1, 2, 3, 50, 90, 99],
        people=[5, 1, 1, 0, 9, 9],
        kind=list("pqqppq"),
    )
    return add_step(table.with_role("people", "count"), RowFilter("[size]<80"))


def test_the_typical_case_is_that_of_the_rows_that_count(user, tmp_path):
    open_table(user, uneven_table(), tmp_path)
    user.show_tab("Predict")
    assert user.find(QLineEdit, "a").text() == "1"


def test_a_slider_spans_the_rows_that_count(user, tmp_path):
    open_plot(user, uneven_table(), tmp_path, "a", "b")
    user.click("Sliders")
    assert user.plot.scene.held["size"] == 1
    QTest.keyClick(user.find(QSlider, "size"), Qt.Key.Key_End)
    user.wait()
    assert user.plot.scene.held["size"] == 3
