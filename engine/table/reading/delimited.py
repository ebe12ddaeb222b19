"""Text with separators: CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import chardet

from engine.errors import DataError
from engine.messages import message
from engine.progress import Progress
from engine.table.reading.sheet import Sheet, gathered

_SEPARATORS = ("\t", ";", ",", "|")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,2})?").fullmatch
_MOST_DISTINCT_KEPT_AS_TEXT = 500


def read_delimited(path: Path, encoding: str | None, progress: Progress) -> Sheet:
    text = _decoded(path, encoding)
    separator = max(_SEPARATORS, key=lambda separator: _regularity(text[:100_000], separator))
    stream = io.StringIO(text, newline="")
    try:
        columns = gathered(
            csv.reader(stream, delimiter=separator), lambda _: progress(stream.tell() / len(text)), _compacted
        )
    except csv.Error as error:
        raise DataError(
            message("“{file}” has a quotation mark that is never closed.", file=path.name),
            message("Open it in Excel, mend that cell and save it again."),
        ) from error
    return Sheet(None, columns, decimal_comma=separator == ";")


def _decoded(path: Path, encoding: str | None) -> str:
    data = path.read_bytes()
    encoding = encoding or chardet.detect(data, prefer_superset=True)["encoding"]
    if encoding is None:
        raise DataError(
            message("“{file}” is neither a workbook nor text.", file=path.name),
            message("Save the table from Excel as .xlsx or .csv, and open that."),
        )
    try:
        return data.decode(encoding)
    except (UnicodeError, LookupError) as error:
        raise DataError(
            message("“{file}” cannot be read as {encoding} text.", file=path.name, encoding=encoding),
            message("Name its encoding, or save it from Excel as “CSV UTF-8”."),
        ) from error


def _regularity(sample: str, separator: str) -> int:
    """How many of the first lines this separator cuts into the same number of cells."""
    rows = islice(csv.reader(io.StringIO(sample, newline=""), delimiter=separator), 200)
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def _compacted(values: Sequence[object]) -> Sequence[object]:
    """Measurements become numbers at once; keeping each as a text would take ten times the memory."""
    if len(set(values)) <= _MOST_DISTINCT_KEPT_AS_TEXT:
        return values
    return [float(text) if _PLAIN_NUMBER(text) else text for text in map(str, values)]
