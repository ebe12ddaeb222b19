"""Adding columns to a table in the user's workbook, by editing the XML of the parts that describe it.

Everything else is copied byte for byte. A library that loads and saves the workbook would lose its pictures,
its text boxes and the stored result of every formula.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

from engine.data.addresses import CellArea, cell_address, column_index_from_letters, column_letters
from engine.export.xlsx.cell_xml import cells_xml
from engine.export.xlsx.limits import MAX_COLUMNS, CannotAppendColumnsError, is_too_long
from engine.export.xlsx.ranges import (
    append_table_columns,
    parse_range,
    ranges_overlap,
    read_excel_table,
    widen_defined_names,
    widen_filters,
)
from engine.export.xlsx.table_sheet import SheetColumn, column_width
from engine.export.xlsx.workbook import truncated_cells_note
from engine.io.xlsx_scan import SheetParts
from engine.messages import Message, message
from engine.progress import Progress, sub_progress

_REFERENCE = re.compile(r"""\sr=["'](\w+)["']""")
_STYLE = re.compile(r"""\ss=["'](\w+)["']""")
_SPANS = re.compile(r"""\sspans=["'][^"']*["']""")
_MERGED = re.compile(r"""mergeCell ref=["']([A-Z0-9:]+)""")
_ROWS_BETWEEN_REPORTS = 1000


def copy_with_columns(
    source: ZipFile,
    stream: BinaryIO,
    sheet_name: str,
    data: CellArea,
    rows: Sequence[int],
    fields: Sequence[SheetColumn],
    progress: Progress,
) -> list[Message]:
    """Copy the workbook with `fields` as further columns of `data`, and return notes on what was cut.

    `data` runs from the header to the last record. `rows` are the records' rows, counted from 1.
    """
    parts = SheetParts.from_package(source, sheet_name)
    texts = {
        name: source.read(name).decode("utf-8-sig") for name in (parts.workbook, parts.sheet, *parts.tables)
    }
    sheet = _SheetXml(texts[parts.sheet])
    own_tables = [
        name for name in parts.tables if ranges_overlap(parse_range(read_excel_table(texts[name]).ref), data)
    ]
    if own_tables:
        data = _area_of_table([texts[name] for name in own_tables], data)
    taken = sheet.filled_columns(data, sub_progress(progress, 0, 0.5))
    for name in set(parts.tables) - set(own_tables):
        taken.update(_columns_beside(parse_range(read_excel_table(texts[name]).ref), data))
    first = _first_new_column(data, taken, len(fields), is_excel_table=bool(own_tables))
    last = first + len(fields) - 1

    edited = sheet.with_columns(data.top + 1, rows, first, fields, sub_progress(progress, 0.5, 1))
    texts[parts.sheet] = widen_filters(edited, data, last)
    texts[parts.workbook] = widen_defined_names(texts[parts.workbook], parts.sheet_index, data, last)
    for name in own_tables:
        titles = [field.title for field in fields]
        texts[name] = widen_filters(append_table_columns(texts[name], titles), data, last)
    with ZipFile(stream, "w", ZIP_DEFLATED) as copy:
        for name in source.namelist():
            copy.writestr(name, texts[name].encode() if name in texts else source.read(name))
    return _notes_on_long_texts(rows, first, fields)


def _area_of_table(table_parts: list[str], data: CellArea) -> CellArea:
    """Return the area of the one Excel table that holds the data, from the data's header down."""
    table = read_excel_table(table_parts[0])
    area = parse_range(table.ref)
    first_record = area.top + (table.headerRowCount != 0)
    holds_the_data = first_record == data.top + 1 and area.left <= data.left and area.right >= data.right
    if len(table_parts) > 1 or not holds_the_data:
        raise CannotAppendColumnsError(
            message("The rows do not line up with the Excel table that they are in.")
        )
    if table.tableType not in (None, "worksheet"):
        raise CannotAppendColumnsError(
            message("The Excel table is filled by a query, and a refresh would part answers from their rows.")
        )
    return CellArea(data.top, area.left, max(area.bottom, data.bottom), area.right)


def _first_new_column(data: CellArea, taken: set[int], count: int, is_excel_table: bool) -> int:
    """Excel sorts an Excel table by its range, and other cells as far as the first empty column."""
    first = data.right + 1
    if not is_excel_table:
        while first in taken:
            first += 1
        count += 1  # or the cells beyond would be sorted too
    if first + count > MAX_COLUMNS or taken.intersection(range(first, first + count)):
        raise CannotAppendColumnsError(
            message("Other cells stand beside the table, so sorting would part the answers from their rows.")
        )
    return first


def _columns_beside(area: CellArea, data: CellArea) -> range:
    """Return the columns that `area` takes up on the rows of `data`."""
    whole_rows = replace(data, left=0, right=MAX_COLUMNS - 1)
    return range(area.left, area.right + 1) if ranges_overlap(area, whole_rows) else range(0)


def _notes_on_long_texts(rows: Sequence[int], first: int, fields: Sequence[SheetColumn]) -> list[Message]:
    cut = [
        cell_address(row - 1, column)
        for column, field in enumerate(fields, first)
        for row, value in zip(rows, field.values(slice(0, len(rows))), strict=True)
        if isinstance(value, str) and is_too_long(value)
    ]
    return [truncated_cells_note(cut)] if cut else []


class _SheetXml:
    """A sheet's XML, with its rows found by searching rather than parsing."""

    def __init__(self, xml: str) -> None:
        self._xml = xml
        found = re.search(r"<(\w+:)?sheetData", xml)
        self._prefix = (found and found[1]) or ""
        self._cell = self._element("c")
        self._rows: dict[int, re.Match[str]] = {}  # by their number, from 1
        number = 0
        for row in self._element("row").finditer(xml):
            reference = _REFERENCE.search(row[1])
            number = int(reference[1]) if reference else number + 1
            self._rows[number] = row

    def filled_columns(self, data: CellArea, progress: Progress) -> set[int]:
        """Return the columns that hold a value, or part of a merged cell, on any row of `data`."""
        columns: set[int] = set()
        for index, (number, row) in enumerate(self._rows.items()):
            if index % _ROWS_BETWEEN_REPORTS == 0:
                progress(index / len(self._rows))
            if data.top < number <= data.bottom + 1:
                columns.update(column for column, cell in self._cells(row) if cell[2])
        for reference in _MERGED.findall(self._xml):
            columns.update(_columns_beside(parse_range(reference), data))
        return columns

    def with_columns(
        self,
        header_row: int,
        rows: Sequence[int],
        first: int,
        fields: Sequence[SheetColumn],
        progress: Progress,
    ) -> str:
        """Return the XML with the fields in the columns from `first` on. Rows count from 1."""
        if not self._rows.keys() >= {header_row, *rows}:
            raise CannotAppendColumnsError(message("The sheet’s rows could not all be found again."))
        added = self._new_cells(header_row, rows, first, fields)
        pieces = []
        copied = 0
        for index, number in enumerate(sorted(added)):
            if index % _ROWS_BETWEEN_REPORTS == 0:
                progress(index / len(added))
            row = self._rows[number]
            cells = self._cells(row)
            before = "".join(cell[0] for column, cell in cells if column < first)
            after = "".join(cell[0] for column, cell in cells if column >= first + len(fields))
            pieces += [self._xml[copied : row.start()], f"<{self._prefix}row{_SPANS.sub('', row[1])}>"]
            pieces += [before, added[number], after, f"</{self._prefix}row>"]
            copied = row.end()
        return self._with_widths("".join([*pieces, self._xml[copied:]]), first, fields)

    def _element(self, tag: str) -> re.Pattern[str]:
        """Return a pattern whose groups are an element's attributes and its content."""
        name = self._prefix + tag
        return re.compile(rf"<{name}((?:\s[^>]*?)?)(?:/>|>(.*?)</{name}>)", re.DOTALL)

    def _cells(self, row: re.Match[str]) -> list[tuple[int, re.Match[str]]]:
        cells = []
        column = -1
        for cell in self._cell.finditer(row[2] or ""):
            reference = _REFERENCE.search(cell[1])
            column = column_index_from_letters(reference[1].rstrip("0123456789")) if reference else column + 1
            cells.append((column, cell))
        return cells

    def _new_cells(
        self, header_row: int, rows: Sequence[int], first: int, fields: Sequence[SheetColumn]
    ) -> dict[int, str]:
        """Headings look like the one beside them. Other cells are plain: a neighbour may be a date."""
        neighbours = [
            cell for column, cell in self._cells(self._rows[header_row]) if cell[2] and column < first
        ]
        style = _STYLE.search(neighbours[-1][1]) if neighbours else None
        headings = ""
        columns = []
        for column, field in enumerate(fields, first):
            letters = column_letters(column)
            headings += cells_xml(
                letters, [header_row], [field.title], style[1] if style else "0", self._prefix
            )[0]
            columns.append(cells_xml(letters, rows, field.values(slice(0, len(rows))), "0", self._prefix))
        records = {row: "".join(cells) for row, *cells in zip(rows, *columns, strict=True)}
        return {header_row: headings, **records}

    def _with_widths(self, xml: str, first: int, fields: Sequence[SheetColumn]) -> str:
        """The new columns get widths of their own, and are not hidden."""
        prefix = self._prefix
        end = first + len(fields)
        start = xml.index(f"<{prefix}sheetData")
        head = xml[:start]
        new_widths = {number: column_width(field) for number, field in enumerate(fields, first + 1)}
        tags = {
            number: f'<{prefix}col min="{number}" max="{number}" width="{width}" customWidth="1"/>'
            for number, width in new_widths.items()
        }
        for old in re.findall(rf"<{prefix}col\s[^>]*?(?=/?>)", head):
            low, high = (int(re.findall(rf"""\s{name}=["'](\d+)""", old)[0]) for name in ("min", "max"))
            rest = re.sub(r"""\sm(?:in|ax)=["']\d+["']""", "", old)
            for left, right in ((low, min(high, first)), (max(low, end + 1), high)):
                if left <= right:
                    tags[left] = f'{rest} min="{left}" max="{right}"/>'
        head = re.sub(rf"<{prefix}cols>.*</{prefix}cols>|<{prefix}cols/>", "", head, flags=re.DOTALL)
        head = re.sub(
            rf"""(<{prefix}dimension ref=["'][A-Z]+\d+:)([A-Z]+)""",
            lambda found: found[1] + column_letters(max(column_index_from_letters(found[2]), end - 1)),
            head,
        )
        widths = "".join(tags[left] for left in sorted(tags))
        return f"{head}<{prefix}cols>{widths}</{prefix}cols>{xml[start:]}"
