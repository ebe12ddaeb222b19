"""Text with separators: CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import TextIO

import numpy as np

from engine.errors import DataError
from engine.messages import message
from engine.table.addresses import address
from engine.table.cells import Cells
from engine.table.limits import require_fit
from engine.table.note import Note
from engine.table.reading.sheet import Sheet, gathered

SPACES = " "  # as a separator: any run of spaces and tabs
_ALIGNED = "  "  # as a separator: two spaces or more, so that a cell may hold single ones
SEPARATORS = ("\t", ";", ",", "|", "，")
_NAMED_SEPARATOR = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)  # a first line that Excel obeys
_NAMES_A_COUNTER = re.compile(r"(?i)(?:\b|_)(?:id|no|row|index)$|号")
_LONGEST_LINE = 4_000_000
_LAST_LINE = "\x04end\x04"  # comes out as a row of its own unless a quotation mark is still open
_MOST_DISTINCT_KEPT_AS_TEXT = 100
_WITHOUT_FIGURES = dict.fromkeys(map(ord, "-0123456789.\n"))
_CODE = re.compile(r"\n(?:0[0-9]|[0-9]{16})")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?")
_SURELY_DECIMAL = re.compile(r"\.(?:[0-9]{1,2}\n|[0-9]{4})")


def read_delimited(
    stream: TextIO, separator: str | None, may_use_spaces: bool, after_rows: Callable[[int], None]
) -> Sheet:
    lines = _lines(stream)
    start = _first_lines(lines)
    if start and (named := _NAMED_SEPARATOR.fullmatch(start[0])):
        separator, start = separator or named[1], start[1:]
    separator = separator or _likeliest_separator(start, may_use_spaces)
    rows = _closed(rows_of(chain(start, lines, [_LAST_LINE]), separator))
    notes = []
    if _has_row_names(start, separator):
        rows = chain([["", *next(rows)]], rows)
        notes.append(
            Note(message("The header is one name short, so the first column is taken as row names."))
        )
    columns = gathered(rows, after_rows, partial(_cells_of, separator=separator))
    return Sheet(columns, separator=separator, notes=(*notes, *_swallowed_rows(columns, separator)))


def pasted_block(text: str) -> list[list[str]]:
    """Cells as a spreadsheet puts them on the clipboard, as a full rectangle."""
    try:
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter="\t", strict=True))
    except csv.Error:  # Excel leaves a quotation mark unescaped in a cell of one line
        rows = [line.split("\t") for line in text.splitlines()]
    width = max(1, *map(len, rows), 0)
    require_fit(len(rows), width)
    return [row + [""] * (width - len(row)) for row in rows]


def rows_of(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    elif separator == _ALIGNED:
        lines, separator = (re.sub(r"\s{2,}|\t", "\t", line.strip()) + "\n" for line in lines), "\t"
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _lines(stream: TextIO) -> Iterator[str]:
    while line := stream.readline(_LONGEST_LINE):
        if len(line) == _LONGEST_LINE:
            raise DataError(
                message("A line is over {n} characters long, so this is not a table.", n=_LONGEST_LINE),
                message("Choose a file with one row on each line."),
            )
        yield line


def _first_lines(lines: Iterator[str]) -> list[str]:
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
            widths.update(len(row) for row in rows_of(lines, separator) if len(row) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 1))

    found = {separator: regularity(separator) for separator in (*SEPARATORS, SPACES, _ALIGNED)}
    filled = sum(bool(line.strip()) for line in lines)
    best = max(SEPARATORS, key=lambda separator: found[separator][0])
    if may_use_spaces and found[SPACES][0] >= max(min(0.9 * filled, max(filled - 1, 3)), found[best][0]):
        is_padded = best == "\t" and found[SPACES][1] > 2 * found[best][1]
        if is_padded or 2 * found[best][0] < filled:
            return SPACES
    if may_use_spaces and found[_ALIGNED][0] >= 0.9 * filled > 2 * found[best][0]:
        return _ALIGNED
    return best if found[best][0] else ","


def _has_row_names(lines: list[str], separator: str) -> bool:
    """R writes them under no heading at all, and in quotation marks or counting from 1."""
    with suppress(csv.Error, ValueError):
        header, *rows = filter(None, rows_of(lines, separator))
        names = [row[0] for row in rows]
        is_short = len(header) > 1 and all(len(row) == len(header) + 1 and row[-1] for row in rows)
        is_like_r = lines[1][:1] == '"' if rows else False
        is_counted = names == [str(n) for n in range(1, len(rows) + 1)] and not _NAMES_A_COUNTER.search(
            header[0]
        )
        return is_short and len(set(names)) == len(names) > 1 and (is_like_r or is_counted)
    return False


def _closed(rows: Iterator[list[str]]) -> Iterator[list[str]]:
    """All but the last row, which must be `_LAST_LINE`."""
    done, last = 0, None
    with suppress(csv.Error):
        for row in rows:
            if last is not None:
                yield last
            done, last = done + 1, row
        done -= 1
    if last != [_LAST_LINE]:
        raise DataError(
            message(
                "In row {row}, a quotation mark is never closed, or a cell is too long.", row=str(done + 1)
            ),
            message("Mend that row in a text editor, and open the file again."),
        )


def _cells_of(texts: Sequence[str], separator: str) -> Cells:
    """Measurements become numbers at once; keeping each as a text would take ten times the memory."""
    if len(set(texts[:500])) <= _MOST_DISTINCT_KEPT_AS_TEXT:
        return Cells.of(texts)
    whole = "\n" + "\n".join(texts) + "\n"
    if separator != "," and ("," in whole or ("." in whole and not _SURELY_DECIMAL.search(whole))):
        return Cells.of(texts)  # 1.234 may be a thousand and more, which only the whole column can tell
    if not whole.replace("e-", "").replace("e+", "").translate(_WITHOUT_FIGURES) and not _CODE.search(whole):
        with suppress(ValueError):
            return Cells.of_numbers(np.array([text or "nan" for text in texts], np.float64))
    return Cells.of([float(text) if _PLAIN_NUMBER.fullmatch(text) else text for text in texts])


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
                cell=address(int(cells.where(is_rows).argmax()), place),
            )
            yield Note(text)
