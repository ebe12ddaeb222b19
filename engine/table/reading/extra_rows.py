"""Rows under the header that are not records: the header again, and notes."""

import re

import numpy as np

from engine.arrays import Ints
from engine.table.reading.blocks import Block
from engine.table.reading.evidence import Sort, sort_of
from engine.table.spelling import folded

_REMARK = re.compile(r"(?:notes?|source|page)\b|[*#`]|注|备注|说明|数据来源|制表|.*[:：] ?\S|.{30}")
MOST_ROWS_AT_THE_FOOT = 40
MOST_ROWS_EXAMINED = 5000
_FAR_BELOW = 20  # rows


def repeated_headers(block: Block, header_rows: tuple[int, ...], rows: Ints) -> Ints:
    found = []
    for header in header_rows:
        names = block.evidence.texts(header)
        named = (c for c in block.evidence.columns if sort_of(block.sheet.text(header, c)) is Sort.WORD)
        if (column := next(named, None)) is not None and len(block.columns) > 1:
            cells, name = block.sheet.columns[column], plain(block.sheet.text(header, column))
            alike = rows[cells.where([plain(text) == name for text in cells.texts])[rows]]
            found += [row for row in alike.tolist() if block.evidence.texts(row) == names]
    return np.unique(np.array(found, np.intp))


def notes_among(block: Block, rows: Ints) -> Ints:
    """Footnotes, and lines of their own between the records."""
    notes = []
    for row in rows[:0:-1][:MOST_ROWS_AT_THE_FOOT].tolist():
        if not is_footnote(block, row):
            break
        notes.append(row)
    if block.usual_width > 2:
        lone = np.intersect1d(rows, block.rows[block.widths == 1], assume_unique=True)[:MOST_ROWS_EXAMINED]
        head_groups = len(lone) > 1 and lone[0] == rows[0] and np.diff(np.searchsorted(rows, lone)).min() > 1
        notes += [
            row for row in lone.tolist() if (head_groups and row != rows[-1]) or _is_caption(block, row)
        ]
    return np.unique(np.array(notes, np.intp))


def plain(text: str) -> str:
    return folded(text).casefold().rstrip(": ")


def is_footnote(block: Block, row: int) -> bool:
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
    if distance == 1 and _is_a_bare_record(block, row):
        return False
    return 2 * width < usual + (distance > 1 or verdict.words_for_figures > 0 or usual > 4) and width < usual


def _is_caption(block: Block, row: int) -> bool:
    verdict = block.evidence.verdict(row)
    text = max(block.evidence.texts(row))
    return not verdict.at_home and (verdict.strangers > 0 or bool(_REMARK.match(text)))


def _is_a_bare_record(block: Block, row: int) -> bool:
    """Such as a student who sat no exam: a name like the others, then nothing or words for a gap."""
    name, *rest = block.evidence.texts(row)
    is_a_mark_sheet = 2 * block.evidence.figures.count(Sort.NUMBER) >= len(rest)
    if not is_a_mark_sheet or block.evidence.verdict(row).strangers or Sort.WORD in map(sort_of, rest):
        return False
    names = [block.evidence.texts(other)[0] for other in block.rows[block.is_wide][:20].tolist()[1:]]
    return any(other.count(" ") == name.count(" ") and abs(len(other) - len(name)) <= 2 for other in names)
