"""The columns that hold a picture. Their names are all that marks them, so any copy of the table has them."""

import re
from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray
from engine.data.column import Column, ColumnKind
from engine.data.table import Table

MIN_GRID_SIDE, DEFAULT_GRID_SIDE, MAX_GRID_SIDE = 2, 8, 32
_NAME = re.compile(r"ink_([1-9][0-9]?)_([1-9][0-9]?)")


def ink_column_name(row: int, column: int) -> str:
    """Not translated, so that a model made in one language can answer pictures imported in another."""
    return f"ink_{row + 1}_{column + 1}"


@dataclass(frozen=True, eq=False)
class InkGrid:
    side: int
    columns: dict[tuple[int, int], Column]  # by row and column of the grid

    @classmethod
    def from_table(cls, table: Table) -> "InkGrid | None":
        """It outlasts the loss of up to half of its columns."""
        columns = {
            (int(name[1]) - 1, int(name[2]) - 1): column
            for column in table.columns
            if column.kind is ColumnKind.NUMBER and (name := _NAME.fullmatch(column.name))
        }
        side = 1 + max(map(max, columns), default=0)
        is_a_grid = MIN_GRID_SIDE <= side <= MAX_GRID_SIDE and 2 * len(columns) >= side**2
        return cls(side, columns) if is_a_grid else None

    def picture(self, row: int) -> FloatArray:
        """Densities from 0 to 1. A gap has no ink."""
        picture = np.zeros((self.side, self.side))
        for place, column in self.columns.items():
            picture[place] = column.values[row]
        return np.nan_to_num(picture).clip(0, 1)
