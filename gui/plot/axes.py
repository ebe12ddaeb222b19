"""How a column's values become positions along an axis, and back. No Qt here."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Flags, Floats
from engine.features.schema import UNSEEN, Schema
from engine.table.column import Column
from engine.working.conditions import Condition, Relation

Span = tuple[float, float]
_GOLDEN = (5**0.5 - 1) / 2
_SPREAD = 0.36  # how far from a cell's middle its points may lie


@dataclass(frozen=True, eq=False)
class Axis:
    """A category's cell is one unit wide, centred on its place in order of first appearance."""

    column: Column
    schema: Schema

    @property
    def is_number(self) -> bool:
        return self.column.kind.is_ordered

    @property
    def input(self) -> int | None:
        names = self.schema.names
        return names.index(self.column.name) if self.column.name in names else None

    @cached_property
    def positions(self) -> Floats:
        """Of every row; NaN for a gap."""
        if self.is_number:
            return self.column.values
        places = {name: place for place, name in enumerate(self.column.categories)}
        positions: Floats = np.array([*(places.get(name, np.nan) for name in self.column.labels), np.nan])
        return positions[self.column.values]

    def full_span(self) -> Span:
        if not self.is_number:
            return -0.5, max(len(self.column.categories), 1) - 0.5
        known = self.positions[~np.isnan(self.positions)]
        low, high = (float(known.min()), float(known.max())) if len(known) else (0, 1)
        margin = 0.06 * (high - low) or 0.5 * max(abs(low), 1)
        return low - margin, high + margin

    def covers(self, positions: Floats) -> Flags:
        low, high = (-np.inf, np.inf) if self.is_number else self.full_span()
        return (positions >= low) & (positions < high)

    def encoded(self, positions: Floats) -> Floats:
        """Positions as the values that the model knows."""
        if self.is_number or self.input is None:
            return positions
        places = {name: place for place, name in enumerate(self.schema.features[self.input].categories)}
        codes = np.array([*(places.get(name, UNSEEN) for name in self.column.categories), UNSEEN], np.float64)
        return codes.take(np.floor(positions + 0.5).astype(np.intp), mode="clip")

    def spans(self, conditions: Iterable[Condition], view: Span) -> list[Span]:
        """The stretches of the axis that meet the conditions on its column."""
        mine = [condition for condition in conditions if condition.column == self.column.name]
        if any(condition.relation is Relation.GAP for condition in mine):
            return []
        bounds = [(c.relation, c.operand.value) for c in mine if c.operand is not None]
        if self.is_number:
            low = max([view[0], *(float(value) for relation, value in bounds if relation is Relation.ABOVE)])
            high = min(
                [view[1], *(float(value) for relation, value in bounds if relation is Relation.AT_MOST)]
            )
            return [(low, high)] if low < high else []
        inside = [
            all((name == value) == (relation is Relation.IS) for relation, value in bounds)
            for name in self.column.categories
        ]
        changes = (np.flatnonzero(np.diff([False, *inside, False])) - 0.5).tolist()
        return list(zip(changes[::2], changes[1::2], strict=True))

    def edges(self, condition: Condition) -> list[float]:
        """Where the condition begins or ceases to hold."""
        if condition.column != self.column.name or condition.operand is None:
            return []
        if self.is_number:
            return [float(condition.operand.value)]
        place = self.column.categories.index(str(condition.operand.value))
        return [edge for edge in (place - 0.5, place + 0.5) if 0 < edge < len(self.column.categories) - 1]


def jittered(across: Axis, up: Axis) -> tuple[Floats, Floats]:
    """Every row's position. Rows that share a cell are spread evenly over it, the same way each time."""
    x, y = across.positions, up.positions
    if across.is_number and up.is_number:
        return x, y
    cell_x, cell_y = (
        np.zeros(len(x)) if axis.is_number else np.nan_to_num(axis.positions, nan=-1) for axis in (across, up)
    )
    _, cell, sizes = np.unique(cell_x * (cell_y.max() + 2) + cell_y, return_inverse=True, return_counts=True)
    rank = np.empty(len(x))
    rank[np.argsort(cell, kind="stable")] = np.arange(len(x)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    if across.is_number or up.is_number:
        shift = 2 * _SPREAD * ((rank * _GOLDEN + 0.5) % 1 - 0.5) * np.minimum(1, 0.3 + sizes[cell] / 40)
        return (x, y + shift) if across.is_number else (x + shift, y)
    radius = (
        _SPREAD * np.sqrt((rank + 0.5) / np.maximum(sizes[cell], 6)) * (sizes[cell] > 1)
    )  # as seeds in a sunflower
    angle = 2 * np.pi * _GOLDEN * rank
    return x + radius * np.cos(angle), y + radius * np.sin(angle)
