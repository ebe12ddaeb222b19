"""Finding rows under the header that are not records: repeated headers, footnotes and captions."""

import re

import numpy as np

from engine.arrays import IntArray
from engine.data.parsing import normalise_text
from engine.io.block_profile import CellType, infer_cell_type
from engine.io.cell_blocks import CellBlock

_NOTE_TEXT = re.compile(r"(?:notes?|source|page)\b|[*#`]|注|备注|说明|数据来源|制表|.*[:：] ?\S|.{30}")
MAX_FOOTER_ROWS = 40
MAX_ROWS_EXAMINED = 5000
_FAR_BELOW = 20  # a short row that is more than this many rows below the others is a footnote


def find_repeated_headers(block: CellBlock, header_rows: tuple[int, ...], rows: IntArray) -> IntArray:
    """Return those of `rows` that repeat a header row."""
    found = []
    for header in header_rows:
        names = block.profile.row_texts(header)
        word_columns = (
            column
            for column in block.profile.columns
            if infer_cell_type(block.sheet.text(header, column)) is CellType.WORD
        )
        column = next(word_columns, None)
        if column is not None and len(block.columns) > 1:
            # One column narrows the search, so that few whole rows have to be compared.
            cells = block.sheet.columns[column]
            name = normalise_label(block.sheet.text(header, column))
            has_name = cells.mask_for_texts([normalise_label(text) == name for text in cells.texts])
            candidates = rows[has_name[rows]]
            found += [row for row in candidates.tolist() if block.profile.row_texts(row) == names]
    return np.unique(np.array(found, np.intp))


def find_note_rows(block: CellBlock, rows: IntArray) -> IntArray:
    """Return those of `rows` that are footnotes, or captions on a line of their own between the records."""
    notes = []
    for row in rows[:0:-1][:MAX_FOOTER_ROWS].tolist():
        if not is_footnote(block, row):
            break
        notes.append(row)
    if block.typical_width > 2:
        single_cell_rows = np.intersect1d(rows, block.rows[block.widths == 1], assume_unique=True)[
            :MAX_ROWS_EXAMINED
        ]
        are_group_headings = (
            len(single_cell_rows) > 1
            and single_cell_rows[0] == rows[0]
            and np.diff(np.searchsorted(rows, single_cell_rows)).min() > 1
        )
        notes += [
            row
            for row in single_cell_rows.tolist()
            if (are_group_headings and row != rows[-1]) or _is_caption(block, row)
        ]
    return np.unique(np.array(notes, np.intp))


def normalise_label(text: str) -> str:
    """Return the text normalised and case-folded, without a final colon."""
    return normalise_text(text).casefold().rstrip(": ")


def is_footnote(block: CellBlock, row: int) -> bool:
    """Return whether a row near the foot of the table is a note rather than a record."""
    width = block.row_width(row)
    typical_width = block.typical_width
    match = block.profile.match_row(row)
    texts = block.profile.row_texts(row)
    index = int(np.searchsorted(block.rows, row))
    # The largest step between the last few rows up to this one, which is 1 if none is empty.
    distance = int(np.diff(block.rows[max(0, index - 3) : index + 1]).max(initial=1))
    is_short = width < typical_width
    if distance > _FAR_BELOW and is_short:
        return True
    if match.is_data or CellType.WORD not in map(infer_cell_type, texts):
        return False
    if any(_NOTE_TEXT.match(text) for text in texts):
        return is_short or (typical_width == 1 and distance > 1)
    if distance == 1 and _is_a_bare_record(block, row):
        return False
    if distance > 1 or match.type_mismatches > 0 or typical_width > 4:
        return is_short and 2 * width <= typical_width
    return 2 * width < typical_width


def _is_caption(block: CellBlock, row: int) -> bool:
    match = block.profile.match_row(row)
    text = max(block.profile.row_texts(row))
    return not match.matching_cells and (match.mismatch_score > 0 or bool(_NOTE_TEXT.match(text)))


def _is_a_bare_record(block: CellBlock, row: int) -> bool:
    """Return whether the row is a name like the others with no values, as for a student who sat no exam."""
    name, *rest = block.profile.row_texts(row)
    is_mostly_numbers = 2 * block.profile.numeric_types.count(CellType.NUMBER) >= len(rest)
    if (
        not is_mostly_numbers
        or block.profile.match_row(row).mismatch_score
        or CellType.WORD in map(infer_cell_type, rest)
    ):
        return False
    names = [block.profile.row_texts(other)[0] for other in block.rows[block.is_wide][:20].tolist()[1:]]
    return any(other.count(" ") == name.count(" ") and abs(len(other) - len(name)) <= 2 for other in names)
