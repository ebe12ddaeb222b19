"""What a preparation step is, and how a table's steps are applied. `engine.preparation` has the steps."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from engine.data.column import Column, ColumnRole
from engine.errors import DataError
from engine.messages import Message, join_sentences, message

if TYPE_CHECKING:
    from engine.data.table import Table

_GIVES_TARGET_AWAY = message(
    "“{name}” and the target come from the same cells, so it is not used as an input."
)


class PreparationStep(ABC):
    """A recorded operation between a file's cells and a model's columns.

    A step never changes a raw cell and never deletes a row. So it can be edited or removed at any time, and
    applied to later rows.
    """

    @property
    @abstractmethod
    def sources(self) -> tuple[str, ...]:
        """The names of the columns that it reads."""

    @property
    def output(self) -> str | None:
        """The name of the column that it changes or adds, or None if it selects rows."""
        return self.sources[0]

    @property
    def added_column(self) -> str | None:
        """The name of the column that it adds, if it adds one."""
        return None

    def check(self, table: "Table") -> None:  # noqa: B027
        """Raise DataError for what is surely a slip in a step that the user has just typed."""

    def fit(self, table: "Table") -> Self:
        """Return the step with whatever it learns from the training table."""
        return self

    @abstractmethod
    def apply(self, table: "Table") -> "Table":
        """Return the table after this step, or raise DataError if its columns are of the wrong kind."""

    @abstractmethod
    def describe(self) -> Message:
        """Return the sentence that stands for it in the list of steps."""

    @abstractmethod
    def with_renamed_columns(self, new_names: Mapping[str, str]) -> Self:
        """Return the step for a table in which these columns have other names."""

    def restricted_to(self, table: "Table") -> Self:
        """Return the step without the categories that no row has as it reaches this step."""
        return self

    def after_removal(self, before: "Table", after: "Table") -> "Table":
        """Return `after` with anything restored that adding the step had changed."""
        return after


@dataclass(frozen=True)
class ColumnStep(PreparationStep):
    """A step that reads one column."""

    column: str

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.column,)

    def with_renamed_columns(self, new_names: Mapping[str, str]) -> Self:
        return replace(self, column=new_names.get(self.column, self.column))


@dataclass(frozen=True)
class ColumnRename(ColumnStep):
    """Records what a renamed column is called in its file, so that later files are matched by either name."""

    source_name: str

    def apply(self, table: "Table") -> "Table":
        return table

    def describe(self) -> Message:
        return message("The file’s column “{old}” is called “{new}”.", old=self.source_name, new=self.column)


def apply_steps(table: "Table", steps: Sequence[PreparationStep], is_training: bool = True) -> "Table":
    """Return the table with these steps in place of its own, applied in order to its raw cells.

    Steps learn only from a training table. DataError is raised for a step that no longer suits its columns.
    """
    if not steps and not table.steps:
        return table
    prepared = _undo_steps(table, steps)
    available = {column.name for column in table.columns if not column.is_derived}
    applied = []
    for step in steps:
        try:
            _require_sources(step, table.names, available)
            fitted = step.fit(prepared) if is_training else step
            prepared = fitted.apply(prepared)
        except DataError as error:
            if step not in table.steps:
                raise
            cause = message("That would break a preparation step: {step}", step=step.describe())
            cure = message("Edit or remove that step first.")
            raise DataError(join_sentences(cause, error.cause), cure) from error
        if step.added_column:
            available.add(step.added_column)
        applied.append(fitted)
    prepared = replace(prepared, steps=tuple(applied))
    return _without_target_leaks(prepared) if is_training else prepared


def find_steps_for(steps: Sequence[PreparationStep], names: Collection[str]) -> list[PreparationStep]:
    """Return the steps on which these columns depend, in their order."""
    needed = set(names)
    found = []
    for step in reversed(steps):
        if step.output in needed:
            found.append(step)
            needed.update(step.sources)
    return found[::-1]


def find_original_columns(table: "Table", names: Collection[str]) -> list[Column]:
    """Return the columns that a file must have for these to be prepared, in the table's order."""
    needed = {*names, *(source for step in find_steps_for(table.steps, names) for source in step.sources)}
    return [column for column in table.columns if column.name in needed and not column.is_derived]


def _require_sources(step: PreparationStep, names: Collection[str], available: Collection[str]) -> None:
    for name in step.sources:
        if name in names and name not in available:
            raise DataError(
                message(
                    "“{name}” is made by this step or a later one, so it cannot be used here.", name=name
                ),
                message("Use the columns that it is made from."),
            )


def _undo_steps(table: "Table", kept_steps: Sequence[PreparationStep]) -> "Table":
    """Return the table as it was before any step.

    A derived column that will be computed again stays, so that it keeps its position, kind and role.
    """
    changed = {step.output for step in table.steps if not isinstance(step, ColumnRename)}
    added = {step.added_column for step in kept_steps}
    columns = []
    for column in table.columns:
        if column.is_derived and column.name not in added:
            continue
        is_stale = column.name in changed and not column.is_derived
        columns.append(column.with_raw_cells(column.cells) if is_stale else column)
    return replace(table, columns=tuple(columns), steps=(), is_kept=None)


def _without_target_leaks(table: "Table") -> "Table":
    """Ignore each input that shares a source with the target, unless the user chose its role."""
    target = table.target
    target_sources = _all_sources(table, target.name) if target else set()
    for column in table.columns:
        if column is target or column.role_set_by_user:
            continue
        sources = _all_sources(table, column.name) if column.is_derived else {column.name}
        reason = replace(_GIVES_TARGET_AWAY, arguments={"name": column.name})
        was_ignored = column.role_reason is not None and column.role_reason.text() == reason.text()
        leaks = not sources.isdisjoint(target_sources)
        if leaks and column.role is ColumnRole.INPUT:
            table = table.with_column(replace(column, role=ColumnRole.IGNORED, role_reason=reason))
        elif was_ignored and not leaks:
            table = table.with_column(replace(column, role=ColumnRole.INPUT, role_reason=None))
    return table


def _all_sources(table: "Table", name: str) -> set[str]:
    return {column.name for column in find_original_columns(table, [name])}
