"""Which two columns, plotted against each other, tell the most about the target."""

from itertools import combinations

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.data.column import Column, ColumnRole
from engine.data.table import Table

_MOST_ROWS = 5000
_MOST_COLUMNS_PAIRED = 64


def rank_input_pairs(table: Table) -> list[tuple[str, str]]:
    """The pairs of inputs, the best first; in each, the better column comes first.

    A pair is cut into a grid, and scored by how well the other rows of its cell predict each row.
    """
    target = table.target
    if target is None or not len(rows := np.flatnonzero(~target.is_missing)):
        return []
    rows = np.random.default_rng(0).permutation(rows)[:_MOST_ROWS]
    y, bins = target.values[rows], int(np.clip(round(len(rows) ** (1 / 3)), 3, 10))
    y = y / (np.abs(y).max() or 1) if target.kind.is_numeric else y  # so that no square overflows
    score = _explained_variance if target.kind.is_numeric else _chance_of_own_class
    cells = {column.name: _binned(column, rows, bins) for column in table.columns_with_role(ColumnRole.INPUT)}
    names = sorted(cells, key=lambda name: -score(cells[name], y))[:_MOST_COLUMNS_PAIRED]
    return sorted(
        combinations(names, 2), key=lambda pair: -score(_crossed(cells[pair[0]], cells[pair[1]]), y)
    )


def _binned(column: Column, rows: IntArray, bins: int) -> IntArray:
    """Gaps get 0."""
    values, gaps = column.values[rows], column.is_missing[rows]
    if not column.kind.is_numeric:
        codes: IntArray = values.astype(np.intp) + 1
        return codes
    edges = (
        np.unique(np.quantile(values[~gaps], np.arange(1, bins) / bins)) if not gaps.all() else np.empty(0)
    )
    return np.where(gaps, 0, 1 + np.searchsorted(edges, values))


def _crossed(first: IntArray, second: IntArray) -> IntArray:
    cells: IntArray = first * (second.max() + 1) + second
    return cells if cells.max() < 4 * _MOST_ROWS else np.unique(cells, return_inverse=True)[1]


def _chance_of_own_class(cell: IntArray, y: IntArray) -> float:
    """In its cell, each row's place is taken by one row that is like the table as a whole."""
    alike = _crossed(cell, y)
    others = np.bincount(alike)[alike] - 1 + np.bincount(y)[y] / len(y)
    return float(np.mean(others / np.bincount(cell)[cell]))


def _explained_variance(cell: IntArray, y: FloatArray) -> float:
    guess = (np.bincount(cell, y)[cell] - y + y.mean()) / np.bincount(cell)[cell]
    return -float(np.mean(np.square(y - guess)))
