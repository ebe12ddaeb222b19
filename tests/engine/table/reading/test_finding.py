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
