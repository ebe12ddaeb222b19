"""Cells as a sheet's own XML, for where a library would lose the rest of a workbook."""

from collections.abc import Sequence
from functools import lru_cache
from html import escape

from engine.export.xlsx.limits import escape_for_excel, fit_to_cell
from engine.export.xlsx.workbook import ExcelValue


def cells_xml(
    letters: str, rows: Sequence[int], values: Sequence[ExcelValue], style: str, prefix: str = ""
) -> list[str]:
    """One column's cells. Rows count from 1. `prefix` is that of the sheet's namespace, with its colon."""
    start, number, end = f'<{prefix}c s="{style}" r="{letters}', f'"><{prefix}v>', f"</{prefix}v></{prefix}c>"
    return [
        f"{start}{row}{_text(value, prefix)}"
        if isinstance(value, str)
        else f'{start}{row}"/>'
        if value is None
        else f"{start}{row}{number}{value!r}{end}"
        for row, value in zip(rows, values, strict=True)
    ]


@lru_cache(maxsize=4096)
def _text(text: str, prefix: str) -> str:
    """Text in its own cell can never be taken for a formula."""
    written = escape(escape_for_excel(fit_to_cell(text)), quote=False)
    inner = f'<{prefix}t xml:space="preserve">{written}</{prefix}t>'
    return f'" t="inlineStr"><{prefix}is>{inner}</{prefix}is></{prefix}c>' if text else '"/>'
