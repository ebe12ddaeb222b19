"""Statistics that a model computes about itself on request, for both the window and the report."""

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
    """The importance of each column, in descending order."""

    names: Sequence[str]
    values: FloatArray
    standard_deviations: FloatArray | None = None
    is_proportion: bool = True  # the values are shown as percentages


@dataclass(frozen=True, eq=False)
class RowStatistic:
    """One number for each row, such as an outlier score."""

    title: Message
    values: FloatArray  # NaN for a row that has none
    is_integer: bool = False


@dataclass(frozen=True, eq=False)
class RowStatistics:
    """Several statistics of the same rows."""

    rows: IntArray  # distinct indices into the table
    statistics: Sequence[RowStatistic]
    is_ranked: bool = False  # rows are shown in descending order of the first statistic
    notable_rows: Sequence[tuple[Message, int]] = ()  # pairs of a description and a row


@dataclass(frozen=True, eq=False)
class Diagnostic(Generic[T_co]):
    """A named computation that runs only when its result is wanted."""

    title: Message
    description: Message
    compute: Callable[[Progress], T_co]
    is_too_large_for_report: bool = False


Diagnostics = Sequence[Diagnostic[Chart | RowStatistics]]
