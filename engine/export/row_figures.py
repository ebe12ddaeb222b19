"""A model's figures for each row, as columns beside the table's own."""

from dataclasses import replace

import numpy as np

from engine.arrays import Floats
from engine.export.table_file import save_table
from engine.files import OutputFile
from engine.methods.model import Model
from engine.progress import Progress, part, unwatched
from engine.table.cells import Cells
from engine.table.column import Column, Kind, Role
from engine.table.guessing import free_name
from engine.table.limits import require_fit
from engine.table.spelling import Spelling
from engine.table.table import Table
from engine.working.findings import RowFigure, RowFigures

TABLE_SUFFIXES = (".xlsx", ".csv")
_DECIMALS = 4


def for_every_row(found: RowFigures, figure: RowFigure, rows: int) -> Floats:
    values = np.full(rows, np.nan)
    values[found.rows] = figure.values
    return values


def with_figures(table: Table, found: RowFigures) -> Table:
    """They are ignored, so that no model changes. They take the place of an earlier copy."""
    titles = {figure.title.text() for figure in found.figures}
    kept = (c for c in table.columns if not (c.name in titles and c.id < 0 and c.role is Role.IGNORED))
    table = replace(table, columns=tuple(kept))
    require_fit(len(table), len(table.columns) + len(found.figures))
    free_id, added = min(0, *(column.id for column in table.columns)) - 1, []
    for place, figure in enumerate(found.figures):
        cells = Cells.of_numbers(for_every_row(found, figure, len(table)).round(_DECIMALS))
        name = free_name(figure.title.text(), table.names)
        column = Column.of(free_id - place, name, cells, Kind.NUMBER, Role.IGNORED, Spelling())
        added.append(replace(column, kind_is_chosen=True, role_is_chosen=True))
    return replace(table, columns=(*table.columns, *added))


def export_figures(model: Model, output: OutputFile, progress: Progress = unwatched) -> None:
    """The table, with all that the model finds of each row."""
    table = model.data.table
    for finding in model.ensemble.diagnostics() if model.ensemble else ():
        if isinstance(found := finding.work(part(progress, 0, 0)), RowFigures):
            table = with_figures(table, found)
    save_table(table, output, progress)
