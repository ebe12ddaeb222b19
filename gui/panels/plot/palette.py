"""The plot's colours: one for each class or, where a number is predicted, a few dozen shades."""

from functools import cache

import numpy as np
from PySide6.QtGui import QColor

from engine.arrays import FloatArray, IntArray
from engine.data.column import Column
from gui.theme.colours import CLASS_COLOUR_COUNT, Theme, class_colour, normalise_to_range, sequential_colour

PALETTE_SIZE = 2 * CLASS_COLOUR_COUNT  # a multiple, so that a class's code modulo this keeps its colour


def colour_codes(target: Column) -> IntArray:
    """Return each row's index among the labels, or its number's shade; -1 where the target is missing."""
    if not target.kind.is_numeric:
        return target.values.astype(np.intp)
    values = target.non_missing_values
    return shade_codes(target.values, (values.min(), values.max()) if len(values) else (0, 1))


def shade_codes(numbers: FloatArray, extent: tuple[float, float]) -> IntArray:
    """Return the palette index of each number within a range of numbers, or -1 for NaN."""
    scaled = np.clip(normalise_to_range(numbers, extent), 0, 1) * (PALETTE_SIZE - 1)
    return np.nan_to_num(scaled.round(), nan=-1).astype(np.intp)


@cache
def palette(theme: Theme, has_classes: bool) -> tuple[QColor, ...]:
    """Return `PALETTE_SIZE` colours, and then one for rows whose target is missing."""
    if has_classes:
        colours = [class_colour(index) for index in range(PALETTE_SIZE)]
    else:
        colours = [sequential_colour(index / (PALETTE_SIZE - 1)) for index in range(PALETTE_SIZE)]
    return (*colours, theme.colour("muted"))


def palette_indices(codes: IntArray) -> IntArray:
    """Return the index in `palette` of each of the `colour_codes`."""
    return np.where(codes < 0, PALETTE_SIZE, codes % PALETTE_SIZE)
