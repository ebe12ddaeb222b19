"""Finding the table in a sheet, and saying what was left out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import Ints
from engine.messages import Message, counted, message
from engine.table.addresses import Area, address, column_letters, first_few, row_list
from engine.table.note import Note, Reread
from engine.table.reading.blocks import Block, separated
from engine.table.reading.extra_rows import notes_among, repeated_headers
from engine.table.reading.header import Header, found_header, names_in, rows_of_units
from engine.table.reading.sheet import Sheet
from engine.table.reading.totals import totals_among
from engine.table.source import NO_HEADER, Cleanup, ReadOptions

_MOST_BLOCKS_OFFERED = 3
_SPARSEST_UNNAMED_COLUMN = 0.2
_PUT_BACK = message("Keep as data")


@dataclass(frozen=True, eq=False)
class Layout:
    header_rows: tuple[int, ...]
    rows: Ints
    names: dict[int, str]  # by column
    notes: tuple[Note, ...] = ()

    @property
    def size(self) -> int:
        return len(self.rows) * len(self.names)

    @property
    def area(self) -> Area:
        top = self.header_rows[0] if self.header_rows else int(self.rows[0])
        return Area(top, min(self.names), int(self.rows[-1]), max(self.names))


def layout_of(sheet: Sheet, options: ReadOptions) -> Layout:
    if sheet.is_declared:
        return Layout((0,), np.arange(1, sheet.height), {c: sheet.text(0, c) for c in sheet.columns})
    area = options.area or Area(0, 0, sheet.height, max(sheet.columns, default=0))
    columns = [column for column in sheet.columns if area.left <= column <= area.right]
    whole = Block.of(sheet, np.arange(area.top, min(area.bottom + 1, sheet.height)), columns)
    return _Finder(options).layout(whole)


class _Finder:
    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._notes: list[Note] = []

    def layout(self, whole: Block) -> Layout:
        given = self._options.header_row
        block = whole.part(whole.rows >= given - 1) if given else whole
        if not block.size:
            return Layout((), block.rows, {})
        if self._options.area is None:
            block, others = separated(block, takes_the_first=bool(given))
            self._note_blocks(block, others)
        header = self._header(block)
        self._note_rows_above(whole.rows if given else block.rows, header)
        names = names_in(block, header)
        rows = self._records(block, header)
        names = self._without_side_notes(block, rows, names)
        rows = Block.of(block.sheet, rows, names).rows
        rows, names = self._without_hidden(block.sheet, rows, names)
        return Layout(header.rows, rows, names, tuple(self._notes))

    def _say(self, text: Message, title: Message, **options: Any) -> None:
        self._notes.append(Note(text, Reread(title, replace(self._options, **options))))

    def _header(self, block: Block) -> Header:
        given = self._options.header_row
        if given is not None:
            rows = tuple(range(given - 1, given + self._options.has_two_header_rows))
            return Header((), 0) if given == NO_HEADER else Header(rows, rows[-1] + 1)
        header = found_header(block, is_at_the_top=self._options.area is not None)
        if not header.rows:
            first = str(header.first_data_row + 1)
            text = message("Row {row} looks like data, not names, so the columns were numbered.", row=first)
            self._say(text, message("Use it as the header"), header_row=int(first))
        elif len(header.rows) == 2:
            upper, lower = (str(row + 1) for row in header.rows)
            text = message("Rows {upper} and {lower} together name the columns.", upper=upper, lower=lower)
            self._say(text, message("Use only row {row}", row=upper), header_row=int(upper))
        return header

    def _note_blocks(self, table: Block, others: list[Block]) -> None:
        others.sort(key=lambda block: -block.size)
        offered = [block for block in others[:_MOST_BLOCKS_OFFERED] if len(block.rows) > 2 < block.size - 2]
        for block in offered:
            text = message("Another block of cells, {cells}, was left out.", cells=block.area.name)
            self._say(
                text, message("Read that block"), area=block.area, header_row=None, has_two_header_rows=False
            )
        if rest := [block.area for block in others if block not in offered]:
            text = message(
                "Cells apart from the table were left out: {cells}.", cells=first_few(rest, lambda a: a.name)
            )
            wider = Area(table.area.top, min(table.sheet.columns), 0, max(table.sheet.columns)).to_the_end()
            self._say(text, message("Include them"), area=wider)
        if len(spacers := np.flatnonzero(np.diff(table.columns) > 1)):
            left = replace(table.area, right=table.columns[spacers[0]]).to_the_end()
            text = message(
                "Column {column} is empty, and the table was read on past it.",
                column=column_letters(left.right + 1),
            )
            self._say(text, message("Stop there"), area=left)

    def _note_rows_above(self, rows: Ints, header: Header) -> None:
        if len(above := rows[rows < (*header.rows, header.first_data_row)[0]]):
            text = counted(
                "Row {rows}, above the table, was left out as a title or note.",
                "Rows {rows}, above the table, were left out as titles or notes.",
                len(above),
                rows=row_list(above),
            )
            self._say(
                text, message("Start at row {row}", row=str(above[0] + 1)), header_row=int(above[0]) + 1
            )

    def _records(self, block: Block, header: Header) -> Ints:
        rows = block.rows[block.rows >= header.first_data_row]
        finders: dict[Cleanup, Callable[[Ints], Ints]] = {
            Cleanup.UNITS: lambda rows: rows_of_units(block, rows) if header.rows else rows[:0],
            Cleanup.REPEATED_HEADERS: lambda rows: repeated_headers(block, header.rows, rows),
            Cleanup.TOTALS: lambda rows: totals_among(block, rows),
            Cleanup.NOTES: lambda rows: notes_among(block, rows),
        }
        kept = []  # found all the same, or a later clean-up might take them
        for cleanup, find in finders.items():
            extra = find(rows)
            rows = np.setdiff1d(rows, extra, assume_unique=True)
            if cleanup in self._options.skipped:
                kept.append(extra)
            elif len(extra):
                self._say(_left_out(cleanup, extra), _PUT_BACK, skipped=self._options.skipped | {cleanup})
        return np.sort(np.concatenate([rows, *kept]))

    def _without_side_notes(self, block: Block, rows: Ints, names: dict[int, str]) -> dict[int, str]:
        """An unnamed column is dropped if it is empty, or if it is at the edge and nearly so."""
        named = [column for column, name in names.items() if name]
        kept, cells = {}, []
        for column, name in names.items():
            filled = rows[block.sheet.filled[column][rows]]
            is_at_the_edge = bool(named) and not named[0] < column < named[-1]
            may_go = is_at_the_edge and Cleanup.NOTES not in self._options.skipped
            if name or len(filled) > may_go * _SPARSEST_UNNAMED_COLUMN * len(rows):
                kept[column] = name
            else:
                cells += [(row, column) for row in filled.tolist()]
        if cells:
            text = message(
                "Cells under no column name were left out: {cells}. Check that their rows are not shifted.",
                cells=first_few(cells, lambda cell: address(*cell)),
            )
            self._say(text, _PUT_BACK, skipped=self._options.skipped | {Cleanup.NOTES})
        return kept

    def _without_hidden(self, sheet: Sheet, rows: Ints, names: dict[int, str]) -> tuple[Ints, dict[int, str]]:
        is_hidden = np.zeros(sheet.height, np.bool_)
        for span in sheet.marks.hidden_rows:
            is_hidden[span.start : span.stop] = True
        hidden_rows = rows[is_hidden[rows]]
        hidden_columns = [c for c in names if any(c in span for span in sheet.marks.hidden_columns)]
        parts = []
        if len(hidden_rows):
            parts.append(
                counted("{n} row ({rows})", "{n} rows ({rows})", len(hidden_rows), rows=row_list(hidden_rows))
            )
        if hidden_columns:
            letters = first_few(hidden_columns, column_letters)
            parts.append(
                counted(
                    "{n} column ({letters})", "{n} columns ({letters})", len(hidden_columns), letters=letters
                )
            )
        if not parts:
            return rows, names
        hidden = message("{one} and {other}", one=parts[0], other=parts[1]) if len(parts) > 1 else parts[0]
        if not self._options.without_hidden:
            text = message("Hidden in the file, but read all the same: {hidden}.", hidden=hidden)
            self._say(text, message("Leave out"), without_hidden=True)
            return rows, names
        self._say(
            message("Hidden in the file, and left out: {hidden}.", hidden=hidden),
            _PUT_BACK,
            without_hidden=False,
        )
        return rows[~is_hidden[rows]], {c: name for c, name in names.items() if c not in hidden_columns}


def _left_out(cleanup: Cleanup, rows: Ints) -> Message:
    n, listed = len(rows), row_list(rows)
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
