import shutil

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from gui.shell.files.sheet_preview import SheetPreview
from tests.support.tables import EXAMPLES, FAULTS, TYPED, write_csv
from tests.support.user import CTRL


def test_a_clean_file_opens_with_no_dialog_and_no_notes(user):
    user.open(TYPED / "00-plain.csv")
    assert QApplication.activeModalWidget() is None
    assert not user.window.notes_bar.isVisible()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "note", "remedy", "name", "after"),
    [
        ("15-total-row.xlsx", "Row 14 is a total", "Keep as data", "地区", "合计"),
        ("08-case-and-space-variants.csv", "“yes” in B4", "Keep them apart", "会员", "YES"),
        ("16-merged-down-categories.xlsx", "A2:A5", "Leave those blank", "地区", ""),
        ("19-two-blocks.xlsx", "H1:I4", "Read that block", "人数", "4"),
    ],
)
def test_a_note_names_the_cells_and_can_be_undone(user, file, note, remedy, name, after):
    user.open(TYPED / file)
    assert note in user.reads()
    user.click(remedy)
    assert after in user.cells(name)
    assert note not in user.reads()
    user.click("Undo")
    assert note in user.reads()


def test_all_notes_can_be_listed_and_lead_to_their_cells(user):
    user.open(TYPED / "09-missing-markers.csv")
    user.click("Show the cells")
    assert [(cell.row() + 1, cell.data()) for cell in user.data.selectedIndexes()] == [(5, "?")]
    user.click("Hide the notes")
    user.click("4 notes")
    assert "“#N/A” in E10" in user.reads()


def test_import_options_preview_the_sheet_and_change_how_it_is_read(user):
    user.open(TYPED / "01-title-above-header.xlsx")
    user.click("Import options…")
    preview = user.find(SheetPreview, "Preview")
    assert preview.model().index(0, 0).data() == "贷款申请记录表"
    user.fill_in("Range", "B4:F9")
    assert "5 rows, 5 columns" in user.reads(QApplication.activeModalWidget())
    user.click_at(preview.verticalHeader().viewport(), QPoint(5, preview.rowViewportPosition(4) + 5))
    user.answer("Read")
    assert (user.headings()[0], len(user.cells("Yes"))) == ("Yes", 4)


def test_a_header_of_several_rows_can_be_typed(user):
    user.open(FAULTS / "three-row-header.xlsx")
    user.choose("Import options…")
    user.fill_in("Header row", "2-3")
    user.answer("Read")
    assert user.headings()[1:3] == ["top ph", "top wet"]


def test_a_paste_in_two_halves_is_stacked_until_that_is_undone(user):
    user.paste("x\ty\tx\ty\n1\ta\t4\tb\n2\tb\t5\ta\n3\ta\n")
    assert user.cells("x") == ["1", "2", "3", "4", "5"]
    user.click("Keep side by side")
    assert user.cells("x") == ["1", "2", "3"]


def test_another_separator_and_encoding_can_be_chosen(user, tmp_path):
    (tmp_path / "odd.txt").write_bytes("ä|b,c\n1|x,y\n2|z,w\n".encode("mac-roman"))
    user.open(tmp_path / "odd.txt")
    user.choose("Import options…")
    user.pick("Separator", "Vertical bar")
    user.pick("Encoding", "Western (Mac)")
    user.answer("Read")
    assert user.headings() == ["ä", "b,c"]


def test_a_file_that_fails_offers_the_options(user, tmp_path):
    user.open(write_csv(tmp_path / "one.csv", [["red", "big"]]))
    user.click("Import options…")
    user.answer("The table has a header")
    user.answer("Read")
    assert user.cells("Column 2") == ["big"]


@pytest.mark.parametrize("into_a_new_table", [False, True])
def test_a_paste_from_excel_becomes_a_table(user, into_a_new_table):
    if into_a_new_table:
        user.click("Type in a table")
    user.paste((EXAMPLES / "weather.csv").read_text().replace(",", "\t").replace("\n", "\r\n"))
    assert user.nodes()[:2] == ["outlook", "humidity"]


def test_reloading_keeps_roles_and_models_and_asks_before_replacing_edits(user, tmp_path):
    path = shutil.copy(EXAMPLES / "weather.csv", tmp_path)
    user.open(path)
    user.column_menu("outlook", "Ignored")
    user.choose("CART", under="Add model")
    user.edit(1, "day", "Monday")
    with (tmp_path / "weather.csv").open("a") as file:
        file.write("D15,sunny,hot,normal,weak,yes\n")
    user.press("R", CTRL)
    assert "What you typed or deleted is not in the file" in user.reads()
    user.answer("Read again")
    assert user.cells("day")[::14] == ["D1", "D15"]
    assert (list(user.scores())[:2], user.nodes()[0]) == (["ID3", "CART"], "humidity")
    user.click("Undo")
    assert user.cells("day")[0] == "Monday"
