"""A column's cells as the file or the user wrote them, before anything is made of them."""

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

_LARGEST_EXACT_WHOLE = 2**53


@dataclass(frozen=True, eq=False)
class Cells:
    """Each cell is a number, a text or blank. A text is stored once, however many cells hold it."""

    numbers: FloatArray  # NaN where the cell is not a number
    codes: IntArray  # a place in `texts`, or -1 where the cell is not a text
    texts: tuple[str, ...] = ()

    @classmethod
    def compact(cls, numbers: FloatArray, codes: IntArray, texts: tuple[str, ...]) -> "Cells":
        """Most columns have only numbers or only texts, and then the other array takes no memory."""
        if np.isnan(numbers).all():
            numbers = _no_numbers(len(numbers))
        return cls(numbers, codes if texts else _no_codes(len(codes)), texts)

    @classmethod
    def from_numbers(cls, numbers: FloatArray) -> "Cells":
        if np.isinf(numbers).any():
            return cls._of_any(numbers.tolist())
        return cls(numbers, _no_codes(len(numbers)))

    @classmethod
    def blank(cls, length: int) -> "Cells":
        return cls(_no_numbers(length), _no_codes(length))

    @classmethod
    def from_values(cls, values: Sequence[Any]) -> "Cells":
        with suppress(TypeError, OverflowError):
            numbers = np.frombuffer(array("d", values))
            # A true, a false or a very long whole number passes for a float too.
            is_doubtful = (numbers == 0) | (numbers == 1) | (np.abs(numbers) >= _LARGEST_EXACT_WHOLE)
            if not is_doubtful.any() or set(map(type, values)) == {float}:
                return cls.from_numbers(numbers)
        return cls._of_any(values)

    @classmethod
    def from_typed_texts(cls, texts: Sequence[str]) -> "Cells":
        """Texts that are exactly how a number is shown are stored as that number."""
        return cls._of_any([_number_if_plain(text) for text in texts])

    @classmethod
    def concatenate(cls, parts: Sequence["Cells"]) -> "Cells":
        length = sum(map(len, parts))
        places: dict[str, int] = {}
        moves = [[*(places.setdefault(text, len(places)) for text in part.texts), -1] for part in parts]
        codes, numbers = _no_codes(length), _no_numbers(length)
        if places:
            codes = np.concatenate(
                [np.array(to, np.int32)[p.codes] for p, to in zip(parts, moves, strict=True)]
            )
        if not all(np.isnan(part.numbers).all() for part in parts):
            numbers = np.concatenate([part.numbers for part in parts])
        return cls(numbers, codes, tuple(places))

    @classmethod
    def _of_any(cls, values: Sequence[Any]) -> "Cells":
        distinct, numbers = dict.fromkeys(values), _no_numbers(len(values))
        if set(map(type, distinct)) != {str}:
            values = [value if type(value) is str else _number_or_text(value) for value in values]
            distinct = dict.fromkeys(values)
            numbers = np.array([value if type(value) is float else np.nan for value in values], np.float64)
        texts = tuple(value for value in distinct if isinstance(value, str) and value.strip())
        code_of = dict.fromkeys(distinct, -1) | {text: code for code, text in enumerate(texts)}
        return cls.compact(
            numbers, np.fromiter(map(code_of.__getitem__, values), np.int32, len(values)), texts
        )

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def is_filled(self) -> BoolArray:
        return (self.codes >= 0) | ~np.isnan(self.numbers)

    def text(self, row: int) -> str:
        if (code := self.codes[row]) >= 0:
            return self.texts[code]
        return "" if math.isnan(number := self.numbers[row]) else format_exact(number)

    def text_counts(self) -> IntArray:
        """How many cells hold each of `texts`."""
        if not self.texts:
            return np.empty(0, np.intp)
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]

    def mask_for_texts(self, chosen: Sequence[bool]) -> BoolArray:
        """The cells that hold one of the chosen `texts`."""
        return np.array([*chosen, False])[self.codes]

    def take(self, rows: IntArray | slice) -> "Cells":
        """These rows, without the texts that only other rows hold."""
        if not self.texts:
            return Cells(numbers := self.numbers[rows], _no_codes(len(numbers)))
        kept = Cells(self.numbers[rows], self.codes[rows], self.texts)
        used = kept.text_counts() > 0
        places = np.append(np.cumsum(used) - 1, -1).astype(np.int32)
        texts = tuple(self.texts[code] for code in np.flatnonzero(used).tolist())
        return Cells.compact(kept.numbers, places[kept.codes], texts)

    def put(self, rows: IntArray, new: "Cells") -> "Cells":
        texts, places = merge_texts(self.texts, new.texts)
        return Cells(
            _with(self.numbers, rows, new.numbers), _with(self.codes, rows, places[new.codes]), texts
        )


def merge_texts(known: tuple[str, ...], more: Sequence[str]) -> tuple[tuple[str, ...], IntArray]:
    """`known` with what is new in `more` added, and the place of each of `more` (then -1, for code -1)."""
    wanted = set(more)
    places = {text: place for place, text in enumerate(known) if text in wanted} if more else {}
    added = tuple(text for text in dict.fromkeys(more) if text not in places)
    places.update(zip(added, range(len(known), len(known) + len(added)), strict=True))
    return known + added, np.array([*(places[text] for text in more), -1], np.int32)


def _with(array: NDArray[Any], rows: IntArray, new: NDArray[Any]) -> NDArray[Any]:
    """The array is shared unless the change shows in it."""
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
        if format_exact(number := float(text)) == text and abs(number) < 1e15:
            return number
    return text


def _number_or_text(value: object) -> float | str:
    match value:
        case float():
            return float(value) if math.isfinite(value) else "" if math.isnan(value) else str(value)
        case str():
            return value
        case None:
            return ""
        case bool():
            return "TRUE" if value else "FALSE"
        case int() if abs(value) < _LARGEST_EXACT_WHOLE:
            return float(value)
        case datetime():
            return value.replace(tzinfo=None).isoformat(" ", "seconds").removesuffix(" 00:00:00")
        case date() | time():
            return value.isoformat()
        case timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case np.generic():
            return _number_or_text(value.item())
    return str(value)
