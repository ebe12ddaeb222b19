"""Tools that rework a column. Like the edits, each returns a new table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import Enum, auto
from itertools import pairwise

import numpy as np

from engine.arrays import Floats, Ints
from engine.digits import plain
from engine.errors import DataError
from engine.messages import _, message
from engine.table.cells import Cells
from engine.table.column import Column, Kind, Role
from engine.table.edits import with_cells, with_column_added, with_texts, without_rows
from engine.table.guessing import bands_name
from engine.table.marks import marks_column, test_labels, train_labels
from engine.table.spelling import Spelling, trimmed
from engine.table.table import Table


class Filling(Enum):
    MEAN = auto()
    MEDIAN = auto()
    COMMONEST = auto()


def equal_width_edges(column: Column, bands: int) -> list[float]:
    return _inner_edges(np.linspace(_known(column).min(), column.known.max(), bands + 1)[1:-1], column)


def equal_count_edges(column: Column, bands: int) -> list[float]:
    """Equal values stay together, so there may be fewer bands than were asked for."""
    values, counts = np.unique(_known(column), return_counts=True)
    if len(values) < 2:
        return []
    below = np.cumsum(counts)[:-1]
    cuts = np.array([np.abs(below - counts.sum() * band / bands).argmin() for band in range(1, bands)])
    return _inner_edges(values[cuts] / 2 + values[cuts + 1] / 2, column)


def band_names(edges: Sequence[float], edge_goes_up: bool) -> list[str]:
    low, high = ("≥ {edge}", "< {edge}") if edge_goes_up else ("> {edge}", "≤ {edge}")
    between = "[{low}, {high})" if edge_goes_up else "({low}, {high}]"
    middle = (between.format(low=plain(a), high=plain(b)) for a, b in pairwise(edges))
    return [high.format(edge=plain(edges[0])), *middle, low.format(edge=plain(edges[-1]))]


def bands_of(column: Column, edges: Sequence[float], edge_goes_up: bool) -> Ints:
    """Each row's band, or -1 for a gap. A value on an edge is in the band below, unless `edge_goes_up`."""
    if not edges or any(a >= b for a, b in pairwise(edges)):
        raise DataError(
            message("Bands need at least one edge, and the edges must rise."),
            message("Give numbers from low to high, such as 30, 50."),
        )
    return np.where(
        column.gaps, -1, np.searchsorted(edges, column.values, "right" if edge_goes_up else "left")
    )


def with_bands(
    table: Table, name: str, edges: Sequence[float], names: Sequence[str], edge_goes_up: bool
) -> Table:
    """The bands are a new column that takes over the role; the numbers stay, ignored."""
    column, names = table.column(name), [trimmed(text) for text in names]
    bands = bands_of(column, edges, edge_goes_up)
    if not all(names):
        raise DataError(message("A band has no name."), message("Type a name for each band."))
    cells = Cells.of(names).take(bands.clip(0))
    cells = Cells.lean(cells.numbers, np.where(bands < 0, -1, cells.codes).astype(np.int32), cells.texts)
    role = Role.TARGET if column.role is Role.TARGET else Role.INPUT
    banded = Column.of(0, bands_name(name), cells, Kind.CATEGORY, role, Spelling())
    banded = replace(banded, kind_is_chosen=True, role_is_chosen=True)
    return with_column_added(table.with_role(name, Role.IGNORED), table.names.index(name) + 1, banded)


def with_categories_renamed(table: Table, name: str, new_names: Mapping[str, str]) -> Table:
    """Categories that are given the same name are merged; an empty name makes gaps."""
    column = table.column(name)
    renamed = [trimmed(new_names.get(label, label)) for label in column.labels]
    rows = np.flatnonzero(~column.gaps)
    cells = column.cells.put(rows, Cells.of(renamed).take(column.values[rows])).take(np.arange(len(table)))
    spelling = replace(column.spelling, aliases={}, gap_marks=column.spelling.gap_marks - set(renamed))
    return table.with_column(replace(column, cells=cells)).with_kind(name, column.kind, spelling)


def typical_text(column: Column, filling: Filling) -> str:
    values, counts = np.unique(_known(column), return_counts=True)
    if filling is Filling.COMMONEST:
        return column.text(int(np.isin(column.values, values[counts == counts.max()]).argmax()))
    value = column.known.mean() if filling is Filling.MEAN else np.median(column.known)
    return replace(column, values=np.array([float(f"{value:.12g}")])).text(0)


def with_gaps_filled(table: Table, name: str, text: str) -> Table:
    place, rows = table.names.index(name), np.flatnonzero(table.column(name).gaps)
    filled = with_cells(table, {place: (rows, Cells.typed([text]).take(np.zeros(len(rows), np.intp)))})
    if filled.columns[place].gaps.any():
        raise DataError(
            message("“{text}” is not a value that “{name}” can take.", text=text, name=name),
            message("Give a value such as those in the column."),
        )
    return filled


def with_gaps_filled_from_above(table: Table, name: str) -> Table:
    column = table.column(name)
    above = np.maximum.accumulate(np.where(column.gaps, 0, np.arange(len(table))))
    rows = np.flatnonzero(column.gaps)
    return with_cells(table, {table.names.index(name): (rows, column.cells.take(above[rows]))})


def without_gap_rows(table: Table, name: str) -> Table:
    return without_rows(table, np.flatnonzero(table.column(name).gaps))


def with_rows_marked(table: Table, rows: Ints, as_test: bool) -> Table:
    """In the column that marks rows, which is added if there is none."""
    if (column := marks_column(table)) is None:
        cells = Cells.of([_("train")]).take(np.zeros(len(table), np.intp))
        added = Column.of(0, _("set"), cells, Kind.CATEGORY, Role.IGNORED, Spelling())
        table = with_column_added(table, len(table.columns), replace(added, role_is_chosen=True))
        column = table.columns[-1]
    word = [*test_labels(column), _("test")] if as_test else [*train_labels(column), _("train")]
    return with_texts(table, {table.names.index(column.name): (rows, word[:1] * len(rows))})


def _known(column: Column) -> Floats:
    if column.gaps.all():
        raise DataError(message("“{name}” has no values.", name=column.name), message("Type some in first."))
    return column.known


def _inner_edges(edges: Floats, column: Column) -> list[float]:
    """Each as short as it can be written without moving a row, and none that parts nothing."""
    values = np.sort(column.known)

    def shortened(edge: float) -> float:
        forms = [float(f"{edge:.{digits}g}") for digits in range(4, 14)]
        sides = [(np.searchsorted(values, form), np.searchsorted(values, form, "right")) for form in forms]
        return forms[sides.index(sides[-1])]

    return [edge for edge in sorted(set(map(shortened, edges.tolist()))) if values[0] < edge < values[-1]]
