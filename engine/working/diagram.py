"""What a model with nodes shows of itself: a picture, and rules."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.digits import amount, brief
from engine.messages import Message, counted, message
from engine.working.conditions import Condition


@dataclass(frozen=True, eq=False)
class Tested:
    """Rows that the tree was not grown on, at each node."""

    is_validation: bool
    rows: Floats
    right: Floats | None  # if the node were a leaf; None where a number is predicted


@dataclass(frozen=True, eq=False)
class Diagram:
    """Nodes stand in breadth-first order."""

    parent: Ints  # -1 for the root
    number: Ints  # by which steps know each node; on show it is one more
    counts: Floats  # nodes × classes; nodes × 1 where a number is predicted
    label: Ints
    value: Floats
    classes: tuple[str, ...]
    class_places: tuple[int, ...]  # these fix the classes' colours
    value_range: tuple[float, float]  # and these the colours of numbers
    decided: int  # the nodes from here on are still to be worked out
    is_leaf: Flags  # a leaf that pruning made may still have its branches on show
    is_gone: Flags  # those branches
    is_by_hand: Flags
    question: Callable[[int], str]  # what an inner node asks
    branch: Callable[[int], Message]  # the answer that leads to a node
    row_labels: Callable[[int], list[str]]  # meant for small nodes
    reach: Callable[[Floats], Floats]  # how much of some encoded cases comes to each node
    tested: Callable[[], Tested] | None

    @cached_property
    def is_cut(self) -> Flags:
        """The leaves whose branches are still on show."""
        return self.is_leaf & (np.bincount(self.parent[1:], minlength=len(self.parent)) > 0)

    def place(self, number: int | None) -> int | None:
        return None if number is None else next(iter(np.flatnonzero(self.number == number).tolist()), None)

    def answer(self, node: int) -> str:
        return self.classes[self.label[node]] if self.classes else brief(self.value[node])

    def size(self, node: int) -> Message:
        rows, right = amount(self.counts[node].sum()), amount(self.counts[node, self.label[node]])
        if self.is_leaf[node] and right != rows:
            return message("{right} of {rows}", right=right, rows=rows)
        return counted("{rows} row", "{rows} rows", 1 if rows == "1" else 2, rows=rows)


@dataclass(frozen=True)
class Rule:
    node: int
    conditions: tuple[Condition, ...]
    answer: str | float
    covered: float  # training rows that meet the conditions
    correct: float | None  # for a class
    deviation: float | None  # for a number: the standard deviation of the rows covered

    @property
    def label(self) -> str:
        return self.answer if isinstance(self.answer, str) else brief(self.answer)

    @property
    def accuracy(self) -> float | None:
        return self.correct / self.covered if self.correct is not None and self.covered else None


@dataclass(frozen=True)
class Ending:
    """One way for a case to get its answer. Unlike rules, endings cover values that training never met."""

    conditions: tuple[Condition, ...]
    answer: str | float
    shares: tuple[float, ...]  # of the classes


@dataclass(frozen=True, eq=False)
class Flowchart:
    """A case's weight flows from the root, and what comes to rest at a node counts for that node's answer."""

    parent: Ints
    number: Ints
    conditions: list[Condition | None]  # on the branch into each node; its `gap_share` says all about gaps
    answers: Floats  # nodes × the classes' shares, or nodes × one number
