"""One small table, saved in the many ways that people save it."""

from collections import Counter

import pandas as pd
import pytest

import engine
from tests.support.tables import HARD_CASES, TYPED, said, texts

BASE = pd.read_csv(TYPED / "00-plain.csv")
WHAT_IS_SAID = {
    "01": ["Rows 1–2", "Row 18"],
    "05": ["GB18030"],
    "08": ["“yes” in B4"],
    "13": ["“序号” names the rows", "“申请编号” names the rows"],
    "14": ["“Column 2”, “数值 (2)”"],
    "15": ["Row 14 is a total"],
    "16": ["A2:A5, A6:A9, A10:A13"],
    "18": ["3 rows (4–5, 10) and 1 column (D)"],
    "19": ["H1:I4"],
    "20": ["“备注” holds free text"],
    "21": ["The sheet “数据” was read"],
    "23": ["Row 1 looks like data"],
    "24": ["GB18030"],
}


def typed(number):
    return engine.read_table(next(TYPED.glob(f"{number}-*")))


@pytest.mark.parametrize("number", [f"{n:02}" for n in range(27) if n != 9])
def test_each_gives_the_base_table_and_says_what_it_did(number):
    table = typed(number)
    names = table.names if number in ("14", "23") else list(BASE)
    assert table.target.name == names[-1]
    for name, (_, expected) in zip(names, BASE.items(), strict=True):
        column = table.column(name)
        assert column.role in ("input", "target")
        assert (
            column.values.tolist() if column.kind == "number" else texts(table, name)
        ) == expected.tolist()
    assert len(table.columns) == {"10": 9, "13": 8, "20": 7}.get(number, 6)
    assert table.source.header_row == {"01": 4, "17": 5, "23": None}.get(number, 1)
    assert all(words in said(table) for words in WHAT_IS_SAID.get(number, []))
    assert bool(said(table)) == (number in WHAT_IS_SAID)


def test_marks_for_missing_values():
    assert [(c.kind, c.is_missing.sum()) for c in typed("09").columns] == [
        *[("category", 1)] * 2,
        *[("number", 2)] * 3,
        ("category", 0),
    ]


def test_none_and_na_can_be_categories():
    table = typed("10")
    assert Counter(texts(table, "抵押物")) == {"None": 5, "House": 4, "Car": 3}
    assert Counter(texts(table, "市场")) == {"NA": 5, "EU": 4, "APAC": 3}
    assert Counter(texts(table, "房产")) == {"有": 7, "无": 5}


def test_text_that_starts_like_a_formula_stays_text():
    assert {"=待核实", "=1+1", "+2 分", "-无", "@前台"} <= set(texts(typed("20"), "备注"))


def test_arff_with_quotes_and_comments():
    table = engine.read_table(HARD_CASES / "quoted-chinese.arff")
    assert (len(table), sum(column.is_missing.sum() for column in table.columns)) == (6, 2)
    assert table.column("天气 状况").categories == ("晴, 微风", "多云", "小雨")
    assert texts(table, "出行").count("是") == 4


def test_an_analysts_workbook():
    table = engine.read_table(TYPED.parent / "churn.xlsx")
    assert (len(table), table.source.header_row, table.target.name) == (5000, 4, "Churn")
    found = {column.name: (column.kind, column.role) for column in table.columns}
    assert found["Age"] == found["Monthly fee"] == ("number", "input")
    assert (found["CustomerID"][1], found["Signup"][0]) == ("label", "date")
    assert [len(table.column(name).categories) for name in ("Region", "Churn")] == [4, 2]
    assert "“unknown” in D64" in said(table)
    assert "“#DIV/0!” in E85" in said(table)
    model = engine.train(table, "cart", settings={"max_depth": 4})
    scores = engine.evaluate(model)
    assert (model.to_json()["nodes"][0]["split"]["feature"], scores.accuracy > scores.baseline) == (
        "Tenure",
        True,
    )
