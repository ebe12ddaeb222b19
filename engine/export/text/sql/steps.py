"""SQL that reads a table's original columns and applies its preparation steps to them."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping

from engine.data.column import VALID_DAY_RANGE, Column, ColumnKind
from engine.errors import DataError
from engine.export.preparation_plan import Banding, Filling, PlannedStep, PreparationPlan, Recoding
from engine.export.text.sql.categories import read_category
from engine.export.text.sql.formulas import FormulaSql
from engine.export.text.sql.inputs import read_numeric
from engine.export.text.sql.query import RowQuery, case_sql
from engine.messages import join_sentences, message
from engine.preparation.formula.terms import BOOLEAN, DATE, TEXT, TIME, TO_TEXT, Term


def bind_prepared_columns(
    query: RowQuery, plan: PreparationPlan, tested_categories: Mapping[str, Collection[str]]
) -> dict[str, str]:
    """Return the query's name for each column of the plan, as it is after the steps."""
    names = {}
    for column in plan.originals:
        wanted = None if column.name in plan.step_sources else tested_categories[column.name]
        names[column.name] = _read_original(query, plan, column, wanted)
    for planned in plan.steps:
        names[planned.column.name] = _apply_step(query, planned, names)
    return names


def _read_original(
    query: RowQuery, plan: PreparationPlan, column: Column, wanted: Collection[str] | None
) -> str:
    source_name = plan.table.source_name(column.name)
    source = query.dialect.quote_identifier(source_name)
    if column.kind.is_numeric:
        return read_numeric(query, column, source)
    # Where an unknown name is read as text, an absent column would hold its own name in every row.
    if query.dialect.reads_unknown_names_as_text and source_name not in column.cells.texts:
        query.unreadable_tests.append(query.is_in(query.text(query.dialect.to_text(source)), [source_name]))
    return read_category(query, plan.table.column(column.name), source, wanted)


def _apply_step(query: RowQuery, planned: PlannedStep, names: Mapping[str, str]) -> str:
    column = planned.column
    formulas = FormulaSql(query, planned.before, names)
    match planned.operation:
        case Term() as term:
            return _formula_column(query, formulas, planned, term)
        case Banding(number, edges, sign, values):
            name = formulas.name(number)
            tests = [f"{name} {sign} {query.dialect.number_literal(edge)}" for edge in edges]
            literals = (_literal(query, value) for value in values)
            sql = case_sql(zip([*tests, f"{name} IS NOT NULL"], literals, strict=True))
        case Recoding() as recoding:
            sql = _recode(query, names[column.name], recoding)
        case Filling(value):
            sql = f"COALESCE({names[column.name]}, {_literal(query, value)})"
        case None:
            raise DataError(
                join_sentences(
                    planned.step.describe(), message("SQL cannot do that, as its rows have no order.")
                ),
                message("Use “Save the table as” to get plain cells, and train on that file."),
            )
    return query.number(sql, column.name) if column.kind.is_numeric else query.text(sql, column.name)


def _formula_column(query: RowQuery, formulas: FormulaSql, planned: PlannedStep, term: Term) -> str:
    """Return a name for a formula's result, as the kind that its column has."""
    column = planned.column
    if term.type in (DATE, TIME) and not column.kind.is_numeric:
        raise DataError(
            message(
                "SQL cannot turn the computed dates or times in “{name}” into categories.", name=column.name
            ),
            message("Give the column the kind Date or Time of day."),
        )
    if term.type is BOOLEAN or (term.type is not TEXT and not column.kind.is_numeric):
        term = Term(TO_TEXT, TEXT, (term,))
        if not column.kind.is_numeric:
            return query.text(f"NULLIF({formulas.name(term)}, '')", column.name)
    if term.type is TEXT:
        read = read_numeric if column.kind.is_numeric else read_category
        return read(query, column, formulas.name(term))
    value = formulas.cell_sql(term, column.name)
    if column.kind is ColumnKind.DATE and term.type is not DATE:
        first, last = VALID_DAY_RANGE
        return query.number(f"CASE WHEN {value} BETWEEN {first} AND {last} THEN {value} END", column.name)
    return value


def _recode(query: RowQuery, category: str, recoding: Recoding) -> str:
    kept: list[str] = []
    old_names: defaultdict[str, list[str]] = defaultdict(list)
    for old, new in recoding.new_names.items():
        (kept if old == new else old_names[new]).append(old)
    branches = [(query.is_in(category, names), _literal(query, new)) for new, names in old_names.items()]
    if recoding.other_name is None:
        return case_sql(branches, category)
    if kept:
        branches.append((query.is_in(category, kept), category))
    return case_sql([*branches, (f"{category} IS NOT NULL", _literal(query, recoding.other_name))])


def _literal(query: RowQuery, value: float | str) -> str:
    if isinstance(value, str):
        return query.dialect.string_literal(value) if value else "NULL"
    return "NULL" if math.isnan(value) else query.dialect.float_literal(value)
