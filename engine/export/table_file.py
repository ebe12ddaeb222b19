"""Saving the table by itself, as a workbook or as CSV."""

import codecs
import csv
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from engine.data.column import Column
from engine.data.table import Table
from engine.errors import DataError
from engine.export.xlsx.limits import MAX_COLUMNS, MAX_ROWS
from engine.export.xlsx.table_sheet import SheetColumn, write_table_sheet
from engine.export.xlsx.workbook import ExcelValue, create_workbook
from engine.files import OutputFile, WriteError
from engine.formatting import DEFAULT_DECIMALS
from engine.messages import _, message
from engine.progress import Progress, ignore_progress

_ROWS_AT_A_TIME = 2000
_NEGATIVE_NUMBER = re.compile(r"-[0-9.]+(?:e[-+][0-9]+)?")


def save_table(table: Table, output: OutputFile, progress: Progress = ignore_progress) -> None:
    """Save the table as a workbook or CSV. Cells that count as missing keep what was written in them."""
    if output.suffix not in (".xlsx", ".csv"):
        raise WriteError(
            message("A table cannot be saved as “{file}”.", file=output.path.name),
            message("Give a name that ends in .xlsx or .csv."),
        )
    if output.suffix == ".csv":
        write_csv(table, output, progress, {})
        return
    check_sheet_size(len(table), len(table.columns))
    with create_workbook(output, DEFAULT_DECIMALS, progress) as book:
        columns = [to_sheet_column(column) for column in table.columns]
        write_table_sheet(book, book.add_sheet(_("Data")), columns, len(table), progress)


def check_sheet_size(row_count: int, column_count: int) -> None:
    """Refuse a table that leaves no room on a sheet for its headings and row numbers."""
    if row_count >= MAX_ROWS or column_count >= MAX_COLUMNS:
        raise DataError(
            message("The table is larger than a sheet in Excel can be."),
            message(
                "A sheet holds up to {rows} rows and {columns} columns.",
                rows=MAX_ROWS - 1,
                columns=MAX_COLUMNS - 1,
            ),
        )


def to_sheet_column(column: Column) -> SheetColumn:
    """Return a column for a sheet, in which a cell that could not be parsed keeps its original text."""
    cleaned = SheetColumn.from_column(column)

    def values(rows: slice) -> list[ExcelValue]:
        pairs = zip(range(len(column))[rows], cleaned.values(rows), strict=True)
        return [column.cells.text(row) if value is None else value for row, value in pairs]

    return replace(cleaned, values=values) if column.is_unparsed.any() else cleaned


def write_csv(
    table: Table, output: OutputFile, progress: Progress, extra_columns: Mapping[str, Sequence[str]]
) -> None:
    """Write the table as CSV, followed by `extra_columns`, which gives each further heading's texts."""
    with output.open() as stream:
        writer = csv.writer(codecs.getwriter("utf-8-sig")(stream))  # without the mark, Excel garbles Chinese
        writer.writerow(map(escape_csv_formula, [*table.names, *extra_columns]))
        for row in range(len(table)):
            if row % _ROWS_AT_A_TIME == 0:
                progress(row / len(table))
            texts = [
                *(column.display_text(row) for column in table.columns),
                *(column_texts[row] for column_texts in extra_columns.values()),
            ]
            writer.writerow(map(escape_csv_formula, texts))


def escape_csv_formula(text: str) -> str:
    """Put a space before text that a spreadsheet would take for a formula. Reading trims it again."""
    is_like_a_formula = (
        len(text) > 1 and text.startswith(("=", "+", "-", "@")) and not _NEGATIVE_NUMBER.fullmatch(text)
    )
    return " " + text if is_like_a_formula else text
