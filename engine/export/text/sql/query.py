"""The subquery in which an exported tree works out its values for one row."""

import re
from collections.abc import Iterable, Mapping
from itertools import count

from engine.errors import DataError
from engine.export.text.sql.dialects import Dialect, NamedValue
from engine.messages import message

_NAME = re.compile(r'["`\[]\w+_\d+["`\]]')
_MAX_STEM_LENGTH = 14  # PostgreSQL keeps 63 bytes of a name
_MAX_VALUES = 1600  # PostgreSQL allows 1,664 in a SELECT
_MAX_NESTED_CALLS = 8  # SQLite's parser has a small stack

CaseBranch = tuple[str, str]  # the WHEN and the THEN of a CASE


class RowQuery:
    """Collects named values, so that an expression is written once however often it is read.

    A value goes into the first stage after those of the values that it reads.
    """

    def __init__(self, dialect: Dialect, column_names: Iterable[str]) -> None:
        """Start with no values. None of them will hide one of the database's `column_names`."""
        self.dialect = dialect
        self.unreadable_tests: list[str] = []  # a row that passes one of them gets no answer
        self._column_names = set(map(str.casefold, column_names))
        self._numbers = count(1)
        self._stages: list[list[NamedValue]] = []
        self._stage_indices: dict[str, int] = {}
        self._names_by_sql: dict[str, str] = {}

    def number(self, sql: str, stem: str = "n") -> str:
        """Return a name for a double-precision float. It begins with `stem`, for those who read the SQL."""
        return self._bind(sql, stem, is_text=False)

    def text(self, sql: str, stem: str = "t") -> str:
        """Return a name for a text, which is compared character by character."""
        return self._bind(sql, stem, is_text=True)

    def replaced(self, text: str, replacements: Mapping[str, str]) -> str:
        """Return a name for the text after these replacements, made in order."""
        literal = self.dialect.string_literal
        for number, (old, new) in enumerate(replacements.items(), 1):
            text = f"REPLACE({text}, {literal(old)}, {literal(new)})"
            if number % _MAX_NESTED_CALLS == 0:
                text = self.text(text)
        return self.text(text)

    def is_in(self, text: str, options: Iterable[str]) -> str:
        """Return a test for whether the text is exactly one of the plain texts in `options`."""
        return f"{text} IN ({', '.join(map(self.dialect.string_literal, dict.fromkeys(options)))})"

    def select(self, result: str) -> str:
        """Return the subquery that gives `result`, which may read every named value."""
        if len(self._stages) > self.dialect.max_stages:
            raise DataError(
                message(
                    "The formulas build on each other too deeply for {database}.", database=self.dialect.title
                ),
                message("Use “Save the table as” to get plain cells, and train on that file."),
            )
        if len(self._stage_indices) > _MAX_VALUES:
            raise DataError(
                message("This tree reads too many columns for one SQL expression."),
                message("Prune it, or use Predict to answer new rows."),
            )
        return self.dialect.stages_query(result, self._stages)

    def _bind(self, sql: str, stem: str, is_text: bool) -> str:
        if sql in self._stage_indices:
            return sql
        if sql not in self._names_by_sql:
            name = self._unused_name(stem)
            index = 1 + max((self._stage_indices.get(read, -1) for read in _NAME.findall(sql)), default=-1)
            if index == len(self._stages):
                self._stages.append([])
            value = self.dialect.with_binary_collation(f"({sql})") if is_text else sql
            self._stages[index].append(NamedValue(name, value, is_text))
            self._stage_indices[name] = index
            self._names_by_sql[sql] = name
        return self._names_by_sql[sql]

    def _unused_name(self, stem: str) -> str:
        stem = re.sub(r"\W|[^\x00-\uffff]", "_", stem)[:_MAX_STEM_LENGTH]
        names = (f"{stem}_{number}" for number in self._numbers)
        unused = next(name for name in names if name.casefold() not in self._column_names)
        return self.dialect.quote_identifier(unused)


def case_sql(branches: Iterable[CaseBranch], otherwise: str | None = None) -> str:
    """Return a CASE with a line for each branch. With no branch, it is `otherwise`."""
    lines = [f"WHEN {test} THEN {value}" for test, value in branches]
    if not lines:
        return otherwise or "NULL"
    if otherwise is not None:
        lines.append(f"ELSE {otherwise}")
    return "CASE" + "".join(f"\n    {line}" for line in lines) + "\n  END"
