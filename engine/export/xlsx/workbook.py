"""A workbook being written: its looks, and cells whose text always stays text."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, count
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from engine.data.addresses import cell_address, list_first_items, sheet_reference
from engine.export.authorship import AUTHOR
from engine.export.xlsx.limits import MAX_CELL_LENGTH, escape_for_excel, fit_formula, fit_to_cell, is_too_long
from engine.files import OutputFile
from engine.formatting import MAX_DECIMALS
from engine.messages import Message, _, counted, message
from engine.progress import Progress, ignore_progress

LONG_FORMULAS_NOTE = message("Some formulas would be too long for Excel, and are given as fixed values.")

_LONGEST_SHEET_NAME = 31
_A4 = 9
_INK, _MUTED, _ACCENT, _LINE = "#1F2933", "#5F6B76", "#1F6F5C", "#D3D9DE"
_LOOKS: dict[str, dict[str, object]] = {
    "title": {"bold": True, "font_size": 16, "font_color": _ACCENT},
    "section": {"bold": True, "font_size": 12, "font_color": _ACCENT, "bottom": 2, "bottom_color": _ACCENT},
    "heading": {"bold": True, "bg_color": "#EDF1F3", "text_wrap": True},
    "boxed": {"border": 1, "border_color": _LINE},
    "muted": {"font_color": _MUTED},
    "bold": {"bold": True},
    "best": {"bold": True, "bg_color": "#E2F2EA"},
    "entry": {"bg_color": "#FFF9E5", "border": 1, "border_color": _MUTED},
    "faint": {"font_color": "#B4BCC4"},
    "count": {"num_format": "#,##0"},
    "brief": {"num_format": "#,##0.0##"},
    "answer": {"num_format": "0.0####"},  # Excel then reads 5/14 as a fraction, not as a date
    "seconds": {"num_format": "0.000"},
    "wrap": {"text_wrap": True},
    "left": {"align": "left"},
    "inset": {"align": "left", "indent": 1},
    "right": {"align": "right"},
    "centre": {"align": "center"},
    "text": {"num_format": "@"},  # so that a 10 typed over a category stays the text 10
    "percent": {"num_format": "0.0%"},
    "date": {"num_format": "yyyy-mm-dd"},
    "moment": {"num_format": "yyyy-mm-dd hh:mm:ss"},
}


@dataclass(frozen=True)
class LiveFormula:
    """A formula with its value, which previews show without calculating."""

    formula: str
    value: float | str


ExcelValue = str | float | LiveFormula | None


class WorkbookWriter:
    def __init__(self, workbook: Any, decimals: int) -> None:
        self.decimals = decimals
        self._workbook = workbook
        places = {"decimals": decimals, **{f"decimals{n}": n for n in range(2 * MAX_DECIMALS + 1)}}
        self._looks = _LOOKS | {
            name: {"num_format": f"0.{'0' * n}".rstrip(".")} for name, n in places.items()
        }
        usual = str(self._looks["decimals"]["num_format"])
        self._looks["power"] = {"num_format": f"{usual}E+00"}
        self._looks["or-ruled-out"] = {"num_format": f'[<-999999999999999]"−∞";[<0]-{usual};{usual}'}
        self._formats: dict[str, Any] = {}
        self._cut_cells: list[str] = []
        self._has_dropped_a_formula = False

    def add_sheet(self, name: str) -> Any:
        """The name is made legal and unique."""
        stem = re.sub(r"[][:*?/\\]", " ", name).strip("' ")[:_LONGEST_SHEET_NAME]
        taken = {sheet.name.lower() for sheet in self._workbook.worksheets()}
        numbered = (f"{stem[: _LONGEST_SHEET_NAME - 4]} {n}" for n in count(2))
        name = next(each for each in chain([stem], numbered) if each.lower() not in taken)
        sheet = self._workbook.add_worksheet(name)
        sheet.set_paper(_A4)
        sheet.fit_to_pages(1, 0)
        sheet.set_margins(0.6, 0.6, 0.7, 0.8)
        sheet.set_footer("&L&A&R" + _("Page {page} of {pages}", page="&P", pages="&N"))
        sheet.hide_gridlines(2)
        return sheet

    def format(self, look: str) -> Any:
        """`look` is names from `_LOOKS`, with spaces between."""
        if look not in self._formats:
            parts = [item for name in look.split() for item in self._looks[name].items()]
            self._formats[look] = self._workbook.add_format(
                {"valign": "vcenter", "font_color": _INK, **dict(parts)}
            )
        return self._formats[look]

    def add_chart(self, kind: str, subtype: str) -> Any:
        return self._workbook.add_chart({"type": kind, "subtype": subtype})

    def warning_format(self) -> Any:
        """For conditional formats, which take colours alone."""
        return self._workbook.add_format({"font_color": "#A32A1F", "bg_color": "#FCE9E6"})

    def grading_format(self, is_right: bool) -> Any:
        """For conditional formats."""
        if is_right:
            return self._workbook.add_format({"font_color": _ACCENT, "bg_color": "#C9EBD9", "bold": True})
        return self._workbook.add_format(
            {"font_color": "#A32A1F", "bg_color": "#FCE9E6", "font_strikeout": True}
        )

    def write_cell(self, sheet: Any, row: int, column: int, value: ExcelValue, look: str) -> None:
        """Write one cell. Whatever is given, the cell is one that Excel accepts."""
        style = self.format(look)
        if value is None or value == "":
            sheet.write_blank(row, column, None, style)
        elif isinstance(value, str):
            self._put_text(sheet, row, column, value, style)
        elif not isinstance(value, LiveFormula):
            sheet.write_number(row, column, value, style)
        elif formula := fit_formula(value.formula):
            stored = value.value
            if isinstance(stored, str):  # XlsxWriter escapes the text of other cells, but not this
                stored = escape_for_excel(self._fitted(sheet, row, column, stored))
            sheet.write_formula(row, column, "=" + escape_for_excel(formula), style, stored)
        else:
            self._has_dropped_a_formula = True
            self.write_cell(sheet, row, column, value.value, look)

    def notes(self) -> list[Message]:
        """Return what had to be changed so far, to keep within Excel's limits."""
        notes = []
        if self._cut_cells:
            notes.append(truncated_cells_note(self._cut_cells))
        if self._has_dropped_a_formula:
            notes.append(LONG_FORMULAS_NOTE)
        return notes

    def _put_text(self, sheet: Any, row: int, column: int, text: str, style: Any) -> None:
        text = self._fitted(sheet, row, column, text)
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for its own XML
            sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], style)
        else:
            sheet.write_string(row, column, text, style)

    def _fitted(self, sheet: Any, row: int, column: int, text: str) -> str:
        if is_too_long(text):
            self._cut_cells.append(sheet_reference(sheet.name, cell_address(row, column)))
        return fit_to_cell(text)


def truncated_cells_note(addresses: list[str]) -> Message:
    return counted(
        "Excel holds {most} characters in a cell, so the text in {cells} is cut short.",
        "Excel holds {most} characters in a cell, so {n} texts are cut short: {cells}.",
        len(addresses),
        most=MAX_CELL_LENGTH,
        cells=list_first_items(addresses, str),
    )


class _ZipTarget:
    """The stream that XlsxWriter zips into.

    XlsxWriter leaves its temporary files open if writing raises. So a failure or a cancellation is kept in
    `error`, and the rest of the zip is discarded.
    """

    def __init__(self, stream: BinaryIO, progress: Progress) -> None:
        self._stream = stream
        self._progress = progress
        self._position = 0
        self.error: BaseException | None = None

    def write(self, content: bytes) -> int:
        if self.error is None:
            try:
                self._progress(0.95)
                self._stream.seek(self._position)
                self._stream.write(content)
            except Exception as error:
                self.error = error
        self._position += len(content)
        return len(content)

    def seek(self, position: int) -> int:
        self._position = position
        return position

    def tell(self) -> int:
        return self._position

    def flush(self) -> None:
        """The file is flushed once, when it is complete."""


@contextmanager
def create_workbook(
    output: OutputFile, decimals: int, progress: Progress = ignore_progress
) -> Iterator[WorkbookWriter]:
    """Each sheet must be written from top to bottom: finished rows go to disk, to bound the memory."""
    import xlsxwriter  # here, so that the window opens sooner

    with output.open() as stream, TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        target = _ZipTarget(stream, progress)
        workbook = xlsxwriter.Workbook(target, {"constant_memory": True, "tmpdir": scratch})
        workbook.set_properties({"author": AUTHOR})
        book = WorkbookWriter(workbook, decimals)
        try:
            yield book
        except BaseException as error:
            target.error = error
        try:
            workbook.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            target.error = target.error or error.args[0]
        if target.error:
            raise target.error
    output.notes.extend(book.notes())
