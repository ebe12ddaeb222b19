"""Cell addresses and ranges, written as Excel writes them. In the code, rows and columns count from 0."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from engine.arrays import IntArray
from engine.errors import DataError
from engine.messages import ItemList, message

_RANGE = re.compile(r"([A-Z]{1,3})([1-9][0-9]{0,6})?:([A-Z]{1,3})([1-9][0-9]{0,6})?")
_BELOW_EVERY_ROW = 9_999_998
_MAX_LISTED = 6


@dataclass(frozen=True)
class CellArea:
    """A rectangle of cells, with both ends included."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def parse(cls, text: str) -> "CellArea":
        """Parse a range such as A5:F15. The forms A5:F and A:F go on to the last row."""
        parts = _RANGE.fullmatch(re.sub(r"[\s$]", "", text).replace("：", ":").upper())
        if not parts:
            raise DataError(
                message("“{text}” is not a range of cells.", text=text),
                message("Give its first and last cell, as in A5:F15."),
            )
        first_letters, first_number, last_letters, last_number = parts.groups()
        first_row = int(first_number) - 1 if first_number else 0
        last_row = int(last_number) - 1 if last_number else _BELOW_EVERY_ROW
        top, bottom = sorted((first_row, last_row))
        left, right = sorted(map(column_index_from_letters, (first_letters, last_letters)))
        return cls(top, left, bottom, right)

    def __str__(self) -> str:
        last_row = "" if self.bottom == _BELOW_EVERY_ROW else self.bottom + 1
        return f"{cell_address(self.top, self.left)}:{column_letters(self.right)}{last_row}"

    @property
    def name(self) -> str:
        """Return the range as text, or just the address if it is one cell."""
        return cell_address(self.top, self.left) if self.size == 1 else str(self)

    @property
    def size(self) -> int:
        return (self.bottom - self.top + 1) * (self.right - self.left + 1)

    def extend_to_last_row(self) -> "CellArea":
        return CellArea(self.top, self.left, _BELOW_EVERY_ROW, self.right)


# openpyxl takes a tenth of a second to load, so it is imported on first use.
# The caches keep the import statements out of hot loops.
@cache
def column_letters(column: int) -> str:
    from openpyxl.utils import get_column_letter

    return get_column_letter(column + 1)


@cache
def column_index_from_letters(letters: str) -> int:
    from openpyxl.utils import column_index_from_string

    return column_index_from_string(letters) - 1


def cell_address(row: int, column: int) -> str:
    return f"{column_letters(column)}{row + 1}"


def absolute_address(row: int, column: int) -> str:
    """Return an address such as $B$3, which does not change when its formula is copied."""
    return f"${column_letters(column)}${row + 1}"


def absolute_range(top: int, left: int, bottom: int, right: int) -> str:
    """Return a range such as $A$1:$B$3, or just the address if it is one cell."""
    first = absolute_address(top, left)
    last = absolute_address(bottom, right)
    return first if first == last else f"{first}:{last}"


def sheet_reference(sheet: str, cells: str) -> str:
    """Return a reference such as 'My data'!A1 to cells of another sheet."""
    from openpyxl.utils import quote_sheetname

    name = sheet if sheet.isalpha() else quote_sheetname(sheet)
    return f"{name}!{cells}"


def list_first_items(items: Sequence[Any] | IntArray, format_item: Callable[[Any], object]) -> ItemList:
    """Return a short list for a message. `format_item` is called only for the items that are shown."""
    return ItemList([format_item(item) for item in items[:_MAX_LISTED]], _MAX_LISTED, total=len(items))


def list_row_ranges(rows: Sequence[int] | IntArray) -> ItemList:
    """Return ascending row indices as ranges of row numbers, as in “1–4, 9”."""
    numbers = np.asarray(rows) + 1
    ends = np.flatnonzero(np.diff(numbers) > 1)
    firsts = numbers[np.r_[0, ends + 1]].tolist()
    lasts = numbers[np.r_[ends, -1]].tolist()
    return list_first_items(list(zip(firsts, lasts, strict=True)), _format_run)


def _format_run(run: tuple[int, int]) -> str:
    first, last = run
    return str(first) if first == last else f"{first}–{last}"
