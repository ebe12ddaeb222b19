"""Opening any file that holds a table."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path

from engine.data.addresses import CellArea
from engine.data.limits import MAX_FILE_BYTES
from engine.data.source import Cleanup, ReadOptions, TableSource
from engine.data.table import Table
from engine.errors import DataError
from engine.files import file_stamp, open_for_reading
from engine.io.cell_per_line import fold_into_rows
from engine.io.sheet import RawSheet
from engine.io.sheet_selection import select_data_sheet
from engine.io.table_detection import detect_layout
from engine.io.table_extraction import extract_table
from engine.io.text import read_pasted, read_text
from engine.io.workbook import OLE_SIGNATURE, ZIP_SIGNATURE, WorkbookReader
from engine.messages import ItemList, message
from engine.progress import Progress, ignore_progress, sub_progress

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


def read_table(
    path: str | PathLike[str],
    sheet: str | None = None,
    *,
    cells: str | None = None,
    header_row: int | str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    skip_cleanups: Iterable[str] = (),
    skip_hidden: bool = False,
    decimal_comma: bool | None = None,
    day_first: bool | None = None,
    training: Table | None = None,
    progress: Progress = ignore_progress,
) -> Table:
    """Read the table in a workbook, a delimited text file, a web page or an ARFF file.

    Whatever is not given is detected. The table's `notes` say what was left out.

    Args:
        path: The file. Its format is recognised from its content.
        sheet: The name of a workbook's sheet.
        cells: The range to read, such as "A5:F15", or "A5:F" to go on to the last row.
        header_row: The row of column names, counted from 1; several, as "1-3"; or 0 if there is none.
        separator: One character, or "tab" or "space", for a text file.
        encoding: The name of a text file's encoding.
        skip_cleanups: Any of "totals", "repeated-headers", "notes", "units", "merged-cells", "row-names",
            "cell-per-line", "side-by-side", "spellings", "missing-markers", "sentinels", "limits" and
            "percent-signs".
        skip_hidden: Whether to leave out a workbook's hidden rows and columns.
        decimal_comma: Whether 1,234 is a little over one, where a column could be read either way.
        day_first: Whether 01/02/2024 is in February, where a column could be read either way.
        training: The table that a model was trained on, if this file holds rows to predict or to test on.
            Its names tell the header, its skipped clean-ups are skipped, and no doubtful row is left out.
        progress: Called with the fraction that is done. It may raise to cancel.

    Raises:
        DataError: If an option is invalid, or the file cannot be read or holds no table.
    """
    separator = _SEPARATOR_NAMES.get(separator or "", separator)
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise DataError(
            message("“{text}” cannot separate cells.", text=separator),
            message("Give one character, or the word tab or space."),
        )
    skipped = frozenset(map(_parse_cleanup, skip_cleanups))
    if training is not None:
        skipped |= training.source.options.skipped_cleanups
    options = ReadOptions(
        sheet,
        area=None if cells is None else CellArea.parse(cells),
        separator=separator,
        encoding=encoding,
        skipped_cleanups=skipped,
        skip_hidden=skip_hidden,
        decimal_comma=decimal_comma,
        day_first=day_first,
        training=training,
    )
    if header_row is not None:
        options = options.with_header_rows(str(header_row))
    return read_source(TableSource(str(Path(path).absolute()), options=options), progress)


def read_source(source: TableSource, progress: Progress = ignore_progress) -> Table:
    """Read the table from a file or a pasted text, with the source's options."""
    if source.path:
        source = replace(source, stamp=file_stamp(Path(source.path)))
    sheet = read_sheet(source, sub_progress(progress, 0, 0.9))
    layout = detect_layout(sheet, pin_sheet_option(source, sheet))
    return extract_table(sheet, layout, source, sub_progress(progress, 0.9, 1))


def pin_sheet_option(source: TableSource, sheet: RawSheet) -> ReadOptions:
    """Return the options with the sheet named, so that a note's remedy reads the same sheet again."""
    return replace(source.options, sheet=sheet.name)


def read_sheet(source: TableSource, progress: Progress) -> RawSheet:
    """Return the raw cells of the source. If no sheet is named, the one with the data is chosen."""
    return fold_into_rows(_read_sheet_as_written(source, progress), source.options)


def _read_sheet_as_written(source: TableSource, progress: Progress) -> RawSheet:
    if not source.path:
        return read_pasted(source.pasted_text, source.options, progress)
    path = Path(source.path)
    with open_for_reading(path) as stream:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise DataError(
                message("“{file}” is larger than {n} MB.", file=path.name, n=MAX_FILE_BYTES // 10**6),
                message("Keep a sample of the rows, or only the columns that you need."),
            )
        if stream.read(4) not in (ZIP_SIGNATURE, OLE_SIGNATURE):
            return read_text(path, source.options, progress)
        book = WorkbookReader(path, progress)
    name = source.options.sheet
    if name is None:
        return select_data_sheet(book, source.options.training, progress)
    return book.read_sheet(name, progress)


def read_sheet_names(path: Path, progress: Progress) -> list[str]:
    """Return the visible sheets' names. A text file has none, nor has a file that is too large to read."""
    with open_for_reading(path) as stream:
        is_workbook = stream.read(4) in (ZIP_SIGNATURE, OLE_SIGNATURE)
        if not is_workbook or path.stat().st_size > MAX_FILE_BYTES:
            return []
        return WorkbookReader(path, progress).visible_sheet_names


def _parse_cleanup(name: str) -> Cleanup:
    if name not in list(Cleanup):
        raise DataError(
            message("There is no clean-up “{name}”.", name=name),
            message("Give one of {options}.", options=ItemList(list(Cleanup), len(Cleanup))),
        )
    return Cleanup(name)
