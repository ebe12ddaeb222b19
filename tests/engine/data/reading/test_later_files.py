"""A file of rows to predict or to test on is read with what is known of the training table."""

import pytest

import engine
from engine.io.reader import read_source
from tests.support.tables import FAULTS, contents, said, write_csv, write_xlsx

HEAD = ["loss", "place", "cost", "age", "paid"]
BODY = [
    ["Total", "north", 10, 2, "yes"],
    ["Part", "south", 35, 7, "no"],
    ["Part", "north", 12, 3, "yes"],
    ["Total", "south", 41, 9, "no"],
    ["Part", "south", 8, 1, "no"],
]
NEW = [["Part", "north", 1, 2], ["Part", "south", 3, 5], ["Part", "north", 4, 1]]


def read_later(tmp_path, rows, training_rows=(HEAD, *BODY), **training_options):
    training = engine.read_table(write_csv(tmp_path / "train.csv", training_rows), **training_options)
    return engine.read_table(write_csv(tmp_path / "new.csv", rows), training=training)


def test_a_last_row_that_equals_the_sums_is_answered_and_is_read_again():
    training = engine.read_table(FAULTS / "counts-train.csv")
    table = engine.read_table(FAULTS / "counts-new-last-row-is-a-sum.csv", training=training)
    assert len(table) == len(read_source(table.source)) == 4


@pytest.mark.parametrize(
    "more",
    [
        [["Total", None, 8, 8]],
        [["Flood"]],
        [[None, None, 8, 8]],
        [["Total Recall", None, 8, 8]],
        [[], ["Fire", "west", "unknown", "old"], ["Hail", "east", 5, 5], ["Hail", "east", 6, 5]],
    ],
)
def test_no_odd_last_row_is_left_out(tmp_path, more):
    assert len(read_later(tmp_path, [HEAD[:4], *NEW, *more])) == 3 + sum(map(bool, more))


@pytest.mark.parametrize("first", [[None, None, "unknown"], ["Fire", "south", "high", "old"], ["-"] * 4])
def test_no_odd_first_row_is_left_out(tmp_path, first):
    table = read_later(tmp_path, [HEAD[:4], first, *NEW])
    assert (table.names, len(table)) == (HEAD[:4], 4)


def test_what_is_plainly_no_record_goes_with_a_note(tmp_path):
    rows = [["Claims"], HEAD[:4], [None, None, "(EUR)"], *NEW, HEAD[:4], *NEW, ["合计", None, 16, 16]]
    table = read_later(tmp_path, rows)
    assert len(table) == 6
    assert all(words in said(table) for words in ("Row 3 explains", "Row 7 repeats", "Row 11 is a total"))


def test_the_row_with_the_trained_names_is_the_header(tmp_path):
    training = [[400, 415, 470, "kind"], [1, 5, 2, "a"], [2, 7, 1, "b"]]
    table = read_later(tmp_path, [["a", "b", "c"], [470, 400, 415], [3, 9, 4]], training, header_row=1)
    assert contents(table) == {"470": ["3"], "400": ["9"], "415": ["4"]}


def test_a_header_of_several_rows_is_found_by_its_names():
    training = engine.read_table(FAULTS / "three-row-header.xlsx")
    assert engine.read_table(training.source.path, training=training).names == training.names


def test_the_sheet_and_the_block_with_the_trained_names_are_read(tmp_path):
    training = engine.read_table(write_csv(tmp_path / "train.csv", [HEAD, *BODY]))
    rows = [["cost", "age", None, "a", "b", "c"], [1, 2, None, 5, 6, 7], *[[None] * 3 + [5, 6, 7]] * 9]
    path = write_xlsx(tmp_path / "new.xlsx", rows, Data=[["x", "y"], *[[1, 2]] * 50])
    assert contents(engine.read_table(path, training=training)) == {"cost": ["1"], "age": ["2"]}


def test_a_file_needs_no_header_if_training_had_none(tmp_path):
    table = read_later(tmp_path, [["Fire", None, 1, 2], ["Part", None, 3, 5]], BODY)
    assert contents(table) == {"Column 1": ["Fire", "Part"], "Column 3": ["1", "3"], "Column 4": ["2", "5"]}
    class_first = [[1, 14.2, 0.5], [1, 13.2, 1.7], [2, 12.3, 0.9], [2, 12.6, 1.3]]
    assert contents(read_later(tmp_path, [[13.1, 0.7]], class_first)) == {
        "Column 2": ["13.1"],
        "Column 3": ["0.7"],
    }


@pytest.mark.parametrize(("header", "new_header"), [("size;y\n", "size\n"), ("size;y\n", "mass\n"), ("", "")])
def test_one_column_is_not_cut_at_its_decimal_commas(tmp_path, header, new_header):
    (tmp_path / "train.csv").write_text(header + "1,5;a\n2,5;a\n3,5;b\n4,5;b\n")
    (tmp_path / "new.csv").write_text(new_header + "2,5\n3,7\n")
    table = engine.read_table(tmp_path / "new.csv", training=engine.read_table(tmp_path / "train.csv"))
    assert list(contents(table).values()) == [["2.5", "3.7"]]


@pytest.mark.slow
@pytest.mark.parametrize("row_count", [300, 30_000])
def test_thousands_between_commas_follow_a_decimal_comma(tmp_path, row_count):
    prices = [1000 + 7 * row for row in range(row_count)]
    rows = [[f"{price:,}".replace(",", "."), "x" * 70] for price in prices]
    path = write_csv(tmp_path / "new.csv", [["price", "note"], *rows])
    training = engine.read_table(FAULTS / "decimal-comma-train.csv")
    assert engine.read_table(path, training=training).columns[0].cells.text(0) == "1.000"
    assert engine.read_table(path, decimal_comma=True).columns[0].values.tolist() == prices
    rows[-1][1] = "2,5"
    proven = engine.read_table(write_csv(tmp_path / "proven.csv", [["price", "size"], *rows]))
    assert proven.columns[0].values.tolist() == prices
