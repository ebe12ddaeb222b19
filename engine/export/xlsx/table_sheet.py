"""Long sheets with one row for each of the table's: Data and Predictions."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.arrays import FloatArray
from engine.data.addresses import cell_address
from engine.data.column import Column, ColumnKind
from engine.export.xlsx.workbook import ExcelValue, WorkbookWriter
from engine.progress import Progress
from engine.working.render.text import text_width

_ROWS_AT_A_TIME = 500
_PORTRAIT_WIDTH = 95  # characters


@dataclass(frozen=True)
class SheetColumn:
    title: str
    values: Callable[[slice], Sequence[ExcelValue]]
    style_name: str = ""

    @classmethod
    def from_column(cls, column: Column) -> "SheetColumn":
        if not column.kind.is_numeric:
            labels = np.array([*column.labels, None], object)
            return cls(column.name, lambda rows: labels[column.values[rows]].tolist(), "text")
        look = ""
        if column.kind is ColumnKind.DATE:
            look = "moment" if (column.values[~column.is_missing] % 1).any() else "date"
        return cls.from_numbers(column.name, column.values, look)

    @classmethod
    def from_numbers(cls, title: str, values: FloatArray, look: str) -> "SheetColumn":
        return cls(title, lambda rows: [None if math.isnan(x) else x for x in values[rows].tolist()], look)

    @classmethod
    def from_row_numbers(cls, title: str, length: int) -> "SheetColumn":
        return cls(title, range(1, length + 1).__getitem__, "muted")


def write_table_sheet(
    book: WorkbookWriter, sheet: Any, fields: Sequence[SheetColumn], length: int, progress: Progress
) -> None:
    widths = [column_width(field) for field in fields]
    for place, (field, width) in enumerate(zip(fields, widths, strict=True)):
        sheet.set_column(place, place, width)
        book.write_cell(sheet, 0, place, field.title, f"heading boxed text {_side(field)}")
    _write_rows(book, sheet, fields, length, progress)
    sheet.ignore_errors({"number_stored_as_text": f"A1:{cell_address(length, len(fields) - 1)}"})
    sheet.freeze_panes(1, 0)
    sheet.repeat_rows(0)
    if sum(widths) > _PORTRAIT_WIDTH:
        sheet.set_landscape()
    if sum(widths) > 2.5 * _PORTRAIT_WIDTH:  # on one page it would be too small to read
        sheet.fit_to_pages(math.ceil(sum(widths) / (1.6 * _PORTRAIT_WIDTH)), 0)


def _write_rows(
    book: WorkbookWriter, sheet: Any, fields: Sequence[SheetColumn], length: int, progress: Progress
) -> None:
    looks = [f"boxed {field.style_name} {_side(field)}" for field in fields]
    for start in range(0, length, _ROWS_AT_A_TIME):
        progress(start / length)
        rows = slice(start, min(start + _ROWS_AT_A_TIME, length))
        columns = [field.values(rows) for field in fields]
        for row, values in enumerate(zip(*columns, strict=True), start + 1):
            for column, value in enumerate(values):
                book.write_cell(sheet, row, column, value, looks[column])


def _side(field: SheetColumn) -> str:
    return "inset" if field.style_name == "text" else "right"


def column_width(field: SheetColumn) -> int:
    if field.style_name in ("date", "moment"):
        longest = 10 if field.style_name == "date" else 19
    else:
        sample = field.values(slice(0, _ROWS_AT_A_TIME))
        texts = (f"{value:.8g}" if isinstance(value, float) else str(value or "") for value in sample)
        longest = max(map(text_width, texts), default=0)
    return min(max(longest, min(text_width(field.title), 24), 5) + 4, 50)
