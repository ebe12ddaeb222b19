"""Places a threshold between two values, so that it is exactly the number, date or time that is shown."""

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.data.column import ColumnKind
from engine.formatting import SECONDS_PER_DAY
from engine.models.tree.settings import TreeSettings
from engine.preprocessing.schema import Feature

_POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])
ROUNDED_DIGITS = 5  # the significant digits of a rounded threshold, where these are enough
_MAX_DIGITS = 15
_TIME_UNITS = (1, 60, SECONDS_PER_DAY)  # in seconds, from the finest to the coarsest
_COARSEST_TIME_UNITS = {ColumnKind.DATE: SECONDS_PER_DAY, ColumnKind.TIME: 60}


def coarsest_time_unit(feature: Feature) -> int:
    """Return the most seconds to which a feature's thresholds are rounded, or 0 if it is no date or time."""
    return _COARSEST_TIME_UNITS.get(feature.kind, 0)


def thresholds_between(
    below: FloatArray, above: FloatArray, time_units: IntArray | int, settings: TreeSettings
) -> FloatArray:
    """Return thresholds that separate each pair of values, even if they are adjacent floats.

    `time_units` gives the `coarsest_time_unit` of each pair's feature.
    """
    halfway = midpoints(below, above)
    if settings.threshold_at == "rounded":
        halfway = np.where(time_units == 0, _shorten(halfway, below, above), halfway)
    is_strict = settings.on_threshold != "left"
    if is_strict:
        halfway = np.where(halfway == below, above, halfway)
    return round_to_time_units(halfway, below, above, time_units, is_strict)


def round_to_time_units(
    thresholds: FloatArray, below: FloatArray, above: FloatArray, time_units: IntArray | int, is_strict: bool
) -> FloatArray:
    """Round each date or time to the coarsest of days, minutes and seconds that both its bounds are whole in.

    A threshold for ≤ is rounded down and one for < up, so every such whole value stays on its side.
    """
    is_time = np.broadcast_to(time_units, thresholds.shape) > 0
    if not is_time.any():
        return thresholds
    seconds, below_seconds, above_seconds = (
        np.where(is_time, days, 0) * SECONDS_PER_DAY for days in (thresholds, below, above)
    )
    seconds = seconds.round(2)  # without the float's noise, which could cost a whole unit
    for unit in _TIME_UNITS:
        whole_units = np.ceil(seconds / unit) if is_strict else np.floor(seconds / unit)
        rounded = whole_units * unit / SECONDS_PER_DAY
        is_whole = (np.rint(below_seconds) % unit == 0) & (np.rint(above_seconds) % unit == 0)
        separates = goes_left(below, rounded, is_strict) & ~goes_left(above, rounded, is_strict)
        thresholds = np.where((unit <= time_units) & is_whole & separates, rounded, thresholds)
    return thresholds


def goes_left(values: FloatArray, thresholds: FloatArray | float, is_strict: bool) -> BoolArray:
    """Return whether each value takes the first branch, whose test is < if it is strict and otherwise ≤."""
    return values < thresholds if is_strict else values <= thresholds


def round_to_decimals(values: FloatArray, decimals: FloatArray) -> FloatArray:
    """Round each value to its own number of decimals, if a float holds that power of ten exactly."""
    is_exact = (decimals >= 0) & (decimals < len(_POWERS_OF_TEN))
    scale = _POWERS_OF_TEN.take((decimals * is_exact).astype(np.intp))
    return np.where(is_exact, np.rint(values * scale) / scale, values)


def snap_to_data_value(threshold: float, column: FloatArray, settings: TreeSettings) -> float:
    """Move a threshold to the training value that divides the rows in the same way.

    `column` holds the distinct values of all training rows, in ascending order.
    """
    if settings.on_threshold == "left":
        return float(column[np.searchsorted(column, threshold, "right") - 1])
    return float(column[np.searchsorted(column, threshold)])


def value_tolerance(feature: Feature, settings: TreeSettings) -> float:
    """Return how far apart two of a feature's values may be and still have no threshold between them."""
    return settings.value_tolerance if feature.kind is ColumnKind.NUMBER else 0.0


def midpoints(below: FloatArray, above: FloatArray) -> FloatArray:
    """Return the points halfway between, as a person would write them: 1.65, not 1.6500000000000001."""
    halfway = below / 2 + above / 2
    rounded = round_to_decimals(halfway, _MAX_DIGITS - _whole_digits(halfway))
    rounded = np.where((below < rounded) & (rounded < above), rounded, halfway)
    return np.where(rounded < above, rounded, below)


def _shorten(halfway: FloatArray, below: FloatArray, above: FloatArray) -> FloatArray:
    """Round each midpoint to the fewest digits, from `ROUNDED_DIGITS` up, that keep it between its bounds."""
    whole_digits = _whole_digits(halfway)
    shortest = halfway
    for digits in range(_MAX_DIGITS - 1, ROUNDED_DIGITS - 1, -1):
        rounded = round_to_decimals(halfway, np.maximum(digits - whole_digits, 0))
        shortest = np.where((below < rounded) & (rounded < above), rounded, shortest)
    return shortest


def _whole_digits(values: FloatArray) -> FloatArray:
    """Return how many digits stand before the decimal point: 3 for 120.5, and −1 for 0.05."""
    return np.floor(np.log10(np.maximum(np.abs(values), 1e-300))) + 1
