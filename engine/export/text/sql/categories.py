"""SQL that reads a column of categories or texts as Chalktree reads it in later rows.

Chalktree's own reader is asked about every spelling that is likely to come, and the SQL looks the answers up.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress

from engine.data.cells import Cells
from engine.data.column import Column, ColumnKind
from engine.data.missing_markers import MISSING_MARKERS, NAMES_LIKE_MARKERS
from engine.data.parsing import TRUTH_VALUES
from engine.data.source import ReadOptions
from engine.export.number_spellings import lower_ascii
from engine.export.text.sql.inputs import CellText, check_lookup_count, key_literal
from engine.export.text.sql.query import CaseBranch, RowQuery, case_sql
from engine.formatting import format_exact
from engine.preparation.cell_reading import read_categories

_NO_BREAK_SPACE = "\u00a0"


def read_category(query: RowQuery, column: Column, source: str, wanted: Collection[str] | None = None) -> str:
    """Return a name for the category in `source`, which is NULL if it is missing.

    `column` is of the training table. Only the `wanted` categories are given their trained spelling, by
    default all. A text and a computed category have no other spellings.
    """
    dialect = query.dialect
    cell_text = CellText(query, column, source)
    text = query.text(
        f"LTRIM(RTRIM(REPLACE({cell_text.sql}, {dialect.string_literal(_NO_BREAK_SPACE)}, ' ')))"
    )
    has_spellings = column.kind is ColumnKind.CATEGORY and not column.is_derived
    labels = {
        cell_text.of(written).replace(_NO_BREAK_SPACE, " ").strip(" "): label
        for written, label in _read_spellings(column, has_spellings).items()
    }
    by_key = _find_caseless(labels) if has_spellings else {}
    is_wanted = {"", *(labels.values() if wanted is None else wanted)}
    by_text = {
        spelling: label
        for spelling, label in labels.items()
        if label != by_key.get(_key_of(spelling), spelling)
        and (label in is_wanted or _key_of(spelling) in by_key)
    }
    check_lookup_count(column, by_text)
    branches = [
        (query.is_in(text, spellings), _label_sql(query, label))
        for label, spellings in _group_by_label({"": "", **by_text}).items()
    ]
    if by_key:
        key = query.text(f"LOWER(REPLACE({text}, '  ', ' '))")
        branches += [
            (f"{key} IN ({', '.join(key_literal(query, each) for each in keys)})", _label_sql(query, label))
            for label, keys in _group_by_label(by_key).items()
            if label in is_wanted
        ]
    sizes = Counter(number for label in set(labels.values()) if (number := _plain_number(label)))
    codes = {
        spelling: label
        for spelling, label in labels.items()
        if has_spellings
        and label
        and label in is_wanted
        and _plain_number(spelling) == spelling
        and sizes[spelling] < 2
    }
    if sizes or not has_spellings:
        branches += _number_branches(query, text, codes)
    return query.text(case_sql(branches, text), column.name)


def _read_spellings(column: Column, has_spellings: bool) -> dict[str, str]:
    """Return the category of each text that the column has or may get. It is empty for a missing one."""
    parse_format = column.parse_format
    texts = [
        *column.cells.texts,
        *parse_format.aliases,
        *sorted(parse_format.missing_markers),
        *column.labels,
    ]
    if not has_spellings:
        return {text: parse_format.parse_category(text) for text in texts}
    as_read = column.with_raw_cells(column.cells)
    texts += [
        spelling for label in (*as_read.labels, *column.labels) for spelling in _likely_spellings(label)
    ]
    texts += [*MISSING_MARKERS, *NAMES_LIKE_MARKERS, "NA", *TRUTH_VALUES]
    texts = list(dict.fromkeys(texts))
    read = read_categories(column, column.with_raw_cells(Cells.from_values(texts)), ReadOptions(), [])
    known = {"", *as_read.labels, *column.labels, *NAMES_LIKE_MARKERS}
    return {text: read.text(row) for row, text in enumerate(texts) if read.text(row) in known}


def _likely_spellings(label: str) -> Iterator[str]:
    yield label
    if not label.isascii():  # SQLite cannot lower the case of other letters
        yield from (label.lower(), label.upper(), label.title())
    if number := _plain_number(label):
        yield number


def _find_caseless(labels: Mapping[str, str]) -> dict[str, str]:
    """Return the category for each key that gives one whatever its case and spacing, as AA and Aa do not."""
    readings: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
    for spelling, label in labels.items():
        readings[tuple(spelling.casefold().split())].add(label)
    by_key = {
        _key_of(spelling): label
        for spelling, label in labels.items()
        if label and len(readings[tuple(spelling.casefold().split())]) == 1
    }
    # NULL is missing in any case, although Null is a name.
    return by_key | {_key_of(marker): "" for marker in MISSING_MARKERS if labels.get(marker) == ""}


def _number_branches(query: RowQuery, text: str, codes: Mapping[str, str]) -> list[CaseBranch]:
    """Return the branches that read 2.0, 2.00 and 02 as the category 2."""
    dialect = query.dialect
    without_zero = dialect.substring(text, "1", f"ABS({dialect.length(text)} - 2)")
    is_whole = f"{text} LIKE '_%.0' AND {text} NOT LIKE '0_%.0' AND {dialect.is_number(text)}"
    branches = [(is_whole, without_zero)]
    if codes:
        is_padded = f"({text} LIKE '%.%0' OR {text} LIKE '0_%') AND {dialect.is_number(text)}"
        number = query.number(f"CASE WHEN {is_padded} THEN {dialect.to_number(text)} END")
        branches[:0] = [
            (f"{number} = {dialect.number_literal(float(spelling))}", _label_sql(query, label))
            for spelling, label in codes.items()
        ]
    return branches


def _plain_number(text: str) -> str | None:
    """Return the number that a text such as 007 or 2.50 is, as a database writes it, or None."""
    with suppress(ValueError):
        if math.isfinite(float(text)):
            return format_exact(float(text))
    return None


def _key_of(spelling: str) -> str:
    return lower_ascii(spelling.replace("  ", " "))


def _group_by_label(labels: Mapping[str, str]) -> dict[str, list[str]]:
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for spelling, label in labels.items():
        groups[label].append(spelling)
    return groups


def _label_sql(query: RowQuery, label: str) -> str:
    return query.dialect.string_literal(label) if label else "NULL"
