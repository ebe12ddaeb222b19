"""A model's statistics for each row, as columns beside the table's own."""

from dataclasses import replace

import numpy as np

from engine.arrays import FloatArray
from engine.data.cells import Cells
from engine.data.column import Column, ColumnKind, ColumnRole
from engine.data.column_inference import find_unused_name
from engine.data.limits import require_within_limits
from engine.data.parsing import ParseFormat
from engine.data.table import Table
from engine.export.table_file import save_table
from engine.files import OutputFile
from engine.models.base import Model
from engine.progress import Progress, ignore_progress, sub_progress
from engine.working.diagnostics import RowStatistic, RowStatistics

TABLE_SUFFIXES = (".xlsx", ".csv")
_DECIMALS = 4


def expand_to_all_rows(result: RowStatistics, statistic: RowStatistic, row_count: int) -> FloatArray:
    """Return the statistic for every row of the table, shape (row_count,), with NaN where it has none."""
    values = np.full(row_count, np.nan)
    values[result.rows] = statistic.values
    return values


def with_row_statistics(table: Table, result: RowStatistics) -> Table:
    """Return the table with a column for each statistic, in place of any earlier copy of it.

    The new columns have the role Ignored, so that no model changes.
    """
    titles = {statistic.title.text() for statistic in result.statistics}

    def is_earlier_copy(column: Column) -> bool:
        return column.name in titles and column.id < 0 and column.role is ColumnRole.IGNORED

    table = replace(table, columns=tuple(column for column in table.columns if not is_earlier_copy(column)))
    require_within_limits(len(table), len(table.columns) + len(result.statistics))
    free_id = min(0, *(column.id for column in table.columns)) - 1
    added = []
    for index, statistic in enumerate(result.statistics):
        cells = Cells.from_numbers(expand_to_all_rows(result, statistic, len(table)).round(_DECIMALS))
        name = find_unused_name(statistic.title.text(), table.names)
        column = Column.from_cells(
            free_id - index, name, cells, ColumnKind.NUMBER, ColumnRole.IGNORED, ParseFormat()
        )
        added.append(replace(column, kind_set_by_user=True, role_set_by_user=True))
    return replace(table, columns=(*table.columns, *added))


def export_row_statistics(model: Model, output: OutputFile, progress: Progress = ignore_progress) -> None:
    """Save the model's table with every row statistic that its ensemble computes."""
    table = model.data.table
    for diagnostic in model.ensemble.diagnostics() if model.ensemble else ():
        result = diagnostic.compute(sub_progress(progress, 0, 0))
        if isinstance(result, RowStatistics):
            table = with_row_statistics(table, result)
    save_table(table, output, progress)
