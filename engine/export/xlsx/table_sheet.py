"""Long sheets with one row for each row of a table, such as Data and Predictions."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.data.addresses import cell_address
from engine.data.column import Column, ColumnKind
from engine.export.xlsx.workbook import ExcelValue, WorkbookWriter
from engine.progress import Progress
from engine.working.render.text import text_width

_ROWS_AT_A_TIME = 500
_PORTRAIT_WIDTH = 95  # characters


@dataclass(frozen=True)
class SheetColumn:
    """A column of a long sheet. `values` returns the cells of a slice of rows, so they are made in chunks."""

    title: str
    values: Callable[[slice], Sequence[ExcelValue]]
    style_name: str = ""

    @classmethod
    def from_column(cls, column: Column) -> "SheetColumn":
        if not column.kind.is_numeric:
            labels = np.array([*column.labels, None], object)
            return cls(column.name, lambda rows: labels[column.values[rows]].tolist(), "text")
        return cls.from_numbers(column.name, column.values, value_style(column.kind, column.values))

    @classmethod
    def from_numbers(cls, title: str, values: FloatArray, style_name: str) -> "SheetColumn":
        """Return a column of numbers, in which NaN is an empty cell."""

        def cells(rows: slice) -> list[float | None]:
            return [None if math.isnan(value) else value for value in values[rows].tolist()]

        return cls(title, cells, style_name)

    @classmethod
    def from_row_numbers(cls, title: str, indices: IntArray) -> "SheetColumn":
        """Return a column with the numbers, from 1, of the table's rows at these indices."""
        return cls(title, lambda rows: (indices[rows] + 1).tolist(), "muted")


def value_style(kind: ColumnKind, values: FloatArray) -> str:
    """Return the name of the style that shows these values of a column in full."""
    if kind is ColumnKind.DATE:
        return "moment" if (values % 1 > 0).any() else "date"
    if kind is ColumnKind.TIME:
        return "" if (values < 0).any() else "time"  # Excel cannot show a negative time
    return "" if kind.is_numeric else "text"


def write_table_sheet(
    book: WorkbookWriter, sheet: Any, columns: Sequence[SheetColumn], row_count: int, progress: Progress
) -> None:
    """Write a frozen row of headings and `row_count` rows below it, and set the sheet up for printing."""
    widths = [column_width(column) for column in columns]
    for index, (column, width) in enumerate(zip(columns, widths, strict=True)):
        sheet.set_column(index, index, width)
        book.write_cell(sheet, 0, index, column.title, f"heading boxed text {_alignment(column)}")
    _write_rows(book, sheet, columns, row_count, progress)
    sheet.ignore_errors({"number_stored_as_text": f"A1:{cell_address(row_count, len(columns) - 1)}"})
    sheet.freeze_panes(1, 0)
    sheet.repeat_rows(0)
    if sum(widths) > _PORTRAIT_WIDTH:
        sheet.set_landscape()
    if sum(widths) > 2.5 * _PORTRAIT_WIDTH:  # on one page it would be too small to read
        sheet.fit_to_pages(math.ceil(sum(widths) / (1.6 * _PORTRAIT_WIDTH)), 0)


def _write_rows(
    book: WorkbookWriter, sheet: Any, columns: Sequence[SheetColumn], row_count: int, progress: Progress
) -> None:
    styles = [f"boxed {column.style_name} {_alignment(column)}" for column in columns]
    for start in range(0, row_count, _ROWS_AT_A_TIME):
        progress(start / row_count)
        rows = slice(start, min(start + _ROWS_AT_A_TIME, row_count))
        chunk = [column.values(rows) for column in columns]
        for row, values in enumerate(zip(*chunk, strict=True), start + 1):
            for index, value in enumerate(values):
                book.write_cell(sheet, row, index, value, styles[index])


def _alignment(column: SheetColumn) -> str:
    return "inset" if column.style_name == "text" else "right"


def column_width(column: SheetColumn) -> int:
    """Return a width in characters that suits the column's heading and its first rows."""
    if column.style_name in ("date", "time", "moment"):
        longest = 19 if column.style_name == "moment" else 10
    else:
        sample = column.values(slice(0, _ROWS_AT_A_TIME))
        texts = (f"{value:.8g}" if isinstance(value, float) else str(value or "") for value in sample)
        longest = max(map(text_width, texts), default=0)
    return min(max(longest, min(text_width(column.title), 24), 5) + 4, 50)
