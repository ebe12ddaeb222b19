"""The steps that hold a formula: a computed column, and a filter on the rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Self

from engine.data.column import ColumnKind
from engine.data.column_inference import find_unused_name
from engine.data.preparation_step import PreparationStep
from engine.data.table import Table
from engine.errors import DataError
from engine.messages import Message, _, message
from engine.preparation.columns import require_usable_name, with_derived_column
from engine.preparation.formula.syntax import column_reference, parse_formula, rename_references
from engine.preparation.formula.terms import BOOLEAN, DATE, NUMBER, TIME, compile_formula
from engine.preparation.formula.values import evaluate_cells, evaluate_condition

_KINDS_BY_TYPE = {NUMBER: ColumnKind.NUMBER, DATE: ColumnKind.DATE, TIME: ColumnKind.TIME}


@dataclass(frozen=True)
class FormulaColumn(PreparationStep):
    """Adds a column that a formula computes from others in the same row."""

    name: str
    formula: str

    @property
    def sources(self) -> tuple[str, ...]:
        return _referenced_columns(self.formula)

    @property
    def output(self) -> str:
        return self.name

    @property
    def added_column(self) -> str:
        return self.name

    def check(self, table: Table) -> None:
        require_usable_name(self.name)

    def apply(self, table: Table) -> Table:
        term = compile_formula(self.formula, table)
        kind = _KINDS_BY_TYPE.get(term.type, ColumnKind.CATEGORY)
        last_source = max(map(table.names.index, self.sources), default=len(table.columns) - 1)
        return with_derived_column(table, self.name, evaluate_cells(term, table), kind, last_source + 1)

    def describe(self) -> Message:
        formula = self.formula.strip().removeprefix("=")
        return message("“{name}” is computed as {formula}.", name=self.name, formula=formula)

    def with_renamed_columns(self, new_names: Mapping[str, str]) -> Self:
        formula = rename_references(self.formula, new_names)
        return replace(self, name=new_names.get(self.name, self.name), formula=formula)


@dataclass(frozen=True)
class RowFilter(PreparationStep):
    """Keeps for training and testing only the rows for which a formula is true."""

    formula: str

    @classmethod
    def without_missing(cls, column: str) -> Self:
        """Return the filter that leaves out the rows with no value in a column."""
        return cls(f"NOT(ISBLANK({column_reference(column)}))")

    @property
    def sources(self) -> tuple[str, ...]:
        return _referenced_columns(self.formula)

    @property
    def output(self) -> None:
        return None

    def check(self, table: Table) -> None:
        if len(table) and not self.apply(table).kept_part():
            raise DataError(
                message("No row passes the filter {formula}.", formula=self.formula),
                message("Check its values against those in the table."),
            )

    def apply(self, table: Table) -> Table:
        is_kept = evaluate_condition(compile_formula(self.formula, table, BOOLEAN), table)
        return replace(table, is_kept=is_kept if table.is_kept is None else is_kept & table.is_kept)

    def describe(self) -> Message:
        return message(
            "Only the rows with {formula} are used.", formula=self.formula.strip().removeprefix("=")
        )

    def with_renamed_columns(self, new_names: Mapping[str, str]) -> Self:
        return replace(self, formula=rename_references(self.formula, new_names))


def find_formula_step(table: Table, name: str) -> int | None:
    """Return the index of the step whose formula computes this column, or None if there is none."""
    steps = enumerate(table.steps)
    return next(
        (index for index, step in steps if isinstance(step, FormulaColumn) and step.name == name), None
    )


def date_part_steps(table: Table, column: str, today: date) -> list[tuple[Message, FormulaColumn]]:
    """Return the steps that add a date's month, its weekday or its age, each with the title that offers it.

    The age is counted up to `today`, which the formula holds, so that a row's answer never changes.
    """
    reference = column_reference(column)
    day = f"DATE({today.year},{today.month},{today.day})"
    offers = (
        (message("Add its month"), _("{name} (month)", name=column), f"MONTH({reference})"),
        (message("Add its weekday"), _("{name} (weekday)", name=column), f"WEEKDAY({reference},2)"),
        (
            message("Add its age"),
            _("{name} (age in years)", name=column),
            f"ROUND(({day}-{reference})/365.25,2)",
        ),
    )
    return [
        (title, FormulaColumn(find_unused_name(name, table.names), formula))
        for title, name, formula in offers
    ]


def _referenced_columns(formula: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(node.text for node in parse_formula(formula).references()))
