"""Warnings about how a table was interpreted, most with a remedy that undoes the decision."""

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

_MAX_TEXTS_EXAMINED = 2000
_MAX_CATEGORIES_FOR_TYPOS = 30
_PLAIN_WORDS = re.compile(r"[^\W\d_]{3,}([ _-][^\W\d_]{3,})*")
_MIN_TYPO_SIMILARITY = 0.82  # two swapped letters in six
_SAME_CURRENCY = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "CNY": "¥", "RMB": "¥", "元": "¥"}
_DAYS_OF_THIS_CENTURY = (36_526, 49_309)  # 2000 to 2034, as Excel counts them


def find_data_warnings(table: Table, needs_a_target: bool = True) -> list[Note]:
    """Return the notes made when the table was read, then warnings about its cells as they are now."""
    if table.target and not needs_a_target:
        table = table.with_column(replace(table.target, role_reason=None))
    warnings = list(table.notes)
    if first_row_looks_like_header(table):
        text = message("If the first row holds the columns’ names, it should not count as data.")
        warnings.append(Note(text, EditRemedy(message("Use it as names"), promote_first_row_to_header)))
    for column in table.columns:
        for check in _COLUMN_CHECKS:
            warnings += check(table, column)
    return warnings


def find_report_data_warnings(table: Table, needs_a_target: bool) -> list[Note]:
    """Return the warnings that name no other sheet and quote no ignored column."""
    ignored = table.columns_with_role(ColumnRole.IGNORED)
    columns = tuple(column for column in table.columns if column not in ignored)
    notes = tuple(note for note in table.notes if not _offers_another_sheet(note, table))
    used = replace(table, columns=columns, notes=notes)
    reasons = [note for column in ignored for note in _check_inferred_role(table, column)]
    return [*find_data_warnings(used, needs_a_target), *reasons]


def _offers_another_sheet(note: Note, table: Table) -> bool:
    if not isinstance(note.remedy, RereadRemedy):
        return False
    return note.remedy.options.sheet not in (None, table.source.sheet)


def _reparse_remedy(title: Message, column: Column, kind: ColumnKind, **format_changes: Any) -> EditRemedy:
    """Return a remedy that parses the column again as `kind`, with these changes to its parse format."""
    parse_format = replace(column.parse_format, **format_changes)
    return EditRemedy(title, lambda table: table.with_kind(column.name, kind, parse_format))


def _list_cells(table: Table, column: Column, rows: IntArray) -> ItemList:
    """Return a list that quotes the first of these cells, each with its address or row number."""

    def quote_cell(row: int) -> Message:
        text = column.cells.text(row)[:40]
        cell = table.address(row, column)
        if cell:
            return message("“{text}” in {cell}", text=text, cell=cell)
        return message("“{text}” in row {row}", text=text, row=str(row + 1))

    return list_first_items(rows, quote_cell)


def _check_unparsed_cells(table: Table, column: Column) -> Iterator[Note]:
    if column.is_unparsed.any():
        rows = np.flatnonzero(column.is_unparsed)
        text = counted(
            "In “{name}”, one cell is treated as missing: {cells}.",
            "In “{name}”, {n} cells are treated as missing: {cells}.",
            len(rows),
            name=column.name,
            cells=_list_cells(table, column, rows),
        )
        kind = ColumnKind.CATEGORY if column.kind.is_numeric else column.kind
        title = message("Read as categories") if column.kind.is_numeric else message("Keep as values")
        yield Note(
            text, _reparse_remedy(title, column, kind, missing_markers=frozenset()), (column.name, rows)
        )


def _check_merged_spellings(table: Table, column: Column) -> Iterator[Note]:
    if not column.parse_format.aliases:
        return
    rows = np.flatnonzero(column.is_aliased)
    if len(rows):
        names = dict.fromkeys(column.labels[code] for code in np.unique(column.values[rows]))
        text = message(
            "In “{name}”, other spellings are merged into {names}: {cells}.",
            name=column.name,
            names=quote_names(names),
            cells=_list_cells(table, column, rows),
        )
        remedy = _reparse_remedy(message("Keep them apart"), column, column.kind, aliases={})
        yield Note(text, remedy, (column.name, rows))


def _check_typos(table: Table, column: Column) -> Iterator[Note]:
    """Flag a word that occurs once and resembles a commoner one. Codes like “type A” differ on purpose."""
    if (
        column.kind is not ColumnKind.CATEGORY
        or column.role is ColumnRole.IGNORED
        or len(column.labels) > _MAX_CATEGORIES_FOR_TYPOS
    ):
        return
    counts = np.bincount(column.non_missing_values, minlength=len(column.labels)).tolist()
    words = {
        word: count for word, count in zip(column.labels, counts, strict=True) if _PLAIN_WORDS.fullmatch(word)
    }
    for typo in (word for word, count in words.items() if count == 1):
        commoner = [word for word, count in words.items() if count > 1 and word[0] == typo[0]]
        for correction in get_close_matches(typo, commoner, 1, _MIN_TYPO_SIMILARITY):
            rows = np.flatnonzero(column.values == column.labels.index(typo))
            text = message(
                "In “{name}”, {cell} may be a slip for “{meant}”.",
                name=column.name,
                cell=_list_cells(table, column, rows),
                meant=correction,
            )
            correct = partial(rename_categories, name=column.name, new_names={typo: correction})
            yield Note(text, EditRemedy(message("Correct it"), correct), (column.name, rows))


def _check_parse_format(table: Table, column: Column) -> Iterator[Note]:
    """Flag a dropped unit, and a number or date that could be parsed in two ways."""
    parse_format = column.parse_format
    name = column.name
    if parse_format.unit and column.kind is ColumnKind.NUMBER:
        text = message(
            "“{name}” is read as numbers, without the “{unit}” after them.", name=name, unit=parse_format.unit
        )
        yield Note(text, _reparse_remedy(message("Read as categories"), column, ColumnKind.CATEGORY))
    if column.kind_set_by_user or not (parse_format.is_ambiguous and column.kind.is_numeric):
        return
    other = replace(
        parse_format, decimal_comma=not parse_format.decimal_comma, day_first=not parse_format.day_first
    )
    if column.kind is ColumnKind.DATE:
        parse, parse_other = parse_format.parse_date, other.parse_date
        change = {"day_first": other.day_first}
    else:
        parse, parse_other = parse_format.parse_number, other.parse_number
        change = {"decimal_comma": other.decimal_comma}
    ambiguous_codes = (
        code for code, text in enumerate(column.cells.texts) if abs(parse(text) - parse_other(text)) > 0
    )
    first_code = next(ambiguous_codes, -2)  # no cell has the code -2
    rows = np.flatnonzero(column.cells.codes == first_code)[:1]
    if len(rows):
        text = message(
            "In “{name}”, {cell} is read as {value}, but it could also be {other}.",
            name=name,
            cell=_list_cells(table, column, rows),
            value=column.text(int(rows[0])),
            other=column.take(rows).parse_as(column.kind, other).text(0),
        )
        remedy = _reparse_remedy(message("Read the other way"), column, column.kind, **change)
        yield Note(text, remedy, (name, rows))


def _check_serial_dates(table: Table, column: Column) -> Iterator[Note]:
    """Flag numbers such as 45292, which may be dates that have lost their format."""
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
            yield Note(text, _reparse_remedy(message("Read as dates"), column, ColumnKind.DATE))


def _check_lost_distinctions(table: Table, column: Column) -> Iterator[Note]:
    """Flag differences that parsing loses: mixed currencies, and codes such as 1.1 and 1.10."""
    if column.kind is not ColumnKind.NUMBER or column.kind_set_by_user:
        return
    name = column.name
    texts = column.cells.texts[:_MAX_TEXTS_EXAMINED]
    as_categories = _reparse_remedy(message("Read as categories"), column, ColumnKind.CATEGORY)
    signs = dict.fromkeys(re.findall(CURRENCY_PATTERN, normalise_text("\n".join(texts))))
    if len({_SAME_CURRENCY.get(sign, sign) for sign in signs}) > 1:
        text = message(
            "“{name}” mixes the currencies {signs}, and they are not converted.",
            name=name,
            signs=quote_names(signs),
        )
        yield Note(text, as_categories)
    ending_in_ten = next((text for text in texts if text.endswith(".10") and text[:-1] in texts), None)
    if ending_in_ten:
        text = message(
            "In “{name}”, {one} and {other} are read as the same number.",
            name=name,
            one=ending_in_ten[:-1],
            other=ending_in_ten,
        )
        yield Note(text, as_categories)


def _check_group_labels(table: Table, column: Column) -> Iterator[Note]:
    """Flag a first column that names each group only in its first row, as a pivot table does."""
    if column.kind.is_numeric or column.is_typed_in or column is not table.columns[0] or len(column) < 6:
        return
    filled_count = len(column.non_missing_values)
    has_sparse_unique_labels = 1 < filled_count == len(column.labels) <= len(column) / 2
    if has_sparse_unique_labels and not column.is_missing[0] and not column.is_unparsed.any():
        name = column.name
        text = message("“{name}” seems to name each group only in its first row.", name=name)
        yield Note(text, EditRemedy(message("Fill down"), lambda table: forward_fill_missing(table, name)))


def _check_inferred_role(table: Table, column: Column) -> Iterator[Note]:
    """Explain an inferred role, and numbers that are taken as classes."""
    name = column.name
    if column.role_reason and not (column.is_typed_in and column.is_missing.all()):
        remedy = None
        if column.role is not ColumnRole.TARGET and not column.is_missing.all():
            remedy = EditRemedy(
                message("Use as an input"), lambda table: table.with_role(name, ColumnRole.INPUT)
            )
        yield Note(column.role_reason, remedy)
    if column.holds_class_codes:
        yield Note(
            message("The numbers in “{name}” are taken as the names of classes.", name=name),
            _reparse_remedy(message("Predict it as a number"), column, ColumnKind.NUMBER),
        )


_COLUMN_CHECKS = (
    _check_unparsed_cells,
    _check_merged_spellings,
    _check_typos,
    _check_parse_format,
    _check_lost_distinctions,
    _check_serial_dates,
    _check_group_labels,
    _check_inferred_role,
)
