"""One column: its cells as written, and the values that its kind makes of them."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Flags, Ints, in_order_of_appearance
from engine.digits import date_text, plain
from engine.messages import Message, message
from engine.table.cells import Cells, united
from engine.table.spelling import Spelling, trimmed

_DAYS_OF_THE_CALENDAR = (-693_593, 2_958_465)  # years 1 to 9999


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    DATE = "date"
    TEXT = "text"

    @property
    def is_ordered(self) -> bool:
        return self in (Kind.NUMBER, Kind.DATE)


class Role(StrEnum):
    INPUT = "input"
    TARGET = "target"
    LABEL = "label"
    IGNORED = "ignored"


KIND_NAMES = {
    Kind.NUMBER: message("Number"),
    Kind.CATEGORY: message("Category"),
    Kind.DATE: message("Date"),
    Kind.TEXT: message("Text"),
}
ROLE_NAMES = {
    Role.INPUT: message("Input"),
    Role.TARGET: message("Target"),
    Role.LABEL: message("Row label"),
    Role.IGNORED: message("Ignored"),
}


@dataclass(frozen=True, eq=False)
class Column:
    """`cells` are never cleaned in place, so a change of kind loses nothing."""

    id: int  # stable under edits: its place in the source sheet, or negative if it was added
    name: str
    kind: Kind
    role: Role
    cells: Cells
    spelling: Spelling
    values: NDArray[Any]  # numbers and dates: floats, NaN for a gap; otherwise places in `labels`, or -1
    labels: tuple[str, ...]  # edits only add to these, so that a class keeps its colour
    holds_class_codes: bool = False  # numbers that are read as categories because they are the target
    why_role: Message | None = None  # for a role that was guessed and is not plain
    kind_is_chosen: bool = False  # by the user, so that no later guess overrules it
    role_is_chosen: bool = False
    is_typed_in: bool = False  # it began empty, so the guesses follow what is typed

    @classmethod
    def of(cls, id: int, name: str, cells: Cells, kind: Kind, role: Role, spelling: Spelling) -> "Column":
        return cls(id, name, kind, role, cells, spelling, *_interpreted(cells, kind, spelling))

    def __len__(self) -> int:
        return len(self.cells)

    def __bool__(self) -> bool:
        return True  # even with no rows

    @cached_property
    def gaps(self) -> Flags:
        gaps: Flags = np.isnan(self.values) if self.kind.is_ordered else self.values < 0
        return gaps

    @property
    def known(self) -> NDArray[Any]:
        return self.values[~self.gaps]

    @cached_property
    def unread(self) -> Flags:
        """The cells that hold something, yet count as gaps."""
        return self.gaps & self.cells.filled if self.gaps.any() else self.gaps

    @cached_property
    def respelled(self) -> Flags:
        """The cells that are merged into another spelling."""
        aliases = {} if self.kind.is_ordered else self.spelling.aliases
        if not aliases:
            return np.zeros(len(self), np.bool_)
        return self.cells.where([trimmed(text) in aliases for text in self.cells.texts])

    @cached_property
    def categories(self) -> tuple[str, ...]:
        """The labels in use, in order of first appearance."""
        if self.kind.is_ordered:
            return ()
        return tuple(self.labels[code] for code in in_order_of_appearance(self.values, len(self.labels)))

    def text(self, row: int) -> str:
        """The cell's value as it is shown; empty for a gap."""
        value = self.values[row]
        if not self.kind.is_ordered:
            return self.labels[value] if value >= 0 else ""
        return "" if math.isnan(value) else date_text(value) if self.kind is Kind.DATE else plain(value)

    def shown(self, row: int) -> str:
        """The value, or what was written if nothing could be made of it."""
        return self.text(row) or self.cells.text(row)

    def shown_texts(self) -> tuple[list[str], Ints]:
        """The different texts on show, and each row's place among them."""
        texts: list[str] = []
        places = np.empty(len(self), np.intp)
        for chosen, keys in ((~self.gaps, self.values), (self.gaps, self._written_keys())):
            rows = np.flatnonzero(chosen)
            _, firsts, inverse = np.unique(keys[rows], return_index=True, return_inverse=True)
            places[rows] = len(texts) + inverse
            texts += map(self.shown, rows[firsts].tolist())
        return texts, places

    def read_as(self, kind: Kind, spelling: Spelling | None = None) -> "Column":
        spelling = spelling or self.spelling
        values, labels = _interpreted(self.cells, kind, spelling)
        return replace(
            self, kind=kind, spelling=spelling, values=values, labels=labels, holds_class_codes=False
        )

    def take(self, rows: Ints) -> "Column":
        return self._holding(self.cells.take(rows), self.values[rows])

    def with_cells(self, rows: Ints, new: Cells) -> "Column":
        new_values, new_labels = _interpreted(new, self.kind, self.spelling)
        labels, places = united(self.labels, new_labels)
        cells = self.cells.put(rows, new)
        if self.kind is Kind.NUMBER and not cells.texts:
            return self._holding(cells, cells.numbers)
        values = self.values.copy()
        values[rows] = new_values if self.kind.is_ordered else places[new_values]
        return replace(self, cells=cells, values=values, labels=labels)

    def with_blanks(self, before: int, count: int) -> "Column":
        def widened(array: NDArray[Any], blank: float) -> NDArray[Any]:
            return np.concatenate([array[:before], np.full(count, blank, array.dtype), array[before:]])

        cells = Cells.lean(
            widened(self.cells.numbers, np.nan), widened(self.cells.codes, -1), self.cells.texts
        )
        return self._holding(cells, widened(self.values, np.nan if self.kind.is_ordered else -1))

    def _written_keys(self) -> NDArray[np.complex128]:
        """Equal for cells that are written alike."""
        return np.nan_to_num(self.cells.numbers) + 1j * np.where(self.cells.filled, self.cells.codes, -2)

    def _holding(self, cells: Cells, values: NDArray[Any]) -> "Column":
        is_same = self.kind is Kind.NUMBER and not cells.texts  # then one array serves for both
        return replace(self, cells=cells, values=cells.numbers if is_same else values)


def _interpreted(cells: Cells, kind: Kind, spelling: Spelling) -> tuple[NDArray[Any], tuple[str, ...]]:
    if not kind.is_ordered:
        return _categories(cells, spelling)
    numbers = cells.numbers
    if cells.texts:
        meanings = np.array([_meaning(text, kind, spelling) for text in cells.texts])
        numbers = np.where(cells.codes >= 0, meanings[cells.codes], numbers)
    if kind is Kind.DATE:
        first, last = _DAYS_OF_THE_CALENDAR
        numbers = np.where((numbers >= first) & (numbers <= last), numbers, np.nan)
    return numbers, ()


def _meaning(text: str, kind: Kind, spelling: Spelling) -> float:
    is_serial = len(whole := text.partition(".")[0]) == 5 and whole.isdecimal()
    return spelling.date(text) if kind is Kind.DATE and not is_serial else spelling.number(text)


def _categories(cells: Cells, spelling: Spelling) -> tuple[Ints, tuple[str, ...]]:
    is_number = ~np.isnan(cells.numbers)
    numbers, number_codes = np.unique(cells.numbers[is_number], return_inverse=True)
    names = [spelling.category(text) for text in (*cells.texts, *map(plain, numbers.tolist()))]
    written = cells.codes.copy()
    written[is_number] = len(cells.texts) + number_codes
    places = {"": -1}
    codes = np.full(len(names) + 1, -1, np.int32)
    for code in in_order_of_appearance(written, len(names)).tolist():
        codes[code] = places.setdefault(names[code], len(places) - 1)
    return codes[written], tuple(places)[1:]
