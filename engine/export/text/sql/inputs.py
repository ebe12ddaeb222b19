"""SQL that reads a column of numbers, dates or times as Chalktree reads that column of the file.

The database may hold the cells as they are written in the file, or as its own numbers and dates. A general
rule reads the column's parse format. The same rule is run here on every written text, and each text that
it gets wrong is looked up instead.
"""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Mapping

import numpy as np

from engine.data.column import Column, ColumnKind
from engine.data.missing_markers import MISSING_MARKERS, MISSING_NUMBER_WORDS, SENTINELS, is_sentinel
from engine.errors import DataError
from engine.export.number_spellings import find_number_replacements, lower_ascii, number_by_rule
from engine.export.text.sql.calendar import first_of_month_sql
from engine.export.text.sql.date_layouts import ISO_LAYOUTS, infer_date_layouts
from engine.export.text.sql.query import CaseBranch, RowQuery, case_sql
from engine.formatting import SECONDS_PER_DAY, format_date
from engine.messages import message

_MAX_LOOKUPS = 5000  # in one column
_WRAPPED_CODE = re.compile(r"""="(.*)"|['`]([0-9].*)""", re.DOTALL)
_TIME = re.compile(r"-?([上下]午)? ?[0-9]{1,4}:[0-5][0-9](:[0-5][0-9](\.[0-9]+)?)? ?([ap]m)?")
_TIME_MARKS = dict.fromkeys(("-", "am", "pm", "上午", "下午", " "), "")
_LIMIT_SIGNS = ("<≤", ">≥")


class CellText:
    """The text of a column's cells in SQL, without outer spaces and without the wrapping of a code."""

    def __init__(self, query: RowQuery, column: Column, source: str) -> None:
        dialect = query.dialect
        is_clock = column.kind in (ColumnKind.DATE, ColumnKind.TIME)
        self.sql = dialect.date_to_text(source) if is_clock else dialect.to_text(source)
        has_codes = any(map(str.isdecimal, set("".join(column.labels)))) and not column.is_derived
        self._unwraps = has_codes or any(_WRAPPED_CODE.fullmatch(text.strip()) for text in column.cells.texts)
        if self._unwraps:
            text = query.text(self.sql)
            length = dialect.length(text)
            is_marked = query.is_in(dialect.substring(text, "1", "1"), "'`")
            has_digit = query.is_in(dialect.substring(text, "2", "1"), "0123456789")
            branches = [
                (f"""{text} LIKE '="%"'""", dialect.substring(text, "3", f"ABS({length} - 3)")),
                (f"{is_marked} AND {has_digit}", dialect.substring(text, "2", length)),
            ]
            self.sql = query.text(f"LTRIM(RTRIM({case_sql(branches, text)}))")

    def of(self, written: str) -> str:
        """Return what the SQL makes of a written cell."""
        text = written.strip(" ")
        if self._unwraps and (wrapped := _WRAPPED_CODE.fullmatch(text)):
            return (wrapped[1] or wrapped[2] or "").strip(" ")
        return text


def key_literal(query: RowQuery, key: str) -> str:
    """Return a literal to compare with a text in lower case.

    The database lowers the case itself, since each one knows the case of different letters.
    """
    literal = query.dialect.string_literal(key)
    return literal if key == key.lower() else f"LOWER({literal})"


def check_lookup_count(column: Column, texts: Collection[str]) -> None:
    if len(texts) > _MAX_LOOKUPS:
        raise DataError(
            message(
                "“{name}” has more than {n} different cells that SQL cannot read by a rule.",
                name=column.name,
                n=_MAX_LOOKUPS,
            ),
            message("Use “Save the table as” to get plain cells, and train on that file."),
        )


def read_numeric(query: RowQuery, column: Column, source: str) -> str:
    """Return a name for the number, or the days, in `source`, whose cells are written like the column's."""
    reader = _NumericReader(query, column, source)
    if column.kind is ColumnKind.NUMBER:
        return reader.number()
    return reader.date() if column.kind is ColumnKind.DATE else reader.time()


class _NumericReader:
    def __init__(self, query: RowQuery, column: Column, source: str) -> None:
        self._query = query
        self._dialect = query.dialect
        self._column = column
        self._source = source
        self._cell_text = CellText(query, column, source)
        self._key = query.text(f"LOWER({self._cell_text.sql})")

    def number(self) -> str:
        dialect = self._dialect
        column = self._column
        has_decimal_comma = column.parse_format.decimal_comma
        # In a text column, a number cell of 2.5 would be taken for one with a thousands mark.
        written = self._written_values(with_numbers=has_decimal_comma)
        numbers = {text: value for text, value in written.items() if not math.isnan(value)}
        replacements = find_number_replacements(numbers, column.parse_format)
        cleaned = self._query.replaced(self._key, replacements)
        lookups = self._lookup_branches(
            {
                text: dialect.float_literal(value)
                for text, value in numbers.items()
                if number_by_rule(self._key_of(text), replacements) != value
            }
        )
        # By way of its text, a four-byte 0.3 is 0.3 and not 0.30000001. But text may keep only 15 digits.
        values = np.unique(column.non_missing_values).tolist()
        is_text_exact = dialect.text_keeps_digits and all(float(f"{value:.15g}") == value for value in values)
        is_plain = dialect.is_number(self._key)
        plain_number = dialect.to_number(self._key)
        if has_decimal_comma:
            stored_number = plain_number if is_text_exact else dialect.to_number(self._source)
            branches = [(dialect.is_stored_as_number(self._source), stored_number), *lookups]
        elif is_text_exact:
            branches = [*lookups, (is_plain, plain_number)]
        else:
            is_unchanged = f"{self._key} = LOWER({dialect.to_text(self._source)})"  # and so not wrapped
            stored = (f"{is_plain} AND {is_unchanged}", dialect.to_number(self._source))
            branches = [*lookups, stored, (is_plain, plain_number)]
        if replacements:
            branches.append((dialect.is_number(cleaned), dialect.to_number(cleaned)))
        branches += self._limit_branches(cleaned)
        return self._without_sentinels(self._bind_value(branches, written))

    def date(self) -> str:
        query = self._query
        written = self._written_values(with_numbers=True)
        layouts = list(ISO_LAYOUTS)
        exceptions = {}
        for text, days in written.items():
            if math.isnan(days):
                continue
            key = self._key_of(text)
            if not any(layout.matches(key) for layout in layouts):
                layouts += infer_date_layouts(key, self._column.parse_format.day_first)
            layout = next((layout for layout in layouts if layout.matches(key)), None)
            is_read = layout and layout.iso_text(key).removesuffix(" 00:00:00") == format_date(days)
            if not is_read or key.endswith("m"):
                exceptions[text] = self._dialect.float_literal(days)
        rewritten = (
            (
                f"{self._key} LIKE {self._dialect.string_literal(layout.pattern)}",
                layout.iso_sql(self._key, self._dialect),
            )
            for layout in layouts
        )
        iso = query.text(case_sql(rewritten))
        year, month, day = (self._field(iso, start, width) for start, width in ((1, 4), (6, 2), (9, 2)))
        hour, minute, second = (self._field(iso, start, 2) for start in (12, 15, 18))
        first = first_of_month_sql(query, query.number(f"12 * {year} + {month} - 1"))
        next_first = first_of_month_sql(query, query.number(f"12 * {year} + {month}"))
        is_valid = (
            f"{year} >= 1 AND {month} BETWEEN 1 AND 12 AND {day} BETWEEN 1 AND {next_first} - {first}"
            f" AND {hour} < 24 AND {minute} < 60 AND {second} < 60 AND {self._key} NOT LIKE '%m'"
        )
        seconds = f"({first} + {day} - 1) * {SECONDS_PER_DAY} + 3600 * {hour} + 60 * {minute} + {second}"
        branches = [*self._lookup_branches(exceptions), (is_valid, f"({seconds}) / {SECONDS_PER_DAY}e0")]
        return self._bind_value(branches, written)

    def time(self) -> str:
        dialect = self._dialect
        key = self._key
        written = self._written_values(with_numbers=False)
        exceptions = {
            text: dialect.float_literal(days)
            for text, days in written.items()
            if not math.isnan(days) and not _TIME.fullmatch(self._key_of(text))
        }
        clock = self._query.replaced(key, _TIME_MARKS)
        paddings = (
            (
                f"{clock} LIKE '{'_' * width}:__{ending}'",
                dialect.concatenation([f"'{'0' * (4 - width)}'", clock, "':00'"]),
            )
            for width in range(1, 5)
            for ending in ("", ":__", ":__.%")
        )
        padded = self._query.text(case_sql(paddings))  # it begins HHHH:MM:SS
        hour, minute, second = (
            self._field(padded, start, width) for start, width in ((1, 4), (6, 2), (9, 2))
        )
        is_morning, is_afternoon = (
            " OR ".join(f"{key} LIKE {dialect.string_literal(pattern)}" for pattern in patterns)
            for patterns in (("%am", "%上午%"), ("%pm", "%下午%"))
        )
        hour_of_half = f"{hour} - 12 * FLOOR({hour} / 12e0)"
        hour = self._query.number(
            case_sql([(is_morning, hour_of_half), (is_afternoon, f"{hour_of_half} + 12")], hour)
        )
        sign = f"CASE WHEN {key} LIKE '-%' THEN -1 ELSE 1 END"
        branches = [
            *self._lookup_branches(exceptions),
            (dialect.is_number(key), dialect.to_number(key)),  # a time that has lost its format
            (
                f"{minute} < 60 AND {second} < 60",
                f"{sign} * (3600 * {hour} + 60 * {minute} + {second}) / {SECONDS_PER_DAY}e0",
            ),
        ]
        return self._bind_value(branches, written)

    def _field(self, text: str, start: int, width: int) -> str:
        """Return a name for the whole number at this position of the text. It is NULL if there is none."""
        dialect = self._dialect
        digits = dialect.substring(text, str(start), str(width))
        is_whole = f"{digits} NOT LIKE '%e%' AND {digits} NOT LIKE '%.%' AND {digits} NOT LIKE '%-%'"
        digits = self._query.text(f"CASE WHEN {is_whole} THEN {digits} END")
        return self._query.number(
            f"CASE WHEN {dialect.is_number(digits)} THEN {dialect.to_number(digits)} END"
        )

    def _limit_branches(self, cleaned: str) -> list[CaseBranch]:
        """Return the branches for cells such as <0.5 and >100, if the column had such."""
        parse_format = self._column.parse_format
        branches = []
        for signs, value in zip(
            _LIMIT_SIGNS, (parse_format.below_limit, parse_format.above_limit), strict=True
        ):
            if value is not None:
                has_sign = self._query.is_in(self._dialect.substring(cleaned, "1", "1"), signs)
                limit = self._query.replaced(cleaned, dict.fromkeys(f"{signs}= ", ""))
                test = f"{has_sign} AND {self._dialect.is_number(limit)}"
                branches.append((test, self._dialect.float_literal(value)))
        return branches

    def _without_sentinels(self, number: str) -> str:
        """Return the number, or NULL for one such as -999 that means missing in training or in later rows."""
        column = self._column
        sentinels = set(column.parse_format.missing_numbers)
        if not column.is_derived:
            known = column.non_missing_values
            sentinels.update(value for value in SENTINELS if value < 0 and is_sentinel(value, known, 1))
        if not sentinels:
            return number
        literals = ", ".join(map(self._dialect.number_literal, sorted(sentinels)))
        return self._query.number(f"CASE WHEN {number} NOT IN ({literals}) THEN {number} END", column.name)

    def _bind_value(self, branches: list[CaseBranch], written: Mapping[str, float]) -> str:
        """Return a name for the value. A cell that has none and is not known as missing is unreadable."""
        missing_texts = [text for text, number in written.items() if math.isnan(number)]
        # The rule itself gives NULL for a word, but may make something of a text with a digit or a sign.
        is_doubtful = self._is_in_sql(["", "-", ".", *(text for text in missing_texts if not text.isalpha())])
        value = self._query.number(case_sql([(is_doubtful, "NULL"), *branches]), self._column.name)
        is_missing = self._is_in_sql(["", *missing_texts, *MISSING_MARKERS, *MISSING_NUMBER_WORDS])
        self._query.unreadable_tests.append(f"({value} IS NULL AND NOT {is_missing})")
        return value

    def _written_values(self, with_numbers: bool) -> dict[str, float]:
        """Return the value of each text that the column holds, and NaN for one that counts as missing."""
        column = self._column
        rows = np.unique(column.cells.codes, return_index=True)[1].tolist()
        if with_numbers:
            rows += np.unique(column.cells.numbers, return_index=True)[1].tolist()
        is_written = column.cells.is_filled if with_numbers else column.cells.codes >= 0
        return {column.cells.text(row): column.values.item(row) for row in sorted(rows) if is_written[row]}

    def _lookup_branches(self, values: Mapping[str, str]) -> list[CaseBranch]:
        """Return a branch for each value, which `values` gives as SQL for each written text."""
        check_lookup_count(self._column, values)
        texts: defaultdict[str, list[str]] = defaultdict(list)
        for text, value in values.items():
            texts[value].append(text)
        return [(self._is_in_sql(spellings), value) for value, spellings in texts.items()]

    def _is_in_sql(self, texts: Collection[str]) -> str:
        """Return a test for whether the cell is one of the texts, in either case."""
        check_lookup_count(self._column, texts)
        literals = dict.fromkeys(key_literal(self._query, self._key_of(text)) for text in texts)
        return f"{self._key} IN ({', '.join(literals)})"

    def _key_of(self, written: str) -> str:
        return lower_ascii(self._cell_text.of(written))
