"""Writing an expression as notation, in symbols or with the numbers filled in."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from engine.digits import plain, rounded, scientific
from engine.working.expr import (
    RULED_OUT,
    Abs,
    Count,
    Difference,
    Either,
    Exp,
    Expr,
    Largest,
    Log,
    Number,
    Over,
    Power,
    Product,
    Ratio,
    Result,
    Root,
    Square,
    SquaredDistances,
    Sum,
    Symbol,
    Total,
    Vector,
    XLogX,
    at_place,
    evaluate,
    terms_of,
)
from engine.working.notation import Brackets, Fraction, Line, Run, Script, Style, operator, variable

_MOST_TERMS = 12
LEAST_PLAIN, _MOST_PLAIN = 0.01, 1e12  # of a figure that keeps its digits


@dataclass(frozen=True)
class Equation:
    """left = side = side …, where the last side is the value."""

    left: Line
    sides: tuple[tuple[str, Line], ...]  # each with the sign before it


def equation(result: Result, decimals: int, with_symbols: bool = True) -> Equation:
    value = value_text(result, decimals)
    forms = [in_symbols(result.expr)] if with_symbols else []
    forms.append(in_numbers(result.expr, lambda part: value_text(part, decimals)))
    sides = [("=", form) for form in forms if form != (Run(value),) and not isinstance(result.expr, Number)]
    # 0.940 − 0.694 is not 0.247: the sign tells a reader who checks that the digits on show are rounded.
    agrees = _text(result, from_rounded_parts(result, decimals), decimals) == value
    return Equation(result.symbol, (*sides, ("=" if agrees else "≈", (Run(value),))))


def from_rounded_parts(result: Result, decimals: int) -> float:
    """What a reader gets who works it out from the figures on show."""
    return evaluate(_written_out(result.expr), lambda part: as_shown(part, decimals))


def results_in(result: Result) -> list[Result]:
    """Those that a reader sees in its formula."""
    used: list[Result] = []

    def noted(part: Result) -> str:
        used.append(part)
        return ""

    in_numbers(result.expr, noted)
    return used


def value_text(result: Result, decimals: int) -> str:
    return _text(result, result.value, decimals)


def needs_a_power(result: Result, value: float) -> bool:
    return result.keeps_digits and value != 0 and not LEAST_PLAIN <= abs(value) < _MOST_PLAIN


def _text(result: Result, value: float, decimals: int) -> str:
    if not abs(value) < -RULED_OUT:
        return "∞" if value > 0 else "−∞"
    if result.is_count and (
        float(text := rounded(value, decimals)) == value or not needs_a_power(result, value)
    ):
        return plain(float(text)).replace("-", "−")
    if needs_a_power(result, value) or abs(value) >= 1e20:
        return scientific(value, decimals).replace("-", "−")
    return rounded(value, result.decimals(decimals)).replace("-", "−")


def as_shown(result: Result, decimals: int) -> float:
    if needs_a_power(result, result.value) or not abs(result.value) < 1e20:
        return float(f"{result.value:.{decimals}e}")
    return float(rounded(result.value, result.decimals(decimals)))


def _written_out(expr: Expr) -> Expr:
    """With each short `Over` as its terms, whose figures are then rounded like any others."""
    match expr:
        case Over() if len(terms_of(expr)) <= _MOST_TERMS:
            return _listed(expr, range(len(terms_of(expr))))
        case Sum(terms):
            return Sum(tuple(map(_written_out, terms)))
        case Root(x):
            return Root(_written_out(x))
    return expr


def _listed(over: Over, places: Iterable[int]) -> Sum | Largest:
    return (Largest if over.is_largest else Sum)(tuple(at_place(over.term, place) for place in places))


def _places_listed(over: Over) -> list[int]:
    """Of a long sum, only terms that count."""
    terms = terms_of(over)
    if len(terms) <= _MOST_TERMS:
        return list(range(len(terms)))
    places = terms.argmax(axis=0, keepdims=True) if over.is_largest else np.flatnonzero(terms)
    return [int(place) for place in np.union1d(places[:_MOST_TERMS], places[-1:])]


def in_symbols(expr: Expr) -> Line:
    return _Writer(lambda result: result.symbol, is_general=True).write(expr)


def in_numbers(expr: Expr, text_of: Callable[[Result], str]) -> Line:
    """Terms such as 0·log 0 are left out, as on a blackboard."""
    return _Writer(lambda result: (Run(text_of(result)),)).write(expr)


def in_live_numbers(expr: Expr, text_of: Callable[[Result], str]) -> Line:
    """For a formula that must stay true when the data changes: no term is left out, and no row is listed."""
    return _Writer(lambda result: (Run(text_of(result)),), is_live=True).write(expr)


@dataclass(frozen=True)
class _Writer:
    name: Callable[[Result], Line]
    is_general: bool = False
    is_live: bool = False

    def write(self, expr: Expr) -> Line:
        match expr:
            case Result():
                return self.name(expr)
            case Number() | Count():
                return (Run(plain(expr.value).replace("-", "−")),)
            case Total() | SquaredDistances():
                return self._over_rows(expr)
            case Symbol(line):
                return line
            case Sum():
                return self._sum(expr, "+")
            case Difference(left, right):
                start = (Run("−"),) if left is None else (*self.write(left), operator("−"))
                return start + (self._sum(right, "−") if isinstance(right, Sum) else self._factor(right))
            case Product(left, right):
                return (*self._factor(left), Run("·"), *self._factor(right))
            case Ratio(top, bottom):
                return (Fraction(self.write(top), self.write(bottom)),)
            case Square(base):
                return self._raised(base, "2")
            case Power(base, exponent):
                inverse = 1 / exponent
                return self._raised(base, f"1/{inverse:g}" if inverse > 1 else plain(exponent))
            case Root(x):
                return (Run("√"), Brackets(self.write(x)))
            case XLogX(x, natural):
                share = self._factor(x)
                return (*share, Run("·"), _log(natural), Brackets(share, flat_only=True))
            case Log(x, natural):
                return (_log(natural), Brackets(self.write(x)))
            case Largest(terms):
                listed = [piece for term in terms for piece in (Run(", "), *self.write(term))]
                return (Run("max"), Brackets(tuple(listed[1:])))
            case Exp(x, is_of_two=True):
                return (
                    Script(
                        Run("2"),
                        above="".join(str(run.text) for run in self.write(x) if isinstance(run, Run)),
                    ),
                )
            case Exp(x):
                return (Run("exp"), Brackets(self.write(x)))
            case Abs(x):
                return (Run("|"), *self.write(x), Run("|"))
            case Either(test, then, otherwise):
                return self.write(then if self.is_general or evaluate(test) else otherwise)
            case Vector():
                return expr.symbol
            case Over():
                return self._over(expr)
        return (Run(plain(float(f"{evaluate(expr):.10g}")).replace("-", "−")),)

    def _is_negative(self, expr: Expr) -> bool:
        is_figure = isinstance(expr, Number) or (isinstance(expr, Result) and not self.is_general)
        return is_figure and evaluate(expr) < 0

    def _factor(self, expr: Expr) -> Line:
        is_sum = isinstance(expr, Sum | Difference) or (isinstance(expr, Over) and not self.is_general)
        return (Brackets(self.write(expr)),) if is_sum or self._is_negative(expr) else self.write(expr)

    def _raised(self, base: Expr, exponent: str) -> Line:
        line = self.write(base)
        has_a_power = isinstance(base, Result) and not self.is_general and needs_a_power(base, base.value)
        is_simple = len(line) == 1 and not (
            isinstance(line[0], Fraction) or self._is_negative(base) or has_a_power
        )
        *start, last = line if is_simple or isinstance(base, Abs) else (Brackets(line),)
        return (*start, Script(last, above=exponent))

    def _over(self, over: Over) -> Line:
        is_long = len(terms_of(over)) > _MOST_TERMS
        if self.is_general or (self.is_live and is_long):
            term = _Writer(lambda result: result.symbol, is_general=True).write(over.term)
            term = (
                (Brackets(term),) if isinstance(over.term, Sum | Difference) and not over.is_largest else term
            )
            return (
                (Run("max"), Brackets(term)) if over.is_largest else (Script(Run("Σ", Style.BIG), "i"), *term)
            )
        return self.write(_listed(over, _places_listed(over)))

    def _over_rows(self, total: Total | SquaredDistances) -> Line:
        def term(y: Expr) -> Expr:
            return y if isinstance(total, Total) else Square(Difference(y, total.centre))

        if self.is_general or self.is_live:
            return (Run("Σ", Style.BIG), *self.write(term(Symbol((variable("y"),)))))
        if not total.listed:
            return (Run(plain(float(f"{total.value:.10g}")).replace("-", "−")),)
        return self._sum(Sum(tuple(term(Number(y)) for y in total.listed)), "+")

    def _sum(self, total: Sum, sign: str, is_first: bool = True) -> Line:
        if self.is_general and total.general is not None:
            return (Script(Run("Σ", Style.BIG), below=total.index), *self.write(total.general))
        keeps_zeros = self.is_general or self.is_live
        terms = [term for term in total.terms if keeps_zeros or not _is_absent(term)] or [Number(0)]
        lines = [self._term(term, is_first and not at) for at, term in enumerate(terms[: _MOST_TERMS - 1])]
        lines += [(Run("…"),)] * (len(terms) > _MOST_TERMS)
        lines += [self._term(terms[-1], is_first=False)] * (len(terms) >= _MOST_TERMS)
        return tuple(piece for line in lines for piece in (operator(sign), *line))[1:]

    def _term(self, term: Expr, is_first: bool) -> Line:
        if isinstance(term, Over) and not (is_first or self.is_general or self.is_live or term.is_largest):
            return self._sum(_listed(term, _places_listed(term)), "+", is_first=False)  # type: ignore[arg-type]
        return self._factor(term) if self._is_negative(term) and not is_first else self.write(term)


def _log(natural: bool) -> Run | Script:
    return Run("ln") if natural else Script(Run("log"), below="2")


def _is_absent(term: Expr) -> bool:
    match term:
        case Square(Difference()):
            return False
        case XLogX(share) | Square(share):
            return evaluate(share) == 0
    return False
