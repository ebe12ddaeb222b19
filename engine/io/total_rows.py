"""Rows that sum up the records: totals, subtotals, and statistics at the foot."""

import math
import re
from collections.abc import Callable

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.data.parsing import ParseFormat
from engine.io.block_profile import CellType, infer_cell_type
from engine.io.cell_blocks import CellBlock
from engine.io.extra_rows import MAX_FOOTER_ROWS, MAX_ROWS_EXAMINED, is_footnote, normalise_label

_TOTAL = re.compile(
    r"(?:grand |sub[- ]?)?totals?\b.{0,30}|.{1,40} (?:sub)?total|(?:gesamt|zwischen)?summe|gesamt"
    r"|.{0,20}(?:[合总小共] *计|[合總小] *計|汇总|总和)(?: ?\(.{1,10}\))?"
)
# These are also ordinary categories, so they count only at the foot of the table.
_STATISTIC = re.compile(
    r"sum|(?:\w+ )?(?:average|mean)|avg|median|count|max(?:imum)?|min(?:imum)?|variance"
    r"|s\.?d\.?|std\.?(?: ?dev\.?)?|stdev|standard deviation"
    r"|.{0,4}平均[值分数]?|均值|中位数|标准差|方差|最[大小高低][值分]|求和|计数"
)
_ALSO_FIRST_NAMES: dict[str, Callable[[FloatArray], float]] = {"max": np.max, "min": np.min}
_MOST_STATISTICS = 10
_MOST_SUBTOTALS = 200


def find_total_rows(block: CellBlock, rows: IntArray) -> IntArray:
    if len(rows) < 3:
        return rows[:0]
    statistics = _statistics(block, rows)
    records = np.setdiff1d(rows, statistics, assume_unique=True)
    records = np.setdiff1d(records, _labelled_totals(block, records), assume_unique=True)
    records = np.setdiff1d(records, _wordless_subtotals(block, records), assume_unique=True)
    if len(records) > 3 and _is_a_last_sum(block, records):
        records = records[:-1]
    return np.setdiff1d(rows, records, assume_unique=True)


def _statistics(block: CellBlock, rows: IntArray) -> IntArray:
    """From the first known statistic down, a lone label is one too, whatever it says."""
    last = rows[1:][-MAX_FOOTER_ROWS:]
    for row, column in sorted(_labelled(block, last, _STATISTIC)):
        below = [
            other for other in last[last >= row].tolist() if not is_footnote(block, other) or other == row
        ]
        is_a_run = len(below) <= _MOST_STATISTICS and all(_is_lone_label(block, other) for other in below)
        if is_a_run and not _is_a_person(block, rows[rows < row], row, column):
            return np.array(below, np.intp)
    return rows[:0]


def _is_a_person(block: CellBlock, above: IntArray, row: int, column: int) -> bool:
    """Max may be a student, where nothing but the numbers tells."""
    extreme = _ALSO_FIRST_NAMES.get(normalise_label(block.sheet.text(row, column)))
    if extreme is None or len(_word_columns(block)) > 1 or not len(above):
        return False
    records = np.setdiff1d(above, [each for each, _column in _labelled(block, above, _TOTAL)])
    return any(extreme(np.nan_to_num(n[records], nan=n[row])) != n[row] for n in _numbers(block, row))


def _labelled_totals(block: CellBlock, rows: IntArray) -> list[int]:
    """Among the records, a firm may be called Total. One such row that adds up vouches for the others."""
    foot = _foot(block, rows)
    found = [cell for cell in _labelled(block, rows, _TOTAL) if _is_total(block, rows, *cell, foot)]
    inner = [(row, column) for row, column in found if row not in foot]
    are_sure = len(inner) > 2 or any(
        not _numbers(block, row)
        or _adds_up(block, _run_above(block, rows, row, column), row)
        or _adds_up(block, rows[rows > row], row)
        for row, column in inner
    )
    return [row for row, _column in found if are_sure or row in foot]


def _wordless_subtotals(block: CellBlock, rows: IntArray) -> IntArray:
    """Several rows of numbers alone, each the sum of the rows since the one before."""
    has_words = np.zeros(len(rows), np.bool_)
    for column in _word_columns(block):
        has_words |= block.sheet.is_filled[column][rows]
    places = np.flatnonzero(~has_words)
    if not 2 <= len(places) <= min(_MOST_SUBTOTALS, len(rows) // 2):
        return rows[:0]
    starts = [0, *(places[:-1] + 1)]
    sums = [
        end for start, end in zip(starts, places, strict=True) if _adds_up(block, rows[start:end], rows[end])
    ]
    return rows[sums] if len(sums) >= max(2, len(places) - 1) else rows[:0]


def _is_a_last_sum(block: CellBlock, rows: IntArray) -> bool:
    """A record can equal a sum by chance; but then it has its words, or its other numbers differ."""
    last = int(rows[-1])
    sums, columns = _adds_up(block, rows[:-1], last), _word_columns(block)
    words = sum(_has_word(block, last, column) for column in columns)
    return sums > 0 if 2 * words < len(columns) else words <= 1 and 2 <= sums == len(_numbers(block, last))


def _foot(block: CellBlock, rows: IntArray) -> IntArray:
    """The last rows, as far up as each has a word for a total or is too short for a record."""
    count = 0
    for row in rows[:0:-1][:MAX_FOOTER_ROWS].tolist():
        texts = [text.rstrip(": ") for text in block.profile.row_texts(row)]
        if not (any(map(_TOTAL.fullmatch, texts)) or is_footnote(block, row)):
            break
        count += 1
    return rows[len(rows) - count :]


def _labelled(block: CellBlock, rows: IntArray, words: re.Pattern[str]) -> list[tuple[int, int]]:
    found = []
    for column in block.profile.columns if len(rows) else ():
        cells = block.sheet.columns[column]
        if any(
            chosen := [
                len(text) < 50 and bool(words.fullmatch(normalise_label(text))) for text in cells.texts
            ]
        ):
            found += [(row, column) for row in rows[cells.mask_for_texts(chosen)[rows]].tolist()]
    return found


def _word_columns(block: CellBlock) -> list[int]:
    evidence = block.profile
    return [
        column
        for column, figures in zip(evidence.columns, evidence.numeric_types, strict=True)
        if not figures
    ]


def _has_word(block: CellBlock, row: int, column: int) -> bool:
    return infer_cell_type(block.sheet.text(row, column)) not in (CellType.BLANK, CellType.MISSING_WORD)


def _is_total(block: CellBlock, rows: IntArray, row: int, column: int, foot: IntArray) -> bool:
    """A record can say “Total” too, as of a loss; but then it has its other words, and adds nothing up."""
    others = [_has_word(block, row, other) for other in _word_columns(block) if other != column]
    is_bare = sum(others) <= (len(others) > 1)
    if others and is_bare and not _is_a_category(block, rows, row, column):
        return True
    if column not in _word_columns(block) and is_bare:
        return True
    if not others and row in foot and _is_lone_label(block, row):
        return True
    return is_bare and _adds_up(block, _run_above(block, rows, row, column), row) > 0


def _is_a_category(block: CellBlock, rows: IntArray, row: int, column: int) -> bool:
    """Whether the same word stands in a row that has all its other words."""
    cells = block.sheet.columns[column]
    alike = rows[cells.codes[rows] == cells.codes[row]][:20].tolist()
    return any(all(_has_word(block, other, c) for c in _word_columns(block)) for other in alike)


def _is_lone_label(block: CellBlock, row: int) -> bool:
    """Whether the row begins with its only word, which no other row has."""
    column = next(c for c in block.columns if block.sheet.text(row, c))
    cells = block.sheet.columns[column]
    others = (_has_word(block, row, other) for other in _word_columns(block) if other != column)
    return (
        not any(others) and cells.codes[row] >= 0 and np.count_nonzero(cells.codes == cells.codes[row]) == 1
    )


def _run_above(block: CellBlock, rows: IntArray, row: int, column: int) -> IntArray:
    """The rows since the last that was labelled as a total."""
    above = rows[rows < row][-MAX_ROWS_EXAMINED:].tolist()
    labelled = (r for r in reversed(above) if _TOTAL.fullmatch(normalise_label(block.sheet.text(r, column))))
    return rows[(rows > next(labelled, -1)) & (rows < row)]


def _numbers(block: CellBlock, row: int) -> list[FloatArray]:
    """Each number column in which the row has a number."""
    found = []
    for column, figures in zip(block.profile.columns, block.profile.numeric_types, strict=True):
        cells = block.sheet.columns[column]
        if figures is CellType.NUMBER and cells.is_filled[row] and len(cells.texts) <= MAX_ROWS_EXAMINED:
            numbers = cells.numbers
            if cells.texts:
                spelled = np.array([*map(ParseFormat().parse_number, cells.texts), np.nan])[cells.codes]
                numbers = np.where(cells.codes >= 0, spelled, numbers)
            found += [numbers] * (not np.isnan(numbers[row]))
    return found


def _adds_up(block: CellBlock, rows: IntArray, total_row: int) -> int:
    """In how many columns the row holds the sum of `rows`."""
    count = 0
    for numbers in _numbers(block, total_row):
        terms = np.nan_to_num(numbers[rows])
        count += bool(
            np.count_nonzero(terms) > 1 and terms.min() >= 0 and math.isclose(terms.sum(), numbers[total_row])
        )
    return count
