"""Expressions as Excel formulas, in functions that Excel 2007, WPS and LibreOffice all have."""

import re
from collections.abc import Sequence
from typing import Protocol

from engine.arrays import TIE_TOLERANCE
from engine.working.conditions import RELATION_SIGNS, Condition, Operand, Relation
from engine.working.equations import MIN_FIXED_POINT, live_numeric_form
from engine.working.expr import (
    Abs,
    Count,
    Difference,
    Either,
    Entry,
    Exp,
    Expr,
    Indicator,
    InRow,
    Known,
    Largest,
    Log,
    Number,
    Pick,
    Power,
    Product,
    Rank,
    Ratio,
    Reduction,
    Result,
    Root,
    RowSum,
    Square,
    SquaredDistances,
    Sum,
    Symbol,
    Total,
    Vector,
    XLogX,
    walk_expr,
)
from engine.working.render.text import line_text
from engine.working.step import CheckComparison, LiveCheck

_CELL = re.compile(r"([A-Z]+)(\d+)")
_NOISE = "1E-12"  # as in the tie rule
_MOST_ARGUMENTS = 255


class CellResolver(Protocol):
    """Where things are in the workbook. Names and thresholds are always cells, never literals."""

    def result_address(self, result: Result) -> str: ...
    def operand_address(self, operand: Operand) -> str: ...
    def column_range(self, name: str) -> str: ...
    def vector_range(self, vector: Vector) -> str: ...
    def entry_address(self, entry: Entry) -> str: ...
    def training_conditions(self) -> Sequence[Condition]:
        """What sets the training rows apart, where not all rows are."""

    def needs_exact_match(self, name: str) -> bool:
        """Whether the column has values that Excel's = takes for the same, such as Yes and yes."""


def excel_formula(expr: Expr, at: CellResolver) -> str:
    """Without the leading =. Like `evaluate`, it gives 0 rather than divide by zero."""
    divisors = dict.fromkeys(
        _written(part.denominator, at) for part in walk_expr(expr) if isinstance(part, Ratio)
    )
    written = _written(expr, at)
    return f"IF({_any([f'{divisor}=0' for divisor in divisors])},0,{written})" if divisors else written


def substitution_formula(expr: Expr, at: CellResolver, decimals: int) -> str:
    """A formula for the text of `expr` with today's numbers filled in, such as "= 9/14·…"."""
    if isinstance(expr, Either):
        then, otherwise = (
            substitution_formula(branch, at, decimals) for branch in (expr.then, expr.otherwise)
        )
        return f"IF({excel_formula(expr.test, at)},{then},{otherwise})"

    def placeholder(result: Result) -> str:
        address = at.result_address(result)
        if result.keeps_significant_digits:
            is_tiny = f"AND({address}<>0,ABS({address})<{MIN_FIXED_POINT})"
            # TEXT would need a pattern in the reader's own language.
            places = f"{decimals}-IF({is_tiny},INT(LOG(ABS({address}))),0)"
            return f'"&ROUND({address},{places})&"'
        if result.is_count:
            return f'"&{address}&"' if result.value.is_integer() else f'"&ROUND({address},{decimals})&"'
        return f'"&FIXED({address},{result.decimals(decimals)},TRUE)&"'

    return f'"= {line_text(live_numeric_form(expr, placeholder))}"'.removesuffix('&""')


def check_formula(check: LiveCheck, at: CellResolver) -> str:
    written = _literal(check.otherwise.text())
    for warning, comparisons in reversed(check.warnings):
        if comparisons:
            applies = _any([_comparison(comparison, at) for comparison in comparisons])
            written = f"IF({applies},{_literal(warning.text())},{written})"
    return written


def _written(expr: Expr, at: CellResolver) -> str:
    def factor(part: Expr) -> str:
        return f"({_written(part, at)})" if isinstance(part, Sum | Difference) else _written(part, at)

    def bracketed(part: Expr) -> str:
        return _written(part, at) if isinstance(part, Result | Number) else f"({_written(part, at)})"

    match expr:
        case Result():
            return at.result_address(expr)
        case Number(value):
            return repr(float(value)).removesuffix(".0").upper()
        case Count(_, conditions):
            return f"SUMPRODUCT({_mask(conditions, at)})"
        case Total(_, column, conditions):
            return f"SUMPRODUCT({_mask(conditions, at)},{at.column_range(column)})"
        case SquaredDistances(_, column, conditions, centre):
            deviations = f"{at.column_range(column)}-{at.result_address(centre)}"
            return f"SUMPRODUCT({_mask(conditions, at)},({deviations})^2)"
        case Log(x, natural):
            return f"LN({_written(x, at)})" if natural else f"LOG({_written(x, at)},2)"
        case Sum(terms):
            return "+".join(_written(term, at) for term in terms)
        case Difference(None, Square() | Power() | Product() | Ratio() as right):
            return f"-{bracketed(right)}"  # Excel's minus sign binds tighter than a power
        case Difference(left, right):
            return f"{'' if left is None else _written(left, at)}-{factor(right)}"
        case Product(left, right):
            return f"{factor(left)}*{factor(right)}"
        case Ratio(top, bottom):
            return f"{factor(top)}/{bracketed(bottom)}"
        case Square(base):
            return f"({_written(base, at)})^2"
        case Root(x):
            return f"SQRT({_written(x, at)})"
        case XLogX(x, natural):
            share = factor(x)
            return f"IF({share}=0,0,{share}*{f'LN({share})' if natural else f'LOG({share},2)'})"
        case Largest(terms):
            return _call("MAX", _as_ranges([_written(term, at) for term in terms]))
        case Exp(x, is_base_two=True):
            return f"POWER(2,{_written(x, at)})"
        case Exp(x):
            return f"EXP({_written(x, at)})"
        case Abs(x):
            return f"ABS({_written(x, at)})"
        case Power(base, exponent):
            return f"{bracketed(base)}^{_written(Number(exponent), at)}"
        case Indicator(left, sign, right):
            return f"(1*({_written(left, at)}{sign}{_written(right, at)}))"
        case Either(test, then, otherwise):
            return f"IF({_written(test, at)},{excel_formula(then, at)},{excel_formula(otherwise, at)})"
        case Entry():
            return at.entry_address(expr)
        case Known(entry):
            return f"(1*ISNUMBER({_written(entry, at)}))"
        case Vector():
            return at.vector_range(expr)
        case Reduction(term, is_largest):
            return (
                f"SUMPRODUCT(MAX({_written(term, at)}))"
                if is_largest
                else f"SUMPRODUCT({_written(term, at)})"
            )
        case Pick(vector, place):
            return f"INDEX({at.vector_range(vector)},1,{_written(place, at)})"
        case Rank():
            return _rank(expr, at.vector_range(expr.vector))
        case RowSum(_, conditions, term):
            return f"SUMPRODUCT({_mask(conditions, at)}*{factor(term)})"
        case InRow(subject):
            return at.column_range(subject) if isinstance(subject, str) else f"({_test(subject, at)})"
        case Symbol():
            raise TypeError("A placeholder has no value.")


def _rank(rank: Rank, cells: str) -> str:
    """Counts off the cells that tie for the rank, from the left, after those that are clearly ahead."""
    value = f"{'LARGE' if rank.from_largest else 'SMALL'}({cells},{rank.nth})"
    slack = f"{TIE_TOLERANCE:.0E}*ABS({value})"
    is_ahead = f"{cells}-{value}>{slack}" if rank.from_largest else f"{value}-{cells}>{slack}"
    tied = f"(ABS({cells}-{value})>{slack})*1E+9+COLUMN({cells})"
    before = f"SUMPRODUCT(MIN(COLUMN({cells})))"
    return f"(SUMPRODUCT(SMALL({tied},{rank.nth}-SUMPRODUCT(1*({is_ahead}))))-{before}+1)"


def _mask(conditions: Sequence[Condition], at: CellResolver) -> str:
    tests = [_test(condition, at) for condition in (*conditions, *at.training_conditions())]
    return "*".join(tests) if len(tests) > 1 else f"1*{tests[0]}"


def _test(condition: Condition, at: CellResolver) -> str:
    """COUNTIFS would read a class named <=50K or a* as a pattern, so cells are compared directly."""
    cells = at.column_range(condition.column)
    if condition.operand is None:
        return f'({cells}="")' if condition.relation is Relation.MISSING else f'({cells}<>"")'
    operands = list(map(at.operand_address, condition.operands))
    is_exact = at.needs_exact_match(condition.column)
    matches = [f"EXACT({cells},{operand})" if is_exact else f"({cells}={operand})" for operand in operands]
    same = f"({'+'.join(matches)})" if condition.other_operands else matches[0]
    if condition.relation in RELATION_SIGNS:
        test = f"ISNUMBER({cells})*({cells}{RELATION_SIGNS[condition.relation]}{operands[0]})"
    else:
        test = same if condition.relation is Relation.IS else f'({cells}<>"")*(1-{same})'
    if condition.missing_weight:
        return f'({test}+{_written(Number(condition.missing_weight), at)}*({cells}=""))'
    return f'({test}+({cells}=""))' if condition.includes_missing else test


def _comparison(comparison: CheckComparison, at: CellResolver) -> str:
    left, right = excel_formula(comparison.left, at), excel_formula(comparison.right, at)
    return {
        ">": f"{left}>{right}+{_NOISE}",
        ">=": f"{left}>={right}-{_NOISE}",
        "<>": f"ABS({left}-({right}))>{_NOISE}*ABS({right})",
    }[comparison.sign]


def _any(tests: list[str]) -> str:
    return tests[0] if len(tests) == 1 else _call("OR", tests)


def _call(function: str, arguments: list[str]) -> str:
    """For a function that may be applied in parts, as MAX and OR may."""
    if len(arguments) > _MOST_ARGUMENTS:
        starts = range(0, len(arguments), _MOST_ARGUMENTS)
        arguments = [_call(function, arguments[start : start + _MOST_ARGUMENTS]) for start in starts]
    return f"{function}({','.join(arguments)})"


def _as_ranges(arguments: list[str]) -> list[str]:
    """A1, A2, A3 becomes A1:A3."""
    spans: list[tuple[str, str]] = []
    for argument in arguments:
        cell = _CELL.fullmatch(argument)
        if cell and spans and spans[-1][1] == f"{cell[1]}{int(cell[2]) - 1}":
            spans[-1] = (spans[-1][0], argument)
        else:
            spans.append((argument, argument))
    return [first if first == last else f"{first}:{last}" for first, last in spans]


def _literal(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
