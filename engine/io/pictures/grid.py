"""The columns that hold a picture. They are recognised by name alone, so any copy of the table has them."""

import re
from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray
from engine.data.column import Column, ColumnKind
from engine.data.table import Table

MIN_GRID_SIDE = 2
DEFAULT_GRID_SIDE = 8
MAX_GRID_SIDE = 32
_INK_COLUMN_NAME = re.compile(r"ink_([1-9][0-9]?)_([1-9][0-9]?)")


def ink_column_name(row: int, column: int) -> str:
    """Return a grid cell's column name. It is not translated, so that a model works in every language."""
    return f"ink_{row + 1}_{column + 1}"


@dataclass(frozen=True, eq=False)
class InkGrid:
    """The columns of a table that form a square grid of ink densities."""

    side: int
    columns: dict[tuple[int, int], Column]  # by row and column of the grid

    @classmethod
    def from_table(cls, table: Table) -> "InkGrid | None":
        """Return the table's grid, or None if it has none. Up to half of the grid's columns may be absent."""
        columns = {}
        for column in table.columns:
            if column.kind is ColumnKind.NUMBER and (match := _INK_COLUMN_NAME.fullmatch(column.name)):
                columns[int(match[1]) - 1, int(match[2]) - 1] = column
        side = 1 + max(map(max, columns), default=0)
        is_a_grid = MIN_GRID_SIDE <= side <= MAX_GRID_SIDE and 2 * len(columns) >= side**2
        return cls(side, columns) if is_a_grid else None

    def picture(self, row: int) -> FloatArray:
        """Return a row's densities (side × side) from 0 to 1. A missing value has no ink."""
        picture = np.zeros((self.side, self.side))
        for cell, column in self.columns.items():
            picture[cell] = column.values[row]
        return np.nan_to_num(picture).clip(0, 1)
