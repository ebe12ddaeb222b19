"""Finding and replacing text in cells, as they are shown."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.arrays import BoolArray, IntArray
from engine.data.cells import Cells
from engine.data.column import Column
from engine.data.edits import set_cells
from engine.data.table import Table


@dataclass(frozen=True)
class CellSearch:
    """A literal text to look for in cells, and how it must match."""

    text: str
    is_case_sensitive: bool = False
    whole_cell: bool = False

    @property
    def _pattern(self) -> re.Pattern[str]:
        pattern = re.escape(self.text)
        if self.whole_cell:
            pattern = rf"\A{pattern}\Z"
        return re.compile(pattern, 0 if self.is_case_sensitive else re.IGNORECASE)

    def match_rows(self, column: Column) -> BoolArray:
        """Return a mask of the rows whose display text matches."""
        could_match_a_number = not self.text.strip("0123456789.-+:e ")
        if column.kind.is_numeric and not could_match_a_number and not column.cells.texts:
            return np.zeros(len(column), np.bool_)
        texts, text_indices = column.factorize_display_texts()
        search = self._pattern.search
        return np.array([bool(search(text)) for text in texts], np.bool_)[text_indices]

    def replace_matches(self, table: Table, rows_by_column: Mapping[int, IntArray], new: str) -> Table:
        """Replace the matches by `new`. `rows_by_column` maps a column's index to the rows to change."""
        changes = {}
        for index, rows in rows_by_column.items():
            texts, text_indices = table.columns[index].take(rows).factorize_display_texts()
            # A function keeps the backslashes in `new` from being read as escapes.
            replaced = [self._pattern.sub(lambda _: new, text) for text in texts]
            changes[index] = (rows, Cells.from_typed_texts(replaced).take(text_indices))
        return set_cells(table, changes)
