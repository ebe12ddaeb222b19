"""Whether a row looks like the rest of its table, judged from a sample of the table's rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, lru_cache
from itertools import pairwise
from math import isnan

import numpy as np

from engine.arrays import IntArray
from engine.data.parsing import ParseFormat, normalise_text
from engine.data.type_inference import is_missing_word
from engine.io.sheet import RawSheet

_FIRST_ROWS, _SPREAD_ROWS, _MOST_COLUMNS = 100, 100, 80
_MOST_LEADING_TEXTS = 4
_USUAL_SHARE = 0.6
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]+)?")
_SPELLINGS = (ParseFormat(), ParseFormat(decimal_comma=True, day_first=True))


class CellType(Enum):
    BLANK = auto()
    MISSING_WORD = auto()
    NUMBER = auto()
    DATE = auto()
    WORD = auto()


@dataclass(frozen=True)
class RowMatch:
    """Of a row's cells, how many are at home in their column and how many are strangers."""

    matching_cells: int
    unseen_words: int  # in a column whose words recur, one that does not
    type_mismatches: int  # in a column of numbers or dates

    @property
    def mismatch_score(self) -> int:
        return self.unseen_words + 2 * self.type_mismatches

    @property
    def is_data(self) -> bool:
        return self.matching_cells > self.mismatch_score


@lru_cache(4096)
def infer_cell_type(text: str) -> CellType:
    if not text:
        return CellType.BLANK
    if _PLAIN_NUMBER.fullmatch(text):  # the usual case, and far quicker than the spellings
        return CellType.NUMBER
    if is_missing_word(text):
        return CellType.MISSING_WORD
    if not all(isnan(spelling.parse_number(text)) for spelling in _SPELLINGS):
        return CellType.NUMBER
    return (
        CellType.WORD if all(isnan(spelling.parse_date(text)) for spelling in _SPELLINGS) else CellType.DATE
    )


class BlockProfile:
    def __init__(self, sheet: RawSheet, rows: IntArray, columns: Sequence[int]) -> None:
        self.columns = list(columns[:_MOST_COLUMNS])
        self._sheet = sheet
        self.row_texts, self.match_row = cache(self._texts), cache(self._verdict)
        spread = np.linspace(0, len(rows) - 1, min(len(rows), _SPREAD_ROWS)).astype(np.intp)
        self._sample = set(rows[:_FIRST_ROWS].tolist()) | set(rows[spread].tolist())
        lines = [self.row_texts(row) for row in sorted(self._sample)]
        self._copies = Counter(lines)
        self._counts = [Counter(filter(None, texts)) for texts in zip(*lines, strict=True)]
        self.numeric_types = [
            _figures_in(texts) for texts in zip(*lines, strict=True)
        ]  # NUMBER, DATE or None
        self._recurs = [_recurs(counts) for counts in self._counts]

    def _texts(self, row: int) -> tuple[str, ...]:
        return tuple(normalise_text(self._sheet.text(row, column)).casefold() for column in self.columns)

    def _verdict(self, row: int) -> RowMatch:
        texts = self.row_texts(row)
        # A header that is printed again on each page must not vouch for itself.
        own = self._copies[texts] if self._copies[texts] <= 0.4 * len(self._sample) else row in self._sample
        at_home = new_words = words_for_figures = 0
        for text, figures, counts, recurs in zip(
            texts, self.numeric_types, self._counts, self._recurs, strict=True
        ):
            sort = infer_cell_type(text)
            if sort in (CellType.BLANK, CellType.MISSING_WORD):
                continue
            if figures:
                at_home += sort is figures
                words_for_figures += sort is not figures
            elif counts[text] > own + (not recurs):
                at_home += 1
            else:
                new_words += recurs
        if names := self._numbers_as_names(texts, has_strangers=bool(new_words or words_for_figures)):
            return RowMatch(max(0, at_home - names), new_words + names, words_for_figures)
        return RowMatch(at_home, new_words, words_for_figures)

    def _numbers_as_names(self, texts: tuple[str, ...], has_strangers: bool) -> int:
        """How many cells are names such as 2021, 2022, 2023 or 0, 1, 2, if no other row runs like that."""
        if not _counts_up(texts, has_strangers):
            return 0
        others = (line for line in self._copies if line != texts)
        return 0 if any(_counts_up(line, True) for line in others) else sum(map(str.isdecimal, texts))


def _counts_up(texts: tuple[str, ...], has_strangers: bool) -> bool:
    numbers = [text for text in texts if infer_cell_type(text) is CellType.NUMBER]
    if len(numbers) < 2 or not all(text.isdecimal() and len(text) < 5 for text in numbers):
        return False
    first = int(numbers[0])
    could_be_names = 1900 <= first <= 2100 or (
        len(numbers) > 2 and (first == 0 or (first == 1 and has_strangers))
    )
    return could_be_names and all(int(b) == int(a) + 1 for a, b in pairwise(numbers))


def _figures_in(texts: Sequence[str]) -> CellType | None:
    sorts = [
        sort for sort in map(infer_cell_type, texts) if sort not in (CellType.BLANK, CellType.MISSING_WORD)
    ]
    leading = next((place for place, sort in enumerate(sorts) if sort is not CellType.WORD), len(sorts))
    body = sorts[min(leading, _MOST_LEADING_TEXTS) :]
    usual = (
        sort for sort in (CellType.NUMBER, CellType.DATE) if body.count(sort) >= _USUAL_SHARE * len(body) > 0
    )
    return next(usual, None)


def _recurs(counts: Counter[str]) -> bool:
    return sum(count for count in counts.values() if count > 1) >= _USUAL_SHARE * counts.total() > 0
