"""Telling what parts the cells of a text, and cutting its lines there."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress

from engine.data.source import ReadOptions
from engine.io.block_profile import CellType, infer_cell_type
from engine.io.cell_per_line import find_rows
from engine.io.later_files import TrainedTable

WHITESPACE_SEPARATOR = " "  # as a separator: any run of spaces and tabs
_ALIGNED_SEPARATOR = "  "  # as a separator: two spaces or more, so that a cell may hold single ones
SEPARATORS = ("\t", ";", ",", "|", "，")
NO_SEPARATOR = "\x1f"  # a control character that no text has, so that each line is one cell
_ANY_SEPARATOR = re.compile(f"[{''.join(SEPARATORS)}]")
_MAX_SHARE_WITH_SEPARATORS = 0.7  # of the lines that each hold one cell


def parse_rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == WHITESPACE_SEPARATOR:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    elif separator == _ALIGNED_SEPARATOR:
        lines = (re.sub(r"\s{2,}|\t", "\t", line.strip()) + "\n" for line in lines)
        separator = "\t"
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def has_a_cell_per_line(lines: list[str], options: ReadOptions) -> bool:
    """Return whether the lines of a whole text are single cells, whatever commas or spaces some hold."""
    filled = [line.strip() for line in lines if line.strip()]
    cut_count = sum(bool(" " in line or _ANY_SEPARATOR.search(line)) for line in filled)
    return cut_count < _MAX_SHARE_WITH_SEPARATORS * len(filled) and find_rows(lines, options) is not None


def is_one_trained_column(lines: list[str], trained: TrainedTable) -> bool:
    """Return whether the first lines of a later file are one column, whose commas are in its cells."""
    filled = [line.strip().strip('"') for line in lines if line.strip()]
    if any(map(trained.has_name, filled)):
        cut_lines = (line for line in filled if _ANY_SEPARATOR.search(line) and not trained.has_name(line))
        names = (text.strip('" ') for line in cut_lines for text in _ANY_SEPARATOR.split(line))
        return not any(map(trained.has_name, names))
    if trained.has_header:  # under another name
        may_be_one_column = bool(filled) and not _ANY_SEPARATOR.search(filled[0])
    else:
        may_be_one_column = trained.has_one_input and trained.has_decimal_comma
    has_only_numbers = all(infer_cell_type(line) is not CellType.WORD for line in filled[1:])
    return may_be_one_column and has_only_numbers and not any(";" in line or "\t" in line for line in filled)


def detect_separator(lines: list[str], may_use_spaces: bool) -> str:
    """Return the separator that cuts the most lines into the same number of cells."""
    row_counts = {}
    widths = {}
    for separator in (*SEPARATORS, WHITESPACE_SEPARATOR, _ALIGNED_SEPARATOR):
        row_counts[separator], widths[separator] = _find_commonest_width(lines, separator)
    line_count = sum(bool(line.strip()) for line in lines)
    best = max(SEPARATORS, key=lambda separator: row_counts[separator])
    if may_use_spaces:
        best_fits_few = 2 * row_counts[best] < line_count
        nearly_all = min(0.9 * line_count, max(line_count - 1, 3))
        spaces_fit = row_counts[WHITESPACE_SEPARATOR] >= max(nearly_all, row_counts[best])
        is_padded = best == "\t" and widths[WHITESPACE_SEPARATOR] > 2 * widths[best]
        if spaces_fit and (is_padded or best_fits_few):
            return WHITESPACE_SEPARATOR
        if row_counts[_ALIGNED_SEPARATOR] >= 0.9 * line_count > 2 * row_counts[best]:
            return _ALIGNED_SEPARATOR
    return best if row_counts[best] else ","


def _find_commonest_width(lines: list[str], separator: str) -> tuple[int, int]:
    """Return how many rows have the commonest number of cells above one, and that number."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        widths.update(len(row) for row in parse_rows(lines, separator) if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 1))
