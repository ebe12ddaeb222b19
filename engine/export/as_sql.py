"""A model's prediction as one SQL expression, to stand in a SELECT. A gap is NULL.

The rules are listed flat, since databases limit how deeply an expression may nest.
"""

from collections.abc import Sequence
from dataclasses import replace

from engine.errors import DataError
from engine.features.schema import Schema
from engine.messages import message
from engine.methods.model import Model
from engine.working.conditions import SIGNS, Condition, Operand, Relation
from engine.working.diagram import Ending

_TERMS_IN_A_BRACKET = 100  # a longer sum nests too deeply for SQLite


def sql_expression(model: Model) -> str:
    endings, writer = list(model.endings()), _Writer(model.data.schema)
    words = {feature.name for feature in model.data.schema.features if feature.is_word}
    if any(condition.column in words for ending in endings for condition in ending.conditions):
        raise DataError(
            message("This tree counts words in a text, which SQL cannot do in the same way."),
            message("Use Predict to answer new rows, or give the text the role Ignored."),
        )
    if len(endings) == 1:
        return _literal(endings[0].answer)
    cases = [
        f"WHEN {' AND '.join(map(writer.test, ending.conditions))} THEN {_literal(ending.answer)}"
        for ending in endings
    ]
    shared = dict.fromkeys(c.column for ending in endings for c in ending.conditions if c.gap_share)
    if shared:
        has_a_gap = " OR ".join(f"{_name(column)} IS NULL" for column in shared)
        cases.insert(0, f"WHEN {has_a_gap} THEN {writer.heaviest_class(endings)}")
    return "CASE\n" + "".join(f"  {case}\n" for case in cases) + "END"


class _Writer:
    def __init__(self, schema: Schema) -> None:
        self._classes = schema.classes
        self._spellings: dict[tuple[str, object], list[str]] = {}
        for feature in schema.features:
            for written, meant in feature.spelling.aliases.items():
                self._spellings.setdefault((feature.name, meant), []).append(written)

    def test(self, condition: Condition) -> str:
        name = _name(condition.column)
        if condition.operand is None:
            return f"{name} IS NULL" if condition.relation is Relation.GAP else f"{name} IS NOT NULL"
        values = [value for operand in condition.operands for value in self._values(operand)]
        if condition.relation in SIGNS:
            test = f"{name} {SIGNS[condition.relation]} {values[0]}"
        elif len(values) == 1:
            test = f"{name} {'=' if condition.relation is Relation.IS else '<>'} {values[0]}"
        else:
            test = f"{name} {'IN' if condition.relation is Relation.IS else 'NOT IN'} ({', '.join(values)})"
        return f"({test} OR {name} IS NULL)" if condition.with_gaps else test

    def heaviest_class(self, endings: Sequence[Ending]) -> str:
        """A row with gaps reaches several leaves, each with a part of its weight."""
        reached = [" * ".join(map(self._part, ending.conditions)) for ending in endings]
        votes = []
        for place, name in enumerate(self._classes):
            shares = ((part, ending.shares[place]) for part, ending in zip(reached, endings, strict=True))
            weight = _sum([f"{share!r} * {part}" for part, share in shares if share])
            votes.append(f"SELECT {_literal(name)} AS answer, {place} AS place,\n        {weight} AS weight")
        listed = "\n      UNION ALL ".join(votes)
        return (
            f"(\n    SELECT answer FROM (\n      {listed}\n    ) AS votes"
            " ORDER BY ROUND(weight, 10) DESC, place LIMIT 1\n  )"
        )

    def _part(self, condition: Condition) -> str:
        test = self.test(replace(condition, with_gaps=False))
        of_a_gap = f"WHEN {_name(condition.column)} IS NULL THEN {condition.gap_share!r}"
        return f"CASE {of_a_gap} WHEN {test} THEN 1 ELSE 0 END"

    def _values(self, operand: Operand) -> list[str]:
        """With the other spellings that were merged into it."""
        others = self._spellings.get((operand.column, operand.value), [])
        return list(map(_literal, [str(operand) if operand.is_date else operand.value, *others]))


def _sum(terms: list[str]) -> str:
    if len(terms) > _TERMS_IN_A_BRACKET:
        starts = range(0, len(terms), _TERMS_IN_A_BRACKET)
        return _sum([f"({_sum(terms[start : start + _TERMS_IN_A_BRACKET])})" for start in starts])
    return "\n        + ".join(terms) or "0"


def _name(column: str) -> str:
    return '"' + column.replace('"', '""') + '"'


def _literal(value: str | float) -> str:
    return (
        "'" + value.replace("'", "''") + "'"
        if isinstance(value, str)
        else repr(float(value)).removesuffix(".0")
    )
