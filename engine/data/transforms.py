"""Tools that rework a column. Like the edits, each returns a new table."""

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


def equal_width_edges(column: Column, bands: int) -> list[float]:
    return _inner_edges(
        np.linspace(_known(column).min(), column.non_missing_values.max(), bands + 1)[1:-1], column
    )


def equal_frequency_edges(column: Column, bands: int) -> list[float]:
    """Equal values stay together, so there may be fewer bands than were asked for."""
    values, counts = np.unique(_known(column), return_counts=True)
    if len(values) < 2:
        return []
    below = np.cumsum(counts)[:-1]
    cuts = np.array([np.abs(below - counts.sum() * band / bands).argmin() for band in range(1, bands)])
    return _inner_edges(values[cuts] / 2 + values[cuts + 1] / 2, column)


def default_bin_names(edges: Sequence[float], edge_goes_up: bool) -> list[str]:
    low, high = ("≥ {edge}", "< {edge}") if edge_goes_up else ("> {edge}", "≤ {edge}")
    between = "[{low}, {high})" if edge_goes_up else "({low}, {high}]"
    middle = (between.format(low=format_exact(a), high=format_exact(b)) for a, b in pairwise(edges))
    return [high.format(edge=format_exact(edges[0])), *middle, low.format(edge=format_exact(edges[-1]))]


def assign_bins(column: Column, edges: Sequence[float], edge_goes_up: bool) -> IntArray:
    """Each row's band, or -1 for a gap. A value on an edge is in the band below, unless `edge_goes_up`."""
    if not edges or any(a >= b for a, b in pairwise(edges)):
        raise DataError(
            message("Bands need at least one edge, and the edges must rise."),
            message("Give numbers from low to high, such as 30, 50."),
        )
    return np.where(
        column.is_missing, -1, np.searchsorted(edges, column.values, "right" if edge_goes_up else "left")
    )


def add_binned_column(
    table: Table, name: str, edges: Sequence[float], names: Sequence[str], edge_goes_up: bool
) -> Table:
    """The bands are a new column that takes over the role; the numbers stay, ignored."""
    column, names = table.column(name), [trim_text(text) for text in names]
    bands = assign_bins(column, edges, edge_goes_up)
    if not all(names):
        raise DataError(message("A band has no name."), message("Type a name for each band."))
    cells = Cells.from_values(names).take(bands.clip(0))
    cells = Cells.compact(cells.numbers, np.where(bands < 0, -1, cells.codes).astype(np.int32), cells.texts)
    role = ColumnRole.TARGET if column.role is ColumnRole.TARGET else ColumnRole.INPUT
    banded = Column.from_cells(0, binned_column_name(name), cells, ColumnKind.CATEGORY, role, ParseFormat())
    banded = replace(banded, kind_set_by_user=True, role_set_by_user=True)
    return insert_column(table.with_role(name, ColumnRole.IGNORED), table.names.index(name) + 1, banded)


def rename_categories(table: Table, name: str, new_names: Mapping[str, str]) -> Table:
    """Categories that are given the same name are merged; an empty name makes gaps."""
    column = table.column(name)
    renamed = [trim_text(new_names.get(label, label)) for label in column.labels]
    rows = np.flatnonzero(~column.is_missing)
    cells = column.cells.put(rows, Cells.from_values(renamed).take(column.values[rows])).take(
        np.arange(len(table))
    )
    spelling = replace(
        column.parse_format, aliases={}, missing_markers=column.parse_format.missing_markers - set(renamed)
    )
    return table.with_column(replace(column, cells=cells)).with_kind(name, column.kind, spelling)


def compute_fill_text(column: Column, filling: FillStrategy) -> str:
    values, counts = np.unique(_known(column), return_counts=True)
    if filling is FillStrategy.MOST_FREQUENT:
        return column.text(int(np.isin(column.values, values[counts == counts.max()]).argmax()))
    value = (
        column.non_missing_values.mean()
        if filling is FillStrategy.MEAN
        else np.median(column.non_missing_values)
    )
    return replace(column, values=np.array([float(f"{value:.12g}")])).text(0)


def fill_missing(table: Table, name: str, text: str) -> Table:
    place, rows = table.names.index(name), np.flatnonzero(table.column(name).is_missing)
    filled = set_cells(
        table, {place: (rows, Cells.from_typed_texts([text]).take(np.zeros(len(rows), np.intp)))}
    )
    if filled.columns[place].is_missing.any():
        raise DataError(
            message("“{text}” is not a value that “{name}” can take.", text=text, name=name),
            message("Give a value such as those in the column."),
        )
    return filled


def forward_fill_missing(table: Table, name: str) -> Table:
    column = table.column(name)
    above = np.maximum.accumulate(np.where(column.is_missing, 0, np.arange(len(table))))
    rows = np.flatnonzero(column.is_missing)
    return set_cells(table, {table.names.index(name): (rows, column.cells.take(above[rows]))})


def drop_missing_rows(table: Table, name: str) -> Table:
    return drop_rows(table, np.flatnonzero(table.column(name).is_missing))


def assign_rows_to_split(table: Table, rows: IntArray, as_test: bool) -> Table:
    """In the column that marks rows, which is added if there is none."""
    if (column := find_split_column(table)) is None:
        cells = Cells.from_values([_("train")]).take(np.zeros(len(table), np.intp))
        added = Column.from_cells(0, _("set"), cells, ColumnKind.CATEGORY, ColumnRole.IGNORED, ParseFormat())
        table = insert_column(table, len(table.columns), replace(added, role_set_by_user=True))
        column = table.columns[-1]
    word = [*find_test_labels(column), _("test")] if as_test else [*find_train_labels(column), _("train")]
    return set_cell_texts(table, {table.names.index(column.name): (rows, word[:1] * len(rows))})


def _known(column: Column) -> FloatArray:
    if column.is_missing.all():
        raise DataError(message("“{name}” has no values.", name=column.name), message("Type some in first."))
    return column.non_missing_values


def _inner_edges(edges: FloatArray, column: Column) -> list[float]:
    """Each as short as it can be written without moving a row, and none that parts nothing."""
    values = np.sort(column.non_missing_values)

    def shortened(edge: float) -> float:
        forms = [float(f"{edge:.{digits}g}") for digits in range(4, 14)]
        sides = [(np.searchsorted(values, form), np.searchsorted(values, form, "right")) for form in forms]
        return forms[sides.index(sides[-1])]

    return [edge for edge in sorted(set(map(shortened, edges.tolist()))) if values[0] < edge < values[-1]]
