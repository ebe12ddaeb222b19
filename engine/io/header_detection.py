"""Finding the row, or the two rows, that name the columns."""

import re
from dataclasses import dataclass

from engine.arrays import IntArray
from engine.io.block_profile import CellType, infer_cell_type
from engine.io.cell_blocks import CellBlock

_MOST_ROWS_EXAMINED = 60
_LONGEST_PREAMBLE = 15
_UNIT_OR_RULE = re.compile(r"[(\[（].*[)\]）]|:?[-=–—]+:?|%")
_LABEL_AND_VALUE = re.compile(r"[^\W\d]{2,5}:(?=[^\W_])(?<![a-z]:)|[a-z ]{2,20}: \d")
_FULL_MARKS = re.compile(r"满分|分值|out of|points possible|(?:full|max\.?|maximum) (?:marks?|points|score)")
_FROM_A_SURVEY = re.compile(r'(?:open-ended )?response|\{"importid":.*')


@dataclass(frozen=True)
class HeaderRows:
    rows: tuple[int, ...]  # none, one or two
    first_data_row: int


def detect_header(block: CellBlock, is_at_the_top: bool) -> HeaderRows:
    wide = block.rows[block.is_wide][:_MOST_ROWS_EXAMINED].tolist()
    wide = [row for row in wide if not _holds_details(block, row)] or wide
    data = next((row for row in wide if block.profile.match_row(row).is_data), None)
    if is_at_the_top:
        top = int(block.rows[0])
        return (
            HeaderRows((), top)
            if block.profile.match_row(top).is_data
            else _with_second_row(block, top, False)
        )
    if data == wide[0]:
        header = _header_after_details(block, wide)
        return (
            HeaderRows((), _first_record(block, data))
            if header is None
            else _with_second_row(block, header, True)
        )
    candidates = wide[: wide.index(data)] if data is not None else wide[:_LONGEST_PREAMBLE]
    return _with_second_row(block, _fullest(block, candidates, is_sure=data is not None), True)


def read_column_names(block: CellBlock, header: HeaderRows) -> dict[int, str]:
    """Under a two-row header, each name is its group's and its own."""
    lines = [_spread(block, row, len(header.rows) > 1 and row == header.rows[0]) for row in header.rows]
    return {c: " ".join(dict.fromkeys(filter(None, (line[c] for line in lines)))) for c in block.columns}


def find_unit_rows(block: CellBlock, rows: IntArray) -> IntArray:
    """The rows under the header that explain the columns, and are not records. Survey tools write two."""
    for count in (2, 1):
        if len(rows) > count and _explains_the_columns(block, int(rows[count - 1]), may_be_units=count == 1):
            return rows[:count]
    return rows[:0]


def _explains_the_columns(block: CellBlock, row: int, may_be_units: bool) -> bool:
    evidence = block.profile
    texts, verdict = evidence.row_texts(row), evidence.match_row(row)
    if may_be_units and _FULL_MARKS.fullmatch(next(filter(None, texts), "")):
        return True
    if verdict.matching_cells or not any(texts):
        return False
    if 2 * sum(bool(_FROM_A_SURVEY.fullmatch(text)) for text in texts) >= sum(map(bool, texts)):
        return True
    if not may_be_units:
        return False
    if all(_UNIT_OR_RULE.fullmatch(text) for text in texts if text):
        return True
    beside = [text for text, figures in zip(texts, evidence.numeric_types, strict=True) if not figures]
    return verdict.type_mismatches >= (2 if any(beside) else 1)


def _fullest(block: CellBlock, candidates: list[int], is_sure: bool) -> int:
    """The first of the fullest rows. Unless the data is sure to follow, only a clear lead moves it down."""
    best = candidates[0]
    for row in candidates[1:]:
        width = block.row_width(best) + _lacks_only_a_corner(block, best)
        is_parted = not block.row_width(row - 1) and (is_sure or width < block.row_width(row))
        is_fuller = width < (block.row_width(row) if is_sure else 0.75 * block.row_width(row))
        looks_like_names = (
            block.profile.match_row(row).mismatch_score >= block.profile.match_row(best).mismatch_score
        )
        is_better = looks_like_names and (is_fuller or (is_parted and _is_no_less_a_header(block, row, best)))
        if is_better or _follows_details(block, row, best):
            best = row
    return best


def _holds_details(block: CellBlock, row: int) -> bool:
    """Whether the row is pairs such as “Account:” and its value."""
    texts = list(filter(None, block.profile.row_texts(row)))
    if len(texts) < 2 or texts[1].endswith(":"):
        return False
    return all(text.endswith(":") for text in texts[::2]) or all(map(_LABEL_AND_VALUE.match, texts))


def _follows_details(block: CellBlock, row: int, best: int) -> bool:
    """Words alone after an empty row, where the row thought best holds a date or a “label:”."""
    earlier, later = (block.profile.row_texts(each) for each in (best, row))
    has_details = any(infer_cell_type(text) is CellType.DATE or text.endswith(":") for text in earlier)
    is_all_words = all(infer_cell_type(text) is CellType.WORD for text in later)
    return has_details and is_all_words and not block.row_width(row - 1) and row != block.rows[-1]


def _is_no_less_a_header(block: CellBlock, row: int, best: int) -> bool:
    verdict = block.profile.match_row(row)
    is_as_full = block.row_width(row) + _lacks_only_a_corner(block, row) >= block.row_width(best)
    return (
        is_as_full
        and not verdict.matching_cells
        and (verdict.mismatch_score > 0 or block.row_width(row) > block.row_width(best))
    )


def _lacks_only_a_corner(block: CellBlock, row: int) -> bool:
    """As when R or pandas writes row names under no heading."""
    return block.row_width(row) == len(block.columns) - 1 and not block.sheet.text(row, block.columns[0])


def _header_after_details(block: CellBlock, wide: list[int]) -> int | None:
    """Lines such as “Exported, 2024-01-31” can pass for records of a narrow table."""
    for place, row in enumerate(wide[1:_LONGEST_PREAMBLE], 1):
        verdict = block.profile.match_row(row)
        if (
            verdict.type_mismatches
            and not verdict.matching_cells
            and block.row_width(row) >= block.typical_width
        ):
            is_wider = all(block.row_width(above) < block.row_width(row) for above in wide[:place])
            if row != wide[-1] and (is_wider or not block.row_width(row - 1)):
                return row
    return None


def _first_record(block: CellBlock, first_wide: int) -> int:
    """With no header, short rows at the top are records too if they look like them."""
    above = block.rows[block.rows < first_wide][:_MOST_ROWS_EXAMINED].tolist()
    return next((row for row in above if block.profile.match_row(row).is_data), first_wide)


def _with_second_row(block: CellBlock, row: int, may_look_up: bool) -> HeaderRows:
    for upper in [row] + [row - 1] * may_look_up:
        if _is_two_row_header(block, upper):
            return HeaderRows((upper, upper + 1), upper + 2)
    return HeaderRows((row,), row + 1)


def _is_two_row_header(block: CellBlock, upper: int) -> bool:
    """The upper row groups columns, and the lower one could not name them all by itself."""
    if not (block.row_width(upper) and block.row_width(upper + 1)) or upper + 1 >= block.rows[-1]:
        return False
    if block.profile.match_row(upper).is_data or block.profile.match_row(upper + 1).is_data:
        return False
    above, below = ([block.sheet.text(row, c).strip() for c in block.columns] for row in (upper, upper + 1))
    groups = list(_spread(block, upper, True).values())
    has_a_group = any(
        groups[c] and not above[c] and below[c - 1] and infer_cell_type(below[c]) is not CellType.BLANK
        for c in range(1, len(above))
    )
    named = [name for name in below if name]
    is_needed = len(set(named)) < len(named) or any(a and not b for a, b in zip(above, below, strict=True))
    return has_a_group and is_needed and (block.row_width(upper) > 1 or not above[0])


def _spread(block: CellBlock, row: int, across: bool) -> dict[int, str]:
    """The row's texts, each over all the cells that it is merged with. Unmerged, a group runs to the next."""
    sheet = block.sheet
    texts = {column: sheet.text(row, column) for column in block.columns}
    merged = [area for area in sheet.metadata.merged_ranges if area.top <= row <= area.bottom]
    for area in merged:
        texts |= {c: sheet.text(area.top, area.left) for c in texts if area.left <= c <= area.right}
    if across and not merged:
        group = ""
        for column, text in texts.items():
            texts[column] = text or group
            group = texts[column] if sheet.text(row + 1, column) else ""
    return texts
