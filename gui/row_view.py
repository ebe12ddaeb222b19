"""Sorting and filtering, which change what the table editor shows and never the table."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.table.column import Column
from engine.table.table import Table


@dataclass(frozen=True)
class Filter:
    hidden_labels: frozenset[str] = frozenset()
    containing: str = ""
    low: float = -np.inf
    high: float = np.inf
    shows_values: bool = True
    shows_gaps: bool = True

    def passed_by(self, column: Column) -> Flags:
        if column.kind.is_ordered:
            passed = (column.values >= self.low) & (column.values <= self.high)
        else:
            wanted = self.containing.casefold()
            by_label = [
                wanted in name.casefold() and name not in self.hidden_labels for name in column.labels
            ]
            passed = np.array([*by_label, False])[column.values]
        return np.where(column.gaps, self.shows_gaps, passed & self.shows_values)


@dataclass(frozen=True, eq=False)
class RowView:
    """As in Excel, rows are arranged once, so that an edited row does not jump away or vanish."""

    sorted_by: int | None = None  # a column's id
    is_descending: bool = False
    filters: Mapping[int, Filter] = field(default_factory=dict)  # by column id
    _ids: Ints = field(default_factory=lambda: np.empty(0, np.intp))  # of the rows as they were, ascending
    _ranks: Ints = field(default_factory=lambda: np.empty(0, np.intp))  # their places on show, or -1

    @property
    def is_plain(self) -> bool:
        return self.sorted_by is None and not self.filters

    def sorted(self, table: Table, column: Column, is_descending: bool) -> "RowView":
        return replace(self, sorted_by=column.id, is_descending=is_descending)._arranged(table)

    def filtered(self, table: Table, column: Column, wanted: Filter) -> "RowView":
        filters = {id: each for id, each in {**self.filters, column.id: wanted}.items() if each != Filter()}
        return replace(self, filters=filters)._arranged(table)

    def for_columns_of(self, table: Table) -> "RowView":
        """A sort or filter ends with its column."""
        ids = {column.id for column in table.columns}
        if self.filters.keys() <= ids and self.sorted_by in {*ids, None}:
            return self
        filters = {id: each for id, each in self.filters.items() if id in ids}
        sorted_by = self.sorted_by if self.sorted_by in ids else None
        return replace(self, sorted_by=sorted_by, filters=filters)._arranged(table)

    def rows_in(self, table: Table) -> Ints:
        """The places of the rows on show, in order. A row added since stands before its next neighbour."""
        if self.is_plain or not len(self._ids):
            return np.arange(len(table))
        found = np.searchsorted(self._ids, table.row_ids).clip(max=len(self._ids) - 1)
        is_new = self._ids[found] != table.row_ids
        rows = np.flatnonzero(is_new | (self._ranks[found] >= 0))
        is_new, ranks = is_new[rows], np.append(self._ranks[found[rows]], len(self._ids))
        next_old = np.minimum.accumulate(np.where(is_new, len(rows), np.arange(len(rows)))[::-1])[::-1]
        return rows[np.argsort(ranks[next_old], kind="stable")]

    def _arranged(self, table: Table) -> "RowView":
        columns = {column.id: column for column in table.columns}
        rows: Ints = np.arange(len(table))
        for id in self.filters.keys() & columns.keys():
            rows = rows[self.filters[id].passed_by(columns[id])[rows]]
        if self.sorted_by in columns and self.sorted_by is not None:
            keys = _sort_keys(columns[self.sorted_by])[rows]
            rows = rows[np.argsort(-keys if self.is_descending else keys, kind="stable")]  # gaps come last
        ranks, by_id = np.full(len(table), -1), np.argsort(table.row_ids)
        ranks[rows] = np.arange(len(rows))
        return replace(self, _ids=table.row_ids[by_id], _ranks=ranks[by_id])


def _sort_keys(column: Column) -> Floats:
    if column.kind.is_ordered:
        return column.values
    ranks = np.full(len(column.labels) + 1, np.nan)
    ranks[sorted(range(len(column.labels)), key=lambda code: natural_key(column.labels[code]))] = range(
        len(ranks) - 1
    )
    return ranks[column.values]


def natural_key(text: str) -> bytes:
    """D2 comes before D10. GB18030 keeps the common Chinese characters in the order of their pinyin."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), text.casefold()).encode("gb18030", "replace")
