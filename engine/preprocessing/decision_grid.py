"""A flat slice through the inputs, on which a model's answers can be drawn."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.data.column import Column
from engine.preprocessing.schema import InputValue


@dataclass(frozen=True, eq=False)
class DecisionGrid:
    """A grid of cases. Two inputs vary along the axes and the others are held; all values are encoded."""

    x_feature: int | None  # the input on the horizontal axis, or None if that axis shows no input
    y_feature: int | None
    xs: FloatArray  # numbers ascend
    ys: FloatArray
    fixed_values: FloatArray  # one value per input

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.ys), len(self.xs)

    def cases(self) -> FloatArray:
        """Inputs × points, a line of the grid after the other."""
        cases = np.repeat(self.fixed_values[:, None], len(self.xs) * len(self.ys), axis=1)
        for place, values in zip(
            (self.x_feature, self.y_feature), np.meshgrid(self.xs, self.ys), strict=True
        ):
            if place is not None:
                cases[place] = values.ravel()
        return cases


@dataclass(frozen=True, eq=False)
class ThresholdHandles:
    """The straight boundaries on a plane that the user may move, each the threshold of a node."""

    node: IntArray
    is_vertical: BoolArray
    threshold: FloatArray
    is_manual: BoolArray
    start: IntArray  # the lines of the grid that it crosses, along the other axis
    stop: IntArray


def typical_values(columns: Iterable[Column], rows: IntArray | slice = slice(None)) -> dict[str, InputValue]:
    """The middle value of each number and the commonest of each category: values that really occur."""
    return {column.name: _typical(column, rows) for column in columns}


def values_in_row(columns: Iterable[Column], row: int) -> dict[str, InputValue]:
    return typical_values(columns, np.array([row]))


def _typical(column: Column, rows: IntArray | slice) -> InputValue:
    known = column.values[rows][~column.is_missing[rows]]
    if not len(known):
        return None
    if column.kind.is_numeric:
        middle = (len(known) - 1) // 2
        return float(np.partition(known, middle)[middle])
    return column.labels[np.bincount(known).argmax()]
