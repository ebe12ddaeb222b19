"""One column of a table: its raw cells, and the values that are parsed from them."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import BoolArray, IntArray, codes_by_first_appearance
from engine.data.cells import Cells, merge_texts
from engine.data.parsing import ParseFormat, trim_text
from engine.formatting import format_date, format_exact
from engine.messages import Message, message

_VALID_DAY_RANGE = (-693_593, 2_958_465)  # years 1 to 9999


class ColumnKind(StrEnum):
    """How a column's cells are parsed. Dates count as numeric, and are held as days."""

    NUMBER = "number"
    CATEGORY = "category"
    DATE = "date"
    TEXT = "text"

    @property
    def is_numeric(self) -> bool:
        return self in (ColumnKind.NUMBER, ColumnKind.DATE)


class ColumnRole(StrEnum):
    """What a column is used for. A label column names the rows."""

    INPUT = "input"
    TARGET = "target"
    LABEL = "label"
    IGNORED = "ignored"


KIND_NAMES = {
    ColumnKind.NUMBER: message("Number"),
    ColumnKind.CATEGORY: message("Category"),
    ColumnKind.DATE: message("Date"),
    ColumnKind.TEXT: message("Text"),
}
ROLE_NAMES = {
    ColumnRole.INPUT: message("Input"),
    ColumnRole.TARGET: message("Target"),
    ColumnRole.LABEL: message("Row label"),
    ColumnRole.IGNORED: message("Ignored"),
}


@dataclass(frozen=True, eq=False)
class Column:
    """An immutable column. It keeps its raw `cells` beside its `values`, so changing kind loses nothing."""

    id: int  # stable under edits: its index in the source sheet, or negative if it was added
    name: str
    kind: ColumnKind
    role: ColumnRole
    cells: Cells
    parse_format: ParseFormat
    values: NDArray[Any]  # numbers, days or indices into `labels`; NaN or -1 if missing
    labels: tuple[str, ...]  # edits only add to these, so that a class keeps its colour
    holds_class_codes: bool = False  # numbers that are read as categories because they are the target
    role_reason: Message | None = None  # explains an inferred role that is not obvious
    kind_set_by_user: bool = False  # so that no later inference overrules it
    role_set_by_user: bool = False
    is_typed_in: bool = False  # it began empty, so its kind and role are inferred again as the user types

    @classmethod
    def from_cells(
        cls, id: int, name: str, cells: Cells, kind: ColumnKind, role: ColumnRole, parse_format: ParseFormat
    ) -> "Column":
        values, labels = _parse_cells(cells, kind, parse_format)
        return cls(id, name, kind, role, cells, parse_format, values, labels)

    def __len__(self) -> int:
        return len(self.cells)

    def __bool__(self) -> bool:
        return True  # even with no rows

    @cached_property
    def is_missing(self) -> BoolArray:
        mask: BoolArray = np.isnan(self.values) if self.kind.is_numeric else self.values < 0
        return mask

    @property
    def non_missing_values(self) -> NDArray[Any]:
        return self.values[~self.is_missing]

    @cached_property
    def is_unparsed(self) -> BoolArray:
        """Return which cells hold something and yet count as missing."""
        return self.is_missing & self.cells.is_filled if self.is_missing.any() else self.is_missing

    @cached_property
    def is_aliased(self) -> BoolArray:
        """Return which cells are merged into another spelling of their category."""
        aliases = {} if self.kind.is_numeric else self.parse_format.aliases
        if not aliases:
            return np.zeros(len(self), np.bool_)
        return self.cells.mask_for_texts([trim_text(text) in aliases for text in self.cells.texts])

    @cached_property
    def categories(self) -> tuple[str, ...]:
        """Return the labels in use, in order of first appearance."""
        if self.kind.is_numeric:
            return ()
        return tuple(self.labels[code] for code in codes_by_first_appearance(self.values, len(self.labels)))

    def text(self, row: int) -> str:
        """Return a row's parsed value as text, which is empty if the value is missing."""
        value = self.values[row]
        if not self.kind.is_numeric:
            return self.labels[value] if value >= 0 else ""
        if math.isnan(value):
            return ""
        return format_date(value) if self.kind is ColumnKind.DATE else format_exact(value)

    def display_text(self, row: int) -> str:
        """Return a row's value as text, or the raw cell if it could not be parsed."""
        return self.text(row) or self.cells.text(row)

    def factorize_display_texts(self) -> tuple[list[str], IntArray]:
        """Return the distinct display texts, and each row's index among them."""
        texts: list[str] = []
        indices = np.empty(len(self), np.intp)
        for mask, keys in ((~self.is_missing, self.values), (self.is_missing, self._raw_cell_keys())):
            rows = np.flatnonzero(mask)
            _, firsts, inverse = np.unique(keys[rows], return_index=True, return_inverse=True)
            indices[rows] = len(texts) + inverse
            texts += map(self.display_text, rows[firsts].tolist())
        return texts, indices

    def parse_as(self, kind: ColumnKind, parse_format: ParseFormat | None = None) -> "Column":
        """Return the column with its raw cells parsed again, by default in its current format."""
        parse_format = parse_format or self.parse_format
        values, labels = _parse_cells(self.cells, kind, parse_format)
        return replace(
            self, kind=kind, parse_format=parse_format, values=values, labels=labels, holds_class_codes=False
        )

    def take(self, rows: IntArray) -> "Column":
        return self._with_contents(self.cells.take(rows), self.values[rows])

    def with_cells(self, rows: IntArray, new: Cells) -> "Column":
        """Return a copy in which `rows` hold the cells of `new`. Only those rows are parsed."""
        new_values, new_labels = _parse_cells(new, self.kind, self.parse_format)
        labels, code_map = merge_texts(self.labels, new_labels)
        cells = self.cells.put(rows, new)
        if self.kind is ColumnKind.NUMBER and not cells.texts:
            return self._with_contents(cells, cells.numbers)
        values = self.values.copy()
        values[rows] = new_values if self.kind.is_numeric else code_map[new_values]
        return replace(self, cells=cells, values=values, labels=labels)

    def with_blanks(self, before: int, count: int) -> "Column":
        """Return a copy with `count` blank cells inserted before the row `before`."""

        def insert_blanks(array: NDArray[Any], blank: float) -> NDArray[Any]:
            return np.concatenate([array[:before], np.full(count, blank, array.dtype), array[before:]])

        numbers = insert_blanks(self.cells.numbers, np.nan)
        codes = insert_blanks(self.cells.codes, -1)
        values = insert_blanks(self.values, np.nan if self.kind.is_numeric else -1)
        return self._with_contents(Cells.compact(numbers, codes, self.cells.texts), values)

    def _raw_cell_keys(self) -> NDArray[np.complex128]:
        """Return a key for each row, equal for rows whose raw cells are equal."""
        return np.nan_to_num(self.cells.numbers) + 1j * np.where(self.cells.is_filled, self.cells.codes, -2)

    def _with_contents(self, cells: Cells, values: NDArray[Any]) -> "Column":
        shares_array = self.kind is ColumnKind.NUMBER and not cells.texts  # then one array serves for both
        return replace(self, cells=cells, values=cells.numbers if shares_array else values)


def _parse_cells(
    cells: Cells, kind: ColumnKind, parse_format: ParseFormat
) -> tuple[NDArray[Any], tuple[str, ...]]:
    """Return the `values` and `labels` of a column of this kind."""
    if not kind.is_numeric:
        return _parse_categories(cells, parse_format)
    numbers = cells.numbers
    if cells.texts:
        parsed_texts = np.array([_parse_numeric_text(text, kind, parse_format) for text in cells.texts])
        numbers = np.where(cells.codes >= 0, parsed_texts[cells.codes], numbers)
    if kind is ColumnKind.DATE:
        first, last = _VALID_DAY_RANGE
        numbers = np.where((numbers >= first) & (numbers <= last), numbers, np.nan)
    return numbers, ()


def _parse_numeric_text(text: str, kind: ColumnKind, parse_format: ParseFormat) -> float:
    whole_part = text.partition(".")[0]
    is_serial_date = len(whole_part) == 5 and whole_part.isdecimal()  # such as 45292
    if kind is ColumnKind.DATE and not is_serial_date:
        return parse_format.parse_date(text)
    return parse_format.parse_number(text)


def _parse_categories(cells: Cells, parse_format: ParseFormat) -> tuple[IntArray, tuple[str, ...]]:
    """Return each row's code, or -1 if it is missing, and the labels in order of first appearance."""
    is_number = ~np.isnan(cells.numbers)
    numbers, number_codes = np.unique(cells.numbers[is_number], return_inverse=True)
    names = [
        parse_format.parse_category(text) for text in (*cells.texts, *map(format_exact, numbers.tolist()))
    ]
    raw_codes = cells.codes.copy()
    raw_codes[is_number] = len(cells.texts) + number_codes
    code_by_label = {"": -1}
    codes = np.full(len(names) + 1, -1, np.int32)
    for code in codes_by_first_appearance(raw_codes, len(names)).tolist():
        codes[code] = code_by_label.setdefault(names[code], len(code_by_label) - 1)
    return codes[raw_codes], tuple(code_by_label)[1:]
