"""Finding the row, or the two rows, that name the columns."""

import re
from dataclasses import dataclass

from engine.arrays import Ints
from engine.table.reading.blocks import Block
from engine.table.reading.evidence import Sort, sort_of

_MOST_ROWS_EXAMINED = 60
_LONGEST_PREAMBLE = 15
_UNIT_OR_RULE = re.compile(r"[(\[（].*[)\]）]|:?[-=–—]+:?|%")
_LABEL_AND_VALUE = re.compile(r"[^\W\d]{2,5}:(?=[^\W_])(?<![a-z]:)|[a-z ]{2,20}: \d")
_FULL_MARKS = re.compile(r"满分|分值|out of|points possible|(?:full|max\.?|maximum) (?:marks?|points|score)")
_FROM_A_SURVEY = re.compile(r'(?:open-ended )?response|\{"importid":.*')


@dataclass(frozen=True)
class Header:
    rows: tuple[int, ...]  # none, one or two
    first_data_row: int


def found_header(block: Block, is_at_the_top: bool) -> Header:
    wide = block.rows[block.is_wide][:_MOST_ROWS_EXAMINED].tolist()
    wide = [row for row in wide if not _holds_details(block, row)] or wide
    data = next((row for row in wide if block.evidence.verdict(row).is_data), None)
    if is_at_the_top:
        top = int(block.rows[0])
        return Header((), top) if block.evidence.verdict(top).is_data else _with_second_row(block, top, False)
    if data == wide[0]:
        header = _header_after_details(block, wide)
        return (
            Header((), _first_record(block, data))
            if header is None
            else _with_second_row(block, header, True)
        )
    candidates = wide[: wide.index(data)] if data is not None else wide[:_LONGEST_PREAMBLE]
    return _with_second_row(block, _fullest(block, candidates, is_sure=data is not None), True)


def names_in(block: Block, header: Header) -> dict[int, str]:
    """Under a two-row header, each name is its group's and its own."""
    lines = [_spread(block, row, len(header.rows) > 1 and row == header.rows[0]) for row in header.rows]
    return {c: " ".join(dict.fromkeys(filter(None, (line[c] for line in lines)))) for c in block.columns}


def rows_of_units(block: Block, rows: Ints) -> Ints:
    """The rows under the header that explain the columns, and are not records. Survey tools write two."""
    for count in (2, 1):
        if len(rows) > count and _explains_the_columns(block, int(rows[count - 1]), may_be_units=count == 1):
            return rows[:count]
    return rows[:0]


def _explains_the_columns(block: Block, row: int, may_be_units: bool) -> bool:
    evidence = block.evidence
    texts, verdict = evidence.texts(row), evidence.verdict(row)
    if may_be_units and _FULL_MARKS.fullmatch(next(filter(None, texts), "")):
        return True
    if verdict.at_home or not any(texts):
        return False
    if 2 * sum(bool(_FROM_A_SURVEY.fullmatch(text)) for text in texts) >= sum(map(bool, texts)):
        return True
    if not may_be_units:
        return False
    if all(_UNIT_OR_RULE.fullmatch(text) for text in texts if text):
        return True
    beside = [text for text, figures in zip(texts, evidence.figures, strict=True) if not figures]
    return verdict.words_for_figures >= (2 if any(beside) else 1)


def _fullest(block: Block, candidates: list[int], is_sure: bool) -> int:
    """The first of the fullest rows. Unless the data is sure to follow, only a clear lead moves it down."""
    best = candidates[0]
    for row in candidates[1:]:
        width = block.width_of(best) + _lacks_only_a_corner(block, best)
        is_parted = not block.width_of(row - 1) and (is_sure or width < block.width_of(row))
        is_fuller = width < (block.width_of(row) if is_sure else 0.75 * block.width_of(row))
        looks_like_names = block.evidence.verdict(row).strangers >= block.evidence.verdict(best).strangers
        is_better = looks_like_names and (is_fuller or (is_parted and _is_no_less_a_header(block, row, best)))
        if is_better or _follows_details(block, row, best):
            best = row
    return best


def _holds_details(block: Block, row: int) -> bool:
    """Whether the row is pairs such as “Account:” and its value."""
    texts = list(filter(None, block.evidence.texts(row)))
    if len(texts) < 2 or texts[1].endswith(":"):
        return False
    return all(text.endswith(":") for text in texts[::2]) or all(map(_LABEL_AND_VALUE.match, texts))


def _follows_details(block: Block, row: int, best: int) -> bool:
    """Words alone after an empty row, where the row thought best holds a date or a “label:”."""
    earlier, later = (block.evidence.texts(each) for each in (best, row))
    has_details = any(sort_of(text) is Sort.DATE or text.endswith(":") for text in earlier)
    is_all_words = all(sort_of(text) is Sort.WORD for text in later)
    return has_details and is_all_words and not block.width_of(row - 1) and row != block.rows[-1]


def _is_no_less_a_header(block: Block, row: int, best: int) -> bool:
    verdict = block.evidence.verdict(row)
    is_as_full = block.width_of(row) + _lacks_only_a_corner(block, row) >= block.width_of(best)
    return (
        is_as_full
        and not verdict.at_home
        and (verdict.strangers > 0 or block.width_of(row) > block.width_of(best))
    )


def _lacks_only_a_corner(block: Block, row: int) -> bool:
    """As when R or pandas writes row names under no heading."""
    return block.width_of(row) == len(block.columns) - 1 and not block.sheet.text(row, block.columns[0])


def _header_after_details(block: Block, wide: list[int]) -> int | None:
    """Lines such as “Exported, 2024-01-31” can pass for records of a narrow table."""
    for place, row in enumerate(wide[1:_LONGEST_PREAMBLE], 1):
        verdict = block.evidence.verdict(row)
        if verdict.words_for_figures and not verdict.at_home and block.width_of(row) >= block.usual_width:
            is_wider = all(block.width_of(above) < block.width_of(row) for above in wide[:place])
            if row != wide[-1] and (is_wider or not block.width_of(row - 1)):
                return row
    return None


def _first_record(block: Block, first_wide: int) -> int:
    """With no header, short rows at the top are records too if they look like them."""
    above = block.rows[block.rows < first_wide][:_MOST_ROWS_EXAMINED].tolist()
    return next((row for row in above if block.evidence.verdict(row).is_data), first_wide)


def _with_second_row(block: Block, row: int, may_look_up: bool) -> Header:
    for upper in [row] + [row - 1] * may_look_up:
        if _is_two_row_header(block, upper):
            return Header((upper, upper + 1), upper + 2)
    return Header((row,), row + 1)


def _is_two_row_header(block: Block, upper: int) -> bool:
    """The upper row groups columns, and the lower one could not name them all by itself."""
    if not (block.width_of(upper) and block.width_of(upper + 1)) or upper + 1 >= block.rows[-1]:
        return False
    if block.evidence.verdict(upper).is_data or block.evidence.verdict(upper + 1).is_data:
        return False
    above, below = ([block.sheet.text(row, c).strip() for c in block.columns] for row in (upper, upper + 1))
    groups = list(_spread(block, upper, True).values())
    has_a_group = any(
        groups[c] and not above[c] and below[c - 1] and sort_of(below[c]) is not Sort.BLANK
        for c in range(1, len(above))
    )
    named = [name for name in below if name]
    is_needed = len(set(named)) < len(named) or any(a and not b for a, b in zip(above, below, strict=True))
    return has_a_group and is_needed and (block.width_of(upper) > 1 or not above[0])


def _spread(block: Block, row: int, across: bool) -> dict[int, str]:
    """The row's texts, each over all the cells that it is merged with. Unmerged, a group runs to the next."""
    sheet = block.sheet
    texts = {column: sheet.text(row, column) for column in block.columns}
    merged = [area for area in sheet.marks.merged if area.top <= row <= area.bottom]
    for area in merged:
        texts |= {c: sheet.text(area.top, area.left) for c in texts if area.left <= c <= area.right}
    if across and not merged:
        group = ""
        for column, text in texts.items():
            texts[column] = text or group
            group = texts[column] if sheet.text(row + 1, column) else ""
    return texts
