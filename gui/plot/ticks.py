"""Round numbers, dates or the names of categories along an axis."""

import math

import numpy as np

from engine.digits import DAY_ZERO
from engine.table.column import Kind
from gui.frame import Span
from gui.plot.axes import CALENDAR, Axis
from gui.round_numbers import Tick, round_step, round_ticks

_LONGEST_NAME = 18  # characters
_DAYS_IN = {"Y": 365.25, "M": 30.4, "D": 1}


def ticks_of(axis: Axis, span: Span, most: float) -> list[Tick]:
    low, high = span
    least_step = (high - low) / max(most, 1.5)
    if axis.column.kind is Kind.DATE:
        return _dates(max(low, CALENDAR[0]), min(high, CALENDAR[1]), least_step)
    if axis.is_number:
        return round_ticks(span, most)
    every, middle = math.ceil(least_step), (low + high) / 2
    places = range(max(0, math.ceil(low / every) * every), min(len(axis.names), math.floor(high) + 1), every)
    if not places and 0 <= round(middle) < len(axis.names):  # zoomed in on a part of one cell
        return [(middle, _short(axis.names[round(middle)]))]
    return [(place, _short(axis.names[place])) for place in places]


def _dates(low: float, high: float, least_step: float) -> list[Tick]:
    if low > high:
        return []
    unit = "Y" if least_step > 183 else "M" if least_step > 15 else "D"
    needed = max(least_step / _DAYS_IN[unit], 1)
    step = next(n for n in (1, 2, 3, 6, 12) if n >= needed) if unit == "M" else int(round_step(needed))
    zero = np.datetime64(DAY_ZERO, "D")
    first, last = ((zero + int(days)).astype(f"datetime64[{unit}]").astype(int) for days in (low, high))
    dates = np.arange(first - first % step, last + 1, step).astype(f"datetime64[{unit}]")
    days = (dates.astype("datetime64[D]") - zero).astype(float).tolist()
    return [(day, str(date)) for day, date in zip(days, dates, strict=True) if low <= day <= high]


def _short(name: str) -> str:
    name = " ".join(name.split())
    return name if len(name) <= _LONGEST_NAME else f"{name[:8]}…{name[-9:]}"
