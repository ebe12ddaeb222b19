"""Finding the table in a sheet, and saying what was left out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import IntArray
from engine.data.addresses import CellArea, cell_address, column_letters, list_first_items, list_row_ranges
from engine.data.notes import Note, RereadRemedy
from engine.data.parsing import name_key
from engine.data.source import NO_HEADER, Cleanup, ReadOptions
from engine.io.block_profile import CellType, infer_cell_type
from engine.io.cell_blocks import CellBlock, split_horizontally, split_vertically
from engine.io.extra_rows import find_note_rows, find_repeated_headers
from engine.io.header_detection import HeaderRows, detect_header, find_unit_rows, read_column_names
from engine.io.later_files import TrainedTable
from engine.io.sheet import RawSheet
from engine.io.total_rows import find_total_rows
from engine.messages import Message, counted, message, quote_names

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
    part_count: int = 1  # how many parts of the table stand side by side, each under the same names

    @property
    def parts(self) -> list[list[int]]:
        """Return the columns of each part, from left to right."""
        return np.reshape(list(self.names), (self.part_count, -1)).tolist() if self.names else [[]]

    def find_part_rows(self, sheet: RawSheet) -> list[IntArray]:
        """Return the rows in which each part has a record. The last part is often shorter."""
        if self.part_count == 1:
            return [self.rows]
        return [CellBlock.from_sheet(sheet, self.rows, columns).rows for columns in self.parts]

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
        self._trained = None if options.training is None else TrainedTable(options.training)
        self._notes: list[Note] = []

    def detect(self, whole: CellBlock) -> TableLayout:
        header = self._find_known_header(whole)
        top = header.rows[0] if header and header.rows else 0
        block = whole.take_rows(whole.rows >= top) if top else whole
        if not block.filled_count:
            return TableLayout((), block.rows, {})
        others: list[CellBlock] = []
        if self._options.area is None:
            block, others = self._split_into_blocks(block, header)
        self._note_blocks(block, others)
        rows_above = whole.rows if header and header.rows else block.rows
        header = header or self._detect_header(block)
        self._note_header(block, header)
        self._note_rows_above(rows_above, header)
        names = self._read_names(block, header)
        rows = self._find_records(block, header)
        names = self._without_side_notes(block, rows, names)
        rows = CellBlock.from_sheet(block.sheet, rows, names).rows
        rows, names = self._without_hidden(block.sheet, rows, names)
        part_count = self._count_parts(names)
        if part_count == 1 and self._options.area is None:
            self._note_spacer(block)
        return TableLayout(header.rows, rows, names, tuple(self._notes), part_count)

    def _add_note(self, text: Message, title: Message, **options: Any) -> None:
        """Add a note whose remedy, called `title`, reads the sheet again with these options changed."""
        if "header_row" in options:
            options["header_row_count"] = 1
        self._notes.append(Note(text, RereadRemedy(title, replace(self._options, **options))))

    def _find_known_header(self, whole: CellBlock) -> HeaderRows | None:
        """Return the header that the user chose, or the one that holds the trained names."""
        first = self._options.header_row
        if first == NO_HEADER:
            return HeaderRows((), 0)
        if first is not None:
            rows = range(first - 1, first - 1 + self._options.header_row_count)
            return HeaderRows(tuple(rows), rows.stop)
        return self._trained.find_header(whole) if self._trained and whole.filled_count else None

    def _split_into_blocks(
        self, block: CellBlock, header: HeaderRows | None
    ) -> tuple[CellBlock, list[CellBlock]]:
        """Return the table, and the other blocks beside, above and below it."""
        trained = self._trained
        if trained and not trained.has_header and not (header and header.rows):
            return block, []  # an empty column is one of the table's
        trained_names = trained.find_names(read_column_names(block, header)) if trained and header else {}
        joins_halves = Cleanup.SIDE_BY_SIDE not in self._options.skipped_cleanups
        block, beside = split_horizontally(block, joins_halves, trained_names)
        stacked = [block] if trained else split_vertically(block)
        table = stacked[0] if header and header.rows else max(stacked, key=lambda each: each.filled_count)
        return table, [other for other in (*stacked, *beside) if other is not table]

    def _detect_header(self, block: CellBlock) -> HeaderRows:
        header = detect_header(block, is_at_the_top=self._options.area is not None)
        if self._trained is None:
            return header
        if header.rows and (self._trained.has_header or _has_words_over_numbers(block, header.rows[-1])):
            return header
        return HeaderRows((), int(block.rows[0]))

    def _note_header(self, block: CellBlock, header: HeaderRows) -> None:
        """Note a detected header that is anything but one row of words."""
        trained = self._trained
        if self._options.header_row is not None or (trained and not trained.has_header):
            return
        if not header.rows:
            first = str(header.first_data_row + 1)
            text = message("Row {row} looks like data, not names, so the columns were numbered.", row=first)
            self._add_note(text, message("Use it as the header"), header_row=int(first))
            return
        first = str(header.rows[0] + 1)
        if len(header.rows) > 1:
            text = message("Rows {rows} together name the columns.", rows=list_row_ranges(header.rows))
            self._add_note(text, message("Use only row {row}", row=first), header_row=int(first))
        elif not trained and CellType.WORD not in map(
            infer_cell_type, block.profile.row_texts(header.rows[0])
        ):
            text = message("Row {row} holds no words, but was taken as the columns’ names.", row=first)
            self._add_note(text, _KEEP_AS_DATA, header_row=NO_HEADER)

    def _read_names(self, block: CellBlock, header: HeaderRows) -> dict[int, str]:
        if header.rows or self._trained is None or self._trained.has_header:
            return read_column_names(block, header)
        names = self._trained.name_by_position(block.columns)
        if list(names.values()) != self._trained.names[: len(names)]:
            text = message(
                "There is no header, so the columns were taken for {names}.",
                names=quote_names(filter(None, names.values())),
            )
            self._notes.append(Note(text))
        return names

    def _count_parts(self, names: dict[int, str]) -> int:
        """Return how many times the header repeats itself from left to right, and note it if it does."""
        keys = [name_key(name) for name in names.values()]
        width = len(set(keys))
        count = len(keys) // max(width, 1)
        skipped = self._options.skipped_cleanups
        is_repeated = width > 1 and count > 1 and all(keys) and keys == keys[:width] * count
        if not is_repeated or Cleanup.SIDE_BY_SIDE in skipped:
            return 1
        text = message(
            "The table stood in {n} parts side by side, which were put one under another.", n=count
        )
        self._add_note(text, message("Keep side by side"), skipped_cleanups=skipped | {Cleanup.SIDE_BY_SIDE})
        return count

    def _note_blocks(self, table: CellBlock, others: list[CellBlock]) -> None:
        """Note the blocks that were left out. The largest are offered for reading."""
        others.sort(key=lambda block: -block.filled_count)
        offered = [
            block for block in others[:_MAX_BLOCKS_OFFERED] if len(block.rows) > 2 and block.filled_count > 4
        ]
        for block in offered:
            text = message("Another block of cells, {cells}, was left out.", cells=block.area.name)
            self._add_note(text, message("Read that block"), area=block.area, header_row=None)
        if rest := [block.area for block in others if block not in offered]:
            text = message(
                "Cells apart from the table were left out: {cells}.",
                cells=list_first_items(rest, lambda area: area.name),
            )
            top_row = CellArea(
                table.area.top, min(table.sheet.columns), table.area.top, max(table.sheet.columns)
            )
            self._add_note(text, message("Include them"), area=top_row.extend_to_last_row())

    def _note_spacer(self, table: CellBlock) -> None:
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
        trained = self._trained
        find_units = trained.find_unit_rows if trained else find_unit_rows
        find_totals = trained.find_total_rows if trained else find_total_rows
        finders: dict[Cleanup, Callable[[IntArray], IntArray]] = {
            Cleanup.UNITS: lambda rows: find_units(block, rows) if header.rows else rows[:0],
            Cleanup.REPEATED_HEADERS: lambda rows: find_repeated_headers(block, header.rows, rows),
            Cleanup.TOTALS: lambda rows: find_totals(block, rows),
            Cleanup.NOTES: lambda rows: rows[:0] if trained else find_note_rows(block, rows),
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


def _has_words_over_numbers(block: CellBlock, row: int) -> bool:
    match = block.profile.match_row(row)
    return match.type_mismatches > 0 and not match.matching_cells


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
