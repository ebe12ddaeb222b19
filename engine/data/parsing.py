"""Parsing a cell's text in the many ways that people write numbers, dates and missing values."""

import math
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from engine.formatting import EXCEL_EPOCH, SECONDS_PER_DAY

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))
_PADDING = "".join(map(chr, range(33)))  # spaces and control characters
_WRAPPED_CODE = re.compile(r"""="(?P<quoted>[^"]*)"|['`](?P<digits>[0-9]+[Xx]?)""")
CURRENCY_PATTERN = r"(?:(?:US|HK|NT|R|A|C)?[$€£¥₩₹]|USD|EUR|GBP|CNY|RMB|CHF|元)"
_NUMBER = re.compile(
    rf"(?P<sign>[-+]?) ?(?:{CURRENCY_PATTERN} ?)?(?P<late_sign>[-+]?)"
    r"(?P<digits>[0-9.,][0-9.,' ]*?)(?P<exponent>[eE][-+]?[0-9]+)?"
    rf" ?(?P<scale>[%万亿]?) ?{CURRENCY_PATTERN}?(?P<last_sign>-?)"
)
_POWERS_OF_TEN = {"": 0, "%": -2, "万": 4, "亿": 8}
# Digits with valid thousands separators, keyed by whether the decimal mark is a comma.
_DIGITS = {
    False: re.compile(
        r"(?:[0-9]*|[1-9][0-9]{0,2}(?:[,' ][0-9]{3})+|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3})(?:\.[0-9]*)?"
    ),
    True: re.compile(r"(?:[0-9]*|[1-9][0-9]{0,2}(?:[.' ][0-9]{3})+)(?:,[0-9]*)?"),
}
_WHOLE_WITH_ZEROS = re.compile(r"(-?(?:0|[1-9][0-9]*))\.0+")
_TIME_OF_DAY = (
    r"(?:[ T]+(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?"
    r" ?(?P<half>[AaPp][Mm])?(?:Z|[-+]\d\d:?\d\d)?)?"
)
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_DAY = r"(?P<day>\d{1,2})"
_MONTH_NAME = r"(?P<month>[A-Za-z]{3,9})\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_UNAMBIGUOUS_DATES = [
    re.compile(pattern + _TIME_OF_DAY)
    for pattern in (
        rf"(?P<year>\d{{4}})[-/.年] ?(?P<month>\d{{1,2}})[-/.月] ?{_DAY}[日号]?",
        rf"{_DAY}[- ]{_MONTH_NAME},?[- ]{_YEAR}",
        rf"{_MONTH_NAME} {_DAY},? {_YEAR}",
    )
]
_MONTH_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        r"(?P<year>\d{4})[-/年] ?(?P<month>\d{1,2})月?",
        r"(?P<month>\d{1,2})[-/](?P<year>\d{4})",
        rf"{_MONTH_NAME},?[- ](?P<year>\d{{4}})",
    )
]
YEAR_LAST_DATE_PATTERN = re.compile(
    r"(?P<first>\d{1,2})([-/.])(?P<next>\d{1,2})\2(?P<year>\d{4}|(?<=/)\d\d)" + _TIME_OF_DAY
)
_TIME = re.compile(
    r"(?P<sign>-?)(?P<chinese_half>[上下]午)? ?(?P<hour>\d{1,4}):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-5]\d)(?:\.\d+)?)? ?(?P<half>[AaPp][Mm])?"
)
_LIMIT = re.compile(r"(?P<sign>[<≤>≥])=? ?(?P<number>.+)")
TRUTH_VALUES = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "是", "真", "wahr", "vrai", "verdadero"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0", "否", "假", "falsch", "faux", "falso"), False),
}
_CENTURY_PIVOT = 30  # as in Excel: 29 is 2029, and 30 is 1930


@dataclass(frozen=True)
class ParseFormat:
    """The conventions in which one column's numbers, dates and categories are written."""

    decimal_comma: bool = False
    day_first: bool = False
    is_ambiguous: bool = False  # the cells would fit the other way of writing as well
    unit: str = ""  # written after each number
    missing_markers: frozenset[str] = frozenset()  # texts that stand for an empty cell
    aliases: Mapping[str, str] = field(default_factory=dict, hash=False)  # other spellings of a category
    missing_numbers: frozenset[float] = frozenset()  # sentinels, such as -999
    below_limit: float | None = None  # the number that stands for a cell such as <0.5
    above_limit: float | None = None  # the same for a cell such as >100
    declared_categories: tuple[str, ...] = ()  # in their order, whether or not a row has them

    def parse_number(self, text: str) -> float:
        """Return the number in `text`, or NaN. Currencies, percentages and thousands separators are read."""
        if self.below_limit is not None or self.above_limit is not None:
            side, _limit = self.parse_limit(text)
            if side:
                value = self.below_limit if side < 0 else self.above_limit
                return math.nan if value is None else value
        return self._parse_plain_number(text)

    def parse_limit(self, text: str) -> tuple[int, float]:
        """Return -1 and the limit for a text such as <0.5, 1 and the limit for >100, or else 0 and NaN."""
        parts = _LIMIT.fullmatch(normalise_text(text))
        limit = self._parse_plain_number(parts["number"]) if parts else math.nan
        if parts is None or math.isnan(limit):
            return 0, math.nan
        return (-1 if parts["sign"] in "<≤" else 1), limit

    def _parse_plain_number(self, text: str) -> float:
        text = normalise_text(text).replace("−", "-").replace("–", "-").replace("’", "'").removeprefix("'")
        text = text.removesuffix(self.unit).rstrip()
        if text.startswith("(") and text.endswith(")"):  # an accountant's minus
            text = "-" + text[1:-1]
        parts = _NUMBER.fullmatch(text)
        if not parts or not _DIGITS[self.decimal_comma].fullmatch(parts["digits"]):
            return math.nan
        sign = parts["sign"] + parts["late_sign"] + parts["last_sign"]
        digits = re.sub(r"[.' ]" if self.decimal_comma else r"[,' ]", "", parts["digits"]).replace(",", ".")
        if len(sign) > 1 or digits == ".":
            return math.nan
        # Shifting the exponent is exact, where dividing by 100 would turn 1.1% into 0.011000000000000001.
        exponent = int((parts["exponent"] or "e0")[1:8]) + _POWERS_OF_TEN[parts["scale"]]
        value = float(f"{sign}{digits}e{exponent}")
        return value if math.isfinite(value) else math.nan

    def parse_date(self, text: str) -> float:
        """Return the date in `text` as days since `EXCEL_EPOCH`, or NaN."""
        text = normalise_text(text)
        matches = (pattern.fullmatch(text) for pattern in _UNAMBIGUOUS_DATES)
        if parts := next(filter(None, matches), None):
            month, day = parts["month"], parts["day"]
        elif parts := YEAR_LAST_DATE_PATTERN.fullmatch(text):
            month, day = parts["first"], parts["next"]
            if self.day_first:
                month, day = day, month
        else:
            return math.nan
        hour, minute, second = _clock_fields(parts, parts["half"])
        year = int(parts["year"])
        if len(parts["year"]) == 2:
            year += 2000 if year < _CENTURY_PIVOT else 1900
        try:
            moment = datetime(year, _month_number(month), int(day), hour, minute, second)
        except ValueError:
            return math.nan
        return (moment - EXCEL_EPOCH) / timedelta(days=1)

    def parse_date_or_month(self, text: str) -> float:
        """Return what `parse_date` does, or else the first day of a month such as 2024-01 or Jan 2024."""
        days = self.parse_date(text)
        if not math.isnan(days):
            return days
        text = normalise_text(text)
        matches = (pattern.fullmatch(text) for pattern in _MONTH_PATTERNS)
        if parts := next(filter(None, matches), None):
            return self.parse_date(f"{parts['year']}-{_month_number(parts['month'])}-1")
        return math.nan

    def parse_time(self, text: str) -> float:
        """Return the time of day or the duration in `text` as a part of a day, or NaN."""
        parts = _TIME.fullmatch(normalise_text(text))
        if not parts:
            return math.nan
        hour, minute, second = _clock_fields(parts, parts["half"] or parts["chinese_half"])
        days = (3600 * hour + 60 * minute + second) / SECONDS_PER_DAY
        return -days if parts["sign"] else days

    def parse_category(self, text: str) -> str:
        """Return the category that `text` names, or an empty string if it means missing."""
        text = trim_text(text)
        if text in self.missing_markers:
            return ""
        if text.endswith("0") and (whole := _WHOLE_WITH_ZEROS.fullmatch(text)):
            text = whole[1]
        return self.aliases.get(text, text)


def _clock_fields(parts: re.Match[str], half_of_day: str | None) -> tuple[int, int, int]:
    """Return the hour of 24, the minute and the second, given any AM or PM."""
    hour, minute, second = (int(parts[name] or 0) for name in ("hour", "minute", "second"))
    if half_of_day:
        hour %= 12
        if half_of_day.lower() in ("pm", "下午"):
            hour += 12
    return hour, minute, second


def _month_number(month: str) -> int:
    """Return the number of a month given in digits or by its English name, or 0 for an unknown name."""
    if month.isdecimal():
        return int(month)
    return next((number for number, name in enumerate(_MONTHS, 1) if name.startswith(month.lower())), 0)


def trim_text(text: str) -> str:
    """Return the text without surrounding spaces, invisible characters, or the wrapping of a code.

    Web systems write the code 007 as ="007" or `007, so that Excel keeps its zeros.
    """
    if text.isascii():
        text = text.strip(_PADDING)
    else:
        text = unicodedata.normalize("NFC", text).translate(_INVISIBLE).replace("\u00a0", " ")
        text = text.strip(_PADDING).strip()
    if text[:1] in "='`" and (wrapped := _WRAPPED_CODE.fullmatch(text)):
        return (wrapped["quoted"] or wrapped["digits"] or "").strip()
    return text


def normalise_text(text: str) -> str:
    """Return the text trimmed, and with full-width letters and digits in their ordinary form."""
    trimmed = trim_text(text)
    return trimmed if trimmed.isascii() else unicodedata.normalize("NFKC", trimmed)


def variant_key(name: str) -> str:
    """Return a key shared by names that differ only in case, width, spacing or a final full stop."""
    key = " ".join(normalise_text(name).casefold().split())
    return key[:-1] if key[-1:] in (".", "。") and key[-2:-1].isalpha() else key


def name_key(name: str) -> str:
    """Return one key for names that differ only in case, width, spaces, underscores or a final stop."""
    return re.sub(r"[\s_]+|[.。]$", "", normalise_text(name).casefold())
