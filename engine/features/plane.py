"""A flat slice through the inputs, on which a model's answers can be drawn."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.features.schema import Value
from engine.table.column import Column


@dataclass(frozen=True, eq=False)
class Plane:
    """A grid of cases. Two inputs vary along the axes and the others are held; all values are encoded."""

    across: int | None  # the input on the horizontal axis, or None if that axis shows no input
    up: int | None
    xs: Floats  # numbers ascend
    ys: Floats
    held: Floats  # one value per input

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.ys), len(self.xs)

    def cases(self) -> Floats:
        """Inputs × points, a line of the grid after the other."""
        cases = np.repeat(self.held[:, None], len(self.xs) * len(self.ys), axis=1)
        for place, values in zip((self.across, self.up), np.meshgrid(self.xs, self.ys), strict=True):
            if place is not None:
                cases[place] = values.ravel()
        return cases


@dataclass(frozen=True, eq=False)
class Handles:
    """The straight boundaries on a plane that the user may move, each the threshold of a node."""

    node: Ints
    is_upright: Flags
    threshold: Floats
    is_by_hand: Flags
    start: Ints  # the lines of the grid that it crosses, along the other axis
    stop: Ints


def typical_values(columns: Iterable[Column], rows: Ints | slice = slice(None)) -> dict[str, Value]:
    """The middle value of each number and the commonest of each category: values that really occur."""
    return {column.name: _typical(column, rows) for column in columns}


def values_in_row(columns: Iterable[Column], row: int) -> dict[str, Value]:
    return typical_values(columns, np.array([row]))


def _typical(column: Column, rows: Ints | slice) -> Value:
    known = column.values[rows][~column.gaps[rows]]
    if not len(known):
        return None
    if column.kind.is_ordered:
        middle = (len(known) - 1) // 2
        return float(np.partition(known, middle)[middle])
    return column.labels[np.bincount(known).argmax()]
