"""How large a table may be."""

from engine.errors import DataError
from engine.messages import message

MOST_ROWS = 2_000_000
MOST_COLUMNS = 16_384
MOST_CELLS = 25_000_000
MOST_BYTES = 1_000_000_000
_SPARE_ROWS = 100  # for a header, titles and notes


def fits(rows: int, columns: int) -> bool:
    rows -= _SPARE_ROWS
    return rows <= MOST_ROWS and columns <= MOST_COLUMNS and rows * columns <= MOST_CELLS


def require_fit(rows: int, columns: int) -> None:
    if not fits(rows, columns):
        raise too_large()


def too_large() -> DataError:
    return DataError(
        message(
            "The table is too large: Chalktree holds up to {rows} rows, {columns} columns and {cells} cells.",
            rows=MOST_ROWS,
            columns=MOST_COLUMNS,
            cells=MOST_CELLS,
        ),
        message("Keep a sample of the rows, or only the columns that you need."),
    )
