"""The preparation steps that a model's inputs need, in a form that SQL and Excel formulas can follow."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from engine.data.cells import Cells
from engine.data.column import Column, ColumnKind
from engine.data.preparation_step import ColumnRename, PreparationStep, find_original_columns, find_steps_for
from engine.data.table import Table
from engine.preparation.bands import Bands
from engine.preparation.category_steps import CategoryOrder, CategoryRename, RareCategoryMerge
from engine.preparation.formula.syntax import column_reference
from engine.preparation.formula.terms import COLUMN, CONSTANT, TEXT, Term, compile_formula
from engine.preparation.formula_steps import FormulaColumn
from engine.preparation.missing_steps import MissingFill
from engine.working.conditions import Operand, Relation

_THRESHOLD_TOLERANCE = 2e-14  # another program may round the fifteenth digit the other way


@dataclass(frozen=True)
class Banding:
    """Gives each band of a number its own value, which is NaN or empty for a missing one."""

    number: Term
    edges: tuple[float, ...]
    sign: str  # a number is in the first band for which "number sign edge" holds, or else in the last
    values: tuple[float | str, ...]


@dataclass(frozen=True, eq=False)
class Recoding:
    """Gives categories new names. An empty name is a missing value, and a missing value stays so."""

    new_names: Mapping[str, str]
    other_name: str | None  # of every other category, or None if those keep theirs


@dataclass(frozen=True)
class Filling:
    """Gives a missing cell a value."""

    value: float | str


@dataclass(frozen=True, eq=False)
class PlannedStep:
    """A step with what it does to one row. The `operation` is None if it needs other rows."""

    step: PreparationStep
    operation: Term | Banding | Recoding | Filling | None
    before: Table  # the rows as the step gets them
    column: Column  # the column that it changes or adds, as it leaves it


class PreparationPlan:
    """The original columns from which some columns of a training table come, and the steps between them."""

    def __init__(self, table: Table, names: Collection[str]) -> None:
        self.table = table
        self._steps = [
            step for step in find_steps_for(table.steps, names) if not isinstance(step, ColumnRename)
        ]
        self.step_sources = {name for step in self._steps for name in step.sources}
        self.originals = [self._as_read(column) for column in find_original_columns(table, names)]
        self.steps = list(self._trace(self.originals, table, self._steps))
        self._sorted_values: dict[str, np.ndarray] = {}

    def trace_cases(self, cases: Table) -> tuple[list[Column], list[PlannedStep]]:
        """Return the cases' original columns, and the steps as they apply to each case on its own."""
        originals = [self._as_read(cases.column(column.name)) for column in self.originals]
        steps = [planned.step for planned in self.steps if planned.operation is not None]
        return originals, list(self._trace(originals, cases, steps))

    def tolerant_threshold(self, operand: Operand, relation: Relation) -> float:
        """Return a threshold that a computed value on it does not cross by an error in its last digit.

        It is moved at most halfway to the next training value.
        """
        threshold = float(operand.value)
        if operand.column not in self.table.names:  # the count of a word
            return threshold
        column = self.table.column(operand.column)
        if column.kind is ColumnKind.NUMBER and not column.is_derived:
            return threshold
        if column.name not in self._sorted_values:
            self._sorted_values[column.name] = np.unique([-np.inf, *column.non_missing_values, np.inf])
        values = self._sorted_values[column.name]
        tolerance = _THRESHOLD_TOLERANCE * abs(threshold)
        above = np.searchsorted(values, threshold, "right")
        below = np.searchsorted(values, threshold, "left") - 1
        if relation in (Relation.AT_MOST, Relation.ABOVE):
            return threshold + min(tolerance, (values.item(above) - threshold) / 2)
        return threshold - min(tolerance, (threshold - values.item(below)) / 2)

    def _as_read(self, column: Column) -> Column:
        """Return an original column as it is before any step."""
        is_changed = any(step.output == column.name for step in self.table.steps)
        return column.with_raw_cells(column.cells) if is_changed else column

    def _trace(
        self, originals: list[Column], rows: Table, steps: list[PreparationStep]
    ) -> Iterator[PlannedStep]:
        # A derived column is there from the start, so that it keeps any kind that the user has given it.
        derived = [
            self.table.column(step.added_column).with_raw_cells(Cells.blank(len(rows)))
            for step in steps
            if step.added_column
        ]
        before = Table((*originals, *derived), rows.row_ids)
        for step in steps:
            after = step.apply(before)
            column = after.column(str(step.output))
            yield PlannedStep(step, _find_operation(step, before, column), before, column)
            before = after


def with_step_results(cases: Table, originals: list[Column], steps: list[PlannedStep]) -> Table:
    """Return the cases with the columns that `PreparationPlan.trace_cases` gave."""
    results = {column.name: column for column in (*originals, *(planned.column for planned in steps))}
    return replace(cases, columns=tuple(results.get(column.name, column) for column in cases.columns))


def _find_operation(
    step: PreparationStep, before: Table, result: Column
) -> Term | Banding | Recoding | Filling | None:
    match step:
        case FormulaColumn():
            return compile_formula(step.formula, before)
        case Bands():
            bands = result.with_raw_cells(Cells.from_values(step.band_names))
            values = bands.values.tolist() if bands.kind.is_numeric else map(bands.text, range(len(bands)))
            number = compile_formula(column_reference(step.column), before)
            return Banding(number, step.edges, "<" if step.is_left_closed else "<=", tuple(values))
        case CategoryRename():
            return Recoding(step.new_names, None)
        case RareCategoryMerge():
            return Recoding({name: name for name in step.common_categories}, step.merged_name)
        case CategoryOrder():
            return Recoding({name: name for name in step.categories}, "")
        case MissingFill():
            return Filling(step.value_for(result))
    return None


def find_case_foldings(term: Term, table: Table) -> dict[str, str]:
    """Return the caseless form of each letter beyond ASCII that the term's texts hold in either case."""
    letters: set[str] = set()
    pending = [term]
    while pending:
        part = pending.pop()
        pending += part.arguments
        if part.type is TEXT and part.operation == CONSTANT:
            letters.update(str(part.value))
        elif part.type is TEXT and part.operation == COLUMN:
            letters.update(*table.column(str(part.value)).labels)
    forms = {
        form for letter in letters for form in (letter, letter.upper(), letter.lower()) if len(form) == 1
    }
    return {form: form.casefold() for form in sorted(forms) if not form.isascii() and form != form.casefold()}
