"""Inferring a column's kind and parse format from its raw cells."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from math import isnan

import numpy as np

from engine.arrays import BoolArray, IntArray
from engine.data.cells import Cells
from engine.data.column import ColumnKind
from engine.data.parsing import YEAR_LAST_DATE_PATTERN, ParseFormat, normalise_text, trim_text, variant_key

# These mean missing in any column. "NA" and "None" do not: they name a market and a kind of collateral.
_UNIVERSAL_MARKERS = ("?", "n/a", "#n/a", "null", "nan", "<na>", "\\n", "(blank)")
_DASHES = ("-", "--", "–", "—", "——", "/", ".")
_EXCEL_ERRORS = (
    *("#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!"),
    *("#REF!", "#VALUE!", "#SPILL!", "#CALC!", "#GETTING_DATA"),
)
MISSING_MARKERS = (*_UNIVERSAL_MARKERS, *_DASHES, *_EXCEL_ERRORS)
MISSING_NUMBER_WORDS = (
    *("na", "n.a.", "none", "nil", "missing", "unknown", "tbd"),
    *("inf", "-inf", "+inf", "infinity", "-infinity"),
    *("无", "未知", "缺失", "不详", "暂无", "缺考"),
)
_WITH_A_UNIT = re.compile(r"-?[0-9][0-9.,]* ?[万亿]?+([^\W\d_]{1,6}|°[CF]?)")
_CODE = re.compile(r"0[0-9]+|[0-9]{16,}")  # leading zeros, or more digits than a number keeps
_MIN_KIND_FRACTION = 0.8  # of the cells must be numbers, or dates, for the column to be so
_MIN_TEXT_ROWS = 6
_MAX_SCALE_VALUES = 10  # a column with so few distinct values may be a rating scale
_MAX_TEXTS_SAMPLED = 2000


def infer_kind_and_format(cells: Cells, decimal_comma: bool | None = None) -> tuple[ColumnKind, ParseFormat]:
    """Return the likeliest kind and parse format of these cells.

    `decimal_comma` is the convention of the whole file, if it has one. It decides where the cells do not.
    """
    texts, counts, number_count = _sample_cells(cells)
    own_decimal_comma = detect_decimal_comma(cells)
    parse_format = ParseFormat(
        decimal_comma=bool(decimal_comma if own_decimal_comma is None else own_decimal_comma),
        day_first=_detect_day_first(texts),
        unit=_detect_unit(texts),
        missing_markers=find_missing_markers(cells.texts),
    )
    is_present = ~_to_mask([is_missing_word(text) for text in texts])
    is_code = _to_mask([bool(_CODE.fullmatch(text)) for text in texts])
    is_number = ~np.isnan([parse_format.parse_number(text) for text in texts])
    is_date = ~np.isnan([parse_format.parse_date(text) for text in texts])
    total = number_count + counts[is_present].sum()
    number_count += counts[is_number].sum()
    if total and counts[is_date].sum() >= _MIN_KIND_FRACTION * total:
        return ColumnKind.DATE, replace(parse_format, is_ambiguous=_dates_fit_both_ways(texts, parse_format))
    word_counts = counts[is_present & ~is_number]
    if total and not is_code.any() and _is_mostly_numbers(cells, number_count / total, word_counts):
        is_ambiguous = own_decimal_comma is None and decimal_comma is None and _numbers_fit_both_ways(texts)
        return ColumnKind.NUMBER, replace(parse_format, is_ambiguous=is_ambiguous)
    is_mixed = bool(number_count and is_date.any() and (is_present & ~is_number & ~is_date).any())
    has_only_sentences = bool(texts) and all(text.count(" ") > 1 for text in texts)
    if _is_free_text(cells, is_mixed or has_only_sentences):
        return ColumnKind.TEXT, parse_format
    return ColumnKind.CATEGORY, replace(parse_format, aliases=_find_aliases(cells, parse_format))


def detect_decimal_comma(cells: Cells) -> bool | None:
    """Return whether the cells use a decimal comma, or None if they do not tell."""
    texts, _counts, _number_count = _sample_cells(cells)
    punctuated = [text for text in texts if "," in text or "." in text]
    point, comma = ParseFormat(), ParseFormat(decimal_comma=True)
    with_point = sum(not isnan(point.parse_number(text)) for text in punctuated)
    with_comma = sum(not isnan(comma.parse_number(text)) for text in punctuated)
    return None if with_point == with_comma else with_comma > with_point


def find_missing_markers(texts: Iterable[str]) -> frozenset[str]:
    """Return those of the texts that stand for a missing value in a column of any kind."""
    short = {trim_text(text) for text in texts if len(text) < 16}
    markers = {
        text for text in short if normalise_text(text).lower() in _UNIVERSAL_MARKERS or is_excel_error(text)
    }
    if "+" not in short:  # beside a plus, a dash is a minus
        markers |= short.intersection(_DASHES)
    return frozenset(markers)


def is_missing_word(text: str) -> bool:
    """Return whether people write this where they have no number to give."""
    word = normalise_text(text).lower()
    return (
        word in _UNIVERSAL_MARKERS or word in _DASHES or word in MISSING_NUMBER_WORDS or is_excel_error(text)
    )


def is_excel_error(text: str) -> bool:
    return text in _EXCEL_ERRORS


def _to_mask(values: list[bool]) -> BoolArray:
    return np.array(values, np.bool_)


def _sample_cells(cells: Cells) -> tuple[list[str], IntArray, int]:
    """Return the texts, their counts and the count of numbers, in all rows or in evenly spaced ones."""
    if len(cells.texts) > _MAX_TEXTS_SAMPLED:
        cells = cells.take(np.linspace(0, len(cells) - 1, _MAX_TEXTS_SAMPLED).astype(np.intp))
    texts = [normalise_text(text) for text in cells.texts]
    number_count = int((~np.isnan(cells.numbers)).sum())
    return texts, cells.text_counts(), number_count


def _is_mostly_numbers(cells: Cells, number_fraction: float, word_counts: IntArray) -> bool:
    """Return whether these are numbers. A few stray words may be, but "2, 3, 4, 5more" are categories."""
    if not word_counts.size:
        return True
    if _count_distinct(cells) <= _MAX_SCALE_VALUES:
        return number_fraction >= (0.95 if word_counts.max() > 2 else 0.7)
    return number_fraction >= (0.5 if len(word_counts) <= 3 else _MIN_KIND_FRACTION)


def _count_distinct(cells: Cells) -> int:
    return len(cells.texts) + len(np.unique(cells.numbers[~np.isnan(cells.numbers)]))


def _is_free_text(cells: Cells, looks_like_text: bool) -> bool:
    filled = int(cells.is_filled.sum())
    distinct = _count_distinct(cells)
    if distinct == filled:
        return filled >= _MIN_TEXT_ROWS or looks_like_text
    return distinct > 30 and 2 * distinct > filled


def _detect_unit(texts: list[str]) -> str:
    """Return the one unit, such as kg or 岁, that follows too many numbers for categories, or else ""."""
    matches = filter(None, map(_WITH_A_UNIT.fullmatch, texts))
    units = Counter(match[1] for match in matches)
    is_common = units.total() > max(_MAX_SCALE_VALUES, 0.9 * len(texts))
    return next(iter(units)) if len(units) == 1 and is_common else ""


def _numbers_fit_both_ways(texts: list[str]) -> bool:
    point, comma = ParseFormat(), ParseFormat(decimal_comma=True)
    return any(abs(point.parse_number(text) - comma.parse_number(text)) > 0 for text in texts)


def _detect_day_first(texts: list[str]) -> bool:
    dates = filter(None, map(YEAR_LAST_DATE_PATTERN.fullmatch, texts))
    return any(int(parts["first"]) > 12 or parts[2] == "." for parts in dates)


def _dates_fit_both_ways(texts: list[str], parse_format: ParseFormat) -> bool:
    dates = filter(None, map(YEAR_LAST_DATE_PATTERN.fullmatch, texts))
    day_month_pairs = [(int(parts["first"]), int(parts["next"])) for parts in dates]
    return (
        not parse_format.day_first
        and all(max(pair) <= 12 for pair in day_month_pairs)
        and any(a != b for a, b in day_month_pairs)
    )


def _find_aliases(cells: Cells, parse_format: ParseFormat) -> dict[str, str]:
    """Map spellings that differ only in case, width or spacing to the commonest of their group."""
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for text, count in zip(cells.texts, cells.text_counts().tolist(), strict=True):
        if name := parse_format.parse_category(text):
            groups[variant_key(name)][name] += count
    aliases = {}
    for group in groups.values():
        (commonest, _count), *others = group.most_common()
        aliases.update({name: commonest for name, _count in others})
    return aliases
