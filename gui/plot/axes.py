"""How a column's values become positions along an axis, and back."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Flags, Floats
from engine.features.schema import Schema, Value
from engine.table.column import Column, Kind
from engine.working.conditions import LOWER_BOUNDS, UPPER_BOUNDS, Condition, Relation
from gui.frame import Span

CALENDAR = (1, 2_900_000)  # the days that can be written as dates
_EMPTY_SPAN = (0.0, 10.0)
_FINEST, _FARTHEST = 1e-12, 1e300
_GOLDEN = (5**0.5 - 1) / 2
_SPREAD = 0.36  # how far from a cell's middle its points may lie


@dataclass(frozen=True, eq=False)
class Axis:
    """A category's cell is one unit wide, centred on its place in `names`."""

    column: Column
    names: tuple[str, ...]

    @classmethod
    def of(cls, column: Column) -> "Axis":
        """In the order of the labels, which no edit changes."""
        in_use = set(column.categories)
        return cls(column, tuple(name for name in column.labels if name in in_use))

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_number(self) -> bool:
        return self.column.kind.is_ordered

    @cached_property
    def positions(self) -> Floats:
        """Of every row; NaN for a gap."""
        if self.is_number:
            return self.column.values
        places = {name: place for place, name in enumerate(self.names)}
        positions: Floats = np.array([*(places.get(name, np.nan) for name in self.column.labels), np.nan])
        return positions[self.column.values]

    @cached_property
    def extent(self) -> Span:
        """From the least position to the greatest."""
        ends = [float(end.reduce(self.positions, initial=np.nan)) for end in (np.fmin, np.fmax)]
        low, high = (
            _EMPTY_SPAN if math.isnan(ends[0]) else (min(max(end, -_FARTHEST), _FARTHEST) for end in ends)
        )
        return low, high

    @cached_property
    def full_span(self) -> Span:
        if not self.is_number:
            return -0.5, max(len(self.names), 1) - 0.5
        low, high = self.extent
        margin = max(0.06 * (high - low), _FINEST * abs(low)) if high > low else 0.5 * max(abs(low), 1)
        return low - margin, high + margin

    def allows(self, span: Span) -> bool:
        """Whether a view can still be drawn."""
        (low, high), (first, last) = span, self.full_span
        return _FINEST * max(abs(low), abs(high), 1e-290) < high - low < 1000 * (last - first)

    def covers(self, positions: Floats) -> Flags:
        low, high = (-np.inf, np.inf) if self.is_number else self.full_span
        return (positions >= low) & (positions < high)

    def input_of(self, schema: Schema) -> int | None:
        kinds = [(feature.name, feature.is_number) for feature in schema.features]
        return kinds.index((self.name, self.is_number)) if (self.name, self.is_number) in kinds else None

    def encoded(self, positions: Floats, schema: Schema) -> Floats:
        """Positions as the values that the model knows."""
        if self.is_number or (place := self.input_of(schema)) is None:
            return positions
        codes = np.array([*map(schema.features[place].code, self.names), np.nan])
        return codes.take(np.floor(positions + 0.5).astype(np.intp), mode="clip")

    def value_at(self, position: float, precision: float) -> Value:
        """A number gets no more digits than `precision` calls for, and a date is a whole day."""
        if not self.is_number:
            return self.names[min(max(round(position), 0), len(self.names) - 1)] if self.names else None
        if self.column.kind is Kind.DATE:
            return float(min(max(round(position), CALENDAR[0]), CALENDAR[1]))
        return round(position, -math.floor(math.log10(max(precision, self._is_whole)))) + 0.0

    @cached_property
    def _is_whole(self) -> bool:
        """Whether the column is one of counts, as far as a few rows can tell."""
        known = self.column.known
        return len(known) >= 5 and bool((known == np.floor(known)).all())

    def position_of(self, value: Value) -> float:
        if isinstance(value, str):
            return self.names.index(value) if value in self.names else math.nan
        return math.nan if value is None else value

    def spans(self, conditions: Iterable[Condition], view: Span) -> list[Span]:
        """The stretches of the axis that meet the conditions on its column."""
        mine = [condition for condition in conditions if condition.column == self.name]
        if any(condition.relation is Relation.GAP for condition in mine):
            return []
        if self.is_number:
            low = max([view[0], *_bounds(mine, LOWER_BOUNDS)])
            high = min([view[1], *_bounds(mine, UPPER_BOUNDS)])
            return [(low, high)] if low < high else []
        tests = [({each.value for each in c.operands}, c.relation is Relation.IS) for c in mine if c.operand]
        inside = [all((name in values) == wanted for values, wanted in tests) for name in self.names]
        changes = (np.flatnonzero(np.diff([False, *inside, False])) - 0.5).tolist()
        return list(zip(changes[::2], changes[1::2], strict=True))

    def edges(self, condition: Condition) -> list[float]:
        """Where the condition begins or ceases to hold."""
        if condition.column != self.name or condition.operand is None:
            return []
        if self.is_number:
            return _bounds([condition], LOWER_BOUNDS + UPPER_BOUNDS)
        ends = (end for span in self.spans([condition], self.full_span) for end in span)
        return [end for end in ends if 0 < end < len(self.names) - 1]


def _bounds(conditions: list[Condition], relations: tuple[Relation, ...]) -> list[float]:
    return [float(c.operand.value) for c in conditions if c.operand and c.relation in relations]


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
    # As seeds in a sunflower.
    radius = _SPREAD * np.sqrt((rank + 0.5) / np.maximum(sizes[cell], 6)) * (sizes[cell] > 1)
    angle = 2 * np.pi * _GOLDEN * rank
    return x + radius * np.cos(angle), y + radius * np.sin(angle)
