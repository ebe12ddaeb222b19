"""Writing an expression as notation, in symbols or with the numbers filled in."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from engine.formatting import format_exact, format_rounded, format_scientific
from engine.working.expr import (
    LOG_ZERO,
    Abs,
    Count,
    Difference,
    Either,
    Exp,
    Expr,
    Largest,
    Log,
    Number,
    Power,
    Product,
    Ratio,
    Reduction,
    Result,
    Root,
    Square,
    SquaredDistances,
    Sum,
    Symbol,
    Total,
    Vector,
    XLogX,
    evaluate_expr,
    evaluate_terms,
    term_at,
)
from engine.working.notation import (
    Brackets,
    Fraction,
    MathLine,
    RunStyle,
    Scripted,
    TextRun,
    operator,
    variable,
)

_MOST_TERMS = 12
MIN_FIXED_POINT, _MOST_PLAIN = 0.01, 1e12  # of a figure that keeps its digits


@dataclass(frozen=True)
class Equation:
    """left = side = side …, where the last side is the value."""

    left: MathLine
    sides: tuple[tuple[str, MathLine], ...]  # each with the sign before it


def build_equation(result: Result, decimals: int, with_symbols: bool = True) -> Equation:
    value = value_text(result, decimals)
    forms = [symbolic_form(result.expr)] if with_symbols else []
    forms.append(numeric_form(result.expr, lambda part: value_text(part, decimals)))
    sides = [
        ("=", form) for form in forms if form != (TextRun(value),) and not isinstance(result.expr, Number)
    ]
    # 0.940 − 0.694 is not 0.247: the sign tells a reader who checks that the digits on show are rounded.
    agrees = _text(result, evaluate_from_rounded(result, decimals), decimals) == value
    return Equation(result.symbol, (*sides, ("=" if agrees else "≈", (TextRun(value),))))


def evaluate_from_rounded(result: Result, decimals: int) -> float:
    """What a reader gets who works it out from the figures on show."""
    return evaluate_expr(_written_out(result.expr), lambda part: displayed_value(part, decimals))


def find_visible_results(result: Result) -> list[Result]:
    """Those that a reader sees in its formula."""
    used: list[Result] = []

    def noted(part: Result) -> str:
        used.append(part)
        return ""

    numeric_form(result.expr, noted)
    return used


def value_text(result: Result, decimals: int) -> str:
    return _text(result, result.value, decimals)


def needs_scientific_notation(result: Result, value: float) -> bool:
    return result.keeps_significant_digits and value != 0 and not MIN_FIXED_POINT <= abs(value) < _MOST_PLAIN


def _text(result: Result, value: float, decimals: int) -> str:
    if not abs(value) < -LOG_ZERO:
        return "∞" if value > 0 else "−∞"
    if result.is_count and (
        float(text := format_rounded(value, decimals)) == value
        or not needs_scientific_notation(result, value)
    ):
        return format_exact(float(text)).replace("-", "−")
    if needs_scientific_notation(result, value) or abs(value) >= 1e20:
        return format_scientific(value, decimals).replace("-", "−")
    return format_rounded(value, result.decimals(decimals)).replace("-", "−")


def displayed_value(result: Result, decimals: int) -> float:
    if needs_scientific_notation(result, result.value) or not abs(result.value) < 1e20:
        return float(f"{result.value:.{decimals}e}")
    return float(format_rounded(result.value, result.decimals(decimals)))


def _written_out(expr: Expr) -> Expr:
    """With each short `Over` as its terms, whose figures are then rounded like any others."""
    match expr:
        case Reduction() if len(evaluate_terms(expr)) <= _MOST_TERMS:
            return _listed(expr, range(len(evaluate_terms(expr))))
        case Sum(terms):
            return Sum(tuple(map(_written_out, terms)))
        case Root(x):
            return Root(_written_out(x))
    return expr


def _listed(over: Reduction, places: Iterable[int]) -> Sum | Largest:
    return (Largest if over.is_max else Sum)(tuple(term_at(over.term, place) for place in places))


def _places_listed(over: Reduction) -> list[int]:
    """Of a long sum, only terms that count."""
    terms = evaluate_terms(over)
    if len(terms) <= _MOST_TERMS:
        return list(range(len(terms)))
    places = terms.argmax(axis=0, keepdims=True) if over.is_max else np.flatnonzero(terms)
    return [int(place) for place in np.union1d(places[:_MOST_TERMS], places[-1:])]


def symbolic_form(expr: Expr) -> MathLine:
    return _NotationWriter(lambda result: result.symbol, is_symbolic=True).write(expr)


def numeric_form(expr: Expr, text_of: Callable[[Result], str]) -> MathLine:
    """Terms such as 0·log 0 are left out, as on a blackboard."""
    return _NotationWriter(lambda result: (TextRun(text_of(result)),)).write(expr)


def live_numeric_form(expr: Expr, text_of: Callable[[Result], str]) -> MathLine:
    """For a formula that must stay true when the data changes: no term is left out, and no row is listed."""
    return _NotationWriter(lambda result: (TextRun(text_of(result)),), is_live=True).write(expr)


@dataclass(frozen=True)
class _NotationWriter:
    name: Callable[[Result], MathLine]
    is_symbolic: bool = False
    is_live: bool = False

    def write(self, expr: Expr) -> MathLine:
        match expr:
            case Result():
                return self.name(expr)
            case Number() | Count():
                return (TextRun(format_exact(expr.value).replace("-", "−")),)
            case Total() | SquaredDistances():
                return self._over_rows(expr)
            case Symbol(line):
                return line
            case Sum():
                return self._sum(expr, "+")
            case Difference(left, right):
                start = (TextRun("−"),) if left is None else (*self.write(left), operator("−"))
                return start + (self._sum(right, "−") if isinstance(right, Sum) else self._factor(right))
            case Product(left, right):
                return (*self._factor(left), TextRun("·"), *self._factor(right))
            case Ratio(top, bottom):
                return (Fraction(self.write(top), self.write(bottom)),)
            case Square(base):
                return self._raised(base, "2")
            case Power(base, exponent):
                inverse = 1 / exponent
                return self._raised(base, f"1/{inverse:g}" if inverse > 1 else format_exact(exponent))
            case Root(x):
                return (TextRun("√"), Brackets(self.write(x)))
            case XLogX(x, natural):
                share = self._factor(x)
                return (*share, TextRun("·"), _log(natural), Brackets(share, inline_only=True))
            case Log(x, natural):
                return (_log(natural), Brackets(self.write(x)))
            case Largest(terms):
                listed = [piece for term in terms for piece in (TextRun(", "), *self.write(term))]
                return (TextRun("max"), Brackets(tuple(listed[1:])))
            case Exp(x, is_base_two=True):
                return (
                    Scripted(
                        TextRun("2"),
                        superscript="".join(
                            str(run.text) for run in self.write(x) if isinstance(run, TextRun)
                        ),
                    ),
                )
            case Exp(x):
                return (TextRun("exp"), Brackets(self.write(x)))
            case Abs(x):
                return (TextRun("|"), *self.write(x), TextRun("|"))
            case Either(test, then, otherwise):
                return self.write(then if self.is_symbolic or evaluate_expr(test) else otherwise)
            case Vector():
                return expr.symbol
            case Reduction():
                return self._over(expr)
        return (TextRun(format_exact(float(f"{evaluate_expr(expr):.10g}")).replace("-", "−")),)

    def _is_negative(self, expr: Expr) -> bool:
        is_figure = isinstance(expr, Number) or (isinstance(expr, Result) and not self.is_symbolic)
        return is_figure and evaluate_expr(expr) < 0

    def _factor(self, expr: Expr) -> MathLine:
        is_sum = isinstance(expr, Sum | Difference) or (isinstance(expr, Reduction) and not self.is_symbolic)
        return (Brackets(self.write(expr)),) if is_sum or self._is_negative(expr) else self.write(expr)

    def _raised(self, base: Expr, exponent: str) -> MathLine:
        line = self.write(base)
        has_a_power = (
            isinstance(base, Result) and not self.is_symbolic and needs_scientific_notation(base, base.value)
        )
        is_simple = len(line) == 1 and not (
            isinstance(line[0], Fraction) or self._is_negative(base) or has_a_power
        )
        *start, last = line if is_simple or isinstance(base, Abs) else (Brackets(line),)
        return (*start, Scripted(last, superscript=exponent))

    def _over(self, over: Reduction) -> MathLine:
        is_long = len(evaluate_terms(over)) > _MOST_TERMS
        if self.is_symbolic or (self.is_live and is_long):
            term = _NotationWriter(lambda result: result.symbol, is_symbolic=True).write(over.term)
            term = (Brackets(term),) if isinstance(over.term, Sum | Difference) and not over.is_max else term
            return (
                (TextRun("max"), Brackets(term))
                if over.is_max
                else (Scripted(TextRun("Σ", RunStyle.LARGE_OPERATOR), "i"), *term)
            )
        return self.write(_listed(over, _places_listed(over)))

    def _over_rows(self, total: Total | SquaredDistances) -> MathLine:
        def term(y: Expr) -> Expr:
            return y if isinstance(total, Total) else Square(Difference(y, total.centre))

        if self.is_symbolic or self.is_live:
            return (TextRun("Σ", RunStyle.LARGE_OPERATOR), *self.write(term(Symbol((variable("y"),)))))
        if not total.values:
            return (TextRun(format_exact(float(f"{total.value:.10g}")).replace("-", "−")),)
        return self._sum(Sum(tuple(term(Number(y)) for y in total.values)), "+")

    def _sum(self, total: Sum, sign: str, is_first: bool = True) -> MathLine:
        if self.is_symbolic and total.general_term is not None:
            return (
                Scripted(TextRun("Σ", RunStyle.LARGE_OPERATOR), subscript=total.index),
                *self.write(total.general_term),
            )
        keeps_zeros = self.is_symbolic or self.is_live
        terms = [term for term in total.terms if keeps_zeros or not _is_absent(term)] or [Number(0)]
        lines = [self._term(term, is_first and not at) for at, term in enumerate(terms[: _MOST_TERMS - 1])]
        lines += [(TextRun("…"),)] * (len(terms) > _MOST_TERMS)
        lines += [self._term(terms[-1], is_first=False)] * (len(terms) >= _MOST_TERMS)
        return tuple(piece for line in lines for piece in (operator(sign), *line))[1:]

    def _term(self, term: Expr, is_first: bool) -> MathLine:
        if isinstance(term, Reduction) and not (is_first or self.is_symbolic or self.is_live or term.is_max):
            return self._sum(_listed(term, _places_listed(term)), "+", is_first=False)  # type: ignore[arg-type]
        return self._factor(term) if self._is_negative(term) and not is_first else self.write(term)


def _log(natural: bool) -> TextRun | Scripted:
    return TextRun("ln") if natural else Scripted(TextRun("log"), subscript="2")


def _is_absent(term: Expr) -> bool:
    match term:
        case Square(Difference()):
            return False
        case XLogX(share) | Square(share):
            return evaluate_expr(share) == 0
    return False
