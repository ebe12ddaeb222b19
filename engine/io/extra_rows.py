"""Rows under the header that are not records: the header again, and notes."""

import re

import numpy as np

from engine.arrays import IntArray
from engine.data.parsing import normalise_text
from engine.io.block_profile import CellType, infer_cell_type
from engine.io.cell_blocks import CellBlock

_REMARK = re.compile(r"(?:notes?|source|page)\b|[*#`]|注|备注|说明|数据来源|制表|.*[:：] ?\S|.{30}")
MAX_FOOTER_ROWS = 40
MAX_ROWS_EXAMINED = 5000
_FAR_BELOW = 20  # rows


def find_repeated_headers(block: CellBlock, header_rows: tuple[int, ...], rows: IntArray) -> IntArray:
    found = []
    for header in header_rows:
        names = block.profile.row_texts(header)
        named = (
            c for c in block.profile.columns if infer_cell_type(block.sheet.text(header, c)) is CellType.WORD
        )
        if (column := next(named, None)) is not None and len(block.columns) > 1:
            cells, name = block.sheet.columns[column], normalise_label(block.sheet.text(header, column))
            alike = rows[cells.mask_for_texts([normalise_label(text) == name for text in cells.texts])[rows]]
            found += [row for row in alike.tolist() if block.profile.row_texts(row) == names]
    return np.unique(np.array(found, np.intp))


def find_note_rows(block: CellBlock, rows: IntArray) -> IntArray:
    """Footnotes, and lines of their own between the records."""
    notes = []
    for row in rows[:0:-1][:MAX_FOOTER_ROWS].tolist():
        if not is_footnote(block, row):
            break
        notes.append(row)
    if block.typical_width > 2:
        lone = np.intersect1d(rows, block.rows[block.widths == 1], assume_unique=True)[:MAX_ROWS_EXAMINED]
        head_groups = len(lone) > 1 and lone[0] == rows[0] and np.diff(np.searchsorted(rows, lone)).min() > 1
        notes += [
            row for row in lone.tolist() if (head_groups and row != rows[-1]) or _is_caption(block, row)
        ]
    return np.unique(np.array(notes, np.intp))


def normalise_label(text: str) -> str:
    return normalise_text(text).casefold().rstrip(": ")


def is_footnote(block: CellBlock, row: int) -> bool:
    width, usual, verdict = block.row_width(row), block.typical_width, block.profile.match_row(row)
    place = int(np.searchsorted(block.rows, row))
    distance = int(np.diff(block.rows[max(0, place - 3) : place + 1]).max(initial=1))  # past the nearest gap
    has_words = CellType.WORD in map(infer_cell_type, block.profile.row_texts(row))
    if distance > _FAR_BELOW and width < usual:
        return True
    if verdict.is_data or not has_words:
        return False
    if any(_REMARK.match(text) for text in block.profile.row_texts(row)):
        return width < usual or usual == 1 < distance
    if distance == 1 and _is_a_bare_record(block, row):
        return False
    return 2 * width < usual + (distance > 1 or verdict.type_mismatches > 0 or usual > 4) and width < usual


def _is_caption(block: CellBlock, row: int) -> bool:
    verdict = block.profile.match_row(row)
    text = max(block.profile.row_texts(row))
    return not verdict.matching_cells and (verdict.mismatch_score > 0 or bool(_REMARK.match(text)))


def _is_a_bare_record(block: CellBlock, row: int) -> bool:
    """Such as a student who sat no exam: a name like the others, then nothing or words for a gap."""
    name, *rest = block.profile.row_texts(row)
    is_a_mark_sheet = 2 * block.profile.numeric_types.count(CellType.NUMBER) >= len(rest)
    if (
        not is_a_mark_sheet
        or block.profile.match_row(row).mismatch_score
        or CellType.WORD in map(infer_cell_type, rest)
    ):
        return False
    names = [block.profile.row_texts(other)[0] for other in block.rows[block.is_wide][:20].tolist()[1:]]
    return any(other.count(" ") == name.count(" ") and abs(len(other) - len(name)) <= 2 for other in names)
