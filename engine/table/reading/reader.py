"""Opening any file that holds a table."""

from os import PathLike
from pathlib import Path

import numpy as np

from engine.errors import DataError
from engine.messages import counted, message
from engine.progress import Progress, unwatched
from engine.table.guessing import guessed_columns
from engine.table.reading.delimited import read_delimited
from engine.table.reading.sheet import Sheet
from engine.table.reading.workbook import read_workbook
from engine.table.table import Source, Table

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_table(
    path: str | PathLike[str],
    sheet: str | None = None,
    *,
    header_row: int | None = None,
    encoding: str | None = None,
    progress: Progress = unwatched,
) -> Table:
    """Read a workbook or a text file. `header_row` counts from 1, as Excel does."""
    path = Path(path)
    try:
        with path.open("rb") as stream:
            is_workbook = stream.read(4) in _WORKBOOK_SIGNATURES
        cells = (
            read_workbook(path, sheet, progress) if is_workbook else read_delimited(path, encoding, progress)
        )
    except FileNotFoundError as error:
        raise DataError(
            message("There is no file “{file}”.", file=str(path)), message("Check its name and folder.")
        ) from error
    except OSError as error:
        raise DataError(
            message("“{file}” could not be opened ({reason}).", file=path.name, reason=error.strerror),
            message("Choose a file that you may read, and close it in other programs."),
        ) from error
    return _table_in(cells, path, header_row).with_guessed_target()


def _table_in(sheet: Sheet, path: Path, header_row: int | None) -> Table:
    columns = [cells for cells in sheet.columns if cells.filled.any()]
    widths = np.sum([cells.filled for cells in columns], axis=0) if columns else np.zeros(1)
    header = int(np.argmax(2 * widths > widths.max())) if header_row is None else header_row - sheet.first_row
    rows = np.flatnonzero(widths)
    above, rows = rows[rows < header], rows[rows > header]
    if header < 0 or not len(rows):
        raise DataError(
            message("“{file}” has no data rows.", file=path.name),
            message("Choose a file with a row of column names and rows of data under it."),
        )
    typed, notes = guessed_columns(
        [cells.text(header) for cells in columns],
        [cells.take(rows) for cells in columns],
        sheet.decimal_comma,
    )
    if len(above):
        left_out = counted(
            "One row above the header was left out.", "{n} rows above the header were left out.", len(above)
        )
        notes = (left_out, *notes)
    return Table(
        typed, rows + sheet.first_row, Source(str(path), sheet.name, header + sheet.first_row), notes
    )
