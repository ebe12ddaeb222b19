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
_DEFAULT_STYLE = "0"  # an index into the workbook's cell formats
_ROWS_PER_PROGRESS_UPDATE = 1000


def copy_with_columns(
    source: ZipFile,
    stream: BinaryIO,
    sheet_name: str,
    data_area: CellArea,
    rows: Sequence[int],
    new_columns: Sequence[SheetColumn],
    progress: Progress,
) -> list[Message]:
    """Copy the workbook with `new_columns` appended to `data_area`, and return notes on what was cut.

    `data_area` runs from the header to the last record. `rows` are the records' rows, counted from 1.
    """
    parts = SheetParts.from_package(source, sheet_name)
    part_xml = {
        name: source.read(name).decode("utf-8-sig") for name in (parts.workbook, parts.sheet, *parts.tables)
    }
    sheet = _SheetXml(part_xml[parts.sheet])
    table_areas = {name: parse_range(read_excel_table(part_xml[name]).ref) for name in parts.tables}
    own_tables = [name for name in parts.tables if ranges_overlap(table_areas[name], data_area)]
    if own_tables:
        data_area = _excel_table_area([part_xml[name] for name in own_tables], data_area)
    taken = sheet.filled_columns(data_area, sub_progress(progress, 0, 0.5))
    for name in set(parts.tables) - set(own_tables):
        taken.update(_columns_beside(table_areas[name], data_area))
    first_column = _first_new_column(data_area, taken, len(new_columns), is_excel_table=bool(own_tables))
    last_column = first_column + len(new_columns) - 1

    edited = sheet.with_columns(
        data_area.top + 1, rows, first_column, new_columns, sub_progress(progress, 0.5, 1)
    )
    part_xml[parts.sheet] = widen_filters(edited, data_area, last_column)
    part_xml[parts.workbook] = widen_defined_names(
        part_xml[parts.workbook], parts.sheet_index, data_area, last_column
    )
    for name in own_tables:
        titles = [new_column.title for new_column in new_columns]
        part_xml[name] = widen_filters(append_table_columns(part_xml[name], titles), data_area, last_column)
    with ZipFile(stream, "w", ZIP_DEFLATED) as copy:
        for name in source.namelist():
            copy.writestr(name, part_xml[name].encode() if name in part_xml else source.read(name))
    return _notes_on_long_texts(rows, first_column, new_columns)


def _excel_table_area(table_parts: list[str], data_area: CellArea) -> CellArea:
    """Return the area of the one Excel table that holds the data, from the data's header down."""
    table = read_excel_table(table_parts[0])
    area = parse_range(table.ref)
    first_record = area.top + (table.headerRowCount != 0)
    holds_the_data = (
        first_record == data_area.top + 1 and area.left <= data_area.left and area.right >= data_area.right
    )
    if len(table_parts) > 1 or not holds_the_data:
        raise CannotAppendColumnsError(
            message("The rows do not line up with the Excel table that they are in.")
        )
    if table.tableType not in (None, "worksheet"):
        raise CannotAppendColumnsError(
            message("The Excel table is filled by a query, and a refresh would part answers from their rows.")
        )
    return CellArea(data_area.top, area.left, max(area.bottom, data_area.bottom), area.right)


def _first_new_column(data_area: CellArea, taken: set[int], count: int, is_excel_table: bool) -> int:
    """Return the index of the first new column, such that sorting keeps the new cells with their rows.

    Excel sorts an Excel table by its range, and other cells as far as the first empty column.
    """
    first_column = data_area.right + 1
    if not is_excel_table:
        while first_column in taken:
            first_column += 1
        count += 1  # or the cells beyond would be sorted too
    if first_column + count > MAX_COLUMNS or taken.intersection(range(first_column, first_column + count)):
        raise CannotAppendColumnsError(
            message("Other cells stand beside the table, so sorting would part the answers from their rows.")
        )
    return first_column


def _columns_beside(area: CellArea, data_area: CellArea) -> range:
    """Return the columns that `area` takes up on the rows of `data_area`."""
    whole_rows = replace(data_area, left=0, right=MAX_COLUMNS - 1)
    return range(area.left, area.right + 1) if ranges_overlap(area, whole_rows) else range(0)


def _notes_on_long_texts(
    rows: Sequence[int], first_column: int, new_columns: Sequence[SheetColumn]
) -> list[Message]:
    truncated = [
        cell_address(row - 1, column)
        for column, new_column in enumerate(new_columns, first_column)
        for row, value in zip(rows, new_column.values(slice(0, len(rows))), strict=True)
        if isinstance(value, str) and is_too_long(value)
    ]
    return [truncated_cells_note(truncated)] if truncated else []


class _SheetXml:
    """A sheet's XML, with its rows found by searching rather than parsing."""

    def __init__(self, xml: str) -> None:
        self._xml = xml
        match = re.search(r"<(\w+:)?sheetData", xml)
        self._prefix = (match and match[1]) or ""
        self._cell_pattern = self._element_pattern("c")
        self._rows: dict[int, re.Match[str]] = {}  # by their number, from 1
        number = 0
        for row in self._element_pattern("row").finditer(xml):
            reference = _REFERENCE.search(row[1])
            number = int(reference[1]) if reference else number + 1
            self._rows[number] = row

    def filled_columns(self, data_area: CellArea, progress: Progress) -> set[int]:
        """Return the columns that hold a value, or part of a merged cell, on any row of `data_area`."""
        columns: set[int] = set()
        for index, (number, row) in enumerate(self._rows.items()):
            if index % _ROWS_PER_PROGRESS_UPDATE == 0:
                progress(index / len(self._rows))
            if data_area.top < number <= data_area.bottom + 1:
                columns.update(column for column, cell in self._find_cells(row) if cell[2])
        for reference in _MERGED.findall(self._xml):
            columns.update(_columns_beside(parse_range(reference), data_area))
        return columns

    def with_columns(
        self,
        header_row: int,
        rows: Sequence[int],
        first_column: int,
        new_columns: Sequence[SheetColumn],
        progress: Progress,
    ) -> str:
        """Return the XML with the new columns from `first_column` on. Rows count from 1, columns from 0."""
        if not self._rows.keys() >= {header_row, *rows}:
            raise CannotAppendColumnsError(message("The sheet’s rows could not all be found again."))
        added = self._new_cells_xml(header_row, rows, first_column, new_columns)
        pieces = []
        copied_up_to = 0
        for index, number in enumerate(sorted(added)):
            if index % _ROWS_PER_PROGRESS_UPDATE == 0:
                progress(index / len(added))
            row = self._rows[number]
            cells = self._find_cells(row)
            before = "".join(cell[0] for column, cell in cells if column < first_column)
            after = "".join(cell[0] for column, cell in cells if column >= first_column + len(new_columns))
            pieces += [self._xml[copied_up_to : row.start()], f"<{self._prefix}row{_SPANS.sub('', row[1])}>"]
            pieces += [before, added[number], after, f"</{self._prefix}row>"]
            copied_up_to = row.end()
        return self._with_widths("".join([*pieces, self._xml[copied_up_to:]]), first_column, new_columns)

    def _element_pattern(self, tag: str) -> re.Pattern[str]:
        """Return a pattern whose groups are an element's attributes and its content."""
        name = self._prefix + tag
        return re.compile(rf"<{name}((?:\s[^>]*?)?)(?:/>|>(.*?)</{name}>)", re.DOTALL)

    def _find_cells(self, row: re.Match[str]) -> list[tuple[int, re.Match[str]]]:
        """Return the column index and the match of each cell of a row."""
        cells = []
        column = -1
        for cell in self._cell_pattern.finditer(row[2] or ""):
            reference = _REFERENCE.search(cell[1])
            column = column_index_from_letters(reference[1].rstrip("0123456789")) if reference else column + 1
            cells.append((column, cell))
        return cells

    def _new_cells_xml(
        self, header_row: int, rows: Sequence[int], first_column: int, new_columns: Sequence[SheetColumn]
    ) -> dict[int, str]:
        """Return the XML of the new cells in each row.

        Headings are styled like the one beside them. Other cells are plain, since a neighbour may be a date.
        """
        header_cells = self._find_cells(self._rows[header_row])
        neighbours = [cell for column, cell in header_cells if cell[2] and column < first_column]
        style = _STYLE.search(neighbours[-1][1]) if neighbours else None
        heading_style = style[1] if style else _DEFAULT_STYLE
        headings = ""
        columns = []
        for column, new_column in enumerate(new_columns, first_column):
            letters = column_letters(column)
            headings += cells_xml(letters, [header_row], [new_column.title], heading_style, self._prefix)[0]
            values = new_column.values(slice(0, len(rows)))
            columns.append(cells_xml(letters, rows, values, _DEFAULT_STYLE, self._prefix))
        records = {row: "".join(cells) for row, *cells in zip(rows, *columns, strict=True)}
        return {header_row: headings, **records}

    def _with_widths(self, xml: str, first_column: int, new_columns: Sequence[SheetColumn]) -> str:
        """Return the XML in which the new columns have widths of their own, and are not hidden."""
        prefix = self._prefix
        end = first_column + len(new_columns)
        start = xml.index(f"<{prefix}sheetData")
        head = xml[:start]
        new_widths = {
            number: column_width(new_column)
            for number, new_column in enumerate(new_columns, first_column + 1)
        }
        tags = {
            number: f'<{prefix}col min="{number}" max="{number}" width="{width}" customWidth="1"/>'
            for number, width in new_widths.items()
        }
        # An existing <col> keeps the parts of its range on either side of the new columns.
        for old_tag in re.findall(rf"<{prefix}col\s[^>]*?(?=/?>)", head):
            low, high = (int(re.findall(rf"""\s{name}=["'](\d+)""", old_tag)[0]) for name in ("min", "max"))
            rest = re.sub(r"""\sm(?:in|ax)=["']\d+["']""", "", old_tag)
            for left, right in ((low, min(high, first_column)), (max(low, end + 1), high)):
                if left <= right:
                    tags[left] = f'{rest} min="{left}" max="{right}"/>'
        head = re.sub(rf"<{prefix}cols>.*</{prefix}cols>|<{prefix}cols/>", "", head, flags=re.DOTALL)
        head = re.sub(
            rf"""(<{prefix}dimension ref=["'][A-Z]+\d+:)([A-Z]+)""",
            lambda match: match[1] + column_letters(max(column_index_from_letters(match[2]), end - 1)),
            head,
        )
        widths = "".join(tags[left] for left in sorted(tags))
        return f"{head}<{prefix}cols>{widths}</{prefix}cols>{xml[start:]}"
