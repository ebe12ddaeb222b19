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
from engine.data.parsing import ParseFormat, variant_key
from engine.data.table import Table, assign_role
from engine.data.type_inference import find_missing_markers, infer_kind_and_format
from engine.errors import DataError
from engine.messages import message

_MAX_ROWS_REINFERRED = 5000  # in a longer column, only the first thing typed decides


def empty_table(column_count: int) -> Table:
    return insert_blank_columns(Table((), np.empty(0, np.intp)), 0, column_count)


def set_cell_texts(table: Table, texts: Mapping[int, tuple[IntArray, Sequence[str]]]) -> Table:
    """Type into cells. `texts` maps a column's index to the rows and the text for each."""
    changes = {index: (rows, Cells.from_typed_texts(typed)) for index, (rows, typed) in texts.items()}
    return set_cells(table, changes)


def set_cells(table: Table, changes: Mapping[int, tuple[IntArray, Cells]]) -> Table:
    """Replace cells. `changes` maps a column's index to the rows and their new cells."""
    columns = list(table.columns)
    for index, (rows, cells) in changes.items():
        columns[index] = _write_cells(columns[index], rows, cells)
    changed = replace(table, columns=tuple(columns))
    return _reinfer_columns(changed, [index for index in changes if _can_reinfer(table.columns[index])])


def insert_blank_rows(table: Table, before: int, count: int) -> Table:
    require_within_limits(len(table) + count, len(table.columns))
    ids = int(table.row_ids.min(initial=0)) - np.arange(1, count + 1)
    columns = tuple(column.with_blanks(before, count) for column in table.columns)
    return replace(table, columns=columns, row_ids=np.insert(table.row_ids, before, ids))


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


def drop_columns(table: Table, indices: Sequence[int]) -> Table:
    kept = tuple(column for index, column in enumerate(table.columns) if index not in indices)
    narrower = replace(table, columns=kept)
    return narrower if narrower.target else narrower.with_inferred_target()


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
    renamed = table.with_column(replace(column, name=name, role_reason=None))
    return _reinfer_columns(renamed, [index]) if _can_reinfer(column) else renamed


def first_row_looks_like_header(table: Table) -> bool:
    """Return whether the user seems to have typed names into the first row of a table of unnamed columns."""
    is_unnamed = all(
        column.is_typed_in and column.name == default_column_name(index)
        for index, column in enumerate(table.columns)
    )
    if not is_unnamed or not 0 < len(table) <= _MAX_ROWS_REINFERRED:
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
