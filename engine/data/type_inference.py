"""Inferring a column's kind and parse format from its raw cells."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.data.cells import Cells
from engine.data.column import ColumnKind, parse_cells
from engine.data.conventions import (
    Conventions,
    detect_column_conventions,
    is_ambiguous_date,
    is_ambiguous_number,
)
from engine.data.missing_markers import find_missing_markers, is_missing_word
from engine.data.parsing import ParseFormat, normalise_text, variant_key
from engine.data.source import Cleanup

_ALLELE_PAIRS = re.compile(r"(?i)(?:([a-z])\1)+")
_SURELY_A_TIME = re.compile(r"^0\d:|:\d\d:|[Mm]$|午")  # where 1:20 may be a ratio
_WITH_A_UNIT = re.compile(r"-?[0-9][0-9.,]* ?[万亿]?+([^\W\d_]{1,6}|°[CF]?)")
_CODE = re.compile(r"0[0-9]+|[0-9]{16,}")  # leading zeros, or more digits than a number keeps
_MIN_KIND_FRACTION = 0.8  # of the cells must be numbers, or dates, for the column to be so
_MIN_TEXT_ROWS = 6
_MIN_DISTINCT_TIMES = 6
_MAX_SCALE_VALUES = 10  # a column with so few distinct values may be a rating scale
_MAX_TEXTS_SAMPLED = 2000


def infer_kind_and_format(
    cells: Cells, conventions: Conventions | None = None, skipped_cleanups: Collection[Cleanup] = ()
) -> tuple[ColumnKind, ParseFormat]:
    """Return the likeliest kind and parse format of these cells.

    `conventions` are what the column and its file tell of the decimal mark and the date order. By default the
    cells alone tell.
    """
    conventions = conventions or detect_column_conventions(cells)
    texts, counts, number_count = _sample_cells(cells)
    parse_format = ParseFormat(
        decimal_comma=bool(conventions.decimal_comma),
        day_first=bool(conventions.day_first),
        unit=_detect_unit(texts),
    )
    if Cleanup.MISSING_MARKERS not in skipped_cleanups:
        parse_format = replace(parse_format, missing_markers=find_missing_markers(cells.texts))
    number_format = parse_format
    if Cleanup.PERCENT_SIGNS not in skipped_cleanups:
        number_format = _with_percent_scale(cells, number_format)
    if Cleanup.LIMITS not in skipped_cleanups:
        number_format = _with_limits(cells, number_format)

    is_present = ~_to_mask([is_missing_word(text) for text in texts])
    is_code = _to_mask([bool(_CODE.fullmatch(text)) for text in texts])
    is_number = ~np.isnan([number_format.parse_number(text) for text in texts])
    is_date = ~np.isnan([parse_format.parse_date(text) for text in texts])
    is_time = ~np.isnan([parse_format.parse_time(text) for text in texts])
    total = number_count + counts[is_present].sum()
    number_count += counts[is_number].sum()
    if total and counts[is_date].sum() >= _MIN_KIND_FRACTION * total:
        is_ambiguous = conventions.day_first is None and any(map(is_ambiguous_date, texts))
        return ColumnKind.DATE, replace(parse_format, is_ambiguous=is_ambiguous)
    is_mostly_times = total and counts[is_time].sum() >= _MIN_KIND_FRACTION * total
    if is_mostly_times and (len(texts) >= _MIN_DISTINCT_TIMES or any(map(_SURELY_A_TIME.search, texts))):
        return ColumnKind.TIME, parse_format
    word_counts = counts[is_present & ~is_number]
    if total and not is_code.any() and _is_mostly_numbers(cells, number_count / total, word_counts):
        is_ambiguous = conventions.decimal_comma is None and any(map(is_ambiguous_number, texts))
        return ColumnKind.NUMBER, replace(number_format, is_ambiguous=is_ambiguous)
    is_mixed = bool(number_count and is_date.any() and (is_present & ~is_number & ~is_date).any())
    has_only_sentences = bool(texts) and all(text.count(" ") > 1 for text in texts)
    if _is_free_text(cells, is_mixed or has_only_sentences):
        return ColumnKind.TEXT, parse_format
    if Cleanup.SPELLINGS not in skipped_cleanups:
        parse_format = replace(parse_format, aliases=_find_aliases(cells, parse_format))
    return ColumnKind.CATEGORY, parse_format


def is_case_significant(categories: Collection[str]) -> bool:
    """Return whether case tells these categories apart, as it does the genotypes AA, Aa and aa."""
    has_twins = len(set(map(str.casefold, categories))) < len(categories)
    return has_twins and any(
        _ALLELE_PAIRS.fullmatch(name) and not (name.isupper() or name.islower()) for name in categories
    )


def with_limit_values(parse_format: ParseFormat, cells: Cells, measured: FloatArray) -> ParseFormat:
    """Return the format with a number for cells such as <0.5, beyond their limit and all `measured`."""
    limits = [parse_format.parse_limit(text) for text in cells.texts if _may_have_limit(text)]
    if parse_format.below_limit is None and (lower := [limit for side, limit in limits if side < 0]):
        lowest = float(measured.min(initial=min(lower)))
        parse_format = replace(parse_format, below_limit=lowest - (abs(lowest) / 2 or 1))
    if parse_format.above_limit is None and (upper := [limit for side, limit in limits if side > 0]):
        highest = float(measured.max(initial=max(upper)))
        parse_format = replace(parse_format, above_limit=highest + (abs(highest) / 2 or 1))
    return parse_format


def split_by_percent_sign(cells: Cells, parse_format: ParseFormat) -> tuple[FloatArray, FloatArray]:
    """Return the numbers that are written with a percent sign, as fractions, and then the others."""
    values, _labels = parse_cells(cells, ColumnKind.NUMBER, replace(parse_format, unit=""))
    has_sign = cells.mask_for_texts([has_percent_sign(text) for text in cells.texts])
    is_known = ~np.isnan(values)
    return values[is_known & has_sign], values[is_known & ~has_sign]


def has_percent_sign(text: str) -> bool:
    return "%" in text or "％" in text


def is_in_percent(bare: FloatArray, fractions: FloatArray) -> bool:
    """Return whether the `bare` numbers are more like 100 times the `fractions` than like them."""
    bare = np.abs(bare[bare != 0])
    fractions = np.abs(fractions[fractions != 0])
    return bool(len(bare) and len(fractions) and np.median(bare) > 10 * np.median(fractions))


def _with_percent_scale(cells: Cells, parse_format: ParseFormat) -> ParseFormat:
    """Take the percent sign for a unit if only some cells have it, so that 50 and 51% share one scale."""
    sample = cells.sample(_MAX_TEXTS_SAMPLED)
    if not any(map(has_percent_sign, cells.texts)):
        return parse_format
    fractions, bare = split_by_percent_sign(sample, parse_format)
    if not len(fractions) or not len(bare):
        fractions, bare = split_by_percent_sign(cells, parse_format)
    return replace(parse_format, unit="%") if is_in_percent(bare, fractions) else parse_format


def _may_have_limit(text: str) -> bool:
    return text.lstrip()[:1] in "<>≤≥＜＞"


def _with_limits(cells: Cells, parse_format: ParseFormat) -> ParseFormat:
    """Read cells such as <0.5 as numbers among measurements, but not on a scale such as 1, 2, >2."""
    if not any(map(_may_have_limit, cells.texts)):
        return parse_format
    values, _labels = parse_cells(cells, ColumnKind.NUMBER, parse_format)
    measured = np.unique(values[~np.isnan(values)])
    is_a_scale = len(measured) <= _MAX_SCALE_VALUES and not (measured % 1).any()
    return parse_format if is_a_scale else with_limit_values(parse_format, cells, measured)


def _to_mask(values: list[bool]) -> BoolArray:
    return np.array(values, np.bool_)


def _sample_cells(cells: Cells) -> tuple[list[str], IntArray, int]:
    """Return the texts, their counts and the count of numbers, in all rows or in evenly spaced ones."""
    cells = cells.sample(_MAX_TEXTS_SAMPLED)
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


def with_shared_unit(parse_format: ParseFormat, cells: Cells) -> ParseFormat:
    """Return the format for cells that are known to be numbers, with any unit that follows them all."""
    unit = _detect_unit([normalise_text(text) for text in cells.texts[:_MAX_TEXTS_SAMPLED]], min_count=1)
    return replace(parse_format, unit=unit) if unit else parse_format


def _detect_unit(texts: list[str], min_count: int = _MAX_SCALE_VALUES + 1) -> str:
    """Return the one unit, such as kg or 岁, that follows too many numbers for categories, or else ""."""
    matches = filter(None, map(_WITH_A_UNIT.fullmatch, texts))
    units = Counter(match[1] for match in matches)
    is_common = units.total() >= min_count and units.total() > 0.9 * len(texts)
    return next(iter(units)) if len(units) == 1 and is_common else ""


def _find_aliases(cells: Cells, parse_format: ParseFormat) -> dict[str, str]:
    """Map spellings that differ only in case, width or spacing to the commonest of their group."""
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for text, count in zip(cells.texts, cells.text_counts().tolist(), strict=True):
        if name := parse_format.parse_category(text):
            groups[variant_key(name)][name] += count
    if is_case_significant([name for group in groups.values() for name in group]):
        return {}
    aliases = {}
    for group in groups.values():
        (commonest, _count), *others = group.most_common()
        aliases.update({name: commonest for name, _count in others})
    return aliases
