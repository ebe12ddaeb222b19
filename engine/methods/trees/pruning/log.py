"""The decisions of a pruning, in the order in which they were made."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial
from typing import Annotated

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.saved_arrays import Saved

_no_figures = partial(np.empty, 0)


class Action(IntEnum):
    """The numbers are part of the project format."""

    KEEP = 0
    CUT = 1
    RAISE = 2


@dataclass(frozen=True, eq=False)
class Log:
    """A turn is one step of the working. Only cost-complexity pruning decides several nodes in one."""

    node: Annotated[Ints, Saved("node")]
    action: Annotated[Ints, Saved("action")]
    turn: Annotated[Ints, Saved("turn")]
    heir: Annotated[Ints, Saved("heir")]  # the child that could be raised
    as_leaf: Annotated[Floats, Saved("as_leaf")]  # the node's loss, in whatever the pruning counts
    as_split: Annotated[Floats, Saved("as_split")]
    as_raised: Annotated[Floats, Saved("as_raised")]
    # Cost-complexity only: a figure for each tree of the sequence, from the full tree on.
    alpha: Annotated[Floats, Saved("alpha")] = field(default_factory=_no_figures)
    tested_loss: Annotated[Floats, Saved("tested_loss")] = field(default_factory=_no_figures)  # for each row
    standard_error: Annotated[Floats, Saved("standard_error")] = field(default_factory=_no_figures)
    chosen: Annotated[Ints, Saved("chosen")] = field(
        default_factory=lambda: np.empty(0, np.intp)
    )  # the one tree taken

    @classmethod
    def of(cls, nodes: Ints, is_cut: Sequence[bool] | Flags, as_leaf: Floats, as_split: Floats) -> "Log":
        """One node in each turn, and nothing raised."""
        action = np.where(is_cut, Action.CUT, Action.KEEP)
        return cls(
            nodes, action, np.arange(len(nodes)), nodes, as_leaf, as_split, np.full(len(nodes), np.nan)
        )

    @classmethod
    def empty(cls) -> "Log":
        return cls.of(np.empty(0, np.intp), [], np.empty(0), np.empty(0))

    @property
    def turns(self) -> int:
        return int(self.turn[-1]) + 1 if len(self.turn) else 0

    @property
    def taken(self) -> int:
        """How many turns the finished tree has been through."""
        return int(self.chosen[0]) if len(self.chosen) else self.turns

    def before(self, turn: int) -> int:
        """How many decisions come before this turn."""
        return int(np.searchsorted(self.turn, turn))

    def is_sound(self, nodes: int) -> bool:
        """Whether arrays from a file can be replayed on a tree of this size."""
        lines = (self.action, self.turn, self.heir, self.as_leaf, self.as_split, self.as_raised)
        return bool(
            all(line.shape == self.node.shape for line in lines)
            and ((self.node >= 0) & (self.node <= self.heir) & (self.heir < nodes)).all()
            and 0 <= self.taken <= self.turns
        )
