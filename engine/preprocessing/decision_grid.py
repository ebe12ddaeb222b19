"""A two-dimensional slice through the inputs, on which a model's predictions can be drawn."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.data.column import Column
from engine.data.row_counts import counted_rows
from engine.data.table import Table
from engine.errors import DataError
from engine.preprocessing.schema import InputValue


@dataclass(frozen=True, eq=False)
class DecisionGrid:
    """A grid of cases. Two inputs vary along the axes and the others are held; all values are encoded."""

    x_feature: int | None  # the input on the horizontal axis, or None if that axis shows no input
    y_feature: int | None
    xs: FloatArray  # ascending, for a numeric input
    ys: FloatArray
    fixed_values: FloatArray  # one value per input

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.ys), len(self.xs)

    def cases(self) -> FloatArray:
        """Return the grid's points (features × points) in row-major order, so that x varies fastest."""
        cases = np.repeat(self.fixed_values[:, None], len(self.xs) * len(self.ys), axis=1)
        x_values, y_values = np.meshgrid(self.xs, self.ys)
        if self.x_feature is not None:
            cases[self.x_feature] = x_values.ravel()
        if self.y_feature is not None:
            cases[self.y_feature] = y_values.ravel()
        return cases


@dataclass(frozen=True, eq=False)
class ThresholdHandles:
    """The straight boundaries on a decision grid that the user may drag, each a tree node's threshold."""

    node: IntArray
    is_vertical: BoolArray
    threshold: FloatArray
    is_manual: BoolArray
    line: IntArray  # the first line of the grid that lies above the threshold
    start: IntArray  # the lines of the grid that it crosses, along the other axis
    stop: IntArray


def typical_values(columns: Iterable[Column], rows: IntArray | slice = slice(None)) -> dict[str, InputValue]:
    """Return each numeric column's lower median and each other column's mode: values that really occur."""
    return {column.name: _typical_value(column, rows) for column in columns}


def typical_counted_values(table: Table, columns: Iterable[Column]) -> dict[str, InputValue]:
    """Return the typical values of the rows that count, or of all rows while the counts are unusable."""
    try:
        rows = counted_rows(table)
    except DataError:
        return typical_values(columns)
    return typical_values(columns, rows)


def values_in_row(columns: Iterable[Column], row: int) -> dict[str, InputValue]:
    """Return the value of each column in one row, by name, with None where it is missing."""
    return typical_values(columns, np.array([row]))


def _typical_value(column: Column, rows: IntArray | slice) -> InputValue:
    known = column.values[rows][~column.is_missing[rows]]
    if not len(known):
        return None
    if column.kind.is_numeric:
        middle = (len(known) - 1) // 2
        return float(np.partition(known, middle)[middle])
    return column.labels[np.bincount(known).argmax()]
