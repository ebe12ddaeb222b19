"""A column's cells as the file or the user wrote them, before anything is made of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Self

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.digits import plain

_LARGEST_EXACT_WHOLE = 2**53


@dataclass(frozen=True, eq=False)
class Cells:
    """Each cell is a number, a text or blank. A text is stored once, however many cells hold it."""

    numbers: Floats  # NaN where the cell is not a number
    codes: Ints  # a place in `texts`, or -1 where the cell is not a text
    texts: tuple[str, ...] = ()

    @classmethod
    def of_numbers(cls, numbers: Floats) -> Self:
        if np.isinf(numbers).any():
            return cls.of(numbers.tolist())
        return cls(numbers, np.broadcast_to(np.int32(-1), len(numbers)))

    @classmethod
    def blank(cls, length: int) -> Self:
        return cls.of_numbers(np.full(length, np.nan))

    @classmethod
    def of(cls, values: Sequence[object]) -> Self:
        builder = CellsBuilder()
        builder.extend(values)
        return cls(*builder.parts())

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def filled(self) -> Flags:
        return (self.codes >= 0) | ~np.isnan(self.numbers)

    def text(self, row: int) -> str:
        if (code := self.codes[row]) >= 0:
            return self.texts[code]
        return "" if math.isnan(number := self.numbers[row]) else plain(number)

    def text_counts(self) -> Ints:
        """How many cells hold each of `texts`."""
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]

    def take(self, rows: Ints) -> "Cells":
        """These rows, without the texts that only other rows hold."""
        kept = Cells(self.numbers[rows], self.codes[rows], self.texts)
        used = kept.text_counts() > 0
        if not used.any():
            return Cells.of_numbers(kept.numbers)
        places = np.append(np.cumsum(used) - 1, -1).astype(np.int32)
        return Cells(kept.numbers, places[kept.codes], tuple(self.texts[i] for i in np.flatnonzero(used)))

    def put(self, rows: Ints, new: "Cells") -> "Cells":
        texts, places = united(self.texts, new.texts)
        numbers, codes = self.numbers.copy(), self.codes.copy()
        numbers[rows], codes[rows] = new.numbers, places[new.codes]
        return Cells(numbers, codes, texts)


class CellsBuilder:
    """Gathers a long column in pieces, so that its cells never all exist as Python objects."""

    def __init__(self) -> None:
        self._numbers = [np.empty(0)]
        self._codes = [np.empty(0, np.int32)]
        self._places: dict[str, int] = {}

    def extend(self, values: Sequence[object]) -> None:
        types = set(map(type, values))
        if types == {float} and np.isfinite(numbers := np.array(values, np.float64)).all():
            codes = np.full(len(values), -1, np.int32)
        else:
            if types != {str}:
                values = [_number_or_text(value) for value in values]
            distinct = dict.fromkeys(values)
            code_of = {value: self._code(value) for value in distinct}
            codes = np.fromiter(map(code_of.__getitem__, values), np.int32, len(values))
            numbers = np.full(len(values), np.nan)
            if types != {str}:
                numbers[:] = [value if type(value) is float else np.nan for value in values]
        self._numbers.append(numbers)
        self._codes.append(codes)

    def parts(self) -> tuple[Floats, Ints, tuple[str, ...]]:
        return np.concatenate(self._numbers), np.concatenate(self._codes), tuple(self._places)

    def _code(self, value: object) -> int:
        if not isinstance(value, str) or not value.strip():
            return -1
        return self._places.setdefault(value, len(self._places))


def united(known: tuple[str, ...], more: Sequence[str]) -> tuple[tuple[str, ...], Ints]:
    """`known` with what is new in `more` added, and the place of each of `more` (then -1, for code -1)."""
    wanted = set(more)
    places = {text: place for place, text in enumerate(known) if text in wanted} if more else {}
    added = tuple(text for text in dict.fromkeys(more) if text not in places)
    places.update(zip(added, range(len(known), len(known) + len(added)), strict=True))
    return known + added, np.array([*(places[text] for text in more), -1], np.int32)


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
