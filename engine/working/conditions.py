"""Tests on a column's value. Branches, rules, counts and the plot's marks are all made of these."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from engine.formatting import format_date, format_exact
from engine.messages import ItemList, Message, message


@dataclass(frozen=True)
class Operand:
    """A value that a column is compared with: a category or a threshold."""

    column: str
    value: str | float
    is_date: bool = False

    def __str__(self) -> str:
        if isinstance(self.value, str):
            return self.value
        return format_date(self.value) if self.is_date else format_exact(self.value)


class Relation(Enum):
    AT_MOST = auto()
    ABOVE = auto()
    BELOW = auto()
    AT_LEAST = auto()
    IS = auto()
    IS_NOT = auto()
    NOT_MISSING = auto()
    MISSING = auto()


UPPER_BOUNDS = (Relation.AT_MOST, Relation.BELOW)
LOWER_BOUNDS = (Relation.ABOVE, Relation.AT_LEAST)
RELATION_SIGNS = {Relation.AT_MOST: "<=", Relation.ABOVE: ">", Relation.BELOW: "<", Relation.AT_LEAST: ">="}
_MOST_VALUES_NAMED = 8


@dataclass(frozen=True)
class Condition:
    column: str
    relation: Relation
    operand: Operand | None = None
    includes_missing: bool = False  # rows with a gap in the column pass as well
    other_operands: tuple[Operand, ...] = ()  # further categories that the column is, or is not
    missing_weight: float = 0.0  # this part of each row with a gap passes

    @property
    def operands(self) -> tuple[Operand, ...]:
        return (self.operand, *self.other_operands) if self.operand else ()

    def label(self) -> Message:
        """As written on a branch, where the column goes without saying."""
        return self._worded(self._words[0], _MOST_VALUES_NAMED)

    def phrase(self) -> Message:
        return self._worded(self._words[1], len(self.operands))

    @property
    def _words(self) -> tuple[Message, Message]:
        return (_WORDS_FOR_SETS if self.other_operands else _WORDS)[self.relation]

    def _worded(self, words: Message, most: int) -> Message:
        value = ItemList(self.operands, most) if self.other_operands else self.operand
        words = replace(words, arguments={"column": self.column, "value": value})
        return _or_blank(words) if self.includes_missing else words


_WORDS = {
    Relation.AT_MOST: (Message("≤ {value}"), Message("{column} ≤ {value}")),
    Relation.ABOVE: (Message("> {value}"), Message("{column} > {value}")),
    Relation.BELOW: (Message("< {value}"), Message("{column} < {value}")),
    Relation.AT_LEAST: (Message("≥ {value}"), Message("{column} ≥ {value}")),
    Relation.IS: (Message("{value}"), Message("{column} = {value}")),
    Relation.IS_NOT: (message("not {value}"), Message("{column} ≠ {value}")),
    Relation.NOT_MISSING: (message("has a value"), message("{column} has a value")),
    Relation.MISSING: (message("(blank)"), message("{column} is blank")),
}
_WORDS_FOR_SETS = {
    Relation.IS: (Message("{value}"), Message("{column} ∈ {{{value}}}")),
    Relation.IS_NOT: (message("not {value}"), Message("{column} ∉ {{{value}}}")),
}
_RANGES = {
    (Relation.ABOVE, Relation.AT_MOST): "{low} < {column} ≤ {high}",
    (Relation.AT_LEAST, Relation.BELOW): "{low} ≤ {column} < {high}",
}


def extend_conditions(path: tuple[Condition, ...], last: Condition) -> tuple[Condition, ...]:
    """The conditions one branch further down a tree, with those on one column merged where they can be."""
    same_column = [condition for condition in path if condition.column == last.column]
    with_gaps = all(_lets_gaps_pass(condition) for condition in (*same_column, last))
    kept = list(path)
    if last.relation is not Relation.NOT_MISSING or not same_column:
        for earlier in same_column:
            if both := _merged(earlier, last):
                kept.remove(earlier)
                last = replace(both, missing_weight=earlier.missing_weight * last.missing_weight)
        kept.append(last)
    return tuple(
        replace(c, includes_missing=with_gaps) if c.column == last.column and c.operand is not None else c
        for c in kept
    )


def describe_conditions(conditions: Sequence[Condition]) -> ItemList:
    """The two bounds of a range are written as one."""
    lows = {c.column: c for c in conditions if c.relation in LOWER_BOUNDS}
    highs = {c.column: c for c in conditions if c.relation in UPPER_BOUNDS}
    phrases, ranged = [], set()
    for condition in conditions:
        if (column := condition.column) in ranged:
            continue
        phrase = condition.phrase()
        if column in lows and column in highs:
            low, high = lows[column], highs[column]
            ends = {"low": low.operand, "column": column, "high": high.operand}
            phrase = Message(_RANGES[low.relation, high.relation], ends)
            phrase = _or_blank(phrase) if condition.includes_missing else phrase
            ranged.add(column)
        phrases.append(message("({test})", test=phrase) if condition.includes_missing else phrase)
    return ItemList(phrases, len(phrases), message(" and "))


def _or_blank(test: Message) -> Message:
    return message("{test}, or blank", test=test)


def _lets_gaps_pass(condition: Condition) -> bool:
    return condition.includes_missing or condition.relation is Relation.MISSING


def _merged(earlier: Condition, later: Condition) -> Condition | None:
    """One condition that says what both do, gaps aside, if there is one."""
    if later.relation is Relation.MISSING:
        return later if _lets_gaps_pass(earlier) else None
    if earlier.relation is Relation.NOT_MISSING:
        return later
    if earlier.relation not in (Relation.IS, Relation.IS_NOT):
        # A later bound on the same side is the tighter one, or its branch would have been empty.
        return later if later.relation is earlier.relation else None
    if later.relation is Relation.IS:
        is_wanted = earlier.relation is Relation.IS
        return later if all((value in earlier.operands) is is_wanted for value in later.operands) else None
    if earlier.relation is Relation.IS:
        values = [value for value in earlier.operands if value not in later.operands]
    else:
        values = [*earlier.operands, *later.operands]
    return replace(earlier, operand=values[0], other_operands=tuple(values[1:])) if values else None
