import shutil
import subprocess
import sys
import zipfile
from struct import pack

import openpyxl
import pytest

import engine
import resources
from tests.support.tables import FAULTS, ROOT, said


def test_an_xls_names_its_errors_and_hidden_rows():
    notes = said(engine.read_table(FAULTS / "error-and-hidden.xls"))
    assert "“#DIV/0!” in A3" in notes
    assert "Hidden in the file" in notes


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="It reads the peak memory as Linux reports it")
def test_a_far_off_cell_in_an_xls_takes_no_memory():
    script = (
        "import engine, pathlib, sys\n"
        "print(*engine.read_table(sys.argv[1]).notes)\n"
        "print(pathlib.Path('/proc/self/status').read_text().split('VmHWM:')[1].split()[0])"
    )
    command = [sys.executable, "-c", script, FAULTS / "far-off-cell.xls"]
    notes, peak_kilobytes = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    assert "IV65536" in notes
    assert int(peak_kilobytes) < 300_000


def record(record_type, body):
    return bytes([record_type, len(body)]) + body


def row_record(row, is_hidden=False):
    return record(0, pack("<IIHBBBI", row, 0, 300, 0, 0x10 * is_hidden, 0, 0))


def number_record(column, number, style=0):
    return record(5, pack("<IId", column, style, number))


def write_changed_xlsb(path, more_rows, after_cells=b"", styles=None):
    """Copy the sample workbook, with more records in its sheet and with any styles."""
    end_of_cells = b"\x92\x01\x00"
    link = b'<Relationship Id="s" Type="relationships/styles" Target="styles.bin"/>'
    with (
        zipfile.ZipFile(resources.FOLDER / "samples" / "sample.xlsb") as old,
        zipfile.ZipFile(path, "w") as new,
    ):
        for name in old.namelist():
            part = old.read(name)
            if name.endswith("worksheets/sheet1.bin"):
                part = part.replace(end_of_cells, more_rows + end_of_cells + after_cells)
            elif styles and name.endswith("workbook.bin.rels"):
                part = part.replace(b"</Relationships>", link + b"</Relationships>")
            new.writestr(name, part)
        if styles:
            new.writestr("xl/styles.bin", styles)


def test_an_xlsb_names_its_errors_and_hidden_merged_and_stray_cells(tmp_path):
    more_rows = [
        *(row_record(7, is_hidden=True), record(3, pack("<IIB", 0, 0, 7)), number_record(1, 2.5)),
        *(row_record(8), number_record(1, 3.5), row_record(999_999), number_record(16_000, 1)),
    ]
    merge = b"\xb0\x01\x10" + pack("<4I", 6, 8, 2, 2)
    write_changed_xlsb(tmp_path / "t.xlsb", b"".join(more_rows), after_cells=merge)
    table = engine.read_table(tmp_path / "t.xlsb")
    assert len(table) == 8
    for words in ("“#DIV/0!” in A8", "1 row (8)", "C7:C9", "WQK1000000"):
        assert words in said(table)


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_zeros_that_a_format_adds_are_kept(tmp_path, suffix):
    office = shutil.which("soffice") or pytest.skip("LibreOffice is not installed")
    book = openpyxl.Workbook()
    for row in [("code", "size", "y", "zip"), (7, 0.5, "a", 501), (42, 10, "b", 2134), (123, 0, "a", 10001)]:
        book.active.append(row)
    for code, _size, _y, postcode in book.active.iter_rows(min_row=2):
        code.number_format = "000"
        postcode.number_format = "00000"
    book.save(tmp_path / "t.xlsx")
    command = [office, f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    subprocess.run(
        [*command, "--convert-to", suffix, "t.xlsx"], cwd=tmp_path, check=True, capture_output=True
    )
    table = engine.read_table(tmp_path / f"t.{suffix}")
    assert [[column.text(row) for column in table.columns] for row in range(3)] == [
        ["007", "0.5", "a", "00501"],
        ["042", "10", "b", "02134"],
        ["123", "0", "a", "10001"],
    ]


def test_an_xlsb_keeps_the_zeros_that_a_format_adds(tmp_path):
    def style(format_id):
        return record(47, pack("<HH12x", 0, format_id))

    def begin(record_type, count):
        return bytes([record_type & 0x7F | 0x80, record_type >> 7, 4]) + pack("<I", count)

    padded = record(44, pack("<HI", 164, 3) + "000".encode("utf-16-le"))
    styles = [begin(615, 1), padded, begin(626, 1), style(0), begin(617, 2), style(0), style(164)]
    last_row = row_record(7) + number_record(0, 7, style=1) + number_record(1, 8)
    write_changed_xlsb(tmp_path / "t.xlsb", last_row, styles=b"".join(styles))
    table = engine.read_table(tmp_path / "t.xlsb")
    assert [column.cells.text(len(table) - 1) for column in table.columns[:2]] == ["007", "8"]
