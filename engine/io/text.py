"""Decoding a text file or a pasted text, and passing it to the ARFF, the HTML or the delimited reader."""

import io
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from engine.data.notes import Note
from engine.data.source import ReadOptions
from engine.errors import DataError
from engine.io import arff_reader
from engine.io.delimited import read_delimited
from engine.io.html_reader import read_html
from engine.io.sheet import RawSheet
from engine.messages import message
from engine.progress import Progress

# Only those that spreadsheets write. With all allowed, a few accents in a short file pass for Thai or Hebrew.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5hkscs", "cp932", "cp949", "cp1250", "cp1251", "cp1252", "mac-roman"),
)
_MARKUP = re.compile(
    r"[\s\ufeff]*<(?:!--|(?:!doctype|\?xml|html|head|meta|title|link|style|script|body|div|h[1-6]|table)\b)",
    re.IGNORECASE,
)
_JSON_OR_PDF = re.compile(r'\s*[\[{]\s*[{"][^\n]*":|%PDF-')


def _detect_encoding(data: bytes) -> str | None:
    import chardet  # here, so that the window opens sooner

    detected = chardet.detect(
        data, prefer_superset=True, include_encodings=_ENCODINGS, max_bytes=len(data) + 1
    )
    return detected["encoding"]


def read_text(path: Path, options: ReadOptions, progress: Progress) -> RawSheet:
    """Read a text file, and detect its encoding unless the options name one."""
    data = path.read_bytes()
    encoding = options.encoding or _detect_encoding(data)
    if encoding is None:
        raise _not_a_table_error(path)
    raw = io.BytesIO(data)
    try:
        stream = io.TextIOWrapper(raw, encoding, newline="")
        sheet = _parse_stream(
            stream, len(data), path, options, lambda _rows: progress(raw.tell() / len(data))
        )
    except (UnicodeError, LookupError) as error:
        raise DataError(
            message("“{file}” cannot be read as {encoding} text.", file=path.name, encoding=encoding),
            message("Name its encoding, or save it from Excel as “CSV UTF-8”."),
        ) from error
    if not (options.encoding or data.isascii() or encoding.lower().startswith("utf")):
        encoding_note = message(
            "The text was read as {encoding}. If it looks garbled, choose another encoding.",
            encoding=encoding,
        )
        sheet = replace(sheet, notes=(*sheet.notes, Note(encoding_note)))
    return replace(sheet, encoding=encoding)


def read_pasted(text: str, options: ReadOptions, progress: Progress) -> RawSheet:
    stream = io.StringIO(text, newline="")
    separator = options.separator or ("\t" if "\t" in text else None)
    return read_delimited(
        stream,
        len(text),
        replace(options, separator=separator),
        may_use_spaces=True,
        after_rows=lambda _rows: progress(stream.tell() / len(text)),
    )


def _parse_stream(
    stream: TextIO, size: int, path: Path, options: ReadOptions, after_rows: Callable[[int], None]
) -> RawSheet:
    beginning = stream.read(100_000)
    stream.seek(0)
    if arff_reader.ARFF_START_PATTERN.match(beginning):
        return arff_reader.read_arff(stream, after_rows)
    if _MARKUP.match(beginning):
        if sheet := read_html(stream.read(), after_rows):
            return sheet
        raise _not_a_table_error(path)
    if _JSON_OR_PDF.match(beginning):
        raise _not_a_table_error(path)
    may_use_spaces = path.suffix.lower() not in (".csv", ".tsv")
    return read_delimited(stream, size, options, may_use_spaces, after_rows)


def _not_a_table_error(path: Path) -> DataError:
    return DataError(
        message(
            "“{file}” is neither a workbook nor a table in plain text, whatever its name.", file=path.name
        ),
        message("If Excel opens it, save it from there as .xlsx or .csv, and open that."),
    )
