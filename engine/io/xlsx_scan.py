"""What the fast reader hides in an .xlsx, found by searching the XML rather than parsing it."""

import io
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from posixpath import dirname, join, normpath
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

import numpy as np

from engine.arrays import BoolArray, IntArray
from engine.data.addresses import CellArea, column_index_from_letters
from engine.data.limits import MAX_TABLE_CELLS, is_within_limits, require_within_limits, table_too_large_error
from engine.errors import DataError
from engine.io.sheet import SheetMetadata
from engine.progress import Progress

_CHUNK = 1 << 22
_TAG = rb"<(?:\w+:)?"
_PLACE = rb'(?=[^>]*\br="([A-Z]+)(\d+)")'
_CELL = _TAG + rb"c\b" + _PLACE
_DIMENSION = re.compile(_TAG + rb'dimension ref="([A-Z0-9:]+)"')
_HIDDEN = re.compile(_TAG + rb'(row|col)\b([^>]*\bhidden="(?:1|true)"[^>]*)>')
_ATTRIBUTE = re.compile(rb'(\w+)="(\d+)"')
_ERROR = re.compile(_CELL + rb'[^>]*\bt="e"[^>]*(?<!/)>(?:(?!c>).)*?v>(#[^<]*)', re.DOTALL)
_UNCALCULATED = re.compile(
    _CELL + rb'(?![^>]*"str")[^>]*>\s*' + _TAG + rb"f\b[^>]*(?:/>|>[^<]*</[\w:]+>)\s*"
    rb"(?:<[\w:]+ ?/>|<[\w:]+></[\w:]+>)?\s*</(?:\w+:)?c>"
)
_FILLED = re.compile(_CELL + rb"[^>]*(?<!/)>(?!</).*?</(?:\w+:)?c>", re.DOTALL)
_ROW_NUMBER = re.compile(rb'row [^>]*?\br="(\d+)"')
_LATE_COLUMN = re.compile(rb' r="([A-Z]{2,3})\d')
_ROOMY_AREA = 2_000_000  # cells; the fast reader sets memory aside for every one, filled or not
_FAR_ROWS, _FAR_COLUMNS, _MOST_STRAYS = 1000, 50, 1000


class XlsxSheetScanner:
    def __init__(self, package: ZipFile, name: str) -> None:
        self._package = package
        self._links = _links(package, _links(package, "")["officeDocument"])
        self._part = SheetParts.from_package(package, name).sheet
        self.xml_bytes = package.getinfo(self._part).file_size

    @property
    def is_large_and_dense(self) -> bool:
        """Whether it is large, and declares an area that its size accounts for."""
        declared = _DIMENSION.search(next(self._chunks(), b"")) if self.xml_bytes > 2 * _CHUNK else None
        with suppress(DataError):
            if declared and (area := CellArea.parse(declared[1].decode())):
                return (
                    is_within_limits(area.bottom, area.right + 1)
                    and area.size < self.xml_bytes / 10 < 20 * area.size
                )
        return False

    def scan(self, progress: Progress, seeks_strays: bool) -> SheetMetadata:
        marks, done, filled, rows, columns = SheetMetadata(), 0, 0, 0, 26
        for chunk in self._chunks():
            progress((done := done + len(chunk)) / self.xml_bytes)
            self._note_marks(chunk, marks)
            if not seeks_strays:
                continue
            filled += chunk.count(b"c>")
            if filled > 1.1 * MAX_TABLE_CELLS:
                raise table_too_large_error()
            rows = max([rows, *map(int, _ROW_NUMBER.findall(chunk))])
            columns = max(
                [
                    columns,
                    *(column_index_from_letters(c.decode()) + 1 for c in set(_LATE_COLUMN.findall(chunk))),
                ]
            )
        if rows * columns > max(_ROOMY_AREA, 30 * filled) or not is_within_limits(
            rows, columns * (columns > 26)
        ):
            marks.stray_cells = self._strays()
        return marks

    def copy_package_without(self, strays: list[tuple[int, int]]) -> io.BytesIO:
        gone, copy = set(strays), io.BytesIO()
        with ZipFile(copy, "w") as package:
            for name in self._package.namelist():
                with package.open(name, "w") as part, self._package.open(name) as original:
                    if name == self._part:
                        for chunk in self._chunks():
                            kept = _FILLED.sub(lambda cell: b"" if _place(cell) in gone else cell[0], chunk)
                            part.write(_DIMENSION.sub(rb'<dimension ref="A1"', kept))
                    elif "/worksheets/" not in name:
                        shutil.copyfileobj(original, part)
        copy.seek(0)
        return copy

    def _chunks(self) -> Iterator[bytes]:
        """Each ends after a whole row."""
        with self._package.open(self._part) as part:
            rest = b""
            while more := part.read(_CHUNK):
                whole, mark, rest = (rest + more).rpartition(b"row>")
                if len(rest) > 8 * _CHUNK:
                    whole, rest = rest, b""
                yield whole + mark
            yield rest

    def _note_marks(self, chunk: bytes, marks: SheetMetadata) -> None:
        if b"hidden=" in chunk:
            for tag, written in _HIDDEN.findall(chunk):
                given = {key: int(value) for key, value in _ATTRIBUTE.findall(written)}
                if tag == b"col":
                    marks.hidden_columns.append(range(given[b"min"] - 1, given[b"max"]))
                elif b"r" in given:
                    marks.hidden_rows.append(range(given[b"r"] - 1, given[b"r"]))
        if b't="e"' in chunk:
            marks.errors.update({_place(cell): cell[3].decode() for cell in _ERROR.finditer(chunk)})
        if b"f>" in chunk:
            marks.uncalculated_cells += map(_place, _UNCALCULATED.finditer(chunk))
        for style, digits in self._padded_styles.items():
            if (attribute := b' s="%d"' % style) in chunk:
                cells = re.finditer(_CELL + rb"[^>]*" + attribute, chunk)
                marks.zero_padded_digits.update(dict.fromkeys(map(_place, cells), digits))

    @cached_property
    def _padded_styles(self) -> dict[int, int]:
        """The styles that show 501 as 00501, with their digits."""
        if "styles" not in self._links:
            return {}
        styles = _parsed(self._package, self._links["styles"])
        codes = {
            entry.get("numFmtId"): entry.get("formatCode", "") for entry in styles.iterfind(".//{*}numFmt")
        }
        used = [codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/{*}xf")]
        return {style: len(code) for style, code in enumerate(used) if re.fullmatch("00+", code)}

    def _strays(self) -> list[tuple[int, int]]:
        parts = [np.array([_place(cell) for cell in _FILLED.finditer(c)], np.int32) for c in self._chunks()]
        places = np.concatenate([part.reshape(-1, 2) for part in parts])
        if not len(places):
            return []
        is_stray = _beyond_a_gap(places[:, 0], _FAR_ROWS) | _beyond_a_gap(places[:, 1], _FAR_COLUMNS)
        near = places[~is_stray]
        require_within_limits(int(near[:, 0].max(initial=0)), int(np.ptp(near[:, 1])) + 1 if len(near) else 0)
        return [(row, column) for row, column in places[is_stray].tolist()]


@dataclass(frozen=True)
class SheetParts:
    """The names, in a workbook's zip, of the parts that describe one of its sheets."""

    workbook: str
    sheet: str
    tables: tuple[str, ...]  # Excel tables
    sheet_index: int

    @classmethod
    def from_package(cls, package: ZipFile, name: str) -> "SheetParts":
        workbook = _links(package, "")["officeDocument"]
        entries = _parsed(package, workbook).findall(".//{*}sheet")
        index = [entry.get("name") for entry in entries].index(name)
        link_id = next(value for key, value in entries[index].items() if key.endswith("}id"))
        sheet = _links(package, workbook)[link_id]
        tables = tuple(target for _id, kind, target in _relationships(package, sheet) if kind == "table")
        return cls(workbook, sheet, tables, index)


def _beyond_a_gap(places: IntArray, gap: int) -> BoolArray:
    last = np.sort(places)[-min(_MOST_STRAYS, len(places) // 2) - 1 :]
    jumps = np.flatnonzero(np.diff(last) > gap)
    return places > last[jumps[0] if len(jumps) else -1]


def _place(cell: re.Match[bytes]) -> tuple[int, int]:
    return int(cell[2]) - 1, column_index_from_letters(cell[1].decode())


def _parsed(package: ZipFile, part: str) -> Element:
    return fromstring(package.read(part))


def _links(package: ZipFile, part: str) -> dict[str, str]:
    """Return the parts that `part` refers to, both by their id and by their type."""
    links = {}
    for id, kind, target in _relationships(package, part):
        links[id] = links[kind] = target
    return links


def _relationships(package: ZipFile, part: str) -> Iterator[tuple[str, str, str]]:
    """Yield the id, the last word of the type and the name of each part that `part` refers to."""
    folder = dirname(part)
    names = {name.lower().replace("\\", "/"): name for name in package.namelist()}
    listing = names.get(join(folder, "_rels", f"{part[len(folder) :].strip('/')}.rels").lower())
    for link in () if listing is None else _parsed(package, listing):
        if target := names.get(normpath(join(folder, link.get("Target", ""))).lstrip("/").lower()):
            yield link.get("Id", ""), link.get("Type", "").rpartition("/")[2], target
