"""The settings that a tree starts with on a table that is too large to be an exercise."""

import numpy as np

from engine.data.column import Column, ColumnKind, ColumnRole
from engine.data.row_counts import kept_rows
from engine.data.table import Table

_MAX_LEAVES = 24
_MIN_LEAF_ROWS = 5
_MIN_LEAF_SHARE = 0.005  # of the rows
_MIN_F_RATIO = 5  # a column that has nothing to do with the target has about 1


def practical_tree_values(table: Table) -> dict[str, object]:
    """Return limits that leave enough rows behind each leaf for its shares to be taken as probabilities."""
    return {
        "min_samples_split": 2 * _min_leaf_rows(table),
        "leaf_smoothing": 2,  # with two classes, this is Laplace's rule
        "pruning": "best_size",
        "pruning_folds": 5,
        "threshold_at": "rounded",
    }


def first_tree_values(table: Table) -> dict[str, object]:
    """Return the settings of a table's first tree, which is small enough to read and ranks the rows well."""
    return {
        **practical_tree_values(table),
        "criterion": "gain",
        "categorical_split": "subsets" if _needs_subsets(table) else "one_vs_rest",
        "max_leaves": _MAX_LEAVES,
        "min_samples_split": 2,
        "min_samples_leaf": _min_leaf_rows(table),
    }


def _min_leaf_rows(table: Table) -> int:
    return max(_MIN_LEAF_ROWS, round(_MIN_LEAF_SHARE * len(kept_rows(table))))


def _needs_subsets(table: Table) -> bool:
    """Return whether the inputs with more categories than a small tree has leaves are worth their subsets.

    Subsets of so many categories win splits by chance, so beside other inputs they must all clearly matter.
    """
    inputs = table.columns_with_role(ColumnRole.INPUT)
    high_cardinality = [
        column
        for column in inputs
        if column.kind is ColumnKind.CATEGORY and len(column.categories) > _MAX_LEAVES
    ]
    if len(high_cardinality) == len(inputs):
        return True
    return bool(high_cardinality) and all(_has_high_f_ratio(column, table) for column in high_cardinality)


def _has_high_f_ratio(column: Column, table: Table) -> bool:
    """Return whether the F ratio of a one-way analysis of variance is high. Classes count as indicators."""
    target = table.target
    if target is None:
        return False
    rows = kept_rows(table)
    rows = rows[~(column.is_missing | target.is_missing)[rows]]
    _categories, codes, sizes = np.unique(column.values[rows], return_inverse=True, return_counts=True)
    if not 1 < len(sizes) < len(rows):
        return False
    y = target.values[rows]
    outputs = [y] if target.kind.is_numeric else (y == label for label in np.unique(y))
    between = total = 0.0
    for output in outputs:
        deviations = output - output.mean()
        between += (np.bincount(codes, deviations) ** 2 / sizes).sum()
        total += deviations @ deviations
    return between / (len(sizes) - 1) > _MIN_F_RATIO * (total - between) / (len(rows) - len(sizes))
