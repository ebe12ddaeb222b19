"""A Calculator's cell for a text, and the formulas that count its words."""

import string

from engine.export.book import Live
from engine.export.live_cells import LiveCells
from engine.export.page import Page
from engine.features.schema import Feature
from engine.features.words import is_unspaced
from engine.table.addresses import address, fixed_address
from engine.table.table import Table

MOST_CHARACTERS = 1000
_APOSTROPHES = (("’", "'"), (" '", "  "), ("' ", "  "))  # only one inside a word is a part of it
_PLACES = f"ROW($A$1:$A${MOST_CHARACTERS})"


def write_text(page: Page, cells: LiveCells, row: int, text: Feature, case: Table) -> dict[str, str]:
    """Returns each word's formula, by its feature's name."""
    typed = case.column(text.name).text(0)
    page.put(row, 0, text.name, "wrap text")
    page.put(row, 1, typed, "entry wrap text", len(page.widths) - 1)

    def beside(name: str, value: str | Live) -> str:
        page.put(
            *(place := cells.margin_cell(name)), value, "muted text" if isinstance(value, str) else "muted"
        )
        return fixed_address(*place)

    formula, plain = f'" "&LOWER({address(row, 1)})&" "', f" {typed.lower()} "
    for old, new in _APOSTROPHES:
        formula, plain = f'SUBSTITUTE({formula},"{old}","{new}")', plain.replace(old, new)
    padded = beside(text.name, Live(formula, plain))
    known = set(
        "".join(text.words)
        + "".join(filter(str.isalnum, typed.lower()))
        + string.ascii_lowercase
        + string.digits
        + "'"
    )
    alike = {
        kind: beside(text.name, "".join(sorted(c for c in known if is_unspaced(c) == kind)))
        for kind in {*map(is_unspaced, text.words)}
    }

    def count(word: str) -> str:
        """A pair of Chinese characters counts wherever it stands, and any other word only if it is whole."""
        found = f'EXACT(MID({padded},{_PLACES}+1,{len(word)}),"{word}")'
        if is_unspaced(word) and len(word) == 2:
            return f"SUMPRODUCT(1*{found})"
        ends = (
            f"ISERROR(FIND(MID({padded},{_PLACES}+{at},1),{alike[is_unspaced(word)]}))"
            for at in (0, len(word) + 1)
        )
        return f"SUMPRODUCT({'*'.join([found, *ends])})"

    return {part.name: count(word) for part, word in zip(text.parts, text.words, strict=True)}
