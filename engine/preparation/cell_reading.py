"""Reading later cells as the training table's were read, unless they prove to be written otherwise."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from engine.data.cells import Cells
from engine.data.column import Column, ColumnKind
from engine.data.missing_markers import find_missing_markers, is_na_a_code, is_sentinel
from engine.data.parsing import TRUTH_VALUES, variant_key
from engine.data.source import Cleanup, ReadOptions
from engine.data.table import Table
from engine.data.type_inference import (
    has_percent_sign,
    is_in_percent,
    split_by_percent_sign,
    with_limit_values,
)
from engine.formatting import format_exact
from engine.messages import Message, counted, message, quote_names
from engine.preparation.later_conventions import apply_conventions

_MAX_CELLS_QUOTED = 20


def read_like_training(
    training: Table, new: Table, pairs: Sequence[tuple[Column, Column]]
) -> tuple[list[Column], list[Message]]:
    """Return each pair's training column with the cells of its new one, and notes on how they were read."""
    options = new.source.options
    columns, notes = apply_conventions(training, new, pairs)
    for index, (trained, _new) in enumerate(pairs):
        if trained.kind is ColumnKind.NUMBER:
            columns[index] = _read_numbers(trained, columns[index], options, notes)
        elif trained.kind is ColumnKind.CATEGORY:
            columns[index] = read_categories(trained, columns[index], options, notes)
        if trained.kind.is_numeric and columns[index].is_unparsed.any():
            notes.append(describe_unparsed(columns[index]))
    return columns, notes


def describe_unparsed(column: Column) -> Message:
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


def read_categories(trained: Column, column: Column, options: ReadOptions, notes: list[Message]) -> Column:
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
