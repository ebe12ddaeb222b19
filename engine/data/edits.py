"""The edits of a spreadsheet. Each returns a new table; rows and columns are given by their places."""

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

_MOST_ROWS_GUESSED_AGAIN = 5000  # in a longer column, only the first thing typed decides


def empty_table(columns: int) -> Table:
    return insert_blank_columns(Table((), np.empty(0, np.intp)), 0, columns)


def set_cell_texts(table: Table, texts: Mapping[int, tuple[IntArray, Sequence[str]]]) -> Table:
    """`texts` has, for each column, the rows and what is typed in them."""
    return set_cells(
        table, {place: (rows, Cells.from_typed_texts(typed)) for place, (rows, typed) in texts.items()}
    )


def set_cells(table: Table, changes: Mapping[int, tuple[IntArray, Cells]]) -> Table:
    columns = list(table.columns)
    for place, (rows, cells) in changes.items():
        columns[place] = _written(columns[place], rows, cells)
    changed = replace(table, columns=tuple(columns))
    return _guessed_again(changed, [place for place in changes if _is_open(table.columns[place])])


def insert_blank_rows(table: Table, before: int, count: int) -> Table:
    require_within_limits(len(table) + count, len(table.columns))
    ids = int(table.row_ids.min(initial=0)) - np.arange(1, count + 1)
    columns = tuple(column.with_blanks(before, count) for column in table.columns)
    return replace(table, columns=columns, row_ids=np.insert(table.row_ids, before, ids))


def drop_rows(table: Table, rows: IntArray) -> Table:
    shorter = table.take(np.delete(np.arange(len(table)), rows))
    return _guessed_again(
        shorter, [place for place, column in enumerate(shorter.columns) if _is_open(column)]
    )


def insert_blank_columns(table: Table, before: int, count: int) -> Table:
    for place in range(before, before + count):
        blank = Column.from_cells(
            0,
            default_column_name(place),
            Cells.blank(len(table)),
            ColumnKind.CATEGORY,
            ColumnRole.IGNORED,
            ParseFormat(),
        )
        table = insert_column(table, place, replace(blank, is_typed_in=True))
    return table


def insert_column(table: Table, before: int, column: Column) -> Table:
    """It gets an id of its own, and another name if its name is taken."""
    require_within_limits(len(table), len(table.columns) + 1)
    id = min([0, *(other.id for other in table.columns)]) - 1
    added = replace(column, id=id, name=find_unused_name(column.name, table.names))
    return replace(table, columns=(*table.columns[:before], added, *table.columns[before:]))


def drop_columns(table: Table, places: Sequence[int]) -> Table:
    narrower = replace(
        table, columns=tuple(c for place, c in enumerate(table.columns) if place not in places)
    )
    return narrower if narrower.target else narrower.with_inferred_target()


def rename_column(table: Table, place: int, name: str) -> Table:
    column, name = table.columns[place], normalise_name(name)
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
    return _guessed_again(renamed, [place] * _is_open(column))


def first_row_looks_like_header(table: Table) -> bool:
    """In a table that is being typed in, and whose columns nobody has named."""
    is_unnamed = all(
        c.is_typed_in and c.name == default_column_name(place) for place, c in enumerate(table.columns)
    )
    if not is_unnamed or not 0 < len(table) <= _MOST_ROWS_GUESSED_AGAIN:
        return False
    used = [column.cells for column in table.columns if column.cells.is_filled.any()]
    return len(used) > 1 and all(c.codes[0] >= 0 and c.text_counts()[c.codes[0]] == 1 for c in used)


def promote_first_row_to_header(table: Table) -> Table:
    names, _notes = make_names_unique([column.cells.text(0) for column in table.columns])
    columns = tuple(replace(column, name=name) for column, name in zip(table.columns, names, strict=True))
    named = replace(table, columns=columns).take(np.arange(1, len(table)))
    return _guessed_again(named, range(len(columns)))


def _is_open(column: Column) -> bool:
    """Whether what is typed may still change the guesses at its kind and role."""
    if column.is_typed_in and len(column) <= _MOST_ROWS_GUESSED_AGAIN:
        return True
    return bool(column.is_missing.all()) and not column.is_unparsed.any()


def _written(column: Column, rows: IntArray, cells: Cells) -> Column:
    """A typed “Yes” joins “yes”, and a typed “?” is a gap, just as in a file."""
    if (
        column.kind is ColumnKind.CATEGORY
        and not column.kind_set_by_user
        and not set(cells.texts) <= set(column.labels)
    ):
        spelling = column.parse_format
        size = len(column.labels) + 1
        elsewhere = np.bincount(column.values + 1, minlength=size) - np.bincount(
            column.values[rows] + 1, minlength=size
        )
        usual = {
            variant_key(name): name for name, count in zip(column.labels, elsewhere[1:], strict=True) if count
        }
        names = map(spelling.parse_category, cells.texts)
        aliases = {name: like for name in names if (like := usual.get(variant_key(name), name)) != name}
        marks = spelling.missing_markers | (
            find_missing_markers((*cells.texts, *usual)) - set(usual.values())
        )
        column = replace(
            column,
            parse_format=replace(spelling, aliases={**spelling.aliases, **aliases}, missing_markers=marks),
        )
    return column.with_cells(rows, cells)


def _guessed_again(table: Table, places: Sequence[int]) -> Table:
    if not places:
        return table
    columns = list(table.columns)
    for place in places:
        column = replace(
            columns[place], cells=columns[place].cells.take(np.arange(len(table))), is_typed_in=True
        )
        if not column.kind_set_by_user:
            column = column.parse_as(*infer_kind_and_format(column.cells))
        if column.role_set_by_user:
            columns[place] = column if column.kind_set_by_user else assign_role(column, column.role)
        else:
            columns[place] = with_inferred_role(column, place == 0, len(columns))
    table = replace(table, columns=tuple(columns))
    if (target := table.target) is not None and target.is_typed_in and not target.role_set_by_user:
        table = table.with_column(
            assign_role(target, ColumnRole.INPUT)
        )  # a column further right may now take over
    return table if table.target else table.with_inferred_target()
