"""Expressions. One tree gives a result's value, its formula in symbols and in numbers, and its Excel form."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from engine.working.conditions import Condition
from engine.working.notation import Line


@dataclass(frozen=True, eq=False)
class Result:
    """A named quantity. Inside another expression it stands for its value."""

    key: str  # the same quantity has the same key in every step
    symbol: Line
    expr: "Expr"
    is_count: bool = False
    more_decimals: int = 0  # for a figure so small, or so large, that the usual number would not suit it

    def decimals(self, usual: int) -> int:
        return max(usual + self.more_decimals, 0)

    @cached_property
    def value(self) -> float:
        return evaluate(self.expr)


@dataclass(frozen=True)
class Number:
    value: float


@dataclass(frozen=True)
class Symbol:
    """A placeholder in the general term of a sum."""

    line: Line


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
    listed: tuple[float, ...] = ()  # the numbers themselves, where they are few


@dataclass(frozen=True)
class SquaredDistances:
    """Σ (y − centre)² over the training rows that meet all the conditions."""

    value: float
    column: str
    conditions: tuple[Condition, ...]
    centre: Result
    listed: tuple[float, ...] = ()  # the numbers themselves, where they are few


@dataclass(frozen=True)
class Sum:
    terms: tuple["Expr", ...]
    general: "Expr | None" = None  # with it, the formula in symbols is Σ general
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
    top: "Expr"
    bottom: "Expr"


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


Counted = Count | Total | SquaredDistances  # what is found by going through the rows
Expr = (
    Result
    | Number
    | Symbol
    | Counted
    | Sum
    | Difference
    | Product
    | Ratio
    | Square
    | Root
    | XLogX
    | Log
    | Largest
)


def given(key: str, symbol: Line, value: float, is_count: bool = False) -> Result:
    """A quantity that the working takes as it is."""
    return Result(key, symbol, Number(float(value)), is_count)


def evaluate(expr: Expr, value_of: Callable[[Result], float] = lambda result: result.value) -> float:
    """A formula that divides by zero, such as the impurity of no rows, is worth 0."""

    def value(part: Expr) -> float:
        match part:
            case Result():
                return value_of(part)
            case Number() | Count() | Total() | SquaredDistances():
                return part.value
            case Symbol():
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
                return value(base) ** 2
            case Root(x):
                return math.sqrt(max(value(x), 0))
            case XLogX(x, natural):
                share = value(x)
                return share * (math.log(share) if natural else math.log2(share)) if share else 0.0
            case Log(x, natural):
                return math.log(value(x)) if natural else math.log2(value(x))
            case Largest(terms):
                return max(map(value, terms))

    try:
        return float(value(expr))
    except ZeroDivisionError:
        return 0.0


def parts_of(expr: Expr) -> Iterator[Expr]:
    """`expr` and everything in it, down to the results that it uses but not into them."""
    yield expr
    inner: tuple[Expr | None, ...] = ()
    match expr:
        case Sum(terms) | Largest(terms):
            inner = terms
        case Difference(first, second) | Product(first, second) | Ratio(first, second):
            inner = (first, second)
        case Square(only) | Root(only) | XLogX(only) | Log(only) | SquaredDistances(centre=only):
            inner = (only,)
    for part in inner:
        if part is not None:
            yield from parts_of(part)
