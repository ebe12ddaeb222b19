"""Rows under the header that are not records: totals, the header again, and notes."""

import math
import re

import numpy as np

from engine.arrays import Ints
from engine.table.reading.blocks import Block
from engine.table.reading.evidence import Sort, sort_of
from engine.table.spelling import Spelling, folded

_TOTAL = re.compile(
    r"(?:grand |sub[- ]?)?totals?\b.{0,30}|.{1,40} (?:sub)?total|(?:gesamt|zwischen)?summe|gesamt"
    r"|.{0,20}(?:[合总小共] *计|[合總小] *計|汇总|总和)(?: ?\(.{1,10}\))?"
)
# These are also ordinary categories, so they count only at the foot of the table.
_STATISTIC = re.compile(
    r"sum|average|avg|mean|median|count|max|min|平均[值分数]?|均值|最[大小高低][值分]|求和|计数"
)
_REMARK = re.compile(r"(?:notes?|source|page)\b|[*#`]|注|备注|说明|数据来源|制表|.*[:：] ?\S|.{30}")
_MOST_ROWS_AT_THE_FOOT = 40
_MOST_LONE_CELLS_EXAMINED = 5000
_FAR_BELOW = 20  # rows


def repeated_headers(block: Block, header_rows: tuple[int, ...], rows: Ints) -> Ints:
    found = []
    for header in header_rows:
        names = block.evidence.texts(header)
        named = (c for c in block.evidence.columns if sort_of(block.sheet.text(header, c)) is Sort.WORD)
        if (column := next(named, None)) is not None and len(block.columns) > 1:
            cells, name = block.sheet.columns[column], _plain(block.sheet.text(header, column))
            alike = rows[cells.where([_plain(text) == name for text in cells.texts])[rows]]
            found += [row for row in alike.tolist() if block.evidence.texts(row) == names]
    return np.unique(np.array(found, np.intp))


def notes_among(block: Block, rows: Ints) -> Ints:
    """Footnotes, and lines of their own between the records."""
    notes = []
    for row in rows[:0:-1][:_MOST_ROWS_AT_THE_FOOT].tolist():
        if not _is_footnote(block, row):
            break
        notes.append(row)
    if block.usual_width > 2:
        lone = np.intersect1d(rows, block.rows[block.widths == 1], assume_unique=True)[
            :_MOST_LONE_CELLS_EXAMINED
        ]
        notes += [row for row in lone.tolist() if _is_caption(block, row)]
    return np.unique(np.array(notes, np.intp))


def totals_among(block: Block, rows: Ints) -> Ints:
    if len(rows) < 3:
        return rows[:0]
    foot = _foot(block, rows)
    totals = [
        row for row, column in _labelled(block, rows, _TOTAL) if _is_total(block, rows, row, column, foot)
    ]
    totals += [
        row for row, column in _labelled(block, foot, _STATISTIC) if _is_lone_label(block, row, column)
    ]
    records = np.setdiff1d(rows, totals, assume_unique=True)
    if len(records) > 3 and _adds_up(block, records[:-1], int(records[-1])) >= 2 - _lacks_words(
        block, records[-1]
    ):
        totals.append(int(records[-1]))
    return np.unique(np.array(totals, np.intp))


def _plain(text: str) -> str:
    return folded(text).casefold().rstrip(": ")


def _foot(block: Block, rows: Ints) -> Ints:
    """The last rows, as far up as each has a word for a total or is too short for a record."""
    count = 0
    for row in rows[:0:-1][:_MOST_ROWS_AT_THE_FOOT].tolist():
        texts = [text.rstrip(": ") for text in block.evidence.texts(row)]
        if not (
            any(_TOTAL.fullmatch(t) or _STATISTIC.fullmatch(t) for t in texts) or _is_footnote(block, row)
        ):
            break
        count += 1
    return rows[len(rows) - count :]


def _labelled(block: Block, rows: Ints, words: re.Pattern[str]) -> list[tuple[int, int]]:
    found = []
    for column in block.evidence.columns if len(rows) else ():
        cells = block.sheet.columns[column]
        if any(chosen := [len(text) < 50 and bool(words.fullmatch(_plain(text))) for text in cells.texts]):
            found += [(row, column) for row in rows[cells.where(chosen)[rows]].tolist()]
    return found


def _word_columns(block: Block) -> list[int]:
    evidence = block.evidence
    return [column for column, figures in zip(evidence.columns, evidence.figures, strict=True) if not figures]


def _has_word(block: Block, row: int, column: int) -> bool:
    return sort_of(block.sheet.text(row, column)) not in (Sort.BLANK, Sort.GAP_WORD)


def _lacks_words(block: Block, row: int) -> bool:
    """Whether the row is blank in most columns that hold words in a record."""
    columns = _word_columns(block)
    return 2 * sum(_has_word(block, row, column) for column in columns) < len(columns)


def _is_total(block: Block, rows: Ints, row: int, column: int, foot: Ints) -> bool:
    """A record can say “Total” too, as of a loss; but then it has its other words, and adds nothing up."""
    others = [_has_word(block, row, other) for other in _word_columns(block) if other != column]
    is_bare = sum(others) <= (len(others) > 1)
    if others and is_bare and not _is_a_category(block, rows, row, column):
        return True
    if column not in _word_columns(block) and is_bare:
        return True
    if not others and row in foot and _is_lone_label(block, row, column):
        return True
    return is_bare and _adds_up(block, _run_above(block, rows, row, column), row) > 0


def _is_a_category(block: Block, rows: Ints, row: int, column: int) -> bool:
    """Whether the same word stands in a row that has all its other words."""
    cells = block.sheet.columns[column]
    alike = rows[cells.codes[rows] == cells.codes[row]][:20].tolist()
    return any(all(_has_word(block, other, c) for c in _word_columns(block)) for other in alike)


def _is_lone_label(block: Block, row: int, column: int) -> bool:
    cells = block.sheet.columns[column]
    others = (_has_word(block, row, other) for other in _word_columns(block) if other != column)
    is_first = column == next(c for c in block.columns if block.sheet.text(row, c))
    return is_first and not any(others) and np.count_nonzero(cells.codes == cells.codes[row]) == 1


def _run_above(block: Block, rows: Ints, row: int, column: int) -> Ints:
    """The rows since the last that was labelled as a total."""
    above = rows[rows < row][-_MOST_LONE_CELLS_EXAMINED:].tolist()
    labelled = (r for r in reversed(above) if _TOTAL.fullmatch(_plain(block.sheet.text(r, column))))
    return rows[(rows > next(labelled, -1)) & (rows < row)]


def _adds_up(block: Block, rows: Ints, total_row: int) -> int:
    """In how many columns the row holds the sum of `rows`."""
    count = 0
    for column, figures in zip(block.evidence.columns, block.evidence.figures, strict=True):
        cells = block.sheet.columns[column]
        if (
            figures is Sort.NUMBER
            and cells.filled[total_row]
            and len(cells.texts) <= _MOST_LONE_CELLS_EXAMINED
        ):
            numbers = np.array([*map(Spelling().number, cells.texts), np.nan])[cells.codes]
            numbers = np.where(cells.codes >= 0, numbers, cells.numbers)
            terms = np.nan_to_num(numbers[rows])
            count += bool(
                np.count_nonzero(terms) > 1
                and terms.min() >= 0
                and math.isclose(terms.sum(), numbers[total_row])
            )
    return count


def _is_footnote(block: Block, row: int) -> bool:
    width, usual, verdict = block.width_of(row), block.usual_width, block.evidence.verdict(row)
    place = int(np.searchsorted(block.rows, row))
    distance = int(np.diff(block.rows[max(0, place - 3) : place + 1]).max(initial=1))  # past the nearest gap
    has_words = Sort.WORD in map(sort_of, block.evidence.texts(row))
    if distance > _FAR_BELOW and width < usual:
        return True
    if verdict.is_data or not has_words:
        return False
    if any(_REMARK.match(text) for text in block.evidence.texts(row)):
        return width < usual or usual == 1 < distance
    return 2 * width < usual + (distance > 1 or verdict.words_for_figures > 0 or usual > 4) and width < usual


def _is_caption(block: Block, row: int) -> bool:
    verdict = block.evidence.verdict(row)
    text = max(block.evidence.texts(row))
    return not verdict.at_home and (verdict.strangers > 0 or bool(_REMARK.match(text)))
