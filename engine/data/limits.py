"""How large a table may be."""

from engine.errors import DataError
from engine.messages import message

MAX_HOMEWORK_ROWS = 50  # a table this small is taken for an exercise from a textbook
MAX_CLASSES = 200
MAX_TABLE_ROWS = 2_000_000
MAX_TABLE_COLUMNS = 16_384
MAX_TABLE_CELLS = 25_000_000
MAX_FILE_BYTES = 1_000_000_000
_SPARE_ROWS = 100  # for a header, titles and notes


def is_within_limits(rows: int, columns: int) -> bool:
    rows -= _SPARE_ROWS
    return rows <= MAX_TABLE_ROWS and columns <= MAX_TABLE_COLUMNS and rows * columns <= MAX_TABLE_CELLS


def require_within_limits(rows: int, columns: int) -> None:
    if not is_within_limits(rows, columns):
        raise table_too_large_error()


def table_too_large_error() -> DataError:
    return DataError(
        message(
            "The table is too large: Chalktree holds up to {rows} rows, {columns} columns and {cells} cells.",
            rows=MAX_TABLE_ROWS,
            columns=MAX_TABLE_COLUMNS,
            cells=MAX_TABLE_CELLS,
        ),
        message("Keep a sample of the rows, or only the columns that you need."),
    )
