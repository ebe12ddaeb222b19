"""Keeping the rows that fail a filter, or have a count of 0, out of the plot."""

from dataclasses import replace

import numpy as np

from engine.data.column import Column
from engine.data.row_counts import mask_left_out_rows
from engine.data.table import Table


def with_left_out_rows_blank(table: Table) -> Table:
    """Return the table with missing values in the rows that are left out, for axes, points and legend.

    Every row keeps its index. If none is left out, the columns are the table's own.
    """
    is_left_out = mask_left_out_rows(table)
    if not is_left_out.any():
        return table

    def blank(column: Column) -> Column:
        missing = np.nan if column.kind.is_numeric else -1
        return replace(column, values=np.where(is_left_out, missing, column.values))

    return replace(table, columns=tuple(map(blank, table.columns)))
