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
    text: str
    is_case_sensitive: bool = False
    whole_cell: bool = False

    @property
    def _pattern(self) -> re.Pattern[str]:
        exact = re.escape(self.text)
        return re.compile(
            rf"\A{exact}\Z" if self.whole_cell else exact, 0 if self.is_case_sensitive else re.IGNORECASE
        )

    def match_rows(self, column: Column) -> BoolArray:
        could_be_a_figure = not self.text.strip("0123456789.-+:e ")
        if column.kind.is_numeric and not could_be_a_figure and not column.cells.texts:
            return np.zeros(len(column), np.bool_)
        texts, places = column.factorize_display_texts()
        search = self._pattern.search
        return np.array([bool(search(text)) for text in texts], np.bool_)[places]

    def replace_matches(self, table: Table, found: Mapping[int, IntArray], new: str) -> Table:
        """`found` has the rows to change, by column."""
        changes = {}
        for place, rows in found.items():
            texts, places = table.columns[place].take(rows).factorize_display_texts()
            changes[place] = (
                rows,
                Cells.from_typed_texts([self._pattern.sub(lambda _: new, text) for text in texts]).take(
                    places
                ),
            )
        return set_cells(table, changes)
