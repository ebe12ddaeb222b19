"""Adding and changing the steps of a training table, and carrying them over when its source is read again."""

from dataclasses import replace

from engine.data.cells import Cells
from engine.data.column import Column, ColumnRole
from engine.data.edits import insert_column, remove_steps, rename_column
from engine.data.notes import Note
from engine.data.preparation_step import ColumnRename, PreparationStep, apply_steps
from engine.data.table import Table
from engine.errors import DataError
from engine.messages import message
from engine.preparation.columns import name_taken_error
from engine.preparation.matching import match_columns


def add_step(table: Table, step: PreparationStep) -> Table:
    """Return the table with one more step, or raise DataError if the step does not suit it."""
    step = _with_exact_names(step, table)
    if step.added_column in table.names:
        raise name_taken_error(step.added_column)
    step.check(table)
    return apply_steps(table, [*table.steps, step])


def _with_exact_names(step: PreparationStep, table: Table) -> PreparationStep:
    """Return the step with the table's own spelling of its columns, which as in Excel may differ in case."""
    exact_names = {}
    for typed in set(step.sources).difference(table.names):
        alike = [name for name in table.names if name.casefold() == typed.casefold()]
        if len(alike) == 1:
            exact_names[typed] = alike[0]
    return step.with_renamed_columns(exact_names) if exact_names else step


def table_before_step(table: Table, index: int) -> Table:
    """Return the table as the step with this index gets it."""
    return apply_steps(table, table.steps[:index], is_training=False)


def replace_step(table: Table, index: int, step: PreparationStep) -> Table:
    """Return the table with one step changed. Later steps follow if the column that it adds is renamed."""
    step = _with_exact_names(step, table)
    step.check(table_before_step(table, index))
    old_name = table.steps[index].added_column
    if old_name and step.added_column:
        table = rename_column(table, table.names.index(old_name), step.added_column)
    return apply_steps(table, [*table.steps[:index], step, *table.steps[index + 1 :]])


def remove_step(table: Table, index: int) -> Table:
    """Return the table without a step, or raise DataError if a later one reads the column that it adds."""
    step = table.steps[index]
    if isinstance(step, ColumnRename):
        return rename_column(table, table.names.index(step.column), step.source_name)
    shorter = remove_steps(table, [step])
    return shorter if shorter.target else shorter.with_inferred_target()


def carry_over_preparation(earlier: Table, reloaded: Table) -> Table:
    """Return a source that was read again, with its earlier steps, target, and chosen kinds and roles.

    A step whose columns are gone is dropped, with a note.
    """
    originals = [column for column in earlier.columns if not column.is_derived]
    matches = match_columns(earlier, originals, reloaded)
    sources = {name for step in earlier.steps for name in step.sources}
    table = reloaded
    for old in originals:
        if old.name in matches:
            table = table.with_column(_read_as_before(matches[old.name], old, old.name in sources))
    if len(set(table.names)) < len(table.names):  # a new column of the file has a renamed one's name
        return reloaded
    table = _with_roles_as_before(table, earlier)

    notes = []
    for step in earlier.steps:
        try:
            table = apply_steps(_with_placeholder(table, earlier, step), [*table.steps, step])
        except DataError:
            text = message(
                "This step no longer suits the table, and was removed: {step}", step=step.describe()
            )
            notes.append(Note(text))
    table = _with_roles_as_before(replace(table, notes=(*notes, *table.notes)), earlier)
    return table if table.target else table.with_inferred_target()


def _read_as_before(column: Column, old: Column, is_step_source: bool) -> Column:
    """Return a freshly read column with its old name, and with what the user or the old cells had settled."""
    column = replace(column, name=old.name)
    parse_format = column.parse_format
    if parse_format.is_ambiguous and column.kind is old.kind:
        parse_format = replace(
            parse_format,
            decimal_comma=old.parse_format.decimal_comma,
            day_first=old.parse_format.day_first,
            is_ambiguous=old.parse_format.is_ambiguous,
        )
        column = column.with_raw_cells(column.cells, parse_format)
    if old.kind_set_by_user:
        conventions = {"decimal_comma": parse_format.decimal_comma, "day_first": parse_format.day_first}
        parse_format = replace(old.parse_format, **conventions)  # type: ignore[arg-type]
        return replace(column.parse_as(old.kind, parse_format), kind_set_by_user=True)
    is_needed_as_before = is_step_source and not (old.holds_class_codes or column.holds_class_codes)
    return column.parse_as(old.kind) if is_needed_as_before and column.kind is not old.kind else column


def _with_roles_as_before(table: Table, earlier: Table) -> Table:
    for old in earlier.columns:
        is_chosen = old.role_set_by_user or old.role is ColumnRole.TARGET
        if is_chosen and old.name in table.names:
            table = table.with_role(old.name, old.role)
    return table


def _with_placeholder(table: Table, earlier: Table, step: PreparationStep) -> Table:
    """Return the table with a blank column for the step to fill, in its old position and of its old kind."""
    if step.added_column is None or step.added_column in table.names:
        return table
    old = earlier.column(step.added_column)
    names_before = set(earlier.names[: earlier.names.index(old.name)])
    position = max((index + 1 for index, name in enumerate(table.names) if name in names_before), default=0)
    role = ColumnRole.INPUT if old.role is ColumnRole.TARGET else old.role
    return insert_column(table, position, replace(old.with_raw_cells(Cells.blank(len(table))), role=role))
