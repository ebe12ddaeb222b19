"""The project edits that are made with the mouse on the plot. Each takes the project last, for `partial`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from engine.arrays import IntArray
from engine.data import edits as table_edits
from engine.data.cells import Cells
from engine.data.column import ColumnKind, ColumnRole
from engine.data.table import Table
from engine.messages import _
from engine.models.settings import Settings
from engine.preprocessing.schema import InputValue
from engine.project.project import Project

Case = Mapping[str, InputValue]


def with_row_moved(row: int, values: Case, project: Project) -> Project:
    return replace(project, table=_with_cases(project.table, np.array([row]), [values]))


def with_rows_added(cases: Sequence[Case], project: Project) -> Project:
    n_rows = len(project.table)
    table = table_edits.insert_blank_rows(project.table, n_rows, len(cases))
    return replace(project, table=_with_cases(table, np.arange(n_rows, len(table)), cases))


def without_rows(rows: IntArray, project: Project) -> Project:
    return replace(project, table=table_edits.drop_rows(project.table, rows).with_steps_reapplied())


def with_settings(spec_id: int, settings: Settings, project: Project) -> Project:
    return project.with_settings(spec_id, settings)


def with_empty_plot(project: Project) -> Project:
    """Return a project to paint in: two number columns and a class, with no rows yet."""
    table = table_edits.empty_table(3)
    columns = (
        ("x", ColumnKind.NUMBER, ColumnRole.INPUT),
        ("y", ColumnKind.NUMBER, ColumnRole.INPUT),
        (_("class"), ColumnKind.CATEGORY, ColumnRole.TARGET),
    )
    for index, (name, kind, role) in enumerate(columns):
        table = table_edits.rename_column(table, index, name).with_kind(name, kind).with_role(name, role)
    return Project(table, seed=project.seed).with_model("cart")


def _with_cases(table: Table, rows: IntArray, cases: Sequence[Case]) -> Table:
    """Return the table with each case written into its row. All cases must name the same columns."""
    changes = {}
    for name in cases[0]:
        if table.column(name).is_derived:
            raise table_edits.derived_column_error(table.column(name))
        values = [case[name] for case in cases]
        changes[table.names.index(name)] = (rows, _to_cells(values))
    return table_edits.set_cells(table, changes).with_steps_reapplied()


def _to_cells(values: list[InputValue]) -> Cells:
    texts = [value for value in values if isinstance(value, str)]
    return Cells.from_typed_texts(texts) if len(texts) == len(values) else Cells.from_values(values)
