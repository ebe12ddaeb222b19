"""Files that are large enough for pandas to parse."""

import random
import subprocess
import sys
from unittest.mock import Mock

import pandas as pd
import pytest

import engine
from tests.support.tables import EXAMPLES, ROOT

ROWS = 14_000
ODD_ROW = 5_000


@pytest.fixture(scope="module")
def rows():
    rng = random.Random(0)
    return [
        [
            *(repr(rng.gauss(0, 1)) for _ in range(8)),
            str(rng.randrange(10**6)),
            rng.choice(["北", "NA", "c d"]),
        ]
        for _ in range(ROWS)
    ]


def write(folder, rows, odd_row=None, separator=",", newline="\n"):
    lines = [[f"c{index}" for index in range(10)], *rows]
    if odd_row is not None:
        lines[ODD_ROW + 1] = odd_row
    path = folder / "large.csv"
    path.write_bytes("".join(separator.join(line) + newline for line in lines).encode())
    return path


@pytest.mark.parametrize(("separator", "newline"), [(",", "\n"), (";", "\r\n"), ("\t", "\n")])
def test_pandas_reads_every_float_to_the_last_bit(tmp_path, monkeypatch, rows, separator, newline):
    read_csv = Mock(wraps=pd.read_csv)
    monkeypatch.setattr(pd, "read_csv", read_csv)
    table = engine.read_table(write(tmp_path, rows, separator=separator, newline=newline))
    assert read_csv.called
    for index, column in enumerate(table.columns[:9]):
        assert column.values.tolist() == [float(row[index]) for row in rows]
    assert [table.columns[9].text(row) for row in range(ROWS)] == [row[9] for row in rows]


@pytest.mark.slow
@pytest.mark.parametrize(
    "field", ["007", "1234567890123456", "+1", "1E5", "12%", "(300)", "1.2万", "inf", "nan", 'a"b', "1\0x"]
)
def test_a_field_that_is_no_plain_number_keeps_its_spelling(tmp_path, rows, field):
    table = engine.read_table(write(tmp_path, rows, [*rows[0][:8], field, "NA"]))
    cells = table.column("c8").cells
    assert [cells.text(ODD_ROW), cells.text(ODD_ROW + 1)] == [field, rows[ODD_ROW + 1][8]]


@pytest.mark.parametrize(
    ("ending", "expected"), [([], ""), (["NA", "extra"], "NA"), (['"a,\nb"'], "a,\nb"), ([' "a""b"'], 'a"b')]
)
def test_an_irregular_row_shifts_no_other(tmp_path, rows, ending, expected):
    table = engine.read_table(write(tmp_path, rows, [*rows[ODD_ROW][:9], *ending]))
    assert table.column("c9").text(ODD_ROW) == expected
    assert table.column("c0").values.tolist() == [float(row[0]) for row in rows]


def test_an_open_quotation_mark_is_found(tmp_path, rows):
    with pytest.raises(engine.DataError, match="In row 5002, a quotation mark is never closed"):
        engine.read_table(write(tmp_path, rows, ['"1']))


def test_a_lone_quotation_mark_at_the_very_end_is_passed_over(tmp_path, rows):
    path = write(tmp_path, rows)
    path.write_bytes(path.read_bytes() + b'"')
    assert len(engine.read_table(path)) == ROWS


def test_reading_can_be_cancelled_halfway(tmp_path, rows):
    def cancel(fraction):
        if 0.2 < fraction < 0.8:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        engine.read_table(write(tmp_path, rows), progress=cancel)


def test_opening_the_examples_loads_neither_pandas_nor_openpyxl():
    script = (
        "import engine, pathlib, sys\n"
        "for path in pathlib.Path(sys.argv[1]).glob('*.csv'): engine.read_table(path)\n"
        "print({'pandas', 'openpyxl'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, EXAMPLES], cwd=ROOT, text=True) == "set()\n"
