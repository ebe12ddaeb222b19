"""Each kind of clutter is put around a clean table, which must then be found unchanged."""

import pytest

import engine
from tests.support.tables import contents, said, write_csv, write_xlsx

HEAD = ["shop", "size", "sales", "staff", "open"]
BODY = [
    ["north", "small", 10, 2, "yes"],
    ["north", "large", 35, 7, "no"],
    ["north", "small", 12, 3, "yes"],
    ["south", "large", 41, 9, "yes"],
    ["south", "small", 8, 1, "no"],
    ["south", "large", 30, 6, "no"],
]
CLEAN = {name: [str(row[place]) for row in BODY] for place, name in enumerate(HEAD)}
SUMMARY = [["shop", "count"], ["north", 3], ["south", 3]]
CLUTTERED = {
    "title": ([["Shops"], [], HEAD, *BODY], "Row 1, above"),
    "details": ([["Exported", "2024-01-31"], ["Rows", 6], HEAD, *BODY], "Rows 1–2, above"),
    "groups": ([["Where", None, "Figures", None, "Result"], HEAD, *BODY], "Row 1, above"),
    "units": ([HEAD, [None, None, "kEUR", "people"], *BODY], "Row 2 explains"),
    "footnotes": ([HEAD, *BODY, ["Source: made up"], [], ["Checked"]], "Rows 8, 10 are footnotes"),
    "captions": ([HEAD, ["Northern shops"], *BODY[:3], ["Southern shops"], *BODY[3:]], "Rows 2, 6 are"),
    "total": ([HEAD, *BODY, ["Grand Total", None, 136, 28]], "Row 8 is a total"),
    "unlabelled total": ([HEAD, *BODY, [None, None, 136, 28]], "Row 8 is a total"),
    "foreign total": ([HEAD, *BODY, ["Итого", None, 136]], "Row 8 is a total"),
    "statistics": ([HEAD, *BODY, ["合计", None, 136], ["Average", None, 22.7]], "Rows 8–9 are totals"),
    "subtotals": (
        [HEAD, *BODY[:3], ["north Total", None, 57], *BODY[3:], ["south", "小计", 79, 16]],
        "Rows 5, 9 are totals",
    ),
    "pages": ([HEAD, *BODY[:3], ["Page 1 of 2"], [], HEAD, *BODY[3:]], "Row 7 repeats the header"),
    "block above": ([*SUMMARY, [], HEAD, *BODY], "A1:B3"),
    "block below": ([HEAD, *BODY, [], ["By shop"], *SUMMARY], "A9:B12"),
    "side note": ([HEAD, *BODY[:2], [*BODY[2], "check this"], *BODY[3:]], "F4"),
}


@pytest.mark.parametrize("write", [write_csv, write_xlsx])
@pytest.mark.parametrize("clutter", CLUTTERED)
def test_clutter_is_left_out_and_said(tmp_path, write, clutter):
    rows, note = CLUTTERED[clutter]
    table = engine.read_table(write(tmp_path / "table", rows))
    assert contents(table) == CLEAN
    assert note in said(table)


@pytest.mark.parametrize(
    "last",
    [
        ["south", "Total", 5, 1, "no"],
        ["east", "average", 5, 1, None],
        ["north", None, None, None, None],
        [None, None, 9, 4, None],
    ],
)
def test_a_record_that_only_resembles_clutter_stays(tmp_path, last):
    assert len(engine.read_table(write_csv(tmp_path / "t.csv", [HEAD, *BODY, last]))) == 7


def test_a_cleanup_can_be_skipped(tmp_path):
    path = write_csv(tmp_path / "t.csv", [HEAD, *BODY, ["Total"]])
    assert contents(engine.read_table(path, skip_cleanups=["totals"]))["shop"][-1] == "Total"


@pytest.mark.parametrize("merged", [(), ("A1:A2", "B1:B2", "C1:D1", "E1:E2")])
def test_a_header_of_two_rows(tmp_path, merged):
    rows = [["shop", "size", "2024", None, "open"], [None, None, "sales", "staff"], *BODY]
    table = engine.read_table(write_xlsx(tmp_path / "t.xlsx", rows, merged))
    assert table.names == ["shop", "size", "2024 sales", "2024 staff", "open"]
    assert list(contents(table).values()) == list(CLEAN.values())


@pytest.mark.parametrize("head", [["shop", "size", 2023, 2024, "open"], [None, *HEAD[1:]]])
def test_a_header_with_years_or_an_empty_corner_is_a_header(tmp_path, head):
    table = engine.read_table(write_csv(tmp_path / "t.csv", [head, *BODY]))
    assert (table.source.header_row, len(table)) == (1, 6)


def test_a_table_of_words_alone_is_told_from_its_header(tmp_path):
    words = [[row[0], row[1], row[4]] for row in (HEAD, *BODY)]
    for rows, header_row in ((words, 1), (words[1:], None)):
        table = engine.read_table(write_csv(tmp_path / "t.csv", rows))
        assert (table.source.header_row, len(table)) == (header_row, 6)


def test_a_cover_sheet_is_passed_over(tmp_path):
    cover = [["Survey of shops"], ["Owner", "Sales team"], ["Status", "Final"]]
    table = engine.read_table(write_xlsx(tmp_path / "t.xlsx", [HEAD, *BODY], Front=cover))
    assert (contents(table), table.source.sheet) == (CLEAN, "Sheet")


def test_a_range_and_a_header_row_are_obeyed(tmp_path):
    path = write_xlsx(tmp_path / "t.xlsx", [HEAD, *BODY])
    assert contents(engine.read_table(path, cells="b1:$C$3")) == {
        "size": ["small", "large"],
        "sales": ["10", "35"],
    }
    assert len(engine.read_table(path, header_row=0)) == 7
    assert engine.read_table(path, header_row=3).names[:2] == ["north", "large"]


MARKS = [["name", "maths", "art"], ["Ann", 70, 64], ["Bruno", 85, 91], ["Chen", 62, 77], ["Dana", 91, 58]]
PUPILS = ["Ann", "Bruno", "Chen", "Dana"]


@pytest.mark.parametrize(
    "more",
    [
        [["Max", 66, 80]],
        [["Min", 66, 80], ["Omar", 71, 71]],
        [["Eve"], ["Finn", "缺考", "缺考"]],
    ],
)
def test_the_last_pupils_stay(tmp_path, more):
    table = engine.read_table(write_csv(tmp_path / "t.csv", MARKS + more))
    assert contents(table)["name"] == PUPILS + [row[0] for row in more]


@pytest.mark.parametrize(
    "rows",
    [
        [*MARKS, ["Max", 91, 91], ["Min", 62, 58]],
        [*MARKS, ["班级平均", 77, 72.5], ["标准差", 13.3, 14.7], ["CV%", 17.3, 20.3], ["n", 4, 4]],
        [MARKS[0], ["满分", 100, 100], *MARKS[1:]],
        [MARKS[0], ["Class A"], *MARKS[1:3], ["Class B"], *MARKS[3:]],
        [*MARKS[:3], [None, 155, 155], *MARKS[3:], [None, 153, 135]],
        [MARKS[0], ["Your name?", "Maths?", "Art?"], ['{"ImportId":"a"}'] * 3, *MARKS[1:]],
        [["Account:", "Main", "Currency:", "EUR"], [], *MARKS],
    ],
)
def test_only_the_pupils_stay(tmp_path, rows):
    assert contents(engine.read_table(write_csv(tmp_path / "t.csv", rows)))["name"] == PUPILS


def test_a_firm_called_total_stays(tmp_path):
    rows = [
        ["firm", "sector", "staff"],
        ["Acme", "oil", 7],
        ["Total", None, 12],
        ["Bolt", "cars", 4],
        ["Cog", "cars", 5],
    ]
    assert len(engine.read_table(write_csv(tmp_path / "t.csv", rows))) == 4


def test_a_record_that_equals_the_sums_by_chance_stays(tmp_path):
    rows = [HEAD, *BODY, ["north", "large", 136, 28, "yes"]]
    assert len(engine.read_table(write_csv(tmp_path / "t.csv", rows))) == 7


def test_a_header_of_two_rows_under_a_line_of_details(tmp_path):
    rows = [
        ["期末成绩"],
        ["班主任：王", None, "日期：1月"],
        ["name", "score"],
        [None, "maths", "art"],
        *MARKS[1:],
    ]
    table = engine.read_table(write_xlsx(tmp_path / "t.xlsx", rows, ("A1:C1", "A2:B2", "A3:A4", "B3:C3")))
    assert table.names == ["name", "score maths", "score art"]


@pytest.mark.parametrize(
    "text",
    [
        '"city" "size"\n"a" "New York" 8\n"b" "Oslo" 1\n"c" "San Jose" 2\n',
        "city       size\nNew York   8\nOslo       1\nSan Jose   2\n",
    ],
)
def test_text_as_r_writes_it_or_lined_up_with_spaces(tmp_path, text):
    (tmp_path / "t.txt").write_text(text)
    found = contents(engine.read_table(tmp_path / "t.txt"))
    assert (found["city"], found["size"]) == (["New York", "Oslo", "San Jose"], ["8", "1", "2"])


@pytest.mark.parametrize(
    ("cells", "note"),
    [
        (["$5", "€6", "$7", "$8", "$9", "$3"], "mixes the currencies"),
        (["1.1", "1.2", "1.10", "1.9", "2.0", "2.1"], "1.1 and 1.10 are read as the same"),
        (["north", None, None, "south", None, None], "only in its first row"),
    ],
)
def test_what_a_reading_would_blur_is_said(tmp_path, cells, note):
    rows = [["x", *HEAD[1:]], *([cell, *row[1:]] for cell, row in zip(cells, BODY, strict=True))]
    assert note in said(engine.read_table(write_csv(tmp_path / "t.csv", rows)))


def test_chinese_powers_of_ten(tmp_path):
    rows = [["pay", "ok"], ["8万", "y"], ["1.5亿元", "n"], ["9500", "y"]]
    assert contents(engine.read_table(write_csv(tmp_path / "t.csv", rows)))["pay"] == [
        "80000",
        "150000000",
        "9500",
    ]
