import pandas as pd
import pytest

import engine
from engine.preparation.data_warnings import find_data_warnings
from tests.support.tables import said, texts, write_csv


@pytest.fixture
def read(tmp_path):
    def column_of(values, name="x"):
        lines = [f"{name}\tclass", *(f"{value}\t{'ab'[index % 2]}" for index, value in enumerate(values))]
        path = tmp_path / "t.tsv"
        path.write_text("\n".join(lines), "utf-8")
        return engine.read_table(path, header_row=1)

    return column_of


@pytest.mark.parametrize(
    ("written", "kind", "shown"),
    [
        (["$1,234.50", "(12)", "7-", "−3", "1e3", "１２"], "number", "1234.5 -12 -7 -3 1000 12"),
        (["1.1%", "52.5%"], "number", "0.011 0.525"),
        (["50", "51%", "52"], "number", "50 51 52"),
        (["0.5", "51%"], "number", "0.5 0.51"),
        (["$1,200", "$3,500"], "number", "1200 3500"),
        (['="007"', "`010", "'012"] * 2, "category", "007 010 012 007 010 012"),
        (["Nan", "Null", "Phrae", "NaN", "NULL"] * 2, "category", "Nan Null Phrae   Nan Null Phrae  "),
        (["AA", "Aa", "aa", "AA"], "category", "AA Aa aa AA"),
        (["9:05", "1:24 PM", "下午2:00", "25:30:15"], "time", "09:05 13:24 14:00 25:30:15"),
        (["1:10", "1:20"] * 3, "category", "1:10 1:20 1:10 1:20 1:10 1:20"),
        (["<0.5", "0.4", "2.5", ">9", "8"], "number", "0.2 0.4 2.5 13.5 8"),
        (["1", "2", ">2"] * 3, "category", "1 2 >2 1 2 >2 1 2 >2"),
        (["34", "999", "51", "999", "72"], "number", "34  51  72"),
        (["340", "999", "510", "999", "720"], "number", "340 999 510 999 720"),
        (["1.234,5", "2 000,25", "3"], "number", "1234.5 2000.25 3"),
        (["1", "2", "about 3", "4.5", "unknown"], "number", "1 2  4.5 "),
        ([f"{age}岁" for age in range(20, 32)], "number", " ".join(map(str, range(20, 32)))),
        (["2", "3", "4", "5more"] * 3, "category", " ".join(["2 3 4 5more"] * 3)),
        (["007", "010", "10", "007"], "category", "007 010 10 007"),
        (["Paris", "paris.", "Ｐａｒｉｓ ", "Paris", "?"], "category", "Paris Paris Paris Paris "),
        (["+", "-", "+"], "category", "+ - +"),
        (["31/01/2024", "01/02/2024"], "date", "2024-01-31 2024-02-01"),
        (
            ["1/31/24", "2024年2月1日", "3 Feb 2024", "Feb 4, 2024"],
            "date",
            "2024-01-31 2024-02-01 2024-02-03 2024-02-04",
        ),
    ],
)
def test_what_cells_mean(read, written, kind, shown):
    table = read(written)
    assert (table.column("x").kind, " ".join(texts(table, "x"))) == (kind, shown)


@pytest.mark.parametrize(
    ("written", "first", "second"),
    [
        (["01/02/2024", "03/04/2024"], "2024-01-02", "2024-02-01"),
        (["1,234", "2,500"], "1234", "1.234"),
        (["45292", "45301", "45417", "45002", "45555"], "45292", "2024-01-01"),
    ],
)
def test_what_could_be_read_two_ways_is_said_and_can_be_turned(read, written, first, second):
    table = read(written)
    note = find_data_warnings(table)[0]
    turned = note.remedy.edit(table)
    assert [each.column("x").text(0) for each in (table, turned)] == [first, second]
    assert "could" in said(table)
    assert "could" not in said(turned)


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("ID", [7, 3, 9, 1], "label"),
        ("account", [f"62220212345678901{n}" for n in range(10, 18)], "label"),
        ("mobile", [13800138000 + 7 * n for n in range(8)], "label"),
        ("hours", range(1, 9), "input"),
        ("income", [52000, 31500, 78250, 9800, 12000, 46000], "input"),
    ],
)
def test_identifiers_are_kept_intact_and_out_of_the_model(read, name, values, role):
    table = read(values, name)
    assert (table.column(name).role, texts(table, name)) == (role, list(map(str, values)))


def test_class_codes_are_categories_only_while_they_are_the_target():
    table = engine.Table.from_frame(pd.DataFrame({"x": list("abab"), "y": [0.0, 1.0, 1.0, 0.0]}))
    assert table.target.categories == ("0", "1")
    assert table.with_role("x", "target").column("y").kind == "number"


def test_na_is_missing_in_every_column_of_a_file_that_uses_it_for_numbers(tmp_path):
    rows = [["mass", "sex", "kind"], [3, "f", "a"], ["NA", "NA", "b"], [4, "m", "a"], [5, "m", "b"]]
    assert engine.read_table(write_csv(tmp_path / "t.csv", rows)).column("sex").categories == ("f", "m")
