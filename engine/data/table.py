"""The immutable table. Every edit returns a new one that shares the untouched columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from engine.arrays import IntArray
from engine.data.addresses import cell_address
from engine.data.column import Column, ColumnKind, ColumnRole
from engine.data.column_inference import binned_column_name, could_be_classes, infer_target
from engine.data.frames import columns_from_frame, frame_from_columns, recorded_kinds_and_roles
from engine.data.notes import Note
from engine.data.parsing import ParseFormat
from engine.data.source import TableSource
from engine.errors import DataError
from engine.messages import message, quote_names

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    row_ids: IntArray  # stable under edits: the row's number in the source file, or negative if it was added
    source: TableSource = TableSource()
    notes: tuple[Note, ...] = ()  # what reading left out or decided

    @classmethod
    def from_frame(cls, frame: "pd.DataFrame") -> "Table":
        """Make a table from a data frame, without its index.

        Kinds and roles are inferred as for a file, except where `to_frame` recorded them.
        """
        columns, notes = columns_from_frame(frame)
        table = cls(columns, np.arange(1, len(frame) + 1), notes=notes).with_inferred_target()
        for name, (kind, role) in recorded_kinds_and_roles(frame).items():
            table = table.with_kind(name, kind, ParseFormat())
            if table.column(name).role is not role:
                table = table.with_role(name, role)
        return table

    def to_frame(self) -> "pd.DataFrame":
        """Copy the values to a data frame.

        Numbers are `Int64` or `Float64`, categories `category`, dates `datetime64[s]` and texts `string`.
        """
        return frame_from_columns(self.columns)

    def __len__(self) -> int:
        return len(self.row_ids)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def target(self) -> Column | None:
        return next(iter(self.columns_with_role(ColumnRole.TARGET)), None)

    def columns_with_role(self, role: ColumnRole) -> list[Column]:
        return [column for column in self.columns if column.role is role]

    def column(self, name: str) -> Column:
        for column in self.columns:
            if column.name == name:
                return column
        raise DataError(
            message("The table has no column “{name}”.", name=name),
            message("Its columns are {names}.", names=quote_names(self.names, most=30)),
        )

    def row_labels(self, rows: Iterable[int]) -> list[str]:
        """What the user calls these rows: the text in the label column, or else their number."""
        labels = self.columns_with_role(ColumnRole.LABEL)
        return [(labels[0].text(row) if labels else "") or str(row + 1) for row in rows]

    def take(self, rows: Sequence[int] | IntArray) -> "Table":
        places = np.asarray(rows, np.intp)
        columns = tuple(column.take(places) for column in self.columns)
        return replace(self, columns=columns, row_ids=self.row_ids[places])

    def with_column(self, changed: Column) -> "Table":
        return replace(self, columns=tuple(changed if c.id == changed.id else c for c in self.columns))

    def with_kind(self, name: str, kind: ColumnKind | str, spelling: ParseFormat | None = None) -> "Table":
        return self.with_column(
            replace(self.column(name).parse_as(ColumnKind(kind), spelling), kind_set_by_user=True)
        )

    def with_role(self, name: str, role: ColumnRole | str) -> "Table":
        """There is one target at most."""
        table, column, role = self, self.column(name), ColumnRole(role)
        if role is ColumnRole.TARGET and (before := self.target) is not None and before is not column:
            table = self.with_column(assign_role(before, ColumnRole.INPUT))
        if role is column.role and column.role_set_by_user:
            return self
        return table.with_column(replace(assign_role(column, role), role_set_by_user=True))

    def with_inferred_target(self) -> "Table":
        name, reason = infer_target(self.columns)
        if name is None:
            return self
        return self.with_column(
            replace(assign_role(self.column(name), ColumnRole.TARGET), role_reason=reason)
        )

    def with_user_choices_from(self, earlier: "Table") -> "Table":
        """The target, and all roles and kinds that the user chose, for the columns with the same names."""
        table, names = self, set(self.names)
        for column in (column for column in earlier.columns if column.name in names):
            if column.kind_set_by_user:
                table = table.with_kind(column.name, column.kind, column.parse_format)
            has_lost_its_bands = binned_column_name(column.name) in set(earlier.names) - names
            if (column.role_set_by_user or column.role is ColumnRole.TARGET) and not has_lost_its_bands:
                table = table.with_role(column.name, column.role)
        return table if table.target else table.with_inferred_target()

    def has_same_cells(self, other: "Table") -> bool:
        """Whether the two differ at most in kinds and roles."""
        ours, theirs = ([(column.name, column.cells) for column in table.columns] for table in (self, other))
        return self.row_ids is other.row_ids and ours == theirs

    def address(self, row: int, column: Column) -> str | None:
        """Where the cell is in the source file, if it is there."""
        is_there = self.source.has_addresses and self.row_ids[row] > 0 and column.id >= 0
        return cell_address(int(self.row_ids[row]) - 1, column.id) if is_there else None


def assign_role(column: Column, role: ColumnRole) -> Column:
    """Class codes are categories only for as long as they are the target."""
    is_guessed_number = column.kind is ColumnKind.NUMBER and not column.kind_set_by_user
    if role is ColumnRole.TARGET and is_guessed_number and could_be_classes(column):
        column = replace(column.parse_as(ColumnKind.CATEGORY), holds_class_codes=True)
    elif role is not ColumnRole.TARGET and column.holds_class_codes:
        column = column.parse_as(ColumnKind.NUMBER)
    return replace(column, role=role, role_reason=None)
