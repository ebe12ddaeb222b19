"""Adding columns to one sheet of a workbook, by editing that sheet's XML.

Everything else is copied byte for byte. A library that loads and saves the workbook would lose its pictures,
its text boxes and the stored result of every formula.
"""

import re
from collections.abc import Sequence
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

from engine.errors import DataError
from engine.export.book import MOST_COLUMNS
from engine.export.cell_xml import cells_xml
from engine.export.listing import Field, width_of
from engine.messages import message
from engine.progress import Progress
from engine.table.addresses import column_letters, column_number
from engine.table.reading.xlsx_scan import part_of_sheet

_PLACE, _STYLE = (re.compile(rf"""\s{name}=["'](\w+)["']""") for name in "rs")
_SPANS = re.compile(r"""\sspans=["'][^"']*["']""")
_ROWS_BETWEEN_REPORTS = 1000


def copy_with_columns(
    source: ZipFile,
    stream: BinaryIO,
    sheet: str,
    header_row: int,
    rows: Sequence[int],
    fields: Sequence[Field],
    progress: Progress,
) -> None:
    """Rows are numbered as Excel numbers them. The new columns follow the last that is used on them."""
    wanted = part_of_sheet(source, sheet)
    edited = _Sheet(source.read(wanted).decode("utf-8-sig"), header_row, rows).with_columns(fields, progress)
    with ZipFile(stream, "w", ZIP_DEFLATED) as copy:
        for name in source.namelist():
            copy.writestr(name, edited.encode() if name == wanted else source.read(name))


class _Sheet:
    def __init__(self, xml: str, header_row: int, rows: Sequence[int]) -> None:
        self._xml, self._header_row, self._rows = xml, header_row, rows
        found = re.search(r"<(\w+:)?sheetData", xml)
        self._prefix = prefix = (found and found[1]) or ""
        self._row, self._cell = (
            re.compile(rf"<{prefix}{tag}((?:\s[^>]*?)?)(?:/>|>(.*?)</{prefix}{tag}>)", re.DOTALL)
            for tag in ("row", "c")
        )

    def with_columns(self, fields: Sequence[Field], progress: Progress) -> str:
        ours, number = {}, 0
        wanted = {self._header_row, *self._rows}
        for row in self._row.finditer(self._xml):
            number = int(place[1]) if (place := _PLACE.search(row[1])) else number + 1
            if number in wanted:
                ours[number] = row
        if len(ours) < len(wanted):
            raise DataError(
                message("The sheet’s rows could not all be found again."),
                message("Save the predictions as a new workbook."),
            )
        first = self._first_free(ours, progress)
        if first + len(fields) > MOST_COLUMNS:
            raise DataError(
                message("The sheet has no room for more columns."),
                message("Save the predictions as a new workbook."),
            )
        added, pieces, done = self._new_cells(ours, first, fields), [], 0
        for count, (number, row) in enumerate(ours.items()):
            if count % _ROWS_BETWEEN_REPORTS == 0:
                progress(0.5 + count / len(ours) / 2)
            cells = self._cells(row)
            before = "".join(cell[0] for column, cell in cells if column < first)
            after = "".join(cell[0] for column, cell in cells if column >= first + len(fields))
            pieces += [self._xml[done : row.start()], f"<{self._prefix}row{_SPANS.sub('', row[1])}>"]
            pieces += [before, added[number], after, f"</{self._prefix}row>"]
            done = row.end()
        return self._widened("".join([*pieces, self._xml[done:]]), first, fields)

    def _cells(self, row: re.Match[str]) -> list[tuple[int, re.Match[str]]]:
        cells, column = [], -1
        for cell in self._cell.finditer(row[2] or ""):
            column = (
                column_number(place[1].rstrip("0123456789"))
                if (place := _PLACE.search(cell[1]))
                else column + 1
            )
            cells.append((column, cell))
        return cells

    def _first_free(self, rows: dict[int, re.Match[str]], progress: Progress) -> int:
        last = -1
        for count, row in enumerate(rows.values()):
            if count % _ROWS_BETWEEN_REPORTS == 0:
                progress(count / len(rows) / 2)
            last = max([last, *(column for column, cell in self._cells(row) if cell[2])])
        for top, right, bottom in re.findall(r"""mergeCell ref=["'][A-Z]+(\d+):([A-Z]+)(\d+)""", self._xml):
            if int(top) <= max(rows) and int(bottom) >= min(rows):
                last = max(last, column_number(right))
        return last + 1

    def _new_cells(
        self, rows: dict[int, re.Match[str]], first: int, fields: Sequence[Field]
    ) -> dict[int, str]:
        """Headings look like the one beside them. Other cells are plain: a neighbour may be a date."""
        styles = [_STYLE.search(cell[1]) for _column, cell in self._cells(rows[self._header_row]) if cell[2]]
        style = styles[-1][1] if styles and styles[-1] else "0"
        headings, columns = "", []
        for letters, field in zip(map(column_letters, range(first, MOST_COLUMNS)), fields, strict=False):
            headings += cells_xml(letters, [self._header_row], [field.title], style, self._prefix)[0]
            columns.append(
                cells_xml(letters, self._rows, field.values(slice(0, len(self._rows))), "0", self._prefix)
            )
        return {
            self._header_row: headings,
            **{row: "".join(cells) for row, *cells in zip(self._rows, *columns, strict=True)},
        }

    def _widened(self, xml: str, first: int, fields: Sequence[Field]) -> str:
        """The new columns get widths of their own, and are not hidden."""
        p, end = self._prefix, first + len(fields)
        head, tail = xml[: (start := xml.index(f"<{p}sheetData"))], xml[start:]
        tags = {
            place: f'<{p}col min="{place}" max="{place}" width="{width_of(field)}" customWidth="1"/>'
            for place, field in enumerate(fields, first + 1)
        }
        for old in re.findall(rf"<{p}col\s[^>]*?(?=/?>)", head):
            low, high = (int(re.findall(rf"""\s{name}=["'](\d+)""", old)[0]) for name in ("min", "max"))
            rest = re.sub(r"""\sm(?:in|ax)=["']\d+["']""", "", old)
            for left, right in ((low, min(high, first)), (max(low, end + 1), high)):
                tags |= {left: f'{rest} min="{left}" max="{right}"/>'} if left <= right else {}
        head = re.sub(rf"<{p}cols>.*</{p}cols>|<{p}cols/>", "", head, flags=re.DOTALL)
        head = re.sub(
            rf"""(<{p}dimension ref=["'][A-Z]+\d+:)([A-Z]+)""",
            lambda found: found[1] + column_letters(max(column_number(found[2]), end - 1)),
            head,
        )
        return f"{head}<{p}cols>{''.join(tags[left] for left in sorted(tags))}</{p}cols>{tail}"
