"""SQL that reads a database column as Chalktree reads that column of the file.

The database may hold the cells as they are written in the file, or as its own numbers and dates. A general
rule reads the column's parse format. The same rule is run here on every written text, and each text that
it gets wrong is looked up instead.
"""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta

import numpy as np

from engine.data.cells import Cells
from engine.data.column import Column, ColumnKind
from engine.data.missing_markers import MISSING_MARKERS, MISSING_NUMBER_WORDS
from engine.data.parsing import CURRENCY_PATTERN
from engine.errors import DataError
from engine.export.text.sql.date_layouts import ISO_LAYOUTS, infer_date_layouts
from engine.export.text.sql.dialects import NUMBER_PATTERN, Dialect
from engine.formatting import EXCEL_EPOCH, SECONDS_PER_DAY, format_exact
from engine.messages import message

_MAX_LOOKUPS = 5000  # in one column
_NO_BREAK_SPACE = "\u00a0"
_IMPOSSIBLE_DAYS = "'02-30', '02-31', '04-31', '06-31', '09-31', '11-31'"
_NUMBER = re.compile(NUMBER_PATTERN)
_NUMBER_SIGNS = {"%": "e-2", "万": "e4", "亿": "e8", "(": "-", ")": "", "−": "-", "'": "", " ": ""}
_ASCII_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}

CaseBranch = tuple[str, str]  # the WHEN and the THEN of a CASE


@dataclass(frozen=True)
class SqlInput:
    """One input of the model, as SQL."""

    value: str  # a number, an ISO date and time, or a category; NULL where it is missing
    is_unreadable: str | None  # a test for a cell that SQL cannot read, although Chalktree might
    literals: Mapping[str, str] = field(default_factory=dict)  # what `value` is for each category


def build_sql_input(column: Column, categories: Collection[str], dialect: Dialect) -> SqlInput:
    """Return the SQL for a column of the training table. `categories` are those that the model tests for."""
    builder = _SqlInputBuilder(column, dialect)
    if column.kind is ColumnKind.NUMBER:
        return builder.number()
    if column.kind is ColumnKind.DATE:
        return builder.date()
    return builder.category(categories)


def iso_datetime(days: float, rounds_up: bool = False) -> str:
    """Return days since Excel's epoch as YYYY-MM-DD HH:MM:SS. A threshold may lie between two seconds."""
    seconds = round(days * SECONDS_PER_DAY, 3)
    whole = math.ceil(seconds) if rounds_up else math.floor(seconds)
    return (EXCEL_EPOCH + timedelta(seconds=whole)).isoformat(" ")


class _SqlInputBuilder:
    """Builds the SqlInput of one column, as a number, a date or a category."""

    def __init__(self, column: Column, dialect: Dialect) -> None:
        self._column = column
        self._dialect = dialect
        self._name = dialect.quote_identifier(column.name)
        self._ignores_case = len({label.casefold() for label in column.categories}) == len(column.categories)
        to_text = dialect.date_to_text if column.kind is ColumnKind.DATE else dialect.to_text
        text = to_text(self._name)
        # A pasted category often has a no-break space, and a typed one a double space.
        self._space_replacements = {_NO_BREAK_SPACE: " "} if column.kind is ColumnKind.CATEGORY else {}
        has_spaces = any(" " in label for label in column.categories)
        if has_spaces and _differ_in_more_than_spaces(column.categories):
            self._space_replacements["  "] = " "
        for old, new in self._space_replacements.items():
            text = f"REPLACE({text}, {dialect.string_literal(old)}, {dialect.string_literal(new)})"
        text = f"LTRIM(RTRIM({text}))" if self._space_replacements else text
        self._text_sql = dialect.with_binary_collation(f"LOWER({text})" if self._ignores_case else text)

    def number(self) -> SqlInput:
        dialect = self._dialect
        has_decimal_comma = self._column.parse_format.decimal_comma
        # In a text column, a number cell of 2.5 would be taken for one with a thousands mark.
        written = self._written_values(with_numbers=has_decimal_comma)
        replacements = self._number_replacements(written)
        cleaned = self._text_sql
        for old, new in replacements.items():
            cleaned = f"REPLACE({cleaned}, {dialect.string_literal(old)}, {dialect.string_literal(new)})"
        exceptions = {
            text: dialect.number_literal(value)
            for text, value in written.items()
            if not math.isnan(value) and _number_by_rule(self._normalise(text), replacements) != value
        }
        # By way of its text, a four-byte 0.3 is 0.3 and not 0.30000001. But text may keep only 15 digits.
        values = np.unique(self._column.non_missing_values).tolist()
        is_text_exact = dialect.text_keeps_digits and all(float(f"{value:.15g}") == value for value in values)
        plain_number = dialect.to_number(self._text_sql if is_text_exact else self._name)
        if has_decimal_comma:
            branches = [
                (dialect.is_stored_as_number(self._name), plain_number),
                *self._lookup_branches(exceptions),
            ]
        else:
            branches = [*self._lookup_branches(exceptions), (dialect.is_number(self._text_sql), plain_number)]
        if replacements:
            branches.append((dialect.is_number(cleaned), dialect.to_number(cleaned)))
        return self._ordered_input(branches, written)

    def date(self) -> SqlInput:
        written = self._written_values(with_numbers=True)
        layouts = list(ISO_LAYOUTS)
        exceptions = {}
        for text, days in written.items():
            if math.isnan(days):
                continue
            key = self._normalise(text)
            if not any(layout.matches(key) for layout in layouts):
                layouts += infer_date_layouts(key, self._column.parse_format.day_first)
            layout = next((layout for layout in layouts if layout.matches(key)), None)
            if layout is None or layout.iso_text(key) != iso_datetime(days):
                exceptions[text] = f"'{iso_datetime(days)}'"
        branches = self._lookup_branches(exceptions)
        for layout in layouts:
            test = f"{self._text_sql} LIKE {self._dialect.string_literal(layout.pattern)}"
            branches.append((test, layout.iso_sql(self._text_sql, self._dialect)))
        date = self._ordered_input(branches, written)
        month_and_day = f"{self._dialect.substring_function}({date.value}, 6, 5)"
        is_impossible = (
            f"{month_and_day} NOT BETWEEN '01-01' AND '12-31' OR {month_and_day} IN ({_IMPOSSIBLE_DAYS})"
        )
        return SqlInput(date.value, f"{date.is_unreadable} OR {is_impossible}")

    def category(self, tested_labels: Collection[str]) -> SqlInput:
        column = self._column
        labels = {
            text: column.parse_format.parse_category(text)
            for text in (*column.cells.texts, *column.parse_format.aliases)
        }
        if self._ignores_case:  # SQLite cannot lower the case of letters beyond ASCII
            cased = (label for label in tested_labels if not label.isascii())
            labels |= {
                form: label for label in cased for form in (label.lower(), label.upper(), label.title())
            }
        known_keys = {self._normalise(text) for text, label in labels.items() if label}
        known_keys.update(map(self._normalise, column.categories))
        if known_keys == {"true", "false"}:  # SQLite, MySQL and SQL Server hold these as 1 and 0
            labels |= {str(int(self._normalise(label) == "true")): label for label in column.categories}
        missing = [
            "",
            *(text for text, label in labels.items() if not label),
            *sorted(column.parse_format.missing_markers),
        ]
        missing += [marker for marker in MISSING_MARKERS if self._normalise(marker) not in known_keys]
        respelled = {
            text: self._category_literal(label)
            for text, label in labels.items()
            if label in tested_labels and self._normalise(text) != self._normalise(label)
        }
        branches = [
            (self._is_in_sql(missing), "NULL"),
            *self._lookup_branches(respelled),
            *self._numeric_code_branches(tested_labels),
        ]
        # Where an unknown name is read as text, an absent column would hold its own name in every row.
        is_absent = None
        if self._dialect.reads_unknown_names_as_text and self._normalise(column.name) not in known_keys:
            is_absent = self._is_in_sql([column.name])
        literals = {label: self._category_literal(label) for label in tested_labels}
        return SqlInput(_case_sql(branches, self._text_sql), is_absent, literals)

    def _numeric_code_branches(self, tested_labels: Collection[str]) -> list[CaseBranch]:
        """Return the branch that reads 2.0 as the category 2, as a database may write a number."""
        spellings: defaultdict[float, list[str]] = defaultdict(list)
        for label in self._column.categories:
            if "." in label or not label.startswith("0") or label == "0":  # 02 is a code of its own
                with suppress(ValueError):
                    spellings[float(label)].append(label)
        codes = [
            f"WHEN {self._dialect.number_literal(number)} THEN {self._category_literal(label)}"
            for number, (label, *others) in spellings.items()
            if label in tested_labels
            and not others
            and math.isfinite(number)
            and label == format_exact(number)
        ]
        if not codes:
            return []
        test = f"{self._text_sql} LIKE '%.%0' AND {self._dialect.is_number(self._text_sql)}"
        return [
            (
                test,
                f"CASE {self._dialect.to_number(self._text_sql)} {' '.join(codes)} ELSE {self._text_sql} END",
            )
        ]

    def _ordered_input(self, branches: list[CaseBranch], written: Mapping[str, float]) -> SqlInput:
        """Return a number or date input, which is unreadable where it is not missing and no branch fits."""
        missing_texts = [text for text, value in written.items() if math.isnan(value)]
        # The rule itself gives NULL for a word, but may make something of a text with a digit or a sign.
        doubtful = ["", "-", ".", *(text for text in missing_texts if not text.isalpha())]
        value = _case_sql([(self._is_in_sql(doubtful), "NULL"), *branches])
        is_missing = self._is_in_sql(["", *missing_texts, *MISSING_MARKERS, *MISSING_NUMBER_WORDS])
        is_read = " OR ".join(test for test, _value in branches)
        return SqlInput(value, f"NOT ({is_missing} OR {is_read})")

    def _written_values(self, with_numbers: bool) -> dict[str, float]:
        """Return the value of each text that the column holds, and NaN for one that counts as missing."""
        column = self._column
        texts = Cells.from_values(column.cells.texts)
        parsed = Column.from_cells(0, column.name, texts, column.kind, column.role, column.parse_format)
        written = dict(zip(column.cells.texts, parsed.values.tolist(), strict=True))
        if with_numbers:
            rows = np.flatnonzero(~np.isnan(column.cells.numbers))
            number_texts = map(format_exact, column.cells.numbers[rows])
            written.update(zip(number_texts, column.values[rows].tolist(), strict=True))
        return written

    def _number_replacements(self, written: Mapping[str, float]) -> dict[str, str]:
        """Return what to replace, in order, to make plain numbers of the column's written ones."""
        parse_format = self._column.parse_format
        numbers = "\n".join(text.strip() for text, value in written.items() if not math.isnan(value))
        units = sorted(
            {parse_format.unit, *re.findall(CURRENCY_PATTERN, numbers)} - {""},
            key=lambda unit: (-len(unit), unit),
        )
        replacements = {self._normalise(unit): "" for unit in units}
        replacements |= {sign: meaning for sign, meaning in _NUMBER_SIGNS.items() if sign in numbers}
        if parse_format.decimal_comma:
            replacements |= {".": "", ",": "."}
        elif "," in numbers:
            replacements[","] = ""
        return replacements

    def _lookup_branches(self, values: Mapping[str, str]) -> list[CaseBranch]:
        """Return a branch for each value, which `values` gives as SQL for each written text."""
        texts: defaultdict[str, list[str]] = defaultdict(list)
        for text, value in values.items():
            texts[value].append(text)
        self._check_lookup_count(values)
        return [(self._is_in_sql(spellings), value) for value, spellings in texts.items()]

    def _is_in_sql(self, texts: Sequence[str]) -> str:
        """Return a test for whether the cell is one of the texts."""
        self._check_lookup_count(texts)
        literals = dict.fromkeys(self._literal(self._normalise(text)) for text in texts)
        return f"{self._text_sql} IN ({', '.join(literals)})"

    def _check_lookup_count(self, texts: Collection[str]) -> None:
        if len(texts) > _MAX_LOOKUPS:
            raise DataError(
                message(
                    "“{name}” has more than {n} different cells that SQL cannot read by a rule.",
                    name=self._column.name,
                    n=_MAX_LOOKUPS,
                ),
                message("Use “Save the table as” to get plain cells, and train on that file."),
            )

    def _category_literal(self, label: str) -> str:
        return self._literal(self._with_plain_spaces(label))

    def _with_plain_spaces(self, text: str) -> str:
        for old, new in self._space_replacements.items():
            text = text.replace(old, new)
        return text.strip(" ")

    def _literal(self, text: str) -> str:
        """Return a literal to compare the cell with.

        The database lowers the case itself, since each one knows the case of different letters.
        """
        literal = self._dialect.string_literal(text)
        return f"LOWER({literal})" if self._ignores_case and text != text.lower() else literal

    def _normalise(self, text: str) -> str:
        """Return what every database makes of the text. SQLite knows the case of ASCII letters only."""
        text = self._with_plain_spaces(text)
        return text.translate(_ASCII_LOWER) if self._ignores_case else text


def _differ_in_more_than_spaces(labels: Sequence[str]) -> bool:
    return len({tuple(label.casefold().split()) for label in labels}) == len(labels)


def _number_by_rule(text: str, replacements: Mapping[str, str]) -> float | None:
    for old, new in replacements.items():
        text = text.replace(old, new)
    return float(text) if _NUMBER.fullmatch(text) else None


def _case_sql(branches: Iterable[CaseBranch], otherwise: str | None = None) -> str:
    lines = [f"WHEN {test} THEN {value}" for test, value in branches]
    if otherwise is not None:
        lines.append(f"ELSE {otherwise}")
    return "CASE" + "".join(f"\n    {line}" for line in lines) + "\n  END"
