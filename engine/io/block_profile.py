"""Testing whether a row looks like the rest of its table, against a sample of the table's rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, lru_cache
from itertools import groupby, pairwise
from math import isnan

import numpy as np

from engine.arrays import IntArray
from engine.data.missing_markers import is_missing_word
from engine.data.parsing import ParseFormat, normalise_text
from engine.io.sheet import RawSheet

# The sample is the first rows and some evenly spaced ones.
_FIRST_ROWS = 100
_SPREAD_ROWS = 100
_MAX_COLUMNS = 80
_MAX_LEADING_WORDS = 4  # titles and names at the top of a column, which do not count against its type
_MAJORITY = 0.6
_MAX_CHANCE_RUNS = 0.25  # the share of records whose numbers may step evenly by chance
_YEARS = range(1900, 2101)
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]+)?")
_PARSE_FORMATS = (ParseFormat(), ParseFormat(decimal_comma=True, day_first=True))


class CellType(Enum):
    BLANK = auto()
    MISSING_WORD = auto()
    NUMBER = auto()
    DATE = auto()
    WORD = auto()


@dataclass(frozen=True)
class RowMatch:
    """How many of a row's cells are typical of their columns, and how many are not."""

    matching_cells: int
    unseen_words: int  # words that do not recur, in columns whose words mostly do
    type_mismatches: int  # cells of another type, in columns of numbers or dates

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
    if _PLAIN_NUMBER.fullmatch(text):  # the usual case, and far quicker than parsing
        return CellType.NUMBER
    if is_missing_word(text):
        return CellType.MISSING_WORD
    if not all(isnan(parse_format.parse_number(text)) for parse_format in _PARSE_FORMATS):
        return CellType.NUMBER
    if not all(isnan(parse_format.parse_date(text)) for parse_format in _PARSE_FORMATS):
        return CellType.DATE
    return CellType.WORD


class BlockProfile:
    """The types and common words of a block's columns, learnt from a sample of its rows.

    `row_texts(row)` returns a row's normalised, case-folded texts, and `match_row(row)` returns its
    `RowMatch`. Both take a row of the sheet, and both are cached.
    """

    def __init__(self, sheet: RawSheet, rows: IntArray, columns: Sequence[int]) -> None:
        self.columns = list(columns[:_MAX_COLUMNS])
        self._sheet = sheet
        self.row_texts = cache(self._read_row_texts)
        self.match_row = cache(self._compute_match)
        spread = np.linspace(0, len(rows) - 1, min(len(rows), _SPREAD_ROWS)).astype(np.intp)
        self._sample = set(rows[:_FIRST_ROWS].tolist()) | set(rows[spread].tolist())
        sampled_rows = [self.row_texts(row) for row in sorted(self._sample)]
        self._row_counts = Counter(sampled_rows)
        self._text_counts = [Counter(filter(None, texts)) for texts in zip(*sampled_rows, strict=True)]
        # For each column: NUMBER, DATE, or None for a column of words.
        self.numeric_types = [_infer_numeric_type(texts) for texts in zip(*sampled_rows, strict=True)]
        self._words_recur = [_words_recur(counts) for counts in self._text_counts]

    def _read_row_texts(self, row: int) -> tuple[str, ...]:
        return tuple(normalise_text(self._sheet.text(row, column)).casefold() for column in self.columns)

    def _compute_match(self, row: int) -> RowMatch:
        texts = self.row_texts(row)
        # A header that is printed again on each page must not vouch for itself.
        own_copies = self._row_counts[texts]
        if own_copies > 0.4 * len(self._sample):  # too common for a header
            own_copies = int(row in self._sample)
        matching = matching_words = unseen_words = type_mismatches = 0
        columns = zip(texts, self.numeric_types, self._text_counts, self._words_recur, strict=True)
        for text, numeric_type, counts, words_recur in columns:
            cell_type = infer_cell_type(text)
            if cell_type in (CellType.BLANK, CellType.MISSING_WORD):
                continue
            if numeric_type is None:
                min_other_rows = 1 if words_recur else 2
                if counts[text] - own_copies >= min_other_rows:
                    matching += 1
                    matching_words += 1
                elif words_recur:
                    unseen_words += 1
            elif cell_type is numeric_type:
                matching += 1
            else:
                type_mismatches += 1
        has_mismatches = bool(unseen_words or type_mismatches)
        is_worded_like_data = matching_words > unseen_words + type_mismatches
        name_count = 0 if is_worded_like_data else self._count_numeric_names(texts, has_mismatches)
        return RowMatch(max(0, matching - name_count), unseen_words + name_count, type_mismatches)

    def _count_numeric_names(self, texts: tuple[str, ...], has_mismatches: bool) -> int:
        """Count the cells that are names such as 2021, 2022 or 0, 1, 2, unless the records run like that."""
        numbers = _read_whole_numbers(texts)
        if not _are_like_names(numbers, has_mismatches, has_other_cells=len(numbers) < len(texts)):
            return 0
        others = [_read_whole_numbers(other) for other in self._row_counts if other != texts]
        if _are_years(numbers):
            run_count = sum(len(other) > 1 and all(year in _YEARS for year in other) for other in others)
        elif len(numbers) == 2:
            run_count = sum(len(other) == 2 for other in others)  # any two whole numbers step evenly
        else:
            run_count = sum(len(other) >= len(numbers) and _step_evenly(other) for other in others)
        # Short answers on a scale run 1, 2, 3 now and then, so words that are names outweigh a few such rows.
        max_run_count = _MAX_CHANCE_RUNS * len(others) if has_mismatches else 0
        return len(numbers) if run_count <= max_run_count else 0


def _read_whole_numbers(texts: tuple[str, ...]) -> list[int]:
    """Return a row's numbers if all are whole and short, and else none."""
    numbers = [text for text in texts if infer_cell_type(text) is CellType.NUMBER]
    return list(map(int, numbers)) if all(text.isdecimal() and len(text) < 5 for text in numbers) else []


def _are_like_names(numbers: list[int], has_mismatches: bool, has_other_cells: bool) -> bool:
    """Return whether a row's numbers are years, indices, or beside other names any long and even series."""
    if _are_years(numbers):
        return True
    if not _step_evenly(numbers):
        return False
    is_index = numbers[0] in (0, 1) and numbers[1] == numbers[0] + 1
    if len(numbers) == 2:
        return is_index and numbers[0] == 0 and (has_mismatches or not has_other_cells)
    return is_index or (has_mismatches and len(numbers) > 3)


def _are_years(numbers: list[int]) -> bool:
    """Return whether the numbers are different years in order, each of which may head several columns."""
    years = [year for year, _copies in groupby(numbers)]
    if len(years) < 2 or not all(year in _YEARS for year in years):
        return False
    is_in_order = sorted(set(years)) in (years, years[::-1])
    return is_in_order and (len(years) > 2 or abs(years[1] - years[0]) in (1, 5, 10))


def _step_evenly(numbers: list[int]) -> bool:
    steps = {right - left for left, right in pairwise(numbers)}
    return len(steps) == 1 and steps != {0}


def _infer_numeric_type(texts: Sequence[str]) -> CellType | None:
    """Return NUMBER or DATE if most of a column's texts are of that type, or else None."""
    types = [
        cell_type
        for cell_type in map(infer_cell_type, texts)
        if cell_type not in (CellType.BLANK, CellType.MISSING_WORD)
    ]
    leading_words = next(
        (index for index, cell_type in enumerate(types) if cell_type is not CellType.WORD), len(types)
    )
    body = types[min(leading_words, _MAX_LEADING_WORDS) :]
    for cell_type in (CellType.NUMBER, CellType.DATE):
        if body and body.count(cell_type) >= _MAJORITY * len(body):
            return cell_type
    return None


def _words_recur(counts: Counter[str]) -> bool:
    repeated = sum(count for count in counts.values() if count > 1)
    return repeated > 0 and repeated >= _MAJORITY * counts.total()
