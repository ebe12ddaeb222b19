"""Deciding the decimal mark and the date order of later rows.

They are the training table's, unless the rows prove otherwise. A workbook's own numbers and dates show
neither, and then the later file must tell or the user be asked.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.data.column import Column, ColumnKind
from engine.data.conventions import (
    Conventions,
    detect_column_conventions,
    detect_file_conventions,
    has_fractions,
    is_ambiguous_date,
    is_ambiguous_number,
)
from engine.data.open_questions import OpenQuestion, find_used_columns, question_about
from engine.data.parsing import ParseFormat
from engine.data.source import ReadOptions
from engine.data.table import Table
from engine.messages import Message, message
from engine.preparation.matching import match_columns

_KINDS_WITH_CONVENTIONS = (ColumnKind.NUMBER, ColumnKind.DATE)


def apply_conventions(
    training: Table, new: Table, pairs: Sequence[tuple[Column, Column]]
) -> tuple[list[Column], list[Message]]:
    """Return each pair's training column with the cells of its new one, and a note on each changed reading.

    A column that nothing settles is marked as ambiguous in its parse format.
    """
    trained_columns = [trained for trained, _given in pairs]
    columns = [
        trained.with_raw_cells(given.cells, _settled_format(trained.parse_format)) for trained, given in pairs
    ]
    notes = []
    for kind in _KINDS_WITH_CONVENTIONS:
        for index in _find_other_conventions(trained_columns, columns, kind, new.source.options):
            columns[index] = _with_other_convention(columns[index])
            notes.append(_describe_convention(columns[index]))
    for index, (trained, given) in enumerate(pairs):
        column = columns[index]
        may_be_open = column.kind in _KINDS_WITH_CONVENTIONS and bool(column.cells.texts)
        if may_be_open and not _shows_convention(training, trained) and _has_ambiguous_cells(column):
            own = _find_own_convention(new, given, column.kind)
            if own is None:
                columns[index] = replace(column, parse_format=replace(column.parse_format, is_ambiguous=True))
            elif own != _convention_of(column.kind, column.parse_format):
                columns[index] = _with_other_convention(column)
    return columns, notes


def find_question_in_new_rows(training: Table, new: Table) -> OpenQuestion | None:
    """Return a question that neither table settles, about a new column that may stand for a used one."""
    matches = match_columns(training, training.columns, new)
    spare = [column for column in new.columns if column not in matches.values()]
    for trained in find_used_columns(training):
        for column in [matches[trained.name]] if trained.name in matches else spare:
            question = question_about(column) if column.kind is trained.kind else None
            if question and not _shows_convention(training, trained):
                return question
    return None


def _settled_format(parse_format: ParseFormat) -> ParseFormat:
    return replace(parse_format, is_ambiguous=False) if parse_format.is_ambiguous else parse_format


def _has_ambiguous_cells(column: Column) -> bool:
    is_ambiguous = is_ambiguous_date if column.kind is ColumnKind.DATE else is_ambiguous_number
    return any(map(is_ambiguous, column.cells.texts))


def _shows_convention(training: Table, trained: Column) -> bool:
    """Return whether a column's decimal mark or date order was written in training, or chosen by the user."""
    kind = trained.kind
    source = training.source
    if _convention_of(kind, trained.parse_format) or _convention_of(kind, source.options) is not None:
        return True
    is_text_file = bool(source.path) and not source.sheet
    if kind is ColumnKind.NUMBER and is_text_file and has_fractions(trained.cells):
        return True
    is_proven = _convention_of(kind, detect_column_conventions(trained.cells)) is not None
    return is_proven or _has_ambiguous_cells(trained)


def _find_own_convention(new: Table, given: Column, kind: ColumnKind) -> bool | None:
    """Return what a new column and the rest of its table tell, or None if they leave it open."""
    if given.kind is kind:  # the reader has weighed the evidence already
        return None if given.parse_format.is_ambiguous else _convention_of(kind, given.parse_format)
    cells = [column.cells for column in new.columns]
    proven = list(map(detect_column_conventions, cells))
    # In a frame or a typed case, as in a file with commas, the decimal mark is a point unless proven not.
    of_table = detect_file_conventions(cells, proven, ",", new.source.options)
    return _convention_of(kind, detect_column_conventions(given.cells).completed_by(of_table))


def _convention_of(kind: ColumnKind, holder: ParseFormat | Conventions | ReadOptions) -> bool | None:
    """Return the date order for a date column, and the decimal mark for a number column."""
    return holder.day_first if kind is ColumnKind.DATE else holder.decimal_comma


def _with_other_convention(column: Column) -> Column:
    old = column.parse_format
    if column.kind is ColumnKind.DATE:
        return column.with_raw_cells(column.cells, replace(old, day_first=not old.day_first))
    return column.with_raw_cells(column.cells, replace(old, decimal_comma=not old.decimal_comma))


def _find_other_conventions(
    trained_columns: Sequence[Column], columns: Sequence[Column], kind: ColumnKind, options: ReadOptions
) -> list[int]:
    """Return the indices of the columns of this kind that are not written as they were in training.

    A column's own cells decide first, then the user's options, and then the other columns of the file.
    """
    indices = [index for index, column in enumerate(columns) if column.kind is kind]
    chosen = _convention_of(kind, options)
    if chosen is None and not any(
        _has_contrary_cells(trained_columns[index], columns[index]) for index in indices
    ):
        return []
    proven = {
        index: _convention_of(kind, detect_column_conventions(columns[index].cells)) for index in indices
    }
    votes = set(proven.values()) - {None}
    if kind is ColumnKind.NUMBER and any(has_fractions(columns[index].cells) for index in indices):
        votes.add(False)
    if chosen is None and len(votes) == 1:
        chosen = votes.pop()
    conventions = {index: chosen if own is None else own for index, own in proven.items()}
    return [
        index
        for index, convention in conventions.items()
        if convention not in (None, _convention_of(kind, columns[index].parse_format))
        and not np.array_equal(
            columns[index].values, _with_other_convention(columns[index]).values, equal_nan=True
        )
    ]


def _has_contrary_cells(trained: Column, column: Column) -> bool:
    """Return whether some cell can be read only the other way. One that training had too proves nothing."""
    if not column.is_unparsed.any():
        return False
    unparsed = column.take(np.flatnonzero(column.is_unparsed))
    texts = set(unparsed.cells.texts).difference(trained.cells.texts)
    other_format = _with_other_convention(unparsed).parse_format
    return any(not math.isnan(column.kind.parse_value(text, other_format)) for text in texts)


def _describe_convention(column: Column) -> Message:
    name = column.name
    if column.kind is ColumnKind.DATE and column.parse_format.day_first:
        return message("Unlike in training, the dates in “{name}” are read with the day first.", name=name)
    if column.kind is ColumnKind.DATE:
        return message("Unlike in training, the dates in “{name}” are read with the month first.", name=name)
    if column.parse_format.decimal_comma:
        return message(
            "Unlike in training, the numbers in “{name}” are read with a decimal comma.", name=name
        )
    return message("Unlike in training, the numbers in “{name}” are read with a decimal point.", name=name)
