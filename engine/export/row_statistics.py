"""A model's figures for each row, as columns beside the table's own."""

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


def expand_to_all_rows(found: RowStatistics, figure: RowStatistic, rows: int) -> FloatArray:
    values = np.full(rows, np.nan)
    values[found.rows] = figure.values
    return values


def with_row_statistics(table: Table, found: RowStatistics) -> Table:
    """They are ignored, so that no model changes. They take the place of an earlier copy."""
    titles = {figure.title.text() for figure in found.statistics}
    kept = (c for c in table.columns if not (c.name in titles and c.id < 0 and c.role is ColumnRole.IGNORED))
    table = replace(table, columns=tuple(kept))
    require_within_limits(len(table), len(table.columns) + len(found.statistics))
    free_id, added = min(0, *(column.id for column in table.columns)) - 1, []
    for place, figure in enumerate(found.statistics):
        cells = Cells.from_numbers(expand_to_all_rows(found, figure, len(table)).round(_DECIMALS))
        name = find_unused_name(figure.title.text(), table.names)
        column = Column.from_cells(
            free_id - place, name, cells, ColumnKind.NUMBER, ColumnRole.IGNORED, ParseFormat()
        )
        added.append(replace(column, kind_set_by_user=True, role_set_by_user=True))
    return replace(table, columns=(*table.columns, *added))


def export_row_statistics(model: Model, output: OutputFile, progress: Progress = ignore_progress) -> None:
    """The table, with all that the model finds of each row."""
    table = model.data.table
    for finding in model.ensemble.diagnostics() if model.ensemble else ():
        if isinstance(found := finding.compute(sub_progress(progress, 0, 0)), RowStatistics):
            table = with_row_statistics(table, found)
    save_table(table, output, progress)
