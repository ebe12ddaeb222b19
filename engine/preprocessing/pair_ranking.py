"""Which two columns, plotted against each other, tell the most about the target."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.data.column import Column, ColumnRole
from engine.data.row_counts import counted_rows, kept_rows
from engine.data.table import Table
from engine.preprocessing.duplicate_columns import group_duplicate_columns

_MAX_ROWS = 5000
_MAX_COLUMNS_PAIRED = 64


def rank_input_pairs(table: Table, preferred: Sequence[str] = ()) -> list[tuple[str, str]]:
    """Return the pairs of input names, best first. Within a pair, the better column comes first.

    A pair is cut into a grid, and scored by how well the other rows of its cell predict each row. Of several
    copies of one quantity, only the best is paired. The `preferred` inputs, best first, count as better than
    all others, and so do the pairs that hold more of them.
    """
    target = table.target
    if target is None:
        return []
    rows = _sample(counted_rows(table, ~target.is_missing))
    if not len(rows):
        return []
    bin_count = int(np.clip(round(len(rows) ** (1 / 3)), 3, 10))
    y = target.values[rows]
    if target.kind.is_numeric:
        y = y / (np.abs(y).max() or 1)  # so that no square overflows
    score = _negative_squared_error if target.kind.is_numeric else _true_class_probability
    inputs = table.columns_with_role(ColumnRole.INPUT)
    bins = {column.name: _bin_column(column, rows, bin_count) for column in inputs}
    ranks = {name: rank for rank, name in enumerate(preferred)}
    inputs.sort(key=lambda column: (ranks.get(column.name, len(ranks)), -score(bins[column.name], y)))
    distinct = group_duplicate_columns(inputs, rows, _MAX_COLUMNS_PAIRED)
    names = [column.name for column in (distinct if len(distinct) > 1 else inputs[:2])]

    def sort_key(pair: tuple[str, str]) -> tuple[int, float]:
        n_preferred = sum(name in ranks for name in pair)
        return -n_preferred, -score(_combine_codes(bins[pair[0]], bins[pair[1]]), y)

    return sorted(combinations(names, 2), key=sort_key)


def first_distinct_pair(table: Table, names: Sequence[str]) -> tuple[str, ...]:
    """Return the first of these columns, and the next that is no copy of it if there is one."""
    columns = group_duplicate_columns(map(table.column, names), _sample(kept_rows(table)), 2)
    return tuple(column.name for column in columns)


def _sample(rows: IntArray) -> IntArray:
    return np.random.default_rng(0).permutation(rows)[:_MAX_ROWS]


def _bin_column(column: Column, rows: IntArray, bin_count: int) -> IntArray:
    """Return each row's quantile bin or category, counted from 1. A missing value gets 0."""
    values = column.values[rows]
    is_missing = column.is_missing[rows]
    if not column.kind.is_numeric:
        codes: IntArray = values.astype(np.intp) + 1
        return codes
    if is_missing.all():
        edges = np.empty(0)
    else:
        edges = np.unique(np.quantile(values[~is_missing], np.arange(1, bin_count) / bin_count))
    return np.where(is_missing, 0, 1 + np.searchsorted(edges, values))


def _combine_codes(first: IntArray, second: IntArray) -> IntArray:
    """Return one code for each combination of two codes."""
    cells: IntArray = first * (second.max() + 1) + second
    return cells if cells.max() < 4 * _MAX_ROWS else np.unique(cells, return_inverse=True)[1]


def _true_class_probability(cell: IntArray, y: IntArray) -> float:
    """Return the mean leave-one-out probability of each row's class within its cell.

    The row that is left out is replaced by one with the class frequencies of the whole table.
    """
    cell_and_class = _combine_codes(cell, y)
    same_class_count = np.bincount(cell_and_class)[cell_and_class] - 1 + np.bincount(y)[y] / len(y)
    return float(np.mean(same_class_count / np.bincount(cell)[cell]))


def _negative_squared_error(cell: IntArray, y: FloatArray) -> float:
    """Return minus the leave-one-out error of the cell means. The overall mean replaces the row left out."""
    predictions = (np.bincount(cell, y)[cell] - y + y.mean()) / np.bincount(cell)[cell]
    return -float(np.mean(np.square(y - predictions)))
