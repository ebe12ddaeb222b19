"""The edits that are made by pointing at the plot."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from engine.arrays import Ints
from engine.features.schema import Value
from engine.messages import _
from engine.methods.settings import Settings
from engine.project.project import Project
from engine.table import edits
from engine.table.cells import Cells
from engine.table.column import Kind, Role
from engine.table.table import Table

Case = Mapping[str, Value]


def with_row_moved(row: int, values: Case, project: Project) -> Project:
    return replace(project, table=_written(project.table, np.array([row]), [values]))


def with_rows_added(cases: Sequence[Case], project: Project) -> Project:
    before = len(project.table)
    table = edits.with_new_rows(project.table, before, len(cases))
    return replace(project, table=_written(table, np.arange(before, len(table)), cases))


def without_rows(rows: Ints, project: Project) -> Project:
    return replace(project, table=edits.without_rows(project.table, rows))


def with_settings(recipe_id: int, settings: Settings, project: Project) -> Project:
    return project.with_settings(recipe_id, settings)


def as_empty_plane(project: Project) -> Project:
    """Two number columns and a class, with no rows yet."""
    table = edits.empty_table(3)
    columns = (
        ("x", Kind.NUMBER, Role.INPUT),
        ("y", Kind.NUMBER, Role.INPUT),
        (_("class"), Kind.CATEGORY, Role.TARGET),
    )
    for place, (name, kind, role) in enumerate(columns):
        table = edits.with_name(table, place, name).with_kind(name, kind).with_role(name, role)
    return Project(table, seed=project.seed).with_model("cart")


def _written(table: Table, rows: Ints, cases: Sequence[Case]) -> Table:
    changes = {table.names.index(name): (rows, _cells([case[name] for case in cases])) for name in cases[0]}
    return edits.with_cells(table, changes)


def _cells(values: list[Value]) -> Cells:
    texts = [value for value in values if isinstance(value, str)]
    return Cells.typed(texts) if len(texts) == len(values) else Cells.of(values)
