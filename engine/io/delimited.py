"""Text with separators: CSV and its relatives.

pandas parses the body of a large file, a block of lines at a time. The `csv` module parses what is no plain
rectangle (the titles and header, and a block with a longer row or a cell of several lines) and all of a small
file, which it finishes before pandas would be imported.
"""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import TextIO

from engine.data.addresses import cell_address
from engine.data.cells import Cells
from engine.data.limits import require_within_limits
from engine.data.notes import Note
from engine.errors import DataError
from engine.io.delimited_columns import cells_from_fields, columns_from_lines
from engine.io.sheet import ColumnBuilder, RawSheet
from engine.messages import message

WHITESPACE_SEPARATOR = " "  # as a separator: any run of spaces and tabs
_ALIGNED = "  "  # as a separator: two spaces or more, so that a cell may hold single ones
SEPARATORS = ("\t", ";", ",", "|", "，")
_NAMED_SEPARATOR = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)  # a first line that Excel obeys
_NAMES_A_COUNTER = re.compile(r"(?i)(?:\b|_)(?:id|no|row|index)$|号")
_LONGEST_LINE = 4_000_000
_MIN_SIZE_FOR_PANDAS = 2_000_000  # bytes
_MAX_WIDTH_FOR_PANDAS = 200  # beyond this, its cost for each column of a block outweighs its speed
_SEPARATORS_FOR_PANDAS = ("\t", ";", ",", "|")  # its C parser takes one byte
_BLOCK_CHARACTERS = 2_000_000  # between two chances to cancel


class _PushbackLines:
    """The lines of a text. Those that were taken can be put back."""

    def __init__(self, stream: TextIO) -> None:
        self._returned: deque[str] = deque()
        self.is_exhausted = False
        self._unread = iter(partial(stream.readline, _LONGEST_LINE), "")

    def __iter__(self) -> Iterator[str]:
        while line := self._returned.popleft() if self._returned else next(self._unread, ""):
            if len(line) == _LONGEST_LINE:
                raise DataError(
                    message("A line is over {n} characters long, so this is not a table.", n=_LONGEST_LINE),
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
    stream: TextIO, size: int, separator: str | None, may_use_spaces: bool, after_rows: Callable[[int], None]
) -> RawSheet:
    """Read a text of about `size` bytes. A separator that is not given is detected."""
    lines = _PushbackLines(stream)
    start = _first_lines(lines)
    if start and (named := _NAMED_SEPARATOR.fullmatch(start[0])):
        separator = separator or named[1]
        start = start[1:]
    separator = separator or _likeliest_separator(start, may_use_spaces)
    lines.put_back(start)

    builder = ColumnBuilder(partial(cells_from_fields, separator=separator))
    notes = []
    first_batch = _next_batch(lines, separator, builder)
    if _has_row_names(start, separator):
        first_batch[0].insert(0, "")
        notes.append(
            Note(message("The header is one name short, so the first column is taken as row names."))
        )
    if first_batch:
        builder.add_rows(first_batch)
        after_rows(builder.height)
    suits_pandas = size >= _MIN_SIZE_FOR_PANDAS and separator in _SEPARATORS_FOR_PANDAS
    for height in _add_remaining_rows(lines, separator, builder, suits_pandas):
        after_rows(height)
    columns = builder.finish()
    return RawSheet(columns, separator=separator, notes=(*notes, *_swallowed_rows(columns, separator)))


def _add_remaining_rows(
    lines: _PushbackLines, separator: str, builder: ColumnBuilder, suits_pandas: bool
) -> Iterator[int]:
    """Yield the number of rows read so far, after each block or batch."""
    refused_until = 0
    while not lines.is_exhausted:
        if suits_pandas and builder.width <= _MAX_WIDTH_FOR_PANDAS and builder.height >= refused_until:
            block = lines.take_block(builder.batch_rows)
            if block and (columns := columns_from_lines(block, separator, builder.width, builder.batch_rows)):
                filled = {index: cells for index, cells in enumerate(columns) if cells.is_filled.any()}
                builder.add_columns(filled, len(block))
                yield builder.height
                continue
            lines.put_back(block)
            refused_until = builder.height + len(block)
        if batch := _next_batch(lines, separator, builder):
            builder.add_rows(batch)
            yield builder.height


def _next_batch(lines: _PushbackLines, separator: str, builder: ColumnBuilder) -> list[list[str]]:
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
    """Cells as a spreadsheet puts them on the clipboard, as a full rectangle."""
    try:
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter="\t", strict=True))
    except csv.Error:  # Excel leaves a quotation mark unescaped in a cell of one line
        rows = [line.split("\t") for line in text.splitlines()]
    width = max(1, *map(len, rows), 0)
    require_within_limits(len(rows), width)
    return [row + [""] * (width - len(row)) for row in rows]


def parse_rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == WHITESPACE_SEPARATOR:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    elif separator == _ALIGNED:
        lines, separator = (re.sub(r"\s{2,}|\t", "\t", line.strip()) + "\n" for line in lines), "\t"
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _first_lines(lines: Iterable[str]) -> list[str]:
    start, size = [], 0
    for line in lines:
        start.append(line)
        if (size := size + len(line)) > 1_000_000 or len(start) == 200:
            break
    return start


def _likeliest_separator(lines: list[str], may_use_spaces: bool) -> str:
    """The one that cuts the most lines into the same number of cells."""

    def regularity(separator: str) -> tuple[int, int]:
        widths: Counter[int] = Counter()
        with suppress(csv.Error):
            widths.update(len(row) for row in parse_rows(lines, separator) if len(row) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 1))

    found = {separator: regularity(separator) for separator in (*SEPARATORS, WHITESPACE_SEPARATOR, _ALIGNED)}
    filled = sum(bool(line.strip()) for line in lines)
    best = max(SEPARATORS, key=lambda separator: found[separator][0])
    if may_use_spaces and found[WHITESPACE_SEPARATOR][0] >= max(
        min(0.9 * filled, max(filled - 1, 3)), found[best][0]
    ):
        is_padded = best == "\t" and found[WHITESPACE_SEPARATOR][1] > 2 * found[best][1]
        if is_padded or 2 * found[best][0] < filled:
            return WHITESPACE_SEPARATOR
    if may_use_spaces and found[_ALIGNED][0] >= 0.9 * filled > 2 * found[best][0]:
        return _ALIGNED
    return best if found[best][0] else ","


def _has_row_names(lines: list[str], separator: str) -> bool:
    """R writes them under no heading at all, and in quotation marks or counting from 1."""
    with suppress(csv.Error, ValueError):
        header, *rows = filter(None, parse_rows(lines, separator))
        names = [row[0] for row in rows]
        is_short = len(header) > 1 and all(len(row) == len(header) + 1 and row[-1] for row in rows)
        is_like_r = lines[1][:1] == '"' if rows else False
        is_counted = names == [str(n) for n in range(1, len(rows) + 1)] and not _NAMES_A_COUNTER.search(
            header[0]
        )
        return is_short and len(set(names)) == len(names) > 1 and (is_like_r or is_counted)
    return False


def _swallowed_rows(columns: dict[int, Cells], separator: str) -> Iterator[Note]:
    """Two stray quotation marks turn all the rows between them into one cell."""
    for place, cells in columns.items():
        is_rows = [
            "\n" in text and text.count(separator) >= max(2, len(columns) - 1) * text.count("\n")
            for text in cells.texts
        ]
        if any(is_rows):
            text = message(
                "The cell {cell} seems to hold several rows. Look for a stray quotation mark there.",
                cell=cell_address(int(cells.mask_for_texts(is_rows).argmax()), place),
            )
            yield Note(text)
