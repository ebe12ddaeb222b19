"""The immutable table. Every edit returns a new one that shares the untouched columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import Ints
from engine.errors import DataError
from engine.messages import Message, message, quoted
from engine.table.cells import Cells
from engine.table.column import Column, Kind, Role
from engine.table.guessing import could_be_classes, guessed_columns, guessed_target


@dataclass(frozen=True)
class Source:
    """Where a table was read from."""

    path: str = ""
    sheet: str | None = None
    header_row: int | None = None


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    row_ids: Ints  # stable under edits: the row's number in the source file
    source: Source = Source()
    notes: tuple[Message, ...] = ()  # what reading left out or decided

    @classmethod
    def from_frame(cls, frame: Any) -> "Table":
        """A table from a pandas data frame; kinds and roles are guessed as for a file."""
        cells = [_cells_of(series) for _, series in frame.items()]
        columns, notes = guessed_columns([str(name) for name in frame.columns], cells)
        return cls(columns, np.arange(1, len(frame) + 1), notes=notes).with_guessed_target()

    def __len__(self) -> int:
        return len(self.row_ids)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def target(self) -> Column | None:
        return next(iter(self.with_role_of(Role.TARGET)), None)

    def with_role_of(self, role: Role) -> list[Column]:
        return [column for column in self.columns if column.role is role]

    def column(self, name: str) -> Column:
        for column in self.columns:
            if column.name == name:
                return column
        raise DataError(
            message("The table has no column “{name}”.", name=name),
            message("Its columns are {names}.", names=quoted(self.names, most=30)),
        )

    def row_labels(self, rows: Iterable[int]) -> list[str]:
        """What the user calls these rows: the text in the label column, or else their number."""
        labels = self.with_role_of(Role.LABEL)
        return [(labels[0].text(row) if labels else "") or str(row + 1) for row in rows]

    def take(self, rows: Sequence[int] | Ints) -> "Table":
        places = np.asarray(rows, np.intp)
        columns = tuple(column.take(places) for column in self.columns)
        return replace(self, columns=columns, row_ids=self.row_ids[places])

    def with_column(self, changed: Column) -> "Table":
        return replace(self, columns=tuple(changed if c.id == changed.id else c for c in self.columns))

    def with_cell(self, row: int, name: str, text: str) -> "Table":
        return self.with_column(self.column(name).with_texts(np.array([row]), [text]))

    def with_kind(self, name: str, kind: Kind | str) -> "Table":
        return self.with_column(self.column(name).read_as(Kind(kind)))

    def with_role(self, name: str, role: Role | str) -> "Table":
        """There is one target at most. Class codes are categories only for as long as they are the target."""
        table, column, role = self, self.column(name), Role(role)
        if role is column.role:
            return self
        if role is Role.TARGET and (before := self.target) is not None:
            table = self.with_role(before.name, Role.INPUT)
        if role is Role.TARGET and column.kind is Kind.NUMBER and could_be_classes(column):
            column = replace(column.read_as(Kind.CATEGORY), holds_class_codes=True)
        elif column.holds_class_codes:
            column = column.read_as(Kind.NUMBER)
        return table.with_column(replace(column, role=role, why_role=None))

    def with_guessed_target(self) -> "Table":
        name, reason = guessed_target(self.columns)
        if name is None:
            return self
        table = self.with_role(name, Role.TARGET)
        return table.with_column(replace(table.column(name), why_role=reason))


def _cells_of(series: Any) -> Cells:
    if series.dtype.kind == "f":
        return Cells.of_numbers(series.to_numpy(np.float64, copy=True, na_value=np.nan))
    return Cells.of(series.astype(object).where(series.notna(), None).tolist())
