"""A tree's prediction as one SQL expression, to stand in a SELECT.

The rules are listed flat, since databases limit how deeply CASE may nest: SQL Server allows ten levels.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from engine.errors import DataError
from engine.export.text.sql.dialects import Dialect
from engine.export.text.sql.inputs import build_sql_input, iso_datetime
from engine.messages import _, join_sentences, message
from engine.models.base import Model
from engine.working.conditions import RELATION_SIGNS, Condition, Operand, Relation
from engine.working.diagram import DecisionPath

_TERMS_IN_A_BRACKET = 100  # a longer sum nests too deeply for SQLite


def sql_expression(model: Model, dialect: Dialect) -> str:
    """Return an expression that gives the model's answer, or NULL for a row with an unreadable cell."""
    assert model.tree is not None
    endings = list(model.tree.decision_paths())
    words = {feature.name for feature in model.data.schema.features if feature.is_word_count}
    if any(condition.column in words for ending in endings for condition in ending.conditions):
        raise DataError(
            message("This tree counts words in a text, which SQL cannot do in the same way."),
            message("Use Predict to answer new rows, or give the text the role Ignored."),
        )
    if len(endings) == 1:
        answer = endings[0].prediction
        sql = dialect.constant(answer) if isinstance(answer, str) else dialect.number_literal(answer)
    else:
        sql = _TreeSqlWriter(model, endings, dialect).expression()
    if "\0" in sql:
        raise DataError(
            message("A name or a category holds the character NUL, which would end the SQL there."),
            message("Type over that cell, and export again."),
        )
    return sql


class _TreeSqlWriter:
    def __init__(self, model: Model, endings: Sequence[DecisionPath], dialect: Dialect) -> None:
        self._classes = model.classes
        self._endings = endings
        self._dialect = dialect
        asked: defaultdict[str, set[str]] = defaultdict(set)
        for ending in endings:
            for condition in ending.conditions:
                asked[condition.column].update(map(str, condition.operands))
        table = model.data.table
        self._inputs = {name: build_sql_input(table.column(name), asked[name], dialect) for name in asked}

    def expression(self) -> str:
        dialect = self._dialect
        rules = "CASE\n" + "".join(f"  {rule}\n" for rule in self._rules()) + "END"
        if dialect.supports_correlated_from:
            inputs = ",\n  ".join(
                f"{each.value} AS {dialect.quote_identifier(name)}" for name, each in self._inputs.items()
            )
            rules = f"(SELECT {rules}\nFROM (SELECT\n  {inputs}\n) AS inputs)"
        comment = _("This expression is for {database}.", database=dialect.title)
        unreadable = "\n  OR ".join(filter(None, (each.is_unreadable for each in self._inputs.values())))
        if not unreadable:
            return f"/* {comment} */\n{rules}"
        meaning = _("A row with a cell that it cannot read gets no answer.")
        return (
            f"CASE /* {join_sentences(comment, meaning)} */\nWHEN {unreadable}\nTHEN NULL\nELSE {rules}\nEND"
        )

    def _rules(self) -> list[str]:
        rules = [
            f"WHEN {' AND '.join(map(self._test, ending.conditions))} THEN {self._answer(ending.prediction)}"
            for ending in self._endings
        ]
        conditions = (condition for ending in self._endings for condition in ending.conditions)
        shared = dict.fromkeys(condition.column for condition in conditions if condition.missing_weight)
        if shared:
            has_missing_value = " OR ".join(f"{self._input(name)} IS NULL" for name in shared)
            rules.insert(0, f"WHEN {has_missing_value} THEN {self._heaviest_class()}")
        return rules

    def _input(self, name: str) -> str:
        if self._dialect.supports_correlated_from:
            return self._dialect.quote_identifier(name)
        return self._inputs[name].value

    def _test(self, condition: Condition) -> str:
        value = self._input(condition.column)
        if condition.operand is None:
            return f"{value} IS NULL" if condition.relation is Relation.MISSING else f"{value} IS NOT NULL"
        operands = [self._operand(operand, condition.relation) for operand in condition.operands]
        is_wanted = condition.relation is Relation.IS
        if condition.relation in RELATION_SIGNS:
            test = f"{value} {RELATION_SIGNS[condition.relation]} {operands[0]}"
        elif len(operands) == 1:
            test = f"{value} {'=' if is_wanted else '<>'} {operands[0]}"
        else:
            test = f"{value} {'IN' if is_wanted else 'NOT IN'} ({', '.join(operands)})"
        return f"({test} OR {value} IS NULL)" if condition.includes_missing else test

    def _operand(self, operand: Operand, relation: Relation) -> str:
        if isinstance(operand.value, str):
            return self._inputs[operand.column].literals[operand.value]
        if operand.is_date:
            return (
                f"'{iso_datetime(operand.value, rounds_up=relation in (Relation.BELOW, Relation.AT_LEAST))}'"
            )
        return self._dialect.number_literal(operand.value)

    def _answer(self, answer: str | float) -> str:
        return (
            self._dialect.string_literal(answer)
            if isinstance(answer, str)
            else self._dialect.number_literal(answer)
        )

    def _heaviest_class(self) -> str:
        """A row with missing values reaches several leaves, each with a part of its weight."""
        reached = [" * ".join(map(self._share_passing, ending.conditions)) for ending in self._endings]
        weights = []
        for index in range(len(self._classes)):
            terms = [
                f"{self._dialect.number_literal(ending.probabilities[index])} * {part}"
                for part, ending in zip(reached, self._endings, strict=True)
                if ending.probabilities[index]
            ]
            weights.append(_sum(terms))
        return self._dialect.argmax(list(map(self._dialect.string_literal, self._classes)), weights)

    def _share_passing(self, condition: Condition) -> str:
        test = self._test(replace(condition, includes_missing=False))
        share = self._dialect.number_literal(condition.missing_weight)
        return f"CASE WHEN {self._input(condition.column)} IS NULL THEN {share} WHEN {test} THEN 1 ELSE 0 END"


def _sum(terms: list[str]) -> str:
    if len(terms) > _TERMS_IN_A_BRACKET:
        starts = range(0, len(terms), _TERMS_IN_A_BRACKET)
        return _sum([f"({_sum(terms[start : start + _TERMS_IN_A_BRACKET])})" for start in starts])
    return "\n        + ".join(terms) or "0"
