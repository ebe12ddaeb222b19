"""What the steps share: adding a derived column, and changing the categories of a column."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from engine.data.cells import Cells
from engine.data.column import Column, ColumnKind, ColumnRole
from engine.data.column_inference import normalise_name
from engine.data.edits import insert_column
from engine.data.parsing import ParseFormat
from engine.data.table import Table, assign_role
from engine.errors import DataError
from engine.messages import message


def with_derived_column(
    table: Table, name: str, cells: Cells, kind: ColumnKind, position: int, categories: Sequence[str] = ()
) -> Table:
    """Return the table with a derived column of these cells, which is a new input at `position` at first.

    One that is computed again keeps its position and role, and any kind that the user has given it.
    """
    parse_format = ParseFormat(declared_categories=tuple(categories))
    if name not in table.names:
        added = Column.from_cells(0, name, cells, kind, ColumnRole.INPUT, parse_format)
        return insert_column(table, position, replace(added, is_derived=True))
    old = table.column(name)
    if not old.is_derived:
        raise name_taken_error(name)
    if old.kind_set_by_user or old.holds_class_codes:
        return table.with_column(old.with_raw_cells(cells, parse_format))
    column = replace(old, cells=cells).parse_as(kind, parse_format)
    if kind is not old.kind:
        column = assign_role(column, column.role)
    return table.with_column(column)


def require_usable_name(name: str) -> None:
    if not name or name != normalise_name(name):
        raise DataError(message("A column needs a name."), message("Type one for the new column."))


def name_taken_error(name: str) -> DataError:
    return DataError(
        message("Another column is called “{name}”.", name=name), message("Choose another name.")
    )


def require_categories(column: Column) -> None:
    if column.kind.is_numeric:
        raise DataError(
            message("“{name}” does not hold categories.", name=column.name),
            message("Change its kind to Category."),
        )


def rename_labels(column: Column, new_names: Mapping[str, str]) -> Column:
    """Return the column with its categories renamed. Equal names merge, and an empty one is missing."""
    renamed = [new_names.get(label, label) for label in column.labels]
    labels = tuple(dict.fromkeys(filter(None, renamed)))
    listed = tuple(
        dict.fromkeys(filter(None, (new_names.get(name, name) for name in column.listed_categories)))
    )
    return replace(_relabel(column, renamed, labels), listed_categories=listed)


def order_labels(column: Column, order: tuple[str, ...]) -> Column:
    """Return the column as a scale of these categories. Any other has no place on it, and is missing."""
    return replace(_relabel(column, column.labels, order), listed_categories=order, is_ordinal=True)


def _relabel(column: Column, names: Sequence[str], labels: tuple[str, ...]) -> Column:
    """Return the column with new `labels`, given the new name of each old one."""
    codes = {label: code for code, label in enumerate(labels)}
    new_codes = np.array([*(codes.get(name, -1) for name in names), -1], np.int32)
    return replace(column, labels=labels, values=new_codes[column.values])
