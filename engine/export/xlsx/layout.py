"""A sheet that is laid out freely, and written in order at the end."""

import io
import math
import struct
from bisect import bisect
from collections.abc import Collection, Mapping
from itertools import accumulate, groupby
from typing import Any

from engine.export.xlsx.limits import MAX_ROWS
from engine.export.xlsx.workbook import ExcelValue, LiveFormula, WorkbookWriter
from engine.working.render.text import text_width

# In points. The room on an A4 page is understated, because programs measure type differently.
_PORTRAIT, _LANDSCAPE = (509, 720), (756, 478)
_LINE_HEIGHT, _CHARACTER, _COLUMN_PADDING = 15, 5.25, 3.75
_SMALLEST_PORTRAIT_SCALE = 0.8
_TALLEST_ROW = 409
_PICTURE_DENSITY = 2  # pictures are drawn at twice their size, to print sharply
_POINTS_A_PIXEL = 0.75


class SheetLayout:
    def __init__(self, book: WorkbookWriter, sheet: Any, widths: list[float]) -> None:
        self.book = book
        self.sheet = sheet
        self.widths = widths
        self._cells: dict[tuple[int, int], tuple[ExcelValue, str, int]] = {}
        self._heights: dict[int, float] = {}
        self._choices: list[tuple[int, int, int, int, Mapping[str, object]]] = []

    def put(self, row: int, column: int, value: ExcelValue, look: str = "", span: int = 1) -> None:
        self._cells[row, column] = (value, look, span)
        text = value.value if isinstance(value, LiveFormula) else value
        height = 26.0 if "title" in look else 20.0 if "section" in look else 0.0
        if isinstance(text, str) and ("wrap" in look or "heading" in look):
            # Excel does not fit a row to merged cells, so the lines are estimated.
            room = max(1.0, sum(self.widths[column : column + span]) - 1)
            lines = sum(math.ceil(max(1, text_width(line)) / room) for line in text.split("\n"))
            height = max(height, min(_LINE_HEIGHT * lines + 2, _TALLEST_ROW))
        if height:
            self._heights[row] = max(self._heights.get(row, 0), height)

    def put_line(self, row: int, value: ExcelValue, look: str = "wrap") -> None:
        """A cell as wide as the page."""
        self.put(row, 0, value, look, len(self.widths))

    def set_min_row_height(self, row: int, points: float) -> None:
        """The row needs a cell, if only an empty one."""
        self._heights[row] = min(max(self._heights.get(row, 0), points), _TALLEST_ROW)

    def put_picture(
        self, row: int, png: bytes, description: str, room: tuple[int, int], top: int = 0
    ) -> None:
        """In one tall row, which no program refits. `room` and the margin `top` are in pixels."""
        width, height = struct.unpack(">II", png[16:24])
        scale = min(1 / _PICTURE_DENSITY, room[0] / width, room[1] / height)
        self.put(row, 0, None)
        self.set_min_row_height(row, height * scale * _POINTS_A_PIXEL + 8)
        options = {
            "x_scale": scale,
            "y_scale": scale,
            "y_offset": top,
            "description": description,
            "object_position": 3,
        }
        self.sheet.insert_image(row, 0, "picture.png", {"image_data": io.BytesIO(png), **options})

    def add_validation(self, row: int, first: int, last: int, rule: Mapping[str, object]) -> None:
        self._choices.append((row, first, row, last, rule))

    def set_page_breaks(
        self, sections: Collection[int], paragraphs: Collection[int], end: int, least_fill: float = 0.75
    ) -> None:
        """Each page ends before a section, or else a paragraph, if one starts near its foot."""
        width = sum(_CHARACTER * width + _COLUMN_PADDING for width in self.widths)
        across, down = _PORTRAIT
        if _SMALLEST_PORTRAIT_SCALE * width > across:
            across, down = _LANDSCAPE
            self.sheet.set_landscape()
        room = down * max(1, width / across)
        tops = [0, *accumulate(self._heights.get(row, _LINE_HEIGHT) for row in range(end))]
        breaks = [0]
        while tops[-1] - tops[breaks[-1]] > room:
            last = max(bisect(tops, tops[breaks[-1]] + room) - 1, breaks[-1] + 1)
            foot = range(last, bisect(tops, tops[breaks[-1]] + least_fill * room), -1)
            breaks.append(next((row for rows in (sections, paragraphs) for row in foot if row in rows), last))
        self.sheet.set_h_pagebreaks(breaks[1:])

    def write(self) -> None:
        self._hide_green_triangles()
        for choice in self._choices:
            self.sheet.data_validation(*choice)
        for column, width in enumerate(self.widths):
            self.sheet.set_column(column, column, width)
        for (row, column), (value, look, span) in sorted(self._cells.items()):
            if row in self._heights:
                self.sheet.set_row(row, self._heights[row])
            if span > 1:
                self.sheet.merge_range(row, column, row, column + span - 1, "", self.book.format(look))
            self.book.write_cell(self.sheet, row, column, value, look)

    def _hide_green_triangles(self) -> None:
        """Excel would flag a category such as “010”, and a formula that differs from its neighbours.

        It obeys only one rule for a cell, and XlsxWriter puts only one kind of warning in a rule.
        """
        formula_rows = {
            row for (row, _column), cell in self._cells.items() if isinstance(cell[0], LiveFormula)
        }
        end = max(formula_rows, default=0) + 1
        texts = [f"A1:A{end}", f"A{end + 1}:XFD{MAX_ROWS}"]
        formulas: list[str] = []
        digit_rows = {
            row for (row, column), cell in self._cells.items() if column and _looks_like_a_number(cell[0])
        }
        text_rows = digit_rows - formula_rows
        for is_text, run in groupby(range(end), text_rows.__contains__):
            rows = list(run)
            (texts if is_text else formulas).append(f"B{rows[0] + 1}:XFD{rows[-1] + 1}")
        rules = {"number_stored_as_text": texts, "formula_differs": formulas}
        self.sheet.ignore_errors({name: " ".join(ranges) for name, ranges in rules.items() if ranges})


def _looks_like_a_number(value: ExcelValue) -> bool:
    return isinstance(value, str) and value.strip("+-.,%$ ").replace(".", "").replace(",", "").isdecimal()
