"""What a model can find out about itself on request, for the window and the report alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from engine.arrays import FloatArray, IntArray
from engine.messages import Message
from engine.progress import Progress
from engine.working.chart import Chart

T_co = TypeVar("T_co", covariant=True)


@dataclass(frozen=True, eq=False)
class ColumnImportances:
    """A figure for each column, the greatest first."""

    names: Sequence[str]
    values: FloatArray
    standard_deviations: FloatArray | None = None  # standard deviations
    is_proportion: bool = True


@dataclass(frozen=True, eq=False)
class RowStatistic:
    title: Message
    values: FloatArray  # NaN for a row that has none
    is_integer: bool = False


@dataclass(frozen=True, eq=False)
class RowStatistics:
    rows: IntArray  # places in the table
    statistics: Sequence[RowStatistic]
    is_ranked: bool = False  # on show, the row with the greatest first figure comes first
    notable_rows: Sequence[tuple[Message, int]] = ()  # each with what it stands for


@dataclass(frozen=True, eq=False)
class Diagnostic(Generic[T_co]):
    title: Message
    description: Message
    compute: Callable[[Progress], T_co]
    is_too_large_for_report: bool = False  # too much for the report


Diagnostics = Sequence[Diagnostic[Chart | RowStatistics]]
