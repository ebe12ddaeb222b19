"""Finding the row, or the rows, that name the columns."""

import re
from dataclasses import dataclass

from engine.arrays import IntArray
from engine.io.block_profile import CellType, infer_cell_type
from engine.io.cell_blocks import CellBlock

_MAX_ROWS_EXAMINED = 60
_MAX_PREAMBLE_ROWS = 15
_MAX_GROUP_ROWS = 8
_UNIT_OR_RULE = re.compile(r"[(\[（].*[)\]）]|:?[-=–—]+:?|%")
_LABEL_AND_VALUE = re.compile(r"[^\W\d]{2,5}:(?=[^\W_])(?<![a-z]:)|[a-z ]{2,20}: \d")
_FULL_MARKS = re.compile(r"满分|分值|out of|points possible|(?:full|max\.?|maximum) (?:marks?|points|score)")
_SURVEY_SUBHEADING = re.compile(r'(?:open-ended )?response|\{"importid":.*')


@dataclass(frozen=True)
class HeaderRows:
    """The rows of a sheet that name the columns, and the row at which the data begins."""

    rows: tuple[int, ...]  # a run of rows, or none
    first_data_row: int


def detect_header(block: CellBlock, is_at_the_top: bool) -> HeaderRows:
    """Find a block's header. With `is_at_the_top`, the header is in its first row or there is none."""
    wide_rows = block.rows[block.is_wide][:_MAX_ROWS_EXAMINED].tolist()
    wide_rows = [row for row in wide_rows if not _holds_metadata(block, row)] or wide_rows
    first_record = next((row for row in wide_rows if block.profile.match_row(row).is_data), None)
    if is_at_the_top:
        top = int(block.rows[0])
        if block.profile.match_row(top).is_data:
            return HeaderRows((), top)
        return _extend_header(block, top, may_start_above=False)
    if first_record == wide_rows[0]:
        header = _find_header_after_metadata(block, wide_rows)
        if header is None:
            return HeaderRows((), _find_first_record(block, first_record))
    elif first_record is None:
        header = _choose_header_row(block, wide_rows[:_MAX_PREAMBLE_ROWS], data_follows=False)
    else:
        header = _choose_header_row(block, wide_rows[: wide_rows.index(first_record)], data_follows=True)
    return _extend_header(block, header, may_start_above=True)


def read_column_names(block: CellBlock, header: HeaderRows) -> dict[int, str]:
    """Return the names by column. Under several header rows, each is its groups' names and then its own."""
    header_texts = [_read_header_texts(block, row, header.rows) for row in header.rows]
    names = {}
    for column in block.columns:
        parts = [texts[column] for texts in header_texts if texts[column]]
        names[column] = " ".join(dict.fromkeys(parts))  # a cell merged over several rows counts once
    return names


def find_unit_rows(block: CellBlock, rows: IntArray) -> IntArray:
    """Return the first `rows` if they give units or explain the columns. Survey tools write two such rows."""
    for count in (2, 1):
        if len(rows) > count and _explains_the_columns(block, int(rows[count - 1]), may_be_units=count == 1):
            return rows[:count]
    return rows[:0]


def _explains_the_columns(block: CellBlock, row: int, may_be_units: bool) -> bool:
    texts = block.profile.row_texts(row)
    match = block.profile.match_row(row)
    if may_be_units and _FULL_MARKS.fullmatch(next(filter(None, texts), "")):
        return True
    if match.matching_cells or not any(texts):
        return False
    if 2 * sum(bool(_SURVEY_SUBHEADING.fullmatch(text)) for text in texts) >= sum(map(bool, texts)):
        return True
    if not may_be_units:
        return False
    if all(_UNIT_OR_RULE.fullmatch(text) for text in texts if text):
        return True
    has_text_in_word_column = any(
        text
        for text, numeric_type in zip(texts, block.profile.numeric_types, strict=True)
        if not numeric_type
    )
    return match.type_mismatches >= (2 if has_text_in_word_column else 1)


def _choose_header_row(block: CellBlock, candidates: list[int], data_follows: bool) -> int:
    """Return the first of the fullest rows. Unless `data_follows`, a later row needs a clear lead."""
    best = candidates[0]
    for row in candidates[1:]:
        width = block.row_width(row)
        best_width = _header_width(block, best)
        follows_empty_row = not block.row_width(row - 1)
        is_set_apart = follows_empty_row and (data_follows or best_width < width)
        is_fuller = best_width < (width if data_follows else 0.75 * width)
        looks_like_names = (
            block.profile.match_row(row).mismatch_score >= block.profile.match_row(best).mismatch_score
        )
        is_better = looks_like_names and (
            is_fuller or (is_set_apart and _is_as_good_a_header(block, row, best))
        )
        if is_better or _follows_metadata(block, row, best):
            best = row
    return best


def _holds_metadata(block: CellBlock, row: int) -> bool:
    """Return whether the row consists of pairs such as “Account:” and its value."""
    texts = list(filter(None, block.profile.row_texts(row)))
    if len(texts) < 2 or texts[1].endswith(":"):
        return False
    return all(text.endswith(":") for text in texts[::2]) or all(map(_LABEL_AND_VALUE.match, texts))


def _follows_metadata(block: CellBlock, row: int, best: int) -> bool:
    """Return whether `row` is all words after an empty row, while `best` holds a date or a “label:”."""
    earlier = block.profile.row_texts(best)
    later = block.profile.row_texts(row)
    has_metadata = any(infer_cell_type(text) is CellType.DATE or text.endswith(":") for text in earlier)
    is_all_words = all(infer_cell_type(text) is CellType.WORD for text in later)
    return has_metadata and is_all_words and not block.row_width(row - 1) and row != block.rows[-1]


def _is_as_good_a_header(block: CellBlock, row: int, best: int) -> bool:
    match = block.profile.match_row(row)
    is_as_full = _header_width(block, row) >= block.row_width(best)
    return (
        is_as_full
        and not match.matching_cells
        and (match.mismatch_score > 0 or block.row_width(row) > block.row_width(best))
    )


def _header_width(block: CellBlock, row: int) -> int:
    """Count a row's names, including the empty corner above the row names that R and pandas write."""
    width = block.row_width(row)
    lacks_only_the_corner = width == len(block.columns) - 1 and not block.sheet.text(row, block.columns[0])
    return width + 1 if lacks_only_the_corner else width


def _find_header_after_metadata(block: CellBlock, wide_rows: list[int]) -> int | None:
    """Find a header below lines such as “Exported, 2024-01-31”, which can pass for narrow records."""
    for index, row in enumerate(wide_rows[1:_MAX_PREAMBLE_ROWS], 1):
        match = block.profile.match_row(row)
        if match.type_mismatches and not match.matching_cells and block.row_width(row) >= block.typical_width:
            is_wider = all(block.row_width(above) < block.row_width(row) for above in wide_rows[:index])
            if row != wide_rows[-1] and (is_wider or not block.row_width(row - 1)):
                return row
    return None


def _find_first_record(block: CellBlock, first_wide: int) -> int:
    """Return the first record of a table with no header. A short row counts if it looks like data."""
    above = block.rows[block.rows < first_wide][:_MAX_ROWS_EXAMINED].tolist()
    return next((row for row in above if block.profile.match_row(row).is_data), first_wide)


def _extend_header(block: CellBlock, row: int, may_start_above: bool) -> HeaderRows:
    """Return `row` as the header, with the rows below and above it that name the columns together with it."""
    bottom = row
    while bottom < row + _MAX_GROUP_ROWS and _may_hold_names(block, bottom + 1):
        bottom += 1
    for last in range(bottom, row - 1, -1):
        top = last
        while (top > row or may_start_above) and _groups_the_columns(block, top - 1, last):
            top -= 1
        if top <= row:
            break
    return HeaderRows(tuple(range(top, last + 1)), last + 1)


def _may_hold_names(block: CellBlock, row: int) -> bool:
    return bool(block.row_width(row)) and row < block.rows[-1] and not block.profile.match_row(row).is_data


def _groups_the_columns(block: CellBlock, upper: int, last: int) -> bool:
    """Return whether `upper` groups the columns, and the rows from there to `last` need it to name them."""
    if not (_may_hold_names(block, upper) and _may_hold_names(block, last)):
        return False
    rows = tuple(range(upper, last + 1))
    above = [block.sheet.text(upper, column).strip() for column in block.columns]
    groups = list(_read_header_texts(block, upper, rows).values())
    lower_texts = [_read_header_texts(block, row, rows) for row in rows[1:]]
    # A name that is merged down from `upper` is no name of the lower rows.
    below = [
        " ".join(texts[column] for texts in lower_texts if texts[column] != group).strip()
        for column, group in zip(block.columns, groups, strict=True)
    ]
    spans = [
        index
        for index in range(1, len(above))
        if groups[index] and groups[index] == groups[index - 1] and below[index - 1] and below[index]
    ]
    named = [name for name in below if name]
    has_duplicates = len(set(named)) < len(named)
    lacks_a_name = any(group and not name for group, name in zip(above, below, strict=True))
    is_title = len(set(above) - {""}) <= 1 and bool(above[0])
    if any(not above[index] for index in spans):
        return (has_duplicates or lacks_a_name) and not is_title
    # A data frame writes a group's name over each of its columns. A name that is merely used twice is none.
    return len(spans) > 1 and has_duplicates and not is_title


def _read_header_texts(block: CellBlock, row: int, header_rows: tuple[int, ...]) -> dict[int, str]:
    """Return a row's texts by column, with each merged cell's text in every column that it covers.

    In an upper row without merged cells, a group's name runs on to the next name in or above its row.
    """
    sheet = block.sheet
    texts = {column: sheet.text(row, column) for column in block.columns}
    merged = [area for area in sheet.metadata.merged_ranges if area.top <= row <= area.bottom]
    for area in merged:
        texts |= {
            column: sheet.text(area.top, area.left) for column in texts if area.left <= column <= area.right
        }
    if row != header_rows[-1] and not merged:
        group = ""
        for column, text in texts.items():
            if any(sheet.text(upper, column) for upper in range(header_rows[0], row)):
                group = ""
            texts[column] = text or group
            has_a_name_below = any(sheet.text(lower, column) for lower in range(row + 1, header_rows[-1] + 1))
            group = texts[column] if has_a_name_below else ""
    return texts
