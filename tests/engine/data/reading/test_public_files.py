"""Workbooks from the test suites of readxl and calamine, which stay outside the project."""

import pytest

import engine
from tests.support.tables import contents, shared, texts

KINDS = {"n": {"number"}, "c": {"category"}, "d": {"date"}, "t": {"text"}, "?": {"text", "category"}}


def public(file, sheet=None):
    return engine.read_table(shared(f"input-files/public/{file}"), sheet)


@pytest.mark.parametrize(
    ("file", "sheet", "header_row", "rows", "kinds"),
    [
        *[
            (f"readxl-deaths.{end}", sheet, 5, 10, "tcncdd")
            for end in ("xls", "xlsx")
            for sheet in (None, "other")
        ],
        ("readxl-type-me.xlsx", None, 1, 10, "??"),
        ("readxl-type-me.xlsx", "numeric_coercion", 1, 7, "??"),
        ("readxl-type-me.xlsx", "date_coercion", 1, 7, "??"),
        ("readxl-type-me.xlsx", "text_coercion", 1, 6, "??"),
        ("readxl-clippy.xlsx", None, 1, 4, "?t"),
        ("readxl-clippy.xlsx", "two-row-header", 1, 1, "??dn"),
        ("readxl-blanks.xlsx", None, 1, 2, "nc"),
        ("readxl-blanks.xlsx", "same_row_first", 1, 1, "nc"),
        ("readxl-blanks.xlsx", "same_row_middle", 1, 2, "nc"),
        ("readxl-dates-1904.xls", None, None, 1, "ddddd"),
        ("readxl-inlineStr.xlsx", None, 1, 1, "n?n????"),
        ("readxl-iris-google-doc.xlsx", None, 1, 150, "nnnnc"),
        ("readxl-richtext-coloured.xlsx", None, 1, 1, "????"),
        ("readxl-unnamed-duplicated-columns.xlsx", None, 1, 2, "ncnc"),
        ("readxl-style-only-cells.xlsx", None, 1, 3, "???n"),
        *[("readxl-utf8-sheet-names.xlsx", sheet, 1, 1, "n") for sheet in "µ∂"],
        ("calamine-any_sheets.xlsb", None, None, 3, "nn"),
        ("calamine-header-row.xlsx", None, 9, 1, "tnnn"),
        ("calamine-merged_range.xlsx", None, 1, 2, "???????"),
        ("calamine-merged_range.xlsx", "Sheet2", 1, 2, "?????"),
        *[("calamine-number_rows_repeated.ods", f"Sheet{n}", n, 4, "cc") for n in (1, 2, 3)],
        ("calamine-strict_iso_paths.xlsx", None, 1, 75, "t" + "n" * 17),
    ],
)
def test_shape_and_kinds(file, sheet, header_row, rows, kinds):
    table = public(file, sheet)
    assert (table.source.header_row, len(table)) == (header_row, rows)
    for column, letter in zip(table.columns, kinds, strict=True):
        assert column.kind in KINDS[letter] or (column.holds_class_codes and letter == "n"), column.name


def test_values():
    assert [column.text(0) for column in public("readxl-deaths.xlsx").columns[2:5]] == [
        "69",
        "TRUE",
        "1947-01-08",
    ]
    assert public("readxl-type-me.xlsx").columns[0].text(3) == "2016-01-01"
    assert {column.text(0) for column in public("readxl-dates-1904.xls").columns} == {"2000-01-01"}
    assert texts(public("readxl-inlineStr.xlsx"), "ID") == ["RQ11610"]
    assert texts(public("readxl-richtext-coloured.xlsx"), "abcd") == ["tvalrval1rval2"]
    for file in ("calamine-date_1904.xlsx", "calamine-date.xlsb"):
        assert list(contents(public(file)).values()) == [
            ["2021-01-01", "2021-01-02", "255:10:10"],
            ["15", "16", "17"],
        ]


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("readxl-empty-sheets.xlsx", "no data rows, only the names “var1”, “var2”"),
        ("calamine-errors.xlsx", "no usable data"),
        ("calamine-pass_protected.xlsx", "protected by a password"),
        ("calamine-pass_protected.ods", "protected by a password"),
    ],
)
def test_refusals(file, cause):
    with pytest.raises(engine.DataError, match=cause):
        public(file)
