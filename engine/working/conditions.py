"""Tests on a column's value. Branches, rules, counts and the plot's marks are all made of these."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto

from engine.digits import date_text, plain
from engine.messages import Listing, Message, message


@dataclass(frozen=True)
class Operand:
    """A value that a column is compared with: a category or a threshold."""

    column: str
    value: str | float
    is_date: bool = False

    def __str__(self) -> str:
        if isinstance(self.value, str):
            return self.value
        return date_text(self.value) if self.is_date else plain(self.value)


class Relation(Enum):
    AT_MOST = auto()
    ABOVE = auto()
    IS = auto()
    IS_NOT = auto()
    KNOWN = auto()
    GAP = auto()


@dataclass(frozen=True)
class Condition:
    column: str
    relation: Relation
    operand: Operand | None = None
    with_gaps: bool = False  # rows with a gap in the column pass as well

    def label(self) -> Message:
        """As written on a branch, where the column goes without saying."""
        return self._worded(_WORDS[self.relation][0])

    def phrase(self) -> Message:
        return self._worded(_WORDS[self.relation][1])

    def _worded(self, words: Message) -> Message:
        words = replace(words, arguments={"column": self.column, "value": self.operand})
        return message("{test}, or blank", test=words) if self.with_gaps else words


_WORDS = {
    Relation.AT_MOST: (Message("≤ {value}"), Message("{column} ≤ {value}")),
    Relation.ABOVE: (Message("> {value}"), Message("{column} > {value}")),
    Relation.IS: (Message("{value}"), Message("{column} = {value}")),
    Relation.IS_NOT: (message("not {value}"), Message("{column} ≠ {value}")),
    Relation.KNOWN: (message("has a value"), message("{column} has a value")),
    Relation.GAP: (message("(blank)"), message("{column} is blank")),
}


def narrowed(path: tuple[Condition, ...], last: Condition) -> tuple[Condition, ...]:
    """The conditions one branch further down a tree, without those that `last` makes needless."""
    same_column = [condition for condition in path if condition.column == last.column]
    with_gaps = all(_lets_gaps_pass(condition) for condition in (*same_column, last))
    if last.relation is Relation.KNOWN and same_column:
        kept = list(path)
    else:
        kept = [*(c for c in path if c not in same_column or not _implies(last, c)), last]
    return tuple(
        replace(c, with_gaps=with_gaps) if c.column == last.column and c.operand is not None else c
        for c in kept
    )


def all_of(conditions: Iterable[Condition]) -> Listing:
    phrases = [
        message("({test})", test=condition.phrase()) if condition.with_gaps else condition.phrase()
        for condition in conditions
    ]
    return Listing(phrases, len(phrases), message(" and "))


def _lets_gaps_pass(condition: Condition) -> bool:
    return condition.with_gaps or condition.relation is Relation.GAP


def _implies(later: Condition, earlier: Condition) -> bool:
    if later.relation in (Relation.IS, Relation.GAP) or earlier.relation is Relation.KNOWN:
        return True
    # A later bound on the same side is the tighter one, or its branch would have been empty.
    return later.relation is earlier.relation is not Relation.IS_NOT
