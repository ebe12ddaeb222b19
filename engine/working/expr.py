"""Expressions. One tree gives a result's value, its formula in symbols and in numbers, and its Excel form."""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from engine.arrays import FloatArray, argsort_smallest
from engine.working.conditions import Condition
from engine.working.notation import MathLine

LOG_ZERO = -1e300  # stands for the logarithm of 0, which a spreadsheet cannot hold
_SIGNS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt}


@dataclass(frozen=True, eq=False)
class Result:
    """A named quantity. Inside another expression it stands for its value."""

    key: str  # the same quantity has the same key in every step
    symbol: MathLine
    expr: "Expr"
    is_count: bool = False
    extra_decimals: int = 0  # for a figure so small, or so large, that the usual number would not suit it
    keeps_significant_digits: bool = False  # when it is tiny or huge, it is written with a power of ten

    def decimals(self, usual: int) -> int:
        is_small = self.keeps_significant_digits and not self.is_count and 0 < abs(self.value) < 0.1
        return max(usual + self.extra_decimals + is_small, 0)

    @cached_property
    def value(self) -> float:
        return evaluate_expr(self.expr)


@dataclass(frozen=True)
class Number:
    value: float


@dataclass(frozen=True)
class Symbol:
    """A placeholder in the general term of a sum."""

    line: MathLine


@dataclass(frozen=True)
class Count:
    """How many training rows meet all the conditions."""

    value: float
    conditions: tuple[Condition, ...]


@dataclass(frozen=True)
class Total:
    """The sum of a column over the training rows that meet all the conditions."""

    value: float
    column: str
    conditions: tuple[Condition, ...]
    values: tuple[float, ...] = ()  # the numbers themselves, where they are few


@dataclass(frozen=True)
class SquaredDistances:
    """Σ (y − centre)² over the training rows that meet all the conditions."""

    value: float
    column: str
    conditions: tuple[Condition, ...]
    centre: Result
    values: tuple[float, ...] = ()  # the numbers themselves, where they are few


@dataclass(frozen=True)
class Sum:
    terms: tuple["Expr", ...]
    general_term: "Expr | None" = None  # with it, the formula in symbols is Σ general
    index: str = ""


@dataclass(frozen=True)
class Difference:
    left: "Expr | None"  # None for a plain minus sign
    right: "Expr"


@dataclass(frozen=True)
class Product:
    left: "Expr"
    right: "Expr"


@dataclass(frozen=True)
class Ratio:
    numerator: "Expr"
    denominator: "Expr"


@dataclass(frozen=True)
class Square:
    base: "Expr"


@dataclass(frozen=True)
class Root:
    x: "Expr"


@dataclass(frozen=True)
class XLogX:
    """x·log x, which is 0 at x = 0."""

    x: "Expr"
    natural: bool = False  # base e rather than 2


@dataclass(frozen=True)
class Log:
    x: "Expr"
    natural: bool = False


@dataclass(frozen=True)
class Largest:
    terms: tuple["Expr", ...]


@dataclass(frozen=True)
class Exp:
    x: "Expr"
    is_base_two: bool = False  # 2ˣ rather than eˣ; then x must be short enough for a superscript


@dataclass(frozen=True)
class Abs:
    x: "Expr"


@dataclass(frozen=True)
class Power:
    base: "Expr"
    exponent: float


@dataclass(frozen=True)
class Indicator:
    """1 if the comparison is true, else 0."""

    left: "Expr"
    sign: Literal["=", "<", "<=", ">"]
    right: "Expr"


@dataclass(frozen=True)
class Either:
    """A reader sees the branch that is taken, and a spreadsheet gets both."""

    test: "Expr"
    then: "Expr"
    otherwise: "Expr"


@dataclass(frozen=True)
class Entry:
    """What the case has in a column: its number, or its category's place from 1. NaN if it is not known."""

    column: str
    value: float


@dataclass(frozen=True)
class Known:
    entry: Entry


@dataclass(frozen=True, eq=False)
class Vector:
    """Inside `Over` it stands for each of its elements in turn. Those are built only when looked at."""

    key: str
    symbol: MathLine
    values: FloatArray
    build_element: Callable[[int], Result] | None = (
        None  # how an element is worked out; without it they are given
    )
    is_data: bool = False  # written as typed, with no zeros added

    @classmethod
    def from_results(cls, key: str, symbol: MathLine, parts: Sequence[Result]) -> "Vector":
        return cls(key, symbol, np.array([part.value for part in parts]), parts.__getitem__)

    def element(self, place: int) -> Result:
        if self.build_element:
            return self.build_element(place)
        value = Number(float(self.values[place]))
        return Result(
            f"{self.key}/{place}", self.symbol, value, self.is_data, keeps_significant_digits=self.is_data
        )


@dataclass(frozen=True)
class Reduction:
    """The sum of a term over the elements of the vectors in it, or else its largest value."""

    term: "Expr"
    is_max: bool = False


@dataclass(frozen=True)
class Pick:
    vector: Vector
    position: "Expr"  # from 1


@dataclass(frozen=True)
class Rank:
    """The place, from 1, of a vector's nth smallest or largest element. Of equals the earlier comes first."""

    vector: Vector
    nth: int
    from_largest: bool = False


@dataclass(frozen=True)
class RowSum:
    """The sum of a term over the training rows that meet all the conditions."""

    value: float
    conditions: tuple[Condition, ...]
    term: "Expr"


@dataclass(frozen=True)
class InRow:
    """Inside `RowSum`: a row's number in a column, or whether it meets a condition."""

    subject: str | Condition


RowAggregate = Count | Total | SquaredDistances | RowSum  # what is found by going through the rows
_Elementwise = Difference | Product | Ratio | Square | Exp | Abs | Power | Indicator
_Lookup = Entry | Known | Vector | Reduction | Pick | Rank | InRow
Expr = (
    Result
    | Number
    | Symbol
    | RowAggregate
    | Sum
    | Root
    | XLogX
    | Log
    | Largest
    | Either
    | _Elementwise
    | _Lookup
)


def given_result(key: str, symbol: MathLine, value: float, is_count: bool = False) -> Result:
    """A quantity that the working takes as it is."""
    return Result(key, symbol, Number(float(value)), is_count)


def evaluate_expr(expr: Expr, value_of: Callable[[Result], float] = lambda result: result.value) -> float:
    """A formula that divides by zero, such as the impurity of no rows, is worth 0."""
    try:
        with np.errstate(all="ignore"):
            return float(_value(expr, value_of))
    except ZeroDivisionError:
        return 0.0


def evaluate_terms(over: Reduction) -> FloatArray:
    with np.errstate(all="ignore"):
        return np.asarray(_value(over.term, lambda result: result.value), np.float64)


def _value(expr: Expr, value_of: Callable[[Result], float]) -> Any:
    """A number, or an array where there are vectors."""

    def value(part: Expr) -> Any:
        return _value(part, value_of)

    match expr:
        case Result():
            return value_of(expr)
        case Number() | Count() | Total() | SquaredDistances() | RowSum() | Entry():
            return expr.value
        case Symbol() | InRow():
            return math.nan
        case Sum(terms):
            return math.fsum(map(value, terms))
        case Difference(left, right):
            return (0.0 if left is None else value(left)) - value(right)
        case Product(left, right):
            return value(left) * value(right)
        case Ratio(top, bottom):
            return value(top) / value(bottom)
        case Square(base):
            return (x := value(base)) * x
        case Root(x):
            return math.sqrt(max(value(x), 0))
        case XLogX(x, natural):
            share = value(x)
            return share * (math.log(share) if natural else math.log2(share)) if share else 0.0
        case Log(x, natural):
            return LOG_ZERO if (size := value(x)) <= 0 else math.log(size) if natural else math.log2(size)
        case Largest(terms):
            return max(map(value, terms))
        case Exp(x, is_of_two):
            return (np.exp2 if is_of_two else np.exp)(np.minimum(value(x), 700))
        case Abs(x):
            return abs(value(x))
        case Power(base, exponent):
            return np.power(value(base), exponent)
        case Indicator(left, sign, right):
            return 1.0 * _SIGNS[sign](value(left), value(right))
        case Either(test, then, otherwise):
            return value(then if value(test) else otherwise)
        case Known(entry):
            return float(not math.isnan(entry.value))
        case Vector():
            return expr.values
        case Reduction(term, is_largest):
            return float(np.max(value(term)) if is_largest else np.sum(value(term)))
        case Pick(vector, place):
            return float(vector.values[round(value(place)) - 1])
        case Rank(vector, nth, from_largest):
            return float(argsort_smallest(-vector.values if from_largest else vector.values, nth)[-1] + 1)


def term_at(term: Expr, place: int) -> Expr:
    """One term of an `Over`."""
    if isinstance(term, Vector):
        return term.element(place)
    if not isinstance(term, _Elementwise):
        return term
    inner: dict[str, Any] = {n: term_at(x, place) for n, x in vars(term).items() if isinstance(x, Expr)}
    return replace(term, **inner)


def walk_expr(expr: Expr) -> Iterator[Expr]:
    """`expr` and all that it is sure to need, down to the results that it uses but not into them."""
    yield expr
    inner: tuple[Expr | None, ...] = ()
    match expr:
        case Sum(terms) | Largest(terms):
            inner = terms
        case Difference(one, other) | Product(one, other) | Ratio(one, other) | Indicator(one, _, other):
            inner = (one, other)
        case Square(only) | Root(only) | XLogX(only) | Log(only) | Exp(only) | Abs(only) | Power(only):
            inner = (only,)
        case SquaredDistances(centre=only) | RowSum(term=only) | Reduction(only) | Either(only):
            inner = (only,)
    for part in inner:
        if part is not None:
            yield from walk_expr(part)
