"""Everything that the user should know about how a table was understood, each with its undoing."""

import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import Any

import numpy as np

from engine.arrays import IntArray
from engine.data.addresses import list_first_items
from engine.data.column import Column, ColumnKind, ColumnRole
from engine.data.edits import first_row_looks_like_header, promote_first_row_to_header
from engine.data.notes import EditRemedy, Note, RereadRemedy
from engine.data.parsing import CURRENCY_PATTERN, normalise_text
from engine.data.table import Table
from engine.data.transforms import forward_fill_missing, rename_categories
from engine.messages import ItemList, Message, counted, message, quote_names

_MOST_TEXTS_EXAMINED, _MOST_CATEGORIES = 2000, 30
_PLAIN_WORDS = re.compile(r"[^\W\d_]{3,}([ _-][^\W\d_]{3,})*")
_NEARLY_THE_SAME = 0.82  # two swapped letters in six
_SAME_CURRENCY = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "CNY": "¥", "RMB": "¥", "元": "¥"}
_DAYS_OF_THIS_CENTURY = (36_526, 49_309)  # 2000 to 2034, as Excel counts them


def find_data_warnings(table: Table, needs_a_target: bool = True) -> list[Note]:
    """What reading decided, then what holds for the cells as they are now."""
    if table.target and not needs_a_target:
        table = table.with_column(replace(table.target, role_reason=None))
    remarks = list(table.notes)
    if first_row_looks_like_header(table):
        text = message("If the first row holds the columns’ names, it should not count as data.")
        remarks.append(Note(text, EditRemedy(message("Use it as names"), promote_first_row_to_header)))
    for column in table.columns:
        for find in _FINDERS:
            remarks += find(table, column)
    return remarks


def find_report_data_warnings(table: Table, needs_a_target: bool) -> list[Note]:
    """Return the remarks that name no other sheet and quote no ignored column."""
    ignored = table.columns_with_role(ColumnRole.IGNORED)
    columns = tuple(column for column in table.columns if column not in ignored)
    notes = tuple(note for note in table.notes if not _offers_another_sheet(note, table))
    used = replace(table, columns=columns, notes=notes)
    reasons = [note for column in ignored for note in _guessed_role(table, column)]
    return [*find_data_warnings(used, needs_a_target), *reasons]


def _offers_another_sheet(note: Note, table: Table) -> bool:
    return isinstance(note.remedy, RereadRemedy) and note.remedy.options.sheet not in (
        None,
        table.source.sheet,
    )


def _reading(title: Message, column: Column, kind: ColumnKind, **habits: Any) -> EditRemedy:
    spelling = replace(column.parse_format, **habits)
    return EditRemedy(title, lambda table: table.with_kind(column.name, kind, spelling))


def _cells(table: Table, column: Column, rows: IntArray) -> ItemList:
    def named(row: int) -> Message:
        text, cell = column.cells.text(row)[:40], table.address(row, column)
        if cell:
            return message("“{text}” in {cell}", text=text, cell=cell)
        return message("“{text}” in row {row}", text=text, row=str(row + 1))

    return list_first_items(rows, named)


def _unread_cells(table: Table, column: Column) -> Iterator[Note]:
    if column.is_unparsed.any():
        rows = np.flatnonzero(column.is_unparsed)
        text = counted(
            "In “{name}”, one cell is treated as missing: {cells}.",
            "In “{name}”, {n} cells are treated as missing: {cells}.",
            len(rows),
            name=column.name,
            cells=_cells(table, column, rows),
        )
        kind = ColumnKind.CATEGORY if column.kind.is_numeric else column.kind
        title = message("Read as categories") if column.kind.is_numeric else message("Keep as values")
        yield Note(text, _reading(title, column, kind, missing_markers=frozenset()), (column.name, rows))


def _merged_spellings(table: Table, column: Column) -> Iterator[Note]:
    if column.parse_format.aliases and len(rows := np.flatnonzero(column.is_aliased)):
        names = dict.fromkeys(column.labels[code] for code in np.unique(column.values[rows]))
        text = message(
            "In “{name}”, other spellings are merged into {names}: {cells}.",
            name=column.name,
            names=quote_names(names),
            cells=_cells(table, column, rows),
        )
        yield Note(
            text, _reading(message("Keep them apart"), column, column.kind, aliases={}), (column.name, rows)
        )


def _likely_typos(table: Table, column: Column) -> Iterator[Note]:
    """A word that occurs once and is nearly a commoner one. Codes such as “type A” differ on purpose."""
    if (
        column.kind is not ColumnKind.CATEGORY
        or column.role is ColumnRole.IGNORED
        or len(column.labels) > _MOST_CATEGORIES
    ):
        return
    counts = np.bincount(column.non_missing_values, minlength=len(column.labels)).tolist()
    words = {word: n for word, n in zip(column.labels, counts, strict=True) if _PLAIN_WORDS.fullmatch(word)}
    for typo in (word for word, n in words.items() if n == 1):
        commoner = [word for word, n in words.items() if n > 1 and word[0] == typo[0]]
        for meant in get_close_matches(typo, commoner, 1, _NEARLY_THE_SAME):
            rows = np.flatnonzero(column.values == column.labels.index(typo))
            text = message(
                "In “{name}”, {cell} may be a slip for “{meant}”.",
                name=column.name,
                cell=_cells(table, column, rows),
                meant=meant,
            )
            mend = partial(rename_categories, name=column.name, new_names={typo: meant})
            yield Note(text, EditRemedy(message("Correct it"), mend), (column.name, rows))


def _doubtful_spelling(table: Table, column: Column) -> Iterator[Note]:
    spelling, name = column.parse_format, column.name
    if spelling.unit and column.kind is ColumnKind.NUMBER:
        text = message(
            "“{name}” is read as numbers, without the “{unit}” after them.", name=name, unit=spelling.unit
        )
        yield Note(text, _reading(message("Read as categories"), column, ColumnKind.CATEGORY))
    if column.kind_set_by_user or not (spelling.is_ambiguous and column.kind.is_numeric):
        return
    other = replace(spelling, decimal_comma=not spelling.decimal_comma, day_first=not spelling.day_first)
    habit = "day_first" if column.kind is ColumnKind.DATE else "decimal_comma"
    read, read_otherwise = (
        s.parse_date if column.kind is ColumnKind.DATE else s.parse_number for s in (spelling, other)
    )
    codes = (
        code for code, text in enumerate(column.cells.texts) if abs(read(text) - read_otherwise(text)) > 0
    )
    if len(rows := np.flatnonzero(column.cells.codes == next(codes, -2))[:1]):
        text = message(
            "In “{name}”, {cell} is read as {value}, but it could also be {other}.",
            name=name,
            cell=_cells(table, column, rows),
            value=column.text(int(rows[0])),
            other=column.take(rows).parse_as(column.kind, other).text(0),
        )
        mend = _reading(message("Read the other way"), column, column.kind, **{habit: getattr(other, habit)})
        yield Note(text, mend, (name, rows))


def _possible_dates(table: Table, column: Column) -> Iterator[Note]:
    """A date that has lost its format is a number such as 45292."""
    first, last = _DAYS_OF_THIS_CENTURY
    if column.kind is not ColumnKind.NUMBER or column.kind_set_by_user or column.role is not ColumnRole.INPUT:
        return
    if len(column) > 4 and first <= column.values[0] <= last:
        known = column.non_missing_values
        is_like_dates = first <= known.min() and known.max() <= last and not (known % 1).any()
        if is_like_dates and (known % 10).any():
            text = message(
                "The numbers in “{name}” could be dates that have lost their format.", name=column.name
            )
            yield Note(text, _reading(message("Read as dates"), column, ColumnKind.DATE))


def _unlike_numbers(table: Table, column: Column) -> Iterator[Note]:
    """What tells cells apart as written, and no longer does as numbers."""
    if column.kind is not ColumnKind.NUMBER or column.kind_set_by_user:
        return
    texts, name = column.cells.texts[:_MOST_TEXTS_EXAMINED], column.name
    as_categories = _reading(message("Read as categories"), column, ColumnKind.CATEGORY)
    signs = dict.fromkeys(re.findall(CURRENCY_PATTERN, normalise_text("\n".join(texts))))
    if len({_SAME_CURRENCY.get(sign, sign) for sign in signs}) > 1:
        text = message(
            "“{name}” mixes the currencies {signs}, and they are not converted.",
            name=name,
            signs=quote_names(signs),
        )
        yield Note(text, as_categories)
    if tenth := next((text for text in texts if text.endswith(".10") and text[:-1] in texts), None):
        text = message(
            "In “{name}”, {one} and {other} are read as the same number.",
            name=name,
            one=tenth[:-1],
            other=tenth,
        )
        yield Note(text, as_categories)


def _written_once(table: Table, column: Column) -> Iterator[Note]:
    """A pivot table names each group only in its first row."""
    if column.kind.is_numeric or column.is_typed_in or column is not table.columns[0] or len(column) < 6:
        return
    named = len(column.non_missing_values)
    if 1 < named == len(column.labels) <= len(column) / 2 and not (
        column.is_missing[0] or column.is_unparsed.any()
    ):
        name = column.name
        text = message("“{name}” seems to name each group only in its first row.", name=name)
        yield Note(text, EditRemedy(message("Fill down"), lambda table: forward_fill_missing(table, name)))


def _guessed_role(table: Table, column: Column) -> Iterator[Note]:
    name = column.name
    if column.role_reason and not (column.is_typed_in and column.is_missing.all()):
        use = EditRemedy(message("Use as an input"), lambda table: table.with_role(name, ColumnRole.INPUT))
        yield Note(
            column.role_reason, None if column.role is ColumnRole.TARGET or column.is_missing.all() else use
        )
    if column.holds_class_codes:
        yield Note(
            message("The numbers in “{name}” are taken as the names of classes.", name=name),
            _reading(message("Predict it as a number"), column, ColumnKind.NUMBER),
        )


_FINDERS = (
    _unread_cells,
    _merged_spellings,
    _likely_typos,
    _doubtful_spelling,
    _unlike_numbers,
    _possible_dates,
    _written_once,
    _guessed_role,
)
