"""A chart as data. The window and the Excel report each draw it in their own way."""

from dataclasses import dataclass
from typing import Literal

from engine.arrays import FloatArray
from engine.data.column import ColumnKind
from engine.messages import Message

SERIES_COLOURS = ("#1F8A70", "#D55E00", "#2B8CCB", "#CC79A7", "#B5A800", "#7A68C9", "#8C6D31", "#AA3355")


@dataclass(frozen=True, eq=False)
class Series:
    """One line or one set of dots. All its arrays have the shape (points,)."""

    name: str | Message
    xs: FloatArray
    ys: FloatArray
    style: Literal["line", "marked", "dots", "dashed"] = "line"  # "marked" is a line with dots on it
    colour: int | None = None  # an index into SERIES_COLOURS, which wraps around; None is grey
    y_errors: FloatArray | None = None  # drawn as a band from y − error to y + error


@dataclass(frozen=True, eq=False)
class Chart:
    """Series that share a pair of axes."""

    title: Message
    x_label: Message
    y_label: Message
    series: tuple[Series, ...]
    is_unit_square: bool = False  # both axes run from 0 to 1
    x_categories: tuple[str, ...] = ()  # if given, these are the tick labels at x = 0, 1, 2, …
    is_log_x: bool = False
    x_kind: ColumnKind | None = None  # if given, x is a column's number, date or time, and is written in full
    highlighted: int | None = None  # the index of the first series' chosen point, such as the best threshold
    is_on_working_sheet: bool = False  # the report draws it in its step; most would only repeat a table
