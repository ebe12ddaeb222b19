"""Preparing later rows for a fitted model."""

import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from engine.data.frames import is_prepared_frame
from engine.data.preparation_step import find_original_columns
from engine.data.table import Table
from engine.preparation.cell_reading import describe_unparsed
from engine.preparation.new_rows import PreparedRows, prepare_new_rows, read_frame_cells

if TYPE_CHECKING:
    import pandas as pd

    from engine.models.base import Model


def prepare_rows(
    model: "Model", rows: "Table | pd.DataFrame", matches: Mapping[str, str] | None = None
) -> PreparedRows:
    """Return the rows with the model's inputs and target, read and prepared as its training table was.

    An input that the model never uses may be absent, and so may the target. `matches` maps new names
    to those of the training table.
    """
    training = model.data.table
    schema = model.data.schema
    wanted = [*schema.input_names, schema.target] if schema.is_supervised else schema.input_names
    if isinstance(rows, Table) and not matches and _comes_from(training, rows, schema.input_names):
        return PreparedRows(rows, rows, [], [name for name in wanted if name not in rows.names], [])
    if training.count_column:
        wanted = [*wanted, training.count_column.name]
    is_prepared = not isinstance(rows, Table) and is_prepared_frame(rows)
    table = rows if isinstance(rows, Table) else read_frame_cells(rows)
    return prepare_new_rows(training, table, wanted, used_inputs(model), matches, is_prepared)


def warn_of_unreadable_cells(model: "Model", prepared: Table) -> None:
    """Issue a Python warning for each used column with texts that were not in training and count as blank."""
    training = model.data.table
    for trained in find_original_columns(training, used_inputs(model)):
        column = prepared.column(trained.name)
        if column.kind.is_numeric and column.is_unparsed.any():
            unread = column.take(np.flatnonzero(column.is_unparsed))
            if not set(unread.cells.texts) <= set(trained.cells.texts):
                warnings.warn(describe_unparsed(column).text(), stacklevel=4)


def used_inputs(model: "Model") -> list[str]:
    """Return the names of the inputs on which the model's predictions can depend."""
    schema = model.data.schema
    capability = model.tree or model.ensemble
    indices = capability.used_features() if capability else None
    if indices is None:
        return schema.input_names
    used = {schema.features[index].name for index in indices.tolist()}
    return [each.name for each in schema.inputs if any(part.name in used for part in each.expanded_features)]


def _comes_from(training: Table, table: Table, names: Sequence[str]) -> bool:
    """Return whether the table is some of the training table's rows, or was prepared like them already."""
    columns = {column.name: column for column in table.columns}
    if table.steps != training.steps or not columns.keys() >= set(names):
        return False
    trained = {column.name: column for column in training.columns}
    return all(
        columns[name].kind is trained[name].kind
        and (training.steps or columns[name].parse_format is trained[name].parse_format)
        for name in names
    )
