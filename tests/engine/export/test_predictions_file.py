import csv
import zipfile

import openpyxl
import pandas as pd
import pytest
import xlsxwriter

import engine
from engine.evaluation.predictions import predict_table
from engine.export.predictions_file import find_copy_obstacle, write_new_file, write_workbook_copy
from tests.support.tables import (
    FAULTS,
    HARD_CASES,
    ROOT,
    TYPED,
    example,
    hard_case,
    output,
    table_of,
    write_xlsx,
)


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
        sheet.set_column("C:J", 30, None, {"hidden": False})
        sheet.insert_textbox("M2", "Keep me")
        sheet.insert_image("M12", ROOT / "resources" / "thumbnails" / "tennis.png")
    return path


def test_a_copy_has_the_answers_beside_their_rows_and_loses_nothing(model, workbook, tmp_path):
    found = predict_table(model, engine.read_table(workbook, "Orders"))
    write_workbook_copy(found, output(copy := tmp_path / "copy.xlsx"))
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
    assert round(sheet.column_dimensions["C"].width) == round(sheet.column_dimensions["I"].width) == 31
    with zipfile.ZipFile(workbook) as old, zipfile.ZipFile(copy) as new:
        assert [name for name in old.namelist() if old.read(name) != new.read(name)] == [
            "xl/worksheets/sheet2.xml"
        ]
    assert "“Size” is taken for “size”" in " ".join(map(str, found.notes))


@pytest.mark.parametrize(
    "path", sorted({*TYPED.glob("*.xlsx")} - {TYPED / "19-two-blocks.xlsx"}), ids=lambda path: path.stem
)
def test_every_typed_workbook_can_be_copied(path, tmp_path):
    table = engine.read_table(path)
    found = predict_table(engine.train(table, "cart"), table)
    write_workbook_copy(found, output(copy := tmp_path / "copy.xlsx"))
    sheet = openpyxl.load_workbook(copy)[table.source.sheet]
    (heading,) = [cell for cell in sheet[table.source.header_row] if str(cell.value).startswith("Predicted")]
    assert [sheet.cell(row, heading.column).value for row in table.row_ids] == list(found.predicted)


def test_a_workbook_that_has_changed_is_noticed(model, workbook, tmp_path):
    found = predict_table(model, engine.read_table(workbook, "Orders"))
    (book := openpyxl.load_workbook(workbook))["Orders"].insert_rows(4)
    book.save(workbook)
    with pytest.raises(engine.DataError, match="has changed"):
        write_workbook_copy(found, output(tmp_path / "copy.xlsx"))


def test_text_stays_text_in_a_copy_and_in_fresh_files(workbook, tmp_path):
    answers = ["=1+1", "<b>&_x0041_"]
    model = engine.train(table_of(size=["small", "large"], y=answers), "id3")
    found = predict_table(model, engine.read_table(workbook, "Orders"))
    for write, name in (
        (write_workbook_copy, "copy.xlsx"),
        (write_new_file, "fresh.xlsx"),
        (write_new_file, "fresh.csv"),
    ):
        write(found, output(tmp_path / name))
        again = engine.read_table(tmp_path / name, "Orders" if write is write_workbook_copy else None)
        assert list(again.column("Predicted y").categories) == answers
    assert list(csv.reader((tmp_path / "fresh.csv").read_text("utf-8-sig").splitlines()))[1][2] == " =1+1"


def test_the_hard_cases(model):
    unseen, reordered = (
        predict_table(model, hard_case(f"{name}-predict"))
        for name in ("unseen-category", "reordered-columns")
    )
    assert (list(unseen.predicted[::2]), list(reordered.predicted)) == (
        ["keep", "drop", "keep"],
        ["drop", "drop", "keep"],
    )
    assert all(value in " ".join(map(str, unseen.notes)) for value in ("“purple”", "“medium”"))
    assert "new file" in str(find_copy_obstacle(unseen.table))
    with pytest.raises(engine.DataError, match="needs the column “colour”"):
        predict_table(model, engine.read_table(HARD_CASES / "missing-column-predict.csv"))


@pytest.fixture
def predict(chalktree, tmp_path):
    """Predicts a workbook with a tree of iris, and gives the copy's sheet and what was printed."""
    engine.save_project(engine.train(example("iris"), "cart"), tmp_path / "iris.chalktree")

    def run(new, *flags):
        code, printed, error = chalktree(
            "predict", tmp_path / "iris.chalktree", new, "--out", tmp_path / "out.xlsx", *flags
        )
        assert (code, error) == (0, "")
        return openpyxl.load_workbook(tmp_path / "out.xlsx").worksheets[-1], printed

    return run


MEASURES = ["sepal_length", "sepal_width", "petal_length", "petal_width"]
FLOWERS = [[5.1, 3.5, 1.4, 0.2], [6.3, 3.3, 6.0, 2.5]]
ADDED = ["Predicted species", "P(setosa)", "P(versicolor)", "P(virginica)", "Model", "Warning"]


@pytest.mark.parametrize("name", ["iris-new-in-a-table", "iris-new-with-a-filter"])
def test_the_answers_join_the_table_the_filter_and_the_print_area(predict, name):
    before = openpyxl.load_workbook(FAULTS / f"{name}.xlsx").active
    sheet, _printed = predict(FAULTS / f"{name}.xlsx")
    headings = [cell.value for cell in sheet[1]]
    assert headings[before.max_column :] == ADDED
    ranges = [sheet.auto_filter.ref, sheet.print_area.rpartition("!")[2].replace("$", "")]
    for table in sheet.tables.values():
        ranges += [table.ref, table.autoFilter.ref]
        assert table.column_names == headings
    assert set(filter(None, ranges)) == {sheet.dimensions}


def test_a_table_with_totals_grows_and_its_neighbours_do_not(predict, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "new.xlsx") as book:
        book.add_worksheet("Other").print_area("A1:D9")
        sheet = book.add_worksheet("Bob's A1!B2")
        columns = [{"header": name, "total_function": "sum"} for name in MEASURES]
        sheet.add_table("B2:E5", {"columns": columns, "data": FLOWERS, "total_row": True, "name": "Flowers"})
        sheet.add_table("B9:C10", {"name": "Below"})
        sheet.write("L3", "a remark")
        sheet.print_area("A1:E12")
    sheet, _printed = predict(path, "--sheet", "Bob's A1!B2", "--range", "B2:E4")
    flowers = sheet.tables["Flowers"]
    assert (flowers.ref, flowers.autoFilter.ref, sheet.tables["Below"].ref) == ("B2:K5", "B2:K4", "B9:C10")
    assert [sheet["F3"].value, sheet["F4"].value, sheet["L3"].value] == ["setosa", "virginica", "a remark"]
    with zipfile.ZipFile(tmp_path / "out.xlsx") as package:
        names = package.read("xl/workbook.xml").decode()
    assert "Other!$A$1:$D$9<" in names
    assert "'Bob''s A1!B2'!$A$1:$K$12<" in names


def test_answers_that_could_not_be_sorted_with_their_rows_go_in_a_new_file(predict, tmp_path):
    rows = [[*MEASURES, None, "Prices", "Each"], *([*flower, None, "rose", 2] for flower in FLOWERS)]
    sheet, printed = predict(write_xlsx(tmp_path / "new.xlsx", rows), "--range", "A:D")
    assert [cell.value for cell in sheet[1]] == [*MEASURES, *ADDED]
    assert "Other cells stand beside the table" in printed


@pytest.mark.parametrize("flags", [[], ["--fresh"]])
def test_each_row_names_the_model_and_says_what_is_doubtful(chalktree, tmp_path, flags):
    table = table_of(colour=["red", "blue"] * 2, size=[1, 2, 3, 4], y=["Yes", "no"] * 2)
    engine.save_project([engine.train(table, "knn", settings={"k": 1})], tmp_path / "p.chalktree")
    rows = [
        ["colour", "size", "model"],
        ["red", 1, "x"],
        ["green", 2, "y"],
        ["BLUE", "big", "z"],
        ["red", None, "w"],
    ]
    new = write_xlsx(tmp_path / "new.xlsx", rows)
    assert chalktree("predict", tmp_path / "p.chalktree", new, "--out", tmp_path / "out.xlsx", *flags)[0] == 0
    written = pd.read_excel(tmp_path / "out.xlsx", engine="openpyxl", keep_default_na=False)
    assert set(written["Model (2)"]) == {"kNN"}
    assert list(written["Warning"]) == [
        "",
        "“green” in “colour” is a new category.",
        "“big” in “size” counts as blank.",
        "",
    ]
