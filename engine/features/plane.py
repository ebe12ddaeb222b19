"""A flat slice through the inputs, on which a model's answers can be drawn."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.features.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Plane:
    """A grid of cases. Two inputs vary along the axes and the others are held; all values are encoded."""

    across: int | None  # the input on the horizontal axis, or None if that axis shows no input
    up: int | None
    xs: Floats
    ys: Floats
    held: Floats  # one value per input


def typical_case(data: Dataset, rows: Ints | None = None) -> Floats:
    """The middle value of each number and the commonest of each category: values that really occur.

    `rows` are places in the table; by default all training rows count.
    """
    chosen = slice(None) if rows is None else np.searchsorted(data.rows, rows)
    case = np.full(len(data.x), np.nan)
    for place, feature in enumerate(data.schema.features):
        values = data.x[place, chosen]
        known = values[~np.isnan(values)]
        if len(known) and feature.is_number:
            case[place] = np.quantile(known, 0.5, method="lower")
        elif len(known):
            case[place] = np.bincount(known.astype(np.intp)).argmax()
    return case
