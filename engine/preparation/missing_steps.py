"""The steps that fill the missing values of a column."""

import math
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Self

import numpy as np

from engine.data.cells import Cells, merge_texts
from engine.data.column import Column
from engine.data.preparation_step import ColumnStep
from engine.data.row_counts import counted_rows
from engine.data.table import Table
from engine.errors import DataError
from engine.messages import Message, message


class FillStrategy(Enum):
    MEAN = auto()
    MEDIAN = auto()
    MOST_FREQUENT = auto()


@dataclass(frozen=True)
class MissingFill(ColumnStep):
    """Gives every missing cell of a column one value, in later rows too."""

    text: str  # the value, as the table shows it

    @classmethod
    def from_strategy(cls, table: Table, name: str, strategy: FillStrategy) -> Self:
        """Return the step that fills in the column's mean, median or mode. The column must have a value."""
        column = table.column(name)
        known = column.values[counted_rows(table, ~column.is_missing)]
        if strategy is FillStrategy.MOST_FREQUENT:
            values, counts = np.unique(known, return_counts=True)
            is_mode = np.isin(column.values, values[counts == counts.max()])
            return cls(name, column.text(int(is_mode.argmax())))
        value = known.mean() if strategy is FillStrategy.MEAN else np.median(known)
        return cls(name, column.kind.format_value(float(f"{value:.12g}")))  # without the float's noise

    @classmethod
    def from_typed_text(cls, column: Column, text: str) -> Self:
        """Return the step for a value that is written as in the file, or as the table shows it."""
        typed = column.with_raw_cells(Cells.from_typed_texts([text]))
        return cls(column.name, typed.text(0) or text)

    def value_for(self, column: Column) -> float | str:
        """Return the number, the days or the category that is filled in, or raise DataError."""
        value = column.kind.parse_value(self.text) if column.kind.is_numeric else self.text.strip()
        if value == "" or (isinstance(value, float) and math.isnan(value)):
            raise DataError(
                message("“{text}” is not a value that “{name}” can take.", text=self.text, name=column.name),
                message("Give a value such as those in the column."),
            )
        return value

    def apply(self, table: Table) -> Table:
        column = table.column(self.column)
        value = self.value_for(column)
        if not column.is_missing.any():
            return table
        if not isinstance(value, str):
            return table.with_column(
                replace(column, values=np.where(column.is_missing, value, column.values))
            )
        if column.is_ordinal and value not in column.labels:
            raise DataError(
                message("“{text}” has no place in the order of “{name}”.", text=value, name=column.name),
                message("Give a value such as those in the column."),
            )
        labels, codes = merge_texts(column.labels, [value])
        values = np.where(column.is_missing, codes[0], column.values)
        return table.with_column(replace(column, labels=labels, values=values))

    def describe(self) -> Message:
        return message("In “{name}”, a missing value becomes “{text}”.", name=self.column, text=self.text)


@dataclass(frozen=True)
class FillDown(ColumnStep):
    """Gives each missing cell the nearest value above it, as a pivot table means its blank cells."""

    def apply(self, table: Table) -> Table:
        column = table.column(self.column)
        above = np.maximum.accumulate(np.where(column.is_missing, 0, np.arange(len(table))))
        return table.with_column(replace(column, values=column.values[above]))

    def describe(self) -> Message:
        return message("In “{name}”, a missing value becomes the one above it.", name=self.column)
