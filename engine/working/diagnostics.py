"""Statistics that a model computes about itself on request, for both the window and the report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from engine.arrays import FloatArray, IntArray
from engine.formatting import format_percent, format_rounded, format_significant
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
    decimals: int | None = None  # of values that are no percentages; by default they get four digits
    copies: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the columns counted with each name

    def format_value(self, value: float) -> str:
        if self.is_proportion:
            text = format_rounded(100 * value, 1) + "%" if self.decimals else format_percent(value)
        else:
            text = format_rounded(value, self.decimals) if self.decimals else format_significant(value)
        return text.replace("-", "−")

    def texts(self) -> list[str]:
        """Return each importance as text, with its standard deviation if it has one."""
        values = map(self.format_value, self.values.tolist())
        if self.standard_deviations is None:
            return list(values)
        deviations = map(self.format_value, self.standard_deviations.tolist())
        return [f"{value} ± {deviation}" for value, deviation in zip(values, deviations, strict=True)]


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
