"""Opening any file that holds a table."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path

from engine.errors import DataError
from engine.files import file_stamp, reading
from engine.messages import Listing, message
from engine.progress import Progress, part, unwatched
from engine.table.addresses import Area
from engine.table.limits import MOST_BYTES
from engine.table.reading.choosing import likeliest_sheet
from engine.table.reading.finding import layout_of
from engine.table.reading.lifting import table_in
from engine.table.reading.sheet import Sheet
from engine.table.reading.text import read_pasted, read_text
from engine.table.reading.workbook import OLD_SIGNATURE, ZIP_SIGNATURE, Workbook
from engine.table.source import Cleanup, ReadOptions, Source
from engine.table.table import Table

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


def read_table(
    path: str | PathLike[str],
    sheet: str | None = None,
    *,
    cells: str | None = None,
    header_row: int | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    skip_cleanups: Iterable[str] = (),
    progress: Progress = unwatched,
) -> Table:
    """Read a workbook or a text file. `cells` is a range; `header_row` counts from 1, and 0 means none."""
    separator = _SEPARATOR_NAMES.get(separator or "", separator)
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise DataError(
            message("“{text}” cannot separate cells.", text=separator),
            message("Give one character, or the word tab or space."),
        )
    if header_row is not None and header_row < 0:
        raise DataError(
            message("There is no row {row}.", row=str(header_row)),
            message("Give the header’s row, counted from 1, or 0 if there is no header."),
        )
    area = None if cells is None else Area.parse(cells)
    skipped = frozenset(map(_cleanup_named, skip_cleanups))
    options = ReadOptions(sheet, area, header_row, separator, encoding, skipped)
    return read_source(Source(str(Path(path).absolute()), options=options), progress)


def read_source(source: Source, progress: Progress = unwatched) -> Table:
    if source.path:
        source = replace(source, stamp=file_stamp(Path(source.path)))
    sheet = sheet_of(source, part(progress, 0, 0.9))
    return table_in(sheet, layout_of(sheet, pinned(source, sheet)), source, part(progress, 0.9, 1))


def pinned(source: Source, sheet: Sheet) -> ReadOptions:
    """The options with the sheet named, so that a note's remedy reads the same one again."""
    return replace(source.options, sheet=sheet.name)


def sheet_of(source: Source, progress: Progress) -> Sheet:
    if not source.path:
        return read_pasted(source.pasted, source.options, progress)
    path = Path(source.path)
    with reading(path) as stream:
        if path.stat().st_size > MOST_BYTES:
            raise DataError(
                message("“{file}” is larger than {n} MB.", file=path.name, n=MOST_BYTES // 10**6),
                message("Keep a sample of the rows, or only the columns that you need."),
            )
        if stream.read(4) not in (ZIP_SIGNATURE, OLD_SIGNATURE):
            return read_text(path, source.options, progress)
        book = Workbook(path, progress)
    wanted = source.options.sheet
    return likeliest_sheet(book, progress) if wanted is None else book.sheet(wanted, progress)


def sheets_in(path: Path, progress: Progress) -> list[str]:
    """Those that can be seen. A text file has none, and one that is too large is refused when it is read."""
    with reading(path) as stream:
        is_workbook = stream.read(4) in (ZIP_SIGNATURE, OLD_SIGNATURE) and path.stat().st_size <= MOST_BYTES
        return Workbook(path, progress).visible_names if is_workbook else []


def _cleanup_named(name: str) -> Cleanup:
    if name not in list(Cleanup):
        raise DataError(
            message("There is no clean-up “{name}”.", name=name),
            message("Give one of {options}.", options=Listing(list(Cleanup))),
        )
    return Cleanup(name)
