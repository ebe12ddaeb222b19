"""The edits of a spreadsheet. Each returns a new table, and takes rows and columns by index."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from engine.arrays import IntArray
from engine.data.cells import Cells
from engine.data.column import Column, ColumnKind, ColumnRole
from engine.data.column_inference import (
    default_column_name,
    find_unused_name,
    make_names_unique,
    normalise_name,
    with_inferred_role,
)
from engine.data.limits import require_within_limits
from engine.data.missing_markers import find_missing_markers
from engine.data.parsing import ParseFormat, variant_key
from engine.data.preparation_step import ColumnRename, PreparationStep, apply_steps
from engine.data.split_column import find_split_column, find_test_labels, find_train_labels
from engine.data.table import Table, assign_role
from engine.data.type_inference import infer_kind_and_format, is_case_significant
from engine.errors import DataError
from engine.messages import _, message

_MAX_ROWS_REINFERRED = 5000  # in a longer column, only the first thing typed decides


def empty_table(column_count: int) -> Table:
    return insert_blank_columns(Table((), np.empty(0, np.intp)), 0, column_count)


def set_cell_texts(table: Table, texts: Mapping[int, tuple[IntArray, Sequence[str]]]) -> Table:
    """Type into cells. `texts` maps a column's index to the rows and the text for each."""
    changes = {index: (rows, Cells.from_typed_texts(typed)) for index, (rows, typed) in texts.items()}
    return set_cells(table, changes)


def set_cells(table: Table, changes: Mapping[int, tuple[IntArray, Cells]]) -> Table:
    """Replace cells. `changes` maps a column's index to the rows and their new cells.

    Changes to derived columns are skipped, since those follow the others. If all are so, that is an error.
    """
    if changes and all(table.columns[index].is_derived for index in changes):
        raise derived_column_error(table.columns[next(iter(changes))])
    changes = {index: change for index, change in changes.items() if not table.columns[index].is_derived}
    columns = list(table.columns)
    for index, (rows, cells) in changes.items():
        columns[index] = _write_cells(columns[index], rows, cells)
    changed = replace(table, columns=tuple(columns))
    return _reinfer_columns(changed, [index for index in changes if _can_reinfer(table.columns[index])])


def derived_column_error(column: Column) -> DataError:
    return DataError(
        message("“{name}” is computed from other columns, so its cells cannot be changed.", name=column.name),
        message("Change the columns that it comes from, or edit its step under Table ▸ Preparation steps."),
    )


def insert_blank_rows(table: Table, before: int, count: int) -> Table:
    require_within_limits(len(table) + count, len(table.columns))
    ids = int(table.row_ids.min(initial=0)) - np.arange(1, count + 1)
    columns = tuple(column.with_blanks(before, count) for column in table.columns)
    is_kept = None if table.is_kept is None else np.insert(table.is_kept, before, [True] * count)
    return replace(table, columns=columns, row_ids=np.insert(table.row_ids, before, ids), is_kept=is_kept)


def drop_rows(table: Table, rows: IntArray) -> Table:
    shorter = table.take(np.delete(np.arange(len(table)), rows))
    indices = [index for index, column in enumerate(shorter.columns) if _can_reinfer(column)]
    return _reinfer_columns(shorter, indices)


def insert_blank_columns(table: Table, before: int, count: int) -> Table:
    for index in range(before, before + count):
        blank = Column.from_cells(
            0,
            default_column_name(index),
            Cells.blank(len(table)),
            ColumnKind.CATEGORY,
            ColumnRole.IGNORED,
            ParseFormat(),
        )
        table = insert_column(table, index, replace(blank, is_typed_in=True))
    return table


def insert_column(table: Table, before: int, column: Column) -> Table:
    """Insert a column with a new id, and with another name if its own is taken."""
    require_within_limits(len(table), len(table.columns) + 1)
    id = min([0, *(other.id for other in table.columns)]) - 1
    added = replace(column, id=id, name=find_unused_name(column.name, table.names))
    return replace(table, columns=(*table.columns[:before], added, *table.columns[before:]))


def move_column(table: Table, name: str, index: int) -> Table:
    """Return the table with a column at this index, or last if the table is not so wide."""
    others = [column for column in table.columns if column.name != name]
    return replace(table, columns=(*others[:index], table.column(name), *others[index:]))


def drop_columns(table: Table, indices: Sequence[int]) -> Table:
    """Delete columns with the steps that make or change them. Raise DataError if another step reads one."""
    names = {table.columns[index].name for index in indices}
    table = remove_steps(table, [step for step in table.steps if step.output in names])
    kept = tuple(column for column in table.columns if column.name not in names)
    narrower = replace(table, columns=kept).with_steps_reapplied()
    return narrower if narrower.target else narrower.with_inferred_target()


def remove_steps(table: Table, removed: Sequence[PreparationStep]) -> Table:
    """Return the table without these preparation steps, and without any on a column that they added."""
    added = {step.added_column for step in removed} - {None}
    result = apply_steps(
        table, [step for step in table.steps if step not in removed and step.output not in added]
    )
    for step in removed:
        result = step.after_removal(table, result)
    return result


def rename_column(table: Table, index: int, name: str) -> Table:
    column = table.columns[index]
    name = normalise_name(name)
    if name == column.name:
        return table
    if not name:
        raise DataError(
            message("A column needs a name."), message("Type one, or press Esc to keep the old one.")
        )
    if name in table.names:
        raise DataError(
            message("Another column is called “{name}”.", name=name), message("Choose another name.")
        )
    steps = [step.with_renamed_columns({column.name: name}) for step in table.steps]
    if table.source.path and column.id >= 0:
        steps = [step for step in steps if not (isinstance(step, ColumnRename) and step.column == name)]
        if (source_name := table.source_name(column.name)) != name:
            steps.insert(0, ColumnRename(name, source_name))
    renamed = replace(table.with_column(replace(column, name=name, role_reason=None)), steps=tuple(steps))
    return _reinfer_columns(renamed, [index]) if _can_reinfer(column) else renamed


def assign_rows_to_split(table: Table, rows: IntArray, as_test: bool) -> Table:
    """Mark rows as test or train in the split column, which is added if there is none."""
    column = find_split_column(table)
    if column is None:
        cells = Cells.from_values([_("train")]).take(np.zeros(len(table), np.intp))
        added = Column.from_cells(0, _("set"), cells, ColumnKind.CATEGORY, ColumnRole.IGNORED, ParseFormat())
        table = insert_column(table, len(table.columns), replace(added, role_set_by_user=True))
        column = table.columns[-1]
    existing_labels = find_test_labels(column) if as_test else find_train_labels(column)
    default_label = _("test") if as_test else _("train")
    label = existing_labels[0] if existing_labels else default_label
    return set_cell_texts(table, {table.names.index(column.name): (rows, [label] * len(rows))})


def first_row_looks_like_header(table: Table) -> bool:
    """Return whether the user seems to have typed names into the first row of a table of unnamed columns."""
    is_unnamed = all(
        column.is_typed_in and column.name == default_column_name(index)
        for index, column in enumerate(table.columns)
    )
    if not is_unnamed or table.steps or not 0 < len(table) <= _MAX_ROWS_REINFERRED:
        return False
    used = [column.cells for column in table.columns if column.cells.is_filled.any()]
    return len(used) > 1 and all(map(_starts_with_unique_text, used))


def _starts_with_unique_text(cells: Cells) -> bool:
    code = cells.codes[0]
    return bool(code >= 0 and cells.text_counts()[code] == 1)


def promote_first_row_to_header(table: Table) -> Table:
    names, _notes = make_names_unique([column.cells.text(0) for column in table.columns])
    columns = tuple(replace(column, name=name) for column, name in zip(table.columns, names, strict=True))
    named = replace(table, columns=columns).take(np.arange(1, len(table)))
    return _reinfer_columns(named, range(len(columns)))


def _can_reinfer(column: Column) -> bool:
    """Return whether an edit may still change the column's inferred kind and role."""
    if column.is_derived:
        return False
    if column.is_typed_in and len(column) <= _MAX_ROWS_REINFERRED:
        return True
    return bool(column.is_missing.all()) and not column.is_unparsed.any()


def _write_cells(column: Column, rows: IntArray, cells: Cells) -> Column:
    """Write cells into a column. As in a file, a typed “Yes” joins “yes” and a typed “?” is missing."""
    if (
        column.kind is ColumnKind.CATEGORY
        and not column.kind_set_by_user
        and not set(cells.texts) <= set(column.labels)
    ):
        column = replace(column, parse_format=_extend_parse_format(column, rows, cells))
    return column.with_cells(rows, cells)


def _extend_parse_format(column: Column, rows: IntArray, cells: Cells) -> ParseFormat:
    """Return the column's parse format with the aliases and missing markers that the new cells bring."""
    parse_format = column.parse_format
    size = len(column.labels) + 1  # the missing code, -1, is counted first
    all_counts = np.bincount(column.values + 1, minlength=size)
    overwritten_counts = np.bincount(column.values[rows] + 1, minlength=size)
    remaining_counts = (all_counts - overwritten_counts)[1:]
    labels_by_key = {
        variant_key(label): label
        for label, count in zip(column.labels, remaining_counts, strict=True)
        if count
    }
    if is_case_significant(column.labels):
        labels_by_key = {}
    aliases = dict(parse_format.aliases)
    for name in map(parse_format.parse_category, cells.texts):
        label = labels_by_key.get(variant_key(name), name)
        if label != name:
            aliases[name] = label
    new_markers = find_missing_markers((*cells.texts, *labels_by_key)) - set(labels_by_key.values())
    return replace(parse_format, aliases=aliases, missing_markers=parse_format.missing_markers | new_markers)


def _reinfer_columns(table: Table, indices: Sequence[int]) -> Table:
    """Infer the kinds and roles of these columns again, and the target, keeping the user's choices."""
    if not indices:
        return table
    columns = list(table.columns)
    for index in indices:
        cells = columns[index].cells.take(np.arange(len(table)))  # drops the texts that no row holds now
        column = replace(columns[index], cells=cells, is_typed_in=True)
        if not column.kind_set_by_user:
            column = column.parse_as(*infer_kind_and_format(column.cells))
        if column.role_set_by_user:
            columns[index] = column if column.kind_set_by_user else assign_role(column, column.role)
        else:
            columns[index] = with_inferred_role(column, index == 0, len(columns))
    table = replace(table, columns=tuple(columns))
    target = table.target
    if target is not None and target.is_typed_in and not target.role_set_by_user:
        # A column further right may now take over.
        table = table.with_column(assign_role(target, ColumnRole.INPUT))
    return table if table.target else table.with_inferred_target()
