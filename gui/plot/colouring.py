"""The plot colours by class or, where a number is predicted, by one of a few dozen shades."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor

from engine.arrays import Ints
from engine.methods.model import Model
from gui.theme import number_colour, share_of

_SHADES = 48


def shades() -> list[QColor]:
    return [number_colour(shade / (_SHADES - 1)) for shade in range(_SHADES)]


def colour_places(model: Model, answers: NDArray[Any]) -> Ints:
    """Classes keep their places. A number gets that of its shade, and a gap -1."""
    if model.classes:
        return answers
    along = np.clip(share_of(answers, model.data.value_range), 0, 1) * (_SHADES - 1)
    places: Ints = np.nan_to_num(along.round(), nan=-1).astype(np.intp)
    return places
