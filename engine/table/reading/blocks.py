"""Telling apart the separate blocks of cells on one sheet."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Flags, Ints
from engine.table.addresses import Area
from engine.table.reading.evidence import Evidence
from engine.table.reading.sheet import Sheet

_MOST_BREAKS_EXAMINED = 40
_FEWEST_ROWS_OF_A_BLOCK = 3


@dataclass(frozen=True, eq=False)
class Block:
    """Rows and columns of a sheet, none of them empty."""

    sheet: Sheet
    rows: Ints
    columns: list[int]
    widths: Ints  # the filled cells in each of `rows`

    @classmethod
    def of(cls, sheet: Sheet, rows: Ints, columns: Iterable[int]) -> "Block":
        widths, used = np.zeros(len(rows), np.intp), []
        for column in columns:
            if (filled := sheet.filled[column][rows]).any():
                widths += filled
                used.append(column)
        return cls(sheet, rows[widths > 0], used, widths[widths > 0])

    @property
    def size(self) -> int:
        return int(self.widths.sum())

    @property
    def area(self) -> Area:
        return Area(int(self.rows[0]), self.columns[0], int(self.rows[-1]), self.columns[-1])

    @cached_property
    def usual_width(self) -> int:
        """That of the row which the median cell is in, so that many short notes do not lower it."""
        widths = np.sort(self.widths)
        return int(widths[np.searchsorted(np.cumsum(widths), self.size / 2)])

    @cached_property
    def is_wide(self) -> Flags:
        return (2 * self.widths >= self.usual_width) & (self.widths >= min(2, self.usual_width))

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self.sheet, self.rows[self.is_wide], self.columns)

    def width_of(self, row: int) -> int:
        place = np.searchsorted(self.rows, row)
        return int(self.widths[place]) if place < len(self.rows) and self.rows[place] == row else 0

    def part(self, chosen: slice | Flags) -> "Block":
        return Block.of(self.sheet, self.rows[chosen], self.columns)


def separated(whole: Block, takes_the_first: bool) -> tuple[Block, list[Block]]:
    """The table, and the blocks beside, above and below it."""
    columns = np.array(whole.columns)
    groups = np.split(columns, np.flatnonzero(np.diff(columns) > 1) + 1)
    strips = (
        [Block.of(whole.sheet, whole.rows, group.tolist()) for group in groups] if groups[1:] else [whole]
    )
    main = max(strips, key=lambda strip: strip.size)
    beside = [strip for strip in strips if strip is not main and not _runs_alongside(strip, main)]
    if len(strips) - len(beside) > 1:
        main = Block.of(whole.sheet, whole.rows, (c for s in strips if s not in beside for c in s.columns))
    stacked = _stacked(main)
    table = stacked[0] if takes_the_first else max(stacked, key=lambda block: block.size)
    return table, [block for block in (*stacked, *beside) if block is not table]


def _runs_alongside(strip: Block, main: Block) -> bool:
    """Whether only a spacer column parts them: they start and end together, under different names."""
    body = main.rows[main.is_wide]
    tops = np.intersect1d(body[:3], strip.rows)
    if not len(tops) or not body[int(0.8 * (len(body) - 1))] <= strip.rows[-1] <= main.rows[-1] + 1:
        return False
    ours, theirs = (
        {main.sheet.text(int(tops[0]), c) for c in block.columns} - {""} for block in (strip, main)
    )
    return 2 * len(ours & theirs) <= len(ours) or main.evidence.verdict(int(tops[0])).is_data


def _stacked(block: Block) -> list[Block]:
    """After an empty row, a header unlike the one before begins another table."""
    breaks = (np.flatnonzero(np.diff(block.rows) > 1) + 1)[:_MOST_BREAKS_EXAMINED].tolist()
    starts = [0]
    for start, end in zip(breaks, [*breaks[1:], len(block.rows)], strict=False):
        if end - start >= _FEWEST_ROWS_OF_A_BLOCK:
            before, after = block.part(slice(starts[-1], start)), block.part(slice(start, end))
            if _holds_records(before) and _has_its_own_header(after, before):
                starts.append(start)
    if len(starts) == 1:
        return [block]
    return [block.part(slice(*span)) for span in zip(starts, [*starts[1:], None], strict=True)]


def _holds_records(block: Block) -> bool:
    wide = block.rows[block.is_wide]
    return block.usual_width > 1 and len(wide) >= _FEWEST_ROWS_OF_A_BLOCK


def _has_its_own_header(block: Block, before: Block) -> bool:
    wide = block.rows[block.is_wide]
    if len(wide) < 2 or block.usual_width < 2:
        return False
    first = int(wide[0])
    own, in_the_other = block.evidence.verdict(first), before.evidence.verdict(first)
    known = {before.evidence.texts(row) for row in before.rows[:10].tolist()}
    if own.at_home or in_the_other.is_data or before.evidence.texts(first) in known:
        return False
    return own.strangers >= 2
