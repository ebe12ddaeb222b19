"""How a column's values become positions along an axis, and back."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import BoolArray, FloatArray
from engine.data.column import Column, ColumnKind
from engine.preprocessing.schema import InputValue, Schema
from engine.working.conditions import LOWER_BOUNDS, UPPER_BOUNDS, Condition, Relation
from gui.plotting.view_transform import AxisRange

FIRST_DAY = 1
LAST_DAY = 2_900_000  # later days cannot be written as dates
GOLDEN_RATIO = (5**0.5 - 1) / 2  # its multiples spread evenly over [0, 1)
_EMPTY_EXTENT = (0.0, 10.0)
_MIN_RELATIVE_SPAN = 1e-12
_MAX_POSITION = 1e300
_MINUTES_PER_DAY = 1440
_MAX_JITTER = 0.36  # in cell widths from the middle of a category's cell


@dataclass(frozen=True, eq=False)
class Axis:
    """A column shown along x or y.

    A number's position is its value. A category has a cell one unit wide, centred on its index in
    `categories`.
    """

    column: Column
    categories: tuple[str, ...]

    @classmethod
    def from_column(cls, column: Column) -> "Axis":
        """Return an axis whose categories are in their listed order, or else in one that no edit changes."""
        in_use = set(column.categories)
        return cls(column, column.sort_categories(label for label in column.labels if label in in_use))

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_numeric(self) -> bool:
        return self.column.kind.is_numeric

    @cached_property
    def positions(self) -> FloatArray:
        """The position of each row, with shape (n_rows,). It is NaN where the value is missing."""
        if self.is_numeric:
            return self.column.values
        indices = {category: index for index, category in enumerate(self.categories)}
        label_positions = [indices.get(label, np.nan) for label in self.column.labels]
        by_code: FloatArray = np.array([*label_positions, np.nan])  # a missing value has the code -1
        return by_code[self.column.values]

    @cached_property
    def extent(self) -> AxisRange:
        """The smallest and the largest position of any row."""
        low = np.fmin.reduce(self.positions, initial=np.nan)
        high = np.fmax.reduce(self.positions, initial=np.nan)
        if math.isnan(low):
            return _EMPTY_EXTENT
        low, high = np.clip([low, high], -_MAX_POSITION, _MAX_POSITION).tolist()
        return low, high

    @cached_property
    def full_span(self) -> AxisRange:
        """The range that shows every row, with a margin."""
        if not self.is_numeric:
            return -0.5, max(len(self.categories), 1) - 0.5
        low, high = self.extent
        if high > low:
            margin = max(0.06 * (high - low), _MIN_RELATIVE_SPAN * abs(low))
        else:
            margin = 0.5 * max(abs(low), 1)
        return low - margin, high + margin

    def can_show(self, span: AxisRange) -> bool:
        """Return whether a range is wide enough for floating point, and narrow enough to find the rows in."""
        low, high = span
        full_low, full_high = self.full_span
        min_width = _MIN_RELATIVE_SPAN * max(abs(low), abs(high), 1e-290)
        max_width = 1000 * (full_high - full_low)
        return min_width < high - low < max_width

    def has_value_at(self, positions: FloatArray) -> BoolArray:
        """Return False for each position that lies beyond the first or the last category."""
        low, high = (-np.inf, np.inf) if self.is_numeric else self.full_span
        return (positions >= low) & (positions < high)

    def feature_index(self, schema: Schema) -> int | None:
        """Return the index of this column among a model's features, or None if it is not one of them."""
        for index, feature in enumerate(schema.features):
            if feature.name == self.name and feature.is_numeric == self.is_numeric:
                return index
        return None

    def encode(self, positions: FloatArray, schema: Schema) -> FloatArray:
        """Return positions as the feature values that a model with this schema takes."""
        index = self.feature_index(schema)
        if self.is_numeric or index is None:
            return positions
        codes = np.array([*map(schema.features[index].encode_value, self.categories), np.nan])
        cells = np.floor(positions + 0.5).astype(np.intp)
        return codes.take(cells, mode="clip")

    def value_at(self, position: float, precision: float) -> InputValue:
        """Return the category, whole day or minute, or the number rounded to `precision`, at a position."""
        if not self.is_numeric:
            if not self.categories:
                return None
            return self.categories[min(max(round(position), 0), len(self.categories) - 1)]
        if self.column.kind is ColumnKind.DATE:
            return float(min(max(round(position), FIRST_DAY), LAST_DAY))
        if self.column.kind is ColumnKind.TIME:
            return round(position * _MINUTES_PER_DAY) / _MINUTES_PER_DAY
        if self._holds_integers:
            precision = max(precision, 1)
        return round(position, -math.floor(math.log10(precision))) + 0.0  # adding zero turns -0.0 into 0.0

    @cached_property
    def _holds_integers(self) -> bool:
        values = self.column.non_missing_values
        return len(values) >= 5 and bool((values == np.floor(values)).all())

    def position_of(self, value: InputValue) -> float:
        """Return the position of a value, or NaN if it has none."""
        if isinstance(value, str):
            return self.categories.index(value) if value in self.categories else math.nan
        return math.nan if value is None else value

    def spans_satisfying(self, conditions: Iterable[Condition], view: AxisRange) -> list[AxisRange]:
        """Return the intervals of the axis that satisfy all the conditions on its column.

        On a numeric axis, they are clipped to `view`.
        """
        own_conditions = [condition for condition in conditions if condition.column == self.name]
        if any(condition.relation is Relation.MISSING for condition in own_conditions):
            return []
        if self.is_numeric:
            low = max([view[0], *_bounds(own_conditions, LOWER_BOUNDS)])
            high = min([view[1], *_bounds(own_conditions, UPPER_BOUNDS)])
            return [(low, high)] if low < high else []
        is_inside = np.ones(len(self.categories), np.bool_)
        for condition in own_conditions:
            if condition.operand:
                listed = {operand.value for operand in condition.operands}
                is_listed = np.array([category in listed for category in self.categories], np.bool_)
                is_inside &= is_listed == (condition.relation is Relation.IS)
        ends = (np.flatnonzero(np.diff([False, *is_inside, False])) - 0.5).tolist()
        return list(zip(ends[::2], ends[1::2], strict=True))

    def boundaries(self, condition: Condition) -> list[float]:
        """Return the positions at which a condition begins or ceases to hold."""
        if condition.column != self.name or condition.operand is None:
            return []
        if self.is_numeric:
            return _bounds([condition], LOWER_BOUNDS + UPPER_BOUNDS)
        ends = (end for span in self.spans_satisfying([condition], self.full_span) for end in span)
        return [end for end in ends if 0 < end < len(self.categories) - 1]


def _bounds(conditions: list[Condition], relations: tuple[Relation, ...]) -> list[float]:
    """Return the thresholds of the conditions that have one of these relations."""
    return [
        float(condition.operand.value)
        for condition in conditions
        if condition.operand and condition.relation in relations
    ]


def jittered_positions(x_axis: Axis, y_axis: Axis) -> tuple[FloatArray, FloatArray]:
    """Return the x and the y of every row, each with shape (n_rows,).

    Rows that share a category are spread over its cell, in the same way each time.
    """
    x = x_axis.positions
    y = y_axis.positions
    if x_axis.is_numeric and y_axis.is_numeric:
        return x, y
    y_cells = _cell_indices(y_axis)
    keys = _cell_indices(x_axis) * (y_cells.max(initial=0) + 2) + y_cells
    _keys, cells, counts = np.unique(keys, return_inverse=True, return_counts=True)
    cell_starts = counts.cumsum() - counts
    ranks = np.empty(len(x))  # of each row among those in its cell
    ranks[np.argsort(cells, kind="stable")] = np.arange(len(x)) - np.repeat(cell_starts, counts)
    sizes = counts[cells]
    if x_axis.is_numeric or y_axis.is_numeric:
        offsets = (ranks * GOLDEN_RATIO + 0.5) % 1 - 0.5
        spread = np.minimum(1, 0.3 + sizes / 40)  # a few rows stay near the middle of their cell
        shift = 2 * _MAX_JITTER * offsets * spread
        return (x, y + shift) if x_axis.is_numeric else (x + shift, y)
    # A sunflower spiral fills a disc evenly.
    radius = np.where(sizes > 1, _MAX_JITTER * np.sqrt((ranks + 0.5) / np.maximum(sizes, 6)), 0)
    angle = math.tau * GOLDEN_RATIO * ranks
    return x + radius * np.cos(angle), y + radius * np.sin(angle)


def _cell_indices(axis: Axis) -> FloatArray:
    """Return each row's category index, or -1 where it is missing. A numeric axis is a single cell."""
    return np.zeros(len(axis.positions)) if axis.is_numeric else np.nan_to_num(axis.positions, nan=-1)
