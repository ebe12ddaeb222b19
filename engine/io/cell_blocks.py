"""Telling apart the separate blocks of cells on one sheet."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import BoolArray, IntArray
from engine.data.addresses import CellArea
from engine.io.block_profile import BlockProfile
from engine.io.sheet import RawSheet

_MAX_BREAKS_EXAMINED = 40
_MIN_BLOCK_ROWS = 3


@dataclass(frozen=True, eq=False)
class CellBlock:
    """A selection of a sheet's rows and columns, none of which is empty."""

    sheet: RawSheet
    rows: IntArray
    columns: list[int]
    widths: IntArray  # the number of filled cells in each of `rows`

    @classmethod
    def from_sheet(cls, sheet: RawSheet, rows: IntArray, columns: Iterable[int]) -> "CellBlock":
        """Return the block of those `rows` and `columns` that have a filled cell."""
        widths = np.zeros(len(rows), np.intp)
        used = []
        for column in columns:
            filled = sheet.is_filled[column][rows]
            if filled.any():
                widths += filled
                used.append(column)
        return cls(sheet, rows[widths > 0], used, widths[widths > 0])

    @property
    def filled_count(self) -> int:
        return int(self.widths.sum())

    @property
    def area(self) -> CellArea:
        return CellArea(int(self.rows[0]), self.columns[0], int(self.rows[-1]), self.columns[-1])

    @cached_property
    def typical_width(self) -> int:
        """Return the width of the row that holds the median cell, which many short notes do not lower."""
        widths = np.sort(self.widths)
        return int(widths[np.searchsorted(np.cumsum(widths), self.filled_count / 2)])

    @cached_property
    def is_wide(self) -> BoolArray:
        """Return which of `rows` have enough filled cells to be a header or a record."""
        return (2 * self.widths >= self.typical_width) & (self.widths >= min(2, self.typical_width))

    @cached_property
    def profile(self) -> BlockProfile:
        return BlockProfile(self.sheet, self.rows[self.is_wide], self.columns)

    def row_width(self, row: int) -> int:
        """Return the number of filled cells in a row of the sheet, or 0 if it is not in this block."""
        index = np.searchsorted(self.rows, row)
        return int(self.widths[index]) if index < len(self.rows) and self.rows[index] == row else 0

    def take_rows(self, selection: slice | BoolArray) -> "CellBlock":
        return CellBlock.from_sheet(self.sheet, self.rows[selection], self.columns)


def split_horizontally(
    whole: CellBlock, joins_halves: bool, trained_names: Mapping[int, str]
) -> tuple[CellBlock, list[CellBlock]]:
    """Return the table, and the other blocks that empty columns part from it.

    With `joins_halves`, a block under the table's own names belongs to it. In a later file, so does one with
    more of the `trained_names`, which are given by column.
    """
    columns = np.array(whole.columns)
    groups = np.split(columns, np.flatnonzero(np.diff(columns) > 1) + 1)
    if len(groups) == 1:
        return whole, []
    blocks = [CellBlock.from_sheet(whole.sheet, whole.rows, group.tolist()) for group in groups]
    names = {
        block: {trained_names[column] for column in block.columns if column in trained_names}
        for block in blocks
    }
    main = max(blocks, key=lambda block: (len(names[block]), block.filled_count))
    beside = [
        block
        for block in blocks
        if block is not main
        and names[block] <= names[main]
        and not _runs_alongside(block, main, joins_halves)
    ]
    if len(blocks) - len(beside) > 1:
        joined_columns = [column for block in blocks if block not in beside for column in block.columns]
        main = CellBlock.from_sheet(whole.sheet, whole.rows, joined_columns)
    return main, beside


def _runs_alongside(block: CellBlock, main: CellBlock, joins_halves: bool) -> bool:
    """Return whether only a spacer column parts them: they start and end together, under different names.

    With `joins_halves`, all the names may be the same instead.
    """
    body = main.rows[main.is_wide]
    shared_top_rows = np.intersect1d(body[:3], block.rows)
    if not len(shared_top_rows):
        return False
    near_the_end = body[int(0.8 * (len(body) - 1))]
    if not near_the_end <= block.rows[-1] <= main.rows[-1] + 1:
        return False
    top = int(shared_top_rows[0])
    block_names = {main.sheet.text(top, column) for column in block.columns} - {""}
    main_names = {main.sheet.text(top, column) for column in main.columns} - {""}
    if joins_halves and block_names == main_names and len(block.columns) == len(main.columns) > 1:
        return True
    return 2 * len(block_names & main_names) <= len(block_names) or main.profile.match_row(top).is_data


def split_vertically(block: CellBlock) -> list[CellBlock]:
    """Split a block wherever an empty row is followed by a header unlike the one before."""
    breaks = (np.flatnonzero(np.diff(block.rows) > 1) + 1)[:_MAX_BREAKS_EXAMINED].tolist()
    starts = [0]
    for start, end in zip(breaks, [*breaks[1:], len(block.rows)], strict=False):
        if end - start >= _MIN_BLOCK_ROWS:
            before = block.take_rows(slice(starts[-1], start))
            after = block.take_rows(slice(start, end))
            if _holds_records(before) and _has_its_own_header(after, before):
                starts.append(start)
    if len(starts) == 1:
        return [block]
    return [block.take_rows(slice(*span)) for span in zip(starts, [*starts[1:], None], strict=True)]


def _holds_records(block: CellBlock) -> bool:
    wide_rows = block.rows[block.is_wide]
    return block.typical_width > 1 and len(wide_rows) >= _MIN_BLOCK_ROWS


def _has_its_own_header(block: CellBlock, before: CellBlock) -> bool:
    wide_rows = block.rows[block.is_wide]
    if len(wide_rows) < 2 or block.typical_width < 2:
        return False
    first = int(wide_rows[0])
    own_match = block.profile.match_row(first)
    match_before = before.profile.match_row(first)
    top_rows_before = {before.profile.row_texts(row) for row in before.rows[:10].tolist()}
    if own_match.matching_cells or match_before.is_data or before.profile.row_texts(first) in top_rows_before:
        return False
    return own_match.mismatch_score >= 2
