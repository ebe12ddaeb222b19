"""The value of a typed calculation, such as 0.529+0.442 or −5/14·log₂(5/14). Nothing is run as Python."""

import math
import operator
import re
from collections.abc import Callable, Sequence

from engine.data.parsing import normalise_text
from engine.errors import DataError
from engine.preparation.formula.syntax import NodeKind, SyntaxNode, parse_formula

# It returns the numbers in a cell or range such as B7 or B7:C7, or raises ValueError.
CellLookup = Callable[[str], Sequence[float]]

_NUMBER = r"(?:\d+\.?\d*|\.\d+)"
_PLAIN_NUMBER = re.compile(rf"[-+]?{_NUMBER}(?:e[-+]?\d{{1,3}})?")
_SPACED_POINT = re.compile(r"(?<=\d)\s*\.\s+(?=\d)")
_SUPERSCRIPTS = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+")
_PLAIN_SIGNS = str.maketrans("−–。÷⁄×·∙⋅[]【】", "--.//****()()")
_NAME = r"(?:log2|log10|log|lg|ln|sqrt|exp)"
_EQUALS = re.compile("(?<![<>!])[=≈≃≅≒]|约?等于")
_WORDS_AROUND = re.compile(
    r"^(?:about|approx(?:imately|\.)?|ca\.|大?约[为是]?|~)"
    r"|(?<=[\d)%.\s])\(?(?:bits?|nats?|rows?|比特|奈特|[位行条个]|个?样本|左右)\)?\.?$|(?<=[\d)%])[.;,]$"
)
# These turn handwritten notation into a spreadsheet's, in this order.
_REWRITES = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\*\*", "^"),
        (r"(?<=[\d)])\s*x\s*(?=[\d(.])", "*"),
        ("√", "sqrt"),
        ("π", "(pi())"),
        (rf"({_NUMBER})e([-+]?\d+)", r"(\1*10^\2)"),
        (r"(?<![a-z])e\^", "exp(1)^"),
        (rf"(sqrt|ln|lg|log2\s|log10\s|log\s)\s*({_NUMBER})(?![\d.]*\()", r"\1(\2)"),
        (r"\s+(?=\()", ""),
        (r"(log2|log10)\(", r"\1_("),  # so that the base is not taken for a factor
        (rf"(?<=[\d)])\s*(?=\(|{_NAME})", "*"),
        (r"\)(?=[\d.])", ")*"),
        (r"_\(", "("),
        (r"(^|\()\s*-", r"\g<1>0-"),  # by hand, −2² is −4
    )
)
_OPERATORS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": math.pow,
}
_FUNCTIONS: dict[str, Callable[..., float]] = {
    "ABS": abs,
    "AVERAGE": lambda *numbers: math.fsum(numbers) / len(numbers),
    "EXP": math.exp,
    "LG": math.log10,
    "LN": math.log,
    "LOG": lambda number, base=10: math.log(number, base),
    "LOG10": math.log10,
    "LOG2": math.log2,
    "MAX": lambda *numbers: max(numbers),
    "MIN": lambda *numbers: min(numbers),
    "PI": lambda: math.pi,
    "POWER": math.pow,
    "PRODUCT": lambda *numbers: math.prod(numbers),
    "ROUND": lambda number, digits: round(number * (1 + 1e-14), int(digits)),  # a half goes away from zero
    "SQRT": math.sqrt,
    "SUM": lambda *numbers: math.fsum(numbers),
    "SUMSQ": lambda *numbers: math.fsum(number * number for number in numbers),
}


def parse_answer(text: str) -> float | None:
    """Return the value of a text such as 0.94, 5/14, 94%, √2 or 0.529+0.442, or None if it has none.

    A unit and a sign or word for “about” are ignored. Of a chain such as H = 1/3 ≈ 0.33, the end counts.
    """
    text = _SUPERSCRIPTS.sub(r"^(\g<0>)", text.replace("₂", "2 ").replace("₁₀", "10 "))
    text = normalise_text(text).lower().translate(_PLAIN_SIGNS)
    text = _EQUALS.split(text.rstrip("= "))[-1]
    text = _WORDS_AROUND.sub("", text.strip()).strip()
    text = _SPACED_POINT.sub(".", text)
    if not re.search(r"(?:log|round|power|sum|max|min)\(", text):  # there a comma parts the arguments
        text = text.replace(",", ".")
    if _PLAIN_NUMBER.fullmatch(text):
        return _without_float_error(float(text))
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return evaluate_formula(text, _refuse_cells)


def evaluate_formula(formula: str, look_up: CellLookup) -> float | None:
    """Return the value of a spreadsheet formula, or None if it is more than arithmetic or has no value."""
    try:
        return _without_float_error(_evaluate(parse_formula(formula), look_up))
    except (DataError, ArithmeticError, LookupError, TypeError, ValueError):
        return None


def _without_float_error(number: float) -> float | None:
    """Return a finite number to 15 digits, so that 0.53 + 0.44 is the same answer as 0.97."""
    return float(f"{number:.15g}") if math.isfinite(number) else None


def _refuse_cells(reference: str) -> Sequence[float]:
    raise ValueError(f"{reference} is not a number.")


def _evaluate(node: SyntaxNode, look_up: CellLookup) -> float:
    if node.kind is NodeKind.NUMBER:
        return float(node.text)
    if node.kind is NodeKind.COLUMN:
        (number,) = look_up(node.text) or [0.0]
        return number
    if node.kind is NodeKind.FUNCTION:
        arguments: list[float] = []
        for child in node.children:
            arguments += look_up(child.text) if child.kind is NodeKind.COLUMN else [_evaluate(child, look_up)]
        return _FUNCTIONS[node.text](*arguments)
    operands = [_evaluate(child, look_up) for child in node.children]
    if len(operands) == 1:
        return operands[0] / 100 if node.text == "%" else -operands[0]
    if node.kind is not NodeKind.OPERATOR:
        raise ValueError(f"{node.text} is not a number.")
    return _OPERATORS[node.text](*operands)
