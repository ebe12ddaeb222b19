import csv
import zipfile

import openpyxl
import pytest
import xlsxwriter

import engine
from engine.evaluation.predictions import predictions_for
from engine.export.predictions_file import why_no_copy, write_copy, write_fresh
from tests.support.tables import HARD_CASES, ROOT, TYPED, hard_case, table_of


@pytest.fixture(scope="module")
def model():
    return engine.train(hard_case("unseen-category-train"), "id3")


@pytest.fixture
def workbook(tmp_path):
    """A title, a blank line among the rows, a formula, a picture, a text box, and formats on empty cells."""
    with xlsxwriter.Workbook(path := tmp_path / "orders.xlsx") as book:
        book.add_worksheet("Notes").write_formula("A1", "=1+1", None, 2)
        sheet, bold = book.add_worksheet("Orders"), book.add_format({"bold": True, "bg_color": "#FFFF00"})
        sheet.write("B1", "Orders in May")
        sheet.write_row("B3", ["Size", "colour"], bold)
        for row, cells in ((3, ["small", "RED"]), (4, ["large", "blue"]), (6, ["small", "green"])):
            sheet.write_row(row, 1, cells)
        sheet.write_blank("D4", None, bold)
        sheet.write_blank("K4", None, bold)
        sheet.set_column("C:H", 30, None, {"hidden": False})
        sheet.insert_textbox("M2", "Keep me")
        sheet.insert_image("M12", ROOT / "resources" / "thumbnails" / "tennis.png")
    return path


def test_a_copy_has_the_answers_beside_their_rows_and_loses_nothing(model, workbook, tmp_path):
    found = predictions_for(model, engine.read_table(workbook, "Orders"))
    write_copy(found, copy := tmp_path / "copy.xlsx")
    sheet = openpyxl.load_workbook(copy)["Orders"]
    assert [cell.value for cell in sheet["D"]][2:] == [
        f"Predicted {model.data.schema.target}",
        "keep",
        "drop",
        None,
        "keep",
    ]
    assert (sheet["E3"].value, sheet["E4"].value, sheet["E3"].font.bold, sheet["K4"].font.bold) == (
        "P(keep)",
        1,
        True,
        True,
    )
    assert round(sheet.column_dimensions["C"].width) == round(sheet.column_dimensions["G"].width) == 31
    with zipfile.ZipFile(workbook) as old, zipfile.ZipFile(copy) as new:
        assert [name for name in old.namelist() if old.read(name) != new.read(name)] == [
            "xl/worksheets/sheet2.xml"
        ]
    assert "“Size” is taken for “size”" in " ".join(map(str, found.notes))


@pytest.mark.parametrize("path", sorted(TYPED.glob("*.xlsx")), ids=lambda path: path.stem)
def test_every_typed_workbook_can_be_copied(path, tmp_path):
    table = engine.read_table(path)
    found = predictions_for(engine.train(table, "cart"), table)
    write_copy(found, copy := tmp_path / "copy.xlsx")
    sheet = openpyxl.load_workbook(copy)[table.source.sheet]
    (heading,) = [cell for cell in sheet[table.source.header_row] if str(cell.value).startswith("Predicted")]
    assert [sheet.cell(row, heading.column).value for row in table.row_ids] == list(found.answers)


def test_the_original_is_never_written_and_a_changed_one_is_noticed(model, workbook, tmp_path):
    found = predictions_for(model, engine.read_table(workbook, "Orders"))
    with pytest.raises(engine.DataError, match="never changes"):
        write_copy(found, workbook)
    (book := openpyxl.load_workbook(workbook))["Orders"].insert_rows(4)
    book.save(workbook)
    with pytest.raises(engine.DataError, match="has changed"):
        write_copy(found, tmp_path / "copy.xlsx")


def test_text_stays_text_in_a_copy_and_in_fresh_files(workbook, tmp_path):
    answers = ["=1+1", "<b>&_x0041_"]
    model = engine.train(table_of(size=["small", "large"], y=answers), "id3")
    found = predictions_for(model, engine.read_table(workbook, "Orders"))
    for write, name in ((write_copy, "copy.xlsx"), (write_fresh, "fresh.xlsx"), (write_fresh, "fresh.csv")):
        write(found, tmp_path / name)
        again = engine.read_table(tmp_path / name, "Orders" if write is write_copy else None)
        assert list(again.column("Predicted y").categories) == answers
    assert list(csv.reader((tmp_path / "fresh.csv").read_text("utf-8-sig").splitlines()))[1][2] == " =1+1"


def test_the_hard_cases(model):
    unseen, reordered = (
        predictions_for(model, hard_case(f"{name}-predict"))
        for name in ("unseen-category", "reordered-columns")
    )
    assert (list(unseen.answers[::2]), list(reordered.answers)) == (
        ["keep", "drop", "keep"],
        ["drop", "drop", "keep"],
    )
    assert all(value in " ".join(map(str, unseen.notes)) for value in ("“purple”", "“medium”"))
    assert "new file" in str(why_no_copy(unseen.table))
    with pytest.raises(engine.DataError, match="needs the column “colour”"):
        predictions_for(model, engine.read_table(HARD_CASES / "missing-column-predict.csv"))
