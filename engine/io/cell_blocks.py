"""Telling apart the separate blocks of cells on one sheet."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import BoolArray, IntArray
from engine.data.addresses import CellArea
from engine.io.block_profile import BlockProfile
from engine.io.sheet import RawSheet

_MOST_BREAKS_EXAMINED = 40
_FEWEST_ROWS_OF_A_BLOCK = 3


@dataclass(frozen=True, eq=False)
class CellBlock:
    """Rows and columns of a sheet, none of them empty."""

    sheet: RawSheet
    rows: IntArray
    columns: list[int]
    widths: IntArray  # the filled cells in each of `rows`

    @classmethod
    def from_sheet(cls, sheet: RawSheet, rows: IntArray, columns: Iterable[int]) -> "CellBlock":
        widths, used = np.zeros(len(rows), np.intp), []
        for column in columns:
            if (filled := sheet.is_filled[column][rows]).any():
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
        """That of the row which the median cell is in, so that many short notes do not lower it."""
        widths = np.sort(self.widths)
        return int(widths[np.searchsorted(np.cumsum(widths), self.filled_count / 2)])

    @cached_property
    def is_wide(self) -> BoolArray:
        return (2 * self.widths >= self.typical_width) & (self.widths >= min(2, self.typical_width))

    @cached_property
    def profile(self) -> BlockProfile:
        return BlockProfile(self.sheet, self.rows[self.is_wide], self.columns)

    def row_width(self, row: int) -> int:
        place = np.searchsorted(self.rows, row)
        return int(self.widths[place]) if place < len(self.rows) and self.rows[place] == row else 0

    def take_rows(self, chosen: slice | BoolArray) -> "CellBlock":
        return CellBlock.from_sheet(self.sheet, self.rows[chosen], self.columns)


def split_into_blocks(whole: CellBlock, takes_the_first: bool) -> tuple[CellBlock, list[CellBlock]]:
    """The table, and the blocks beside, above and below it."""
    columns = np.array(whole.columns)
    groups = np.split(columns, np.flatnonzero(np.diff(columns) > 1) + 1)
    strips = (
        [CellBlock.from_sheet(whole.sheet, whole.rows, group.tolist()) for group in groups]
        if groups[1:]
        else [whole]
    )
    main = max(strips, key=lambda strip: strip.filled_count)
    beside = [strip for strip in strips if strip is not main and not _runs_alongside(strip, main)]
    if len(strips) - len(beside) > 1:
        main = CellBlock.from_sheet(
            whole.sheet, whole.rows, (c for s in strips if s not in beside for c in s.columns)
        )
    stacked = _stacked(main)
    table = stacked[0] if takes_the_first else max(stacked, key=lambda block: block.filled_count)
    return table, [block for block in (*stacked, *beside) if block is not table]


def _runs_alongside(strip: CellBlock, main: CellBlock) -> bool:
    """Whether only a spacer column parts them: they start and end together, under different names."""
    body = main.rows[main.is_wide]
    tops = np.intersect1d(body[:3], strip.rows)
    if not len(tops) or not body[int(0.8 * (len(body) - 1))] <= strip.rows[-1] <= main.rows[-1] + 1:
        return False
    ours, theirs = (
        {main.sheet.text(int(tops[0]), c) for c in block.columns} - {""} for block in (strip, main)
    )
    return 2 * len(ours & theirs) <= len(ours) or main.profile.match_row(int(tops[0])).is_data


def _stacked(block: CellBlock) -> list[CellBlock]:
    """After an empty row, a header unlike the one before begins another table."""
    breaks = (np.flatnonzero(np.diff(block.rows) > 1) + 1)[:_MOST_BREAKS_EXAMINED].tolist()
    starts = [0]
    for start, end in zip(breaks, [*breaks[1:], len(block.rows)], strict=False):
        if end - start >= _FEWEST_ROWS_OF_A_BLOCK:
            before, after = block.take_rows(slice(starts[-1], start)), block.take_rows(slice(start, end))
            if _holds_records(before) and _has_its_own_header(after, before):
                starts.append(start)
    if len(starts) == 1:
        return [block]
    return [block.take_rows(slice(*span)) for span in zip(starts, [*starts[1:], None], strict=True)]


def _holds_records(block: CellBlock) -> bool:
    wide = block.rows[block.is_wide]
    return block.typical_width > 1 and len(wide) >= _FEWEST_ROWS_OF_A_BLOCK


def _has_its_own_header(block: CellBlock, before: CellBlock) -> bool:
    wide = block.rows[block.is_wide]
    if len(wide) < 2 or block.typical_width < 2:
        return False
    first = int(wide[0])
    own, in_the_other = block.profile.match_row(first), before.profile.match_row(first)
    known = {before.profile.row_texts(row) for row in before.rows[:10].tolist()}
    if own.matching_cells or in_the_other.is_data or before.profile.row_texts(first) in known:
        return False
    return own.mismatch_score >= 2
