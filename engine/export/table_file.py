"""Saving the table by itself, as a workbook or as CSV."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from engine.digits import DEFAULT_DECIMALS
from engine.errors import DataError
from engine.export.book import MOST_COLUMNS, MOST_ROWS, Value, writing_book
from engine.export.listing import Field, write_listing
from engine.files import WriteError, replacing
from engine.messages import _, message
from engine.progress import Progress, unwatched
from engine.table.column import Column
from engine.table.table import Table

_ROWS_AT_A_TIME = 2000
_NUMBER = re.compile(r"-[0-9.]+(?:e[-+][0-9]+)?")


def save_table(table: Table, path: Path, progress: Progress = unwatched) -> None:
    """Cells that count as missing keep what was written in them."""
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise WriteError(
            message("A table cannot be saved as “{file}”.", file=path.name),
            message("Give a name that ends in .xlsx or .csv."),
        )
    require_writable(table, path)
    if path.suffix.lower() == ".csv":
        write_csv(table, path, progress, {})
        return
    with writing_book(path, DEFAULT_DECIMALS, progress) as book:
        fields = [field_of(column) for column in table.columns]
        write_listing(book, book.add_sheet(_("Data")), fields, len(table), progress)


def require_other_name(table: Table, path: Path) -> None:
    if table.source.path and path.resolve() == Path(table.source.path).resolve():
        raise WriteError(
            message(
                "“{file}” is the file that the table came from, and Chalktree never changes that.",
                file=path.name,
            ),
            message("Choose another name."),
        )


def require_writable(table: Table, path: Path) -> None:
    require_other_name(table, path)
    if path.suffix.lower() == ".xlsx" and (len(table) >= MOST_ROWS or len(table.columns) >= MOST_COLUMNS):
        raise DataError(
            message("The table is larger than a sheet in Excel can be."),
            message(
                "A sheet holds up to {rows} rows and {columns} columns.",
                rows=MOST_ROWS - 1,
                columns=MOST_COLUMNS - 1,
            ),
        )


def field_of(column: Column) -> Field:
    cleaned = Field.of_column(column)

    def values(rows: slice) -> list[Value]:
        pairs = zip(range(len(column))[rows], cleaned.values(rows), strict=True)
        return [column.cells.text(row) if value is None else value for row, value in pairs]

    return replace(cleaned, values=values) if column.unread.any() else cleaned


def write_csv(table: Table, path: Path, progress: Progress, added: Mapping[str, Sequence[str]]) -> None:
    with replacing(path) as stream:
        text = io.TextIOWrapper(stream, "utf-8-sig", newline="")  # without the mark, Excel garbles Chinese
        writer = csv.writer(text)
        writer.writerow(map(inert, [*table.names, *added]))
        for row in range(len(table)):
            if row % _ROWS_AT_A_TIME == 0:
                progress(row / len(table))
            texts = [
                *(column.shown(row) for column in table.columns),
                *(each[row] for each in added.values()),
            ]
            writer.writerow(map(inert, texts))
        text.detach()


def inert(text: str) -> str:
    """A leading space keeps a spreadsheet from taking text for a formula. Reading trims it again."""
    is_like_a_formula = (
        len(text) > 1 and text.startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text)
    )
    return " " + text if is_like_a_formula else text
