"""The texts and numbers that people write where they have no value."""

from collections.abc import Collection, Iterable

import numpy as np

from engine.arrays import FloatArray
from engine.data.parsing import TRUTH_VALUES, normalise_text, trim_text

# These mean missing in any column. "NA" and "None" do not: they name a market and a kind of collateral.
_UNIVERSAL_MARKERS = ("?", "n/a", "#n/a", "null", "nan", "<na>", "\\n", "(blank)")
NAMES_LIKE_MARKERS = ("Nan", "Null")  # a province and a surname; programs write NaN, nan, NULL and null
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
SENTINELS = frozenset(
    sign * value for sign in (-1, 1) for value in (999, 999.9, 999.99, 9999, 9999.9, 99999, 999999, 9999999)
) | {-99, -99.9, -99.99}
_SENTINEL_DISTANCE = 8  # a sentinel is this many times as large as any measurement: 999 beside an age of 120
_MIN_MEASURED_VALUES = 3


def find_missing_markers(texts: Iterable[str]) -> frozenset[str]:
    """Return those of the texts that stand for a missing value in a column of any kind."""
    short = {trim_text(text) for text in texts if len(text) < 16}.difference(NAMES_LIKE_MARKERS)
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


def is_na_a_code(categories: Collection[str]) -> bool:
    """Return whether NA stands among codes like itself, as North America does beside EU and APAC."""
    others = [name for name in categories if name != "NA"]
    codes = [
        name
        for name in others
        if 2 <= len(name) <= 5 and name.isalpha() and name.isupper() and name.casefold() not in TRUTH_VALUES
    ]
    return 2 * len(codes) >= len(others) > 0


def find_sentinels(values: FloatArray) -> frozenset[float]:
    """Return the extreme values, such as -999, that stand for missing ones among these measurements."""
    extremes = {float(reduce(values, initial=np.nan)) for reduce in (np.fmin.reduce, np.fmax.reduce)}
    candidates = extremes & SENTINELS
    if not candidates:
        return frozenset()
    measured = np.unique(values[~np.isnan(values) & ~np.isin(values, list(candidates))])
    if len(measured) < _MIN_MEASURED_VALUES:
        return frozenset()
    return frozenset(value for value in candidates if is_sentinel(value, measured, (values == value).sum()))


def is_sentinel(value: float, measured: FloatArray, count: int) -> bool:
    """Return whether a value that occurs `count` times is no measurement like the `measured` ones."""
    if value not in SENTINELS or not len(measured):
        return False
    if value < 0 <= measured.min():
        return True
    is_far_off = abs(value) > _SENTINEL_DISTANCE * np.abs(measured).max()
    return bool(is_far_off and (value < 0 or count > 1))
