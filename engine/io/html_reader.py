"""The tables of a web page, which many web systems export under the name of a workbook.

As in Excel, they lie one under another on a single sheet, and a cell that spans others is a merged cell.
"""

import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from engine.data.addresses import CellArea
from engine.data.limits import require_within_limits
from engine.io.sheet import RawSheet, SheetMetadata, columns_from_rows

_MAX_COLSPAN = 1000  # as in the HTML standard
_SPAN_MARK = "\ue000"  # a character for private use, which begins the key of a spanning cell
_HIDDEN_IN_A_CELL = ".//td//*[contains(translate(@style, ' ', ''), 'display:none')]"


def read_html(text: str, after_rows: Callable[[int], None]) -> RawSheet | None:
    """Return the page's tables as one sheet, or None if it has none or cannot be parsed to its end."""
    from lxml import etree, html  # here, so that the window opens sooner

    # An HTML parser loads no DTD and knows only HTML's own entities, so a page cannot make it open anything.
    parser = html.HTMLParser(encoding="utf-8", no_network=True, huge_tree=True, remove_comments=True)
    page = etree.fromstring(text.encode(), parser)
    if page is None or parser.error_log.filter_from_fatals():
        return None
    etree.strip_elements(page, "script", "style", with_tail=False)
    # pandas would make names of the header cells, and alter blank and repeated ones.
    for cell in page.iter("th"):
        cell.tag = "td"
    rows: list[list[str]] = []
    merged: list[CellArea] = []
    for table in _find_data_tables(page):
        spanning_texts = _replace_spanning_texts(table)
        top = len(rows)
        rows += _read_rows(table)
        merged += _restore_spanning_texts(rows, top, spanning_texts)
        rows.append([])
        after_rows(len(rows))
    columns = columns_from_rows(rows[:-1], after_rows)
    return RawSheet(columns, metadata=SheetMetadata(merged)) if columns else None


def _find_data_tables(page: Any) -> Iterator[Any]:
    """Yield a plain copy of each table, except those that only lay out the page around a larger one."""
    from lxml import html

    for table in page.xpath("//table"):
        is_in_the_page = page in table.iterancestors()  # or else a table that was yielded has taken it along
        inner_sizes = (len(inner.findall(".//td")) for inner in table.iterfind(".//table"))
        if not is_in_the_page or 2 * max(inner_sizes, default=0) >= len(table.findall(".//td")):
            continue
        for element in table.xpath(_HIDDEN_IN_A_CELL):
            element.drop_tree()
        for element in table.xpath(".//table | .//table//*"):
            element.tag = "span"
            element.tail = " " + (element.tail or "")
        for header in table.xpath("./thead[td]"):  # its row was left out
            header.tag = "tr"
        plain = html.Element("table")
        plain.extend(table.xpath(".//tr[not(parent::tfoot)]") + table.xpath("./tfoot/tr"))
        if plain.text_content().strip():
            yield plain


def _replace_spanning_texts(table: Any) -> dict[str, str]:
    """Put a key in each spanning cell, and return the texts by key.

    pandas copies a cell to all that it covers, so only a key tells a merged cell from equal neighbours.
    """
    texts: dict[str, str] = {}
    covered_count = 0
    for index, row in enumerate(table):
        for cell in row.iterfind("td"):
            if not cell.attrib:
                continue
            height = min(_read_span(cell, "rowspan"), len(table) - index)
            width = min(_read_span(cell, "colspan"), _MAX_COLSPAN)
            cell.attrib.clear()
            if height * width > 1:
                key = f"{_SPAN_MARK}{len(texts)}"
                texts[key] = " ".join(" ".join(cell.itertext()).split())
                cell.clear()
                cell.text = key
                cell.attrib.update({"rowspan": str(height), "colspan": str(width)})
                covered_count += height * width
    # pandas pads every row to the longest.
    width = max(sum(int(cell.get("colspan", 1)) for cell in row.iterfind("td")) for row in table)
    require_within_limits(len(table), max(width, covered_count // len(table)))
    return texts


def _read_span(cell: Any, name: str) -> int:
    digits = re.match(r"\s*([0-9]{1,7})", cell.get(name, ""))
    return max(1, int(digits[1])) if digits else 1


def _read_rows(table: Any) -> list[list[str]]:
    """Return the table's cells as they are written, with nothing taken for a number or as missing."""
    import pandas as pd
    from lxml import html

    frames = pd.read_html(
        io.StringIO(html.tostring(table, encoding="unicode")),
        flavor="lxml",
        converters=defaultdict(lambda: str),
        thousands=None,
        keep_default_na=False,
        displayed_only=False,
    )
    return [row for frame in frames for row in frame.to_numpy().tolist()]


def _restore_spanning_texts(rows: list[list[str]], top: int, texts: dict[str, str]) -> list[CellArea]:
    """Put each text where its key first stands from row `top` on, and return the area of each key."""
    areas: dict[str, CellArea] = {}
    for index in range(top, len(rows)) if texts else ():
        row = rows[index]
        for column, key in enumerate(row):
            if key in texts:
                row[column] = "" if key in areas else texts[key]
                first = areas.get(key) or CellArea(index, column, index, column)
                areas[key] = CellArea(first.top, first.left, index, column)
    return list(areas.values())
