"""Cells as a sheet's own XML, for where a library is too slow, or would lose the rest of a workbook."""

import re
from collections.abc import Sequence
from functools import lru_cache
from html import escape

from engine.export.book import LONGEST_TEXT, Value

_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def cells_xml(
    letters: str, rows: Sequence[int], values: Sequence[Value], style: str, prefix: str = ""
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
    text = text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 1] + "…"
    written = escape(_UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text), quote=False)
    inner = f'<{prefix}t xml:space="preserve">{written}</{prefix}t>'
    return f'" t="inlineStr"><{prefix}is>{inner}</{prefix}is></{prefix}c>' if text else '"/>'
