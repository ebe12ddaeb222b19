"""A Calculator's cell for a text, and the formulas that count its words."""

import string

from engine.data.addresses import absolute_address, cell_address
from engine.data.table import Table
from engine.export.report.live_cells import LiveCells
from engine.export.xlsx.layout import SheetLayout
from engine.export.xlsx.workbook import LiveFormula
from engine.preprocessing.bag_of_words import is_cjk_word
from engine.preprocessing.schema import Feature

MAX_TEXT_LENGTH = 1000
_APOSTROPHES = (("’", "'"), (" '", "  "), ("' ", "  "))  # only one inside a word is a part of it
_PLACES = f"ROW($A$1:$A${MAX_TEXT_LENGTH})"


def write_text_input(
    page: SheetLayout, cells: LiveCells, row: int, text: Feature, case: Table
) -> dict[str, str]:
    """Returns each word's formula, by its feature's name."""
    typed = case.column(text.name).text(0)
    page.put(row, 0, text.name, "wrap text")
    page.put(row, 1, typed, "entry wrap text", len(page.widths) - 1)

    def beside(name: str, value: str | LiveFormula) -> str:
        page.put(
            *(place := cells.add_margin_cell(name)),
            value,
            "muted text" if isinstance(value, str) else "muted",
        )
        return absolute_address(*place)

    formula, plain = f'" "&LOWER({cell_address(row, 1)})&" "', f" {typed.lower()} "
    for old, new in _APOSTROPHES:
        formula, plain = f'SUBSTITUTE({formula},"{old}","{new}")', plain.replace(old, new)
    padded = beside(text.name, LiveFormula(formula, plain))
    known = set(
        "".join(text.vocabulary)
        + "".join(filter(str.isalnum, typed.lower()))
        + string.ascii_lowercase
        + string.digits
        + "'"
    )
    alike = {
        kind: beside(text.name, "".join(sorted(c for c in known if is_cjk_word(c) == kind)))
        for kind in {*map(is_cjk_word, text.vocabulary)}
    }

    def count(word: str) -> str:
        """A pair of Chinese characters counts wherever it stands, and any other word only if it is whole."""
        found = f'EXACT(MID({padded},{_PLACES}+1,{len(word)}),"{word}")'
        if is_cjk_word(word) and len(word) == 2:
            return f"SUMPRODUCT(1*{found})"
        ends = (
            f"ISERROR(FIND(MID({padded},{_PLACES}+{at},1),{alike[is_cjk_word(word)]}))"
            for at in (0, len(word) + 1)
        )
        return f"SUMPRODUCT({'*'.join([found, *ends])})"

    return {
        part.name: count(word) for part, word in zip(text.expanded_features, text.vocabulary, strict=True)
    }
