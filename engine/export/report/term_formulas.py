"""A formula's terms as an Excel formula, with the results that `engine.preparation.formula.values` gives.

Inside a formula, a blank number or condition is the error #N/A, which spreads as a blank does. A text is
never an error.
"""

import math
from collections.abc import Callable, Mapping, Sequence

from engine.data.column import VALID_DAY_RANGE
from engine.data.parsing import ParseFormat
from engine.data.table import Table
from engine.export.number_spellings import find_number_replacements, lower_ascii, number_by_rule
from engine.export.preparation_plan import find_case_foldings
from engine.export.xlsx.limits import fit_formula, string_literal
from engine.formatting import SECONDS_PER_DAY, format_exact
from engine.preparation.formula.syntax import COMPARISONS
from engine.preparation.formula.terms import (
    BOOLEAN,
    COLUMN,
    CONSTANT,
    DATE,
    TEXT,
    TIME,
    TO_NUMBER,
    TO_TEXT,
    Term,
    signed_addends,
)
from engine.preparation.formula.values import MAX_TOLERANCE, RELATIVE_TOLERANCE, evaluate_cells

_DECIMAL_MARK = "MID(1/2,2,1)"  # of the computer on which the workbook is opened
_COMMON_NUMBERS = ("$1,000", "5%")  # VALUE reads their like even if no training row has such
_FIRST_SAFE_DAY = 61  # 1 March 1900; Excel's calendar is wrong or absent before it
_DAYS_IN_400_YEARS = 146_097  # after which the calendar repeats

# Given a text, the values of some texts and a formula for any other, this returns a formula that looks it up.
LookUp = Callable[[str, Mapping[str, float | str], str], str]


class NoFormulaError(Exception):
    """Excel has no formula for a step, or none that is short enough."""


def require_fit(formula: str) -> str:
    """Return the formula, or raise NoFormulaError if it is too long or too deep for Excel."""
    if fit_formula(formula) is None:
        raise NoFormulaError
    return formula


def number_literal(value: float) -> str:
    if not math.isfinite(value):
        return "NA()"
    text = format_exact(value).upper()
    return f"({text})" if value < 0 else text


class TermFormulas:
    """Writes terms as formulas. `cells` are those of the columns of `table`, which holds training rows."""

    def __init__(self, table: Table, cells: Mapping[str, str], look_up: LookUp) -> None:
        self._table = table
        self._cells = cells
        self._look_up = look_up

    def cell_formula(self, term: Term) -> str:
        """Return a number, a date or a time, rounded as the cell of a formula column is."""
        if term.type in (DATE, TIME):
            return f"ROUND({self.formula(term)}*{SECONDS_PER_DAY},0)/{SECONDS_PER_DAY}"
        return self._to_precision(term)

    def formula(self, term: Term) -> str:
        """Return the term as a formula that any operator may take without further parentheses."""
        return require_fit(self._formula(term))  # at each level, as some terms repeat their arguments

    def _formula(self, term: Term) -> str:
        operation = term.operation
        if operation == CONSTANT:
            return _constant(term)
        if operation == COLUMN:
            cell = self._cells[str(term.value)]
            return cell if term.type is TEXT else f"IF(ISNUMBER({cell}),{cell},NA())"
        if operation in ("+", "-"):
            return self._sum(term)
        if operation in ("*", "/", "&"):
            left, right = map(self.formula, term.arguments)
            is_chain = term.arguments[0].operation in (("&",) if operation == "&" else ("*", "/"))
            return f"({left[1:-1] if is_chain else left}{operation}{right})"
        arguments = list(map(self.formula, term.arguments))
        if operation in COMPARISONS:
            return self._compare(term, *arguments)
        if term.type is TEXT or term.arguments[0].type is TEXT:
            return self._text_function(term, arguments)
        if operation in ("YEAR", "MONTH", "DAY", "WEEKDAY", "HOUR", "DATE", "DAYS", "DATEDIF"):
            return self._date_function(term, arguments)
        return self._function(term, arguments)

    def _to_precision(self, term: Term) -> str:
        """Return the number with 15 significant digits, which are those that Excel puts into a text."""
        number = self.formula(term)
        return number if _is_leaf(term) else f'VALUE({number}&"")'

    def _sum(self, term: Term) -> str:
        addends = [(sign, self.formula(part)) for sign, part in signed_addends(term)]
        is_negation = term.arguments[0].value == 0 and term.operation == "-"
        if is_negation or all(map(_is_leaf, term.arguments)):
            total = f"({_join_addends(addends)})"
        else:
            total = _without_noise(addends)
        return _valid_date(total) if term.type is DATE else total

    def _compare(self, term: Term, left: str, right: str) -> str:
        if term.arguments[0].type is not TEXT:
            if all(map(_is_leaf, term.arguments)):
                return f"({left}{term.operation}{right})"
            return f"({_without_noise([('+', left), ('-', right)])}{term.operation}0)"
        foldings = find_case_foldings(term, self._table)
        special = {letter: folded for letter, folded in foldings.items() if letter == letter.lower()}  # as ß
        left, right = (_substituted(f"LOWER({text})", special) for text in (left, right))
        return f"EXACT({left},{right})" if term.operation == "=" else f"NOT(EXACT({left},{right}))"

    def _function(self, term: Term, arguments: list[str]) -> str:
        first = arguments[0]
        listed = ",".join(arguments)
        if term.operation == TO_NUMBER:
            return f"IF({first},1,0)"
        match term.operation:
            case "ISBLANK":
                return f"ISERROR({first})"
            case "AND":  # one false condition outweighs the blank ones
                return (
                    f"IF(AND({','.join(f'IFERROR({each},TRUE)' for each in arguments)}),AND({listed}),FALSE)"
                )
            case "OR":
                return f"IF(OR({','.join(f'IFERROR({each},FALSE)' for each in arguments)}),TRUE,OR({listed}))"
            case "INT":
                return f"INT({self._to_precision(term.arguments[0])})"
            case "MOD":
                multiple = f'{arguments[1]}*INT(VALUE({first}/{arguments[1]}&""))'
                return _without_noise([("+", first), ("-", multiple)])
            case "^":  # Excel takes odd roots of negative numbers, and LibreOffice takes 0^0 for 1
                base, power = arguments
                is_real = f"IF({base}=0,{power}>0,OR({base}>0,{power}=INT({power})))"
                return f"IF({is_real},POWER({listed}),NA())"
        return f"{term.operation}({listed})"

    def _date_function(self, term: Term, arguments: list[str]) -> str:
        days = arguments[0]
        match term.operation:
            case "DAYS":
                return f"(INT({days})-INT({arguments[1]}))"
            case "HOUR":
                return f"MOD(INT(ROUND({days}*{SECONDS_PER_DAY},0)/3600),24)"
            case "WEEKDAY":
                numbering = term.arguments[1].value
                return f"(MOD(INT({days})-{1 if numbering == 1 else 2},7)+{int(numbering != 3)})"
            case "DATE":
                return self._date(term, *arguments)
        dates = [argument for argument in term.arguments if argument.type is DATE]
        is_early = any((evaluate_cells(date, self._table).numbers < _FIRST_SAFE_DAY).any() for date in dates)
        shift = f"+{_DAYS_IN_400_YEARS}" if is_early else ""
        if term.operation == "DATEDIF":
            return f"DATEDIF(INT({days}){shift},INT({arguments[1]}){shift},{arguments[2]})"
        part = f"{term.operation}(INT({days}){shift})"
        return f"({part}-400)" if is_early and term.operation == "YEAR" else part

    def _date(self, term: Term, year: str, month: str, day: str) -> str:
        parts = [argument.value for argument in term.arguments]  # NaN unless it is a constant
        if all(isinstance(part, float) and part.is_integer() and part > 0 for part in parts) and (
            float(parts[0]) > 1900
        ):
            return f"DATE({year},{month},{day})"
        # Excel would read the year 1850 as 3750.
        first = f"DATE(INT({year})+2000,INT({month}),1)-{5 * _DAYS_IN_400_YEARS}"
        return _valid_date(f"({first}+INT({day})-1)")

    def _text_function(self, term: Term, arguments: list[str]) -> str:
        """Return a function that takes a text or gives one."""
        first = arguments[0]
        if term.operation == TO_TEXT:
            if term.arguments[0].type is BOOLEAN:
                return f'IFERROR(IF({first},"TRUE","FALSE"),"")'
            return f'IFERROR(SUBSTITUTE({first}&"",{_DECIMAL_MARK},"."),"")'
        match term.operation:
            case "IFERROR":
                return f"IF(LEN({first})=0,{arguments[1]},{first})"
            case "ISBLANK":
                return f"(LEN({first})=0)"
            case "LEN":
                return f"LEN({first})"
            case "VALUE":
                return self._value(term.arguments[0], first)
        return f'IFERROR({term.operation}({",".join(arguments)}),"")'

    def _value(self, term: Term, text: str) -> str:
        """Return the number in a text. The training rows' texts that the rule gets wrong are looked up."""
        parse_format = ParseFormat()
        values = {each: parse_format.parse_number(each) for each in evaluate_cells(term, self._table).texts}
        numbers = [each for each, value in values.items() if not math.isnan(value)]
        replacements = find_number_replacements([*numbers, *_COMMON_NUMBERS], parse_format)
        exceptions: dict[str, float | str] = {}
        for each, value in values.items():
            expected = None if math.isnan(value) else value
            if number_by_rule(lower_ascii(each.strip(" ")), replacements) != expected:
                exceptions[each] = "" if expected is None else expected
        plain = f'SUBSTITUTE({_substituted(f"LOWER(TRIM({text}))", replacements)},".",{_DECIMAL_MARK})'
        # Excel's VALUE would read 1-2 as a date, and 1:20 as a time. Neither can have an exponent.
        digits = f'LEFT({plain},FIND("e",{plain}&"e")-1)'
        by_rule = f'IF(ISNUMBER(VALUE({digits}&"e0")),VALUE({plain}),NA())'
        if not exceptions:
            return by_rule
        return f'VALUE({self._look_up(text, exceptions, by_rule)}&"")'


def _is_leaf(term: Term) -> bool:
    return term.operation in (CONSTANT, COLUMN)


def _constant(term: Term) -> str:
    if isinstance(term.value, str):
        return string_literal(term.value)
    if term.type is BOOLEAN and not math.isnan(term.value):
        return "TRUE" if term.value else "FALSE"
    return number_literal(term.value)


def _join_addends(addends: Sequence[tuple[str, str]]) -> str:
    return "".join(sign + addend for sign, addend in addends).removeprefix("+")


def _without_noise(addends: Sequence[tuple[str, str]]) -> str:
    """Return a sum, which is 0 if only the floats' noise is left of it."""
    total = _join_addends(addends)
    sizes = ",".join(f"ABS({addend})" for _sign, addend in addends)
    tolerance = f"MIN({MAX_TOLERANCE},{number_literal(RELATIVE_TOLERANCE)}*MAX({sizes}))"
    return f"IF(ABS({total})<={tolerance},0,{total})"


def _valid_date(days: str) -> str:
    first, last = VALID_DAY_RANGE
    return f"IF(ABS({days}-{(first + last) // 2})<={(last - first) // 2},{days},NA())"


def _substituted(text: str, replacements: Mapping[str, str]) -> str:
    for old, new in replacements.items():
        text = f"SUBSTITUTE({text},{string_literal(old)},{string_literal(new)})"
    return text
