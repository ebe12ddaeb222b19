"""Groups of rows that a test must keep together, because each would give the others' answers away.

They are the rows of one identifier, and the copies of one row.
"""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from engine.arrays import IntArray
from engine.data.column import Column, ColumnKind, ColumnRole
from engine.data.identifiers import is_identifier
from engine.data.limits import MAX_HOMEWORK_ROWS
from engine.data.row_counts import counted_rows
from engine.data.table import Table

_MIN_REPEATED_SHARE = 0.02  # fewer repeats than this cannot flatter a score much
_MIN_INFERRED_GROUPS = 20  # fewer are categories, and would not fill the folds
_MAX_CHAINED_SHARE = 0.1  # of the rows; a larger group would not fit in one of ten folds
_MIN_CATEGORY_INPUTS = 8  # fewer inputs than this, none of them a number, repeat themselves naturally
_TIMES_CHANCE = 10  # by which the pairs of equal rows must outnumber those that chance gives


@dataclass(frozen=True, eq=False)
class RowGroups:
    """The group of each row of a table, and the reasons for the grouping."""

    codes: IntArray  # for each row of the table, the index of the first counted row of its group
    identifiers: tuple[str, ...]  # the columns whose repeated values make groups
    copy_count: int  # how many rows repeat the inputs of an earlier one, where that is no chance


_groups_by_table: WeakKeyDictionary[Table, RowGroups | None] = WeakKeyDictionary()


def find_row_groups(table: Table) -> RowGroups | None:
    """Return the groups of a table's rows, or None if every row stands alone."""
    if table not in _groups_by_table:
        _groups_by_table[table] = _compute_row_groups(table)
    return _groups_by_table[table]


def _compute_row_groups(table: Table) -> RowGroups | None:
    rows = counted_rows(table, ~table.target.is_missing if table.target else True)
    identifiers = [table.group_column] if table.group_column else []
    copy_keys = None
    if len(rows) > MAX_HOMEWORK_ROWS:
        identifiers = identifiers or _find_repeating_identifiers(table, rows)
        copy_keys = _find_copies(table.columns_with_role(ColumnRole.INPUT), rows)
    groupings = [_identifier_codes(column, rows) for column in identifiers]
    if copy_keys is not None:
        groupings.append(np.unique(copy_keys, return_inverse=True)[1])
    if not groupings:
        return None
    codes = np.arange(len(table))
    codes[rows] = rows[_connected_components(groupings)]
    copy_count = 0 if copy_keys is None else len(rows) - len(np.unique(copy_keys))
    return RowGroups(codes, tuple(column.name for column in identifiers), copy_count)


def _identifier_codes(column: Column, rows: IntArray) -> IntArray:
    """Return a code for each of the rows. A row without an identifier gets one of its own."""
    codes = np.unique(column.values[rows], return_inverse=True)[1]
    return np.unique(np.where(column.is_missing[rows], -1 - rows, codes), return_inverse=True)[1]


def _find_repeating_identifiers(table: Table, rows: IntArray) -> list[Column]:
    """Return the identifiers that repeat, the finest first, except those that would chain most rows together.

    A customer's household is among them, but not the products, each of which many customers buy.
    """
    distinct_rows = np.unique(rows)
    unmarked_roles = (ColumnRole.INPUT, ColumnRole.IGNORED)
    codes = {
        column: _identifier_codes(column, distinct_rows)
        for column in table.columns
        if column.role is ColumnRole.LABEL or (column.role in unmarked_roles and is_identifier(column))
    }
    group_counts = {column: int(codes[column].max()) + 1 for column in codes}
    max_groups = (1 - _MIN_REPEATED_SHARE) * len(distinct_rows)
    repeating = [column for column in codes if _MIN_INFERRED_GROUPS <= group_counts[column] <= max_groups]
    repeating.sort(key=group_counts.__getitem__, reverse=True)
    chosen = repeating[:1]
    for column in repeating[1:]:
        groups = _connected_components([codes[identifier] for identifier in (*chosen, column)])
        if np.bincount(groups).max() <= _MAX_CHAINED_SHARE * len(distinct_rows):
            chosen.append(column)
    return chosen


def _find_copies(inputs: list[Column], rows: IntArray) -> NDArray[np.uint64] | None:
    """Return a hash of each row's inputs, or None unless more rows are equal than chance explains."""
    if len(inputs) < _MIN_CATEGORY_INPUTS and all(column.kind is ColumnKind.CATEGORY for column in inputs):
        return None
    max_distinct = (1 - _MIN_REPEATED_SHARE) * len(rows)
    all_pairs = len(rows) * (len(rows) - 1) / 2
    row_keys = np.zeros(len(rows), np.uint64)
    match_chances = []
    for index, column in enumerate(inputs):
        keys, counts = _hash_values(column, rows, index)
        if len(counts) > max_distinct:
            return None
        row_keys += keys
        match_chances.append(_count_pairs(counts) / all_pairs)
    counts = np.unique(row_keys, return_counts=True)[1]
    equal_pairs = _count_pairs(counts)
    if not _MIN_INFERRED_GROUPS <= len(counts) <= max_distinct:
        return None
    if equal_pairs <= _TIMES_CHANCE * all_pairs * np.prod(match_chances):
        return None
    # Correlated inputs, such as votes, also make many rows equal. But then many differ in one input only.
    for index, (column, chance) in enumerate(zip(inputs, match_chances, strict=True)):
        other_inputs = row_keys - _hash_values(column, rows, index)[0]
        near_pairs = _count_pairs(np.unique(other_inputs, return_counts=True)[1]) - equal_pairs
        if _TIMES_CHANCE * near_pairs * chance > equal_pairs * (1 - chance):
            return None
    return row_keys


def _hash_values(column: Column, rows: IntArray, seed: int) -> tuple[NDArray[np.uint64], IntArray]:
    """Return a random key for each row, the same for equal values, and how often each value occurs."""
    _values, codes, counts = np.unique(column.values[rows], return_inverse=True, return_counts=True)
    return np.random.PCG64(seed).random_raw(len(counts))[codes], counts


def _count_pairs(counts: IntArray) -> float:
    return float(counts @ (counts - 1.0)) / 2


def _connected_components(groupings: list[IntArray]) -> IntArray:
    """Return for each row the first row that it is linked to, by sharing a code in any of the groupings."""
    first = np.arange(len(groupings[0]))
    while True:
        before = first.copy()
        for codes in groupings:
            first_by_code = np.full(len(codes), len(codes))
            np.minimum.at(first_by_code, codes, first)
            np.minimum.at(first, first.copy(), first_by_code[codes])
            first = np.minimum(first, first_by_code[codes])
        first = first[first]
        if np.array_equal(first, before):
            return first
