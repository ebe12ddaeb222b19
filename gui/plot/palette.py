"""The plot colours by class or, where a number is predicted, by one of a few dozen shades."""

from functools import cache

import numpy as np
from PySide6.QtGui import QColor

from engine.arrays import Floats, Ints
from engine.table.column import Column
from gui.theme import COLOUR_COUNT, Theme, class_colour, number_colour, share_of

SLOTS = 2 * COLOUR_COUNT  # as many classes as this repeat the colours exactly


def colour_places(target: Column) -> Ints:
    """A class's place among the labels, or a number's shade; -1 for a gap."""
    if not target.kind.is_ordered:
        return target.values.astype(np.intp)
    return shades_of(target.values, (target.known.min(), target.known.max()) if len(target.known) else (0, 1))


def shades_of(numbers: Floats, extent: tuple[float, float]) -> Ints:
    along = np.clip(share_of(numbers, extent), 0, 1) * (SLOTS - 1)
    shades: Ints = np.nan_to_num(along.round(), nan=-1).astype(np.intp)
    return shades


@cache
def palette(theme: Theme, has_classes: bool) -> tuple[QColor, ...]:
    """A colour for each slot, then one for a row with no answer."""
    colours = (
        class_colour(slot) if has_classes else number_colour(slot / (SLOTS - 1)) for slot in range(SLOTS)
    )
    return (*colours, theme.colour("muted"))


def slots_of(places: Ints) -> Ints:
    return np.where(places < 0, SLOTS, places % SLOTS)
