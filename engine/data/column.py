"""One column: its cells as written, and the values that its kind makes of them."""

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

_DAYS_OF_THE_CALENDAR = (-693_593, 2_958_465)  # years 1 to 9999


class ColumnKind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    DATE = "date"
    TEXT = "text"

    @property
    def is_numeric(self) -> bool:
        return self in (ColumnKind.NUMBER, ColumnKind.DATE)


class ColumnRole(StrEnum):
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
    """`cells` are never cleaned in place, so a change of kind loses nothing."""

    id: int  # stable under edits: its place in the source sheet, or negative if it was added
    name: str
    kind: ColumnKind
    role: ColumnRole
    cells: Cells
    parse_format: ParseFormat
    values: NDArray[Any]  # numbers and dates: floats, NaN for a gap; otherwise places in `labels`, or -1
    labels: tuple[str, ...]  # edits only add to these, so that a class keeps its colour
    holds_class_codes: bool = False  # numbers that are read as categories because they are the target
    role_reason: Message | None = None  # for a role that was guessed and is not plain
    kind_set_by_user: bool = False  # by the user, so that no later guess overrules it
    role_set_by_user: bool = False
    is_typed_in: bool = False  # it began empty, so the guesses follow what is typed

    @classmethod
    def from_cells(
        cls, id: int, name: str, cells: Cells, kind: ColumnKind, role: ColumnRole, spelling: ParseFormat
    ) -> "Column":
        return cls(id, name, kind, role, cells, spelling, *_interpreted(cells, kind, spelling))

    def __len__(self) -> int:
        return len(self.cells)

    def __bool__(self) -> bool:
        return True  # even with no rows

    @cached_property
    def is_missing(self) -> BoolArray:
        gaps: BoolArray = np.isnan(self.values) if self.kind.is_numeric else self.values < 0
        return gaps

    @property
    def non_missing_values(self) -> NDArray[Any]:
        return self.values[~self.is_missing]

    @cached_property
    def is_unparsed(self) -> BoolArray:
        """The cells that hold something, yet count as gaps."""
        return self.is_missing & self.cells.is_filled if self.is_missing.any() else self.is_missing

    @cached_property
    def is_aliased(self) -> BoolArray:
        """The cells that are merged into another spelling."""
        aliases = {} if self.kind.is_numeric else self.parse_format.aliases
        if not aliases:
            return np.zeros(len(self), np.bool_)
        return self.cells.mask_for_texts([trim_text(text) in aliases for text in self.cells.texts])

    @cached_property
    def categories(self) -> tuple[str, ...]:
        """The labels in use, in order of first appearance."""
        if self.kind.is_numeric:
            return ()
        return tuple(self.labels[code] for code in codes_by_first_appearance(self.values, len(self.labels)))

    def text(self, row: int) -> str:
        """The cell's value as it is shown; empty for a gap."""
        value = self.values[row]
        if not self.kind.is_numeric:
            return self.labels[value] if value >= 0 else ""
        return (
            ""
            if math.isnan(value)
            else format_date(value)
            if self.kind is ColumnKind.DATE
            else format_exact(value)
        )

    def display_text(self, row: int) -> str:
        """The value, or what was written if nothing could be made of it."""
        return self.text(row) or self.cells.text(row)

    def factorize_display_texts(self) -> tuple[list[str], IntArray]:
        """The different texts on show, and each row's place among them."""
        texts: list[str] = []
        places = np.empty(len(self), np.intp)
        for chosen, keys in ((~self.is_missing, self.values), (self.is_missing, self._written_keys())):
            rows = np.flatnonzero(chosen)
            _, firsts, inverse = np.unique(keys[rows], return_index=True, return_inverse=True)
            places[rows] = len(texts) + inverse
            texts += map(self.display_text, rows[firsts].tolist())
        return texts, places

    def parse_as(self, kind: ColumnKind, spelling: ParseFormat | None = None) -> "Column":
        spelling = spelling or self.parse_format
        values, labels = _interpreted(self.cells, kind, spelling)
        return replace(
            self, kind=kind, parse_format=spelling, values=values, labels=labels, holds_class_codes=False
        )

    def take(self, rows: IntArray) -> "Column":
        return self._holding(self.cells.take(rows), self.values[rows])

    def with_cells(self, rows: IntArray, new: Cells) -> "Column":
        new_values, new_labels = _interpreted(new, self.kind, self.parse_format)
        labels, places = merge_texts(self.labels, new_labels)
        cells = self.cells.put(rows, new)
        if self.kind is ColumnKind.NUMBER and not cells.texts:
            return self._holding(cells, cells.numbers)
        values = self.values.copy()
        values[rows] = new_values if self.kind.is_numeric else places[new_values]
        return replace(self, cells=cells, values=values, labels=labels)

    def with_blanks(self, before: int, count: int) -> "Column":
        def widened(array: NDArray[Any], blank: float) -> NDArray[Any]:
            return np.concatenate([array[:before], np.full(count, blank, array.dtype), array[before:]])

        cells = Cells.compact(
            widened(self.cells.numbers, np.nan), widened(self.cells.codes, -1), self.cells.texts
        )
        return self._holding(cells, widened(self.values, np.nan if self.kind.is_numeric else -1))

    def _written_keys(self) -> NDArray[np.complex128]:
        """Equal for cells that are written alike."""
        return np.nan_to_num(self.cells.numbers) + 1j * np.where(self.cells.is_filled, self.cells.codes, -2)

    def _holding(self, cells: Cells, values: NDArray[Any]) -> "Column":
        is_same = self.kind is ColumnKind.NUMBER and not cells.texts  # then one array serves for both
        return replace(self, cells=cells, values=cells.numbers if is_same else values)


def _interpreted(
    cells: Cells, kind: ColumnKind, spelling: ParseFormat
) -> tuple[NDArray[Any], tuple[str, ...]]:
    if not kind.is_numeric:
        return _categories(cells, spelling)
    numbers = cells.numbers
    if cells.texts:
        meanings = np.array([_meaning(text, kind, spelling) for text in cells.texts])
        numbers = np.where(cells.codes >= 0, meanings[cells.codes], numbers)
    if kind is ColumnKind.DATE:
        first, last = _DAYS_OF_THE_CALENDAR
        numbers = np.where((numbers >= first) & (numbers <= last), numbers, np.nan)
    return numbers, ()


def _meaning(text: str, kind: ColumnKind, spelling: ParseFormat) -> float:
    is_serial = len(whole := text.partition(".")[0]) == 5 and whole.isdecimal()
    return (
        spelling.parse_date(text)
        if kind is ColumnKind.DATE and not is_serial
        else spelling.parse_number(text)
    )


def _categories(cells: Cells, spelling: ParseFormat) -> tuple[IntArray, tuple[str, ...]]:
    is_number = ~np.isnan(cells.numbers)
    numbers, number_codes = np.unique(cells.numbers[is_number], return_inverse=True)
    names = [spelling.parse_category(text) for text in (*cells.texts, *map(format_exact, numbers.tolist()))]
    written = cells.codes.copy()
    written[is_number] = len(cells.texts) + number_codes
    places = {"": -1}
    codes = np.full(len(names) + 1, -1, np.int32)
    for code in codes_by_first_appearance(written, len(names)).tolist():
        codes[code] = places.setdefault(names[code], len(places) - 1)
    return codes[written], tuple(places)[1:]
