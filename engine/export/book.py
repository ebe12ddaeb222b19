"""A workbook being written: its looks, and cells whose text always stays text."""

import re
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from engine.digits import MOST_DECIMALS
from engine.files import replacing
from engine.messages import _
from engine.progress import Progress, unwatched

MOST_ROWS = 1_048_576
MOST_COLUMNS = 16_384
LONGEST_TEXT = 32_767
LONGEST_FORMULA = 8_192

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
class Live:
    """A formula with its value, which previews show without calculating."""

    formula: str
    value: float | str


Value = str | float | Live | None


class Book:
    def __init__(self, workbook: Any, decimals: int) -> None:
        self.decimals = decimals
        self._workbook = workbook
        places = {"decimals": decimals, **{f"decimals{n}": n for n in range(2 * MOST_DECIMALS + 1)}}
        self._looks = _LOOKS | {
            name: {"num_format": f"0.{'0' * n}".rstrip(".")} for name, n in places.items()
        }
        usual = str(self._looks["decimals"]["num_format"])
        self._looks["power"] = {"num_format": f"{usual}E+00"}
        self._looks["or-ruled-out"] = {"num_format": f'[<-999999999999999]"−∞";[<0]-{usual};{usual}'}
        self._formats: dict[str, Any] = {}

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
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576", "formula_differs": "A1:XFD1048576"})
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

    def marking_format(self, is_right: bool) -> Any:
        """For conditional formats."""
        if is_right:
            return self._workbook.add_format({"font_color": _ACCENT, "bg_color": "#C9EBD9", "bold": True})
        return self._workbook.add_format(
            {"font_color": "#A32A1F", "bg_color": "#FCE9E6", "font_strikeout": True}
        )

    def put(self, sheet: Any, row: int, column: int, value: Value, look: str) -> None:
        style = self.format(look)
        if isinstance(value, Live):
            sheet.write_formula(row, column, "=" + value.formula, style, value.value)
        elif value is None or value == "":
            sheet.write_blank(row, column, None, style)
        elif not isinstance(value, str):
            sheet.write_number(row, column, value, style)
        elif value.startswith("<r>") and value.endswith("</r>"):  # XlsxWriter would take this for its own XML
            sheet.write_rich_string(row, column, value[:1], value[1:2], value[2:LONGEST_TEXT], style)
        else:
            sheet.write_string(
                row, column, value if len(value) <= LONGEST_TEXT else value[: LONGEST_TEXT - 1] + "…", style
            )


class _Watched:
    """A stream that reports as it is written to, so that the zipping can be cancelled too."""

    def __init__(self, stream: BinaryIO, report: Callable[[], None]) -> None:
        self._stream, self._report, self._has_failed = stream, report, False

    def write(self, content: bytes) -> int:
        if not self._has_failed:  # after that the zip is only being tidied away
            self._has_failed = True
            self._report()
            self._has_failed = False
        return self._stream.write(content)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def writing_book(path: Path, decimals: int, progress: Progress = unwatched) -> Iterator[Book]:
    """Each sheet must be written from top to bottom: finished rows go to disk, to bound the memory."""
    import xlsxwriter  # here, so that the window opens sooner

    with replacing(path) as stream, TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        workbook = xlsxwriter.Workbook(
            _Watched(stream, lambda: progress(0.95)), {"constant_memory": True, "tmpdir": scratch}
        )
        try:
            yield Book(workbook, decimals)
            workbook.close()
        except BaseException as error:
            # Lets an unfinished zip close while its stream is open.
            traceback.clear_frames(error.__traceback__)
            if isinstance(error, xlsxwriter.exceptions.FileCreateError):
                raise error.args[0] from error
            raise
        finally:
            for sheet in workbook.worksheets():
                sheet.row_data_fh.close()
