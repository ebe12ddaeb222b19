import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QInputMethodEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QListWidget

from tests.support.user import CTRL, LEFT, PLAIN, SHIFT


def test_an_edit_retrains_and_undo_and_redo_follow(weather):
    weather.edit(1, "play", "yes")
    assert "Rows | 10 | 4 | 14" in weather.reads()
    assert "= 0.863" in weather.reads()
    weather.press("Z", CTRL)
    assert weather.cells("play")[0] == "no"
    assert "= 0.940" in weather.reads()
    weather.click("Redo")
    assert "= 0.863" in weather.reads()


def test_an_ignored_column_leaves_the_tree(weather):
    weather.column_menu("outlook", "Ignored")
    assert weather.nodes()[0] == "humidity"


@pytest.mark.slow
def test_a_number_can_be_taken_as_a_category(iris):
    iris.column_menu("petal_length", "Category")
    assert iris.nodes()[0] == "petal_width"  # no one length sets the 50 setosas apart


EXERCISE = """outlook\twind\tplay
sunny\tweak\tno
sunny\tstrong\tno
overcast\tweak\tyes
rainy\tweak\tyes
rainy\tstrong\tno
"""


def test_an_exercise_is_typed_into_an_empty_table_as_in_excel(user):
    user.click("Type in a table")
    assert "The table is empty." in user.reads()
    user.type(EXERCISE)
    assert user.headings() == ["outlook", "wind", "play"]
    assert user.cells("play") == ["no", "no", "yes", "yes", "no"]
    assert user.nodes() == ["outlook", "no", "yes", "wind", "yes", "no"]
    assert "= 0.971" in user.reads()


def test_typed_numbers_make_a_number_column_and_typed_codes_a_target(user):
    user.click("Type in a table")
    user.type("age\tsick\n20\t0\n30\t0\n50\t1\n")
    user.click("Last step")
    assert "age ≤ 40 | 0 | 2" in user.reads()


@pytest.mark.slow
def test_names_typed_into_the_first_row_can_become_the_header(user):
    user.click("Type in a table")
    user.press("Escape")
    user.type(EXERCISE)
    user.click("Use it as names")
    assert (user.headings(), user.nodes()[0]) == (["outlook", "wind", "play"], "outlook")


def test_a_known_category_is_completed_and_delete_refuses_that(weather):
    weather.edit(1, "outlook", "OV")
    weather.type("r")
    weather.press("Delete")
    weather.type("\n")
    assert weather.cells("outlook")[:2] == ["overcast", "r"]


def test_f2_edits_in_place_escape_gives_up_and_an_arrow_moves_on(weather):
    weather.click_cell(1, "day")
    weather.press("F2")
    weather.press("Left")
    weather.type("0\n")
    weather.type("oops")
    weather.press("Escape")
    weather.type("Tue")
    weather.press("Right")
    weather.type("fog\n")
    assert weather.cells("day")[:2] == ["D01", "Tue"]
    assert weather.cells("outlook")[1] == "fog"


def test_retraining_does_not_wipe_what_is_being_typed(weather):
    weather.click_cell(1, "play")
    for key in "y\rma":
        QTest.keyClick(QApplication.focusWidget(), key)
    weather.wait()
    weather.type("ybe\n")
    assert weather.cells("play")[:2] == ["yes", "maybe"]


def test_a_chinese_input_method_types_over_a_cell(weather):
    weather.click_cell(1, "outlook")
    committed = QInputMethodEvent()
    committed.setCommitString("晴天")
    for event in (QInputMethodEvent("q", []), QInputMethodEvent("qing'tian", []), committed):
        QApplication.sendEvent(QApplication.focusWidget(), event)
    weather.type("\n")
    assert weather.cells("outlook")[0] == "晴天"


def test_a_block_is_copied_and_pasted_past_the_end(weather):
    weather.select((1, "outlook"), (2, "temperature"))
    weather.press("C", CTRL)
    assert QApplication.clipboard().text() == "sunny\thot\nsunny\thot\n"
    weather.click_cell(14, "outlook")
    weather.press("V", CTRL)
    assert weather.cells("temperature")[12:] == ["hot"] * 3
    assert "15 rows" in weather.reads()


def test_one_pasted_value_fills_the_selection(weather):
    weather.select((1, "wind"), (3, "wind"))
    weather.paste("calm\r\n")
    assert weather.cells("wind")[:4] == ["calm", "calm", "calm", "weak"]


def rename_wind(user):
    header = user.data.horizontalHeader()
    point = QPoint(header.sectionViewportPosition(4) + 20, 10)
    QTest.mouseClick(header.viewport(), LEFT, PLAIN, point)
    QTest.mouseDClick(header.viewport(), LEFT, PLAIN, point)
    user.type("breeze\n")


def replace_all(user):
    user.press("F", CTRL)
    user.type("EAK\till")
    user.click("Replace all")


def snapshot(user):
    return {name: user.cells(name) for name in user.headings()}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("act", "name", "first_cells"),
    [
        (lambda user: user.press("Delete"), "wind", ["weak", "", "", "weak"]),
        (lambda user: user.press("X", CTRL), "wind", ["weak", "", "", "weak"]),
        (lambda user: user.press("D", CTRL), "wind", ["weak", "strong", "strong", "weak"]),
        (lambda user: user.choose("Insert rows"), "day", ["D1", "", "", "D2"]),
        (lambda user: user.press("Minus", CTRL), "day", ["D1", "D4", "D5", "D6"]),
        (lambda user: user.choose("Insert columns"), "Column 5", [""] * 4),
        (lambda user: user.choose("Delete columns"), "wind", None),
        (lambda user: user.choose("Sort ascending"), "day", ["D2", "D6", "D7", "D11"]),
        (lambda user: user.choose("Mark rows as test"), "set", ["train", "test", "test", "train"]),
        (rename_wind, "breeze", ["weak", "strong", "weak", "weak"]),
        (replace_all, "wind", ["will", "strong", "will", "will"]),
    ],
)
def test_each_command_does_its_job_and_is_one_undo(weather, act, name, first_cells):
    before = snapshot(weather)
    weather.select((2, "wind"), (3, "wind"))
    act(weather)
    after = snapshot(weather)
    assert (after[name][:4] if name in after else None) == first_cells
    weather.click("Undo")
    assert snapshot(weather) == before
    weather.click("Redo")
    assert snapshot(weather) == after


def test_a_name_that_is_taken_is_refused(weather):
    weather.column_menu("wind", "Rename the column")
    weather.type("outlook\n")
    assert "Another column is called “outlook”." in weather.reads()
    assert "wind" in weather.headings()


def test_find_goes_from_match_to_match(weather):
    weather.click_cell(1, "day")
    weather.press("F", CTRL)
    weather.type("overcast\n\n")
    assert (weather.data.currentIndex().row() + 1, "2 of 4" in weather.reads()) == (7, True)


def test_a_filter_is_only_a_view_and_edits_reach_the_right_rows(weather):
    weather.column_menu("outlook", "Filter…")
    weather.answer("Untick all")
    values = QApplication.activeModalWidget().findChild(QListWidget)
    weather.click_at(values.viewport(), values.visualItemRect(values.item(0)).topLeft() + QPoint(9, 9))
    weather.answer("Filter")
    assert weather.cells("day") == ["D3", "D7", "D12", "D13"]
    assert "Rows | 5 | 9 | 14" in weather.reads()
    weather.select((1, "outlook"), (2, "outlook"))
    weather.paste("fog")
    assert weather.cells("day") == ["D3", "D7", "D12", "D13"]
    weather.click("Clear sort and filter")
    assert [row + 1 for row, text in enumerate(weather.cells("outlook")) if text == "fog"] == [3, 7]


def test_rows_can_be_deleted_while_a_step_marks_them(weather):
    weather.click_node(4)
    weather.select((5, "day"), (14, "day"))
    weather.choose("Delete rows")
    assert weather.nodes() == ["outlook", "no", "yes", "yes"]


def test_typing_goes_to_the_first_selected_cell_and_with_control_to_all(weather):
    weather.click_cell(1, "outlook")
    weather.press("Down", SHIFT)
    weather.type("Fog\n")
    assert weather.cells("outlook")[:2] == ["Fog", "sunny"]
    weather.select((3, "outlook"), (4, "outlook"))
    weather.type("Hail")
    weather.press("Return", CTRL)
    assert weather.cells("outlook")[:5] == ["Fog", "sunny", "Hail", "Hail", "rainy"]


def test_the_delete_key_of_rows_deletes_a_selected_column_and_ends_its_sort(weather):
    days = weather.cells("day")
    weather.column_menu("outlook", "Sort ascending")
    weather.data.selectColumn(weather.headings().index("outlook"))
    weather.press("Minus", CTRL)
    assert "outlook" not in weather.headings()
    assert weather.cells("day") == days


def test_a_slip_of_the_fingers_is_pointed_out_and_corrected_by_a_click(weather):
    weather.edit(3, "outlook", "ovrecast")
    assert "may be a slip for “overcast”" in weather.reads()
    weather.click("Correct it")
    assert (weather.cells("outlook")[2], "may be a slip" in weather.reads()) == ("overcast", False)
