"""Working out a formula for all the rows of a table at once.

A blank number makes the result blank, and so does anything for which Excel would show an error. A blank text
is the empty text, as in Excel.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.arrays import BoolArray, FloatArray, IntArray, unique_with_inverse
from engine.data.cells import Cells
from engine.data.column import VALID_DAY_RANGE
from engine.data.parsing import ParseFormat
from engine.data.table import Table
from engine.formatting import EXCEL_EPOCH, SECONDS_PER_DAY, format_exact
from engine.preparation.formula.syntax import COMPARISONS
from engine.preparation.formula.terms import (
    BOOLEAN,
    COLUMN,
    CONSTANT,
    DATE,
    TEXT,
    TIME,
    TO_NUMBER,
    TO_TEXT,
    Term,
    signed_addends,
)

SIGNIFICANT_DIGITS = 15  # Excel's own precision, at which 0.1+0.2 equals 0.3
RELATIVE_TOLERANCE = 5e-15  # numbers that differ by no more than this part of their size are equal
MAX_TOLERANCE = 0.5  # so that whole numbers of 15 digits stay apart
_MAX_TEXT_LENGTH = 32_767  # as in a cell of Excel
_EPOCH = np.datetime64(EXCEL_EPOCH, "D")
_MONTHS_BEFORE_1970 = 1970 * 12


class _Texts(NamedTuple):
    """A text for each row, held as an index into `labels`, so that each distinct text is worked on once."""

    codes: IntArray
    labels: Sequence[str]


def evaluate_cells(term: Term, table: Table) -> Cells:
    """Return the term's value in each row, as the cells of a column."""
    with np.errstate(all="ignore"):
        if term.type in (TEXT, BOOLEAN):
            texts = _evaluate(term if term.type is TEXT else Term(TO_TEXT, TEXT, (term,)), table)
            return Cells.from_values(list(texts.labels)).take(texts.codes)
        values = _evaluate(term, table)
        if term.type in (DATE, TIME):
            return Cells.from_numbers(np.round(values * SECONDS_PER_DAY) / SECONDS_PER_DAY)
        return Cells.from_numbers(_round_to_precision(values))


def evaluate_condition(term: Term, table: Table) -> BoolArray:
    """Return the rows for which a boolean term is true, and neither false nor blank."""
    with np.errstate(all="ignore"):
        return _evaluate(term, table) == 1


def _evaluate(term: Term, table: Table) -> Any:
    """Return `_Texts` for a text term, and otherwise floats of shape (rows,) with NaN for blank."""
    if term.operation == CONSTANT:
        if isinstance(term.value, str):
            return _Texts(np.zeros(len(table), np.intp), [term.value])
        return np.full(len(table), term.value, np.float64)
    if term.operation == COLUMN:
        column = table.column(str(term.value))
        return _Texts(column.values + 1, ["", *column.labels]) if term.type is TEXT else column.values
    if term.operation in ("+", "-"):
        arguments = [float(f"{sign}1") * _evaluate(part, table) for sign, part in signed_addends(term)]
    else:
        arguments = [_evaluate(argument, table) for argument in term.arguments]
    if term.operation in COMPARISONS:
        return _compare(term.operation, *arguments)
    if term.operation == TO_TEXT:
        return _to_texts(arguments[0], term.arguments[0].type is BOOLEAN)
    result = _FUNCTIONS[term.operation](*arguments)
    if term.type is TEXT:
        return result
    first, last = VALID_DAY_RANGE
    is_valid = (result >= first) & (result <= last) if term.type is DATE else np.isfinite(result)
    return np.where(is_valid, result, np.nan)


def _round_to_precision(values: FloatArray) -> FloatArray:
    decimals = SIGNIFICANT_DIGITS - 1 - np.floor(np.log10(np.abs(values)))
    scale = 10.0 ** np.clip(np.nan_to_num(decimals), 0, 22)  # a float holds these powers exactly
    return np.where((decimals >= 0) & (decimals <= 22), np.rint(values * scale) / scale, values) + 0.0


def _add(*addends: FloatArray) -> FloatArray:
    """Return the sum, which is 0 if only the floats' noise is left of it, as of 0.3-0.1-0.2."""
    total = reduce(np.add, addends)
    largest = reduce(np.maximum, map(np.abs, addends))
    return np.where(np.abs(total) <= np.minimum(RELATIVE_TOLERANCE * largest, MAX_TOLERANCE), 0.0, total)


def _compare(operator: str, left: Any, right: Any) -> FloatArray:
    if isinstance(left, _Texts):
        is_equal = _texts_to_numbers(lambda one, other: one.casefold() == other.casefold(), left, right)
        return is_equal if operator == "=" else 1 - is_equal
    sign = np.sign(_add(left, -right))
    accepted = [value for value, symbol in ((-1, "<"), (0, "="), (1, ">")) if symbol in operator]
    return np.where(np.isnan(sign), np.nan, np.isin(sign, accepted))


def _map_distinct(function: Callable[..., Any], *arguments: Any) -> _Texts:
    """Call `function` once for each distinct combination of the arguments, which are texts or numbers."""
    factors = [_factorise(argument) for argument in arguments]
    codes: IntArray = np.zeros(len(factors[0][0]), np.intp)
    count = 1
    for factor_codes, values in factors:
        distinct, codes = unique_with_inverse(codes * len(values) + factor_codes, count * len(values))
        count = len(distinct)
    examples = np.empty(count, np.intp)  # a row of each combination
    examples[codes] = np.arange(len(codes))
    columns = [map(values.__getitem__, factor_codes[examples].tolist()) for factor_codes, values in factors]
    return _Texts(codes, list(map(function, *columns)))


def _factorise(argument: Any) -> tuple[IntArray, Sequence[Any]]:
    if isinstance(argument, _Texts):
        return argument
    values, codes = np.unique(argument, return_inverse=True)
    return codes, values.tolist()


def _texts_to_numbers(function: Callable[..., float], *texts: _Texts) -> FloatArray:
    codes, numbers = _map_distinct(function, *texts)
    return np.array(numbers, np.float64)[codes]


def _to_texts(values: FloatArray, is_boolean: bool) -> _Texts:
    def to_text(value: float) -> str:
        if math.isnan(value):
            return ""
        return str(bool(value)).upper() if is_boolean else format_exact(value)

    return _map_distinct(to_text, _round_to_precision(values))


def _is_blank(values: Any) -> NDArray[Any]:
    return _texts_to_numbers("".__eq__, values) if isinstance(values, _Texts) else np.isnan(values)


def _choose(condition: FloatArray, if_true: Any, if_false: Any) -> Any:
    if not isinstance(if_true, _Texts):
        return np.where(np.isnan(condition), np.nan, np.where(condition == 1, if_true, if_false))
    labels = [*if_true.labels, *if_false.labels, ""]
    codes = np.where(condition == 1, if_true.codes, if_false.codes + len(if_true.labels))
    return _Texts(np.where(np.isnan(condition), len(labels) - 1, codes), labels)


def _combine_conditions(decisive: float, *conditions: FloatArray) -> FloatArray:
    """Return AND for the `decisive` value 0, and OR for 1. One such condition outweighs any blank ones."""
    stacked = np.array(conditions, np.float64)
    undecided = np.where(np.isnan(stacked).any(axis=0), np.nan, 1 - decisive)
    return np.where((stacked == decisive).any(axis=0), decisive, undecided)


def _round(values: FloatArray, decimals: FloatArray) -> FloatArray:
    """Round halves away from zero, also those such as 2.675 that a float holds as slightly less."""
    scale = 10.0 ** np.trunc(decimals)
    whole = np.floor(_round_to_precision(np.abs(values) * scale) + 0.5)
    return np.sign(values) * whole / scale


def _floor(values: FloatArray) -> FloatArray:
    return np.floor(_round_to_precision(values))


def _mid(text: str, start: float, length: float) -> str:
    return text[int(start) - 1 :][: int(length)] if start >= 1 and length >= 0 else ""


def _right(text: str, length: float) -> str:
    return _mid(text, max(len(text) - int(length), 0) + 1, length) if length >= 0 else ""


def _months_and_days(days: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return each date's month, counted from January of year 0, and its day of that month."""
    dates = _EPOCH + np.floor(np.nan_to_num(days)).astype("timedelta64[D]")
    months = dates.astype("datetime64[M]")
    blank = 0 * days  # NaN where the date is blank, and else 0
    return months.astype(np.int64) + _MONTHS_BEFORE_1970 + blank, (dates - months).astype(
        np.int64
    ) + 1 + blank


def _date(year: FloatArray, month: FloatArray, day: FloatArray) -> FloatArray:
    """Return the date in days. As in Excel, month 13 is January of the next year."""
    months = 12 * np.floor(year) + np.floor(month) - 1 - _MONTHS_BEFORE_1970
    is_valid = np.abs(months) < 1e6
    firsts = np.where(is_valid, months, 0).astype(np.int64).astype("datetime64[M]")
    return np.where(is_valid, (firsts - _EPOCH).astype(np.int64) + np.floor(day) - 1, np.nan)


def _weekday(days: FloatArray, numbering: FloatArray) -> FloatArray:
    """Number the days from Sunday = 1, Monday = 1 or Monday = 0, for the `numbering` 1, 2 or 3."""
    days_since_first = (np.floor(days) - np.where(numbering == 1, 1, 2)) % 7  # day 1 was a Sunday
    return days_since_first + (numbering != 3)


def _date_difference(start: FloatArray, end: FloatArray, units: _Texts) -> FloatArray:
    """Return the whole years, months or days from `start` to `end`, or blank if `end` comes first."""
    days = np.floor(end) - np.floor(start)
    start_month, start_day = _months_and_days(start)
    end_month, end_day = _months_and_days(end)
    months = end_month - start_month - (end_day < start_day)
    difference = {"D": days, "M": months, "Y": months // 12}[units.labels[0]]
    return np.where(days >= 0, difference, np.nan)


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "+": _add,
    "-": _add,  # its arguments have their signs
    "*": np.multiply,
    "/": np.divide,
    # numpy takes 0^0, 1^NaN and NaN^0 for 1.
    "^": lambda base, power: np.where(np.abs(base) + np.abs(power) > 0, base**power, np.nan),
    "&": partial(_map_distinct, lambda left, right: (left + right)[:_MAX_TEXT_LENGTH]),
    TO_NUMBER: lambda values: values,
    "IF": _choose,
    "IFERROR": lambda values, fallback: _choose(_is_blank(values), fallback, values),
    "ISBLANK": _is_blank,
    "AND": partial(_combine_conditions, 0),
    "OR": partial(_combine_conditions, 1),
    "NOT": lambda condition: 1 - condition,
    "ROUND": _round,
    "MOD": lambda values, divisor: _add(values, -divisor * _floor(values / divisor)),
    "ABS": np.abs,
    "INT": _floor,
    "SQRT": np.sqrt,
    "EXP": np.exp,
    "LN": np.log,
    "LOG10": np.log10,
    "MIN": lambda *values: reduce(np.minimum, values),
    "MAX": lambda *values: reduce(np.maximum, values),
    "LEFT": partial(_map_distinct, lambda text, length: _mid(text, 1, length)),
    "RIGHT": partial(_map_distinct, _right),
    "MID": partial(_map_distinct, _mid),
    "LEN": partial(_texts_to_numbers, len),
    "VALUE": partial(_texts_to_numbers, ParseFormat().parse_number),
    "YEAR": lambda days: _months_and_days(days)[0] // 12,
    "MONTH": lambda days: _months_and_days(days)[0] % 12 + 1,
    "DAY": lambda days: _months_and_days(days)[1],
    "WEEKDAY": _weekday,
    "HOUR": lambda days: np.round(days * SECONDS_PER_DAY) // 3600 % 24,
    "DATE": _date,
    "DAYS": lambda end, start: np.floor(end) - np.floor(start),
    "DATEDIF": _date_difference,
}
