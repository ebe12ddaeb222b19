"""One column of a table: its raw cells, and the values that are parsed from them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import BoolArray, IntArray, codes_by_first_appearance
from engine.data.cells import Cells, merge_texts
from engine.data.parsing import ParseFormat, trim_text
from engine.formatting import format_date, format_exact, format_time
from engine.messages import Message, message

VALID_DAY_RANGE = (-693_593, 2_958_465)  # years 1 to 9999


class ColumnKind(StrEnum):
    """How a column's cells are parsed. Dates and times count as numeric, and are held as days."""

    NUMBER = "number"
    CATEGORY = "category"
    DATE = "date"
    TIME = "time"
    TEXT = "text"

    @property
    def is_numeric(self) -> bool:
        return self in (ColumnKind.NUMBER, ColumnKind.DATE, ColumnKind.TIME)

    def format_value(self, value: float) -> str:
        """Return a value of a numeric kind as the number, the date or the time that the user reads."""
        if self is ColumnKind.DATE:
            return format_date(value)
        return format_time(value) if self is ColumnKind.TIME else format_exact(value)

    def parse_value(self, text: str, parse_format: ParseFormat = ParseFormat()) -> float:
        """Return the value of a numeric kind that `text` stands for, or NaN."""
        if self is ColumnKind.TIME:
            is_day_fraction = text.startswith(("0.", "0,")) or text == "0"  # a time that has lost its format
            return parse_format.parse_number(text) if is_day_fraction else parse_format.parse_time(text)
        whole_part = text.partition(".")[0]
        is_serial_date = len(whole_part) == 5 and whole_part.isdecimal()  # such as 45292
        if self is ColumnKind.DATE and not is_serial_date:
            return parse_format.parse_date_or_month(text)
        return parse_format.parse_number(text)


class ColumnRole(StrEnum):
    """What a column is used for.

    A label names each row, and a count says how many rows it stands for. A group is tested together.
    """

    INPUT = "input"
    TARGET = "target"
    LABEL = "label"
    COUNT = "count"
    GROUP = "group"
    IGNORED = "ignored"


KIND_NAMES = {
    ColumnKind.NUMBER: message("Number"),
    ColumnKind.CATEGORY: message("Category"),
    ColumnKind.DATE: message("Date"),
    ColumnKind.TIME: message("Time of day"),
    ColumnKind.TEXT: message("Text"),
}
ROLE_NAMES = {
    ColumnRole.INPUT: message("Input"),
    ColumnRole.TARGET: message("Target"),
    ColumnRole.LABEL: message("Row label"),
    ColumnRole.COUNT: message("Count of rows"),
    ColumnRole.GROUP: message("Group of rows"),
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
    is_derived: bool = False  # a preparation step computes its cells
    listed_categories: tuple[str, ...] = ()  # in the order that a file or a step gives, used or not
    is_ordinal: bool = False  # whether that order is a scale, as S, M, L is
    positive_class: str | None = None  # the class of interest, if the user has chosen one

    @classmethod
    def from_cells(
        cls, id: int, name: str, cells: Cells, kind: ColumnKind, role: ColumnRole, parse_format: ParseFormat
    ) -> "Column":
        values, labels = parse_cells(cells, kind, parse_format)
        listed = () if kind.is_numeric else parse_format.declared_categories
        return cls(id, name, kind, role, cells, parse_format, values, labels, listed_categories=listed)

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
        """Return the labels in use: the listed ones in their order, then others as they first appear."""
        if self.kind.is_numeric:
            return ()
        used = [self.labels[code] for code in codes_by_first_appearance(self.values, len(self.labels))]
        return self.sort_categories(used)

    def sort_categories(self, names: Iterable[str]) -> tuple[str, ...]:
        """Return the names with the listed categories first and in their order. Others keep their own."""
        ranks = {name: rank for rank, name in enumerate(self.listed_categories)}
        return tuple(sorted(names, key=lambda name: ranks.get(name, len(ranks))) if ranks else names)

    @cached_property
    def is_beyond_limit(self) -> BoolArray:
        """Return which cells are numbers that were too small or too large to measure, such as <0.5."""
        stand_ins = (self.parse_format.below_limit, self.parse_format.above_limit)
        if self.kind is not ColumnKind.NUMBER or stand_ins == (None, None):
            return np.broadcast_to(False, len(self))
        has_limit = [bool(self.parse_format.parse_limit(text)[0]) for text in self.cells.texts]
        return self.cells.mask_for_texts(has_limit) & ~self.is_missing

    def text(self, row: int) -> str:
        """Return a row's parsed value as text, which is empty if the value is missing."""
        value = self.values[row]
        if not self.kind.is_numeric:
            return self.labels[value] if value >= 0 else ""
        return "" if math.isnan(value) else self.kind.format_value(value)

    def display_text(self, row: int) -> str:
        """Return a row's value as text, or the raw cell if it could not be parsed or is beyond a limit."""
        if self.is_beyond_limit[row]:
            return self.cells.text(row)
        return self.text(row) or self.cells.text(row)

    def factorize_display_texts(self) -> tuple[list[str], IntArray]:
        """Return the distinct display texts, and each row's index among them."""
        texts: list[str] = []
        indices = np.empty(len(self), np.intp)
        is_raw = self.is_missing | self.is_beyond_limit
        for mask, keys in ((~is_raw, self.values), (is_raw, self._raw_cell_keys())):
            rows = np.flatnonzero(mask)
            _, firsts, inverse = np.unique(keys[rows], return_index=True, return_inverse=True)
            indices[rows] = len(texts) + inverse
            texts += map(self.display_text, rows[firsts].tolist())
        return texts, indices

    def parse_as(self, kind: ColumnKind, parse_format: ParseFormat | None = None) -> "Column":
        """Return the column with its raw cells parsed again, by default in its current format."""
        parse_format = parse_format or self.parse_format
        values, labels = parse_cells(self.cells, kind, parse_format)
        return replace(
            self,
            kind=kind,
            parse_format=parse_format,
            values=values,
            labels=labels,
            holds_class_codes=False,
            listed_categories=() if kind.is_numeric else parse_format.declared_categories,
            is_ordinal=False,
        )

    def with_raw_cells(self, cells: Cells, parse_format: ParseFormat | None = None) -> "Column":
        """Return a column of the same kind with these cells, parsed as before any preparation step."""
        parsed = replace(self, cells=cells).parse_as(self.kind, parse_format)
        return replace(parsed, holds_class_codes=self.holds_class_codes)

    def take(self, rows: IntArray) -> "Column":
        return self._with_contents(self.cells.take(rows), self.values[rows])

    def with_cells(self, rows: IntArray, new: Cells) -> "Column":
        """Return a copy in which `rows` hold the cells of `new`. Only those rows are parsed."""
        new_values, new_labels = parse_cells(new, self.kind, self.parse_format)
        labels, code_map = merge_texts(self.labels, new_labels)
        cells = self.cells.put(rows, new)
        if self._holds_plain_numbers(cells):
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
        return replace(
            self, cells=cells, values=cells.numbers if self._holds_plain_numbers(cells) else values
        )

    def _holds_plain_numbers(self, cells: Cells) -> bool:
        """Return whether the values are the cells' own numbers, so that one array can serve for both."""
        return self.values is self.cells.numbers and self.kind is ColumnKind.NUMBER and not cells.texts


def parse_cells(
    cells: Cells, kind: ColumnKind, parse_format: ParseFormat
) -> tuple[NDArray[Any], tuple[str, ...]]:
    """Return the `values` and `labels` of a column of this kind."""
    if not kind.is_numeric:
        return _parse_categories(cells, parse_format)
    numbers = cells.numbers
    if cells.texts:
        parsed_texts = np.array([kind.parse_value(text, parse_format) for text in cells.texts])
        numbers = np.where(cells.codes >= 0, parsed_texts[cells.codes], numbers)
    if kind is ColumnKind.DATE:
        first, last = VALID_DAY_RANGE
        numbers = np.where((numbers >= first) & (numbers <= last), numbers, np.nan)
    elif parse_format.missing_numbers:
        numbers = np.where(np.isin(numbers, list(parse_format.missing_numbers)), np.nan, numbers)
    return numbers, ()


def _parse_categories(cells: Cells, parse_format: ParseFormat) -> tuple[IntArray, tuple[str, ...]]:
    """Return each row's code, or -1 if it is missing, and the labels: the declared ones, then others."""
    is_number = ~np.isnan(cells.numbers)
    numbers, number_codes = np.unique(cells.numbers[is_number], return_inverse=True)
    names = [
        parse_format.parse_category(text) for text in (*cells.texts, *map(format_exact, numbers.tolist()))
    ]
    raw_codes = cells.codes.copy()
    raw_codes[is_number] = len(cells.texts) + number_codes
    code_by_label = {label: code for code, label in enumerate(("", *parse_format.declared_categories), -1)}
    codes = np.full(len(names) + 1, -1, np.int32)
    for code in codes_by_first_appearance(raw_codes, len(names)).tolist():
        codes[code] = code_by_label.setdefault(names[code], len(code_by_label) - 1)
    return codes[raw_codes], tuple(code_by_label)[1:]
