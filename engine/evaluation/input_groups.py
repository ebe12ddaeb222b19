"""The inputs whose influence on a model is measured, each with the other inputs that repeat it.

A model that has two copies of one quantity leans on both, so changing only one of them understates it.
"""

from engine.data.column import Column
from engine.models.base import Model
from engine.models.mixins import ranked_features
from engine.models.new_rows import used_inputs
from engine.preprocessing.duplicate_columns import group_duplicate_columns

MAX_MEASURED_INPUTS = 60  # of a wider table, only those that the model ranks highest are measured
_MAX_ROWS_COMPARED = 2000


def group_inputs(model: Model) -> dict[str, list[str]]:
    """Map the name of one input for each quantity to the names of its copies."""
    data = model.data
    rows = data.rows[:: 1 + len(data) // _MAX_ROWS_COMPARED]
    used = set(used_inputs(model))

    def sort_key(column: Column) -> tuple[bool, ...]:
        """Return a key that puts first the column that should name its group."""
        is_mostly_missing = bool(column.is_missing[rows].mean() > 0.5)
        # A town would otherwise take in its size, its latitude and all else that it fixes.
        has_many_categories = not column.kind.is_numeric and len(column.labels) > 2
        return column.name not in used, is_mostly_missing, has_many_categories

    columns = sorted(map(data.table.column, _choose_inputs(model)), key=sort_key)
    groups = group_duplicate_columns(columns, rows)
    return {column.name: [copy.name for copy in copies] for column, copies in groups.items()}


def find_copies(model: Model, name: str) -> list[str]:
    """Return the names of the other inputs that hold the same quantity as the named one."""
    for first, copies in group_inputs(model).items():
        if name in (group := [first, *copies]):
            return [other for other in group if other != name]
    return []


def _choose_inputs(model: Model) -> list[str]:
    schema = model.data.schema
    if len(schema.inputs) <= MAX_MEASURED_INPUTS:
        return schema.input_names
    input_by_feature = dict(zip(schema.feature_names, schema.input_of_feature.tolist(), strict=True))
    ranked = dict.fromkeys(input_by_feature[name] for name in ranked_features(model))
    return [schema.input_names[index] for index in list(ranked)[:MAX_MEASURED_INPUTS]]
