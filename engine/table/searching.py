"""Finding and replacing text in cells, as they are shown."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.arrays import Flags, Ints
from engine.table.cells import Cells
from engine.table.column import Column
from engine.table.edits import with_cells
from engine.table.table import Table


@dataclass(frozen=True)
class Search:
    text: str
    matches_case: bool = False
    whole_cell: bool = False

    @property
    def _pattern(self) -> re.Pattern[str]:
        exact = re.escape(self.text)
        return re.compile(
            rf"\A{exact}\Z" if self.whole_cell else exact, 0 if self.matches_case else re.IGNORECASE
        )

    def found_in(self, column: Column) -> Flags:
        could_be_a_figure = not self.text.strip("0123456789.-+:e ")
        if column.kind.is_ordered and not could_be_a_figure and not column.cells.texts:
            return np.zeros(len(column), np.bool_)
        texts, places = column.shown_texts()
        search = self._pattern.search
        return np.array([bool(search(text)) for text in texts], np.bool_)[places]

    def replaced(self, table: Table, found: Mapping[int, Ints], new: str) -> Table:
        """`found` has the rows to change, by column."""
        changes = {}
        for place, rows in found.items():
            texts, places = table.columns[place].take(rows).shown_texts()
            changes[place] = (
                rows,
                Cells.typed([self._pattern.sub(lambda _: new, text) for text in texts]).take(places),
            )
        return with_cells(table, changes)
