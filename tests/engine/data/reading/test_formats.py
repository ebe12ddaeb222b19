import random
import zipfile

import openpyxl
import pytest

import engine
from engine.data import limits
from engine.data.source import TableSource
from engine.io.reader import read_source
from tests.support.tables import HARD_CASES, TYPED, contents, said, texts, write_csv, write_xlsx

SMALL = {"a": ["1.5", "2.5", "4"], "b": ["x", "y", "x"]}


def from_text(tmp_path, text, name="t.csv"):
    (tmp_path / name).write_text(text, "utf-8", newline="")
    return engine.read_table(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.tsv", "a\tb\r1.5\tx\r2.5\ty\r4\tx"),
        ("t.csv", "sep=;\na;b\n1,5;x\n2,5;y\n4;x\n"),
        ("t.csv", 'a, b\n"1.5", "x"\n2.5, y\n4, x\n'),
        ("t.csv", "a，b\n1.5，x\n2.5，y\n4，x\n"),
        ("t.data", "  a   b\n1.5 \t x\n2.5   y\n  4   x\n"),
        ("t.txt", "| a | b |\n|---|---|\n| 1.5 | x |\n| 2.5 | y |\n| 4 | x |\n"),
        (
            "t.arff",
            "@relation r\n@attribute\ta real\n@attribute b {x,y}\n@data\n1.5,x\n{0 2.5, 1 y}\n{0 4}\n",
        ),
    ],
)
def test_text_tables(tmp_path, name, text):
    assert contents(from_text(tmp_path, text, name)) == SMALL


def test_uci_data_with_its_class_first(tmp_path):
    table = from_text(tmp_path, "1,14.2,?\n1,13.2,1.7\n2,12.3,0.9\n2,12.6,1.3\n\n", "wine.data")
    assert (len(table), table.target.name, table.columns[2].is_missing.sum()) == (4, "Column 1", 1)


def test_arff_declares_kinds_and_names_a_bad_line(tmp_path):
    start = (
        '@relation r\n@attribute day date "yyyy-MM-dd"\n@attribute code {0,1}\n@attribute c {a,b}\n@data\n'
    )
    table = from_text(tmp_path, start + "2024-01-31,0,a\n2024-02-01,1,b\n", "t.arff")
    assert [column.kind for column in table.columns] == ["date", "category", "category"]
    with pytest.raises(engine.DataError, match="Line 7 "):
        from_text(tmp_path, start + "2024-01-31,0,a\n2024-02-01,1,c\n", "t.arff")


def test_a_paste_keeps_commas_in_its_cells():
    assert contents(read_source(TableSource(pasted_text="a\tb\r\n1,5\tx\r\n2,5\ty\r\n4\tx\r\n"))) == SMALL


def test_long_columns_keep_codes_and_european_thousands(tmp_path):
    lines = [f"{n:05};{n}.{n % 1000:03};{n},5;{10**17 + n}" for n in range(1, 400)]
    table = from_text(tmp_path, "\n".join(["zip;price;weight;card", *lines]))
    assert [column.text(6) for column in table.columns] == ["00007", "7007", "7.5", "100000000000000007"]


def test_stray_quotation_marks_are_pointed_out(tmp_path):
    with pytest.raises(engine.DataError, match="In row 3, a quotation mark is never closed"):
        from_text(tmp_path, 'a,b,c\n1,x,u\n2,"y,v\n3,x,u\n')
    assert "B3 seems to hold several rows" in said(
        from_text(tmp_path, 'a,b,c\n1,x,u\n2,"y,v\n3,x",u\n4,y,v\n')
    )


def test_what_the_fast_reader_hides(tmp_path):
    path = write_xlsx(
        tmp_path / "t.xlsx", [["zip", "x", "y"], [501, "#REF!", "a"], [1234, 2, "b"], [90210, "=B3", "a"]]
    )
    book = openpyxl.load_workbook(path)
    for cell in book.active["A"]:
        cell.number_format = "00000"
    book.save(path)
    table = engine.read_table(path)
    assert texts(table, "zip") == ["00501", "01234", "90210"]
    assert "“#REF!” in B2" in said(table)
    assert "no stored result, and count as blank: B4" in said(table)


def write_ods(path, rows):
    """The small .ods with these rows added."""
    with zipfile.ZipFile(TYPED / "26-opendocument.ods") as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            first, tag, rest = old.read(name).partition(b"</table:table-row>")
            new.writestr(name, first + tag + rows.encode() * bool(tag) + rest)
    return path


def test_hidden_rows_merges_and_errors_in_an_ods(tmp_path):
    cell = '<table:table-cell office:value-type="string" {}><text:p>{}</text:p></table:table-cell>'.format
    merged, error = (
        cell('table:number-columns-spanned="2"', "华北"),
        cell('calcext:value-type="error"', "#N/A"),
    )
    cells = f"{merged}<table:covered-table-cell/>{error}"
    row = f'<table:table-row table:visibility="collapse">{cells}</table:table-row>'
    notes = said(engine.read_table(write_ods(tmp_path / "t.ods", row)))
    assert all(words in notes for words in ("1 row (2)", "A2:B2", "“#N/A” in C2"))


@pytest.mark.parametrize("cell", ["XFD1048576", "Z1048576", "C900000", "XFD2", "C700"])
def test_a_stray_cell_is_left_out_and_named(tmp_path, cell):
    book = openpyxl.load_workbook(TYPED / "07-numbers-as-text.xlsx")
    book.active[cell] = 5
    book.save(tmp_path / "t.xlsx")
    table = engine.read_table(tmp_path / "t.xlsx")
    assert (len(table), len(table.columns)) == (12, 6)
    assert cell.removeprefix("C") in said(table)


def test_an_ods_that_repeats_a_cell_without_end_is_refused(tmp_path):
    cell = (
        '<table:table-cell table:number-columns-repeated="9999" office:value-type="float" office:value="1"/>'
    )
    row = f'<table:table-row table:number-rows-repeated="999999">{cell}</table:table-row>'
    with pytest.raises(engine.DataError, match="reaches as far as NTO1000000"):
        engine.read_table(write_ods(tmp_path / "t.ods", row))


def test_a_zip_bomb_is_refused_unopened(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("xl/sharedStrings.xml", bytes(60_000_000))
    with pytest.raises(engine.DataError, match="unpacks to far more"):
        engine.read_table(tmp_path / "t.xlsx")


def test_the_limits_hold_what_excel_holds_and_stop_what_is_larger(tmp_path, monkeypatch):
    assert limits.is_within_limits(1_048_576, 20)
    monkeypatch.setattr(limits, "MAX_TABLE_ROWS", 500)
    with pytest.raises(engine.DataError, match="holds up to 500 rows"):
        engine.read_table(write_csv(tmp_path / "t.csv", [[1, "x"]] * 700))


@pytest.mark.parametrize("file", ["00-plain.csv", "15-total-row.xlsx", "26-opendocument.ods"])
def test_reading_reports_progress_and_can_be_cancelled(file):
    fractions = []
    engine.read_table(TYPED / file, progress=fractions.append)
    assert fractions == sorted(fractions)
    assert fractions[-1] > 0.9

    def cancel(fraction):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        engine.read_table(TYPED / file, progress=cancel)


@pytest.mark.parametrize(
    "file", [*sorted(TYPED.glob("[02][1456]-*")), HARD_CASES / "quoted-chinese.arff"], ids=lambda f: f.name
)
def test_a_damaged_file_is_read_or_explained(tmp_path, file):
    chance, whole, explained = random.Random(0), file.read_bytes(), 0
    for turn in range(30):
        data = bytearray(whole[: len(whole) * turn // 10])
        for _ in range(3 * (turn >= 10)):
            data[chance.randrange(len(data))] = chance.randrange(256)
        (tmp_path / file.name).write_bytes(data)
        try:
            said(engine.read_table(tmp_path / file.name))
        except engine.DataError:
            explained += 1
    assert explained
