"""Inferring each column's name, kind and role. The user can change all of them."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from engine.data.cells import Cells
from engine.data.column import Column, ColumnKind, ColumnRole
from engine.data.conventions import detect_column_conventions, detect_file_conventions
from engine.data.identifiers import has_identifier_name, is_identifier
from engine.data.missing_markers import find_sentinels, is_na_a_code
from engine.data.notes import Note
from engine.data.parsing import ParseFormat, trim_text
from engine.data.source import Cleanup, ReadOptions
from engine.data.split_column import is_split_column
from engine.data.type_inference import infer_kind_and_format
from engine.messages import Message, _, counted, message, quote_names
from engine.progress import Progress, ignore_progress

_COUNTER_NAME = re.compile(r"(?i)day|example|instance|case|sample|record|[rt]id|unnamed: 0|样本|实例")
_FRAME_INDEX_NAME = re.compile(r"Unnamed: 0(\.\d+)?|level_0|\.\.\.1")  # as pandas and R call a nameless one
_DATE_NAME = re.compile(r"(?i)(\b|_)date(\b|_)|日期")
_REMARKS_NAME = re.compile(r"(?i)notes?|remarks?|comments?|备注|说明")
_SEVERAL_WORDS = re.compile(r"\w\W* \w|[\u3400-\u9fff]{5}")
_RECENT_DAYS = (18_264, 54_789)  # 1950 to 2050, as Excel counts them
_MIN_COUNTER_ROWS = 21


@dataclass(frozen=True)
class ColumnDeclaration:
    """What a file itself says of a column, which no inference overrules."""

    kind: ColumnKind | None = None
    categories: tuple[str, ...] = ()
    role: ColumnRole | None = None


def infer_columns(
    headings: Mapping[int, str],
    cells: Mapping[int, Cells],
    separator: str | None = None,
    declarations: Mapping[int, ColumnDeclaration] | None = None,
    options: ReadOptions = ReadOptions(),
    progress: Progress = ignore_progress,
) -> tuple[tuple[Column, ...], tuple[Note, ...]]:
    """Return columns with inferred kinds and roles, and notes on their names. No target is chosen yet.

    The mappings are keyed by column id. A text file's `separator` helps to tell its decimal mark.
    """
    names, notes = make_names_unique(list(headings.values()))
    declarations = declarations or {}
    skipped = options.skipped_cleanups
    proven = {id: detect_column_conventions(cells[id]) for id in headings}
    file_conventions = detect_file_conventions(cells.values(), proven.values(), separator, options)
    columns = []
    for index, (id, name) in enumerate(zip(headings, names, strict=True)):
        progress(index / len(names))
        kind, parse_format = infer_kind_and_format(
            cells[id], proven[id].completed_by(file_conventions), skipped
        )
        declared = declarations.get(id, ColumnDeclaration())
        if declared.categories:
            parse_format = ParseFormat(declared_categories=declared.categories)
        column = Column.from_cells(id, name, cells[id], declared.kind or kind, ColumnRole.INPUT, parse_format)
        if Cleanup.SENTINELS not in skipped:
            column = _with_sentinels_missing(column)
        columns.append(_with_serial_dates(column))
    if Cleanup.MISSING_MARKERS not in skipped:
        columns = _with_na_as_missing(columns)
    has_header = any(map(trim_text, headings.values()))
    for index, (id, heading) in enumerate(headings.items()):
        column = with_inferred_role(
            columns[index], index == 0, len(names), bool(trim_text(heading)), has_header
        )
        if id in declarations and (role := declarations[id].role):
            column = replace(column, role=role, role_reason=None)
        columns[index] = column
    return tuple(_with_texts_if_needed(columns)), notes


def _with_texts_if_needed(columns: list[Column]) -> list[Column]:
    """Make prose columns inputs if the only input is the future target, as in a sheet of messages."""
    if sum(column.role is ColumnRole.INPUT for column in columns) != 1:
        return columns
    return [
        replace(column, role=ColumnRole.INPUT, role_reason=None) if _holds_prose(column) else column
        for column in columns
    ]


def _holds_prose(column: Column) -> bool:
    return (
        column.kind is ColumnKind.TEXT
        and not has_identifier_name(column)
        and any(map(_SEVERAL_WORDS.search, column.labels))
    )


def make_names_unique(headings: Sequence[str]) -> tuple[list[str], tuple[Note, ...]]:
    """Return a distinct, non-empty name for each heading, and a note if any had to be made up."""
    normalised = [normalise_name(heading) for heading in headings]
    names: dict[str, None] = {}
    taken = set(normalised)
    for index, heading in enumerate(normalised):
        is_usable = heading and heading not in names
        name = heading if is_usable else find_unused_name(heading or default_column_name(index), taken)
        names[name] = None
        taken.add(name)
    generated = [name for name, heading in zip(names, normalised, strict=True) if name != heading]
    note = counted(
        "A column with no name of its own is called {names}.",
        "{n} columns with no name of their own are called {names}.",
        len(generated),
        names=quote_names(generated),
    )
    notes = (Note(note),) if generated and any(normalised) else ()
    return list(names), notes


def normalise_name(heading: str) -> str:
    return " ".join(trim_text(heading).split())


def default_column_name(index: int) -> str:
    return _("Column {n}", n=str(index + 1))


def find_unused_name(stem: str, taken: Collection[str]) -> str:
    """Return the first of "stem", "stem (2)", "stem (3)" and so on that is not taken."""
    names = (f"{stem} ({copy})" if copy > 1 else stem for copy in count(1))
    return next(name for name in names if name not in taken)


def with_inferred_role(
    column: Column, is_first: bool, column_count: int, is_named: bool = True, has_header: bool = True
) -> Column:
    """Return the column as an input, or else as a row label or ignored, with the reason."""
    name = column.name
    role = ColumnRole.IGNORED
    reason = None
    is_frame_index = has_header and (not is_named or bool(_FRAME_INDEX_NAME.fullmatch(name)))
    numbers_the_rows = is_first and (
        _is_row_counter(column, column_count, is_named) or (is_frame_index and _has_distinct_integers(column))
    )
    if column.is_missing.all():
        reason = message("“{name}” is empty, so it is not used as an input.", name=name)
    elif is_identifier(column) or (is_first and _names_each_row(column)) or numbers_the_rows:
        role = ColumnRole.LABEL
        reason = _describe_identifier(column)
    elif column.kind is ColumnKind.DATE:
        reason = message("“{name}” holds dates, so it is not used as an input.", name=name)
    elif column.kind is ColumnKind.TEXT or (
        _REMARKS_NAME.fullmatch(name) and column.kind is ColumnKind.CATEGORY
    ):
        reason = message("“{name}” holds free text, so it is not used as an input.", name=name)
    elif is_split_column(column):
        reason = message("“{name}” marks rows as train or test, so it is not used as an input.", name=name)
    else:
        role = ColumnRole.INPUT
    return replace(column, role=role, role_reason=reason)


def _names_each_row(column: Column) -> bool:
    return column.kind is ColumnKind.TEXT and len(column.labels) == len(column.non_missing_values)


def _describe_identifier(column: Column) -> Message:
    known = column.non_missing_values
    if 2 * len(np.unique(known)) > len(known):
        return message("“{name}” names the rows, so it is not used as an input.", name=column.name)
    return message(
        "“{name}” is an identifier that several rows share, so it is not used as an input.", name=column.name
    )


def _is_row_counter(column: Column, column_count: int, is_named: bool) -> bool:
    """Return whether the column numbers the rows. Counting up is not enough: "hours" may run 1, 2, 3."""
    if (
        column.kind is not ColumnKind.NUMBER
        or column_count < 3
        or len(column) < 4
        or (np.diff(column.values) != 1).any()
    ):
        return False
    return not is_named or len(column) >= _MIN_COUNTER_ROWS or bool(_COUNTER_NAME.fullmatch(column.name))


def _has_distinct_integers(column: Column) -> bool:
    if column.kind is not ColumnKind.NUMBER or column.is_missing.any() or (column.values % 1).any():
        return False
    return len(np.unique(column.values)) == len(column) and column.values.min() >= 0


def _with_sentinels_missing(column: Column) -> Column:
    sentinels = find_sentinels(column.values) if column.kind is ColumnKind.NUMBER else None
    if not sentinels:
        return column
    return column.parse_as(column.kind, replace(column.parse_format, missing_numbers=sentinels))


def _with_serial_dates(column: Column) -> Column:
    """Parse numbers as dates if the name says so. A date that lost its format is a number such as 45292."""
    if column.kind is not ColumnKind.NUMBER or not _DATE_NAME.search(column.name):
        return column
    first, last = _RECENT_DAYS
    days = column.non_missing_values
    if ((days >= first) & (days <= last)).all():
        return column.parse_as(ColumnKind.DATE)
    return column


def _with_na_as_missing(columns: list[Column]) -> list[Column]:
    """Treat NA as missing if a number column uses it so, except where it is a code or a declared category."""
    if not any(column.kind is ColumnKind.NUMBER and "NA" in column.cells.texts for column in columns):
        return columns
    result = []
    for column in columns:
        if "NA" in column.labels and not (column.listed_categories or is_na_a_code(column.labels)):
            markers = column.parse_format.missing_markers | {"NA"}
            column = column.parse_as(column.kind, replace(column.parse_format, missing_markers=markers))
        result.append(column)
    return result
