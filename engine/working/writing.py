"""Writing an expression as notation, in symbols or with the numbers filled in."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.digits import plain, rounded
from engine.working.expr import (
    Count,
    Difference,
    Expr,
    Largest,
    Log,
    Number,
    Product,
    Ratio,
    Result,
    Root,
    Square,
    SquaredDistances,
    Sum,
    Symbol,
    Total,
    XLogX,
    evaluate,
)
from engine.working.notation import Brackets, Fraction, Line, Run, Script, Style, operator, variable

_MOST_TERMS = 12


@dataclass(frozen=True)
class Equation:
    """left = side = side …, where the last side is the value."""

    left: Line
    sides: tuple[tuple[str, Line], ...]  # each with the sign before it


def equation(result: Result, decimals: int, with_symbols: bool = True) -> Equation:
    value = value_text(result, decimals)
    forms = [in_symbols(result.expr)] if with_symbols else []
    forms.append(in_numbers(result.expr, lambda part: value_text(part, decimals)))
    sides = [("=", form) for form in forms if form != (Run(value),)]
    # 0.940 − 0.694 is not 0.247: the sign tells a reader who checks that the digits on show are rounded.
    from_shown = evaluate(result.expr, lambda part: float(value_text(part, decimals).replace("−", "-")))
    places = result.decimals(decimals)
    agrees = rounded(from_shown, places) == rounded(result.value, places)
    return Equation(result.symbol, (*sides, ("=" if agrees else "≈", (Run(value),))))


def value_text(result: Result, decimals: int) -> str:
    if result.is_count:
        return plain(float(rounded(result.value, decimals)))
    return rounded(result.value, result.decimals(decimals)).replace("-", "−")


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
                line = self.write(base)
                is_simple = len(line) == 1 and not isinstance(line[0], Fraction)
                return (Script(line[0] if is_simple else Brackets(line), above="2"),)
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

    def _factor(self, expr: Expr) -> Line:
        is_negative = isinstance(expr, Result) and not self.is_general and expr.value < 0
        return (
            (Brackets(self.write(expr)),)
            if is_negative or isinstance(expr, Sum | Difference)
            else self.write(expr)
        )

    def _over_rows(self, total: Total | SquaredDistances) -> Line:
        def term(y: Expr) -> Expr:
            return y if isinstance(total, Total) else Square(Difference(y, total.centre))

        if self.is_general or self.is_live:
            return (Run("Σ", Style.BIG), *self.write(term(Symbol((variable("y"),)))))
        if not total.listed:
            return (Run(plain(float(f"{total.value:.10g}")).replace("-", "−")),)
        return self._sum(Sum(tuple(term(Number(y)) for y in total.listed)), "+")

    def _sum(self, total: Sum, sign: str) -> Line:
        if self.is_general and total.general is not None:
            return (Script(Run("Σ", Style.BIG), below=total.index), *self.write(total.general))
        keeps_zeros = self.is_general or self.is_live
        terms = [term for term in total.terms if keeps_zeros or not _is_absent(term)] or [Number(0)]
        lines = [self.write(term) for term in terms[: _MOST_TERMS - 1]]
        lines += [(Run("…"),)] * (len(terms) > _MOST_TERMS)
        lines += [self.write(terms[-1])] * (len(terms) >= _MOST_TERMS)
        return tuple(piece for line in lines for piece in (operator(sign), *line))[1:]


def _log(natural: bool) -> Run | Script:
    return Run("ln") if natural else Script(Run("log"), below="2")


def _is_absent(term: Expr) -> bool:
    match term:
        case Square(Difference()):
            return False
        case XLogX(share) | Square(share):
            return evaluate(share) == 0
    return False
