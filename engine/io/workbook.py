"""Reading workbooks (.xlsx, .xlsb, .xls and .ods) with calamine, a fast reader written in Rust."""

import io
import struct
import time
import zlib
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from engine.data.addresses import CellArea, cell_address
from engine.data.cells import Cells
from engine.data.limits import MAX_TABLE_CELLS, is_within_limits
from engine.errors import DataError
from engine.io.binary_scan import scan_xls, scan_xlsb
from engine.io.ods_scan import scan_ods
from engine.io.sheet import RawSheet, SheetMetadata, columns_from_rows
from engine.io.xlsx_scan import XlsxSheetScanner
from engine.messages import message, quote_names
from engine.progress import Progress, sub_progress

ZIP_SIGNATURE = b"PK\x03\x04"
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_MAX_UNPACKED_BYTES = 3_000_000_000
_MAX_COMPRESSION_RATIO = 150  # real sheets pack 5 to 40 times
_HARMLESS_PART_BYTES = 50_000_000  # a smaller part may have any ratio
_BYTES_PER_SECOND = 35e6  # only to move the progress bar, since calamine reports nothing
_DAMAGED_FILE_ERRORS = (
    *(CalamineError, BadZipFile, zlib.error, ParseError, ExpatError, struct.error),
    *(OSError, EOFError, LookupError, ValueError, RuntimeError, OverflowError, StopIteration),
)


class WorkbookReader:
    """An open workbook, whose sheets are read on demand. A damaged or locked file raises DataError."""

    def __init__(self, path: Path, progress: Progress) -> None:
        self._file_name = path.name
        data = path.read_bytes()
        self._xlsx: ZipFile | None = None
        self._xlsb: ZipFile | None = None
        self._is_ods = False  # calamine cannot give the merged cells of an .ods, so the scan does
        self._metadata: dict[str, SheetMetadata] = {}  # of an .ods or .xls, whose sheets are scanned at once
        xls_sheets: list[SheetMetadata] = []
        with self._explain_errors():
            if data.startswith(ZIP_SIGNATURE):
                self._inspect_package(ZipFile(io.BytesIO(data)), progress)
            else:
                data, xls_sheets = scan_xls(data, progress)
            try:
                self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))  # whatever its name says
            except CalamineError:
                CalamineWorkbook.from_path(path).close()  # only this way does it tell of a password
                raise
            self._metadata.update(zip(self._book.sheet_names, xls_sheets, strict=False))
            sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.sheet_names = [sheet.name for sheet in sheets]
        self.visible_sheet_names = [
            sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible
        ]

    def read_sheet(self, name: str, progress: Progress) -> RawSheet:
        if name not in self.sheet_names:
            raise DataError(
                message("“{file}” has no sheet “{name}”.", file=self._file_name, name=name),
                message("Its sheets are {names}.", names=quote_names(self.sheet_names, max_items=30)),
            )
        with self._explain_errors():
            loaded, metadata = self._load_sheet(name, sub_progress(progress, 0, 0.75))
            columns: dict[int, Cells] = {}
            if loaded.start and loaded.end:
                bottom, right = loaded.end
                _top, left = loaded.start
                self._check_extent(bottom, right, left)
                row_progress = sub_progress(progress, 0.75, 1)
                columns = columns_from_rows(
                    loaded.iter_rows(), lambda rows: row_progress(rows / (bottom + 1)), first_column=left
                )
                _restore_texts(columns, metadata, bottom + 1)
            if not self._is_ods:
                metadata.merged_ranges = [CellArea(*start, *end) for start, end in loaded.merged_cell_ranges]
        return RawSheet(dict(sorted(columns.items())), name, tuple(self.sheet_names), metadata)

    def _inspect_package(self, package: ZipFile, progress: Progress) -> None:
        """Refuse a zip bomb, then scan an .ods at once or keep another kind to scan each sheet later."""
        parts = package.infolist()
        is_too_large = sum(part.file_size for part in parts) > _MAX_UNPACKED_BYTES
        is_too_compressed = any(
            part.file_size > max(_HARMLESS_PART_BYTES, _MAX_COMPRESSION_RATIO * part.compress_size)
            for part in parts
        )
        if is_too_large or is_too_compressed:
            raise DataError(
                message(
                    "“{file}” unpacks to far more than a real workbook of its size.", file=self._file_name
                ),
                message("If you trust it, copy the table into a new workbook, and open that."),
            )
        names = package.namelist()
        if "content.xml" in names:
            self._is_ods = True
            if b"encryption-data" not in package.read("META-INF/manifest.xml"):
                self._metadata = scan_ods(package, self._check_extent, progress)
        elif any(name.endswith("workbook.bin") for name in names):
            self._xlsb = package
        else:
            self._xlsx = package

    def _load_sheet(self, name: str, progress: Progress) -> tuple[CalamineSheet, SheetMetadata]:
        if self._xlsb is not None:
            copy, metadata = scan_xlsb(self._xlsb, name, progress)
            book = self._book if copy is None else CalamineWorkbook.from_filelike(copy)
            return book.get_sheet_by_name(name, load_merged_cells=True), metadata
        if self._xlsx is None:
            loaded = self._book.get_sheet_by_name(name, load_merged_cells=not self._is_ods)
            return loaded, self._metadata.get(name, SheetMetadata())
        scanner = XlsxSheetScanner(self._xlsx, name)
        book = self._book
        started = time.monotonic()

        def tick(_fraction: float = 0) -> None:
            progress(min(1, (time.monotonic() - started) * _BYTES_PER_SECOND / max(scanner.xml_bytes, 1)))

        # The scan comes first, to keep calamine from far-off cells, unless there plainly are none.
        loading = _load_in_background(book, name) if scanner.is_large_and_dense else None
        metadata = scanner.scan(tick, seeks_strays=loading is None)
        if metadata.stray_cells:
            book = CalamineWorkbook.from_filelike(scanner.copy_package_without(metadata.stray_cells))
        loading = loading or _load_in_background(book, name)
        while not wait([loading], 0.05).done:
            tick()
        return loading.result(), metadata

    def _check_extent(self, bottom: int, right: int, left: int = 0) -> None:
        if not is_within_limits(bottom + 1, right - left + 1):
            raise DataError(
                message(
                    "“{file}” reaches as far as {cell}, which is more than {n} cells.",
                    file=self._file_name,
                    cell=cell_address(bottom, right),
                    n=MAX_TABLE_CELLS,
                ),
                message("Delete any stray cell out there, or copy part of the table into a new workbook."),
            )

    @contextmanager
    def _explain_errors(self) -> Iterator[None]:
        """Turn the errors of a locked or damaged file into DataError."""
        try:
            yield
        except PasswordError as error:
            raise DataError(
                message("“{file}” is protected by a password.", file=self._file_name),
                message("Save a copy without the password, and open that."),
            ) from error
        except BaseException as error:
            # A panic in calamine's Rust arrives as a class that cannot be imported.
            is_damage = isinstance(error, _DAMAGED_FILE_ERRORS) or type(error).__name__ == "PanicException"
            if isinstance(error, DataError) or not is_damage:
                raise
            raise DataError(
                message("“{file}” is damaged, or is not a workbook.", file=self._file_name),
                message("Open it in Excel, save it again as .xlsx, and open that."),
            ) from error


def _load_in_background(book: CalamineWorkbook, name: str) -> Future[CalamineSheet]:
    pool = ThreadPoolExecutor(1)
    loading = pool.submit(book.get_sheet_by_name, name, load_merged_cells=True)
    pool.shutdown(wait=False)  # so that cancelling need not wait for it
    return loading


def _restore_texts(columns: dict[int, Cells], metadata: SheetMetadata, height: int) -> None:
    """Put back the errors and the leading zeros that the user sees in Excel."""
    texts: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for (row, column), digits in metadata.zero_padded_digits.items():
        with suppress(LookupError):
            number = float(columns[column].numbers[row])
            if number.is_integer() and number >= 0:
                texts[column][row] = f"{int(number):0{digits}}"
    strays = set(metadata.stray_cells)
    for (row, column), error in metadata.errors.items():
        if row < height and (row, column) not in strays:
            texts[column][row] = error
    for column, by_row in texts.items():
        cells = columns.get(column) or Cells.blank(height)
        columns[column] = cells.put(np.array(list(by_row)), Cells.from_values(list(by_row.values())))
