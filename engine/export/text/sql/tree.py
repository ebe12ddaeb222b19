"""A tree's prediction as one SQL expression, to stand in a SELECT.

The rules are listed flat, since databases limit how deeply CASE may nest: SQL Server allows ten levels.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from engine.data.column import ColumnKind
from engine.errors import DataError
from engine.export.preparation_plan import PreparationPlan
from engine.export.text.sql.dialects import Dialect
from engine.export.text.sql.query import RowQuery
from engine.export.text.sql.steps import bind_prepared_columns
from engine.messages import _, join_sentences, message
from engine.models.base import Model
from engine.working.conditions import RELATION_SIGNS, Condition, Operand, Relation
from engine.working.diagram import DecisionPath

_MAX_TERMS_PER_BRACKET = 100  # a longer sum nests too deeply for SQLite


def sql_expression(model: Model, dialect: Dialect) -> str:
    """Return an expression for the model's prediction, which is NULL for a row with an unreadable cell."""
    assert model.tree is not None
    paths = list(model.tree.decision_paths())
    word_features = {feature.name for feature in model.data.schema.features if feature.is_word_count}
    if any(condition.column in word_features for path in paths for condition in path.conditions):
        raise DataError(
            message("This tree counts words in a text, which SQL cannot do in the same way."),
            message("Use Predict to answer new rows, or give the text the role Ignored."),
        )
    if len(paths) == 1:
        prediction = paths[0].prediction
        sql = (
            dialect.constant(prediction)
            if isinstance(prediction, str)
            else dialect.number_literal(prediction)
        )
    else:
        sql = _TreeSqlWriter(model, paths, dialect).expression()
    if "\0" in sql:
        raise DataError(
            message("A name or a category holds the character NUL, which would end the SQL there."),
            message("Type over that cell, and export again."),
        )
    return sql


class _TreeSqlWriter:
    def __init__(self, model: Model, paths: Sequence[DecisionPath], dialect: Dialect) -> None:
        self._classes = model.classes
        self._class_weights = model.tree.class_weights if model.tree else None
        self._paths = paths
        self._dialect = dialect
        tested_values: defaultdict[str, set[str]] = defaultdict(set)
        for path in paths:
            for condition in path.conditions:
                tested_values[condition.column].update(map(str, condition.operands))
        self._plan = PreparationPlan(model.data.table, tested_values)
        self._query = RowQuery(dialect, map(model.data.table.source_name, model.data.table.names))
        self._inputs = bind_prepared_columns(self._query, self._plan, tested_values)

    def expression(self) -> str:
        comment = _("This expression is for {database}.", database=self._dialect.title)
        rules = self._when_clauses()
        if self._query.unreadable_tests:
            comment = str(join_sentences(comment, _("A row with a cell that it cannot read gets no answer.")))
            rules.insert(0, "WHEN " + "\n    OR ".join(self._query.unreadable_tests) + " THEN NULL")
        answer = "CASE\n" + "".join(f"  {rule}\n" for rule in rules) + "END"
        return f"/* {comment} */\n{self._query.select(answer)}"

    def _when_clauses(self) -> list[str]:
        rules = []
        for path in self._paths:
            test = " AND ".join(map(self._condition_sql, path.conditions))
            rules.append(f"WHEN {test} THEN {self._prediction_sql(path.prediction)}")
        conditions = (condition for path in self._paths for condition in path.conditions)
        weighted_columns = dict.fromkeys(
            condition.column for condition in conditions if condition.missing_weight
        )
        if weighted_columns:
            has_missing_value = " OR ".join(f"{self._inputs[name]} IS NULL" for name in weighted_columns)
            rules.insert(0, f"WHEN {has_missing_value} THEN {self._weighted_vote_sql()}")
        return rules

    def _condition_sql(self, condition: Condition) -> str:
        value = self._inputs[condition.column]
        if condition.operand is None:
            return f"{value} IS NULL" if condition.relation is Relation.MISSING else f"{value} IS NOT NULL"
        operands = [self._operand_sql(operand, condition.relation) for operand in condition.operands]
        is_equality = condition.relation is Relation.IS
        if condition.relation in RELATION_SIGNS:
            test = f"{value} {RELATION_SIGNS[condition.relation]} {operands[0]}"
        elif len(operands) == 1:
            test = f"{value} {'=' if is_equality else '<>'} {operands[0]}"
        else:
            test = f"{value} {'IN' if is_equality else 'NOT IN'} ({', '.join(operands)})"
        return f"({test} OR {value} IS NULL)" if condition.includes_missing else test

    def _operand_sql(self, operand: Operand, relation: Relation) -> str:
        if isinstance(operand.value, str):
            return self._dialect.string_literal(operand.value)
        threshold = self._dialect.number_literal(self._plan.tolerant_threshold(operand, relation))
        return threshold if operand.kind is ColumnKind.NUMBER else f"{threshold} /* {operand} */"

    def _prediction_sql(self, prediction: str | float) -> str:
        if isinstance(prediction, str):
            return self._dialect.string_literal(prediction)
        return self._dialect.number_literal(prediction)

    def _weighted_vote_sql(self) -> str:
        """Return the class of a row with missing values, whose weight is shared among several leaves."""
        path_weights = [" * ".join(map(self._branch_weight_sql, path.conditions)) for path in self._paths]
        weights = []
        for index in range(len(self._classes)):
            terms = [
                f"{self._dialect.number_literal(path.probabilities[index])} * {path_weight}"
                for path_weight, path in zip(path_weights, self._paths, strict=True)
                if path.probabilities[index]
            ]
            total = _sum_sql(terms)
            if self._class_weights is not None:
                total = f"{self._dialect.number_literal(self._class_weights.item(index))} * ({total})"
            weights.append(total)
        return self._dialect.argmax(list(map(self._dialect.string_literal, self._classes)), weights)

    def _branch_weight_sql(self, condition: Condition) -> str:
        """Return the fraction of a row that passes the condition: 1, 0, or a part if its value is missing."""
        test = self._condition_sql(replace(condition, includes_missing=False))
        missing_weight = self._dialect.number_literal(condition.missing_weight)
        value = self._inputs[condition.column]
        return f"CASE WHEN {value} IS NULL THEN {missing_weight} WHEN {test} THEN 1 ELSE 0 END"


def _sum_sql(terms: list[str]) -> str:
    if len(terms) > _MAX_TERMS_PER_BRACKET:
        starts = range(0, len(terms), _MAX_TERMS_PER_BRACKET)
        return _sum_sql([f"({_sum_sql(terms[start : start + _MAX_TERMS_PER_BRACKET])})" for start in starts])
    return "\n        + ".join(terms) or "0"
