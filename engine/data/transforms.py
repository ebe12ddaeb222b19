"""Binning, renaming categories and filling missing values. An edit returns a new table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import Enum, auto
from itertools import pairwise

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.data.cells import Cells
from engine.data.column import Column, ColumnKind, ColumnRole
from engine.data.column_inference import binned_column_name
from engine.data.edits import drop_rows, insert_column, set_cell_texts, set_cells
from engine.data.parsing import ParseFormat, trim_text
from engine.data.split_column import find_split_column, find_test_labels, find_train_labels
from engine.data.table import Table
from engine.errors import DataError
from engine.formatting import format_exact
from engine.messages import _, message


class FillStrategy(Enum):
    MEAN = auto()
    MEDIAN = auto()
    MOST_FREQUENT = auto()


def equal_width_edges(column: Column, bin_count: int) -> list[float]:
    """Return the inner edges of up to `bin_count` bins of equal width."""
    values = _require_values(column)
    return _round_edges(np.linspace(values.min(), values.max(), bin_count + 1)[1:-1], column)


def equal_frequency_edges(column: Column, bin_count: int) -> list[float]:
    """Return the inner edges of bins of about equal size. Equal values share a bin, so there may be fewer."""
    values, counts = np.unique(_require_values(column), return_counts=True)
    if len(values) < 2:
        return []
    below = np.cumsum(counts)[:-1]
    cuts = np.array(
        [np.abs(below - counts.sum() * index / bin_count).argmin() for index in range(1, bin_count)]
    )
    return _round_edges(values[cuts] / 2 + values[cuts + 1] / 2, column)


def default_bin_names(edges: Sequence[float], edge_goes_up: bool) -> list[str]:
    """Return a name such as "(30, 50]" for each bin."""
    texts = [format_exact(edge) for edge in edges]
    if edge_goes_up:
        middle = [f"[{low}, {high})" for low, high in pairwise(texts)]
        return [f"< {texts[0]}", *middle, f"≥ {texts[-1]}"]
    middle = [f"({low}, {high}]" for low, high in pairwise(texts)]
    return [f"≤ {texts[0]}", *middle, f"> {texts[-1]}"]


def assign_bins(column: Column, edges: Sequence[float], edge_goes_up: bool) -> IntArray:
    """Return each row's bin, or -1 if missing. A value on an edge goes below it, unless `edge_goes_up`."""
    if not edges or any(a >= b for a, b in pairwise(edges)):
        raise DataError(
            message("Bands need at least one edge, and the edges must rise."),
            message("Give numbers from low to high, such as 30, 50."),
        )
    bins = np.searchsorted(edges, column.values, "right" if edge_goes_up else "left")
    return np.where(column.is_missing, -1, bins)


def add_binned_column(
    table: Table, name: str, edges: Sequence[float], names: Sequence[str], edge_goes_up: bool
) -> Table:
    """Add a column of bin names that takes over the role of the numbers, which stay but are ignored."""
    column = table.column(name)
    names = [trim_text(text) for text in names]
    bins = assign_bins(column, edges, edge_goes_up)
    if not all(names):
        raise DataError(message("A band has no name."), message("Type a name for each band."))
    cells = Cells.from_values(names).take(bins.clip(0))
    cells = Cells.compact(cells.numbers, np.where(bins < 0, -1, cells.codes).astype(np.int32), cells.texts)
    role = ColumnRole.TARGET if column.role is ColumnRole.TARGET else ColumnRole.INPUT
    binned = Column.from_cells(0, binned_column_name(name), cells, ColumnKind.CATEGORY, role, ParseFormat())
    binned = replace(binned, kind_set_by_user=True, role_set_by_user=True)
    return insert_column(table.with_role(name, ColumnRole.IGNORED), table.names.index(name) + 1, binned)


def rename_categories(table: Table, name: str, new_names: Mapping[str, str]) -> Table:
    """Rename categories. Those that get the same name are merged, and an empty name makes them missing."""
    column = table.column(name)
    renamed = [trim_text(new_names.get(label, label)) for label in column.labels]
    rows = np.flatnonzero(~column.is_missing)
    cells = column.cells.put(rows, Cells.from_values(renamed).take(column.values[rows]))
    cells = cells.take(np.arange(len(table)))  # drops the old names from the texts
    markers = column.parse_format.missing_markers - set(renamed)
    parse_format = replace(column.parse_format, aliases={}, missing_markers=markers)
    return table.with_column(replace(column, cells=cells)).with_kind(name, column.kind, parse_format)


def compute_fill_text(column: Column, strategy: FillStrategy) -> str:
    """Return the column's mean, median or mode as text for `fill_missing`."""
    known = _require_values(column)
    if strategy is FillStrategy.MOST_FREQUENT:
        values, counts = np.unique(known, return_counts=True)
        is_mode = np.isin(column.values, values[counts == counts.max()])
        return column.text(int(is_mode.argmax()))
    value = known.mean() if strategy is FillStrategy.MEAN else np.median(known)
    return replace(column, values=np.array([float(f"{value:.12g}")])).text(0)


def fill_missing(table: Table, name: str, text: str) -> Table:
    """Type `text` into every missing cell of a column, or raise DataError if it cannot be parsed."""
    index = table.names.index(name)
    rows = np.flatnonzero(table.column(name).is_missing)
    cells = Cells.from_typed_texts([text]).take(np.zeros(len(rows), np.intp))
    filled = set_cells(table, {index: (rows, cells)})
    if filled.columns[index].is_missing.any():
        raise DataError(
            message("“{text}” is not a value that “{name}” can take.", text=text, name=name),
            message("Give a value such as those in the column."),
        )
    return filled


def forward_fill_missing(table: Table, name: str) -> Table:
    """Fill each missing cell of a column with the nearest value above it."""
    column = table.column(name)
    above = np.maximum.accumulate(np.where(column.is_missing, 0, np.arange(len(table))))
    rows = np.flatnonzero(column.is_missing)
    return set_cells(table, {table.names.index(name): (rows, column.cells.take(above[rows]))})


def drop_missing_rows(table: Table, name: str) -> Table:
    return drop_rows(table, np.flatnonzero(table.column(name).is_missing))


def assign_rows_to_split(table: Table, rows: IntArray, as_test: bool) -> Table:
    """Mark rows as test or train in the split column, which is added if there is none."""
    column = find_split_column(table)
    if column is None:
        cells = Cells.from_values([_("train")]).take(np.zeros(len(table), np.intp))
        added = Column.from_cells(0, _("set"), cells, ColumnKind.CATEGORY, ColumnRole.IGNORED, ParseFormat())
        table = insert_column(table, len(table.columns), replace(added, role_set_by_user=True))
        column = table.columns[-1]
    existing_labels = find_test_labels(column) if as_test else find_train_labels(column)
    default_label = _("test") if as_test else _("train")
    label = existing_labels[0] if existing_labels else default_label
    return set_cell_texts(table, {table.names.index(column.name): (rows, [label] * len(rows))})


def _require_values(column: Column) -> FloatArray:
    if column.is_missing.all():
        raise DataError(message("“{name}” has no values.", name=column.name), message("Type some in first."))
    return column.non_missing_values


def _round_edges(edges: FloatArray, column: Column) -> list[float]:
    """Round each edge as far as it goes without moving a row, and drop those outside the values' range."""
    values = np.sort(column.non_missing_values)

    def shorten(edge: float) -> float:
        candidates = [float(f"{edge:.{digits}g}") for digits in range(4, 14)]
        sides = [
            (np.searchsorted(values, candidate), np.searchsorted(values, candidate, "right"))
            for candidate in candidates
        ]
        return candidates[sides.index(sides[-1])]

    short_edges = sorted(set(map(shorten, edges.tolist())))
    return [edge for edge in short_edges if values[0] < edge < values[-1]]
