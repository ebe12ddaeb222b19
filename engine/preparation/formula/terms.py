"""Checking a formula against a table, which gives a tree of typed terms.

Every conversion between types becomes a term of its own. So numpy, Excel and SQL need no rules of their own.
"""

import math
from dataclasses import dataclass
from difflib import get_close_matches
from enum import Enum, auto
from typing import NoReturn

from engine.data.column import ColumnKind
from engine.data.parsing import ParseFormat
from engine.data.table import Table
from engine.messages import ItemList, Message, message, quote_names
from engine.preparation.formula.syntax import COMPARISONS, FormulaError, NodeKind, SyntaxNode, parse_formula


class ValueType(Enum):
    """The type of a term. All but text are held as numbers, and a date or a time is counted in days."""

    NUMBER = auto()
    DATE = auto()
    TIME = auto()
    BOOLEAN = auto()
    TEXT = auto()


NUMBER, DATE, TIME, BOOLEAN, TEXT = ValueType
# The operations that are neither one of Excel's operators nor one of its functions.
CONSTANT = "constant"
COLUMN = "column"
TO_NUMBER = "to number"  # from a boolean
TO_TEXT = "to text"  # from a number or a boolean


@dataclass(frozen=True)
class Term:
    """An operation on other terms. `value` is a constant, NaN for a blank one, or the name of a column."""

    operation: str
    type: ValueType
    arguments: tuple["Term", ...] = ()
    value: float | str = math.nan


@dataclass(frozen=True)
class _Signature:
    result: ValueType
    parameters: tuple[ValueType, ...]
    defaults: tuple[float, ...] = ()  # of the last parameters
    is_variadic: bool = False  # the last parameter may be repeated


_SIGNATURES = {
    "AND": _Signature(BOOLEAN, (BOOLEAN,), is_variadic=True),
    "OR": _Signature(BOOLEAN, (BOOLEAN,), is_variadic=True),
    "NOT": _Signature(BOOLEAN, (BOOLEAN,)),
    "ROUND": _Signature(NUMBER, (NUMBER, NUMBER), (0,)),
    "MOD": _Signature(NUMBER, (NUMBER, NUMBER)),
    **dict.fromkeys(("ABS", "INT", "SQRT", "EXP", "LN", "LOG10"), _Signature(NUMBER, (NUMBER,))),
    **dict.fromkeys(("MIN", "MAX"), _Signature(NUMBER, (NUMBER, NUMBER), is_variadic=True)),
    **dict.fromkeys(("LEFT", "RIGHT"), _Signature(TEXT, (TEXT, NUMBER), (1,))),
    "MID": _Signature(TEXT, (TEXT, NUMBER, NUMBER)),
    "LEN": _Signature(NUMBER, (TEXT,)),
    "VALUE": _Signature(NUMBER, (TEXT,)),
    **dict.fromkeys(("YEAR", "MONTH", "DAY"), _Signature(NUMBER, (DATE,))),
    "WEEKDAY": _Signature(NUMBER, (DATE, NUMBER), (1,)),
    "HOUR": _Signature(NUMBER, (TIME,)),
    "DATE": _Signature(DATE, (NUMBER, NUMBER, NUMBER)),
    "DAYS": _Signature(NUMBER, (DATE, DATE)),
    "DATEDIF": _Signature(NUMBER, (DATE, DATE, TEXT)),
}
_MAX_NAMES_OFFERED = 3
FUNCTION_NAMES = sorted([*_SIGNATURES, "IF", "IFERROR", "ISBLANK"])
# An argument that must be one of a few constants: its function, and those constants.
_LAST_ARGUMENT_CHOICES: dict[str, tuple[float | str, ...]] = {
    "WEEKDAY": (1, 2, 3),
    "DATEDIF": ("Y", "M", "D"),
}
_TYPES_BY_KIND = {ColumnKind.NUMBER: NUMBER, ColumnKind.DATE: DATE, ColumnKind.TIME: TIME}
_SUM_TYPES = {
    ("+", DATE, NUMBER): DATE,
    ("+", NUMBER, DATE): DATE,
    ("+", DATE, TIME): DATE,
    ("+", TIME, DATE): DATE,
    ("+", TIME, TIME): TIME,
    ("-", DATE, NUMBER): DATE,
    ("-", DATE, TIME): DATE,
    ("-", TIME, TIME): TIME,
}
_TYPE_ERRORS = {
    NUMBER: (
        message("A number is needed here, and this is text."),
        message("Change the column’s kind to Number, or use VALUE."),
    ),
    DATE: (
        message("A date is needed here."),
        message("Use a column of dates, or write a date as DATE(2024,1,31)."),
    ),
    TIME: (message("A time is needed here."), message('Use a column of times, or write a time as "13:30".')),
    BOOLEAN: (
        message("A condition is needed here."),
        message('Compare a column with a value, as in [year]>=2024 or [plan]="yes".'),
    ),
    TEXT: (
        message("Text is needed here, and this is a date or a time."),
        message("Use YEAR, MONTH, DAY or HOUR to take a part of it."),
    ),
}


def compile_formula(formula: str, table: Table, result_type: ValueType | None = None) -> Term:
    """Return the formula as terms, converted to `result_type` if one is given, or raise FormulaError."""
    compiler = _Compiler(formula, table)
    node = parse_formula(formula)
    term = compiler.compile(node)
    return term if result_type is None else compiler.convert(term, result_type, node)


def constant(value: float | str, type: ValueType = NUMBER) -> Term:
    return Term(CONSTANT, type, value=value)


def signed_addends(term: Term) -> list[tuple[str, Term]]:
    """Return the parts of a sum such as a-b+c in order, each with its sign. The first has a plus."""
    addends = []
    while term.operation in ("+", "-"):
        addends.append((term.operation, term.arguments[1]))
        term = term.arguments[0]
    return [("+", term), *reversed(addends)]


class _Compiler:
    def __init__(self, formula: str, table: Table) -> None:
        self._formula = formula
        self._table = table

    def compile(self, node: SyntaxNode) -> Term:
        match node.kind:
            case NodeKind.NUMBER:
                return constant(float(node.text))
            case NodeKind.TEXT:
                return constant(node.text, TEXT)
            case NodeKind.BOOLEAN:
                return constant(float(node.text == "TRUE"), BOOLEAN)
            case NodeKind.COLUMN:
                return self._compile_column(node)
            case NodeKind.OPERATOR:
                return self._compile_operator(node)
        return self._compile_function(node)

    def convert(self, term: Term, wanted: ValueType, node: SyntaxNode) -> Term:
        """Return the term as another type, or raise FormulaError where Excel's conversion would mislead."""
        if term.type is wanted or (term.type is DATE and wanted is TIME):
            return term
        if term.operation == CONSTANT and isinstance(term.value, str) and wanted is not BOOLEAN:
            value = _parse_constant(term.value, wanted)
            if not term.value or not math.isnan(value):
                return constant(value, wanted)
        if wanted is NUMBER and term.type is not TEXT:
            return Term(TO_NUMBER, NUMBER, (term,)) if term.type is BOOLEAN else term
        if wanted is BOOLEAN and term.type is NUMBER:
            return Term("<>", BOOLEAN, (term, constant(0)))
        if wanted is TEXT and term.type in (NUMBER, BOOLEAN):
            return Term(TO_TEXT, TEXT, (term,))
        raise FormulaError(self._formula, node.span, *_TYPE_ERRORS[wanted])

    def _fail(self, node: SyntaxNode, problem: Message, cure: Message) -> NoReturn:
        raise FormulaError(self._formula, node.span, problem, cure)

    def _compile_column(self, node: SyntaxNode) -> Term:
        if node.text not in self._table.names:
            nearest = get_close_matches(node.text, self._table.names, _MAX_NAMES_OFFERED, cutoff=0)
            self._fail(
                node,
                message("The table has no column “{name}”.", name=node.text),
                message(
                    'Write a column as [name], and a text as "text". The nearest names are {names}.',
                    names=quote_names(nearest),
                ),
            )
        column = self._table.column(node.text)
        term = Term(COLUMN, _TYPES_BY_KIND.get(column.kind, TEXT), value=column.name)
        return Term("VALUE", NUMBER, (term,)) if column.holds_class_codes else term

    def _compile_as(self, node: SyntaxNode, wanted: ValueType) -> Term:
        return self.convert(self.compile(node), wanted, node)

    def _compile_operator(self, node: SyntaxNode) -> Term:
        operator = node.text
        if operator in COMPARISONS:
            return self._compile_comparison(node)
        if operator == "&":
            return Term("&", TEXT, tuple(self._compile_as(child, TEXT) for child in node.children))
        left, *others = (self._compile_as(child, NUMBER) for child in node.children)
        if operator == "%":
            return Term("/", NUMBER, (left, constant(100)))
        if not others:
            return Term("-", NUMBER, (constant(0), left))
        return Term(operator, _SUM_TYPES.get((operator, left.type, others[0].type), NUMBER), (left, *others))

    def _compile_comparison(self, node: SyntaxNode) -> Term:
        left, right = map(self.compile, node.children)
        is_equality = node.text in ("=", "<>")
        if is_equality and constant("", TEXT) in (left, right):
            is_blank = Term("ISBLANK", BOOLEAN, (right if left == constant("", TEXT) else left,))
            return is_blank if node.text == "=" else Term("NOT", BOOLEAN, (is_blank,))
        common = _common_type(left, right)
        if common is TEXT and not is_equality:
            self._fail(
                node,
                message("Text can be compared only by = or <>."),
                message("Change the column’s kind to Number, or use VALUE."),
            )
        if common is BOOLEAN:
            common = NUMBER
        pairs = zip((left, right), node.children, strict=True)
        return Term(node.text, BOOLEAN, tuple(self.convert(term, common, child) for term, child in pairs))

    def _compile_function(self, node: SyntaxNode) -> Term:
        name = node.text
        if name == "IF":
            self._check_argument_count(node, 2, 3)
            condition = self._compile_as(node.children[0], BOOLEAN)
            return self._compile_choice(node, (condition,), node.children[1:])
        if name == "IFERROR":
            self._check_argument_count(node, 2, 2)
            return self._compile_choice(node, (), node.children)
        if name == "ISBLANK":
            self._check_argument_count(node, 1, 1)
            return Term(name, BOOLEAN, (self.compile(node.children[0]),))
        if name in ("TODAY", "NOW"):
            self._fail(
                node,
                message("{function} would give the same row another answer every day.", function=name),
                message("Use a column of dates, or write a date as DATE(2024,1,31)."),
            )
        if name not in _SIGNATURES:
            self._fail(
                node,
                message("There is no function {function}.", function=name),
                message("The functions are {names}.", names=ItemList(FUNCTION_NAMES, len(FUNCTION_NAMES))),
            )
        return self._compile_call(node, _SIGNATURES[name])

    def _compile_call(self, node: SyntaxNode, signature: _Signature) -> Term:
        parameters = signature.parameters
        required_count = len(parameters) - len(signature.defaults)
        self._check_argument_count(node, required_count, None if signature.is_variadic else len(parameters))
        arguments = [
            self._compile_as(child, parameters[min(index, len(parameters) - 1)])
            for index, child in enumerate(node.children)
        ]
        arguments += map(constant, signature.defaults[len(arguments) - required_count :])
        if choices := _LAST_ARGUMENT_CHOICES.get(node.text):
            last = arguments[-1]
            choice = last.value.upper() if isinstance(last.value, str) else last.value
            if last.operation != CONSTANT or choice not in choices:
                texts = [f'"{choice}"' if isinstance(choice, str) else str(choice) for choice in choices]
                problem = message("{function} cannot take this.", function=node.text)
                self._fail(
                    node.children[-1], problem, message("Give one of {options}.", options=ItemList(texts))
                )
            arguments[-1] = constant(choice, last.type)
        is_latest_or_earliest = node.text in ("MIN", "MAX") and len({term.type for term in arguments}) == 1
        return Term(
            node.text, arguments[0].type if is_latest_or_earliest else signature.result, tuple(arguments)
        )

    def _compile_choice(
        self, node: SyntaxNode, first: tuple[Term, ...], options: tuple[SyntaxNode, ...]
    ) -> Term:
        """Return IF or IFERROR, with both of its results converted to one type."""
        terms = [self.compile(option) for option in options]
        if len(terms) == 1:
            terms.append(constant(0, BOOLEAN))
        common = _common_type(terms[0], terms[1], parses_constants=False)
        nodes = (options[0], options[-1])
        results = (self.convert(term, common, option) for term, option in zip(terms, nodes, strict=True))
        return Term(node.text, common, (*first, *results))

    def _check_argument_count(self, node: SyntaxNode, minimum: int, maximum: int | None) -> None:
        count = len(node.children)
        if count < minimum:
            cure = message("Give at least {n}, with commas between them.", n=minimum)
            self._fail(node, message("{function} has too few arguments.", function=node.text), cure)
        if maximum is not None and count > maximum:
            cure = message("Give at most {n}, and write a decimal number with a point.", n=maximum)
            self._fail(
                node.children[maximum],
                message("{function} has too many arguments.", function=node.text),
                cure,
            )


def _common_type(one: Term, other: Term, parses_constants: bool = True) -> ValueType:
    """Return the type in which two terms are compared or chosen between.

    The empty text takes the other term's type. With `parses_constants`, so does a text such as "2024".
    """
    for term, partner in ((one, other), (other, one)):
        is_text_constant = term.operation == CONSTANT and term.type is TEXT
        if is_text_constant and partner.type is not BOOLEAN and (parses_constants or not term.value):
            return partner.type
    types = (one.type, other.type)
    return next(type for type in (DATE, TIME, TEXT, NUMBER, BOOLEAN) if type in types)


def _parse_constant(text: str, type: ValueType) -> float:
    """Return the value of a typed text, or NaN. A date such as 01/02/2024 has none, as it could be two."""
    month_first = ParseFormat()
    if type is TIME:
        return month_first.parse_time(text)
    if type is NUMBER:
        return month_first.parse_number(text)
    readings = {month_first.parse_date(text), ParseFormat(day_first=True).parse_date(text)}
    valid = [days for days in readings if not math.isnan(days)]
    return valid[0] if len(valid) == 1 else math.nan
