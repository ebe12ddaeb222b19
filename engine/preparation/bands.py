"""Cutting a column of numbers into bands."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.data.cells import Cells
from engine.data.column import Column, ColumnKind, ColumnRole
from engine.data.column_inference import find_unused_name
from engine.data.parsing import ParseFormat
from engine.data.preparation_step import ColumnStep
from engine.data.table import Table, assign_role
from engine.errors import DataError
from engine.formatting import format_exact
from engine.messages import ItemList, Message, _, message
from engine.preparation.columns import with_derived_column


@dataclass(frozen=True)
class Bands(ColumnStep):
    """Adds a column of band names, which takes over the role of the numbers. They stay, ignored."""

    name: str
    edges: tuple[float, ...]  # the inner ones, ascending
    band_names: tuple[str, ...]
    is_left_closed: bool = False  # whether a value on an edge goes into the band above it

    @classmethod
    def with_default_names(cls, table: Table, column: str, edges: Sequence[float]) -> Self:
        """Return the step for these edges, which may be none yet, with an unused name for its column."""
        name = find_unused_name(_("{name} (bands)", name=column), table.names)
        band_names = default_bin_names(edges, is_left_closed=False) if edges else []
        return cls(column, name, tuple(edges), tuple(band_names))

    @property
    def output(self) -> str:
        return self.name

    @property
    def added_column(self) -> str:
        return self.name

    def check(self, table: Table) -> None:
        if not all(self.band_names):
            raise DataError(message("A band has no name."), message("Type a name for each band."))
        column = table.column(self.column)
        values = column.non_missing_values
        if column.kind is not ColumnKind.NUMBER or len(np.unique(values)) < 2:
            return
        if not np.ptp(assign_bins(column, self.edges, self.is_left_closed)[~column.is_missing]):
            raise DataError(
                message(
                    "All rows would be in one band, because “{name}” runs from {least} to {most}.",
                    name=column.name,
                    least=format_exact(values.min()),
                    most=format_exact(values.max()),
                ),
                message("Give edges in that range. A percentage needs its sign, as in 30%."),
            )

    def apply(self, table: Table) -> Table:
        column = table.column(self.column)
        # Class codes are categories only while they are the target, which the bands now become.
        numbers = column.parse_as(ColumnKind.NUMBER) if column.holds_class_codes else column
        if numbers.kind is not ColumnKind.NUMBER:
            raise DataError(
                message("“{name}” does not hold numbers.", name=column.name),
                message("Change its kind to Number."),
            )
        bins = assign_bins(numbers, self.edges, self.is_left_closed)
        cells = Cells.from_values([*self.band_names, ""]).take(bins)
        position = table.names.index(self.column) + 1
        categories = list(dict.fromkeys(map(ParseFormat().parse_category, self.band_names)))
        banded = with_derived_column(table, self.name, cells, ColumnKind.CATEGORY, position, categories)
        return banded if self.name in table.names else _hand_over_role(banded, self.column, self.name)

    def describe(self) -> Message:
        edges = ItemList(list(map(format_exact, self.edges)))
        return message(
            "“{name}” cuts “{column}” at {edges}.", name=self.name, column=self.column, edges=edges
        )

    def with_renamed_columns(self, new_names: Mapping[str, str]) -> Self:
        return replace(super().with_renamed_columns(new_names), name=new_names.get(self.name, self.name))

    def after_removal(self, before: Table, after: Table) -> Table:
        role = before.column(self.name).role
        is_still_replaced = (
            self.column in after.names and after.column(self.column).role is ColumnRole.IGNORED
        )
        return after.with_role(self.column, role) if is_still_replaced else after


def _hand_over_role(table: Table, old_name: str, new_name: str) -> Table:
    old = table.column(old_name)
    role = ColumnRole.TARGET if old.role is ColumnRole.TARGET else ColumnRole.INPUT
    table = table.with_column(replace(assign_role(old, ColumnRole.IGNORED), role_set_by_user=True))
    return table.with_column(
        replace(table.column(new_name), role=role, role_set_by_user=role is ColumnRole.TARGET)
    )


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


def default_bin_names(edges: Sequence[float], is_left_closed: bool) -> list[str]:
    """Return a name such as "(30, 50]" for each bin."""
    _require_rising(edges)
    texts = [format_exact(edge) for edge in edges]
    if is_left_closed:
        middle = [f"[{low}, {high})" for low, high in pairwise(texts)]
        return [f"< {texts[0]}", *middle, f"≥ {texts[-1]}"]
    middle = [f"({low}, {high}]" for low, high in pairwise(texts)]
    return [f"≤ {texts[0]}", *middle, f"> {texts[-1]}"]


def assign_bins(column: Column, edges: Sequence[float], is_left_closed: bool) -> IntArray:
    """Return each row's bin, or -1 if missing. A value on an edge goes below it, unless `is_left_closed`."""
    _require_rising(edges)
    bins = np.searchsorted(edges, column.values, "right" if is_left_closed else "left")
    return np.where(column.is_missing, -1, bins)


def _require_values(column: Column) -> FloatArray:
    if column.is_missing.all():
        raise DataError(message("“{name}” has no values.", name=column.name), message("Type some in first."))
    return column.non_missing_values


def _round_edges(edges: FloatArray, column: Column) -> list[float]:
    """Round each edge to the fewest digits that keep every row in its bin. Drop those outside the values."""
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


def _require_rising(edges: Sequence[float]) -> None:
    if not edges or np.isnan(edges).any() or any(low >= high for low, high in pairwise(edges)):
        raise DataError(
            message("Bands need at least one edge, and the edges must rise."),
            message("Give numbers from low to high, such as 30, 50."),
        )
