"""The usual slips. Each is a change to a formula, and a wrong answer matches one if it is what that gives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from engine.messages import Message, message
from engine.working.expr import (
    Difference,
    Expr,
    Number,
    Product,
    Ratio,
    Reduction,
    Result,
    Root,
    Square,
    SquaredDistances,
    Sum,
    XLogX,
)

_LOG10_OF_2 = 0.3010299956639812


@dataclass(frozen=True)
class CommonMistake:
    feedback: Message
    rewrite: Callable[[Expr], Expr | None]  # None for a part that it leaves alone


def _natural_logarithm(expr: Expr) -> Expr | None:
    return XLogX(expr.x, natural=True) if isinstance(expr, XLogX) and not expr.natural else None


def _binary_logarithm(expr: Expr) -> Expr | None:
    return XLogX(expr.x) if isinstance(expr, XLogX) and expr.natural else None


def _common_logarithm(expr: Expr) -> Expr | None:
    return Product(Number(_LOG10_OF_2), XLogX(expr.x)) if isinstance(expr, XLogX) else None


def _branch_impurities(expr: Expr) -> tuple[Expr, ...]:
    match expr:
        case Sum(terms, Product(Ratio())):
            return tuple(term.right for term in terms if isinstance(term, Product))
    return ()


def _added_unweighted(expr: Expr) -> Expr | None:
    return Sum(terms) if (terms := _branch_impurities(expr)) else None


def _averaged_unweighted(expr: Expr) -> Expr | None:
    return Ratio(Sum(terms), Number(len(terms))) if (terms := _branch_impurities(expr)) else None


def _gain_for_ratio(expr: Expr) -> Expr | None:
    match expr:
        case Ratio(Result() as gain, Result(expr=Difference(None, Sum(general_term=XLogX())))):
            return gain
    return None


def _n_for_one_less(expr: Expr) -> Expr | None:
    match expr:
        case Ratio(SquaredDistances() as squares, Difference(Result() as size, Number(1))):
            return Ratio(squares, size)
    return None


def _one_less_for_n(expr: Expr) -> Expr | None:
    match expr:
        case Ratio(SquaredDistances() as squares, Result() as size):
            return Ratio(squares, Difference(size, Number(1)))
    return None


def _variance_for_deviation(expr: Expr) -> Expr | None:
    match expr:
        case Root(Ratio(SquaredDistances()) as variance):
            return variance
    return None


def _squared_distance(expr: Expr) -> Expr | None:
    match expr:
        case Root(Reduction(Square() | Product()) as square):
            return square
    return None


def _all_leaves(expr: Expr) -> Expr | None:
    match expr:
        case Ratio(Difference() as saving, Difference(Result() as leaves, Number(1))):
            return Ratio(saving, leaves)
    return None


def _no_prior(expr: Expr) -> Expr | None:
    match expr:
        case Product(Result(key=key), factor) if key.startswith("prior"):
            return factor
    return None


def _no_smoothing(expr: Expr) -> Expr | None:
    match expr:
        case Ratio(Sum((count, Result() as alpha)), Sum((size, Product(added)))) if added is alpha:
            return Ratio(count, size)
    return None


_UNWEIGHTED = message("The branches were not weighted. Multiply each by its share of the rows.")
_SLIPS = (
    CommonMistake(message("That is with ln. Use log₂, which is ln divided by ln 2."), _natural_logarithm),
    CommonMistake(message("That is with log₂. This exercise uses ln."), _binary_logarithm),
    CommonMistake(
        message("That is with logarithms to base 10, which a calculator’s “log” gives."), _common_logarithm
    ),
    CommonMistake(_UNWEIGHTED, _added_unweighted),
    CommonMistake(_UNWEIGHTED, _averaged_unweighted),
    CommonMistake(
        message("That is the gain, not the gain ratio. It has yet to be divided."), _gain_for_ratio
    ),
    CommonMistake(message("That divides by n. The variance of a sample divides by n − 1."), _n_for_one_less),
    CommonMistake(message("That divides by n − 1. Here the variance divides by n."), _one_less_for_n),
    CommonMistake(message("That is the variance. Take its square root."), _variance_for_deviation),
    CommonMistake(message("That is the squared distance. Take its square root."), _squared_distance),
    CommonMistake(
        message("That divides by the number of leaves. Divide by one less than that."), _all_leaves
    ),
    CommonMistake(message("That leaves out the prior."), _no_prior),
    CommonMistake(message("That is without smoothing."), _no_smoothing),
)


def apply_common_mistakes(result: Result) -> Iterator[tuple[Message, Result]]:
    """What each slip that bears on a result makes of it, if it is made wherever it can be."""
    for slip in _SLIPS:
        if (wrong := replace(result, expr=_changed(result.expr, slip))).value != result.value:
            yield slip.feedback, wrong
    if result.value:
        yield message("The sign is wrong."), replace(result, expr=Difference(None, result.expr))


def _changed(part: Any, slip: CommonMistake) -> Any:
    if isinstance(part, tuple):
        return tuple(_changed(each, slip) for each in part)
    if isinstance(part, Result):
        return replace(part, expr=_changed(part.expr, slip))
    if not isinstance(part, Expr):
        return part
    return slip.rewrite(part) or replace(part, **{name: _changed(x, slip) for name, x in vars(part).items()})
