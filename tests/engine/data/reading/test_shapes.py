"""Headers of several rows or of numbers, and tables that are folded or cut in halves."""

import pytest

import engine
from engine.data.source import TableSource
from engine.io.reader import read_source
from tests.support.tables import EXAMPLES, FAULTS, contents, said, write_csv, write_xlsx

SOIL = [f"{a} {b} {c}" for a in ("spring", "autumn") for b in ("top", "deep") for c in ("ph", "wet")]
SOIL_ROWS = [[f"P{row}", *(row + 0.5 * index**2 for index in range(8)), "ab"[row % 2]] for row in range(6)]
LOANS = [
    ["Tid", "Refund", "Status", "Income", "Cheat"],
    ["1", "Yes", "Single", "125,000", "No"],
    ["2", "No", "Married, with children", "100,000", "No"],
    ["3", "No", "Single", "70,000", "Yes"],
    ["4", "Yes", "Divorced", "120,000", "No"],
    ["5", "No", "Divorced", "95,000", "Yes"],
]


def paste(text):
    return read_source(TableSource(pasted_text=text))


@pytest.mark.parametrize("options", [{}, {"header_row": "1-3"}, {"cells": "A1:J"}])
def test_a_header_of_three_merged_rows(options):
    table = engine.read_table(FAULTS / "three-row-header.xlsx", **options)
    assert table.names == ["plot", *SOIL, "crop"]


@pytest.mark.parametrize("repeats_groups", [False, True])
@pytest.mark.parametrize("title", [[], [["Soil survey"]]])
def test_a_header_of_three_rows_in_a_text(tmp_path, repeats_groups, title):
    header = [
        [
            "plot" if level == 0 else "",
            *(name.split()[level] * (repeats_groups or index % span == 0) for index, name in enumerate(SOIL)),
            "crop" if level == 0 else "",
        ]
        for level, span in enumerate((4, 2, 1))
    ]
    table = engine.read_table(write_csv(tmp_path / "t.csv", [*title, *header, *SOIL_ROWS]))
    assert (table.names, len(table)) == (["plot", *SOIL, "crop"], 6)


@pytest.mark.parametrize("rows", ["3-1", "0-2", -1, "top", "1-99999999"])
def test_impossible_header_rows_are_explained(rows):
    with pytest.raises(engine.DataError, match="The header cannot be in"):
        engine.read_table(FAULTS / "three-row-header.xlsx", header_row=rows)


@pytest.mark.parametrize("has_class", [False, True])
@pytest.mark.parametrize(
    "names", [(2019, 2020), (2020, 2015, 2010), (2000, 2010, 2019), (0, 1, 2), range(1, 4), range(1, 11)]
)
def test_names_that_are_numbers(tmp_path, names, has_class):
    header = [*names, *["class"] * has_class]
    body = [
        [*((row + 2 * index**2) % 5 + 1 for index in range(len(names))), *["ab"[row % 2]] * has_class]
        for row in range(12)
    ]
    table = engine.read_table(write_csv(tmp_path / "t.csv", [header, *body]))
    assert (table.names, len(table)) == (list(map(str, header)), 12)


@pytest.mark.parametrize(
    "rows",
    [
        [[1, 2, 3, "a"], [5, 1, 2, "b"], [2, 2, 7, "a"], [4, 1, 1, "b"]],
        [[1, 2, 3], [4, 5, 6], [7, 1, 2], [3, 3, 1]],
        [[2019, 2020, "a"], [2001, 2008, "b"], [1999, 2003, "c"]],
        [[0, 1], [1, 0], [1, 1], [0, 0]],
        [[0, 1, "x"], [5, 5, "y"], [3, 3, "y"], [7, 7, "y"]],
    ],
)
def test_a_first_record_that_happens_to_count_up_stays(tmp_path, rows):
    assert len(engine.read_table(write_csv(tmp_path / "t.csv", rows))) == len(rows)


@pytest.mark.parametrize(("caption", "gap"), [("", "\n"), ("", "\r\n\r\n"), ("Table 4.1 Loans\n", " \n")])
def test_a_paste_with_a_cell_on_each_line(caption, gap):
    table = paste(caption + gap.join(cell for row in LOANS for cell in row) + gap)
    assert contents(table) == contents(paste("\n".join(map("\t".join, LOANS))))
    assert "rows of 5" in said(table)


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.csv")), ids=lambda path: path.stem)
def test_each_example_with_a_cell_on_each_line(tmp_path, path):
    table = engine.read_table(path)
    rows = [table.names, *zip(*contents(table).values(), strict=True)][:15]
    folded = paste("\n".join(cell or "?" for row in rows for cell in row))
    if len(table.names) <= 40:
        assert (folded.names, len(folded)) == (table.names, len(rows) - 1)


@pytest.mark.parametrize(
    "cells", ["Prices price 1 2 3 4", "name Ann Bo Cy Di Ed Flo Gus Hal", "colour red blue red red blue"]
)
def test_a_true_column_is_not_folded(cells):
    assert len(paste(cells.replace(" ", "\n")).columns) == 1


def test_folding_works_in_a_sheet_and_can_be_undone(tmp_path):
    path = write_xlsx(tmp_path / "t.xlsx", [[cell] for row in LOANS for cell in row])
    assert engine.read_table(path).names == LOANS[0]
    assert len(engine.read_table(path, skip_cleanups=["cell-per-line"]).columns) == 1


@pytest.mark.parametrize("write", [write_csv, write_xlsx])
@pytest.mark.parametrize("spacer", [[], [None]])
def test_halves_side_by_side(tmp_path, write, spacer):
    halves = zip(LOANS[:4], [LOANS[0], *LOANS[4:], []], strict=True)
    path = write(tmp_path / "halves", [[*left, *spacer, *right] for left, right in halves])
    table = engine.read_table(path)
    assert contents(table) == contents(engine.read_table(write(tmp_path / "whole", LOANS)))
    assert "2 parts side by side" in said(table)
    assert len(set(table.row_ids.tolist())) == 5
    assert len(engine.read_table(path, skip_cleanups=["side-by-side"])) == 3


def test_row_names_can_be_undone(tmp_path):
    path = write_csv(tmp_path / "t.csv", [["x", "y"], [1, 5, "a"], [2, 7, "b"]])
    assert contents(engine.read_table(path))["x"] == ["5", "7"]
    assert contents(engine.read_table(path, skip_cleanups=["row-names"]))["x"] == ["1", "2"]
