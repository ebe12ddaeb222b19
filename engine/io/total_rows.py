"""Finding rows that summarise the records: totals, subtotals, and statistics at the foot."""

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
_MAX_STATISTICS = 10
_MAX_SUBTOTALS = 200


def find_total_rows(block: CellBlock, rows: IntArray) -> IntArray:
    """Return those of `rows` that are totals, subtotals or statistics rather than records."""
    if len(rows) < 3:
        return rows[:0]
    statistics = _find_statistics(block, rows)
    records = np.setdiff1d(rows, statistics, assume_unique=True)
    records = np.setdiff1d(records, _find_labelled_totals(block, records), assume_unique=True)
    records = np.setdiff1d(records, _find_unlabelled_subtotals(block, records), assume_unique=True)
    if len(records) > 3 and _ends_with_sum(block, records):
        records = records[:-1]
    return np.setdiff1d(rows, records, assume_unique=True)


def _find_statistics(block: CellBlock, rows: IntArray) -> IntArray:
    """Return the rows of statistics at the foot. Below a known one, such as Mean, any lone label counts."""
    last_rows = rows[1:][-MAX_FOOTER_ROWS:]
    for row, column in sorted(_find_labelled_cells(block, last_rows, _STATISTIC)):
        below = [
            other
            for other in last_rows[last_rows >= row].tolist()
            if not is_footnote(block, other) or other == row
        ]
        is_a_run = len(below) <= _MAX_STATISTICS and all(_is_lone_label(block, other) for other in below)
        if is_a_run and not _is_a_person(block, rows[rows < row], row, column):
            return np.array(below, np.intp)
    return rows[:0]


def _is_a_person(block: CellBlock, above: IntArray, row: int, column: int) -> bool:
    """Return whether a row labelled Max or Min is a student, because its numbers are not the extremes."""
    extreme = _ALSO_FIRST_NAMES.get(normalise_label(block.sheet.text(row, column)))
    if extreme is None or len(_word_columns(block)) > 1 or not len(above):
        return False
    totals = [total_row for total_row, _column in _find_labelled_cells(block, above, _TOTAL)]
    records = np.setdiff1d(above, totals)
    return any(
        extreme(np.nan_to_num(numbers[records], nan=numbers[row])) != numbers[row]
        for numbers in _read_number_columns(block, row)
    )


def _find_labelled_totals(block: CellBlock, rows: IntArray) -> list[int]:
    """Return the rows that are labelled as totals.

    Among the records, a firm may be called Total. One such row that adds up vouches for the others.
    """
    footer = _find_footer_rows(block, rows)
    found = [
        (row, column)
        for row, column in _find_labelled_cells(block, rows, _TOTAL)
        if _is_total(block, rows, row, column, footer)
    ]
    inner = [(row, column) for row, column in found if row not in footer]
    are_confirmed = len(inner) > 2 or any(
        not _read_number_columns(block, row)
        or _count_sums(block, _rows_since_last_total(block, rows, row, column), row)
        or _count_sums(block, rows[rows > row], row)
        for row, column in inner
    )
    return [row for row, _column in found if are_confirmed or row in footer]


def _find_unlabelled_subtotals(block: CellBlock, rows: IntArray) -> IntArray:
    """Return the rows of numbers alone that each sum the rows since the one before, if there are several."""
    has_words = np.zeros(len(rows), np.bool_)
    for column in _word_columns(block):
        has_words |= block.sheet.is_filled[column][rows]
    indices = np.flatnonzero(~has_words)
    if not 2 <= len(indices) <= min(_MAX_SUBTOTALS, len(rows) // 2):
        return rows[:0]
    starts = [0, *(indices[:-1] + 1)]
    sums = [
        end
        for start, end in zip(starts, indices, strict=True)
        if _count_sums(block, rows[start:end], rows[end])
    ]
    return rows[sums] if len(sums) >= max(2, len(indices) - 1) else rows[:0]


def _ends_with_sum(block: CellBlock, rows: IntArray) -> bool:
    """Return whether the last row sums the others.

    A record can equal a sum by chance, but then it has its words, or its other numbers differ.
    """
    last = int(rows[-1])
    sum_count = _count_sums(block, rows[:-1], last)
    word_columns = _word_columns(block)
    word_count = sum(_has_word(block, last, column) for column in word_columns)
    if 2 * word_count < len(word_columns):
        return sum_count > 0
    return word_count <= 1 and sum_count >= 2 and sum_count == len(_read_number_columns(block, last))


def _find_footer_rows(block: CellBlock, rows: IntArray) -> IntArray:
    """Return the last rows, as far up as each has a word for a total or is a footnote."""
    count = 0
    for row in rows[:0:-1][:MAX_FOOTER_ROWS].tolist():
        texts = [text.rstrip(": ") for text in block.profile.row_texts(row)]
        if not (any(map(_TOTAL.fullmatch, texts)) or is_footnote(block, row)):
            break
        count += 1
    return rows[len(rows) - count :]


def _find_labelled_cells(block: CellBlock, rows: IntArray, pattern: re.Pattern[str]) -> list[tuple[int, int]]:
    """Return the row and column of each cell in `rows` whose label matches the pattern."""
    if not len(rows):
        return []
    found = []
    for column in block.profile.columns:
        cells = block.sheet.columns[column]
        is_label = [len(text) < 50 and bool(pattern.fullmatch(normalise_label(text))) for text in cells.texts]
        if any(is_label):
            has_label = cells.mask_for_texts(is_label)
            found += [(row, column) for row in rows[has_label[rows]].tolist()]
    return found


def _word_columns(block: CellBlock) -> list[int]:
    profile = block.profile
    return [
        column
        for column, numeric_type in zip(profile.columns, profile.numeric_types, strict=True)
        if not numeric_type
    ]


def _has_word(block: CellBlock, row: int, column: int) -> bool:
    return infer_cell_type(block.sheet.text(row, column)) not in (CellType.BLANK, CellType.MISSING_WORD)


def _is_total(block: CellBlock, rows: IntArray, row: int, column: int, footer: IntArray) -> bool:
    """Return whether the row whose cell in `column` says “Total” is one.

    A record can say so too, as of a loss, but then it has its other words and adds nothing up.
    """
    has_other_words = [_has_word(block, row, other) for other in _word_columns(block) if other != column]
    max_other_words = 1 if len(has_other_words) > 1 else 0
    is_bare = sum(has_other_words) <= max_other_words
    if has_other_words and is_bare and not _is_a_category(block, rows, row, column):
        return True
    if column not in _word_columns(block) and is_bare:
        return True
    if not has_other_words and row in footer and _is_lone_label(block, row):
        return True
    return is_bare and _count_sums(block, _rows_since_last_total(block, rows, row, column), row) > 0


def _is_a_category(block: CellBlock, rows: IntArray, row: int, column: int) -> bool:
    """Return whether the cell's word also stands in a row that has all its other words."""
    cells = block.sheet.columns[column]
    same_word_rows = rows[cells.codes[rows] == cells.codes[row]][:20].tolist()
    return any(
        all(_has_word(block, other, word_column) for word_column in _word_columns(block))
        for other in same_word_rows
    )


def _is_lone_label(block: CellBlock, row: int) -> bool:
    """Return whether the row begins with its only word, which no other row has in that column."""
    column = next(column for column in block.columns if block.sheet.text(row, column))
    cells = block.sheet.columns[column]
    if any(_has_word(block, row, other) for other in _word_columns(block) if other != column):
        return False
    code = cells.codes[row]
    return bool(code >= 0 and np.count_nonzero(cells.codes == code) == 1)


def _rows_since_last_total(block: CellBlock, rows: IntArray, row: int, column: int) -> IntArray:
    """Return the rows between this one and the previous row that is labelled as a total."""
    above = rows[rows < row][-MAX_ROWS_EXAMINED:].tolist()
    totals = (
        other
        for other in reversed(above)
        if _TOTAL.fullmatch(normalise_label(block.sheet.text(other, column)))
    )
    previous_total = next(totals, -1)
    return rows[(rows > previous_total) & (rows < row)]


def _read_number_columns(block: CellBlock, row: int) -> list[FloatArray]:
    """Return all the values of each number column in which this row has a number."""
    found = []
    for column, numeric_type in zip(block.profile.columns, block.profile.numeric_types, strict=True):
        cells = block.sheet.columns[column]
        if numeric_type is CellType.NUMBER and cells.is_filled[row] and len(cells.texts) <= MAX_ROWS_EXAMINED:
            numbers = cells.numbers
            if cells.texts:
                parsed = np.array([*map(ParseFormat().parse_number, cells.texts), np.nan])[cells.codes]
                numbers = np.where(cells.codes >= 0, parsed, numbers)
            if not np.isnan(numbers[row]):
                found.append(numbers)
    return found


def _count_sums(block: CellBlock, rows: IntArray, total_row: int) -> int:
    """Count the columns in which `total_row` holds the sum of `rows`."""
    count = 0
    for numbers in _read_number_columns(block, total_row):
        terms = np.nan_to_num(numbers[rows])
        if np.count_nonzero(terms) > 1 and terms.min() >= 0 and math.isclose(terms.sum(), numbers[total_row]):
            count += 1
    return count
