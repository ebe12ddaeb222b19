"""A small chart, for the window and for Excel alike."""

from dataclasses import dataclass
from typing import Literal

from engine.arrays import Floats
from engine.messages import Message

SERIES_COLOURS = ("#1F8A70", "#D55E00", "#2B8CCB", "#CC79A7", "#B5A800", "#7A68C9", "#8C6D31", "#AA3355")


@dataclass(frozen=True, eq=False)
class Series:
    name: str | Message
    xs: Floats
    ys: Floats
    style: Literal["line", "marked", "dots", "dashed"] = "line"
    colour: int | None = None  # a place among the series' colours; None for grey


@dataclass(frozen=True, eq=False)
class Chart:
    title: Message
    across: Message
    up: Message
    series: tuple[Series, ...]
    is_of_shares: bool = False  # both axes run from 0 to 1
    names: tuple[str, ...] = ()  # if given, they stand at 0, 1, 2, … across
