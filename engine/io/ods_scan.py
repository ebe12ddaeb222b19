"""What the fast reader hides in an .ods, and how far each sheet reaches."""

from collections.abc import Callable
from xml.parsers import expat
from zipfile import ZipFile

from engine.data.addresses import CellArea
from engine.io.sheet import SheetMetadata
from engine.progress import Progress

_CHUNK = 1 << 20
_MOST_ERRORS_REPEATED = 1000


def scan_ods(
    package: ZipFile, check_reach: Callable[[int, int], None], progress: Progress
) -> dict[str, SheetMetadata]:
    """`check_reach` hears the furthest filled row and column so far, and may raise."""
    scanner, parser = _OdsScanner(check_reach), expat.ParserCreate()
    parser.StartElementHandler, parser.CharacterDataHandler = scanner.start_element, scanner.character_data
    parser.buffer_text = True
    with package.open("content.xml") as part:
        while chunk := part.read(_CHUNK):
            parser.Parse(chunk)
            progress(part.tell() / package.getinfo("content.xml").file_size)
    return scanner.sheets


class _OdsScanner:
    def __init__(self, check_reach: Callable[[int, int], None]) -> None:
        self.sheets: dict[str, SheetMetadata] = {}
        self._check_reach = check_reach
        self._marks = SheetMetadata()
        self._rows = self._columns = range(0)  # a row or a cell may stand for many alike
        self._right = 0
        self._is_error = False

    def start_element(self, tag: str, given: dict[str, str]) -> None:
        if tag == "table:table":
            self._marks = self.sheets[given["table:name"]] = SheetMetadata()
            self._rows, self._columns, self._right = range(0), range(0), 0
        elif tag == "table:table-row":
            self._rows, self._columns = _next(self._rows, given, "rows"), range(0)
            self._marks.hidden_rows += [self._rows] * _is_hidden(given)
        elif tag == "table:table-column":
            self._columns = _next(self._columns, given, "columns")
            self._marks.hidden_columns += [self._columns] * _is_hidden(given)
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self._columns = _next(self._columns, given, "columns")
            self._is_error = given.get("calcext:value-type") == "error"
            if "office:value-type" in given:
                self._note_cell(given)

    def character_data(self, text: str) -> None:
        if self._is_error and text.strip():
            error = text if text.startswith("#") else "#VALUE!"  # LibreOffice also has Err:502 and the like
            rows = self._rows[:_MOST_ERRORS_REPEATED]
            self._marks.errors.update({(row, column): error for row in rows for column in self._columns})

    def _note_cell(self, given: dict[str, str]) -> None:
        self._right = max(self._right, self._columns[-1])
        self._check_reach(self._rows[-1], self._right)
        down, across = (int(given.get(f"table:number-{way}-spanned", 1)) - 1 for way in ("rows", "columns"))
        if down or across:
            top, left = self._rows[0], self._columns[0]
            self._marks.merged_ranges.append(CellArea(top, left, top + down, left + across))


def _next(before: range, given: dict[str, str], way: str) -> range:
    return range(before.stop, before.stop + max(1, int(given.get(f"table:number-{way}-repeated", 1))))


def _is_hidden(given: dict[str, str]) -> bool:
    return given.get("table:visibility", "visible") != "visible"
