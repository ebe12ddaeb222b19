"""What a model with nodes shows of itself: a picture, and rules."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.formatting import format_row_count, format_significant
from engine.messages import Message, counted, message
from engine.working.conditions import Condition


@dataclass(frozen=True, eq=False)
class HeldOutCounts:
    """Rows that the tree was not grown on, at each node."""

    is_validation: bool
    rows: FloatArray
    correct: FloatArray | None  # if the node were a leaf; None where a number is predicted


@dataclass(frozen=True, eq=False)
class TreeDiagram:
    """Nodes stand in breadth-first order."""

    parent: IntArray  # -1 for the root
    node_ids: IntArray  # by which steps know each node; on show it is one more
    counts: FloatArray  # nodes × classes; nodes × 1 where a number is predicted
    label: IntArray
    value: FloatArray
    classes: tuple[str, ...]
    class_codes: tuple[int, ...]  # these fix the classes' colours
    value_range: tuple[float, float]  # and these the colours of numbers
    decided_count: int  # the nodes from here on are still to be worked out
    is_leaf: BoolArray  # a leaf that pruning made may still have its branches on show
    is_pruned_away: BoolArray  # those branches
    is_manual: BoolArray
    split_text: Callable[[int], str]  # what an inner node asks
    branch_label: Callable[[int], Message]  # the answer that leads to a node
    row_labels: Callable[[int], list[str]]  # meant for small nodes
    node_weights: Callable[[FloatArray], FloatArray]  # how much of some encoded cases comes to each node
    held_out_counts: Callable[[], HeldOutCounts] | None

    @cached_property
    def is_pruned_leaf(self) -> BoolArray:
        """The leaves whose branches are still on show."""
        return self.is_leaf & (np.bincount(self.parent[1:], minlength=len(self.parent)) > 0)

    def node_index(self, number: int | None) -> int | None:
        return None if number is None else next(iter(np.flatnonzero(self.node_ids == number).tolist()), None)

    def prediction_text(self, node: int) -> str:
        return self.classes[self.label[node]] if self.classes else format_significant(self.value[node])

    def size_label(self, node: int) -> Message:
        rows, right = (
            format_row_count(self.counts[node].sum()),
            format_row_count(self.counts[node, self.label[node]]),
        )
        if self.is_leaf[node] and right != rows:
            return message("{right} of {rows}", right=right, rows=rows)
        return counted("{rows} row", "{rows} rows", 1 if rows == "1" else 2, rows=rows)


@dataclass(frozen=True)
class Rule:
    node: int
    conditions: tuple[Condition, ...]
    prediction: str | float
    covered: float  # training rows that meet the conditions
    correct: float | None  # for a class
    deviation: float | None  # for a number: the standard deviation of the rows covered

    @property
    def label(self) -> str:
        return self.prediction if isinstance(self.prediction, str) else format_significant(self.prediction)

    @property
    def accuracy(self) -> float | None:
        return self.correct / self.covered if self.correct is not None and self.covered else None


@dataclass(frozen=True)
class DecisionPath:
    """One way for a case to get its answer. Unlike rules, endings cover values that training never met."""

    conditions: tuple[Condition, ...]
    prediction: str | float
    probabilities: tuple[float, ...]  # of the classes


@dataclass(frozen=True, eq=False)
class TreeFlow:
    """A case's weight flows from the root, and what comes to rest at a node counts for that node's answer."""

    parent: IntArray
    node_ids: IntArray
    conditions: list[Condition | None]  # on the branch into each node; its `gap_share` says all about gaps
    node_values: FloatArray  # nodes × the classes' shares, or nodes × one number
