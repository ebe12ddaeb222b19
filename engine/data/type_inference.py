"""Telling from a column's cells what kind it is and how it was spelled."""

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

# These are gaps in any column. "NA" and "None" are not: they name a market and a kind of collateral.
_GAP_MARKS = ("?", "n/a", "#n/a", "null", "nan", "<na>", "\\n", "(blank)")
_DASHES = ("-", "--", "–", "—", "——", "/", ".")
_EXCEL_ERRORS = (
    *("#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!"),
    *("#REF!", "#VALUE!", "#SPILL!", "#CALC!", "#GETTING_DATA"),
)
MISSING_MARKERS = (*_GAP_MARKS, *_DASHES, *_EXCEL_ERRORS)
MISSING_NUMBER_WORDS = (
    *("na", "n.a.", "none", "nil", "missing", "unknown", "tbd"),
    *("inf", "-inf", "+inf", "infinity", "-infinity"),
    *("无", "未知", "缺失", "不详", "暂无", "缺考"),
)
_WITH_A_UNIT = re.compile(r"-?[0-9][0-9.,]* ?[万亿]?+([^\W\d_]{1,6}|°[CF]?)")
_CODE = re.compile(r"0[0-9]+|[0-9]{16,}")  # leading zeros, or more digits than a number keeps
_SHARE_OF_A_KIND = 0.8
_FEWEST_ROWS_OF_TEXT = 6
_MOST_VALUES_OF_A_SCALE = 10
_MOST_TEXTS_SAMPLED = 2000


def infer_kind_and_format(cells: Cells, decimal_comma: bool | None = None) -> tuple[ColumnKind, ParseFormat]:
    """`decimal_comma` is the file's habit, if it has one. It decides where the column itself does not."""
    texts, counts, numbers = _sample(cells)
    own_habit = detect_decimal_comma(cells)
    spelling = ParseFormat(
        decimal_comma=bool(decimal_comma if own_habit is None else own_habit),
        day_first=_writes_day_first(texts),
        unit=_unit(texts),
        missing_markers=find_missing_markers(cells.texts),
    )
    says_something = ~_flags([is_missing_word(text) for text in texts])
    is_code = _flags([bool(_CODE.fullmatch(text)) for text in texts])
    is_number = ~np.isnan([spelling.parse_number(text) for text in texts])
    is_date = ~np.isnan([spelling.parse_date(text) for text in texts])
    total = numbers + counts[says_something].sum()
    numbers += counts[is_number].sum()
    if total and counts[is_date].sum() >= _SHARE_OF_A_KIND * total:
        return ColumnKind.DATE, replace(spelling, is_ambiguous=_dates_fit_both_ways(texts, spelling))
    if (
        total
        and not is_code.any()
        and _mostly_numbers(cells, numbers / total, counts[says_something & ~is_number])
    ):
        is_a_guess = own_habit is None and decimal_comma is None and _numbers_fit_both_ways(texts)
        return ColumnKind.NUMBER, replace(spelling, is_ambiguous=is_a_guess)
    is_mixed = bool(numbers and is_date.any() and (says_something & ~is_number & ~is_date).any())
    if _is_free_text(cells, is_mixed or all(text.count(" ") > 1 for text in texts or [""])):
        return ColumnKind.TEXT, spelling
    return ColumnKind.CATEGORY, replace(spelling, aliases=_case_variants(cells, spelling))


def detect_decimal_comma(cells: Cells) -> bool | None:
    """None where the cells do not tell."""
    marked = [text for text in _sample(cells)[0] if "," in text or "." in text]
    with_point, with_comma = (
        sum(not isnan(ParseFormat(decimal_comma=comma).parse_number(text)) for text in marked)
        for comma in (False, True)
    )
    return None if with_point == with_comma else with_comma > with_point


def find_missing_markers(texts: Iterable[str]) -> frozenset[str]:
    short = {trim_text(text) for text in texts if len(text) < 16}
    marks = {text for text in short if normalise_text(text).lower() in _GAP_MARKS or is_excel_error(text)}
    if "+" not in short:  # beside a plus, a dash is a minus
        marks |= short.intersection(_DASHES)
    return frozenset(marks)


def is_missing_word(text: str) -> bool:
    """Whether people write this where they have no number to give."""
    word = normalise_text(text).lower()
    return word in _GAP_MARKS or word in _DASHES or word in MISSING_NUMBER_WORDS or is_excel_error(text)


def is_excel_error(text: str) -> bool:
    return text in _EXCEL_ERRORS


def _flags(values: list[bool]) -> BoolArray:
    return np.array(values, np.bool_)


def _sample(cells: Cells) -> tuple[list[str], IntArray, int]:
    """The texts, their counts and the count of numbers, in all rows or in an even spread of them."""
    if len(cells.texts) > _MOST_TEXTS_SAMPLED:
        cells = cells.take(np.linspace(0, len(cells) - 1, _MOST_TEXTS_SAMPLED).astype(np.intp))
    return (
        [normalise_text(text) for text in cells.texts],
        cells.text_counts(),
        int((~np.isnan(cells.numbers)).sum()),
    )


def _mostly_numbers(cells: Cells, share: float, word_counts: IntArray) -> bool:
    """A few stray words do not spoil a number column, but "2, 3, 4, 5more" are four categories."""
    if not word_counts.size:
        return True
    if _distinct(cells) <= _MOST_VALUES_OF_A_SCALE:
        return share >= (0.95 if word_counts.max() > 2 else 0.7)
    return share >= (0.5 if len(word_counts) <= 3 else _SHARE_OF_A_KIND)


def _distinct(cells: Cells) -> int:
    return len(cells.texts) + len(np.unique(cells.numbers[~np.isnan(cells.numbers)]))


def _is_free_text(cells: Cells, reads_like_it: bool) -> bool:
    filled, distinct = int(cells.is_filled.sum()), _distinct(cells)
    if distinct == filled:
        return filled >= _FEWEST_ROWS_OF_TEXT or reads_like_it
    return distinct > 30 and 2 * distinct > filled


def _unit(texts: list[str]) -> str:
    """The one word, such as kg or 岁, that follows the numbers of a column with too many for categories."""
    units = Counter(found[1] for text in texts if (found := _WITH_A_UNIT.fullmatch(text)))
    is_usual = units.total() > max(_MOST_VALUES_OF_A_SCALE, 0.9 * len(texts))
    return next(iter(units)) if len(units) == 1 and is_usual else ""


def _numbers_fit_both_ways(texts: list[str]) -> bool:
    point, comma = ParseFormat(), ParseFormat(decimal_comma=True)
    return any(abs(point.parse_number(text) - comma.parse_number(text)) > 0 for text in texts)


def _writes_day_first(texts: list[str]) -> bool:
    dates = [parts for text in texts if (parts := YEAR_LAST_DATE_PATTERN.fullmatch(text))]
    return any(int(parts["first"]) > 12 or parts[2] == "." for parts in dates)


def _dates_fit_both_ways(texts: list[str], spelling: ParseFormat) -> bool:
    days = [
        (int(parts["first"]), int(parts["next"]))
        for text in texts
        if (parts := YEAR_LAST_DATE_PATTERN.fullmatch(text))
    ]
    return not spelling.day_first and all(max(pair) <= 12 for pair in days) and any(a != b for a, b in days)


def _case_variants(cells: Cells, spelling: ParseFormat) -> dict[str, str]:
    """Spellings that differ only in case, width or spacing, each with the commonest of its group."""
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for text, count in zip(cells.texts, cells.text_counts().tolist(), strict=True):
        if name := spelling.parse_category(text):
            groups[variant_key(name)][name] += count
    aliases = {}
    for group in groups.values():
        (commonest, _count), *others = group.most_common()
        aliases.update({name: commonest for name, _count in others})
    return aliases
