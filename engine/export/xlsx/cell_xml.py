"""Cells as a sheet's own XML, for where a library would lose the rest of a workbook."""

from collections.abc import Sequence
from functools import lru_cache
from html import escape

from engine.export.xlsx.limits import escape_for_excel, fit_to_cell
from engine.export.xlsx.workbook import ExcelValue


def cells_xml(
    letters: str, rows: Sequence[int], values: Sequence[ExcelValue], style: str, prefix: str = ""
) -> list[str]:
    """Return the XML of each cell of the column `letters`.

    Rows count from 1. `prefix` is that of the sheet's namespace, with its colon.
    """
    start = f'<{prefix}c s="{style}" r="{letters}'
    before_number = f'"><{prefix}v>'
    after_number = f"</{prefix}v></{prefix}c>"
    cells = []
    for row, value in zip(rows, values, strict=True):
        if isinstance(value, str):
            cells.append(f"{start}{row}{_text_cell_ending(value, prefix)}")
        elif value is None:
            cells.append(f'{start}{row}"/>')
        else:
            cells.append(f"{start}{row}{before_number}{value!r}{after_number}")
    return cells


@lru_cache(maxsize=4096)
def _text_cell_ending(text: str, prefix: str) -> str:
    """Return the XML that follows a text cell's address. An inline string is never taken for a formula."""
    escaped = escape(escape_for_excel(fit_to_cell(text)), quote=False)
    inner = f'<{prefix}t xml:space="preserve">{escaped}</{prefix}t>'
    return f'" t="inlineStr"><{prefix}is>{inner}</{prefix}is></{prefix}c>' if text else '"/>'
