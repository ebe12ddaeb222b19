"""Writing an expression as notation, in symbols or with the numbers filled in."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.digits import plain, rounded
from engine.working.expr import (
    Count,
    Difference,
    Expr,
    Largest,
    Number,
    Product,
    Ratio,
    Result,
    Square,
    Sum,
    Symbol,
    Total,
    XLogX,
    evaluate,
)
from engine.working.notation import Brackets, Fraction, Line, Run, Script, Style, operator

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
    agrees = rounded(from_shown, decimals) == rounded(result.value, decimals)
    return Equation(result.symbol, (*sides, ("=" if agrees else "≈", (Run(value),))))


def value_text(result: Result, decimals: int) -> str:
    if result.is_count and result.value.is_integer():
        return plain(result.value)
    return rounded(result.value, decimals).replace("-", "−")


def in_symbols(expr: Expr) -> Line:
    return _Writer(lambda result: result.symbol, is_general=True).write(expr)


def in_numbers(expr: Expr, text_of: Callable[[Result], str], keep_zeros: bool = False) -> Line:
    """Terms such as 0·log 0 are left out, as on a blackboard, unless `keep_zeros`."""
    return _Writer(lambda result: (Run(text_of(result)),), keep_zeros=keep_zeros).write(expr)


@dataclass(frozen=True)
class _Writer:
    name: Callable[[Result], Line]
    is_general: bool = False
    keep_zeros: bool = True

    def write(self, expr: Expr) -> Line:
        match expr:
            case Result():
                return self.name(expr)
            case Number() | Count() | Total():
                return (Run(plain(expr.value)),)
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
            case XLogX(x, natural):
                share = self._factor(x)
                log = Run("ln") if natural else Script(Run("log"), below="2")
                return (*share, Run("·"), log, Brackets(share, flat_only=True))
            case Largest(terms):
                listed = [piece for term in terms for piece in (Run(", "), *self.write(term))]
                return (Run("max"), Brackets(tuple(listed[1:])))

    def _factor(self, expr: Expr) -> Line:
        return (Brackets(self.write(expr)),) if isinstance(expr, Sum | Difference) else self.write(expr)

    def _sum(self, total: Sum, sign: str) -> Line:
        if self.is_general and total.general is not None:
            return (Script(Run("Σ", Style.BIG), below=total.index), *self.write(total.general))
        terms = [term for term in total.terms if self.keep_zeros or not _is_absent(term)] or [Number(0)]
        lines = [self.write(term) for term in terms[: _MOST_TERMS - 1]]
        lines += [(Run("…"),)] * (len(terms) > _MOST_TERMS)
        lines += [self.write(terms[-1])] * (len(terms) >= _MOST_TERMS)
        return tuple(piece for line in lines for piece in (operator(sign), *line))[1:]


def _is_absent(term: Expr) -> bool:
    match term:
        case XLogX(share) | Square(share):
            return evaluate(share) == 0
    return False
