"""Places in a sheet, written as Excel writes them. In the code, rows and columns count from 0."""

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
_MOST_NAMED = 6


@dataclass(frozen=True)
class CellArea:
    """A rectangle of cells, with both ends included."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def parse(cls, text: str) -> "CellArea":
        """A5:F15, or A5:F or A:F to go on to the last row."""
        parts = _RANGE.fullmatch(re.sub(r"[\s$]", "", text).replace("：", ":").upper())
        if not parts:
            raise DataError(
                message("“{text}” is not a range of cells.", text=text),
                message("Give its first and last cell, as in A5:F15."),
            )
        top, bottom = sorted((int(parts[2] or 1) - 1, int(parts[4]) - 1 if parts[4] else _BELOW_EVERY_ROW))
        left, right = sorted((column_index_from_letters(parts[1]), column_index_from_letters(parts[3])))
        return cls(top, left, bottom, right)

    def __str__(self) -> str:
        last_row = "" if self.bottom == _BELOW_EVERY_ROW else self.bottom + 1
        return f"{cell_address(self.top, self.left)}:{column_letters(self.right)}{last_row}"

    @property
    def name(self) -> str:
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
    """One that stays put when its formula is copied."""
    return f"${column_letters(column)}${row + 1}"


def absolute_range(top: int, left: int, bottom: int, right: int) -> str:
    return ":".join(dict.fromkeys([absolute_address(top, left), absolute_address(bottom, right)]))


def sheet_reference(sheet: str, cells: str) -> str:
    from openpyxl.utils import quote_sheetname

    name = sheet if sheet.isalpha() else quote_sheetname(sheet)
    return f"{name}!{cells}"


def list_first_items(items: Sequence[Any] | IntArray, worded: Callable[[Any], object]) -> ItemList:
    """A listing that words only the items it has room for."""
    return ItemList([worded(item) for item in items[:_MOST_NAMED]], _MOST_NAMED, total=len(items))


def list_row_ranges(rows: Sequence[int] | IntArray) -> ItemList:
    """Ascending rows, as in “1–4, 9”."""
    numbers = np.asarray(rows) + 1
    ends = np.flatnonzero(np.diff(numbers) > 1)
    runs = list(zip(numbers[np.r_[0, ends + 1]].tolist(), numbers[np.r_[ends, -1]].tolist(), strict=True))
    return list_first_items(runs, lambda run: "–".join(map(str, dict.fromkeys(run))))
