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

_MOST_BLOCKS_OFFERED = 3
_SPARSEST_UNNAMED_COLUMN = 0.2
_PUT_BACK = message("Keep as data")


@dataclass(frozen=True, eq=False)
class TableLayout:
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
    if sheet.has_declared_layout:
        return TableLayout((0,), np.arange(1, sheet.height), {c: sheet.text(0, c) for c in sheet.columns})
    area = options.area or CellArea(0, 0, sheet.height, max(sheet.columns, default=0))
    columns = [column for column in sheet.columns if area.left <= column <= area.right]
    whole = CellBlock.from_sheet(sheet, np.arange(area.top, min(area.bottom + 1, sheet.height)), columns)
    return _LayoutDetector(options).detect(whole)


class _LayoutDetector:
    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._notes: list[Note] = []

    def detect(self, whole: CellBlock) -> TableLayout:
        given = self._options.header_row
        block = whole.take_rows(whole.rows >= given - 1) if given else whole
        if not block.filled_count:
            return TableLayout((), block.rows, {})
        if self._options.area is None:
            block, others = split_into_blocks(block, takes_the_first=bool(given))
            self._note_blocks(block, others)
        header = self._header(block)
        self._note_rows_above(whole.rows if given else block.rows, header)
        names = read_column_names(block, header)
        rows = self._records(block, header)
        names = self._without_side_notes(block, rows, names)
        rows = CellBlock.from_sheet(block.sheet, rows, names).rows
        rows, names = self._without_hidden(block.sheet, rows, names)
        return TableLayout(header.rows, rows, names, tuple(self._notes))

    def _say(self, text: Message, title: Message, **options: Any) -> None:
        self._notes.append(Note(text, RereadRemedy(title, replace(self._options, **options))))

    def _header(self, block: CellBlock) -> HeaderRows:
        given = self._options.header_row
        if given is not None:
            rows = tuple(range(given - 1, given + self._options.has_two_header_rows))
            return HeaderRows((), 0) if given == NO_HEADER else HeaderRows(rows, rows[-1] + 1)
        header = detect_header(block, is_at_the_top=self._options.area is not None)
        if not header.rows:
            first = str(header.first_data_row + 1)
            text = message("Row {row} looks like data, not names, so the columns were numbered.", row=first)
            self._say(text, message("Use it as the header"), header_row=int(first))
        elif len(header.rows) == 2:
            upper, lower = (str(row + 1) for row in header.rows)
            text = message("Rows {upper} and {lower} together name the columns.", upper=upper, lower=lower)
            self._say(text, message("Use only row {row}", row=upper), header_row=int(upper))
        return header

    def _note_blocks(self, table: CellBlock, others: list[CellBlock]) -> None:
        others.sort(key=lambda block: -block.filled_count)
        offered = [
            block for block in others[:_MOST_BLOCKS_OFFERED] if len(block.rows) > 2 < block.filled_count - 2
        ]
        for block in offered:
            text = message("Another block of cells, {cells}, was left out.", cells=block.area.name)
            self._say(
                text, message("Read that block"), area=block.area, header_row=None, has_two_header_rows=False
            )
        if rest := [block.area for block in others if block not in offered]:
            text = message(
                "Cells apart from the table were left out: {cells}.",
                cells=list_first_items(rest, lambda a: a.name),
            )
            wider = CellArea(
                table.area.top, min(table.sheet.columns), 0, max(table.sheet.columns)
            ).extend_to_last_row()
            self._say(text, message("Include them"), area=wider)
        if len(spacers := np.flatnonzero(np.diff(table.columns) > 1)):
            left = replace(table.area, right=table.columns[spacers[0]]).extend_to_last_row()
            text = message(
                "Column {column} is empty, and the table was read on past it.",
                column=column_letters(left.right + 1),
            )
            self._say(text, message("Stop there"), area=left)

    def _note_rows_above(self, rows: IntArray, header: HeaderRows) -> None:
        if len(above := rows[rows < (*header.rows, header.first_data_row)[0]]):
            text = counted(
                "Row {rows}, above the table, was left out as a title or note.",
                "Rows {rows}, above the table, were left out as titles or notes.",
                len(above),
                rows=list_row_ranges(above),
            )
            self._say(
                text, message("Start at row {row}", row=str(above[0] + 1)), header_row=int(above[0]) + 1
            )

    def _records(self, block: CellBlock, header: HeaderRows) -> IntArray:
        rows = block.rows[block.rows >= header.first_data_row]
        finders: dict[Cleanup, Callable[[IntArray], IntArray]] = {
            Cleanup.UNITS: lambda rows: find_unit_rows(block, rows) if header.rows else rows[:0],
            Cleanup.REPEATED_HEADERS: lambda rows: find_repeated_headers(block, header.rows, rows),
            Cleanup.TOTALS: lambda rows: find_total_rows(block, rows),
            Cleanup.NOTES: lambda rows: find_note_rows(block, rows),
        }
        kept = []  # found all the same, or a later clean-up might take them
        for cleanup, find in finders.items():
            extra = find(rows)
            rows = np.setdiff1d(rows, extra, assume_unique=True)
            if cleanup in self._options.skipped_cleanups:
                kept.append(extra)
            elif len(extra):
                self._say(
                    _left_out(cleanup, extra),
                    _PUT_BACK,
                    skipped_cleanups=self._options.skipped_cleanups | {cleanup},
                )
        return np.sort(np.concatenate([rows, *kept]))

    def _without_side_notes(self, block: CellBlock, rows: IntArray, names: dict[int, str]) -> dict[int, str]:
        """An unnamed column is dropped if it is empty, or if it is at the edge and nearly so."""
        named = [column for column, name in names.items() if name]
        kept, cells = {}, []
        for column, name in names.items():
            filled = rows[block.sheet.is_filled[column][rows]]
            is_at_the_edge = bool(named) and not named[0] < column < named[-1]
            may_go = is_at_the_edge and Cleanup.NOTES not in self._options.skipped_cleanups
            if name or len(filled) > may_go * _SPARSEST_UNNAMED_COLUMN * len(rows):
                kept[column] = name
            else:
                cells += [(row, column) for row in filled.tolist()]
        if cells:
            text = message(
                "Cells under no column name were left out: {cells}. Check that their rows are not shifted.",
                cells=list_first_items(cells, lambda cell: cell_address(*cell)),
            )
            self._say(text, _PUT_BACK, skipped_cleanups=self._options.skipped_cleanups | {Cleanup.NOTES})
        return kept

    def _without_hidden(
        self, sheet: RawSheet, rows: IntArray, names: dict[int, str]
    ) -> tuple[IntArray, dict[int, str]]:
        is_hidden = np.zeros(sheet.height, np.bool_)
        for span in sheet.metadata.hidden_rows:
            is_hidden[span.start : span.stop] = True
        hidden_rows = rows[is_hidden[rows]]
        hidden_columns = [c for c in names if any(c in span for span in sheet.metadata.hidden_columns)]
        parts = []
        if len(hidden_rows):
            parts.append(
                counted(
                    "{n} row ({rows})",
                    "{n} rows ({rows})",
                    len(hidden_rows),
                    rows=list_row_ranges(hidden_rows),
                )
            )
        if hidden_columns:
            letters = list_first_items(hidden_columns, column_letters)
            parts.append(
                counted(
                    "{n} column ({letters})", "{n} columns ({letters})", len(hidden_columns), letters=letters
                )
            )
        if not parts:
            return rows, names
        hidden = message("{one} and {other}", one=parts[0], other=parts[1]) if len(parts) > 1 else parts[0]
        if not self._options.skip_hidden:
            text = message("Hidden in the file, but read all the same: {hidden}.", hidden=hidden)
            self._say(text, message("Leave out"), skip_hidden=True)
            return rows, names
        self._say(
            message("Hidden in the file, and left out: {hidden}.", hidden=hidden),
            _PUT_BACK,
            skip_hidden=False,
        )
        return rows[~is_hidden[rows]], {c: name for c, name in names.items() if c not in hidden_columns}


def _left_out(cleanup: Cleanup, rows: IntArray) -> Message:
    n, listed = len(rows), list_row_ranges(rows)
    return {
        Cleanup.UNITS: counted(
            "Row {rows} explains the columns or gives their units, and was left out.",
            "Rows {rows} explain the columns, and were left out.",
            n,
            rows=listed,
        ),
        Cleanup.REPEATED_HEADERS: counted(
            "Row {rows} repeats the header, and was left out.",
            "Rows {rows} repeat the header, and were left out.",
            n,
            rows=listed,
        ),
        Cleanup.TOTALS: counted(
            "Row {rows} is a total, and was left out.",
            "Rows {rows} are totals, and were left out.",
            n,
            rows=listed,
        ),
        Cleanup.NOTES: counted(
            "Row {rows} is a footnote or caption, and was left out.",
            "Rows {rows} are footnotes or captions, and were left out.",
            n,
            rows=listed,
        ),
    }[cleanup]
