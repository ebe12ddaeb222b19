"""Finding a file's decimal mark and date order, from the evidence of all its columns."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from engine.data.cells import Cells
from engine.data.parsing import YEAR_LAST_DATE_PATTERN, ParseFormat, normalise_text
from engine.data.source import ReadOptions

_MAX_TEXTS_SAMPLED = 2000
_POINT_CURRENCIES = "$£¥￥₩₹元"  # their amounts are written with a decimal point
_WITH_POINT = ParseFormat()
_WITH_COMMA = ParseFormat(decimal_comma=True)


@dataclass(frozen=True)
class Conventions:
    """How numbers and dates are written. None means that nothing tells."""

    decimal_comma: bool | None = None
    day_first: bool | None = None

    def completed_by(self, other: "Conventions") -> "Conventions":
        """Return these conventions, with `other` deciding whatever they leave open."""
        return Conventions(
            other.decimal_comma if self.decimal_comma is None else self.decimal_comma,
            other.day_first if self.day_first is None else self.day_first,
        )


def detect_column_conventions(cells: Cells) -> Conventions:
    """Return what a column's own texts prove. All are looked at only if a sample leaves a doubt."""
    sample = cells.sample(_MAX_TEXTS_SAMPLED)
    conventions = _weigh_evidence(sample.texts)
    is_in_doubt = (conventions.decimal_comma is None and any(map(is_ambiguous_number, sample.texts))) or (
        conventions.day_first is None and any(map(is_ambiguous_date, sample.texts))
    )
    return _weigh_evidence(cells.texts) if is_in_doubt and sample is not cells else conventions


def detect_file_conventions(
    columns: Collection[Cells], proven: Collection[Conventions], separator: str | None, options: ReadOptions
) -> Conventions:
    """Return the conventions for the columns that prove none of their own.

    The user's options come first, then what the other columns have `proven`, and then a text file's
    `separator`, which is None for a workbook.
    """
    conventions = Conventions(options.decimal_comma, options.day_first).completed_by(
        Conventions(
            _unanimous(column.decimal_comma for column in proven),
            _unanimous(column.day_first for column in proven),
        )
    )
    has_conflict = any(column.decimal_comma is not None for column in proven)
    if conventions.decimal_comma is not None or has_conflict or separator is None:
        return conventions
    # Where commas part the cells, Excel writes a decimal point. Where it writes a comma, semicolons do.
    if separator == "," or any(has_fractions(cells) for cells in columns):
        return replace(conventions, decimal_comma=False)
    if separator == ";":
        texts = (text for cells in columns for text in cells.texts[:_MAX_TEXTS_SAMPLED] if "," in text)
        if any(map(is_ambiguous_number, texts)):
            return replace(conventions, decimal_comma=True)
    return conventions


def has_fractions(cells: Cells) -> bool:
    """Return whether any cell is a number with a fraction. In a text file it was written with a point."""
    return bool((cells.numbers[:_MAX_TEXTS_SAMPLED] % 1 > 0).any())


def is_ambiguous_number(text: str) -> bool:
    """Return whether the text is a different number with each decimal mark, as 1.234 is."""
    has_mark = "," in text or "." in text
    return has_mark and abs(_WITH_POINT.parse_number(text) - _WITH_COMMA.parse_number(text)) > 0


def is_ambiguous_date(text: str) -> bool:
    """Return whether the text is a different date in each order, as 01/02/2024 is."""
    parts = YEAR_LAST_DATE_PATTERN.fullmatch(normalise_text(text))
    if parts is None:
        return False
    first, second = int(parts["first"]), int(parts["next"])
    return first != second and min(first, second) >= 1 and max(first, second) <= 12


def _weigh_evidence(texts: Iterable[str]) -> Conventions:
    """Return the conventions that more of the texts prove than disprove."""
    for_comma = 0
    for_day_first = 0
    for text in texts:
        if date := YEAR_LAST_DATE_PATTERN.fullmatch(normalise_text(text)):
            has_dots = date[2] == "."  # no country writes the month first with dots
            for_day_first += -1 if int(date["next"]) > 12 else int(date["first"]) > 12 or has_dots
        elif "," in text or "." in text:
            for_comma += _decimal_comma_evidence(text)
    return Conventions(for_comma > 0 if for_comma else None, for_day_first > 0 if for_day_first else None)


def _decimal_comma_evidence(text: str) -> int:
    """Return 1 if the text is a number only with a decimal comma, -1 if only with a point, and else 0."""
    fits_point = not math.isnan(_WITH_POINT.parse_number(text))
    if fits_point and any(sign in text for sign in _POINT_CURRENCIES) and is_ambiguous_number(text):
        return -1
    return (not math.isnan(_WITH_COMMA.parse_number(text))) - fits_point


def _unanimous(votes: Iterable[bool | None]) -> bool | None:
    distinct = set(votes) - {None}
    return distinct.pop() if len(distinct) == 1 else None
