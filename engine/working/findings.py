"""What a model can find out about itself on request, for the window and the report alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from engine.arrays import Floats, Ints
from engine.messages import Message
from engine.progress import Progress
from engine.working.chart import Chart

T_co = TypeVar("T_co", covariant=True)


@dataclass(frozen=True, eq=False)
class Bars:
    """A figure for each column, the greatest first."""

    names: Sequence[str]
    values: Floats
    spreads: Floats | None = None  # standard deviations
    is_of_shares: bool = True


@dataclass(frozen=True, eq=False)
class RowFigure:
    title: Message
    values: Floats  # NaN for a row that has none
    is_whole: bool = False


@dataclass(frozen=True, eq=False)
class RowFigures:
    rows: Ints  # places in the table
    figures: Sequence[RowFigure]
    is_ranked: bool = False  # on show, the row with the greatest first figure comes first
    named_rows: Sequence[tuple[Message, int]] = ()  # each with what it stands for


@dataclass(frozen=True, eq=False)
class Finding(Generic[T_co]):
    title: Message
    meaning: Message
    work: Callable[[Progress], T_co]
    is_bulky: bool = False  # too much for the report


Findings = Sequence[Finding[Chart | RowFigures]]
