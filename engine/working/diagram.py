"""What a model with nodes shows of itself: a picture, and rules."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.arrays import Floats, Ints
from engine.messages import Message
from engine.working.conditions import Condition


@dataclass(frozen=True, eq=False)
class Diagram:
    """Nodes are numbered breadth-first from 0. At stage n of the working, those below n are decided."""

    parent: Ints  # -1 for the root
    counts: Floats  # nodes × classes
    label: Ints
    classes: tuple[str, ...]
    class_places: tuple[int, ...]  # these fix the classes' colours
    question: Callable[[int], str]  # what an inner node asks
    branch: Callable[[int], Message]  # the answer that leads to a node
    row_labels: Callable[[int], list[str]]  # meant for small nodes


@dataclass(frozen=True)
class Rule:
    conditions: tuple[Condition, ...]
    label: str
    covered: float  # training rows that meet the conditions
    correct: float
