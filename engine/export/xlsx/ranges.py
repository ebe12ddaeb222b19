"""Widening the ranges that hold a sheet's rows together: Excel tables, filters and print areas.

openpyxl reads these parts. They are then edited as text, since it would drop what it does not know of.
"""

import re
from html import escape
from xml.etree.ElementTree import fromstring

from openpyxl.utils import get_column_letter, range_boundaries
from openpyxl.worksheet.table import Table as ExcelTable

from engine.data.addresses import CellArea
from engine.export.xlsx.limits import MAX_COLUMNS, MAX_ROWS, escape_for_excel

_TAG = r"<(?:\w+:)?"
_RANGE = r"\$?[A-Z]{1,3}\$?\d*:\$?[A-Z]{1,3}\$?\d*"
_SORTED_RANGE = re.compile(rf"""({_TAG}(?:table|autoFilter|sortState)\s(?:[^>]*\s)?ref=["'])({_RANGE})""")
_BUILT_IN_NAME = re.compile(
    rf"""({_TAG}definedName\s[^>]*_xlnm\.(?:Print_Area|_FilterDatabase)["'][^>]*>)([^<]*)"""
)
_QUOTED_NAME_OR_RANGE = re.compile(rf"'(?:[^']|'')*'|(?<=!)({_RANGE})")
_TABLE_COLUMNS = re.compile(r"<(\w+:)?tableColumns\b[^>]*>(.*?)</(?:\w+:)?tableColumns>", re.DOTALL)


def parse_range(reference: str) -> CellArea:
    """Return the area of a reference such as A1:C9, or of whole columns or rows such as A:C."""
    left, top, right, bottom = range_boundaries(reference)
    return CellArea((top or 1) - 1, (left or 1) - 1, (bottom or MAX_ROWS) - 1, (right or MAX_COLUMNS) - 1)


def ranges_overlap(one: CellArea, other: CellArea) -> bool:
    shares_rows = one.top <= other.bottom and other.top <= one.bottom
    return shares_rows and one.left <= other.right and other.left <= one.right


def read_excel_table(xml: str) -> ExcelTable:
    table: ExcelTable = ExcelTable.from_tree(fromstring(xml))  # type: ignore[arg-type, assignment]
    return table


def widen_filters(xml: str, data: CellArea, last_column: int) -> str:
    """Return a sheet or table part whose ranges over `data` reach `last_column`."""
    return _SORTED_RANGE.sub(lambda match: match[1] + _widen_reference(match[2], data, last_column), xml)


def append_table_columns(xml: str, titles: list[str]) -> str:
    """Return a table part that declares these columns after its own."""
    columns = read_excel_table(xml).tableColumns
    first_id = max(column.id for column in columns) + 1

    def append_columns(match: re.Match[str]) -> str:
        prefix = match[1] or ""
        added = "".join(
            f'<{prefix}tableColumn id="{column_id}" name="{_escape_column_name(title)}"/>'
            for column_id, title in enumerate(titles, first_id)
        )
        count = len(columns) + len(titles)
        return f'<{prefix}tableColumns count="{count}">{match[2]}{added}</{prefix}tableColumns>'

    return _TABLE_COLUMNS.sub(append_columns, xml)


def widen_defined_names(workbook_xml: str, sheet_index: int, data: CellArea, last_column: int) -> str:
    """Return a workbook part in which the sheet's print area and filter range reach `last_column`."""

    def widen_range(match: re.Match[str]) -> str:
        return _widen_reference(match[1], data, last_column) if match[1] else match[0]

    def widen_name(match: re.Match[str]) -> str:
        if not re.search(rf"""localSheetId=["']{sheet_index}["']""", match[1]):
            return match[0]
        return match[1] + _QUOTED_NAME_OR_RANGE.sub(widen_range, match[2])

    return _BUILT_IN_NAME.sub(widen_name, workbook_xml)


def _widen_reference(reference: str, data: CellArea, last_column: int) -> str:
    """Return the reference extended to `last_column` if it overlaps `data`, and else as it is."""
    area = parse_range(reference)
    if not ranges_overlap(area, data) or area.right >= last_column:
        return reference
    start, _colon, end = reference.partition(":")
    return f"{start}:{re.sub('[A-Z]+', get_column_letter(last_column + 1), end)}"


def _escape_column_name(title: str) -> str:
    """Escape a title for an attribute, in which XML would turn a tab or a line break into a space."""
    return escape(escape_for_excel(title)).replace("\n", "_x000a_").replace("\t", "_x0009_")
