"""Sorting and filtering, which change what the table editor shows and never the table."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.data.column import Column
from engine.data.table import Table


@dataclass(frozen=True)
class ColumnFilter:
    hidden_labels: frozenset[str] = frozenset()
    containing: str = ""
    low: float = -np.inf
    high: float = np.inf
    shows_values: bool = True
    shows_missing: bool = True

    def row_mask(self, column: Column) -> BoolArray:
        if column.kind.is_numeric:
            passed = (column.values >= self.low) & (column.values <= self.high)
        else:
            wanted = self.containing.casefold()
            by_label = [
                wanted in name.casefold() and name not in self.hidden_labels for name in column.labels
            ]
            passed = np.array([*by_label, False])[column.values]
        return np.where(column.is_missing, self.shows_missing, passed & self.shows_values)


@dataclass(frozen=True, eq=False)
class SortFilterState:
    """As in Excel, rows are arranged once, so that an edited row does not jump away or vanish."""

    sort_column_id: int | None = None  # a column's id
    is_descending: bool = False
    filters: Mapping[int, ColumnFilter] = field(default_factory=dict)  # by column id
    _ids: IntArray = field(
        default_factory=lambda: np.empty(0, np.intp)
    )  # of the rows as they were, ascending
    _ranks: IntArray = field(default_factory=lambda: np.empty(0, np.intp))  # their places on show, or -1

    @property
    def is_default(self) -> bool:
        return self.sort_column_id is None and not self.filters

    def with_sort(self, table: Table, column: Column, is_descending: bool) -> "SortFilterState":
        return replace(self, sort_column_id=column.id, is_descending=is_descending)._arranged(table)

    def with_filter(self, table: Table, column: Column, wanted: ColumnFilter) -> "SortFilterState":
        filters = {
            id: each for id, each in {**self.filters, column.id: wanted}.items() if each != ColumnFilter()
        }
        return replace(self, filters=filters)._arranged(table)

    def without_deleted_columns(self, table: Table) -> "SortFilterState":
        """A sort or filter ends with its column."""
        ids = {column.id for column in table.columns}
        if self.filters.keys() <= ids and self.sort_column_id in {*ids, None}:
            return self
        filters = {id: each for id, each in self.filters.items() if id in ids}
        sorted_by = self.sort_column_id if self.sort_column_id in ids else None
        return replace(self, sort_column_id=sorted_by, filters=filters)._arranged(table)

    def visible_rows(self, table: Table) -> IntArray:
        """The places of the rows on show, in order. A row added since stands before its next neighbour."""
        if self.is_default or not len(self._ids):
            return np.arange(len(table))
        found = np.searchsorted(self._ids, table.row_ids).clip(max=len(self._ids) - 1)
        is_new = self._ids[found] != table.row_ids
        rows = np.flatnonzero(is_new | (self._ranks[found] >= 0))
        is_new, ranks = is_new[rows], np.append(self._ranks[found[rows]], len(self._ids))
        next_old = np.minimum.accumulate(np.where(is_new, len(rows), np.arange(len(rows)))[::-1])[::-1]
        return rows[np.argsort(ranks[next_old], kind="stable")]

    def _arranged(self, table: Table) -> "SortFilterState":
        columns = {column.id: column for column in table.columns}
        rows: IntArray = np.arange(len(table))
        for id in self.filters.keys() & columns.keys():
            rows = rows[self.filters[id].row_mask(columns[id])[rows]]
        if self.sort_column_id in columns and self.sort_column_id is not None:
            keys = _sort_keys(columns[self.sort_column_id])[rows]
            rows = rows[np.argsort(-keys if self.is_descending else keys, kind="stable")]  # gaps come last
        ranks, by_id = np.full(len(table), -1), np.argsort(table.row_ids)
        ranks[rows] = np.arange(len(rows))
        return replace(self, _ids=table.row_ids[by_id], _ranks=ranks[by_id])


def _sort_keys(column: Column) -> FloatArray:
    if column.kind.is_numeric:
        return column.values
    ranks = np.full(len(column.labels) + 1, np.nan)
    ranks[sorted(range(len(column.labels)), key=lambda code: natural_sort_key(column.labels[code]))] = range(
        len(ranks) - 1
    )
    return ranks[column.values]


def natural_sort_key(text: str) -> bytes:
    """D2 comes before D10. GB18030 keeps the common Chinese characters in the order of their pinyin."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), text.casefold()).encode("gb18030", "replace")
