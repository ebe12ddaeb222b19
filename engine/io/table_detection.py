"""Finding the table in a sheet, and saying what was left out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import IntArray
from engine.data.addresses import CellArea, cell_address, column_letters, list_first_items, list_row_ranges
from engine.data.notes import Note, RereadRemedy
from engine.data.source import NO_HEADER, Cleanup, ReadOptions
from engine.io.cell_blocks import CellBlock, split_into_blocks
from engine.io.extra_rows import find_note_rows, find_repeated_headers
from engine.io.header_detection import HeaderRows, detect_header, find_unit_rows, read_column_names
from engine.io.sheet import RawSheet
from engine.io.total_rows import find_total_rows
from engine.messages import Message, counted, message

_MAX_BLOCKS_OFFERED = 3
_SPARSE_COLUMN_FRACTION = 0.2  # an unnamed column at the edge that is no fuller holds side notes
_KEEP_AS_DATA = message("Keep as data")


@dataclass(frozen=True, eq=False)
class TableLayout:
    """Where a table lies in its sheet: the header rows, the rows of records and the named columns."""

    header_rows: tuple[int, ...]
    rows: IntArray
    names: dict[int, str]  # by column
    notes: tuple[Note, ...] = ()

    @property
    def cell_count(self) -> int:
        return len(self.rows) * len(self.names)

    @property
    def area(self) -> CellArea:
        top = self.header_rows[0] if self.header_rows else int(self.rows[0])
        return CellArea(top, min(self.names), int(self.rows[-1]), max(self.names))


def detect_layout(sheet: RawSheet, options: ReadOptions) -> TableLayout:
    """Find the table in a sheet, within the limits that the user's options set."""
    if sheet.has_declared_layout:
        names = {column: sheet.text(0, column) for column in sheet.columns}
        return TableLayout((0,), np.arange(1, sheet.height), names)
    area = options.area or CellArea(0, 0, sheet.height, max(sheet.columns, default=0))
    columns = [column for column in sheet.columns if area.left <= column <= area.right]
    whole = CellBlock.from_sheet(sheet, np.arange(area.top, min(area.bottom + 1, sheet.height)), columns)
    return _LayoutDetector(options).detect(whole)


class _LayoutDetector:
    """Narrows a block of cells down to its table, and collects a note on each decision."""

    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._notes: list[Note] = []

    def detect(self, whole: CellBlock) -> TableLayout:
        header_row = self._options.header_row
        block = whole.take_rows(whole.rows >= header_row - 1) if header_row else whole
        if not block.filled_count:
            return TableLayout((), block.rows, {})
        if self._options.area is None:
            block, others = split_into_blocks(block, takes_the_first=bool(header_row))
            self._note_blocks(block, others)
        header = self._find_header(block)
        self._note_rows_above(whole.rows if header_row else block.rows, header)
        names = read_column_names(block, header)
        rows = self._find_records(block, header)
        names = self._without_side_notes(block, rows, names)
        rows = CellBlock.from_sheet(block.sheet, rows, names).rows
        rows, names = self._without_hidden(block.sheet, rows, names)
        return TableLayout(header.rows, rows, names, tuple(self._notes))

    def _add_note(self, text: Message, title: Message, **options: Any) -> None:
        """Add a note whose remedy, called `title`, reads the sheet again with these options changed."""
        self._notes.append(Note(text, RereadRemedy(title, replace(self._options, **options))))

    def _find_header(self, block: CellBlock) -> HeaderRows:
        header_row = self._options.header_row
        if header_row == NO_HEADER:
            return HeaderRows((), 0)
        if header_row is not None:
            rows = (header_row - 1, header_row) if self._options.has_two_header_rows else (header_row - 1,)
            return HeaderRows(rows, rows[-1] + 1)
        header = detect_header(block, is_at_the_top=self._options.area is not None)
        if not header.rows:
            first = str(header.first_data_row + 1)
            text = message("Row {row} looks like data, not names, so the columns were numbered.", row=first)
            self._add_note(text, message("Use it as the header"), header_row=int(first))
        elif len(header.rows) == 2:
            upper, lower = (str(row + 1) for row in header.rows)
            text = message("Rows {upper} and {lower} together name the columns.", upper=upper, lower=lower)
            self._add_note(text, message("Use only row {row}", row=upper), header_row=int(upper))
        return header

    def _note_blocks(self, table: CellBlock, others: list[CellBlock]) -> None:
        """Note the blocks that were left out and any spacer column. The largest are offered for reading."""
        others.sort(key=lambda block: -block.filled_count)
        offered = [
            block for block in others[:_MAX_BLOCKS_OFFERED] if len(block.rows) > 2 and block.filled_count > 4
        ]
        for block in offered:
            text = message("Another block of cells, {cells}, was left out.", cells=block.area.name)
            self._add_note(
                text, message("Read that block"), area=block.area, header_row=None, has_two_header_rows=False
            )
        if rest := [block.area for block in others if block not in offered]:
            text = message(
                "Cells apart from the table were left out: {cells}.",
                cells=list_first_items(rest, lambda area: area.name),
            )
            top_row = CellArea(
                table.area.top, min(table.sheet.columns), table.area.top, max(table.sheet.columns)
            )
            self._add_note(text, message("Include them"), area=top_row.extend_to_last_row())
        spacers = np.flatnonzero(np.diff(table.columns) > 1)
        if len(spacers):
            left = replace(table.area, right=table.columns[spacers[0]]).extend_to_last_row()
            text = message(
                "Column {column} is empty, and the table was read on past it.",
                column=column_letters(left.right + 1),
            )
            self._add_note(text, message("Stop there"), area=left)

    def _note_rows_above(self, rows: IntArray, header: HeaderRows) -> None:
        top = header.rows[0] if header.rows else header.first_data_row
        above = rows[rows < top]
        if len(above):
            text = counted(
                "Row {rows}, above the table, was left out as a title or note.",
                "Rows {rows}, above the table, were left out as titles or notes.",
                len(above),
                rows=list_row_ranges(above),
            )
            first = int(above[0]) + 1
            self._add_note(text, message("Start at row {row}", row=str(first)), header_row=first)

    def _find_records(self, block: CellBlock, header: HeaderRows) -> IntArray:
        """Return the rows under the header that remain after the clean-ups."""
        rows = block.rows[block.rows >= header.first_data_row]
        finders: dict[Cleanup, Callable[[IntArray], IntArray]] = {
            Cleanup.UNITS: lambda rows: find_unit_rows(block, rows) if header.rows else rows[:0],
            Cleanup.REPEATED_HEADERS: lambda rows: find_repeated_headers(block, header.rows, rows),
            Cleanup.TOTALS: lambda rows: find_total_rows(block, rows),
            Cleanup.NOTES: lambda rows: find_note_rows(block, rows),
        }
        kept = []  # the rows of skipped clean-ups are set aside too, or a later clean-up might take them
        for cleanup, find in finders.items():
            extra = find(rows)
            rows = np.setdiff1d(rows, extra, assume_unique=True)
            if cleanup in self._options.skipped_cleanups:
                kept.append(extra)
            elif len(extra):
                self._add_note(
                    _describe_cleanup(cleanup, extra),
                    _KEEP_AS_DATA,
                    skipped_cleanups=self._options.skipped_cleanups | {cleanup},
                )
        return np.sort(np.concatenate([rows, *kept]))

    def _without_side_notes(self, block: CellBlock, rows: IntArray, names: dict[int, str]) -> dict[int, str]:
        """Drop each unnamed column that is empty, or that is at the edge and nearly empty."""
        named = [column for column, name in names.items() if name]
        kept = {}
        cells = []
        for column, name in names.items():
            filled = rows[block.sheet.is_filled[column][rows]]
            is_at_the_edge = bool(named) and not named[0] < column < named[-1]
            may_be_notes = is_at_the_edge and Cleanup.NOTES not in self._options.skipped_cleanups
            max_filled_to_drop = _SPARSE_COLUMN_FRACTION * len(rows) if may_be_notes else 0
            if name or len(filled) > max_filled_to_drop:
                kept[column] = name
            else:
                cells += [(row, column) for row in filled.tolist()]
        if cells:
            text = message(
                "Cells under no column name were left out: {cells}. Check that their rows are not shifted.",
                cells=list_first_items(cells, lambda cell: cell_address(*cell)),
            )
            self._add_note(
                text, _KEEP_AS_DATA, skipped_cleanups=self._options.skipped_cleanups | {Cleanup.NOTES}
            )
        return kept

    def _without_hidden(
        self, sheet: RawSheet, rows: IntArray, names: dict[int, str]
    ) -> tuple[IntArray, dict[int, str]]:
        """Note any hidden rows and columns, and drop them if the options ask for it."""
        is_hidden = np.zeros(sheet.height, np.bool_)
        for span in sheet.metadata.hidden_rows:
            is_hidden[span.start : span.stop] = True
        hidden_rows = rows[is_hidden[rows]]
        hidden_columns = [
            column for column in names if any(column in span for span in sheet.metadata.hidden_columns)
        ]
        if not len(hidden_rows) and not hidden_columns:
            return rows, names
        hidden = _describe_hidden(hidden_rows, hidden_columns)
        if not self._options.skip_hidden:
            text = message("Hidden in the file, but read all the same: {hidden}.", hidden=hidden)
            self._add_note(text, message("Leave out"), skip_hidden=True)
            return rows, names
        self._add_note(
            message("Hidden in the file, and left out: {hidden}.", hidden=hidden),
            _KEEP_AS_DATA,
            skip_hidden=False,
        )
        return rows[~is_hidden[rows]], {
            column: name for column, name in names.items() if column not in hidden_columns
        }


def _describe_hidden(rows: IntArray, columns: list[int]) -> Message:
    parts = []
    if len(rows):
        parts.append(counted("{n} row ({rows})", "{n} rows ({rows})", len(rows), rows=list_row_ranges(rows)))
    if columns:
        letters = list_first_items(columns, column_letters)
        parts.append(
            counted("{n} column ({letters})", "{n} columns ({letters})", len(columns), letters=letters)
        )
    return message("{one} and {other}", one=parts[0], other=parts[1]) if len(parts) > 1 else parts[0]


def _describe_cleanup(cleanup: Cleanup, rows: IntArray) -> Message:
    count = len(rows)
    listed = list_row_ranges(rows)
    return {
        Cleanup.UNITS: counted(
            "Row {rows} explains the columns or gives their units, and was left out.",
            "Rows {rows} explain the columns, and were left out.",
            count,
            rows=listed,
        ),
        Cleanup.REPEATED_HEADERS: counted(
            "Row {rows} repeats the header, and was left out.",
            "Rows {rows} repeat the header, and were left out.",
            count,
            rows=listed,
        ),
        Cleanup.TOTALS: counted(
            "Row {rows} is a total, and was left out.",
            "Rows {rows} are totals, and were left out.",
            count,
            rows=listed,
        ),
        Cleanup.NOTES: counted(
            "Row {rows} is a footnote or caption, and was left out.",
            "Rows {rows} are footnotes or captions, and were left out.",
            count,
            rows=listed,
        ),
    }[cleanup]
