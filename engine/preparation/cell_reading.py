"""Reading later cells as the training table's were read, unless they prove to be written otherwise."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from engine.data.cells import Cells
from engine.data.column import Column, ColumnKind
from engine.data.conventions import Conventions, detect_column_conventions, has_fractions
from engine.data.missing_markers import find_missing_markers, is_na_a_code, is_sentinel
from engine.data.parsing import TRUTH_VALUES, ParseFormat, variant_key
from engine.data.source import Cleanup, ReadOptions
from engine.data.type_inference import (
    has_percent_sign,
    is_in_percent,
    split_by_percent_sign,
    with_limit_values,
)
from engine.formatting import format_exact
from engine.messages import Message, counted, message, quote_names

_MAX_CELLS_QUOTED = 20


def read_like_training(
    pairs: Sequence[tuple[Column, Cells]], options: ReadOptions
) -> tuple[list[Column], list[Message]]:
    """Return each training column with new cells in place of its own, and notes on how they were read."""
    columns = [trained.with_raw_cells(cells) for trained, cells in pairs]
    trained_columns = [trained for trained, _cells in pairs]
    notes: list[Message] = []
    for kind in (ColumnKind.NUMBER, ColumnKind.DATE):
        for index in _find_other_conventions(trained_columns, columns, kind, options):
            columns[index] = _with_other_convention(columns[index])
            notes.append(_describe_convention(columns[index]))
    for index, trained in enumerate(trained_columns):
        if trained.kind is ColumnKind.NUMBER:
            columns[index] = _read_numbers(trained, columns[index], options, notes)
        elif trained.kind is ColumnKind.CATEGORY:
            columns[index] = _read_categories(trained, columns[index], options, notes)
        if trained.kind.is_numeric and columns[index].is_unparsed.any():
            notes.append(_describe_unparsed(columns[index]))
    return columns, notes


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


def _describe_unparsed(column: Column) -> Message:
    rows = np.flatnonzero(column.is_unparsed)
    return counted(
        "In “{name}”, one cell cannot be read and counts as blank: {texts}.",
        "In “{name}”, {n} cells cannot be read and count as blank: {texts}.",
        len(rows),
        name=column.name,
        texts=quote_names(dict.fromkeys(map(column.cells.text, rows[:_MAX_CELLS_QUOTED].tolist()))),
    )


def _read_numbers(trained: Column, column: Column, options: ReadOptions, notes: list[Message]) -> Column:
    """Return the column with the cells that training never met understood as its own would have been."""
    skipped = options.skipped_cleanups
    known = trained.non_missing_values
    if column.is_unparsed.any() and len(known):
        if known.min() >= 0 and np.isin(known, (0, 1)).all():
            column = _with_truth_as_numbers(column, trained)
        if Cleanup.LIMITS not in skipped and not set(column.cells.texts) <= set(trained.cells.texts):
            limits = _unseen_texts(column, trained)
            column = column.with_raw_cells(
                column.cells, with_limit_values(column.parse_format, limits, known)
            )
    if Cleanup.SENTINELS not in skipped:
        lowest = np.fmin.reduce(column.values, initial=np.nan)
        if lowest < 0 and is_sentinel(lowest, known, 1):
            sentinels = column.parse_format.missing_numbers | {float(lowest)}
            column = column.with_raw_cells(
                column.cells, replace(column.parse_format, missing_numbers=sentinels)
            )
    if Cleanup.PERCENT_SIGNS not in skipped:
        column = _on_training_scale(trained, column, notes)
    return column


def _unseen_texts(column: Column, trained: Column) -> Cells:
    return Cells.from_values(list(set(column.cells.texts).difference(trained.cells.texts)))


def _with_truth_as_numbers(column: Column, trained: Column) -> Column:
    """Return the column with words such as TRUE and no as the 1 and 0 that training had."""
    unseen = set(_unseen_texts(column, trained).texts)
    truths = [TRUTH_VALUES.get(variant_key(text)) if text in unseen else None for text in column.cells.texts]
    numbers = np.array([*truths, None], np.float64)[column.cells.codes]
    rows = np.flatnonzero(~np.isnan(numbers))
    return column.with_raw_cells(column.cells.put(rows, Cells.from_numbers(numbers[rows])))


def _on_training_scale(trained: Column, column: Column, notes: list[Message]) -> Column:
    """Return the column with 50, 50% and 0.5 as one value, if it is of percentages in either table."""
    had_signs = any(map(has_percent_sign, trained.cells.texts[:1000]))
    if not had_signs and not any(map(has_percent_sign, column.cells.texts)):
        return column
    known = trained.non_missing_values
    fractions, bare = split_by_percent_sign(column.cells, column.parse_format)
    if not had_signs:
        if not is_in_percent(known, fractions):
            return column
        notes.append(message("In “{name}”, 50% is read as 50, like the training rows.", name=column.name))
        return column.with_raw_cells(column.cells, replace(column.parse_format, unit="%"))
    if np.isin(bare, known).all():
        return column
    if trained.parse_format.unit == "%" and is_in_percent(known, bare) and np.abs(bare).max() <= 1:
        notes.append(message("In “{name}”, 0.5 is read as 50%, like the training rows.", name=column.name))
        return _with_bare_numbers_scaled(column, 2)
    if trained.parse_format.unit != "%" and is_in_percent(bare, known):
        notes.append(message("In “{name}”, 50 is read as 50%, like the training rows.", name=column.name))
        return _with_bare_numbers_scaled(column, -2)
    return column


def _with_bare_numbers_scaled(column: Column, power_of_ten: int) -> Column:
    has_sign = column.cells.mask_for_texts([has_percent_sign(text) for text in column.cells.texts])
    rows = np.flatnonzero(~has_sign & ~column.is_missing)
    scaled = [float(f"{value * 10.0**power_of_ten:.15g}") for value in column.values[rows].tolist()]
    return column.with_raw_cells(column.cells.put(rows, Cells.from_numbers(np.array(scaled))))


def _read_categories(trained: Column, column: Column, options: ReadOptions, notes: list[Message]) -> Column:
    """Return the column with other spellings of trained categories and of missing values read as those."""
    raw_categories = trained.with_raw_cells(trained.cells).labels
    known = tuple(dict.fromkeys((*raw_categories, *trained.labels)))
    unknown = set(column.labels).difference(known)
    if not unknown:
        return column
    parse_format = column.parse_format
    if Cleanup.MISSING_MARKERS not in options.skipped_cleanups:
        markers = find_missing_markers([*unknown, *known]) & unknown
        if "NA" in unknown and not is_na_a_code(known):
            markers |= {"NA"}
        parse_format = replace(parse_format, missing_markers=parse_format.missing_markers | markers)
        unknown -= markers
    aliases: dict[str, str] = {}
    if Cleanup.SPELLINGS not in options.skipped_cleanups:
        keys: list[Callable[[str], object]] = [variant_key, _number_key]
        if all(_truth_key(name) is not None for name in raw_categories):
            keys.append(_truth_key)
        for key in keys:
            aliases = _match_by_key(unknown, known, key) | aliases
    if aliases:
        texts = quote_names(label for label in column.labels if label in aliases)
        notes.append(
            message(
                "In “{name}”, other spellings are read as in the training table: {texts}.",
                name=column.name,
                texts=texts,
            )
        )
    return column.with_raw_cells(
        column.cells, replace(parse_format, aliases={**aliases, **parse_format.aliases})
    )


def _match_by_key(
    texts: Iterable[str], categories: Iterable[str], key: Callable[[str], object]
) -> dict[str, str]:
    """Map each text to the category with its key, if there is just one. The key None matches nothing."""
    by_key: Mapping[object, list[str]] = defaultdict(list)
    for category in categories:
        by_key[key(category)].append(category)
    keys = {text: key(text) for text in texts}
    return {
        text: by_key[each][0] for text, each in keys.items() if each is not None and len(by_key[each]) == 1
    }


def _number_key(text: str) -> str | None:
    """Return one text for the codes 007 and 7, since Excel and pandas drop the zeros."""
    if text.isdecimal():
        return text.lstrip("0") or "0"
    with suppress(ValueError):
        return format_exact(float(text))
    return None


def _truth_key(text: str) -> bool | None:
    return TRUTH_VALUES.get(variant_key(text))
