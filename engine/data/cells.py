"""A column's raw cells, as the file or the user wrote them, before they are parsed."""

import math
from array import array
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.formatting import format_exact

_MAX_EXACT_INTEGER = 2**53


@dataclass(frozen=True, eq=False)
class Cells:
    """Each cell is a number, a text or blank. A text is stored once, however many cells hold it."""

    numbers: FloatArray  # NaN where the cell is not a number
    codes: IntArray  # an index into `texts`, or -1 where the cell is not a text
    texts: tuple[str, ...] = ()

    @classmethod
    def compact(cls, numbers: FloatArray, codes: IntArray, texts: tuple[str, ...]) -> "Cells":
        """Return cells whose unused array takes no memory. Most columns have only numbers or only texts."""
        if np.isnan(numbers).all():
            numbers = _no_numbers(len(numbers))
        return cls(numbers, codes if texts else _no_codes(len(codes)), texts)

    @classmethod
    def from_numbers(cls, numbers: FloatArray) -> "Cells":
        """Return cells that hold these numbers. NaN is blank, and an infinity becomes a text."""
        if np.isinf(numbers).any():
            return cls._from_mixed_values(numbers.tolist())
        return cls(numbers, _no_codes(len(numbers)))

    @classmethod
    def blank(cls, length: int) -> "Cells":
        return cls(_no_numbers(length), _no_codes(length))

    @classmethod
    def from_values(cls, values: Sequence[Any]) -> "Cells":
        """Return cells from Python values. None is blank, and booleans, dates and times become texts."""
        with suppress(TypeError, OverflowError):
            numbers = np.frombuffer(array("d", values))
            # A true, a false or a very long whole number passes for a float too.
            is_doubtful = (numbers == 0) | (numbers == 1) | (np.abs(numbers) >= _MAX_EXACT_INTEGER)
            if not is_doubtful.any() or set(map(type, values)) == {float}:
                return cls.from_numbers(numbers)
        return cls._from_mixed_values(values)

    @classmethod
    def from_typed_texts(cls, texts: Sequence[str]) -> "Cells":
        """Return cells from what the user typed. A text that is exactly how a number is shown becomes one."""
        return cls._from_mixed_values([_number_if_plain(text) for text in texts])

    @classmethod
    def concatenate(cls, parts: Sequence["Cells"]) -> "Cells":
        length = sum(map(len, parts))
        code_by_text: dict[str, int] = {}
        code_maps = []  # for each part, the new code of each old one, then -1 for code -1
        for part in parts:
            new_codes = [code_by_text.setdefault(text, len(code_by_text)) for text in part.texts]
            code_maps.append([*new_codes, -1])
        codes = _no_codes(length)
        if code_by_text:
            codes = np.concatenate(
                [
                    np.array(code_map, np.int32)[part.codes]
                    for part, code_map in zip(parts, code_maps, strict=True)
                ]
            )
        numbers = _no_numbers(length)
        if not all(np.isnan(part.numbers).all() for part in parts):
            numbers = np.concatenate([part.numbers for part in parts])
        return cls(numbers, codes, tuple(code_by_text))

    @classmethod
    def _from_mixed_values(cls, values: Sequence[Any]) -> "Cells":
        distinct = dict.fromkeys(values)
        numbers = _no_numbers(len(values))
        if set(map(type, distinct)) != {str}:
            values = [value if type(value) is str else _number_or_text(value) for value in values]
            distinct = dict.fromkeys(values)
            numbers = np.array([value if type(value) is float else np.nan for value in values], np.float64)
        texts = tuple(value for value in distinct if isinstance(value, str) and value.strip())
        code_by_value = dict.fromkeys(distinct, -1) | {text: code for code, text in enumerate(texts)}
        codes = np.fromiter(map(code_by_value.__getitem__, values), np.int32, len(values))
        return cls.compact(numbers, codes, texts)

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def is_filled(self) -> BoolArray:
        return (self.codes >= 0) | ~np.isnan(self.numbers)

    def text(self, row: int) -> str:
        code = self.codes[row]
        if code >= 0:
            return self.texts[code]
        number = self.numbers[row]
        return "" if math.isnan(number) else format_exact(number)

    def text_counts(self) -> IntArray:
        """Return how many cells hold each of `texts`."""
        if not self.texts:
            return np.empty(0, np.intp)
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]

    def mask_for_texts(self, is_selected: Sequence[bool]) -> BoolArray:
        """Return which cells hold a selected text, given one flag for each of `texts`."""
        return np.array([*is_selected, False])[self.codes]

    def take(self, rows: IntArray | slice) -> "Cells":
        """Return these rows, without the texts that only other rows hold."""
        if not self.texts:
            numbers = self.numbers[rows]
            return Cells(numbers, _no_codes(len(numbers)))
        kept = Cells(self.numbers[rows], self.codes[rows], self.texts)
        used = kept.text_counts() > 0
        code_map = np.append(np.cumsum(used) - 1, -1).astype(np.int32)
        texts = tuple(self.texts[code] for code in np.flatnonzero(used).tolist())
        return Cells.compact(kept.numbers, code_map[kept.codes], texts)

    def sample(self, max_texts: int) -> "Cells":
        """Return evenly spaced rows if there are more than `max_texts` distinct texts, and else all rows."""
        if len(self.texts) <= max_texts:
            return self
        return self.take(np.linspace(0, len(self) - 1, max_texts).astype(np.intp))

    def put(self, rows: IntArray, new: "Cells") -> "Cells":
        """Return a copy in which `rows` hold the cells of `new`."""
        texts, code_map = merge_texts(self.texts, new.texts)
        numbers = _copy_on_write(self.numbers, rows, new.numbers)
        codes = _copy_on_write(self.codes, rows, code_map[new.codes])
        return Cells(numbers, codes, texts)


def merge_texts(known: tuple[str, ...], others: Sequence[str]) -> tuple[tuple[str, ...], IntArray]:
    """Return `known` extended by the new texts in `others`, and the code of each of `others` in it.

    The codes end with an extra -1, so that indexing them with the code -1 gives -1.
    """
    wanted = set(others)
    codes = {text: code for code, text in enumerate(known) if text in wanted} if others else {}
    added = tuple(text for text in dict.fromkeys(others) if text not in codes)
    codes.update(zip(added, range(len(known), len(known) + len(added)), strict=True))
    return known + added, np.array([*(codes[text] for text in others), -1], np.int32)


def _copy_on_write(array: NDArray[Any], rows: IntArray, new: NDArray[Any]) -> NDArray[Any]:
    """Return the array with `new` in `rows`. It is copied only if that changes it."""
    if np.array_equal(array[rows], new, equal_nan=True):
        return array
    array = array.copy()
    array[rows] = new
    return array


def _no_numbers(length: int) -> FloatArray:
    return np.broadcast_to(np.nan, length)


def _no_codes(length: int) -> IntArray:
    return np.broadcast_to(np.int32(-1), length)


def _number_if_plain(text: str) -> float | str:
    with suppress(ValueError):
        number = float(text)
        if format_exact(number) == text and abs(number) < 1e15:
            return number
    return text


def _number_or_text(value: object) -> float | str:
    match value:
        case float():
            if math.isfinite(value):
                return float(value)
            return "" if math.isnan(value) else str(value)
        case str():
            return value
        case None:
            return ""
        case bool():
            return "TRUE" if value else "FALSE"
        case int() if abs(value) < _MAX_EXACT_INTEGER:
            return float(value)
        case datetime():
            return value.replace(tzinfo=None).isoformat(" ", "seconds").removesuffix(" 00:00:00")
        case date() | time():
            return value.isoformat()
        case timedelta():
            minutes, seconds = divmod(abs(round(value.total_seconds())), 60)
            sign = "-" if value < timedelta() else ""
            return f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case np.generic():
            return _number_or_text(value.item())
    return str(value)
