"""A formula's terms as SQL, with the results that `engine.preparation.formula.values` gives.

A number is a double-precision float, a condition is 1 or 0, and either is NULL if it is blank. A text is
never NULL. Each guard stands inside the call that it protects, so that no planner can evaluate it too late.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from engine.data.column import VALID_DAY_RANGE, Column, ColumnKind, ColumnRole
from engine.data.parsing import ParseFormat
from engine.data.table import Table
from engine.export.preparation_plan import find_case_foldings
from engine.export.text.sql.calendar import first_of_month_sql, months_and_day_sql
from engine.export.text.sql.inputs import read_numeric
from engine.export.text.sql.query import RowQuery
from engine.formatting import SECONDS_PER_DAY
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
from engine.preparation.formula.values import (
    MAX_TOLERANCE,
    RELATIVE_TOLERANCE,
    SIGNIFICANT_DIGITS,
    evaluate_cells,
)

_MAX_EXPONENT = 709.78  # of e, for the largest float
_MIN_EXPONENT = -708  # below it, PostgreSQL may stop with an underflow
_MAX_TEXT_POSITION = 1_000_000
_MAX_INLINE_LENGTH = 120  # of a product; a longer one gets a name, to keep its parentheses few
_WITHOUT_FRACTIONS = "6e15"  # floats of this size are whole, so adding it rounds a half to the even side


class FormulaSql:
    """Writes terms into a query. `names` are those of the columns of `table`, which holds training rows."""

    def __init__(self, query: RowQuery, table: Table, names: Mapping[str, str]) -> None:
        self._query = query
        self._dialect = query.dialect
        self._table = table
        self._names = names

    def cell_sql(self, term: Term, stem: str) -> str:
        """Return a name for a number, a date or a time, rounded as the cell of a formula column is."""
        value = self.name(term)
        if term.type in (DATE, TIME):
            return self._query.number(
                f"{_nearest_whole(f'{value} * {SECONDS_PER_DAY}')} / {SECONDS_PER_DAY}e0", stem
            )
        return self._to_precision(value, stem)

    def name(self, term: Term) -> str:
        """Return a name for the term's value, or a literal."""
        sql = self._sql(term)
        if term.operation == CONSTANT:
            return sql
        return self._query.text(sql) if term.type is TEXT else self._query.number(sql)

    def _sql(self, term: Term) -> str:
        operation = term.operation
        if operation == CONSTANT:
            return self._constant(term.value)
        if operation == COLUMN:
            name = self._names[str(term.value)]
            return f"COALESCE({name}, '')" if term.type is TEXT else name
        if operation in ("+", "-"):
            total = self._add([(sign, self.name(part)) for sign, part in signed_addends(term)])
            return self._valid_date(total) if term.type is DATE else total
        if operation in ("*", "/"):
            left = self._sql(term.arguments[0])
            is_inline = term.arguments[0].operation in ("*", "/") and len(left) < _MAX_INLINE_LENGTH
            left = left if is_inline else self._query.number(left)
            right = self.name(term.arguments[1])
            return f"{left} * {right}" if operation == "*" else f"{left} / NULLIF({right}, 0)"
        arguments = list(map(self.name, term.arguments))
        if operation in COMPARISONS:
            return self._compare(term, *arguments)
        if term.type is TEXT or term.arguments[0].type is TEXT:
            return self._text_function(term, arguments)
        if operation == "DATE":
            return self._date(*arguments)
        if operation in ("YEAR", "MONTH", "DAY", "WEEKDAY", "HOUR", "DAYS", "DATEDIF"):
            return self._date_function(term, arguments)
        if operation in ("IF", "IFERROR", "ISBLANK", "AND", "OR", "NOT", TO_NUMBER):
            return self._logical_function(operation, arguments)
        return self._number_function(operation, arguments)

    def _constant(self, value: float | str) -> str:
        if isinstance(value, str):
            return self._dialect.string_literal(value)
        if not math.isfinite(value):
            return self._query.number(f"NULLIF({self._dialect.float_literal(0)}, 0)")
        literal = self._dialect.float_literal(value)
        return f"({literal})" if value < 0 else literal

    def _truth(self, is_true: str, is_false: str | None = None) -> str:
        """Return 1 or 0. It is NULL if neither test holds, and by default the second is NOT the first."""
        one, zero = map(self._dialect.float_literal, (1, 0))
        return f"CASE WHEN {is_true} THEN {one} WHEN {is_false or f'NOT ({is_true})'} THEN {zero} END"

    def _add(self, addends: Sequence[tuple[str, str]]) -> str:
        """Return a sum, which is 0 if only the floats' noise is left of it."""
        total = " ".join(f"{sign} {addend}" for sign, addend in addends).removeprefix("+ ")
        largest = self._dialect.greatest([f"ABS({addend})" for _sign, addend in addends])
        is_noise = f"ABS({total}) <= {MAX_TOLERANCE} AND ABS({total}) <= {RELATIVE_TOLERANCE} * {largest}"
        return f"CASE WHEN {is_noise} THEN {self._dialect.float_literal(0)} ELSE {total} END"

    def _compare(self, term: Term, left: str, right: str) -> str:
        if term.arguments[0].type is not TEXT:
            difference = self._query.number(self._add([("+", left), ("-", right)]))
            return self._truth(f"{difference} {term.operation} 0")
        foldings = find_case_foldings(term, self._table)
        # Without the full stop, MySQL and SQL Server would disregard spaces at the end.
        left, right = (
            self._query.replaced(f"LOWER({self._dialect.concatenation([text, repr('.')])})", foldings)
            for text in (left, right)
        )
        return self._truth(f"{left} {term.operation} {right}")

    def _logical_function(self, operation: str, arguments: list[str]) -> str:
        first = arguments[0]
        are_true, are_false = ([f"{argument} = {value}" for argument in arguments] for value in (1, 0))
        match operation:
            case "IF":
                return f"CASE WHEN {first} = 1 THEN {arguments[1]} WHEN {first} = 0 THEN {arguments[2]} END"
            case "IFERROR":
                return f"COALESCE({first}, {arguments[1]})"
            case "ISBLANK":
                return self._truth(f"{first} IS NULL")
            case "AND":
                return self._truth(" AND ".join(are_true))
            case "OR":
                return self._truth(" OR ".join(are_true))
            case "NOT":
                return self._truth(are_false[0])
        return first

    def _number_function(self, operation: str, arguments: list[str]) -> str:
        dialect = self._dialect
        x = arguments[0]
        match operation:
            case "ABS":
                return f"ABS({x})"
            case "INT":
                return f"FLOOR({self._to_precision(x)})"
            case "SQRT":
                return f"SQRT(CASE WHEN {x} >= 0 THEN {x} END)"
            case "LN":
                return self._logarithm(x)
            case "LOG10":
                return f"LOG10(CASE WHEN {x} > 0 THEN {x} END)"
            case "EXP":
                exponential = f"EXP(CASE WHEN {x} BETWEEN {_MIN_EXPONENT} AND {_MAX_EXPONENT} THEN {x} END)"
                return (
                    f"CASE WHEN {x} < {_MIN_EXPONENT} THEN {dialect.float_literal(0)} ELSE {exponential} END"
                )
            case "^":
                return self._power(x, arguments[1])
            case "MOD":
                quotient = self._to_precision(self._query.number(f"{x} / NULLIF({arguments[1]}, 0)"))
                return self._add([("+", x), ("-", f"{arguments[1]} * FLOOR({quotient})")])
            case "ROUND":
                return self._round(x, arguments[1])
        are_known = " AND ".join(f"{argument} IS NOT NULL" for argument in arguments)
        return f"CASE WHEN {are_known} THEN {dialect.greatest(arguments, is_least=operation == 'MIN')} END"

    def _logarithm(self, x: str) -> str:
        return f"{self._dialect.logarithm_function}(CASE WHEN {x} > 0 THEN {x} END)"

    def _power(self, base: str, power: str) -> str:
        exponent = self._query.number(f"{power} * {self._logarithm(f'ABS({base})')}")
        is_real = f"({base} > 0 OR {power} = FLOOR({power}))"
        is_zero = f"({base} = 0 AND {power} > 0) OR ({is_real} AND {exponent} < {_MIN_EXPONENT})"
        is_safe = f"{is_real} AND {exponent} BETWEEN {_MIN_EXPONENT} AND {_MAX_EXPONENT}"
        result = f"POWER(CASE WHEN {is_safe} THEN {base} END, {power})"
        return f"CASE WHEN {is_zero} THEN {self._dialect.float_literal(0)} ELSE {result} END"

    def _round(self, x: str, decimals: str) -> str:
        whole_decimals = f"CASE WHEN ABS({decimals}) < 200 THEN SIGN({decimals}) * FLOOR(ABS({decimals})) END"
        scale = self._query.number(f"POWER({self._dialect.float_literal(10)}, {whole_decimals})")
        scaled = self._to_precision(f"ABS({x}) * {scale}")
        return f"SIGN({x}) * FLOOR({scaled} + 0.5e0) / {scale}"

    def _to_precision(self, x: str, stem: str = "n") -> str:
        """Return a name for the number with 15 significant digits. SQLite's infinity becomes NULL."""
        size = f"CASE WHEN ABS({x}) >= 1e-8 AND ABS({x}) < 1e15 THEN ABS({x}) END"
        decimals = f"{SIGNIFICANT_DIGITS - 1} - FLOOR(LOG10({size}))"
        scale = self._query.number(f"POWER({self._dialect.float_literal(10)}, {decimals})")
        finite = f"CASE WHEN ABS({x}) < 1.79e308 THEN {x} END"
        return self._query.number(f"COALESCE({_nearest_whole(f'{x} * {scale}')} / {scale}, {finite})", stem)

    def _valid_date(self, days: str) -> str:
        days = self._query.number(days)
        first, last = VALID_DAY_RANGE
        return f"CASE WHEN {days} BETWEEN {first} AND {last} THEN {days} END"

    def _date(self, year: str, month: str, day: str) -> str:
        months = self._query.number(f"12e0 * FLOOR({year}) + FLOOR({month}) - 1")
        return self._valid_date(f"{first_of_month_sql(self._query, months)} + FLOOR({day}) - 1")

    def _date_function(self, term: Term, arguments: list[str]) -> str:
        days = arguments[0]
        match term.operation:
            case "DAYS":
                return f"FLOOR({days}) - FLOOR({arguments[1]})"
            case "HOUR":
                return _modulo(f"FLOOR({_nearest_whole(f'{days} * {SECONDS_PER_DAY}')} / 3600e0)", 24)
            case "WEEKDAY":
                numbering = term.arguments[1].value
                since_first = _modulo(f"(FLOOR({days}) - {1 if numbering == 1 else 2})", 7)
                return f"{since_first} + {int(numbering != 3)}"
            case "DATEDIF":
                return self._date_difference(days, arguments[1], str(term.arguments[2].value))
        months, day = months_and_day_sql(self._query, days)
        parts = {"YEAR": f"FLOOR({months} / 12e0)", "MONTH": f"{_modulo(months, 12)} + 1", "DAY": day}
        return parts[term.operation]

    def _date_difference(self, start: str, end: str, unit: str) -> str:
        difference = days = f"FLOOR({end}) - FLOOR({start})"
        if unit != "D":
            start_month, start_day = months_and_day_sql(self._query, start)
            end_month, end_day = months_and_day_sql(self._query, end)
            months = f"{end_month} - {start_month} - CASE WHEN {end_day} < {start_day} THEN 1 ELSE 0 END"
            difference = months if unit == "M" else f"FLOOR(({months}) / 12e0)"
        return f"CASE WHEN {days} >= 0 THEN {difference} END"

    def _text_function(self, term: Term, arguments: list[str]) -> str:
        """Return a function that takes a text or gives one."""
        dialect = self._dialect
        first = arguments[0]
        length = dialect.length(first)
        match term.operation:
            case "&":
                return dialect.concatenation(arguments)
            case "IF":
                return f"COALESCE({self._logical_function('IF', arguments)}, '')"
            case "IFERROR":
                return f"CASE WHEN {length} = 0 THEN {arguments[1]} ELSE {first} END"
            case "ISBLANK":
                return self._truth(f"{length} = 0")
            case "LEN":
                return dialect.to_number(length)
            case "VALUE":
                return self._value(term.arguments[0], first)
            case "LEFT":
                return self._mid(first, dialect.float_literal(1), arguments[1])
            case "RIGHT":
                start = f"{length} - FLOOR({arguments[1]}) + 1"
                start = self._query.number(f"CASE WHEN {start} > 1 THEN {start} ELSE 1 END")
                return self._mid(first, start, arguments[1])
            case "MID":
                return self._mid(*arguments)
        assert term.operation == TO_TEXT
        if term.arguments[0].type is BOOLEAN:
            return f"CASE WHEN {first} = 1 THEN 'TRUE' WHEN {first} = 0 THEN 'FALSE' ELSE '' END"
        return self._number_to_text(first)

    def _mid(self, text: str, start: str, length: str) -> str:
        start, length = (
            self._dialect.to_integer(
                f"CASE WHEN {number} > {_MAX_TEXT_POSITION} THEN {_MAX_TEXT_POSITION}"
                f" WHEN {number} >= {least} THEN FLOOR({number}) END"
            )
            for number, least in ((start, 1), (length, 0))
        )
        return f"COALESCE({self._dialect.substring(text, start, length)}, '')"

    def _value(self, term: Term, text: str) -> str:
        """Return the number in a text, by the rule that reads the texts of the training rows."""
        cells = evaluate_cells(term, self._table)
        column = Column.from_cells(0, "VALUE", cells, ColumnKind.NUMBER, ColumnRole.INPUT, ParseFormat())
        return read_numeric(self._query, replace(column, is_derived=True), text)

    def _number_to_text(self, number: str) -> str:
        number = self._to_precision(number)
        # Each database has its own way with an exponent.
        is_plain = f"({number} = 0 OR (ABS({number}) >= 1e-4 AND ABS({number}) < 1e15))"
        self._query.unreadable_tests.append(f"NOT {is_plain}")
        plain = self._query.number(f"CASE WHEN {number} = 0 THEN 0 WHEN {is_plain} THEN {number} END")
        return f"COALESCE({self._dialect.number_to_text(plain)}, '')"


def _nearest_whole(number: str) -> str:
    return f"({number} + {_WITHOUT_FRACTIONS} - {_WITHOUT_FRACTIONS})"


def _modulo(number: str, divisor: int) -> str:
    return f"{number} - {divisor} * FLOOR({number} / {divisor}e0)"
