"""Text with separators: CSV and its relatives.

pandas parses the body of a large file, a block of lines at a time. The `csv` module parses what is no plain
rectangle (the titles and header, and a block with a longer row or a cell of several lines) and all of a small
file, which it finishes before pandas would be imported.
"""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TextIO

from engine.data.addresses import cell_address
from engine.data.cells import Cells
from engine.data.conventions import detect_column_conventions
from engine.data.limits import require_within_limits
from engine.data.notes import Note, RereadRemedy
from engine.data.source import Cleanup, ReadOptions
from engine.errors import DataError
from engine.io.delimited_columns import Dialect, cells_from_fields, columns_from_lines
from engine.io.later_files import TrainedTable
from engine.io.separators import (
    NO_SEPARATOR,
    detect_separator,
    has_a_cell_per_line,
    is_one_trained_column,
    parse_rows,
)
from engine.io.sheet import ColumnBuilder, RawSheet
from engine.messages import message

_SEPARATOR_DECLARATION = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)  # a first line that Excel obeys
_COUNTER_NAME = re.compile(r"(?i)(?:\b|_)(?:id|no|row|index)$|号")
_MAX_LINE_LENGTH = 4_000_000
_MAX_CELL_PER_LINE_SIZE = 100_000  # bytes
_MIN_SIZE_FOR_PANDAS = 2_000_000  # bytes
_MAX_WIDTH_FOR_PANDAS = 200  # beyond this, its cost for each column of a block outweighs its speed
_SEPARATORS_FOR_PANDAS = ("\t", ";", ",", "|")  # its C parser takes one byte
_BLOCK_CHARACTERS = 2_000_000  # between two chances to cancel


class _PushbackLines:
    """The lines of a text. Those that were taken can be put back."""

    def __init__(self, stream: TextIO) -> None:
        self._returned: deque[str] = deque()
        self.is_exhausted = False
        self._unread = iter(partial(stream.readline, _MAX_LINE_LENGTH), "")

    def __iter__(self) -> Iterator[str]:
        while True:
            line = self._returned.popleft() if self._returned else next(self._unread, "")
            if not line:
                break
            if len(line) == _MAX_LINE_LENGTH:
                raise DataError(
                    message(
                        "A line is over {n} characters long, so this is not a table.", n=_MAX_LINE_LENGTH
                    ),
                    message("Choose a file with one row on each line."),
                )
            yield line
        self.is_exhausted = True

    def put_back(self, lines: list[str]) -> None:
        self._returned.extendleft(reversed(lines))
        self.is_exhausted = False

    def take_block(self, batch_rows: int) -> list[str]:
        """Take whole batches of lines, up to about `_BLOCK_CHARACTERS`. The last, short batch is left."""
        block: list[str] = []
        size = 0
        while size < _BLOCK_CHARACTERS:
            batch = [self._returned.popleft() for _ in range(min(batch_rows, len(self._returned)))]
            batch += islice(self._unread, batch_rows - len(batch))
            if len(batch) < batch_rows:
                self.put_back(batch)
                break
            block += batch
            size += sum(map(len, batch))
        return block


def read_delimited(
    stream: TextIO, size: int, options: ReadOptions, may_use_spaces: bool, after_rows: Callable[[int], None]
) -> RawSheet:
    """Read a text of about `size` bytes, and detect its separator if the options give none.

    `may_use_spaces` lets spaces be detected as the separator. `after_rows` is called with the number of rows
    read so far.
    """
    separator = options.separator
    if separator is None and size <= _MAX_CELL_PER_LINE_SIZE:
        separator = NO_SEPARATOR if has_a_cell_per_line(stream.read().splitlines(), options) else None
        stream.seek(0)
    lines = _PushbackLines(stream)
    head = _read_first_lines(lines)
    declaration = _SEPARATOR_DECLARATION.fullmatch(head[0]) if head else None
    if declaration:
        separator = separator or declaration[1]
        head = head[1:]
    trained = None if options.training is None else TrainedTable(options.training)
    if separator is None and trained and is_one_trained_column(head, trained):
        separator = NO_SEPARATOR
    separator = separator or detect_separator(head, may_use_spaces)
    lines.put_back(head)

    expects_comma = options.decimal_comma or (trained is not None and trained.has_decimal_comma)
    dialect = Dialect(separator, has_decimal_point=separator == "," and not expects_comma)
    sheet = _read_lines(lines, head, dialect, size, options, after_rows)
    if dialect.has_decimal_point and any(map(_proves_decimal_comma, sheet.columns.values())):
        # Fields such as 2.500 have been taken for 2.5, and only the text can give them back.
        stream.seek(0)
        lines = _PushbackLines(stream)
        lines.put_back(_read_first_lines(lines)[bool(declaration) :])
        sheet = _read_lines(lines, head, replace(dialect, has_decimal_point=False), size, options, after_rows)
    return sheet


def _proves_decimal_comma(cells: Cells) -> bool:
    has_commas = any("," in text for text in cells.texts)
    return has_commas and bool(detect_column_conventions(cells).decimal_comma)


def _read_lines(
    lines: _PushbackLines,
    head: list[str],
    dialect: Dialect,
    size: int,
    options: ReadOptions,
    after_rows: Callable[[int], None],
) -> RawSheet:
    """Read all the `lines`, of which `head` is the beginning."""
    separator = dialect.separator
    builder = ColumnBuilder(partial(cells_from_fields, dialect=dialect))
    notes = []
    first_batch = _next_batch(lines, separator, builder)
    if Cleanup.ROW_NAMES not in options.skipped_cleanups and _has_row_names(head, separator):
        first_batch[0].insert(0, "")
        text = message("The header is one name short, so the first column is taken as row names.")
        remedy = RereadRemedy(message("Keep as data"), options.without_cleanup(Cleanup.ROW_NAMES))
        notes.append(Note(text, remedy))
    if first_batch:
        builder.add_rows(first_batch)
        after_rows(builder.height)
    suits_pandas = size >= _MIN_SIZE_FOR_PANDAS and separator in _SEPARATORS_FOR_PANDAS
    for height in _add_remaining_rows(lines, dialect, builder, suits_pandas):
        after_rows(height)
    columns = builder.finish()
    return RawSheet(columns, separator=separator, notes=(*notes, *_note_swallowed_rows(columns, separator)))


def _add_remaining_rows(
    lines: _PushbackLines, dialect: Dialect, builder: ColumnBuilder, suits_pandas: bool
) -> Iterator[int]:
    """Yield the number of rows read so far, after each block or batch."""
    retry_pandas_at = 0
    while not lines.is_exhausted:
        if suits_pandas and builder.width <= _MAX_WIDTH_FOR_PANDAS and builder.height >= retry_pandas_at:
            block = lines.take_block(builder.batch_rows)
            if block and (columns := columns_from_lines(block, dialect, builder.width, builder.batch_rows)):
                filled = {index: cells for index, cells in enumerate(columns) if cells.is_filled.any()}
                builder.add_columns(filled, len(block))
                yield builder.height
                continue
            lines.put_back(block)
            retry_pandas_at = builder.height + len(block)
        if batch := _next_batch(lines, dialect.separator, builder):
            builder.add_rows(batch)
            yield builder.height


def _next_batch(lines: _PushbackLines, separator: str, builder: ColumnBuilder) -> list[list[str]]:
    """Parse the next batch of rows with the `csv` module. An unclosed quotation mark raises DataError."""
    batch: list[list[str]] = []
    with suppress(csv.Error):
        for row in islice(parse_rows(lines, separator), builder.batch_rows):
            # Only an open quotation mark makes the parser look past the last line.
            if not lines.is_exhausted:
                batch.append(row)
            elif row != [""]:  # a lone one at the very end swallows nothing
                break
        else:
            return batch
    row_number = builder.height + len(batch) + 1
    raise DataError(
        message(
            "In row {row}, a quotation mark is never closed, or a cell is too long.", row=str(row_number)
        ),
        message("Mend that row in a text editor, and open the file again."),
    )


def parse_clipboard_cells(text: str) -> list[list[str]]:
    """Parse cells that a spreadsheet put on the clipboard, padded to a full rectangle."""
    try:
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter="\t", strict=True))
    except csv.Error:  # Excel leaves a quotation mark unescaped in a cell of one line
        rows = [line.split("\t") for line in text.splitlines()]
    width = max(1, *map(len, rows), 0)
    require_within_limits(len(rows), width)
    return [row + [""] * (width - len(row)) for row in rows]


def _read_first_lines(lines: Iterable[str]) -> list[str]:
    head = []
    size = 0
    for line in lines:
        head.append(line)
        size += len(line)
        if size > 1_000_000 or len(head) == 200:
            break
    return head


def _has_row_names(lines: list[str], separator: str) -> bool:
    """Return whether the rows start with R's row names: without a heading, and quoted or counting from 1."""
    with suppress(csv.Error, ValueError):
        header, *rows = filter(None, parse_rows(lines, separator))
        names = [row[0] for row in rows]
        is_short = len(header) > 1 and all(len(row) == len(header) + 1 and row[-1] for row in rows)
        is_quoted = bool(rows) and lines[1].startswith('"')
        counts_from_one = names == [str(number) for number in range(1, len(rows) + 1)]
        is_unnamed_counter = counts_from_one and not _COUNTER_NAME.search(header[0])
        return is_short and len(set(names)) == len(names) > 1 and (is_quoted or is_unnamed_counter)
    return False


def _note_swallowed_rows(columns: dict[int, Cells], separator: str) -> Iterator[Note]:
    """Yield a note on each column in which two stray quotation marks have made several rows one cell."""
    for index, cells in columns.items():
        holds_rows = [
            "\n" in text and text.count(separator) >= max(2, len(columns) - 1) * text.count("\n")
            for text in cells.texts
        ]
        if any(holds_rows):
            text = message(
                "The cell {cell} seems to hold several rows. Look for a stray quotation mark there.",
                cell=cell_address(int(cells.mask_for_texts(holds_rows).argmax()), index),
            )
            yield Note(text)
